//! Odd file systems, and input at and past the limits in docs/limits.md.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::json;

use crate::client::Editor;
use crate::fixture::{BINARY, Output, Project, assert_holds, text};

/// `check`, with 2 GB of address space and a minute of processor time.
fn capped(project: &Project) -> Output {
    let script = "ulimit -v 2000000 -t 60; exec \"$0\" check --no-cache --format json";
    Output::of(
        Command::new("bash")
            .args(["-c", script, BINARY])
            .env("RAYON_NUM_THREADS", "2")
            .current_dir(&project.root),
    )
}

fn unreadable(output: &Output) -> Vec<String> {
    let all = output.json()["diagnostics"].as_array().unwrap().clone().into_iter();
    all.filter(|it| it["rule"] == "unreadable-file")
        .map(|it| text(&it["message"]).to_owned())
        .collect()
}

fn sparse(project: &Project, path: &str, bytes: u64) {
    fs::File::create(project.path(path)).unwrap().set_len(bytes).unwrap();
}

#[test]
fn what_cannot_be_analysed_fails_with_its_cause() {
    let project = Project::with_needs(&[], "//- /good.py\nX = 1");
    sparse(&project, "huge.py", 50 << 30);
    project.write("binary.py", [0, 1, 2, 3, 0, 0, 0, 0xff].repeat(50));
    project.write(
        "wide.py",
        "raise A()".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    project.write(
        "deep.py",
        (0..600).map(|depth| format!("{}if 'a':\n", " ".repeat(depth))).collect::<String>(),
    );
    assert!(
        Command::new("mkfifo")
            .arg(project.path("pipe.py"))
            .arg(project.path(".gitignore"))
            .status()
            .unwrap()
            .success()
    );
    symlink("/dev/zero", project.path("zero.py")).unwrap();
    let output = capped(&project);
    assert_eq!(output.code, 1);
    let causes = [
        "binary file",
        "200 levels",
        "larger than 32 MiB",
        "not a regular file",
        "UTF-16 without",
        "not a regular file",
    ];
    assert_eq!(unreadable(&output).len(), causes.len());
    unreadable(&output)
        .iter()
        .zip(causes)
        .for_each(|(message, cause)| assert_holds(message, &[cause]));
}

#[test]
fn a_catalogue_or_a_config_past_the_limits_is_refused() {
    let project = Project::new("//- /a.py\nX = 1");
    sparse(&project, "needs.json", 3 << 30);
    capped(&project).refused(&["needs.json", "2048 MiB"]);
    project.write(
        "needs.json",
        format!("{{\"needs\": {{}}, \"needs_schema\": {}", "[".repeat(100_000)),
    );
    capped(&project).refused(&["needs.json:1:"]);
    fs::remove_file(project.path("needs.json")).unwrap();
    for name in ["needs.json", "reqlens.toml"] {
        assert!(Command::new("mkfifo").arg(project.path(name)).status().unwrap().success());
        capped(&project).refused(&[name, "regular file"]);
    }
}

#[test]
fn long_and_deep_code_is_analysed_within_the_caps() {
    let project = Project::with_needs(&[], "");
    let sum = vec!["a"; 5000].join(" + ");
    let nested = format!("{}1{}", "(".repeat(20_000), ")".repeat(20_000));
    let files = [
        (
            "a.py",
            format!(
                "class E(Exception): ...\ndef f(): return {sum}\ndef g(): return {nested}\nraise E()"
            ),
        ),
        (
            "a.ts",
            format!(
                "class E extends Error {{}}\nx = {sum};\ny = {nested};\nthrow new E();{}",
                "\n".repeat(500)
            ),
        ),
        (
            "a.cpp",
            format!(
                "class E {{}};\n#define M {}\nint f() {{ int x = {sum}, y = {nested}; throw E(); }}",
                "a(b); \\\n".repeat(20_000)
            ),
        ),
        (
            "A.java",
            format!(
                "class E extends Error {{ void f() {{ x = {sum}; y = {nested}; throw new E(); }} }}"
            ),
        ),
        ("a.php", format!("<?php class E {{}} $x = {sum}; $y = {nested}; throw new E();")),
    ];
    files.iter().for_each(|(path, content)| project.write(path, content));
    project.write(
        "docs/a.rst",
        (0..2000).map(|depth| format!("{}.. note::\n\n", " ".repeat(depth))).collect::<String>(),
    );
    project.write("specs/a/spec.md", format!("{}{}", "> - ".repeat(20_000), "[".repeat(50_000)));
    let report = capped(&project).json();
    let raises = report["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["rule"] == "uncovered-raise");
    assert_eq!(raises.count(), files.len());
}

#[test]
fn a_file_that_the_parser_gives_up_on_costs_the_next_one_nothing() {
    let project = Project::with_needs(&[], "//- /z.js\nclass E {}\nthrow new E()");
    project.write("a.js", "a;\n".repeat(1 << 20));
    project.write("a.py", "raise E(); ".repeat(20_001));
    let output = capped(&project);
    assert_holds(
        &unreadable(&output).concat(),
        &["a.js", "too large to parse", "20000 classes, raises"],
    );
    assert_holds(&output.stdout, &["uncovered-raise"]);
}

#[test]
fn the_editor_refuses_the_file_that_check_refuses() {
    let project = Project::with_needs(&[], "//- /a.py\n");
    let mut editor = Editor::start(&project);
    editor.open_with("a.py", &"#".repeat((32 << 20) + 1));
    editor.expect("a.py", &["unreadable-file"]);
}

#[test]
fn loops_of_links_end() {
    let project = Project::with_needs(&[], "//- /src/a.py\nraise OSError");
    let outside = project.root.with_file_name("outside");
    fs::create_dir(&outside).unwrap();
    let links = [
        (&*project.root, project.path("src/up")),
        (&outside, project.path("out")),
        (&outside, outside.join("again")),
        (&project.root, outside.join("back")),
        ("/".as_ref(), project.path("top")),
        ("self.py".as_ref(), project.path("self.py")),
    ];
    links.iter().for_each(|(target, link)| symlink(target, link).unwrap());
    assert_eq!(project.findings().len(), 1);
    let mut editor = Editor::start(&project);
    editor.open("src/a.py");
    editor.expect("src/a.py", &["uncited-file"]);
}

#[test]
fn a_read_only_checkout_works_and_an_unreadable_file_is_reported() {
    let project = Project::with_needs(&[], "//- /a.py\nX = 1\n//- /secret.py\n//- /locked/b.py\n");
    let outer = project.root.parent().unwrap();
    let program = outer.join("reqlens");
    assert!(Command::new("cp").arg(BINARY).arg(&program).status().unwrap().success());
    let modes = [
        (project.path("secret.py"), 0),
        (project.path("locked"), 0),
        (project.root.clone(), 0o555),
        (outer.to_owned(), 0o555),
    ];
    let set = |path, mode| fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
    modes.iter().for_each(|(path, mode)| set(path, *mode));
    let mut command = Command::new(program);
    command
        .args(["check", "--format", "json"])
        .current_dir(&project.root)
        .env("REQLENS_CACHE_DIR", project.path("cache"));
    // Permissions do not hold for root.
    if rustix::process::geteuid().is_root() {
        command.uid(65534).gid(65534);
    }
    let output = Output::of(&mut command);
    modes.iter().for_each(|(path, _)| set(path, 0o755));
    assert_eq!((output.code, &*output.stderr), (1, ""));
    assert_holds(
        &unreadable(&output).concat(),
        &["`locked`: Permission denied", "`secret.py`: Permission denied"],
    );
}

#[test]
fn a_home_folder_is_given_up_on_with_one_message() {
    let project = Project::with_needs(&[], "//- /a.py\nraise OSError");
    (0..20_001).for_each(|index| drop(fs::File::create(project.path(&index.to_string()))));
    let at_home = |argument| {
        let mut command = Command::new(BINARY);
        command
            .args([argument, "--no-cache"])
            .current_dir(&project.root)
            .env("HOME", &project.root);
        command
    };
    Output::of(&mut at_home("check")).refused(&["over 20000 files", "run reqlens in one project"]);
    let mut editor = Editor::run(at_home("serve"), &project.root, json!({}));
    editor.open("a.py");
    editor.expect_message("window/showMessage", "over 20000 files");
    assert_eq!(editor.messages("window/showMessage").len(), 1);
    project.write("reqlens.toml", "");
    assert_eq!(Output::of(&mut at_home("check")).code, 1);
}

#[test]
fn no_file_passes_unread() {
    let deep: String = (0..300).map(|depth| format!("{}if a:\n", " ".repeat(depth))).collect();
    let project =
        Project::with_needs(&[], "//- /.gitignore\nstore\n//- /store/a.py\nraise OSError");
    project.write("deep.py", &deep);
    project.write("image.ts", format!("const a = '{}';\nthrow new Error();\n", "A".repeat(20_000)));
    symlink("store/a.py", project.path("linked.py")).unwrap();
    assert_eq!(project.subjects("uncited-file"), ["image.ts", "linked.py"]);
    for command in ["api", "suggest"] {
        assert_holds(&project.run(&[command]).stderr, &["deep.py is left out"]);
    }
    for step in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "A"]] {
        project.git(step);
    }
    let additions = || project.run(&["check", "--mode", "additions", "--base", "HEAD"]).code;
    assert_eq!(additions(), 0);
    project.write("deep.py", deep + "raise OSError");
    assert_eq!(additions(), 1);
}
