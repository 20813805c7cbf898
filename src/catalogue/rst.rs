//! Directives in reStructuredText, passing over comments and literal blocks.

use super::directive::{Directive, MAX_NESTING, Scan, joined, list_item, margin, trimmed};
use crate::text::TextRange;

/// `lines` are slices of `text`. `outer_end` is set inside another directive.
pub(super) fn scan(
    text: &str,
    lines: &[&str],
    outer_end: Option<usize>,
    depth: usize,
    found: &mut Scan,
) {
    let mut rest = lines;
    while let [line, below @ ..] = rest {
        rest = below;
        let mut content = line.trim_start();
        while let Some(item) = list_item(content) {
            content = item;
        }
        let column = margin(line) + line.trim_start().len() - content.len();
        let content = content.trim_end();
        let starts_blank = below.first().is_none_or(|next| next.trim().is_empty());
        let markup = content
            .strip_prefix("..")
            .filter(|after| after.is_empty() || after.starts_with([' ', '\t']));
        let opens_block = match markup {
            // An empty comment takes no block.
            Some(after) => !after.is_empty() || !starts_blank,
            None => content.ends_with("::") && starts_blank,
        };
        if !opens_block {
            continue;
        }
        let block;
        (block, rest) = below.split_at(indented_length(below, column));
        let Some(markup) = markup else { continue };
        let range = joined(
            TextRange::within(text, content),
            trimmed(text, block.last().unwrap_or(&content)),
        );
        let Some((name, title)) = directive_line(markup) else {
            found.comments.push(range);
            continue;
        };
        let outer_end = outer_end.unwrap_or(range.end());
        let mut directive = Directive {
            name: name.into(),
            range,
            title: trimmed(text, title),
            outer_end,
            depth,
            ..Directive::default()
        };
        let (head, body) =
            block.split_at(block.iter().take_while(|line| !line.trim().is_empty()).count());
        for line in head {
            if !directive.read_option(text, line) {
                directive.title = joined(directive.title, trimmed(text, line));
            }
        }
        directive.read_body(text, body);
        // A directive without arguments, such as `note`, can start its content at once.
        let inner =
            if directive.fields.is_empty() || title.trim().is_empty() { block } else { body };
        let is_literal = directive.is_literal();
        found.directives.push(directive);
        if !is_literal && depth < MAX_NESTING {
            scan(text, inner, Some(outer_end), depth + 1, found);
        }
    }
}

/// The name and the argument in what follows `..`.
fn directive_line(markup: &str) -> Option<(&str, &str)> {
    let (name, title) = markup.split_once("::")?;
    let name = name.trim();
    let is_name = name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || "-_.:+".contains(c));
    (is_name && (title.is_empty() || title.starts_with([' ', '\t']))).then_some((name, title))
}

/// How many of `lines` form a block indented past `column`, without its trailing blank lines.
fn indented_length(lines: &[&str], column: usize) -> usize {
    let inside =
        lines.iter().take_while(|line| line.trim().is_empty() || margin(line) > column).count();
    lines[..inside].iter().rposition(|line| !line.trim().is_empty()).map_or(0, |last| last + 1)
}
