//! A requirement as Markdown. Its text is the user's, and must show as text.

use std::fmt::Write;

use crate::catalogue::{Place, Requirement};
use crate::text::WorkspacePath;
use crate::text::markdown::{code, escaped};
use crate::workspace::{Location, Snapshot};

const MAX_TEXT_BYTES: usize = 1200;

/// Renders requirements, with links that the client can follow.
pub struct Card<'a> {
    pub snapshot: &'a Snapshot,
    pub uri: &'a dyn Fn(&WorkspacePath) -> String,
}

impl Card<'_> {
    pub fn render(&self, need: &Requirement) -> String {
        let has_id = need.spec.as_ref().is_none_or(|spec| spec.has_id);
        let mut card =
            format!("**{}**", if has_id { code(&need.id) } else { escaped(&need.title) });
        if has_id && !need.title.is_empty() {
            write!(card, " {}", escaped(&need.title)).ok();
        }
        let mut facts: Vec<String> =
            [need.spec.as_ref().map_or(&*need.kind, |spec| &spec.name), &*need.status]
                .into_iter()
                .filter(|fact| !fact.is_empty())
                .map(escaped)
                .collect();
        if need.spec.is_none() && self.snapshot.needs().get(&need.id).is_none() {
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
                if need.spec.is_some() { spec_text(shown) } else { escaped(shown) },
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

/// A spec is Markdown itself. Its bold keywords and scenario headings are kept, and nothing else.
fn spec_text(text: &str) -> String {
    let line = |line: &str| match line
        .trim_start_matches('#')
        .strip_prefix(' ')
        .filter(|_| line.starts_with('#'))
    {
        Some(heading) => format!("**{}**", escaped(heading)),
        None => escaped(line).replace(r"\*\*", "**"),
    };
    text.lines().map(line).collect::<Vec<_>>().join("\n")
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
