//! A requirement as Markdown. Its text is the user's, and must show as text.

use std::fmt::Write;

use crate::catalogue::{Place, Requirement};
use crate::text::{self, WorkspacePath};
use crate::workspace::{Location, Snapshot};

const MAX_TEXT_BYTES: usize = 1200;

/// Renders requirements, with links that the client can follow.
pub struct Card<'a> {
    pub snapshot: &'a Snapshot,
    pub uri: &'a dyn Fn(&WorkspacePath) -> String,
}

impl Card<'_> {
    pub fn render(&self, need: &Requirement) -> String {
        let mut card = format!("**{}**", code(&need.id));
        if !need.title.is_empty() {
            write!(card, " {}", escaped(&need.title)).ok();
        }
        let mut facts: Vec<String> = [&*need.kind, &*need.status]
            .into_iter()
            .filter(|fact| !fact.is_empty())
            .map(escaped)
            .collect();
        if self.snapshot.official().get(&need.id).is_none() {
            facts.push("not built yet".into());
        }
        facts.extend(
            need.why_not_covering(&self.snapshot.config().needs)
                .map(|reason| format!("covers no code, since {reason}")),
        );
        facts.extend(match &need.place {
            Place::Url(url) if url.starts_with("http") => {
                Some(format!("[its project]({})", destination(url)))
            }
            _ => self.snapshot.location_of(need).map(|location| self.link(&location)),
        });
        write!(card, "  \n{}", facts.join(" · ")).ok();
        if !need.text.is_empty() {
            let shown = &need.text[..need.text.floor_char_boundary(MAX_TEXT_BYTES)];
            write!(
                card,
                "\n\n{}{}",
                escaped(shown),
                if shown.len() < need.text.len() { " …" } else { "" }
            )
            .ok();
        }
        for link in &need.links {
            let targets: Vec<String> = link.targets.iter().take(12).map(|id| self.id(id)).collect();
            write!(card, "\n\n{}: {}", escaped(&link.kind), targets.join(", ")).ok();
        }
        card
    }

    /// `[docs/a.rst:12](file:///…#L12)`
    pub fn link(&self, location: &Location) -> String {
        let (line, target) = self.target(location);
        format!("[{}:{line}]({target})", escaped(&location.path))
    }

    fn id(&self, id: &str) -> String {
        match self.snapshot.written().get(id).and_then(|need| self.snapshot.location_of(need)) {
            Some(location) => format!("[{}]({})", code(id), self.target(&location).1),
            None => code(id),
        }
    }

    fn target(&self, location: &Location) -> (usize, String) {
        let line = self
            .snapshot
            .text(&location.path)
            .map_or(0, |page| page.line_of(location.range.start()))
            + 1;
        (line, format!("{}#L{line}", destination(&(self.uri)(&location.path))))
    }
}

pub(super) fn code(content: &str) -> String {
    let content = text::one_line(content);
    let fence = "`".repeat(content.split(|c| c != '`').map(str::len).max().unwrap_or_default() + 1);
    let pad = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{pad}{content}{pad}{fence}")
}

/// Keeps paragraphs, bullets and inline literals, and escapes whatever else Markdown would act on.
pub(super) fn escaped(prose: &str) -> String {
    let mut result = String::new();
    let mut rest = prose;
    while let Some(c) = rest.chars().next() {
        if let Some((literal, after)) = inline_literal(rest) {
            result.push_str(&code(literal));
            rest = after;
            continue;
        }
        rest = &rest[c.len_utf8()..];
        let opens_line = result.is_empty() || result.ends_with('\n');
        let inside_word = result.trim_end_matches('_').ends_with(char::is_alphanumeric)
            && rest.trim_start_matches('_').starts_with(char::is_alphanumeric);
        match c {
            '<' => result.push_str("&lt;"),
            '&' if rest.starts_with(|c: char| c.is_alphabetic() || c == '#') => {
                result.push_str("&amp;")
            }
            ' ' | '\t' if opens_line => {}
            '_' if inside_word => result.push(c),
            '*' if opens_line && rest.starts_with(' ') => result.push(c),
            '\\' | '`' | '*' | '_' | '[' | ']' | '~' | '|' => result.extend(['\\', c]),
            '#' | '>' | '=' | '-' if opens_line && !(c == '-' && rest.starts_with(' ')) => {
                result.extend(['\\', c])
            }
            c => result.push(c),
        }
    }
    result
}

/// The content of the ``literal`` or `literal` that opens `prose`, and what follows it.
fn inline_literal(prose: &str) -> Option<(&str, &str)> {
    let mark = ["``", "`"].into_iter().find(|mark| prose.starts_with(mark))?;
    let (literal, after) = prose[mark.len()..].split_once(mark)?;
    (!literal.trim().is_empty() && !literal.contains("\n\n") && !after.starts_with('`'))
        .then_some((literal, after))
}

fn destination(url: &str) -> String {
    url.chars()
        .map(
            |c| {
                if " ()<>\"\\\n".contains(c) { format!("%{:02X}", c as u32) } else { c.to_string() }
            },
        )
        .collect()
}

#[cfg(test)]
mod tests {
    use super::escaped;

    #[test]
    fn markup_stays_text() {
        assert_eq!(escaped("<script>x</script> ![a](b)"), r"&lt;script>x&lt;/script> !\[a\](b)");
        assert_eq!(escaped("# *args and a_b, _c_"), r"\# \*args and a_b, \_c\_");
        assert_eq!(escaped("use ``a < b[0]`` or ` alone"), r"use `a < b[0]` or \` alone");
    }
}
