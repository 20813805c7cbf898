//! What the part of a path tag after `#` names.

use super::Document;
use super::spec::{Anchor, AnchorKind, squashed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Match {
    Exact,
    /// It opens several headings, and this is the first.
    Loose,
    /// No task has that number, so checkboxes were counted.
    ByPosition,
}

impl Document {
    pub fn anchor(&self, written: &str) -> Option<(&Anchor, Match)> {
        let written = percent_encoding::percent_decode_str(written).decode_utf8_lossy();
        let wanted = squashed(&written);
        let is_removed = |anchor: &Anchor| matches!(anchor.kind, AnchorKind::Requirement(index) if &*self.needs[index].status == "removed");
        let first = |is_it: &dyn Fn(&Anchor) -> bool| {
            self.anchors
                .iter()
                .filter(|anchor| is_it(anchor))
                .min_by_key(|anchor| is_removed(anchor))
        };
        let number = task_number(&written);
        let has_number = |anchor: &Anchor| matches!(&anchor.kind, AnchorKind::Task { number: Some(own), .. } if Some(own.trim_start_matches('0')) == number);
        // As numbers, `1.2` and `12` differ.
        let by_name = || {
            first(&|anchor| squashed(&anchor.heading) == wanted)
                .or_else(|| first(&|anchor| self.other_names(anchor).contains(&wanted)))
                .or_else(|| self.repeated_heading(&written))
        };
        if let Some(anchor) = if number.is_some() {
            first(&has_number)
        } else {
            by_name().filter(|_| !wanted.is_empty())
        } {
            return Some((anchor, Match::Exact));
        }
        if let Some(number) = number {
            let section = first(&|anchor| {
                matches!(anchor.kind, AnchorKind::Heading)
                    && anchor
                        .heading
                        .split([' ', ':'])
                        .next()
                        .map(|first| first.trim_end_matches('.'))
                        == Some(number)
            });
            let numbers_subtasks = self.anchors.iter().any(|anchor| matches!(&anchor.kind, AnchorKind::Task { number: Some(own), .. } if own.starts_with(&format!("{number}."))));
            let mut checkboxes = self
                .anchors
                .iter()
                .filter(|anchor| matches!(anchor.kind, AnchorKind::Task { is_checkbox: true, .. }));
            let mut counted = || {
                Some((
                    checkboxes.nth(number.parse::<usize>().ok()?.checked_sub(1)?)?,
                    Match::ByPosition,
                ))
            };
            return section
                .filter(|_| numbers_subtasks)
                .map(|anchor| (anchor, Match::Exact))
                .or_else(|| if self.numbers_each_checkbox() { None } else { counted() });
        }
        let words = written
            .split('-')
            .filter(|word| !matches!(*word, "" | "requirement" | "scenario"))
            .count();
        let opens = |anchor: &&Anchor| {
            let after_colon = anchor.heading.split_once(':').map_or("", |(_, rest)| rest);
            words > 1
                && [&*anchor.heading, after_colon]
                    .iter()
                    .any(|heading| opens_with_words(heading, &wanted))
        };
        let mut opened = self.anchors.iter().filter(opens);
        let anchor = opened.next()?;
        Some((anchor, if opened.next().is_none() { Match::Exact } else { Match::Loose }))
    }

    /// GitHub's slugs for a heading that repeats end in `-1`, `-2` and so on.
    fn repeated_heading(&self, written: &str) -> Option<&Anchor> {
        let (name, repeat) = written.rsplit_once('-')?;
        let repeat = repeat.parse().ok().filter(|&repeat: &usize| repeat > 0)?;
        let name = squashed(name);
        self.anchors.iter().filter(|anchor| squashed(&anchor.heading) == name).nth(repeat)
    }

    /// Whether every checkbox has a whole number of its own, so that a missing number is a task
    /// that is gone, and counting would find another.
    fn numbers_each_checkbox(&self) -> bool {
        let mut seen = rustc_hash::FxHashSet::default();
        self.anchors.iter().all(|anchor| match &anchor.kind {
            AnchorKind::Task { number, is_checkbox: true, .. } => number
                .as_ref()
                .is_some_and(|own| own.parse::<u32>().is_ok_and(|own| seen.insert(own))),
            _ => true,
        })
    }

    /// The text after the colon; for a requirement also its ID, and its title without the ID.
    fn other_names(&self, anchor: &Anchor) -> Vec<String> {
        let mut names =
            Vec::from_iter(anchor.heading.split_once(':').map(|(_, rest)| squashed(rest)));
        if let AnchorKind::Requirement(index) = anchor.kind {
            let need = &self.needs[index];
            if need.written().is_some_and(|written| written.directive.title == anchor.range) {
                names.extend(
                    [&need.id, &need.title].into_iter().flat_map(|name| {
                        [squashed(name), format!("requirement{}", squashed(name))]
                    }),
                );
            }
        }
        names
    }
}

/// `1.2` for `task-1.2` and `1.2`; `1` for `T01`.
fn task_number(anchor: &str) -> Option<&str> {
    let number = ["task-", "Task-", "task", "T", "t"]
        .iter()
        .find_map(|prefix| anchor.strip_prefix(prefix))
        .unwrap_or(anchor);
    let digits = number.strip_suffix(|c: char| c.is_ascii_lowercase()).unwrap_or(number);
    (digits.starts_with(|c: char| c.is_ascii_digit())
        && digits.chars().all(|c| c.is_ascii_digit() || c == '.'))
    .then(|| number.trim_start_matches('0'))
}

fn opens_with_words(heading: &str, wanted: &str) -> bool {
    let mut so_far = String::new();
    heading.split(|c: char| !c.is_alphanumeric()).any(|word| {
        so_far.push_str(&squashed(word));
        so_far == wanted
    })
}
