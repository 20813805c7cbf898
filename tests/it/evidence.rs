//! Test results and line coverage. `tests/runners` has the same from the real runners.

use serde_json::{Value, json};

use crate::client::Editor;
use crate::fixture::{Project, assert_holds, page, text};

const SPEC: &str = "//- /specs/a/spec.md\n- **FR-001**: It shall signal `Jam`.\n- **FR-002**: B\n- **FR-003**: C\n//- /a.py\n";

/// A case is its class, a bar, its name, and after `!` a child element.
fn report(cases: &[&str]) -> String {
    let case = |case: &&str| {
        let (identity, inside) = case.split_once('!').unwrap_or((case, ""));
        let (class, name) = identity.split_once('|').unwrap();
        format!(
            "<testcase classname='{class}' name='{name}'>{}</testcase>",
            if inside.is_empty() { String::new() } else { format!("<{inside}/>") }
        )
    };
    format!("<testsuite name='all'>{}</testsuite>", cases.iter().map(case).collect::<String>())
}

fn matrix(project: &Project, cases: &[&str]) -> Value {
    project.write("r.xml", report(cases));
    project.run(&["matrix", "--format", "json", "--junit", "r.xml"]).json()
}

fn verdicts(matrix: &Value) -> String {
    matrix["requirements"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| text(&row["verdict"]))
        .collect::<Vec<_>>()
        .join(", ")
}

#[track_caller]
fn assert_verdicts(code: &str, cases: &[&str], expected: &str) {
    assert_eq!(verdicts(&matrix(&Project::new(&format!("{SPEC}{code}")), cases)), expected);
}

#[test]
fn a_longer_title_or_another_suite_lends_no_result() {
    let code = "//- /a.test.ts\n// @spec FR-001\nit('logs in', () => {});\nit('admin logs in', () => {});
describe('cart', () => {\n  // @spec FR-002\n  it('is empty', () => {});\n});\ndescribe('list', () => {\n  // @spec FR-003\n  it('is empty', () => {});\n});";
    assert_verdicts(
        code,
        &["a.test.ts|logs in!skipped", "a.test.ts|admin logs in", "a.test.ts|cart > is empty"],
        "not run, verified, not run",
    );
    assert_verdicts(
        code,
        &["cart is empty|cart is empty", "list is empty|list is empty!failure"],
        "not run, verified, failed",
    );
    assert_verdicts(code, &["a.test.ts|a.test.ts!failure"], "failed, failed, failed");
}

#[test]
fn a_namesake_in_another_package_or_crate_lends_none() {
    let java = |package, id| {
        format!(
            "//- /src/test/java/{package}/CartTest.java\npackage {package};\nclass CartTest {{\n  // @spec {id}\n  @Test void adds() {{}}\n}}\n"
        )
    };
    let code = java("v1", "FR-001") + &java("v2", "FR-002");
    assert_verdicts(
        &code,
        &["v1.CartTest|adds!skipped", "v2.CartTest|adds(int)[1]!flakyFailure"],
        "not run, verified, untested",
    );
    let rust = |name, id| {
        format!(
            "//- /crates/{name}/src/lib.rs\n#[cfg(test)]\nmod tests {{\n    // @spec {id}\n    #[test]\n    fn works() {{}}\n}}\n"
        )
    };
    assert_verdicts(
        &(rust("a", "FR-001") + &rust("b", "FR-002")),
        &["a|tests::works", "b|tests::works!failure"],
        "verified, failed, untested",
    );
}

#[test]
fn a_result_that_fits_two_tests_is_credited_to_neither() {
    let project = Project::new(&format!(
        "{SPEC}//- /a/tests/test_api.py\n# @spec FR-001\ndef test_up(): ...\n//- /b/tests/test_api.py\n# @spec FR-002\ndef test_up(): ..."
    ));
    let found = matrix(&project, &["tests.test_api|test_up", "tests.test_gone|test_old!failure"]);
    assert_eq!(verdicts(&found), "not run, not run, untested");
    assert_holds(&found["notes"].to_string(), &["`tests.test_api test_up` fits several tests"]);
    assert_eq!(found["unmatched_failures"], json!(["tests.test_gone test_old"]));
    project.write("a/r.xml", report(&["tests.test_api|test_up"]));
    assert_eq!(
        verdicts(&project.run(&["matrix", "--format", "json", "--junit", "a/r.xml"]).json()),
        "verified, not run, untested"
    );
}

#[test]
fn inherited_tests_count_for_their_class() {
    let code = "//- /tests/test_a.py\nclass TestMemory:\n    # @spec FR-001\n    def test_get(self): ...\n# @spec FR-002\nclass TestDisk(TestMemory):\n    def test_path(self): ...
//- /tests/test_b.py\npytestmark = pytest.mark.requirement('FR-003')\nclass TestFar(TestMemory):\n    def test_own(self): ...";
    let cases = [
        "tests.test_a.TestMemory|test_get[1]",
        "tests.test_a.TestDisk|test_get!failure",
        "tests.test_a.TestDisk|test_path",
        "tests.test_b.TestFar|test_own",
        "tests.test_b.TestFar|test_get!error",
    ];
    assert_verdicts(code, &cases, "verified, failed, failed");
    assert_verdicts(code, &["|tests.test_a!error"], "failed, failed, not run");
}

#[test]
fn verdicts_roll_up_and_gate() {
    let needs = page(&["TOP_1", "TOP_2", "LOW_1 :links: TOP_1, TOP_2", "LOW_2 :links: TOP_2"]);
    let project = Project::new(&format!(
        "{needs}//- /a.py\n//- /tests/a.cpp\n// @spec LOW_1\nTEST_P(Door, Opens) {{}}\nTEST(Door, Shuts) {{}}"
    ));
    let shuts = "Door|Shuts!property name='PartiallyVerifies' value='LOW_2'";
    let found = matrix(&project, &["Each/Door|Opens/0", shuts]);
    assert_eq!(verdicts(&found), "verified, partial, verified, partial");
    assert_eq!(found["requirements"][1]["tests"][0]["symbol"], "Door.Shuts");
    let gate =
        |least| project.run(&["matrix", "--junit", "r.xml", "--fail-under-verified", least]).code;
    assert_eq!([gate("50"), gate("51")], [0, 1]);
    assert_eq!(
        verdicts(&matrix(&project, &["Each/Door|Opens/0", "Each/Door|Opens/1!failure"])),
        "failed, untested, failed, failed"
    );
    assert_holds(
        &project.run(&["check", "--junit", "r.xml"]).stdout,
        &["warning[failing-requirement]: `LOW_1` has 1 failed test"],
    );
    assert_eq!(project.subjects("failing-requirement"), [""; 0]);
    project.run(&["matrix", "--fail-under-verified", "1"]).refused(&["--junit"]);
}

const DOOR: &str = "//- /src/door.py
class Jam(Exception): ...
# @spec FR-001
def shut(a):
    if a == 1:
        raise Jam()
    if a == 2:
        raise Jam()
    if a == 3: raise Jam()
    raise Jam()
";
const LCOV: &str =
    "SF:/ci/work/src/door.py\nDA:4,1\nDA:5,1\nDA:6,1\nDA:7,0\nDA:8,1\nend_of_record\n";

fn unexercised(project: &Project, reports: &[&str]) -> Value {
    let found =
        project.run(&[&["check", "--format", "json", "--coverage"], reports].concat()).json();
    found["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["rule"] == "unexercised-raise")
        .map(|it| it["line"].clone())
        .collect()
}

#[test]
fn each_coverage_format_marks_the_raise_that_never_ran() {
    let project = Project::new(&format!("{SPEC}{DOOR}"));
    let cobertura = "<coverage><sources><source>C:\\ci\\src</source></sources><class filename='door.py'><line number='5' hits='1'/><line number='7' hits='0'/></class></coverage>";
    let jacoco = "<!DOCTYPE report PUBLIC 'a' 'report.dtd'><report><package name='src'><sourcefile name='door.py'><line nr='7' mi='4' ci='0'/></sourcefile></package></report>";
    for content in [cobertura, jacoco, "mode: set\nx.org/src/door.py:6.9,7.20 1 0\n", LCOV] {
        project.write("c", content);
        assert_eq!(unexercised(&project, &["c"]), json!([7]), "{content}");
    }
    let row = project.run(&["trace", "FR-001", "--format", "json", "--coverage", "c"]).json()["requirements"][0]["coverage"].take();
    assert_eq!(
        row,
        json!({"raises": 4, "raises_run": 1, "raises_unknown": 2, "lines": 5, "lines_run": 4})
    );
    project.write("d", "SF:door.py\nDA:7,3\nend_of_record\n");
    assert_eq!(unexercised(&project, &["c", "d"]), json!([]));
    project.write("old/door.py", "");
    assert_eq!(unexercised(&project, &["c", "d"]), json!([7]));
    assert_holds(
        &project.run(&["check", "--coverage", "d"]).stderr,
        &["`door.py` is in the coverage report, fits several files", "d matches nothing"],
    );
}

#[test]
fn a_broken_report_is_an_error() {
    let project = Project::new(SPEC);
    for (flag, content, cause) in [
        ("--junit", "<testsuite><testcase name='a'/>", "ends too early"),
        ("--coverage", "<coverage><packages>", "ends too early"),
        ("--coverage", "SF:a.py\nDA:1,1\n", "ends too early"),
        ("--coverage", "mode: set\na.go:1.1,2", "line 2"),
        ("--coverage", "{}", "line 1"),
        ("--coverage", "", "empty"),
    ] {
        project.write("report", content);
        project.run(&["check", flag, "report"]).refused(&["report", cause, "help"]);
    }
}

#[test]
fn in_the_editor_evidence_moves_with_edits_and_is_withdrawn() {
    let project = Project::new(&format!(
        "{SPEC}{DOOR}//- /tests/test_door.py\n# @spec FR-001\ndef test_shuts(): ..."
    ));
    let mut editor = Editor::start(&project);
    editor.open("src/door.py");
    editor.expect("src/door.py", &[]);
    project.write("junit.xml", report(&["tests.test_door|test_shuts!failure"]));
    project.write("lcov.info", LCOV);
    editor.expect("src/door.py", &["unexercised-raise"]);
    assert_holds(
        &editor.hover("src/door.py", "FR-001"),
        &["**failed** (1 test, 1 failed)", "tests/test_door.py", "1 of 4 raises ran"],
    );
    editor.replace("src/door.py", "# @spec", "\n\n# @spec");
    assert_eq!(editor.diagnostics("src/door.py")[0]["range"]["start"]["line"], 8);
    let site = "Jam()\n    if a == 3";
    assert_holds(&editor.hover("src/door.py", site), &["never raised in tests"]);

    editor.fix("src/door.py", site, "Write a test");
    assert_holds(
        &editor.text_of("tests/test_door.py"),
        &["# @spec FR-001\ndef test_shut_raises_jam():\n    raise AssertionError"],
    );
    editor.replace("tests/test_door.py", "test_shuts(): ...", "test_shuts(): pass");
    assert_holds(&editor.hover("src/door.py", "FR-001"), &["**not run** (2 tests, 2 not run)"]);
    editor.replace("src/door.py", "a == 2", "a == 5");
    editor.expect("src/door.py", &[]);
}

#[test]
fn the_matrix_says_what_it_was_made_from() {
    let project = Project::new(&format!(
        "{SPEC}//- /b.py\n# reqlens: ignore-file[uncited-file] a probe\n# @spec FR-009"
    ));
    project.commit();
    project.git(&["remote", "add", "origin", "https://me:secret@github.com/o/r.git"]);
    let commit = project.git(&["rev-parse", "HEAD"]);
    let first = project.run(&["matrix"]).stdout;
    assert_holds(
        &first,
        &[
            commit.trim(),
            "with a clean tree",
            "b.py:1 uncited-file: a probe",
            "b.py:2 FR-009: there is no such requirement",
        ],
    );
    assert_eq!(project.run(&["matrix"]).stdout, first);
    let html = project.run(&["matrix", "--format", "html"]).stdout;
    assert!(
        html.contains(&format!("https://github.com/o/r/blob/{}/", commit.trim()))
            && !html.contains("secret")
    );
    project.write("b.py", "");
    assert_holds(&project.run(&["matrix"]).stdout, &["with uncommitted changes"]);
}
