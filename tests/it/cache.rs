//! The cache never changes a result.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::fixture::{BINARY, Project};

const CODE: &str = "//- /a.py\nclass AError(Exception): ...\ndef f():\n    raise AError()  # Implements R_9\n//- /b.ts\nexport function g() { throw new BError() }\nclass BError extends Error {}";

struct Cached {
    project: Project,
    folder: PathBuf,
}

impl Cached {
    /// With its cache filled.
    fn new() -> Self {
        let project = Project::with_needs(&[], CODE);
        let cached = Self { folder: project.root.with_file_name("cache"), project };
        cached.agrees();
        assert_eq!(cached.files().len(), 1);
        cached
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.args(["check", "--format", "json"]).current_dir(&self.project.root);
        command.env("REQLENS_CACHE_DIR", &self.folder).stdout(Stdio::piped());
        command
    }

    /// Returns what both kinds of run print.
    #[track_caller]
    fn agrees(&self) -> String {
        let [warm, cold] = [&[][..], &["--no-cache"]]
            .map(|flags| self.command(BINARY).args(flags).output().unwrap());
        assert_eq!(warm, cold);
        assert_eq!((warm.status.code(), &*warm.stderr), (Some(1), &b""[..]));
        String::from_utf8(warm.stdout).unwrap()
    }

    fn files(&self) -> Vec<PathBuf> {
        fs::read_dir(&self.folder)
            .into_iter()
            .flatten()
            .map(|entry| entry.unwrap().path())
            .collect()
    }
}

#[test]
fn it_is_written_only_when_something_changed_and_never_with_no_cache() {
    let cached = Cached::new();
    let file = fs::File::options().write(true).open(&cached.files()[0]).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    cached.agrees();
    assert_eq!(cached.files()[0].metadata().unwrap().modified().unwrap(), std::time::UNIX_EPOCH);
    fs::remove_dir_all(&cached.folder).unwrap();
    cached.command(BINARY).arg("--no-cache").output().unwrap();
    assert!(!cached.folder.exists());
}

#[test]
fn an_edit_of_equal_size_and_time_is_seen() {
    let cached = Cached::new();
    let path = cached.project.path("a.py");
    let written = path.metadata().unwrap().modified().unwrap();
    cached.project.write("a.py", cached.project.read("a.py").replace("AError", "ZError"));
    fs::File::options().write(true).open(path).unwrap().set_modified(written).unwrap();
    assert!(cached.agrees().contains("ZError"));
}

#[test]
fn a_branch_switch_a_rename_and_a_config_change_are_seen() {
    let cached = Cached::new();
    let (project, first) = (&cached.project, cached.agrees());
    for step in [
        &["init", "-qb", "main"][..],
        &["add", "."],
        &["commit", "-qm", "A"],
        &["checkout", "-qb", "other"],
        &["mv", "a.py", "test_a.py"],
        &["commit", "-qm", "B"],
    ] {
        project.git(step);
    }
    assert!(!cached.agrees().contains("AError"));
    project.git(&["checkout", "-q", "main"]);
    assert_eq!(cached.agrees(), first);
    project.write("reqlens.toml", "tags.patterns = ['Implements (?P<id>\\S+)']");
    assert!(cached.agrees().contains("R_9"));
}

#[test]
fn another_build_does_not_read_this_ones_cache() {
    let cached = Cached::new();
    let other = cached.project.root.with_file_name("reqlens");
    // Not `fs::copy`: a process that another test forks meanwhile would hold the file open for writing.
    assert!(Command::new("cp").arg(BINARY).arg(&other).status().unwrap().success());
    let output = cached.command(other.to_str().unwrap()).output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap(), cached.agrees());
    assert_eq!(cached.files().len(), 2);
}

#[test]
fn a_damaged_file_is_rebuilt() {
    let cached = Cached::new();
    let file = &cached.files()[0];
    let good = fs::read(file).unwrap();
    let at = good.windows(6).position(|it| it == b"AError").unwrap();
    let altered = [&good[..at], b"Z", &good[at + 1..]].concat();
    for damaged in [&altered, &good[..good.len() / 2], &good[..3], b"", &[0xff; 4096]] {
        fs::write(file, damaged).unwrap();
        cached.agrees();
        assert_eq!(fs::read(file).unwrap(), good);
    }
    fs::remove_dir_all(&cached.folder).unwrap();
    fs::write(&cached.folder, "not a folder").unwrap();
    cached.agrees();
}

#[test]
fn runs_at_once_and_killed_runs_leave_it_right() {
    let cached = Cached::new();
    for round in 0..4 {
        cached.project.write("c.py", format!("raise AError({round})"));
        let mut runs: Vec<_> = (0..6).map(|_| cached.command(BINARY).spawn().unwrap()).collect();
        for mut killed in runs.split_off(3) {
            killed.kill().unwrap();
            killed.wait().unwrap();
        }
        let outputs: Vec<_> =
            runs.into_iter().map(|run| run.wait_with_output().unwrap().stdout).collect();
        assert_eq!(outputs, [cached.agrees().as_bytes(); 3]);
    }
}

#[test]
fn old_files_are_removed_and_strangers_are_kept() {
    let cached = Cached::new();
    for index in 0..100 {
        fs::write(cached.folder.join(format!("{index:032}.facts")), "").unwrap();
    }
    fs::write(cached.folder.join("notes.facts"), "").unwrap();
    cached.project.write("reqlens.toml", "error_values = true");
    cached.agrees();
    assert_eq!(cached.files().len(), 65);
    assert!(cached.folder.join("notes.facts").exists());
}
