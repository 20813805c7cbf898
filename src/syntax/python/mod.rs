//! Python.
//!
//! `lexer` reduces the source to one line per statement, with comments and the insides of strings
//! blanked and every offset kept. Units, raises, classes and imports are read from those lines, so
//! a syntax error costs no other line its facts. tree-sitter parses only the statements whose shape
//! matters: given a whole file, its recovery can swallow a class, and after an edit it parses most
//! of what follows again, which takes 30 ms in a file of 6,000 lines.

pub mod expression;
mod imports;
mod lexer;
pub mod literals;
mod marks;
mod plumbing;
pub mod program;
mod raises;
mod units;

use super::{Comment, Definition, Family, Language, Options, Outline, Reparser, Unit};
use crate::text::{self, Text, TextEdit, TextRange, WorkspacePath};

pub static PYTHON: Language = Language {
    name: "python",
    extensions: &["py", "pyw"],
    family: Family::Python,
    line_comment: "#",
    is_test_file,
    outline,
    extend_doc,
};

fn grammar() -> tree_sitter::Language {
    tree_sitter_python::LANGUAGE.into()
}

fn is_test_file(path: &WorkspacePath) -> bool {
    let stem = path.stem();
    stem.starts_with("test_") || stem.ends_with("_test") || matches!(stem, "conftest" | "tests")
}

fn outline(text: &str, _: Options, parser: &mut Reparser) -> Result<Outline, String> {
    let lexed = lexer::lex(text)?;
    let mut outline = Outline { definitions: definitions(&lexed.code), ..Outline::default() };
    units::collect(text, &lexed, parser, &mut outline)?;
    outline.marks = marks::collect(text, &lexed);
    raises::collect(&lexed, &mut outline);
    outline.comments.extend(lexed.comments.iter().copied().map(Comment::new));
    outline.comments.sort_by_key(|comment| comment.range);
    outline.behavioural_outside_tests = outline.behavioural;
    Ok(outline)
}

fn definitions(code: &str) -> Vec<Definition> {
    let definition = |at: usize| {
        let rest = code[at + "class".len()..text::line_end(code, at)].trim_start();
        let name = lexer::leading_name(rest)?;
        let header = lexer::before_top_level(&rest[name.len()..], b':');
        let bases = header.split_once('(').map_or("", |(_, bases)| bases).split(',');
        let bases = bases.filter(|base| !base.contains('=')).filter_map(|base| {
            let path = base.split(['[', ')']).next()?;
            lexer::leading_name(path.rsplit('.').next()?.trim_start())
        });
        Some(Definition {
            code: None,
            name: name.into(),
            range: TextRange::within(code, name),
            bases: bases.map(Into::into).collect(),
            namespace: "".into(),
        })
    };
    text::whole_words(code, "class").filter_map(definition).collect()
}

/// Leaves the docstring of a decorated function alone: click, Typer and FastAPI show it to users.
fn extend_doc(text: &Text, unit: &Unit, lines: &[String]) -> Option<TextEdit> {
    let doc = unit.doc.filter(|_| !text[unit.range.start()..].starts_with('@'))?;
    let written = doc.of(text);
    let content =
        written.strip_suffix("\"\"\"").or_else(|| written.strip_suffix("'''"))?.trim_end();
    let before = &text[text::line_start(text, doc.start())..doc.start()];
    let indent = text::indentation(before);
    if before.len() > indent.len() + 1 || content.ends_with('\\') {
        return None;
    }
    let newline = text.newline();
    let follows_tag =
        text::lines(content).last().is_some_and(|last| last.trim_start().starts_with("@spec "));
    let gap = if follows_tag { "" } else { newline };
    let end = doc.start() + content.len();
    let closes_on_own_line = text::line_end(text, end) < doc.end();
    let tail = if closes_on_own_line { String::new() } else { format!("{newline}{indent}") };
    let added = lines.join(&format!("{newline}{indent}"));
    Some(TextEdit::insert(end, format!("{newline}{gap}{indent}{added}{tail}")))
}

/// The source with its comments and the insides of its strings turned into spaces.
pub fn blanked(text: &str) -> String {
    lexer::lex(text).map(|lexed| lexed.code).unwrap_or_default()
}
