//! needs.json and the config changing under a running server.

use std::fs;

use serde_json::json;

use crate::client::Editor;
use crate::fixture::{Project, assert_holds, needs_json};

const BUILT: &str = "docs/_build/needs/needs.json";
const CODE: &str = "//- /.gitignore\n_build\n//- /docs/index.rst\n//- /a.py\nraise ValueError()";

fn citing(path: &str) -> String {
    needs_json(&[json!({"id": "A", "source_doc": path})])
}

#[test]
fn every_way_that_a_build_replaces_the_file() {
    let project = Project::new(CODE);
    let mut editor = Editor::start(&project);
    editor.open("a.py");
    assert_eq!(
        editor.diagnostics("a.py"),
        [serde_json::Value::Null; 0],
        "no catalogue flags nothing"
    );
    editor.expect_message("window/logMessage", "looked for");

    project.write(BUILT, citing("b.py"));
    editor.expect("a.py", &["uncited-file"]);
    // In place, and of the same size.
    project.write(BUILT, citing("a.py"));
    editor.expect("a.py", &[]);
    for (cited, rules) in [("b.py", &["uncited-file"][..]), ("a.py", &[])] {
        project.write("docs/_build/needs/new", citing(cited));
        fs::rename(project.path("docs/_build/needs/new"), project.path(BUILT)).unwrap();
        editor.expect("a.py", rules);
    }
    for (cited, rules) in [("b.py", &["uncited-file"][..]), ("a.py", &[])] {
        fs::remove_dir_all(project.path("docs/_build")).unwrap();
        project.write(BUILT, citing(cited));
        editor.expect("a.py", rules);
    }
}

#[test]
fn the_last_good_catalogue_stays_and_the_user_is_told_once() {
    let project = Project::new(CODE);
    project.write(BUILT, citing("b.py"));
    let mut editor = Editor::start(&project);
    editor.open("a.py");
    editor.expect("a.py", &["uncited-file"]);

    project.write(BUILT, &citing("a.py")[..30]);
    let told = editor.expect_message("window/showMessage", "ends early");
    assert_holds(&told.to_string(), &[BUILT, "last good catalogue"]);
    project.write(BUILT, &citing("a.py")[..40]);
    editor.replace("a.py", "()", "(1)");
    assert_eq!(editor.diagnostics("a.py").len(), 1);

    fs::remove_dir_all(project.path("docs/_build")).unwrap();
    editor.expect_message("window/showMessage", "does not exist");
    editor.replace("a.py", "(1)", "(2)");
    assert_eq!(editor.diagnostics("a.py").len(), 1);

    project.write(BUILT, citing("a.py"));
    editor.expect("a.py", &[]);
    assert_eq!(editor.messages("window/showMessage").len(), 2);
}

#[test]
fn a_config_that_breaks_and_is_mended() {
    let project = Project::with_needs(&[], CODE);
    let mut editor = Editor::start(&project);
    editor.open("a.py");
    editor.expect("a.py", &["uncited-file"]);
    project.write("reqlens.toml", "exlude = ['a.py']");
    editor.expect_message("window/showMessage", "did you mean `exclude`?");
    project.write("reqlens.toml", "exclude = ['a.py']");
    editor.expect("a.py", &[]);
}

#[test]
fn editor_settings_apply_without_a_restart() {
    let project = Project::with_needs(&[], CODE);
    project.write("other.json", citing("a.py"));
    let mut editor =
        Editor::start_at(&project.root, json!({"initializationOptions": {"plugin": true}}));
    editor.open("a.py");
    editor.expect("a.py", &["uncited-file"]);
    editor.expect_message("reqlens/status", r#""covered":0,"total":1"#);
    editor.notify(
        "workspace/didChangeConfiguration",
        json!({"settings": {"reqlens": {"needs": "other.json"}}}),
    );
    editor.expect("a.py", &[]);
    let status = editor.expect_message("reqlens/status", r#""covered":1,"total":1"#);
    assert_eq!(status["projects"][0]["message"], "1 requirement from other.json");
}
