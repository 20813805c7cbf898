//! From code to requirements and back.

use expect_test::expect;
use serde_json::{Value, json};

use crate::client::Editor;
use crate::fixture::{Project, assert_holds, text};

const PAGE: &str = "docs/index.rst";
const CODE: &str = "src/a.py";

fn start() -> (Project, Editor) {
    let project = Project::new(
        "
//- /docs/conf.py
extensions = ['sphinx_needs', 'myst_parser']
//- /docs/index.rst
.. req:: Parses dates
   :id: REQ_01
   :source_doc: src/a.py

   Signals ``DateError``.

.. req:: Prints reports
   :id: REQ_010
   :links: REQ_01
//- /docs/other.md
See {need}`REQ_01` and REQ_01-like things.
//- /src/a.py
class DateError(Exception): ...
# @spec REQ_01
def parse():
    raise DateError()
//- /tests/test_a.py
# @spec REQ_01, REQ_010
# @ Parses, TEST_01, [REQ_01]
def test_parse(): ...",
    );
    let mut editor = Editor::start(&project);
    editor.open(PAGE);
    editor.open(CODE);
    (project, editor)
}

#[test]
fn definition_and_references() {
    let (_project, mut editor) = start();
    let mut go = |method: &str, path, needle| {
        let found = editor.request(&format!("textDocument/{method}"), editor.at(path, needle));
        editor.places(&found)
    };
    assert_eq!(go("definition", CODE, "REQ_01"), ["docs/index.rst:2"]);
    assert_eq!(go("definition", CODE, "DateError()"), ["docs/index.rst:2"]);
    assert_eq!(go("definition", PAGE, "src/a"), ["src/a.py:1"]);
    assert_eq!(go("definition", PAGE, "DateError"), ["src/a.py:1"]);
    let uses = [
        "src/a.py:1",
        "src/a.py:2",
        "tests/test_a.py:1",
        "tests/test_a.py:2",
        "docs/index.rst:9",
        "docs/other.md:1",
    ];
    assert_eq!(go("references", PAGE, "REQ_01"), uses);
    assert_eq!(go("references", CODE, "REQ_01"), uses);
    assert_eq!(go("references", PAGE, "DateError"), ["src/a.py:4", "docs/index.rst:2"]);
}

#[test]
fn completion() {
    let (_project, mut editor) = start();
    let mut complete = |path, old, typed: &str| {
        let new = format!("{typed} |");
        editor.replace(path, old, &new);
        let list = editor.request("textDocument/completion", editor.at(path, " |"));
        editor.replace(path, &new, old);
        list["items"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|item| text(&item["textEdit"]["newText"]).to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(complete(CODE, "@spec REQ_01", "@spec "), ["REQ_01", "REQ_010"]);
    assert_eq!(complete(CODE, "@spec REQ_01", "@spec REQ_01, Report"), ["REQ_010"]);
    assert_eq!(complete(CODE, "@spec REQ_01", "REQ"), [""; 0]);
    assert_eq!(complete(PAGE, "src/a.py", "a.p"), ["src/a.py", "tests/test_a.py"]);
    assert_eq!(complete(PAGE, ":links: REQ_01", ":links: dates"), ["REQ_01"]);
    assert_eq!(complete(PAGE, "Signals", ":need:`print"), ["REQ_010"]);
}

#[test]
fn lenses_hints_links_and_symbols() {
    let (_project, mut editor) = start();
    let mut shown = String::new();
    for path in [CODE, PAGE] {
        let whole = json!({"textDocument": {"uri": editor.uri(path)}, "range": {"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}}});
        for (method, pointer) in [
            ("codeLens", "/command/title"),
            ("inlayHint", "/label"),
            ("documentLink", "/target"),
            ("documentSymbol", "/name"),
        ] {
            let items = editor.request(&format!("textDocument/{method}"), whole.clone());
            let labels: Vec<_> = items
                .as_array()
                .unwrap()
                .iter()
                .map(|item| editor.path_of(item.pointer(pointer).unwrap()))
                .collect();
            shown += &format!("{path} {method}: {labels:?}\n");
        }
    }
    expect![[r#"
        src/a.py codeLens: ["Cited by 1 requirement", "Named by 1 requirement"]
        src/a.py inlayHint: ["Parses dates"]
        src/a.py documentLink: ["docs/index.rst#L2"]
        src/a.py documentSymbol: ["REQ_01"]
        docs/index.rst codeLens: ["1 source file · 1 tag · 1 test · 1 child, roll-up full", "1 test"]
        docs/index.rst inlayHint: ["Parses dates"]
        docs/index.rst documentLink: ["docs/index.rst#L2", "src/a.py"]
        docs/index.rst documentSymbol: ["REQ_01", "REQ_010"]
    "#]]
    .assert_eq(&shown);

    let lens = editor.request("textDocument/codeLens", editor.at(CODE, ""))[0].take();
    editor.request("workspace/executeCommand", lens["command"].clone());
    editor.expect_message("window/showDocument", "index.rst");
    assert_eq!(
        editor.request("workspace/symbol", json!({"query": "reports"}))[0]["name"],
        "REQ_010 Prints reports"
    );
}

#[test]
fn renaming_an_id() {
    let (_project, mut editor) = start();
    let mut params = editor.at(CODE, "REQ_01");
    assert_eq!(
        editor.request("textDocument/prepareRename", params.clone())["placeholder"],
        "REQ_01"
    );
    let mut rename = |name: &str| -> Value {
        params["newName"] = name.into();
        editor.ask("textDocument/rename", params.clone())
    };
    for (name, reason) in
        [("REQ_010", "already"), ("req_lower", "Sphinx would refuse"), ("A B", "cannot be an ID")]
    {
        assert_holds(text(&rename(name)["error"]["message"]), &[reason]);
    }
    let edit = rename("REQ_DATE")["result"].take();
    editor.apply(&edit);
    let lines = editor
        .buffers
        .values()
        .flat_map(|(content, _)| content.lines())
        .filter(|line| line.contains("REQ_"));
    expect![[r#"
           :id: REQ_DATE
           :id: REQ_010
           :links: REQ_DATE
        See {need}`REQ_DATE` and REQ_01-like things.
        # @spec REQ_DATE
        # @spec REQ_DATE, REQ_010
        # @ Parses, TEST_01, [REQ_DATE]"#]]
    .assert_eq(&lines.collect::<Vec<_>>().join("\n"));
}

#[test]
fn renaming_a_file_or_its_folder_follows_in_source_doc() {
    for (old, new, cited) in [(CODE, "src/dates.py", "src/dates.py"), ("src", "lib", "lib/a.py")] {
        let (_project, mut editor) = start();
        let edit = editor.request(
            "workspace/willRenameFiles",
            json!({"files": [{"oldUri": editor.uri(old), "newUri": editor.uri(new)}]}),
        );
        editor.apply(&edit);
        assert_holds(&editor.buffers[PAGE].0, &[&format!(":source_doc: {cited}\n")]);
    }
}

#[test]
fn a_changed_need_is_pending_at_once() {
    let (project, mut editor) = start();
    project.write("needs.json", json!({"needs": {"REQ_01": {"source_doc": CODE}}}).to_string());
    editor.expect(CODE, &["pending-need"]);
    editor.replace(PAGE, "DateError", "nothing");
    editor.expect(CODE, &["uncovered-raise"]);
    editor.replace(CODE, "REQ_01", "REQ_010");
    editor.expect(CODE, &["pending-need", "uncovered-raise"]);
    assert_holds(&editor.hover(CODE, "REQ_010"), &["Prints reports", "not built yet"]);

    let overview = editor.request("reqlens/overview", json!({}))["projects"][0].take();
    assert_eq!(overview["state"], "stale");
    assert_eq!(overview["requirements"][1]["code"][0]["path"], CODE);
}
