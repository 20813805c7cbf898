//! Test results from JUnit XML, matched to the tests in the source.
//!
//! Runners agree only on a case's name. The rest is evidence of where it is, and a case of the
//! same name elsewhere must never lend a test its pass.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::syntax::{Family, FileFacts, Unit, UnitKind};
use crate::text::{self, WorkspacePath};
use crate::workspace::{Role, Snapshot};

/// Of a test's several cases, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    #[serde(rename = "not run")]
    NotRun,
    Skipped,
    Passed,
    Failed,
}

#[derive(Default)]
pub struct Results {
    /// By each name that a test in the source could have.
    cases: FxHashMap<String, Vec<Case>>,
}

#[derive(Clone)]
struct Case {
    class: String,
    file: Option<String>,
    /// The names of its suites, its class and itself, joined.
    context: String,
    outcome: Outcome,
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

impl Results {
    pub fn read(&mut self, path: &Path) -> Result<()> {
        const CURE: &str =
            "help: give the XML that the runner wrote, as with `pytest --junitxml FILE`";
        let name = path.display();
        let bytes = if path.is_file() {
            std::fs::read(path)
        } else {
            Err(std::io::Error::other("there is no such file"))
        };
        let content =
            text::decode(bytes.map_err(|error| anyhow!("cannot read {name}: {error}\n{CURE}"))?);
        // Runners copy colour codes from a test's output, which XML forbids.
        let content =
            content.replace(|c: char| c.is_ascii_control() && !c.is_ascii_whitespace(), " ");
        let document = roxmltree::Document::parse(content.trim_start())
            .map_err(|error| anyhow!("{name} is not valid XML: {error}\n{CURE}"))?;
        let root = document.root_element().tag_name().name();
        if !matches!(root, "testsuites" | "testsuite") {
            bail!(
                "{name} is not a JUnit report: it starts with <{root}>, not <testsuites> or <testsuite>\n{CURE}"
            );
        }
        for node in document.descendants().filter(|node| node.has_tag_name("testcase")) {
            let has = |kind: &str| node.children().any(|child| child.has_tag_name(kind));
            let outcome = match node.attribute("status") {
                _ if has("failure") || has("error") => Outcome::Failed,
                Some("notrun" | "disabled") => Outcome::Skipped,
                _ if has("skipped") => Outcome::Skipped,
                _ => Outcome::Passed,
            };
            let (own, class) = (
                node.attribute("name").unwrap_or_default(),
                node.attribute("classname").or(node.attribute("class")).unwrap_or_default(),
            );
            let suites = node.ancestors().skip(1).filter_map(|suite| suite.attribute("name"));
            let file = node
                .ancestors()
                .find_map(|node| node.attribute("file"))
                .map(|file| file.replace('\\', "/"));
            let case = Case {
                class: class.to_owned(),
                file,
                context: suites.chain([class, own]).collect::<Vec<_>>().join(" "),
                outcome,
            };
            names(own)
                .into_iter()
                .for_each(|name| self.cases.entry(name.to_owned()).or_default().push(case.clone()));
        }
        Ok(())
    }

    pub(super) fn matcher<'a>(&'a self, snapshot: &'a Snapshot) -> Matcher<'a> {
        let mut namesakes = FxHashMap::<_, usize>::default();
        for source in snapshot.saved_sources().values() {
            let Ok(facts) = &source.facts else { continue };
            let tests = facts
                .units
                .iter()
                .filter(|unit| source.role == Role::Test || facts.is_in_test(unit.name.start()));
            tests.for_each(|unit| *namesakes.entry(own_name(facts, unit)).or_default() += 1);
        }
        Matcher { results: self, namesakes }
    }
}

pub(super) struct Matcher<'a> {
    results: &'a Results,
    /// How many tests in the project have each name.
    namesakes: FxHashMap<&'a str, usize>,
}

impl Matcher<'_> {
    /// Of one test, or of all those in a class or, for `None`, in the file.
    pub fn outcome(&self, path: &WorkspacePath, facts: &FileFacts, unit: Option<&Unit>) -> Outcome {
        let is_meant = |test: &&Unit| match unit {
            Some(unit) if unit.kind != UnitKind::Class => test.name == unit.name,
            _ => {
                test.kind != UnitKind::Class
                    && unit.is_none_or(|class| class.range.touches(test.name.start()))
            }
        };
        let outcomes = facts.units.iter().filter(is_meant).flat_map(|test| {
            let cases = self.results.cases.get(own_name(facts, test)).into_iter().flatten();
            cases.filter(|case| self.is_of(case, path, facts, test)).map(|case| case.outcome)
        });
        outcomes.max().unwrap_or(Outcome::NotRun)
    }

    fn is_of(&self, case: &Case, path: &WorkspacePath, facts: &FileFacts, test: &Unit) -> bool {
        let around: Vec<&str> = std::iter::successors(test.parent, |&id| facts.units[id].parent)
            .map(|id| own_name(facts, &facts.units[id]))
            .collect();
        let mentions = |name: &str| text::whole_words(&case.context, name).next().is_some();
        let is_unique = self.namesakes.get(own_name(facts, test)).is_none_or(|&count| count == 1);
        if facts.language.family == Family::Python {
            // `tests.test_a.TestClass`, from wherever pytest took its root to be.
            let module = around
                .iter()
                .try_fold(&*case.class, |class, name| class.strip_suffix(name)?.strip_suffix('.'));
            let own = path.trim_end_matches(".py").replace('/', ".");
            return module.is_some_and(|module| {
                !module.is_empty()
                    && (ends_with_parts(&own, module, '.') || ends_with_parts(module, &own, '.'))
            });
        }
        let named_file =
            case.file.as_deref().or(Some(&*case.class)
                .filter(|class| class.ends_with(&format!(".{}", path.extension()))));
        let in_file = match (named_file, facts.language.family) {
            (Some(file), _) => {
                ends_with_parts(file, path, '/')
                    || ends_with_parts(path, file.trim_start_matches("./"), '/')
            }
            (None, Family::Go) => {
                is_unique
                    || path
                        .folders()
                        .next()
                        .is_some_and(|folder| ends_with_parts(&case.class, folder, '/'))
            }
            (None, Family::Java | Family::Php | Family::C) => {
                !around.is_empty() || test.symbol.contains('.') || is_unique
            }
            (None, _) => {
                is_unique
                    || mentions(if path.stem() == "mod" {
                        path.folders().next().unwrap_or_default()
                    } else {
                        path.stem()
                    })
            }
        };
        // A Rust module or a C++ suite qualifies the symbol without being a unit.
        let qualifier = test.symbol.strip_suffix(own_name(facts, test)).unwrap_or_default();
        in_file && text::identifiers(qualifier).all(mentions)
    }
}

/// A JavaScript test's name is a sentence, which can have dots of its own.
fn own_name<'a>(facts: &'a FileFacts, unit: &'a Unit) -> &'a str {
    let inside = unit
        .parent
        .and_then(|id| unit.symbol.strip_prefix(&*facts.units[id].symbol)?.strip_prefix('.'))
        .unwrap_or(&unit.symbol);
    if facts.language.family == Family::Script { inside } else { unit.short_name() }
}

fn ends_with_parts(whole: &str, tail: &str, separator: char) -> bool {
    whole.strip_suffix(tail).is_some_and(|rest| rest.is_empty() || rest.ends_with(separator))
}

/// What the source may call a case: its name without parameters, subtests or modules; or, since
/// JavaScript runners put the names of the suites in front, any ending of it.
fn names(case: &str) -> Vec<&str> {
    let bare = case
        .split(['[', '(', '/'])
        .next()
        .unwrap_or(case)
        .split(" with data set")
        .next()
        .unwrap_or(case)
        .trim();
    let mut names = vec![case, bare.rsplit("::").next().unwrap_or(bare)];
    names.extend(
        case.match_indices(' ').map(|(at, _)| &case[at + 1..]).filter(|_| bare.contains(' ')),
    );
    names.sort_unstable();
    names.dedup();
    names
}
