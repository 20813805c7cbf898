//! Reduces Python source to logical lines, whatever state it is in.

use rustc_hash::FxHashSet;

use crate::text::{self, TextRange};

/// The grammar's scanner aborts the process near 500 levels. Python itself stops at 100.
const MAX_INDENT_LEVELS: usize = 200;
const MAX_NESTED_TEMPLATES: usize = 100;

/// Words that open a statement and can never continue an expression.
const STATEMENT_WORDS: [&str; 17] = [
    "assert", "break", "class", "continue", "def", "del", "elif", "except", "finally", "global",
    "import", "nonlocal", "pass", "raise", "return", "try", "while",
];

pub struct Lexed {
    /// The source at the same offsets, with comments, the insides of strings, and line breaks
    /// within a statement turned into spaces.
    pub code: String,
    pub comments: Vec<TextRange>,
    pub lines: Vec<LogicalLine>,
}

#[derive(Clone, Copy)]
pub struct LogicalLine {
    /// Without the indentation and the line end.
    pub range: TextRange,
    pub indent: usize,
    /// It leaves a bracket or a string open.
    pub broken: bool,
}

impl Lexed {
    pub fn line_index(&self, offset: usize) -> usize {
        self.lines.partition_point(|line| line.range.start() <= offset).saturating_sub(1)
    }

    pub fn line(&self, index: usize) -> &str {
        self.lines[index].range.of(&self.code).trim_end()
    }
}

pub fn lex(text: &str) -> Result<Lexed, String> {
    let mut lexer = Lexer::new(text, None);
    lexer.run();
    // One stray triple quote turns all later strings inside out. Close it where it stands.
    if let (true, Some(stray)) = (lexer.ran_off_end, lexer.first_suspect_string) {
        lexer = Lexer::new(text, Some(stray));
        lexer.run();
    }
    let levels: FxHashSet<usize> = lexer.lines.iter().map(|line| line.indent).collect();
    if levels.len() > MAX_INDENT_LEVELS {
        return Err(format!("it has more than {MAX_INDENT_LEVELS} levels of indentation"));
    }
    let code = String::from_utf8(lexer.code).map_err(|error| error.to_string())?;
    Ok(Lexed { code, comments: lexer.comments, lines: lexer.lines })
}

pub fn leading_name(code: &str) -> Option<&str> {
    let ascii =
        code.bytes().take_while(|&byte| byte == b'_' || byte.is_ascii_alphanumeric()).count();
    let end = code.len()
        - code[ascii..].trim_start_matches(|c: char| c == '_' || c.is_alphanumeric()).len();
    Some(&code[..end]).filter(|name| name.starts_with(|c: char| !c.is_ascii_digit()))
}

/// Blanked code up to the first `stop` outside brackets, or all of it.
pub fn before_top_level(code: &str, stop: u8) -> &str {
    let mut depth = 0usize;
    for (at, byte) in code.bytes().enumerate() {
        match byte {
            _ if byte == stop && depth == 0 && !code[at..].starts_with(":=") => return &code[..at],
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    code
}

struct Lexer<'a> {
    text: &'a str,
    code: Vec<u8>,
    comments: Vec<TextRange>,
    lines: Vec<LogicalLine>,
    /// A search for a closing bracket failed here, so no line before it needs to search again.
    unclosed_until: usize,
    stray_quote: Option<usize>,
    first_suspect_string: Option<usize>,
    ran_off_end: bool,
}

impl<'a> Lexer<'a> {
    fn new(text: &'a str, stray_quote: Option<usize>) -> Self {
        Self {
            text,
            code: text.as_bytes().to_vec(),
            comments: Vec::new(),
            lines: Vec::new(),
            unclosed_until: 0,
            stray_quote,
            first_suspect_string: None,
            ran_off_end: false,
        }
    }

    fn run(&mut self) {
        let bytes = self.text.as_bytes();
        let mut at = text::line_start(self.text, 0);
        let mut indent = 0;
        while let Some(&byte) = bytes.get(at) {
            match byte {
                b' ' => indent += 1,
                b'\t' => indent += 8,
                b'\n' | b'\x0c' => indent = 0,
                b'\r' => {
                    self.code[at] = if bytes.get(at + 1) == Some(&b'\n') { b' ' } else { b'\n' };
                    indent = 0;
                }
                b'#' => {
                    at = self.comment(at);
                    continue;
                }
                _ => {
                    at = self.logical_line(at, indent);
                    continue;
                }
            }
            at += 1;
        }
    }

    /// Returns the offset of the line's end.
    fn logical_line(&mut self, start: usize, indent: usize) -> usize {
        let bytes = self.text.as_bytes();
        let (mut at, mut depth, mut broken) = (start, 0usize, false);
        // Where the statement ends if its bracket turns out never to close.
        let mut likely_end = None;
        while let Some(&byte) = bytes.get(at) {
            match byte {
                b'#' => at = self.comment(at),
                b'"' | b'\'' => {
                    let closed;
                    (at, closed) = self.string(at);
                    broken |= !closed;
                }
                b'\\' if matches!(bytes.get(at + 1), Some(b'\n' | b'\r')) => {
                    at = self.blank(at, text::next_line_start(self.text, at));
                }
                b'\n' | b'\r' if depth == 0 => break,
                b'\n' | b'\r' => {
                    let next = text::next_line_start(self.text, at);
                    let margin = text::indentation(&self.text[next..]);
                    let rest = &self.text[next + margin.len()..];
                    let width = margin.len() + 7 * margin.matches('\t').count();
                    if width <= indent && !rest.starts_with([')', ']', '}', '#', '\n', '\r']) {
                        likely_end.get_or_insert(at);
                    }
                    if opens_statement(rest) || (likely_end.is_some() && at < self.unclosed_until) {
                        break;
                    }
                    at = self.blank(at, next);
                }
                _ => {
                    match byte {
                        b'(' | b'[' | b'{' => depth += 1,
                        b')' | b']' | b'}' if depth == 0 => broken = true,
                        b')' | b']' | b'}' => depth -= 1,
                        _ => {}
                    }
                    at += 1;
                }
            }
        }
        if depth > 0 {
            self.unclosed_until = self.unclosed_until.max(at);
            let end = likely_end.unwrap_or(at);
            self.code[end..at].copy_from_slice(&bytes[end..at]);
            self.comments.truncate(self.comments.partition_point(|comment| comment.start() < end));
            at = end;
        }
        self.lines.push(LogicalLine {
            range: TextRange::new(start, at),
            indent,
            broken: broken || depth > 0,
        });
        at
    }

    fn comment(&mut self, start: usize) -> usize {
        let end = text::line_end(self.text, start);
        self.comments.push(TextRange::new(start, end));
        self.blank(start, end)
    }

    /// Blanks a string but for its outermost quotes. Returns its end, and whether it was closed.
    fn string(&mut self, start: usize) -> (usize, bool) {
        let bytes = self.text.as_bytes();
        let is_triple = bytes[start..].starts_with(&[bytes[start]; 3]);
        let end = string_end(bytes, start, 0).filter(|_| self.stray_quote != Some(start));
        let Some(end) = end else {
            self.ran_off_end |= is_triple;
            return (self.blank(start, text::line_end(self.text, start)), false);
        };
        if is_triple && self.first_suspect_string.is_none() {
            // Its closing quotes look like the opening of a docstring.
            let content = &self.text[start..end - 3];
            let after_header = content.trim_end().ends_with(':')
                && (content.contains("def ") || content.contains("class "));
            if after_header || self.text[end..].starts_with(char::is_alphabetic) {
                self.first_suspect_string = Some(start);
            }
        }
        self.blank(start + 1, end - 1);
        (end, true)
    }

    fn blank(&mut self, start: usize, end: usize) -> usize {
        self.code[start..end].fill(b' ');
        end
    }
}

fn opens_statement(code: &str) -> bool {
    code.starts_with("async def")
        || code.starts_with("with ")
        || leading_name(code).is_some_and(|word| STATEMENT_WORDS.contains(&word))
}

/// The offset after the string whose first quote is at `start`.
fn string_end(bytes: &[u8], start: usize, nesting: usize) -> Option<usize> {
    let quote = bytes[start];
    let closer = &[quote; 3][..if bytes[start..].starts_with(&[quote; 3]) { 3 } else { 1 }];
    let prefix_length =
        bytes[..start].iter().rev().take(3).take_while(|byte| byte.is_ascii_alphanumeric()).count();
    let prefix = bytes[start - prefix_length..start].to_ascii_lowercase();
    let is_template = matches!(&prefix[..], b"f" | b"fr" | b"rf" | b"t" | b"tr" | b"rt");
    let mut at = start + closer.len();
    loop {
        match *bytes.get(at)? {
            b'\\' if is_template && bytes.get(at + 1) == Some(&b'{') => at += 1,
            b'\\' => at += if bytes[at + 1..].starts_with(b"\r\n") { 3 } else { 2 },
            b'\n' | b'\r' if closer.len() == 1 => return None,
            b'{' if is_template && bytes.get(at + 1) == Some(&b'{') => at += 2,
            b'{' if is_template => at = field_end(bytes, at + 1, nesting + 1)?,
            byte if byte == quote && bytes[at..].starts_with(closer) => {
                return Some(at + closer.len());
            }
            _ => at += 1,
        }
    }
}

/// The end of the expression in an f-string's field, which may reuse the string's own quotes.
/// The format specification after it is text again.
fn field_end(bytes: &[u8], mut at: usize, nesting: usize) -> Option<usize> {
    let mut depth = 0usize;
    while at < bytes.len() && nesting < MAX_NESTED_TEMPLATES {
        match *bytes.get(at)? {
            b'#' => at += memchr::memchr2(b'\n', b'\r', &bytes[at..])?,
            // A field that is being typed ends, at the latest, with its function.
            b'\n'
                if [&b"def "[..], b"class "]
                    .iter()
                    .any(|it| bytes[at..].trim_ascii_start().starts_with(it)) =>
            {
                return None;
            }
            b'"' | b'\'' => at = string_end(bytes, at, nesting)? - 1,
            b'}' | b':' if depth == 0 => return Some(at),
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.checked_sub(1)?,
            _ => {}
        }
        at += 1;
    }
    None
}
