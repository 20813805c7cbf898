//! Directives in MyST Markdown, passing over comments and code blocks.
//!
//! CommonMark parsers do not know colon fences, so the fences are followed here.

use super::directive::{Directive, Field, MAX_NESTING, Scan, joined, list_item, margin, trimmed};
use super::rst;
use crate::text::TextRange;

pub(super) struct Myst<'a> {
    pub text: &'a str,
    pub colon_fences: bool,
}

impl Myst<'_> {
    /// `lines` are slices of the text, and `base` is the margin of the fence around them.
    pub fn scan(
        &self,
        lines: &[&str],
        base: usize,
        outer_end: Option<usize>,
        depth: usize,
        found: &mut Scan,
    ) {
        let text = self.text;
        let mut rest = lines;
        // Four columns past this is an indented code block.
        let mut container = base;
        while let [line, below @ ..] = rest {
            let from_here = std::mem::replace(&mut rest, below);
            if line.trim().is_empty() || margin(line) >= container + 4 {
                continue;
            }
            let content = list_item(line).unwrap_or(line.trim_start());
            let column = margin(line) + line.trim_start().len() - content.len();
            container =
                if column > margin(line) { column } else { container.min(column).max(base) };
            if content.starts_with('%') || content.starts_with("<!--") {
                let is_last = |line: &&str| content.starts_with('%') || line.contains("-->");
                let last = from_here.iter().position(is_last).unwrap_or(below.len());
                found.comments.push(joined(trimmed(text, content), trimmed(text, from_here[last])));
                rest = &from_here[last + 1..];
                continue;
            }
            let Some((fence, info)) = self.opening(content) else { continue };
            let closes = |line: &&str| {
                line.trim().starts_with(fence)
                    && line.trim().bytes().all(|byte| byte == fence.as_bytes()[0])
                    && margin(line) < column + 4
            };
            let length = below.iter().position(closes).unwrap_or(below.len());
            let inside = &below[..length];
            rest = below.get(length + 1..).unwrap_or_default();
            let last = below.get(length).or(inside.last()).unwrap_or(line);
            let range = joined(TextRange::within(text, fence), trimmed(text, last));
            let outer_end = outer_end.unwrap_or(range.end());
            let Some((name, title)) =
                info.trim_start().strip_prefix('{').and_then(|rest| rest.split_once('}'))
            else {
                // A colon fence without a name is a plain container.
                if fence.starts_with(':') && depth < MAX_NESTING {
                    self.scan(inside, column, Some(outer_end), depth + 1, found);
                }
                continue;
            };
            if name == "eval-rst" {
                rst::scan(text, inside, Some(outer_end), depth + 1, found);
                continue;
            }
            let fence = Some(TextRange::within(text, fence));
            let mut directive = Directive {
                name: name.into(),
                range,
                title: trimmed(text, title),
                outer_end,
                depth,
                fence,
                ..Directive::default()
            };
            let body = &inside[read_options(text, inside, &mut directive)..];
            directive.read_body(text, body);
            let is_literal = directive.is_literal();
            found.directives.push(directive);
            if !is_literal && depth < MAX_NESTING {
                self.scan(body, column, Some(outer_end), depth + 1, found);
            }
        }
    }

    /// The fence that opens `content`, and the rest of the line.
    fn opening<'a>(&self, content: &'a str) -> Option<(&'a str, &'a str)> {
        let mark = content
            .chars()
            .next()
            .filter(|&c| c == '`' || c == '~' || (c == ':' && self.colon_fences))?;
        let info = content.trim_start_matches(mark);
        let fence = &content[..content.len() - info.len()];
        (fence.len() >= 3 && !(mark == '`' && info.contains('`'))).then_some((fence, info))
    }
}

/// Reads `:name: value` lines or a YAML block, and returns how many lines they take.
fn read_options(text: &str, lines: &[&str], directive: &mut Directive) -> usize {
    let length = match lines {
        [first, rest @ ..] if first.trim() == "---" => {
            let length = rest.iter().take_while(|line| line.trim() != "---").count();
            for line in rest[..length].iter().filter(|line| !line.trim().is_empty()) {
                match line
                    .trim_start()
                    .split_once(':')
                    .filter(|_| margin(line) <= margin(first) && list_item(line).is_none())
                {
                    Some((name, value)) => directive.fields.push(Field::new(text, name, value)),
                    None => drop(directive.continue_option(text, line)),
                }
            }
            lines.len().min(length + 2)
        }
        _ => {
            let is_option = |line: &&&str| {
                line.trim_start().starts_with(':') && !line.trim_start().starts_with(":::")
            };
            lines
                .iter()
                .take_while(|line| is_option(line) && directive.read_option(text, line))
                .count()
        }
    };
    for field in &mut directive.fields {
        let value = field.value.of(text);
        let unquoted = [('"', '"'), ('\'', '\''), ('[', ']')]
            .iter()
            .find_map(|&(open, close)| value.strip_prefix(open)?.strip_suffix(close));
        if let Some(unquoted) = unquoted.filter(|inner| !inner.starts_with('[')) {
            field.value = TextRange::within(text, unquoted);
        }
    }
    length
}
