//! What a stub is for, and what can be said of it from the code.

use crate::rules::{Finding, Help, MISSING_SPEC_TAG, UNCITED_FILE, UNCOVERED_RAISE};
use crate::syntax::{FileFacts, Guard, UnitId};
use crate::text::{self, WorkspacePath};

/// A longer condition helps nobody, and is left to the placeholder.
const MAX_CONDITION_CHARS: usize = 160;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    File,
    /// An index into the file's raise sites.
    Raise(usize),
    Unit(UnitId),
}

pub(super) struct Topic<'a> {
    pub path: &'a WorkspacePath,
    /// In lower-case words.
    pub component: Vec<String>,
    pub exception: Option<&'a str>,
    pub condition: Option<Condition>,
    /// How many other places in the file raise the exception.
    pub other_sites: usize,
    pub symbol: Option<&'a str>,
}

/// The code that guards a raise.
pub(super) enum Condition {
    True(String),
    False(String),
    /// Any of these exceptions is caught.
    Caught(Vec<String>),
}

impl Gap {
    /// `None` for a finding that no new need would clear.
    pub fn of(finding: &Finding, facts: &FileFacts) -> Option<Self> {
        match finding.rule {
            _ if !matches!(finding.help, Help::Draft) => None,
            rule if rule == UNCITED_FILE => Some(Self::File),
            rule if rule == UNCOVERED_RAISE => {
                facts.raises.iter().position(|site| site.name == finding.range).map(Self::Raise)
            }
            rule if rule == MISSING_SPEC_TAG => {
                facts.units.iter().position(|unit| unit.name == finding.range).map(Self::Unit)
            }
            _ => None,
        }
    }

    /// The fewest gaps whose stubs clear all of `findings`.
    pub fn all(findings: &[Finding], facts: &FileFacts) -> Vec<Self> {
        let mut classes = rustc_hash::FxHashSet::default();
        let mut gaps: Vec<Self> =
            findings.iter().filter_map(|finding| Self::of(finding, facts)).collect();
        gaps.retain(|gap| !matches!(gap, Self::Raise(index) if !classes.insert(&facts.raises[*index].class)));
        // Any other stub cites the file as well.
        if gaps.len() > 1 {
            gaps.retain(|&gap| gap != Self::File);
        }
        gaps
    }

    /// Where a tag for it goes. `None` is the file.
    pub(super) fn unit(self, facts: &FileFacts) -> Option<UnitId> {
        match self {
            Self::File => None,
            Self::Raise(index) => facts.unit_id_at(facts.raises[index].name.start()),
            Self::Unit(id) => Some(id),
        }
    }

    pub(super) fn topic<'a>(
        self,
        path: &'a WorkspacePath,
        facts: &'a FileFacts,
        source: &str,
    ) -> Topic<'a> {
        let names = std::iter::once(path.stem()).chain(path.folders());
        let is_generic = |name: &&str| {
            matches!(name.trim_matches('_'), "init" | "main" | "index" | "mod" | "lib" | "src")
        };
        let component = names
            .filter(|name| !is_generic(name))
            .map(text::words_of)
            .find(|words| !words.is_empty());
        let component = component.unwrap_or_else(|| vec!["main".to_owned()]);
        let mut topic = Topic {
            path,
            component,
            exception: None,
            condition: None,
            other_sites: 0,
            symbol: None,
        };
        match self {
            Self::File => {}
            Self::Unit(id) => topic.symbol = Some(&facts.units[id].symbol),
            Self::Raise(index) => {
                let site = &facts.raises[index];
                topic.exception = Some(&site.class);
                topic.condition = site.guard.and_then(|guard| Condition::of(guard, source));
                topic.other_sites =
                    facts.raises.iter().filter(|other| other.class == site.class).count() - 1;
            }
        }
        topic
    }
}

impl Topic<'_> {
    /// The exception or the symbol, if there is one.
    pub fn subject(&self) -> Option<&str> {
        self.exception.or(self.symbol)
    }
}

impl Condition {
    fn of(guard: Guard, source: &str) -> Option<Self> {
        let (Guard::If(range) | Guard::Unless(range) | Guard::Caught(range)) = guard;
        let code = quotable(range.of(source))?;
        let negated = code
            .strip_prefix("not ")
            .filter(|rest| !text::identifiers(rest).any(|word| matches!(word, "and" | "or" | "if")))
            .map(str::to_owned);
        Some(match (guard, negated) {
            (Guard::If(_), None) => Self::True(code),
            (Guard::If(_), Some(rest)) => Self::False(rest),
            (Guard::Unless(_), None) => Self::False(code),
            (Guard::Unless(_), Some(rest)) => Self::True(rest),
            (Guard::Caught(_), _) => {
                let names = code.trim_matches(['(', ')']).split(',').map(str::trim);
                let names: Vec<_> =
                    names.filter(|name| !name.is_empty()).map(str::to_owned).collect();
                let is_name =
                    |name: &String| name.chars().all(|c| c == '.' || text::is_identifier_char(c));
                (!names.is_empty() && names.iter().all(is_name)).then_some(Self::Caught(names))?
            }
        })
    }

    /// As a clause, with `literal` around each piece of code.
    pub fn clause(&self, literal: impl Fn(&str) -> String) -> String {
        match self {
            Self::True(code) => format!("{} is true", literal(code)),
            Self::False(code) => format!("{} is false", literal(code)),
            Self::Caught(names) => {
                let names: Vec<_> = names.iter().map(|name| literal(name)).collect();
                format!("{} occurs", names.join(" or "))
            }
        }
    }
}

/// `written` on one line, if it can stand as literal text and still mean the same.
fn quotable(written: &str) -> Option<String> {
    let may_hold_comment =
        written.contains(['\n', '\r']) && (written.contains('#') || written.contains("//"));
    let folded = text::one_line(&written.replace("\\\r", "\r").replace("\\\n", "\n"));
    let mut code = folded.clone();
    // Sphinx-Needs and Jinja would run these pairs, even in literal text. Twice, for runs of three.
    for pair in ["[[", "[[", "{{", "{{", "{%", "{#"] {
        code = code.replace(pair, &format!("{} {}", &pair[..1], &pair[1..]));
    }
    // Inside a string, a space more or less makes it another condition.
    let may_alter_string = written.contains(['"', '\''])
        && (code != folded || text::lines(written).any(|line| line.trim().contains("  ")));
    let is_safe = !may_hold_comment && !may_alter_string && !code.contains('`');
    (is_safe && code.len() <= MAX_CONDITION_CHARS).then_some(code)
}
