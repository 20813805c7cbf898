//! Vue and Svelte components: all but the `<script>` blocks is blanked, so offsets stay.

use std::sync::LazyLock;

use regex::Regex;

use super::Dialect;
use crate::syntax::{Comment, Options, Outline, Reparser, braces};
use crate::text::{self, TextRange};

pub(super) struct Scripts {
    pub source: Vec<u8>,
    pub dialect: Dialect,
    is_setup: bool,
    code_start: Option<usize>,
    /// Those of the markup.
    comments: Vec<Comment>,
}

pub fn outline(text: &str, _: Options, parser: &mut Reparser) -> Result<Outline, String> {
    outline_of(text, Scripts::read(text), parser)
}

/// Svelte's markup can call whatever its script declares.
pub fn svelte_outline(text: &str, _: Options, parser: &mut Reparser) -> Result<Outline, String> {
    outline_of(text, Scripts { is_setup: true, ..Scripts::read(text) }, parser)
}

fn outline_of(text: &str, scripts: Scripts, parser: &mut Reparser) -> Result<Outline, String> {
    let Scripts { source, dialect, is_setup, code_start, comments } = scripts;
    // The template can call whatever `<script setup>` declares.
    let mut outline = super::outline(text, source, dialect, is_setup, parser)?;
    outline.comments.extend(comments);
    outline.comments.sort_by_key(|comment| comment.range);
    outline.code_start = code_start.unwrap_or_default();
    Ok(outline)
}

impl Scripts {
    pub fn read(text: &str) -> Self {
        // An attribute can hold `>`, as `generic="T extends A<B>"` does.
        static PART: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?s)<!--.*?-->|<script((?:\s(?:[^>"']|"[^"]*"|'[^']*')*)?)>(.*?)(?:</script\s*>|\z)"#).expect("valid pattern")
        });
        let mut source = braces::parseable(text);
        let (mut dialect, mut is_setup, mut blanked_to, mut code_start) =
            (Dialect::JavaScript, false, 0, None);
        let mut comments = Vec::new();
        for part in PART.captures_iter(text) {
            let (Some(attributes), Some(script)) = (part.get(1), part.get(2)) else {
                comments.push(Comment {
                    is_inner: true,
                    ..Comment::new(TextRange::from(part.get_match().range()))
                });
                continue;
            };
            let has = |word| text::whole_words(attributes.as_str(), word).next().is_some();
            dialect = dialect.max(if has("tsx") {
                Dialect::Tsx
            } else if has("ts") {
                Dialect::TypeScript
            } else {
                Dialect::JavaScript
            });
            is_setup |= has("setup");
            braces::blank(&mut source, blanked_to..script.start());
            blanked_to = script.end();
            code_start.get_or_insert(text::next_line_start(text, script.start()).min(script.end()));
        }
        braces::blank(&mut source, blanked_to..text.len());
        Self { source, dialect, is_setup, code_start, comments }
    }
}
