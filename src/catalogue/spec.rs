//! What the formats without a build share: a requirement that belongs to a named spec, and the
//! places in a document that an anchor can name.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::blocks::Block;
use super::{Directive, Place, Requirement, Written};
use crate::text::{self, TextRange, WorkspacePath};

/// `FR-001`, `REQ-DASH-001`, `REQ-020-001`, `FR-004a`, `FR-1.1`, `ZRC-016/018`
pub const ID_PATTERN: &str =
    r"[A-Z][A-Z0-9]+(?:-[A-Z][A-Z0-9]*)*-[A-Z]?[0-9]+(?:[-./][0-9]+)*[a-z]?";

#[derive(Debug)]
pub struct Spec {
    /// The capability, or the spec's folder. IDs are unique only within it.
    pub name: Arc<str>,
    pub stage: Stage,
    /// The path tag that names it.
    pub tag: Box<str>,
    /// Its ID is written in the document, and not made from its heading.
    pub has_id: bool,
    pub is_openspec: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    Canonical,
    /// In a change that is not archived yet.
    InFlight,
    Archived,
}

/// A place that the part of a tag after `#` can name.
#[derive(Debug)]
pub struct Anchor {
    pub kind: AnchorKind,
    pub heading: Box<str>,
    pub range: TextRange,
}

#[derive(Debug)]
pub enum AnchorKind {
    /// A requirement or one of its scenarios, by its index in the document.
    Requirement(usize),
    Task {
        number: Option<Box<str>>,
        is_checkbox: bool,
        names: Vec<Box<str>>,
    },
    Heading,
}

/// Something wrong with a document.
#[derive(Debug)]
pub struct Fault {
    pub range: TextRange,
    pub problem: String,
    pub cure: &'static str,
}

/// The IDs in `prose`. Names of standards look the same, and are none.
pub fn ids_in(prose: &str) -> impl Iterator<Item = &str> {
    static ID: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(r"(?-u:\b){ID_PATTERN}(?-u:\b)")).expect("valid pattern")
    });
    const STANDARDS: [&str; 16] = [
        "SHA", "UTF", "ISO", "RFC", "AES", "RSA", "CRC", "IEC", "IEEE", "CVE", "CWE", "PEP", "TLS",
        "HTTP", "WCAG", "ADR",
    ];
    ID.find_iter(prose).map(|id| id.as_str()).filter(|id| {
        id.split_once('-').is_some_and(|(prefix, rest)| {
            !STANDARDS.contains(&prefix) || rest.starts_with(char::is_alphabetic)
        })
    })
}

/// The anchor that GitHub gives a heading.
pub fn slug(heading: &str) -> String {
    let kept = heading.chars().filter(|c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'));
    kept.map(|c| if c == ' ' { '-' } else { c }).flat_map(char::to_lowercase).collect()
}

/// Slugs differ between tools only in their punctuation, so they are compared without it.
pub fn squashed(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The parts of a requirement, as slices of its document's text.
pub(super) struct Entry<'a> {
    pub block: Block,
    pub id: Option<&'a str>,
    pub title: String,
    pub text: TextRange,
    pub status: &'a str,
}

impl Entry<'_> {
    pub fn into_requirement(self, path: &WorkspacePath, text: &str, spec: Spec) -> Requirement {
        let Self { block, id, title, status, .. } = self;
        let directive = Directive {
            range: block.extent,
            title: block.line,
            body: self.text,
            outer_end: block.extent.end(),
            ..Directive::default()
        };
        let anchor = id.map_or(block.line, |id| TextRange::within(text, id));
        Requirement {
            id: id.map_or_else(|| slug(block.line.of(text)).into(), Into::into),
            kind: "requirement".into(),
            title: title.into(),
            status: status.into(),
            text: text::lines(self.text.of(text)).collect::<Vec<_>>().join("\n").into(),
            place: Place::Written(Box::new(Written { path: path.clone(), anchor, directive })),
            spec: Some(Box::new(spec)),
            ..Requirement::default()
        }
    }
}

impl Fault {
    pub(super) fn open_fence(range: TextRange) -> Self {
        Self {
            range,
            problem: "has a code fence that is never closed, which hides the rest of it".into(),
            cure: "close the fence",
        }
    }
}
