//! Mends the lines that do not parse, so that one half-typed line costs no other its place in
//! the tree. Left alone, tree-sitter's recovery can swallow a whole class.

use tree_sitter::Tree;

use super::grammar;
use super::lexer::{Lexed, before_top_level, leading_name};
use crate::syntax::Reparser;
use crate::syntax::parser::{self, walk};

const HEADER_WORDS: [&str; 12] = [
    "async", "class", "def", "elif", "else", "except", "finally", "for", "if", "try", "while",
    "with",
];

pub fn parse(lexed: &Lexed, parser: &mut Reparser) -> Result<Tree, String> {
    let mut source = lexed.code.as_bytes().to_vec();
    for (index, line) in lexed.lines.iter().enumerate() {
        if line.broken || is_plainly_unfinished(lexed.line(index)) {
            mend(&mut source[line.range.bytes()], lexed.line(index));
        }
    }
    let tree = parser.parse(&grammar(), &source)?;
    if !tree.root_node().has_error() {
        return Ok(tree);
    }
    for index in lines_with_errors(lexed, &tree) {
        if !parses_alone(lexed.line(index)) {
            mend(&mut source[lexed.lines[index].range.bytes()], lexed.line(index));
        }
    }
    parser.parse(&grammar(), &source)
}

/// Spares the commonest half-typed lines a second parse.
fn is_plainly_unfinished(line: &str) -> bool {
    let is_header = leading_name(line).is_some_and(|word| HEADER_WORDS.contains(&word));
    if is_header {
        return !line.ends_with(':') && before_top_level(line, b':').len() == line.len();
    }
    line.ends_with(['=', '+', '-', '/', '%', '|', '&', '<', '>', '@'])
        || line
            .strip_suffix('.')
            .is_some_and(|rest| !rest.ends_with(|c: char| c == '.' || c.is_ascii_digit()))
}

fn lines_with_errors(lexed: &Lexed, tree: &Tree) -> Vec<usize> {
    let mut lines = Vec::new();
    walk(tree.root_node(), |node| {
        if !node.is_error() && !node.is_missing() {
            return node.has_error();
        }
        // A line that stops short is blamed on the one after it.
        let first = lexed.line_index(node.start_byte()).saturating_sub(1);
        lines.extend(first..lexed.lines.len().min(lexed.line_index(node.end_byte()) + 2));
        false
    });
    lines.sort_unstable();
    lines.dedup();
    lines
}

fn parses_alone(line: &str) -> bool {
    let body = if line.ends_with(':') { " pass" } else { "" };
    let source = match leading_name(line) {
        Some("elif" | "else") => format!("if x: pass\n{line}{body}\n"),
        Some("except" | "finally") => format!("try: pass\n{line}{body}\n"),
        Some("try") => format!("{line}{body}\nfinally: pass\n"),
        Some("match") if line.ends_with(':') => format!("{line}\n case 1: pass\n"),
        Some("case") if line.contains(':') => format!("match x:\n {line}{body}\n"),
        _ if line.starts_with('@') => format!("{line}\ndef f(): pass\n"),
        _ => format!("{line}{body}\n"),
    };
    parser::parse(&grammar(), source.as_bytes(), None)
        .is_ok_and(|tree| !tree.root_node().has_error())
}

/// Overwrites a line with the simplest one that plays the same part, if that fits.
fn mend(source: &mut [u8], line: &str) {
    let up_to_name = |keyword: &str| {
        let rest = line.split_once(keyword)?.1.trim_start();
        Some(&line[..line.len() - rest.len() + leading_name(rest)?.len()])
    };
    let simplest = match leading_name(line) {
        Some("def" | "async") if line.contains("def ") => {
            up_to_name("def ").map(|start| format!("{start}():"))
        }
        Some("class") => up_to_name("class").map(|start| format!("{start}:")),
        Some("if" | "for" | "while" | "with" | "async") => Some("if 0:".to_owned()),
        Some("elif") => Some("elif 0:".to_owned()),
        Some(word @ ("else" | "try" | "except" | "finally")) => Some(format!("{word}:")),
        Some("case") if line.ends_with(':') => Some("case 0:".to_owned()),
        _ => None,
    };
    let simplest =
        simplest.as_deref().filter(|simplest| simplest.len() <= source.len()).unwrap_or("0");
    source.fill(b' ');
    source[..simplest.len()].copy_from_slice(simplest.as_bytes());
}
