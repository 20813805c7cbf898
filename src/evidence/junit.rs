//! JUnit XML, as test runners write it.

use std::sync::Arc;

use anyhow::{Result, bail};
use serde::Serialize;

use super::xml::{self, Element, Step};

/// Of a test's several results, the greatest counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    #[default]
    #[serde(rename = "not run")]
    NotRun,
    Skipped,
    Passed,
    Failed,
}

#[derive(Default)]
pub struct Case {
    pub name: String,
    pub class: String,
    pub file: Option<String>,
    /// Outermost first.
    pub suites: Arc<[String]>,
    pub outcome: Outcome,
    pub properties: Vec<(String, String)>,
}

#[derive(Default)]
struct Suite {
    /// Its own name, after those around it.
    names: Arc<[String]>,
    file: Option<String>,
    claims_failure: bool,
    first_case: usize,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::NotRun => "not run",
            Self::Skipped => "skipped",
            Self::Passed => "passed",
            Self::Failed => "failed",
        }
    }
}

impl Case {
    pub fn label(&self) -> String {
        let class = if self.name.contains(&self.class) { "" } else { &self.class };
        format!("{class} {}", self.name).trim().to_owned()
    }

    fn of(element: &Element, suite: &Suite) -> Self {
        let outcome = match element.get("status").as_deref() {
            Some("notrun" | "disabled" | "skipped") => Outcome::Skipped,
            Some("fail" | "failed" | "error") => Outcome::Failed,
            _ if element.get("result").is_some_and(|it| it == "skipped" || it == "suppressed") => {
                Outcome::Skipped
            }
            _ => Outcome::Passed,
        };
        Self {
            name: element.get("name").unwrap_or_default(),
            class: element.get("class").or_else(|| element.get("classname")).unwrap_or_default(),
            file: element.get("file").or_else(|| suite.file.clone()),
            suites: suite.names.clone(),
            outcome,
            properties: Vec::new(),
        }
    }
}

pub(super) fn read(input: &str) -> Result<Vec<Case>> {
    const MAX_DEPTH: usize = 200;
    let (mut cases, mut suites, mut open) = (Vec::<Case>::new(), Vec::<Suite>::new(), None::<Case>);
    let outermost = Suite::default();
    xml::walk(input, |step| {
        let around = suites.last().unwrap_or(&outermost);
        match step {
            Step::Open(element, depth) => match (element.name(), &mut open) {
                _ if depth > MAX_DEPTH => bail!("it is nested more than {MAX_DEPTH} deep"),
                ("testsuites", _) => {}
                ("testsuite", _) => suites.push(Suite {
                    names: around.names.iter().cloned().chain(element.get("name")).collect(),
                    file: element.get("file").or_else(|| around.file.clone()),
                    claims_failure: ["failures", "errors"]
                        .iter()
                        .any(|it| element.number(it).is_some_and(|count| count > 0.0)),
                    first_case: cases.len(),
                }),
                (other, _) if depth == 0 => bail!(
                    "it is not a JUnit report: it starts with <{}>, not <testsuites> or <testsuite>",
                    other
                ),
                ("testcase", _) => open = Some(Case::of(&element, around)),
                ("failure" | "error", Some(case)) => case.outcome = Outcome::Failed,
                ("skipped", Some(case)) if case.outcome != Outcome::Failed => {
                    case.outcome = Outcome::Skipped
                }
                ("property", Some(case)) => {
                    case.properties.extend(element.get("name").zip(element.get("value")))
                }
                _ => {}
            },
            Step::Close("testcase") => cases.extend(open.take()),
            Step::Close("testsuite") => {
                // A suite can fail by itself, as in a hook, while each of its cases looks fine.
                let is_unexplained = |suite: &Suite| {
                    suite.claims_failure
                        && cases[suite.first_case..].iter().all(|it| it.outcome != Outcome::Failed)
                };
                if let Some(suite) = suites.pop().filter(is_unexplained) {
                    let class = suite.names.last().cloned().unwrap_or_default();
                    cases.push(Case {
                        class,
                        file: suite.file,
                        outcome: Outcome::Failed,
                        ..Case::default()
                    });
                }
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(cases)
}
