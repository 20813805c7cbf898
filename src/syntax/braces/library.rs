//! Library calls that throw what they are given, such as `orElseThrow(X::new)`. They are raise
//! sites for the rules, and `audit` sees nothing of them.

use rustc_hash::FxHashSet;

use super::throws::{MAX_OPERAND_BYTES, after_group, is_code, operands};
use super::{Thrown, Walker};
use crate::syntax::{Guard, Origin, RaiseSite};
use crate::text::{self, TextRange};

/// A function or macro that throws, by its name and by how it takes the exception.
#[derive(Clone, Copy)]
pub enum Thrower {
    /// As its first argument.
    Of(&'static str),
    /// Likewise, but as a method it counts only on this receiver.
    On(&'static str, &'static str),
    /// From a Java lambda or constructor reference.
    Supplied(&'static str),
    /// After a condition.
    When(&'static str, fn(TextRange) -> Guard),
}

impl<'a> Walker<'a> {
    /// `resolve` is as for [`Self::find_throws`], which must have run.
    pub fn find_library_throws<I>(
        &mut self,
        throwers: &[Thrower],
        resolve: impl Fn(&Self, usize, &Thrown<'a>) -> I,
    ) where
        I: IntoIterator<Item = (usize, String, Origin)>,
    {
        let text = self.text;
        let mut seen: FxHashSet<usize> =
            self.outline.raises.iter().map(|site| site.name.start()).collect();
        let calls = throwers.iter().flat_map(|&thrower| {
            text::whole_words(text, thrower.name()).filter_map(move |at| thrower.call(text, at))
        });
        for Call { statement, operand, guard } in calls {
            let at = statement.start();
            if !is_code(text, self.root, at) {
                continue;
            }
            for (mut thrown, is_chained) in operands(operand) {
                // `X::new` and `X::class` leave it to the library to construct.
                if matches!(thrown.path[..], [_, .., "new" | "class"]) {
                    thrown.path.pop();
                    thrown.is_new = true;
                }
                if !thrown.is_new && !thrown.is_called {
                    continue;
                }
                for (index, class, origin) in resolve(self, at, &thrown) {
                    let name = TextRange::within(text, thrown.path[index]);
                    if !seen.insert(name.start()) {
                        continue;
                    }
                    // Not `note_behaviour`, which would change the class of the file in `audit`.
                    self.outline.behavioural_outside_tests |= !self.outline.is_in_test(at);
                    self.outline.raises.push(RaiseSite {
                        indirect: index + 1 < thrown.path.len() || is_chained,
                        ..RaiseSite::of_value(&class, name, statement, origin, guard)
                    });
                }
            }
        }
    }
}

struct Call<'a> {
    statement: TextRange,
    operand: &'a str,
    guard: Option<Guard>,
}

impl Thrower {
    fn name(self) -> &'static str {
        let (Self::Of(name) | Self::On(_, name) | Self::Supplied(name) | Self::When(name, _)) =
            self;
        name
    }

    /// `at` is where its name stands.
    fn call(self, text: &str, at: usize) -> Option<Call<'_>> {
        let near = &text[at..text.floor_char_boundary(at + MAX_OPERAND_BYTES)];
        let after = near[self.name().len()..].trim_start();
        let list = arguments(after_group(after, '<', '>').unwrap_or(after).strip_prefix('(')?);
        let (first, mut guard) = (list.first()?.trim(), None);
        let operand = match self {
            Self::Of(_) => first,
            Self::On(receiver, _) => {
                let object = text[..at].strip_suffix('.');
                object.is_none_or(|code| code.trim_end().ends_with(receiver)).then_some(first)?
            }
            Self::Supplied(_) => match first.split_once("->").map(|(_, body)| body.trim_start()) {
                Some(block) if block.starts_with('{') => {
                    &block[text::whole_words(block, "return").last()? + "return".len()..]
                }
                Some(expression) => expression,
                None => first.ends_with("new").then_some(first)?,
            },
            Self::When(_, condition) => {
                guard = Some(condition(TextRange::within(text, first)));
                let second = list.get(1)?.trim_start();
                second.strip_prefix("exception:").unwrap_or(second)
            }
        };
        let end = TextRange::within(text, list.last()?).end();
        let statement = TextRange::new(at, end + usize::from(text[end..].starts_with(')')));
        Some(Call { statement, operand, guard })
    }
}

/// Splits what follows an opening bracket at its own commas, up to the bracket that closes it.
pub fn arguments(code: &str) -> Vec<&str> {
    let (mut list, mut start, mut depth, mut at) = (Vec::new(), 0, 0usize, 0);
    let bytes = code.as_bytes();
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'"' | b'\'' | b'`' => at += quoted_length(&bytes[at..]).unwrap_or(0),
            b'/' if code[at..].starts_with("//") => at = text::line_end(code, at),
            b'/' if code[at..].starts_with("/*") => at += code[at..].find("*/").unwrap_or(0),
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' if depth == 0 => break,
            b')' | b']' | b'}' => depth -= 1,
            b',' if depth == 0 => {
                list.push(&code[start..at]);
                start = at + 1;
            }
            _ => {}
        }
        at += 1;
    }
    list.push(&code[start..at.min(code.len())]);
    list
}

/// The offset of the quote that closes the one which opens `code`.
fn quoted_length(code: &[u8]) -> Option<usize> {
    let mut at = 1;
    while *code.get(at)? != code[0] {
        at += if code[at] == b'\\' { 2 } else { 1 };
    }
    Some(at)
}
