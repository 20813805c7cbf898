//! Generated files are current, and the examples in the rule pages are true.
//! `UPDATE_EXPECT=1 cargo test` writes the files anew.

use expect_test::expect_file;

use crate::fixture::Project;

#[test]
fn generated_files_are_current() {
    let project = Project::new("");
    let heading = "# Rules\n\n<!-- Generated from the files in src/rules. -->\n\n`reqlens explain RULE` prints each of these pages.\n\n";
    expect_file!["../../docs/rules.md"]
        .assert_eq(&(heading.to_owned() + &project.run(&["explain", "--all"]).stdout));
    expect_file!["../../reqlens.schema.json"].assert_eq(&project.run(&["schema"]).stdout);
}

#[test]
fn each_example_is_reported_and_its_fix_is_not() {
    let pages = Project::new("").run(&["explain", "--all"]).stdout;
    let mut examples = 0;
    for page in format!("\n{pages}").split("\n## ").skip(1) {
        let rule = page.lines().next().unwrap();
        let Some((example, fixed)) =
            page.split_once("### Example").and_then(|(_, rest)| rest.split_once("### Fixed"))
        else {
            continue;
        };
        let project = Project::new("");
        for (section, is_reported) in [(example, true), (fixed, false)] {
            for block in section.split("```").skip(1).step_by(2) {
                let (info, content) = block.split_once('\n').unwrap();
                project.write(info.split_once(' ').unwrap().1, content);
            }
            assert_eq!(!project.subjects(rule).is_empty(), is_reported, "{rule}");
        }
        assert_eq!(project.run(&["check"]).code, 0, "{rule}");
        examples += 1;
    }
    assert!(examples >= 8, "only {examples} pages have examples");
}
