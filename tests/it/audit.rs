//! `reqlens audit`, to the letter.

use expect_test::expect;
use serde_json::{Value, json};

use crate::fixture::{Project, assert_holds};

fn project() -> Project {
    Project::with_needs(
        &[
            json!({"id": "B", "source_doc": "src/other.py, ./src//client.py", "content": "TomlConfigError"}),
            json!({"id": "A", "source_doc": "src/client.py src/limits.py", "status": "rejected"}),
        ],
        "
//- /.gitignore
ignored/
//- /ignored/x.py
class Foreign(Exception): ...
//- /src/errors.py
class ConfigError(Exception):
    class AuthError(Exception): ...
//- /src/client.py
raise ConfigError()
raise AuthError('x') from None
raise ValueError()
raise Foreign()
raise errors.Skipped()
raise Bare
# raise Commented()
//- /src/limits.py
LIMIT = 3
//- /notes.txt
raise ConfigError()",
    )
}

#[test]
fn one_object_for_each_file_in_canonical_order() {
    let output = project().run(&["audit", "--root", ".", "src/client.py", "src/limits.py"]);
    assert_eq!(output.code, 1);
    expect![[r#"
        {
          "source_file": "src/client.py",
          "language": "python",
          "classification": "behavioral",
          "file_coverage": {
            "passed": true,
            "citing_creqs": [
              "A",
              "B"
            ]
          },
          "raise_site_coverage": {
            "total": 4,
            "project_defined": 2,
            "covered": [
              "ConfigError"
            ],
            "uncovered": [
              "AuthError"
            ],
            "external": [
              "Foreign",
              "ValueError"
            ],
            "passed": false
          },
          "overall": "fail",
          "blockers": []
        }
        {
          "source_file": "src/limits.py",
          "language": "python",
          "classification": "non-behavioral",
          "file_coverage": {
            "passed": null,
            "citing_creqs": [
              "A"
            ]
          },
          "raise_site_coverage": {
            "total": 0,
            "project_defined": 0,
            "covered": [],
            "uncovered": [],
            "external": [],
            "passed": null
          },
          "overall": "skipped",
          "blockers": []
        }
    "#]]
    .assert_eq(&output.stdout);
}

#[test]
fn without_a_root_every_class_is_the_projects() {
    let verdict = project().run(&["audit", "src/client.py"]).json();
    assert_eq!(
        verdict["raise_site_coverage"]["uncovered"],
        json!(["AuthError", "Foreign", "ValueError"])
    );
}

#[test]
fn classification() {
    let cases = [
        ("def f():\n    'doc'\n    a = 1\n    # no statement\n    return a", false),
        ("def f():\n    f'no doc'\n    a = 1\n    return a", true),
        ("async def f(): a; b; c", true),
        ("def f():\n    if a:\n        b\n        c\n        d", false),
        ("try: a\nexcept: raise", true),
        ("class A:\n    @property\n    def a(self): ...\n    def _b(self): ...", true),
        ("class A:\n    def a(self): ...\n    if x:\n        def b(self): ...", false),
        ("", false),
    ];
    let project = project();
    for (source, is_behavioural) in cases {
        project.write("x.py", source);
        let output = project.run(&["audit", "x.py"]);
        assert_eq!(output.json()["classification"] == "behavioral", is_behavioural, "{source}");
        assert_eq!(output.code, i32::from(is_behavioural));
    }
}

#[test]
fn blockers_fail_and_keep_every_field() {
    let project = project();
    project.write("broken.json", "{");
    let blocked = |arguments: &[&str]| {
        let output = project.run(&[&["audit"], arguments].concat());
        let verdict = output.json();
        assert_eq!(
            (output.code, &verdict["overall"], &verdict["raise_site_coverage"]["passed"]),
            (1, &json!("fail"), &Value::Null)
        );
        json!([verdict["language"], verdict["blockers"]])
    };
    assert_eq!(blocked(&["notes.txt"]), json!(["unknown", ["unsupported language: .txt"]]));
    assert_eq!(blocked(&["gone.py"]), json!(["python", ["source_file unresolved: gone.py"]]));
    for needs in ["gone.json", "broken.json"] {
        assert_eq!(
            blocked(&["src/client.py", "--root", ".", "--needs", needs]),
            json!(["python", [format!("needs.json unresolved: {needs}")]])
        );
    }
    assert_holds(
        &project.run(&["audit", "src/client.py", "--needs", "broken.json"]).stderr,
        &["broken.json:1:1"],
    );
}

#[test]
fn a_language_overrides_the_extension() {
    let verdict =
        project().run(&["audit", "notes.txt", "--language", "python", "--root", "."]).json();
    assert_eq!(verdict["raise_site_coverage"]["covered"], json!(["ConfigError"]));
}
