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
    /// Code, and the words that follow it: `token.expired`, "is true".
    pub condition: Option<(String, &'static str)>,
    pub symbol: Option<&'a str>,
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
        let mut topic = Topic { path, component, exception: None, condition: None, symbol: None };
        match self {
            Self::File => {}
            Self::Unit(id) => topic.symbol = Some(&facts.units[id].symbol),
            Self::Raise(index) => {
                topic.exception = Some(&facts.raises[index].class);
                topic.condition =
                    facts.raises[index].guard.and_then(|guard| condition(guard, source));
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

fn condition(guard: Guard, source: &str) -> Option<(String, &'static str)> {
    let (range, verb) = match guard {
        Guard::If(range) => (range, "is true"),
        Guard::Unless(range) => (range, "is false"),
        Guard::Caught(range) => (range, "occurs"),
    };
    let written = range.of(source);
    let may_hold_comment =
        written.contains(['\n', '\r']) && (written.contains('#') || written.contains("//"));
    let mut code = text::one_line(&written.replace("\\\r", "\r").replace("\\\n", "\n"));
    // Sphinx-Needs and Jinja would run these pairs, even in literal text.
    for pair in ["[[", "[[", "{{", "{{", "{%", "{#"] {
        code = code.replace(pair, &format!("{} {}", &pair[..1], &pair[1..]));
    }
    (!may_hold_comment && !code.contains('`') && code.len() <= MAX_CONDITION_CHARS)
        .then_some((code, verb))
}
