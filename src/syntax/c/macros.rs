//! Functions that a macro heads, such as `TEST(Suite, Name)`, `ISR(TIMER0)` and `FUNC(void, CODE) f()`.
//! The grammars cannot read them, so each is rewritten as a plain function before it is parsed.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use crate::syntax::braces;
use crate::text::{self, TextRange};

/// What a macro that heads a body stands for.
pub struct Head {
    pub name: TextRange,
    /// With its suite, if it has one.
    pub symbol: String,
    pub is_test: bool,
}

const STAND_IN: &[u8] = b"T f()";
const MAX_ARGUMENT_BYTES: usize = 2000;

/// Returns the heads by their offsets.
pub fn rewrite(text: &str, source: &mut [u8]) -> FxHashMap<usize, Head> {
    static CALL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^([ \t]*)((?:(?:static|STATIC|extern|inline|INLINE|LOCAL_INLINE)[ \t]+)*)([A-Z][A-Z0-9_]{2,})[ \t]*\(").expect("valid pattern")
    });
    let mut heads = FxHashMap::default();
    for call in CALL.captures_iter(text) {
        let Some(name) = call.get(3).filter(|name| source[name.start()] != b' ') else { continue };
        let open = call.get_match().end();
        let Some(length) = closing(&text[open..]) else { continue };
        let (arguments, end) = (&text[open..open + length], open + length + 1);
        let (is_at_margin, after) = (call[1].is_empty(), after_comments(&text[end..]));
        if after.starts_with('{') && end - name.start() >= STAND_IN.len() {
            if name.as_str() == "TEST_SUITE" && arguments.starts_with('"') {
                overwrite(source, name.start()..end, b"namespace");
            } else if let Some(head) =
                head(text, name.as_str(), arguments).filter(|it| it.is_test || is_at_margin)
            {
                overwrite(source, name.start()..end, STAND_IN);
                heads.insert(name.start(), head);
            }
        } else if is_at_margin && declares_function(after) {
            // The macro is the type of the result, and others may be those of the parameters.
            overwrite(source, name.start()..end, b"T");
            rewrite_parameters(text, source, TextRange::within(text, after).start());
        }
    }
    heads
}

fn head(text: &str, macro_name: &str, arguments: &str) -> Option<Head> {
    let words: Vec<&str> = macro_name.split('_').collect();
    if words.iter().any(|word| {
        matches!(
            *word,
            "FOR"
                | "FOREACH"
                | "EACH"
                | "IF"
                | "WHILE"
                | "NAMESPACE"
                | "GROUP"
                | "ENUM"
                | "STRUCT"
                | "CLASS"
                | "SECTION"
        )
    }) {
        return None;
    }
    let is_test = words.iter().any(|word| word.ends_with("TEST") || *word == "SCENARIO");
    let title = arguments.split_inclusive('"').nth(1).filter(|_| is_test).map(|title| {
        let range = TextRange::within(text, title);
        TextRange::new(range.start() - 1, range.end())
    });
    if let Some(name) = title {
        return Some(Head { name, symbol: name.of(text).trim_matches('"').to_owned(), is_test });
    }
    let names: Vec<&str> = arguments
        .split(',')
        .map(str::trim)
        .take_while(|it| !it.is_empty() && it.chars().all(text::is_identifier_char))
        .collect();
    let has_suite = is_test && words[0] != "BOOST";
    let (name, symbol) = match names[..] {
        [suite, name, ..] if has_suite => (name, format!("{suite}.{name}")),
        [name, ..] => (name, name.to_owned()),
        [] => return None,
    };
    Some(Head { name: TextRange::within(text, name), symbol, is_test })
}

/// Whether `code` goes on with a function's name and its parameters.
fn declares_function(code: &str) -> bool {
    let rest = code.trim_start_matches(text::is_identifier_char);
    let name = &code[..code.len() - rest.len()];
    name.contains(char::is_lowercase)
        && !matches!(name, "if" | "for" | "while" | "switch" | "return")
        && rest.trim_start().starts_with('(')
}

/// `P2CONST(Config, AUTOMATIC, APPL) config`, in the list after the name at `start`.
fn rewrite_parameters(text: &str, source: &mut [u8], start: usize) {
    static TYPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u:\b)([A-Z][A-Z0-9_]+\s*\([^()]*\))\s*\w").expect("valid pattern")
    });
    let Some(open) = text[start..].find('(').map(|at| start + at + 1) else { return };
    let parameters = &text[open..open + closing(&text[open..]).unwrap_or_default()];
    for kind in TYPE.captures_iter(parameters).filter_map(|found| found.get(1)) {
        overwrite(source, open + kind.start()..open + kind.end(), b"T");
    }
}

/// The offset of the bracket that closes one just before `code`.
fn closing(code: &str) -> Option<usize> {
    let (mut depth, mut in_string, mut previous) = (1, false, 0);
    code.bytes().take(MAX_ARGUMENT_BYTES).position(|byte| {
        in_string ^= byte == b'"' && previous != b'\\';
        previous = byte;
        if !in_string {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
        }
        depth == 0
    })
}

fn after_comments(mut code: &str) -> &str {
    loop {
        code = code.trim_start();
        code = match code.strip_prefix("/*").and_then(|rest| rest.split_once("*/")) {
            Some((_, rest)) => rest,
            None if code.starts_with("//") => &code[text::line_end(code, 0)..],
            None => return code,
        };
    }
}

fn overwrite(source: &mut [u8], range: Range<usize>, with: &[u8]) {
    braces::blank(source, range.clone());
    source[range][..with.len()].copy_from_slice(with);
}
