//! Directives in MyST Markdown, passing over comments and code blocks.
//!
//! CommonMark parsers do not know colon fences, so the fences are followed here.

use super::directive::{Directive, MAX_NESTING, Scan, joined, margin, trimmed};
use super::project::SphinxProject;
use super::rst;
use crate::formats::prose;
use crate::model::Field;
use crate::text::{self, TextRange};

/// `lines` are all the lines of `text`.
pub(super) fn scan(text: &str, lines: &[&str], project: Option<&SphinxProject>, found: &mut Scan) {
    let front_matter = match lines {
        ["---", rest @ ..] => {
            rest.iter().position(|line| line.trim_end() == "---").map_or(0, |last| last + 2)
        }
        _ => 0,
    };
    let has = |extension| {
        project.is_none_or(|project| project.has_myst_extension(extension))
            || lines[..front_matter].iter().any(|line| line.contains(extension))
    };
    let bare_names = project.map(SphinxProject::fences_as_directives).unwrap_or_default();
    let myst = Myst {
        text,
        colon_fences: has("colon_fence"),
        definition_lists: has("deflist"),
        bare_names,
    };
    myst.scan(&lines[front_matter..], 0, None, 0, found);
}

struct Myst<'a> {
    text: &'a str,
    colon_fences: bool,
    definition_lists: bool,
    /// The directives whose names need no braces.
    bare_names: Vec<&'a str>,
}

impl Myst<'_> {
    /// `lines` are slices of the text, and `base` is the margin of the fence around them.
    fn scan(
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
            let quoted: Vec<&str> = from_here.iter().map_while(|line| unquoted(line)).collect();
            if !quoted.is_empty() && depth < MAX_NESTING {
                let end = outer_end.unwrap_or(trimmed(text, from_here[quoted.len() - 1]).end());
                self.scan(&quoted, 0, Some(end), depth + 1, found);
                rest = &from_here[quoted.len()..];
                continue;
            }
            let definition = line.trim_start().strip_prefix(": ").filter(|_| self.definition_lists);
            let content = prose::list_item(line).or(definition).unwrap_or(line).trim_start();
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
            let Some((name, title)) = self.name_and_title(info.trim_start()) else {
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

    fn name_and_title<'a>(&self, info: &'a str) -> Option<(&'a str, &'a str)> {
        match info.strip_prefix('{') {
            Some(rest) => rest.split_once('}'),
            None => Some(info.split_at(info.find(' ').unwrap_or(info.len())))
                .filter(|it| self.bare_names.contains(&it.0)),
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

fn unquoted(line: &str) -> Option<&str> {
    let inside = line.trim_start().strip_prefix('>')?;
    Some(inside.strip_prefix(' ').unwrap_or(inside))
}

/// Reads `:name: value` lines or a YAML block, and returns how many lines they take.
fn read_options(text: &str, lines: &[&str], directive: &mut Directive) -> usize {
    let is_rule = |line: &str| line.trim_start().starts_with("---");
    let length = match lines {
        [first, rest @ ..] if is_rule(first) => {
            let length = rest.iter().take_while(|line| !is_rule(line)).count();
            for line in rest[..length]
                .iter()
                .filter(|line| !line.trim().is_empty() && !line.trim().starts_with('#'))
            {
                let is_key = margin(line) <= margin(first) && prose::list_item(line).is_none();
                match line.trim_start().split_once(':') {
                    Some((name, value)) if is_key => {
                        directive.fields.push(Field::new(text, name, value))
                    }
                    _ => drop(directive.continue_option(text, line)),
                }
            }
            lines.len().min(length + 2)
        }
        _ => {
            let is_option = |line: &str| {
                line.trim_start().starts_with(':') && !line.trim_start().starts_with(":::")
            };
            lines
                .iter()
                .take_while(|line| is_option(line) && directive.read_option(text, line))
                .count()
        }
    };
    for field in &mut directive.fields {
        field.value = TextRange::within(text, yaml_value(field.value.of(text)));
    }
    length
}

/// A value without its quotes, its comment or the header of a block scalar.
fn yaml_value(value: &str) -> &str {
    if value.starts_with(['>', '|']) {
        return value[text::line_end(value, 0)..].trim();
    }
    if let Some(quote) = value.chars().next().filter(|c| matches!(c, '"' | '\'')) {
        return value[1..].rsplit_once(quote).map_or(value, |(inside, _)| inside);
    }
    let value = value.split(" #").next().unwrap_or(value).trim_end();
    let list = value.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    list.filter(|inner| !inner.starts_with('[')).unwrap_or(value)
}
