//! Directives in reStructuredText, passing over comments and literal blocks.

use super::directive::{Directive, MAX_NESTING, Scan, joined, margin, trimmed};
use crate::formats::prose;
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
        if let Some((cells, length)) = grid_table(rest).filter(|_| depth < MAX_NESTING) {
            let end = outer_end.unwrap_or(trimmed(text, rest[length - 1]).end());
            cells.iter().for_each(|cell| scan(text, cell, Some(end), depth + 1, found));
            rest = &rest[length..];
            continue;
        }
        rest = below;
        let mut content = line.trim_start();
        while let Some(item) = after_marker(content) {
            content = item;
        }
        let mut column = margin(line) + line.trim_start().len() - content.len();
        if column > margin(line) && line.trim_start().starts_with(':') {
            // A field's body has the margin of its later lines, wherever its first one starts.
            let body = below[..indented_length(below, margin(line))]
                .iter()
                .filter(|it| !it.trim().is_empty());
            column = body.map(|it| margin(it)).min().unwrap_or(column);
        }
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

/// What follows a bullet, an enumerator such as `(a)`, or the name of a field.
fn after_marker(line: &str) -> Option<&str> {
    prose::list_item(line).or_else(|| {
        let (marker, rest) =
            line.split_once(' ').filter(|(_, rest)| rest.trim_start().starts_with(".. "))?;
        let is_enumerator = marker.len() <= 6 && marker.ends_with(['.', ')']) && marker != "..";
        let is_field = marker.len() > 2 && marker.starts_with(':') && marker.ends_with(':');
        (is_enumerator || is_field).then(|| rest.trim_start())
    })
}

/// The lines of each cell of the grid table that opens `lines`, and how many lines the table takes.
fn grid_table<'a>(lines: &[&'a str]) -> Option<(Vec<Vec<&'a str>>, usize)> {
    let is_border =
        |line: &str| ["+-", "+="].iter().any(|start| line.trim_start().starts_with(start));
    if !is_border(lines.first()?) {
        return None;
    }
    let length = lines.iter().take_while(|line| line.trim_start().starts_with(['+', '|'])).count();
    let mut cells = Vec::new();
    for row in lines[..length].chunk_by(|_, next| !is_border(next)) {
        let corners =
            row[0].chars().enumerate().filter(|&(_, c)| c == '+').map(|(column, _)| column);
        // A cell can span columns.
        let is_wall =
            |&column: &usize| row[1..].iter().all(|line| line.chars().nth(column) == Some('|'));
        let walls: Vec<usize> = corners.filter(is_wall).collect();
        for pair in walls.windows(2) {
            let part = |line: &&'a str| {
                let offset =
                    |column| line.char_indices().nth(column).map_or(line.len(), |(at, _)| at);
                &line[offset(pair[0] + 1)..offset(pair[1])]
            };
            cells.push(row[1..].iter().map(part).collect());
        }
    }
    Some((cells, length))
}
