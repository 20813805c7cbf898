//! `reqlens matrix`. tests/page drives its HTML page.

use expect_test::expect;
use serde_json::json;

use crate::fixture::{Project, assert_holds};
use crate::markdown::rows;

/// 246 requirements: nine in the code, and another in a test.
fn sparse() -> Project {
    let bullets: String = (1..=246).map(|n| format!("- REQ-020-{n:03}: Number {n}\n")).collect();
    let traced = |n| {
        format!(
            "@traces(spec=\"020-harness\", story=\"US1\", reqs=[\"REQ-020-{n:03}\"])\ndef f{n}(): ...\n"
        )
    };
    let code: String = (1..=9).map(traced).collect();
    Project::new(&format!(
        "//- /specs/020-harness/spec.md\n{bullets}//- /src/a.py\n{code}//- /tests/test_a.py\n{}",
        traced(213)
    ))
}

#[test]
fn at_a_glance() {
    let project = sparse();
    let summary = project.run(&["matrix", "--format", "json"]).json()["summary"].take();
    assert_eq!(
        summary,
        json!({"requirements": 246, "traced": 9, "untraced": 237, "tested": 1, "traced_not_tested": 9, "traced_deep": 9, "verified": 0, "failed": 0})
    );
    expect![[r#"
        # Traceability matrix: 020-harness

        ## At a glance

        | Item | Value |
        |---|---|
        | Requirements | 246 |
        | Traced | 9 (3.7%) |
        | Untraced | 237 |
        | Cited from tests | 1 (0.4%) |
        | Traced but not cited from tests | 9 |

        Made by reqlens 0.1.0 from files that are in no commit.

        A test's citation shows intent, not that the test ran; `--junit` adds results.

        The densest untraced groups: `REQ-020-*` in 020-harness (237).

        ## 020-harness

        | Requirement | Symbols | Tests |
        |---|---|---|
        | `REQ-020-001` Number 1<br>specs/020-harness/spec.md:1 | `f1` src/a.py:2 | none |
        | `REQ-020-002` Number 2<br>specs/020-harness/spec.md:2 | `f2` src/a.py:4 | none |"#]]
    .assert_eq(
        &project
            .run(&["matrix", "--spec", "020-harness"])
            .stdout
            .lines()
            .take(24)
            .collect::<Vec<_>>()
            .join("\n"),
    );
    assert_eq!(
        [
            project.subjects("untraced-requirement").len(),
            project.subjects("untested-requirement").len()
        ],
        [237, 245]
    );
}

#[test]
fn the_gate_goes_by_the_exact_share() {
    let project = sparse();
    assert_eq!(
        ["3.6", "3.7", "0"].map(|least| project.run(&["matrix", "--fail-under", least]).code),
        [0, 1, 0]
    );
    project.run(&["matrix", "--fail-under", "101"]).refused(&["from 0 to 100"]);
    project.run(&["matrix", "--spec", "021"]).refused(&["no spec `021`", "020-harness"]);
}

#[test]
fn a_source_doc_traces_and_text_stays_text() {
    let needs = [
        json!({"id": "A", "title": "=SUM(1) | `a|b` </script>", "source_doc": "a.py"}),
        json!({"id": "T", "type": "test"}),
    ];
    let project = Project::with_needs(&needs, "//- /a.py\nclass E(Exception): ...\nraise E()");
    let output = |format| project.run(&["matrix", "--fail-under", "100", "--format", format]);
    assert_eq!(output("md").code, 0);
    assert_holds(
        &output("md").stdout,
        &[r"| `A` \=SUM(1) \| `a\|b` &lt;/script> | a.py:1 | none |"],
    );
    assert_holds(
        &output("csv").stdout,
        &["\nA,,'=SUM(1) | `a|b` </script>,,,,yes,no,a.py:1,,comp_req,,,full,,\n"],
    );
    assert_holds(&output("html").stdout, &[r"`a|b` \u003c/script>"]);
    assert_eq!(
        output("json").json()["files"],
        json!([{"path": "a.py", "is_cited": true, "requirements": [0], "uncovered_raises": [{"class": "E", "line": 2}]}])
    );
}

/// The two reports were written by pytest and by `node --test`.
#[test]
fn results_from_real_runners() {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/junit");
    expect![[r#"
        cart FR-001 "Adds items": TestAdd.test_adds:7 not run, TestAdd.test_adds:7 passed
        cart FR-002 "Refuses a negative count": test_refuses:13 failed
        cart FR-003 "Ships abroad": test_ships:19 skipped
        cart FR-004 "Totals the prices": total.sums v1.2 prices:6 passed, total.rounds:9 failed
    "#]]
    .assert_eq(&rows(&Project::new(""), &["--root", root, "--junit", "pytest.xml", "node.xml"]));
}

#[test]
fn a_broken_report_is_refused_with_the_cause() {
    let project = sparse();
    for (content, cause) in [
        ("<testsuites>\n</testcase>", "line 2"),
        ("<coverage/>", "starts with <coverage>"),
        ("", "not valid XML"),
    ] {
        project.write("results.xml", content);
        project.run(&["matrix", "--junit", "results.xml"]).refused(&["results.xml", cause]);
    }
    project.run(&["matrix", "--junit", "gone.xml"]).refused(&["gone.xml", "no such file"]);
}
