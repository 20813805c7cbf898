//! A project written as one string, which reads as the user's screen:
//!
//! ```text
//! //- /needs.json
//! {"needs": {}}
//! //- /client.py
//! raise AuthError()
//! #     ^^^^^^^^^ uncovered-raise
//! ```
//!
//! A line of carets marks a finding on the line above and is not written to the file; `#<` marks
//! one that starts in the first column.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

pub const BINARY: &str = env!("CARGO_BIN_EXE_reqlens");
pub const CACHE: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/cache");
/// A function with behaviour, so that its file wants a requirement.
pub const WORK: &str = "def work(a):\n    b = a + 1\n    c = b * 2\n    return c\n";
pub const NO_NEEDS: &str = "//- /needs.json\n{\"needs\": {}}\n";

pub struct Project {
    _folder: tempfile::TempDir,
    pub root: PathBuf,
    marks: BTreeSet<String>,
}

pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// Asserts that the findings of `rules` are exactly those marked.
#[track_caller]
pub fn check(rules: &[&str], fixture: &str) {
    let project = Project::new(fixture);
    if !fixture.contains("needs.json") && !fixture.contains(":id:") {
        project.write("needs.json", r#"{"needs": {}}"#);
    }
    let findings = project.findings();
    let shown = findings.iter().filter(|finding| rules.iter().any(|rule| finding["rule"] == *rule));
    let found = shown.map(|finding| {
        let end =
            if finding["column"] == 1 { "".to_owned() } else { finding["end_column"].to_string() };
        format!(
            "{}:{}:{}-{end} {}",
            text(&finding["path"]),
            finding["line"],
            finding["column"],
            text(&finding["rule"])
        )
    });
    assert_eq!(found.collect::<BTreeSet<_>>(), project.marks);
}

/// A page with a need for each ID. What follows the ID, after a space, is an option.
pub fn page(needs: &[&str]) -> String {
    let need = |it: &&str| format!(".. req:: A\n   :id: {}\n\n", it.replace(" :", "\n   :"));
    format!("//- /docs/index.rst\n{}", needs.iter().map(need).collect::<String>())
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}"))
}

/// A needs.json as Sphinx-Needs writes it. Needs are of type `comp_req` unless they say otherwise.
pub fn needs_json(needs: &[Value]) -> String {
    let entry = |need: &Value| {
        let mut full = json!({"type": "comp_req", "title": "", "content": ""});
        full.as_object_mut().unwrap().extend(need.as_object().unwrap().clone());
        (text(&need["id"]).to_owned(), full)
    };
    json!({"current_version": "", "versions": {"": {"needs": needs.iter().map(entry).collect::<Value>()}}}).to_string()
}

impl Project {
    pub fn new(fixture: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        // The space and the accent are there for every test.
        let root = dunce::canonicalize(folder.path()).unwrap().join("the projéct");
        fs::create_dir_all(root.join(".git")).unwrap();
        let mut project = Self { _folder: folder, root, marks: BTreeSet::new() };
        for file in format!("\n{fixture}").split("\n//- /").skip(1) {
            let (path, body) = file.split_once('\n').unwrap_or((file, ""));
            let mut lines = Vec::new();
            for line in body.lines() {
                if let Some(mark) = mark(line) {
                    project.marks.insert(format!("{path}:{}:{mark}", lines.len()));
                    continue;
                }
                lines.push(format!("{line}\n"));
            }
            project.write(path, lines.concat());
        }
        project
    }

    pub fn with_needs(needs: &[Value], fixture: &str) -> Self {
        Self::new(&format!("//- /needs.json\n{}\n{fixture}", needs_json(needs)))
    }

    pub fn copy_of(folder: &Path) -> Self {
        let project = Self::new("");
        let mut open = vec![folder.to_owned()];
        while let Some(path) = open.pop() {
            match fs::read_dir(&path) {
                Ok(entries) => open.extend(entries.map(|entry| entry.unwrap().path())),
                Err(_) => project.write(
                    path.strip_prefix(folder).unwrap().to_str().unwrap(),
                    fs::read(&path).unwrap(),
                ),
            }
        }
        project
    }

    /// Replaces the first `old`, which has to be there.
    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let content = self.read(path);
        assert_holds(&content, &[old]);
        self.write(path, content.replacen(old, new, 1));
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        let identity = [
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.org",
            "-c",
            "commit.gpgsign=false",
        ];
        let output = Command::new("git")
            .args(identity)
            .args(arguments)
            .current_dir(&self.root)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        run_in(&self.root, arguments)
    }

    #[track_caller]
    pub fn findings(&self) -> Vec<Value> {
        self.run(&["check", "--format", "json"]).json()["diagnostics"].as_array().unwrap().clone()
    }

    /// Without the hints on requirements that nothing cites.
    #[track_caller]
    /// Each row of the matrix, as `ID rollup`, its code and, after `|`, its tests.
    pub fn rows(&self, flags: &[&str]) -> Vec<String> {
        let matrix = self.run(&[&["matrix", "--format", "json"], flags].concat()).json();
        let place = |it: &Value| {
            let name = Some(text(&it["symbol"]))
                .filter(|name| !name.is_empty())
                .unwrap_or(text(&it["path"]));
            format!(" {name}@{}", text(&it["via"]))
        };
        let places = |list: &Value| list.as_array().unwrap().iter().map(place).collect::<String>();
        let row = |it: &Value| {
            let row = format!(
                "{} {}{} |{}",
                text(&it["id"]),
                text(&it["rollup"]),
                places(&it["symbols"]),
                places(&it["tests"])
            );
            row.trim_end_matches(" |").to_owned()
        };
        matrix["requirements"].as_array().unwrap().iter().map(row).collect()
    }

    pub fn commit(&self) {
        for step in [&["init", "-q"][..], &["add", "-A"], &["commit", "-qm", "A"]] {
            self.git(step);
        }
    }

    pub fn faults(&self) -> Vec<Value> {
        let is_fault = |finding: &Value| {
            !matches!(text(&finding["rule"]), "untraced-requirement" | "untested-requirement")
        };
        self.findings().into_iter().filter(is_fault).collect()
    }

    /// The subjects of one rule's findings.
    #[track_caller]
    pub fn subjects(&self, rule: &str) -> Vec<String> {
        let findings = self.findings().into_iter().filter(|finding| finding["rule"] == rule);
        findings.map(|finding| text(&finding["subject"]).to_owned()).collect()
    }
}

impl Output {
    #[track_caller]
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        let code = output.status.code().unwrap_or_else(|| panic!("{}: {stderr}", output.status));
        Self { code, stdout, stderr }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}\n{}\n{}", self.stdout, self.stderr))
    }

    /// Asserts exit code 2, no result, and an error that holds each of `parts`.
    #[track_caller]
    pub fn refused(&self, parts: &[&str]) {
        assert_eq!((self.code, &*self.stdout), (2, ""), "{}", self.stderr);
        assert_holds(&self.stderr, parts);
    }
}

#[track_caller]
pub fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

pub fn run_in(folder: &Path, arguments: &[&str]) -> Output {
    let mut command = Command::new(BINARY);
    command.args(arguments).current_dir(folder).env("NO_COLOR", "1");
    Output::of(command.env("REQLENS_CACHE_DIR", CACHE))
}

/// `7-16 uncovered-raise` for a line of carets.
fn mark(line: &str) -> Option<String> {
    let rest =
        line.trim_start().strip_prefix('#').or(line.trim_start().strip_prefix("//"))?.trim_start();
    if let Some(rule) = rest.strip_prefix("< ") {
        return Some(format!("1- {rule}"));
    }
    let rule = rest.strip_prefix('^')?.trim_start_matches('^');
    let column = |tail: &str| line.len() - tail.len() + 1;
    Some(format!("{}-{}{rule}", column(rest), column(rule)))
}
