//! Markdown specs, and the tags that are decorators.

use expect_test::expect;
use serde_json::Value;

use crate::client::Editor;
use crate::fixture::{Project, assert_holds, text};

const SPECS: &str = "
//- /specs/020-login/spec.md
- **FR-001**: Locks after three attempts
- **FR-002**: Raises `LockError`
//- /specs/4d-storage/spec.md
- **FR-001**: Stores <b>files</b>";

/// Each requirement with the symbols and tests that are credited to it.
pub fn rows(project: &Project, arguments: &[&str]) -> String {
    let matrix = project.run(&[&["matrix", "--format", "json"], arguments].concat()).json();
    let row = |row: &Value| {
        let places =
            ["symbols", "tests"].into_iter().flat_map(|list| row[list].as_array().unwrap());
        let places: Vec<_> = places
            .map(|place| {
                format!(
                    "{}:{} {}",
                    text(&place["symbol"]),
                    place["line"],
                    place["result"].as_str().unwrap_or_default()
                )
                .trim()
                .to_owned()
            })
            .collect();
        format!(
            "{} {} {}: {}\n",
            row["spec"].as_str().unwrap_or_default(),
            text(&row["id"]),
            row["title"],
            places.join(", ")
        )
        .replace(": \n", "\n")
    };
    matrix["requirements"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn every_form_of_requirement() {
    let project = Project::new(
        "
//- /a.py
//- /specs/x/spec.md
- **FR-001**: Bold, and
  continued
  - with details
- REQ-020-001: Plain
* **FR-004a:** Colon inside
1. **FR-1.1** (P1): Numbered
- FR-001 is only mentioned, as is [FR-009](#x): here
- **SHA-256**: Not an ID

```
- **FR-100**: An example
```

#### REQ-020-002: A heading

| ID | Text |
|---|---|
| FR-001 | Repeated |
| `FR-005` | A row |

### Under a heading

`FR-006`",
    );
    expect![[r#"
        x FR-001 "Bold, and continued"
        x REQ-020-001 "Plain"
        x FR-004a "Colon inside"
        x FR-1.1 "Numbered"
        x REQ-020-002 "A heading"
        x FR-005 "A row"
        x FR-006 "Under a heading"
    "#]]
    .assert_eq(&rows(&project, &[]));
    project.write("reqlens.toml", "[markdown]\npaths = ['docs/*.md']\nid_pattern = 'req_\\d+'");
    project.write("docs/own.md", "- req_1: Own\n- req_1: Again");
    assert_eq!(rows(&project, &[]), "own req_1 \"Own\"\n");
    assert_holds(
        &project.run(&["matrix"]).stdout,
        &["`req_1` is defined twice: at docs/own.md:1 and at docs/own.md:2"],
    );
}

#[test]
fn decorators_in_every_form_and_nothing_guessed() {
    let project = Project::new(&format!(
        r#"{SPECS}
//- /a.py
class Gate:
    @traces(
        spec="020-login",  # FR-009
        story="US1",
        reqs=["FR-001", 'FR-002'],
    )
    @tracing.traces("4d-storage", "US2", ["FR-001"])
    def check(self): ...
@traces("FR-001")
@traces("FR-001", "FR-002")
def bare():
    """@traces("FR-009")"""
@traces(spec="4d-storage", reqs=["FR-002"])
def wrong_spec(): ...
//- /tests/test_a.py
LOCK = "020-FR-001"
pytestmark = [pytest.mark.slow, pytest.mark.requirement("FR-002")]
def helper(): ...
@pytest.mark.requirement("4D-FR-001", "stores a file")
class TestStore:
    def test_put(self): ...
@pytest.mark.requirement(LOCK)
def test_lock(): ..."#
    ));
    expect![[r#"
        020-login FR-001 "Locks after three attempts": Gate.check:8, test_lock:8
        020-login FR-002 "Raises `LockError`": Gate.check:8, bare:11, TestStore.test_put:6, test_lock:8
        4d-storage FR-001 "Stores <b>files</b>": Gate.check:8, TestStore.test_put:6
    "#]].assert_eq(&rows(&project, &[]));
    assert_eq!(project.subjects("ambiguous-requirement"), ["FR-001"]);
    assert_eq!(project.subjects("unknown-requirement"), ["FR-002"]);
}

#[test]
fn the_editor_hovers_drafts_and_renames_within_a_spec() {
    let spec = "specs/020-login/spec.md";
    let project = Project::new(&format!(
        "{SPECS}\n//- /a.py\n# @spec 4d-FR-001\n\n# @spec {spec}#FR-001\ndef lock(): ...\n//- /b.py\n# @spec FR-002\n\ndef unlock(): return 1 + 1"
    ));
    let mut editor = Editor::start(&project);
    ["a.py", "b.py", spec].into_iter().for_each(|path| editor.open(path));
    editor.expect(spec, &["untested-requirement"; 2]);
    assert_holds(&editor.hover("a.py", "4d-"), &["Stores &lt;b>files", "4d-storage"]);

    editor.fix("b.py", "unlock", "Draft a");
    editor.expect("b.py", &[]);
    let mut rename = editor.at(spec, "FR-001");
    rename["newName"] = "FR-010".into();
    let edit = editor.request("textDocument/rename", rename);
    editor.apply(&edit);
    expect![[r#"
        # @spec 4d-FR-001

        # @spec specs/020-login/spec.md#FR-010
        def lock(): ...
        =====
        # @spec FR-002

        # @spec specs/020-login/spec.md#FR-003
        def unlock(): return 1 + 1
        =====
        - **FR-010**: Locks after three attempts
        - **FR-002**: Raises `LockError`
        - **FR-003**: The b component shall provide `unlock`, which TODO(reqlens): say what it does for its caller.
    "#]].assert_eq(
        &editor
            .buffers
            .values()
            .map(|(content, _)| content.as_str())
            .collect::<Vec<_>>()
            .join("=====\n"),
    );
}

#[test]
fn a_no_break_space_or_a_tab_after_the_bullet_loses_no_requirement() {
    let project = Project::new("//- /a.py\nx = 1");
    let spec = "-\u{a0}**FR-001**:\u{a0}One\n-\tFR-002: Two\n1.\u{a0}FR-003: Three\n";
    project.write("specs/login/spec.md", spec);
    assert_eq!(
        rows(&project, &[]),
        "login FR-001 \"One\"\nlogin FR-002 \"Two\"\nlogin FR-003 \"Three\"\n"
    );
}
