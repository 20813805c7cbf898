//! One file's text to its [`FileFacts`].
//!
//! Knows nothing of requirements or of other files. A language is one module that makes an
//! [`Outline`], and one row in [`LANGUAGES`]; tags and suppressions are read here for all.

mod facts;
mod parser;
pub mod python;
mod suppressions;
mod tags;

use std::sync::LazyLock;

use regex::Regex;

pub use facts::*;
pub use parser::Reparser;
pub use suppressions::{Suppression, suppression_in};
pub use tags::{Tag, tag_being_typed};

use crate::config::TagPattern;
use crate::text::{self, Text, TextEdit, TextRange, WorkspacePath};

pub static LANGUAGES: &[&Language] = &[&python::PYTHON];

#[derive(Debug)]
pub struct Language {
    /// As `audit` prints it and `--language` takes it.
    pub name: &'static str,
    pub extensions: &'static [&'static str],
    /// Languages of one family share their class definitions.
    pub family: Family,
    pub line_comment: &'static str,
    /// Whether a file's name marks it as a test.
    pub is_test_file: fn(&WorkspacePath) -> bool,
    outline: fn(&str, &mut Reparser) -> Result<Outline, String>,
    /// Puts lines into a unit's existing documentation, where that is what a user would do.
    extend_doc: fn(&Text, &Unit, &[String]) -> Option<TextEdit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    Python,
}

impl Language {
    pub fn of_extension(extension: &str) -> Option<&'static Self> {
        LANGUAGES.iter().copied().find(|language| language.extensions.contains(&extension))
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        LANGUAGES.iter().copied().find(|language| language.name == name)
    }

    /// The error is a cause that fits after "cannot analyse this file:".
    pub fn analyse(
        &'static self,
        text: &str,
        patterns: &[TagPattern],
        parser: &mut Reparser,
    ) -> Result<FileFacts, String> {
        let mut outline = (self.outline)(text, parser)?;
        outline.attach_comments(text);
        let first_line = text::lines(text).find(|line| !line.trim().is_empty());
        let heading =
            outline.comments.iter().take_while(|comment| comment.range.start() < 1024).take(8);
        Ok(FileFacts {
            language: self,
            first_line: first_line.map(|line| TextRange::within(text, line)).unwrap_or_default(),
            generated: heading.into_iter().any(|comment| says_generated(comment.range.of(text))),
            tags: tags::find(text, &outline, patterns),
            suppressions: suppressions::find(text, &outline),
            behavioural: outline.behavioural,
            units: outline.units,
            raises: outline.raises,
            definitions: outline.definitions,
            aliases: outline.aliases,
        })
    }

    /// Adds `lines` to what documents `unit`.
    pub fn tag_unit(&self, text: &Text, unit: &Unit, lines: &[String]) -> TextEdit {
        (self.extend_doc)(text, unit, lines)
            .unwrap_or_else(|| self.comment_above(text, unit.range.start(), lines))
    }

    /// Adds `lines` as comments at the top of the file, below a shebang, coding line or licence.
    pub fn comment_on_file(&self, text: &Text, lines: &[String]) -> TextEdit {
        let is_comment =
            |line: &&str| line.starts_with(self.line_comment) || line.starts_with("#!");
        let heading: Vec<&str> = text::lines(text).take_while(is_comment).collect();
        let after_heading = heading.last().map(|last| TextRange::within(text, last).end());
        let offset =
            after_heading.map_or(text::line_start(text, 0), |end| text::next_line_start(text, end));
        let newline = text.newline();
        let before = if after_heading == Some(offset) { newline } else { "" };
        // The blank line keeps the comment from documenting whatever comes next.
        let after = if text::line_at(text, offset).is_empty() { "" } else { newline };
        TextEdit::insert(offset, format!("{before}{}{after}", self.comments("", lines, newline)))
    }

    pub fn comment_above(&self, text: &Text, offset: usize, lines: &[String]) -> TextEdit {
        let below = text::line_at(text, offset);
        let indent = text::indentation(below.of(text));
        TextEdit::insert(below.start(), self.comments(indent, lines, text.newline()))
    }

    fn comments(&self, indent: &str, lines: &[String], newline: &str) -> String {
        lines.iter().map(|line| format!("{indent}{} {line}{newline}", self.line_comment)).collect()
    }
}

/// What a language reads from a file. Every list is in source order.
#[derive(Default)]
struct Outline {
    behavioural: bool,
    units: Vec<Unit>,
    raises: Vec<RaiseSite>,
    definitions: Vec<Definition>,
    aliases: Vec<Alias>,
    /// Comments and docstrings.
    comments: Vec<Comment>,
}

#[derive(Clone, Copy)]
struct Comment {
    range: TextRange,
    /// Where the code that the comment speaks of begins: below it if it has its lines to itself,
    /// and otherwise the comment's own start.
    subject: usize,
}

impl Comment {
    fn new(range: TextRange) -> Self {
        Self { range, subject: range.start() }
    }
}

impl Outline {
    /// Points each block of own-line comments at the line right below it.
    fn attach_comments(&mut self, text: &str) {
        let mut below: Option<Comment> = None;
        for comment in self.comments.iter_mut().rev() {
            let start = comment.range.start();
            let alone = text[text::line_start(text, start)..start].trim().is_empty();
            let is_docstring = text[start..].starts_with(['"', '\'']);
            if alone && !is_docstring {
                let end = comment.range.end();
                let same_line = !text[end..text::line_end(text, end)].trim().is_empty();
                let from = if same_line { end } else { text::next_line_start(text, end) };
                let next = from + text::indentation(&text[from..]).len();
                comment.subject = match below {
                    Some(below) if below.range.start() == next => below.subject,
                    _ => next,
                };
            }
            below = Some(*comment);
        }
    }

    /// The unit that a comment documents or stands in.
    fn owner(&self, comment: Comment) -> Option<UnitId> {
        let inner = innermost(&self.units, comment.subject);
        inner.or_else(|| innermost(&self.units, comment.range.start()))
    }
}

/// Only the set phrases count, since a file that is taken for generated is not checked.
fn says_generated(comment: &str) -> bool {
    static PHRASE: LazyLock<Regex> = LazyLock::new(|| {
        let opening = r"(?:code |(?:this )?(?:file|code|module) (?:is |was |has been )?)?(?:auto(?:matically)?[- ]?)?generated";
        Regex::new(&format!(r"(?im)^[[:punct:] \t]*?(?:@generated|(?:do not edit[[:punct:] ]+)?{opening}(?: automatically)?(?: by | from |(?: file| code)?[[:punct:] ]+do not (?:edit|modify)))")).expect("valid pattern")
    });
    // A docstring that opens so describes what the module returns, unless it warns as well.
    PHRASE.is_match(comment)
        && (!comment.starts_with(['"', '\''])
            || comment.to_ascii_lowercase().contains("do not edit"))
}
