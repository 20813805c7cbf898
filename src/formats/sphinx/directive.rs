//! What reStructuredText and MyST have in common: a directive, with its options and body.

use crate::model::Field;
use crate::text::{self, TextRange};

/// Directives whose content is not markup.
const LITERAL: [&str; 21] = [
    "code",
    "code-block",
    "code-cell",
    "sourcecode",
    "parsed-literal",
    "literalinclude",
    "raw",
    "math",
    "doctest",
    "testcode",
    "testoutput",
    "uml",
    "plantuml",
    "mermaid",
    "graphviz",
    "digraph",
    "needuml",
    "needarch",
    "list2need",
    "toctree",
    "csv-table",
];

/// Directives inside directives are read to this depth.
pub(super) const MAX_NESTING: usize = 32;

#[derive(Clone, Debug, Default)]
pub struct Directive {
    pub name: Box<str>,
    /// From its marker to the end of its last line.
    pub range: TextRange,
    pub title: TextRange,
    pub fields: Vec<Field>,
    /// Trimmed. If there is none, it is empty and stands at the end of the options.
    pub body: TextRange,
    /// The body's text, without its margin or whatever a table or a quote puts around its lines.
    pub content: String,
    /// The end of the outermost directive around it, where a sibling can go.
    pub outer_end: usize,
    /// How many directives are around it.
    pub depth: usize,
    /// Set in MyST: the opening run of backticks, tildes or colons.
    pub fence: Option<TextRange>,
}

/// What a format finds in a document.
#[derive(Default)]
pub(super) struct Scan {
    pub directives: Vec<Directive>,
    pub comments: Vec<TextRange>,
}

impl Directive {
    pub fn field(&self, text: &str, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name.of(text).eq_ignore_ascii_case(name))
    }

    /// An option that is yes or no. One without a value is yes.
    pub fn flag(&self, text: &str, name: &str) -> Option<bool> {
        let value = self.field(text, name)?.value.of(text);
        Some(!["false", "no"].iter().any(|no| value.eq_ignore_ascii_case(no)))
    }

    pub fn value<'a>(&self, text: &'a str, name: &str) -> Option<&'a str> {
        self.field(text, name).map(|field| field.value.of(text)).filter(|value| !value.is_empty())
    }

    /// The end of the last line of its title and options.
    pub fn head_end(&self, text: &str) -> usize {
        text::line_end(text, self.fields.last().map_or(self.title, |field| field.value).end())
    }

    pub(super) fn is_literal(&self) -> bool {
        LITERAL.contains(&&*self.name)
    }

    /// Takes a line of the options: `:name: value`, or more of the value above it.
    pub(super) fn read_option(&mut self, text: &str, line: &str) -> bool {
        let option = line.trim_start().strip_prefix(':').and_then(|rest| rest.split_once(':'));
        match option.filter(|(name, value)| {
            !name.is_empty() && (value.is_empty() || value.starts_with([' ', '\t']))
        }) {
            Some((name, value)) => self.fields.push(Field::new(text, name, value)),
            None => return self.continue_option(text, line),
        }
        true
    }

    pub(super) fn continue_option(&mut self, text: &str, line: &str) -> bool {
        let Some(field) = self.fields.last_mut() else { return false };
        field.value = joined(field.value, trimmed(text, line));
        true
    }

    /// `lines` are those after the options.
    pub(super) fn read_body(&mut self, text: &str, lines: &[&str]) {
        let mut filled =
            lines.iter().filter(|line| !line.trim().is_empty()).map(|line| trimmed(text, line));
        self.body = match filled.next() {
            Some(first) => joined(first, filled.next_back().unwrap_or(first)),
            None => TextRange::empty(self.head_end(text)),
        };
        let filled = lines.iter().filter(|line| !line.trim().is_empty());
        let margin = filled.map(|line| text::indentation(line).len()).min().unwrap_or_default();
        let lines: Vec<_> =
            lines.iter().map(|line| line.get(margin..).unwrap_or_default().trim_end()).collect();
        self.content = lines.join("\n").trim_matches('\n').to_owned();
    }
}

impl Field {
    pub(super) fn new(text: &str, name: &str, value: &str) -> Self {
        Self { name: TextRange::within(text, name), value: trimmed(text, value) }
    }
}

pub(super) fn trimmed(text: &str, part: &str) -> TextRange {
    TextRange::within(text, part.trim_end().trim_start())
}

pub(super) fn joined(first: TextRange, second: TextRange) -> TextRange {
    TextRange::new(if first.is_empty() { second.start() } else { first.start() }, second.end())
}

/// The width of a line's indentation, with tab stops every eight columns.
pub(super) fn margin(line: &str) -> usize {
    text::indentation(line)
        .bytes()
        .fold(0, |width, byte| if byte == b'\t' { width / 8 * 8 + 8 } else { width + 1 })
}
