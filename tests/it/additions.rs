//! `--mode additions`, on real git repositories.

use serde_json::{Value, json};

use crate::client::Editor;
use crate::fixture::{Project, assert_holds, needs_json, text};

const OLD: &str = "class OldError(Exception): ...\nclass KeptError(Exception): ...\n\ndef _load():\n    raise OldError()\n\ndef _save():\n    raise KeptError()\n";
const PAGE: &str = ".. req:: Saving\n   :id: R_1\n\n   Signals KeptError.\n";

/// On a branch `work`, cut from a `main` with two findings: an uncited file and a raise.
fn legacy() -> Project {
    let project = Project::new("//- /.gitignore\n_build");
    project.write("a.py", OLD);
    project.write("docs/index.rst", PAGE);
    project.git(&["init", "-qb", "main"]);
    commit(&project);
    project.git(&["checkout", "-qb", "work"]);
    project
}

fn commit(project: &Project) {
    project.git(&["add", "-A"]);
    project.git(&["commit", "-qm", "Step"]);
}

fn add_raise(project: &Project, file: &str, class: &str) {
    project.write(file, format!("# @spec R_1\n\nclass {class}(Exception): ...\nraise {class}()\n"));
    commit(project);
}

fn check(project: &Project, arguments: &[&str]) -> Value {
    project.run(&[&["check", "--mode", "additions", "--format", "json"], arguments].concat()).json()
}

/// `subject:line` of each new warning.
#[track_caller]
fn new(project: &Project, arguments: &[&str]) -> Vec<String> {
    let report = check(project, arguments);
    let warnings = report["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["severity"] == "warning");
    warnings.map(|finding| format!("{}:{}", text(&finding["subject"]), finding["line"])).collect()
}

const MAIN: &[&str] = &["--base", "main"];

#[test]
fn old_debt_passes_but_is_counted_and_the_base_is_named() {
    let project = legacy();
    project.write("reqlens.toml", "mode = 'additions'\nbase = 'main'\nrules = { untraced-requirement = 'off', untested-requirement = 'off' }");
    let commit = project.git(&["rev-parse", "main"]);
    let output = project.run(&["check"]);
    assert_eq!(output.code, 0);
    assert_holds(
        &output.stdout,
        &[&format!("new relative to main (merge base {})", &commit[..12]), "2 older findings"],
    );
    assert_eq!(
        check(&project, &[])["summary"]["base"],
        json!({"ref": "main", "commit": commit, "requirements_from": "documents"})
    );
    for format in ["github", "junit", "sarif"] {
        assert_holds(&project.run(&["check", "--format", format]).stdout, &[&commit[..12]]);
    }
    assert_eq!(project.run(&["check", "--mode", "full"]).code, 1);
}

#[test]
fn a_direct_push_is_caught_against_the_commit_before_and_by_full_for_ever() {
    let project = legacy();
    project.git(&["checkout", "-q", "main"]);
    add_raise(&project, "b.py", "PushedError");
    assert_eq!(new(&project, &["--base", "HEAD~1"]), ["PushedError:4"]);
    assert_eq!(new(&project, MAIN), [""; 0]);
    assert_eq!(project.subjects("uncovered-raise"), ["OldError", "PushedError"]);
}

#[test]
fn moving_and_renaming_make_nothing_new() {
    let project = legacy();
    project.write("a.py", format!("import os\n\n{}", OLD.replace("_load", "_read")));
    assert_eq!(new(&project, MAIN), [""; 0]);
    project.write("a.py", OLD);
    std::fs::rename(project.path("a.py"), project.path("b c.py")).unwrap();
    assert_eq!(new(&project, MAIN), [""; 0]);
    project.write("b c.py", format!("import os\n{OLD}"));
    commit(&project);
    assert_eq!(new(&project, MAIN), [""; 0]);
    project.write("b c.py", OLD.replace("def _load():\n    raise OldError()", ""));
    project.write("d.py", "# @spec R_1\n\ndef _load():\n    raise OldError()");
    assert_eq!(new(&project, MAIN), [""; 0]);
}

#[test]
fn a_second_raise_is_new() {
    let project = legacy();
    project.write("a.py", format!("def _other():\n    raise OldError()\n{OLD}"));
    assert_eq!(new(&project, MAIN), ["OldError:2"]);
    project.write("a.py", OLD.replace("    raise Old", "    raise OldError(1)\n    raise Old"));
    assert_eq!(new(&project, MAIN), ["OldError:5"]);
}

#[test]
fn a_moved_or_conflicting_target_changes_nothing() {
    let project = legacy();
    add_raise(&project, "b.py", "MineError");
    project.git(&["checkout", "-q", "main"]);
    project.write("docs/index.rst", PAGE.replace("KeptError", "KeptError and OldError"));
    add_raise(&project, "b.py", "TheirError");
    project.git(&["checkout", "-q", "work"]);
    assert_eq!(new(&project, MAIN), ["MineError:4"]);
}

#[test]
fn a_stacked_branch_answers_for_what_its_base_lacks() {
    let project = legacy();
    add_raise(&project, "b.py", "ParentError");
    project.git(&["checkout", "-qb", "child"]);
    add_raise(&project, "c.py", "ChildError");
    assert_eq!(new(&project, &["--base", "work"]), ["ChildError:4"]);
    assert_eq!(new(&project, MAIN), ["ParentError:4", "ChildError:4"]);
}

#[test]
fn losing_a_cover_is_new_from_either_kind_of_source() {
    let (strong, weak) = (
        needs_json(&[json!({"id": "R_1", "content": "KeptError"})]),
        needs_json(&[json!({"id": "R_1"})]),
    );
    let project = legacy();
    // A build that lags behind unchanged documents has added nothing.
    project.write("_build/needs.json", &weak);
    assert_eq!(new(&project, MAIN), [""; 0]);
    project.write("docs/index.rst", PAGE.replace("KeptError", "nothing"));
    assert_eq!(new(&project, MAIN), ["KeptError:8"]);
    std::fs::remove_file(project.path("docs/index.rst")).unwrap();
    assert_eq!(new(&project, MAIN), ["KeptError:8"]);
    commit(&project);

    project.write("../base.json", &strong);
    assert_eq!(new(&project, &["--base", "HEAD", "--base-needs", "../base.json"]), ["KeptError:8"]);
    project.write("_build/needs.json", &strong);
    project.git(&["add", "-f", "_build"]);
    commit(&project);
    project.write("_build/needs.json", &weak);
    assert_eq!(new(&project, &["--base", "HEAD"]), ["KeptError:8"]);
}

#[test]
fn without_a_base_it_names_the_command_that_mends_it() {
    let project = legacy();
    let additions =
        |arguments: &[&str]| project.run(&[&["check", "--mode", "additions"], arguments].concat());
    additions(&[]).refused(&["no remote `origin`", "--base REF"]);
    project.git(&["remote", "add", "origin", "."]);
    additions(&[]).refused(&[
        "there is no `origin/HEAD`",
        "git remote set-head origin --auto",
        "--mode full",
    ]);
    additions(&["--base", "origin/next"])
        .refused(&["git fetch origin next:refs/remotes/origin/next"]);
    add_raise(&project, "b.py", "MineError");
    project.git(&["clone", "-q", "--no-local", "--depth=1", ".", "../shallow"]);
    additions(&["--root", "../shallow"]).refused(&["git fetch --unshallow"]);
    std::fs::remove_dir_all(project.path(".git")).unwrap();
    additions(MAIN).refused(&["not a git repository"]);
}

#[test]
fn the_editor_fades_what_is_old_or_says_that_it_cannot() {
    let project = legacy();
    for (base, old) in [("main", 4), ("gone", 2)] {
        project.write("reqlens.toml", format!("mode = 'additions'\nbase = '{base}'"));
        let mut editor = Editor::start(&project);
        editor.open("a.py");
        editor.replace("a.py", "def _save():\n", "def _save():\n    raise OldError()\n");
        assert_eq!(
            editor
                .diagnostics("a.py")
                .iter()
                .map(|found| found["severity"].clone())
                .collect::<Vec<_>>(),
            [old, old, 2]
        );
        assert_eq!(editor.messages("window/showMessage").len(), usize::from(base == "gone"));
    }
}

#[test]
fn each_format_escapes_its_messages_and_fingerprints_survive_a_move() {
    let file = "a,b%<&[x].py";
    let project = Project::with_needs(&[], &format!("//- /{file}\nraise ValueError()"));
    let output = |format| project.run(&["check", "--format", format]);
    assert_holds(
        &output("github").stdout,
        &[
            "::warning title=reqlens (uncited-file),file=a%2Cb%25<&[x].py,line=1,endLine=1,col=1,endColumn=19::no requirement cites `a,b%25<&[x].py`%0Ahelp:",
        ],
    );
    let junit = output("junit").stdout;
    let document = roxmltree::Document::parse(&junit).unwrap();
    let failure = document.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert_eq!(failure.attribute("message"), Some(&*format!("no requirement cites `{file}`")));

    let result = || output("sarif").json()["runs"][0]["results"][0].take();
    let before = result();
    assert_eq!(
        before["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "a%2Cb%25%3C%26%5Bx%5D.py"
    );
    project.write(file, "\n\ndef _f(): raise ValueError()");
    assert_eq!(
        (&result()["partialFingerprints"], output("sarif").code),
        (&before["partialFingerprints"], 1)
    );
}

#[test]
fn the_manifest_asks_for_a_base_and_answers_for_new_symbols_alone() {
    let manifest = "sdk: python\nfeatures:\n  auth.sign_in:\n    status: implemented\n    symbols:\n      - Client.sign_in\n      - Client.long_gone\n";
    let code = "class Client:\n    def sign_in(self): ...\n    def old(self): ...\n";
    let project = Project::new("//- /.gitignore\n_build");
    project.write("sdk-compliance.yaml", manifest);
    project.write("sdk/client.py", code);
    project.run(&["check"]).refused(&["no base to compare against", "--base", "--mode full"]);
    let mut editor = Editor::start(&project);
    editor.open("sdk/client.py");
    editor.expect("sdk/client.py", &["unregistered-symbol"; 2]);
    assert_eq!(editor.messages("window/showMessage").len(), 1);
    drop(editor);

    project.git(&["init", "-qb", "main"]);
    project.git(&["add", "sdk"]);
    project.git(&["commit", "-qm", "Before the manifest"]);
    commit(&project);
    project.git(&["checkout", "-qb", "work"]);
    let subjects = |arguments: &[&str]| {
        let report = project.run(&[&["check", "--format", "json"], arguments].concat()).json();
        let found = report["diagnostics"].as_array().unwrap().iter();
        found.map(|finding| text(&finding["subject"]).to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(subjects(MAIN), [""; 0]);
    // The change that adopts a manifest answers for its entries, and not for the old code.
    assert_eq!(subjects(&["--base", "main~"]), ["Client.long_gone"]);
    assert_eq!(subjects(&["--mode", "full"]), ["Client.long_gone", "Client", "Client.old"]);
    project.write("sdk/client.py", code.replace("sign_in", "log_in"));
    assert_eq!(subjects(MAIN), ["Client.sign_in", "Client.log_in"]);
    project.write("sdk/client.py", code);
    project.write(".sdk-parse-ignore", "sdk/");
    assert_eq!(subjects(MAIN), ["Client.sign_in"]);
    project.write(".sdk-parse-ignore", "");
    project.write("sdk-compliance.yaml", manifest.replace("      - Client.sign_in\n", ""));
    assert_eq!(subjects(MAIN), ["Client.sign_in"]);
    project.write("sdk-compliance.yaml", format!("api_coverage: full\n{manifest}"));
    assert_eq!(subjects(&[]).len(), 3);
    project.write("sdk-compliance.yaml", "features: [");
    commit(&project);
    assert_eq!(subjects(&["--mode", "additions", "--base", "HEAD"]), ["sdk-compliance.yaml"]);
}

#[test]
fn a_setting_that_takes_a_cover_away_makes_the_gap_new() {
    let project = legacy();
    project.write("docs/other.rst", ".. spec:: Other\n   :id: S_1\n");
    project.write("reqlens.toml", "[rules]\nuncovered-raise = 'off'");
    commit(&project);
    let head = ["--base", "HEAD"];
    project.write("reqlens.toml", "");
    assert_eq!(new(&project, &head), [""; 0]);
    for setting in ["exclude = ['docs/index.rst']", "[needs]\ntypes = ['spec']"] {
        project.write("reqlens.toml", setting);
        assert_eq!(new(&project, &head), ["KeptError:8"]);
    }
}

#[test]
fn it_says_what_the_comparison_cannot_see() {
    let project = legacy();
    project.write("docs/_build/needs/needs.json", needs_json(&[json!({"id": "R_1"})]));
    let run = project.run(&["check", "--mode", "additions", "--base", "main"]);
    assert_holds(&run.stderr, &["`main` holds HEAD", "pass `--base-needs`"]);
}

#[test]
fn services_get_paths_from_the_top_of_the_repository() {
    let project = legacy();
    project.write("my app/b.py", OLD);
    project.write("my app/index.rst", PAGE);
    let written = |format| project.run(&["check", "--root", "my app", "--format", format]).stdout;
    assert_holds(&written("sarif"), &["\"my%20app/b.py\""]);
    assert_holds(&written("github"), &["file=my app/b.py"]);
}
