//! Tags in comments and docstrings, in every dialect.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::outline::Mark;
use super::{Comment, Outline, UnitId};
use crate::config::TagPattern;
use crate::text::{self, TextRange};

#[derive(Debug, Serialize, Deserialize)]
pub struct Tag {
    pub target: TagTarget,
    /// The target as it is written.
    pub range: TextRange,
    /// `None` for a tag on the file.
    pub unit: Option<UnitId>,
    /// It is on test code in a file that is not a test file.
    pub verifies: bool,
    /// The spec that it says its ID is from.
    pub scope: Option<Box<str>>,
    /// On a class or a file, it is on each test in it.
    pub is_inherited: bool,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TagTarget {
    Requirement(Box<str>),
    /// `@spec exclude <reason>`
    Excluded,
}

impl Tag {
    pub fn requirement(&self) -> Option<&str> {
        match &self.target {
            TagTarget::Requirement(id) => Some(id),
            TagTarget::Excluded => None,
        }
    }
}

const SPEC: &str = "@spec";
const MARKERS: [&str; 3] = [SPEC, "@need-ids:", "req-Id:"];

/// A marker that is nearly one of ours, and so tags nothing.
#[derive(Debug, Serialize, Deserialize)]
pub struct NearMiss {
    pub marker: TextRange,
    pub written: Box<str>,
    pub meant: Box<str>,
    pub id: Box<str>,
}

pub(super) fn find(
    text: &str,
    outline: &Outline,
    patterns: &[TagPattern],
) -> (Vec<Tag>, Vec<NearMiss>) {
    static ANY_MARKER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)@ ?specs?:?|@ ?needs?[-_ ]?ids?:?|req(?: ?[-_] ?| )ids? ?:|req-id ")
            .expect("valid pattern")
    });
    let of_mark = |mark: &Mark| Tag {
        target: TagTarget::Requirement(mark.id.clone()),
        range: mark.range,
        unit: outline.owner(Comment::new(mark.range)),
        verifies: false,
        scope: mark.scope.clone(),
        is_inherited: mark.is_inherited,
    };
    let (mut tags, mut near_misses) =
        (Vec::from_iter(outline.marks.iter().map(of_mark)), Vec::new());
    tags.sort_by_key(|tag| tag.range);
    let mut examples = Examples::default();
    let mut previous_end = 0;
    if patterns.is_empty() && !ANY_MARKER.is_match(text) {
        return (tags, near_misses);
    }
    for &comment in &outline.comments {
        // An example can run on through a block of line comments, but no further.
        if text::next_line_start(text, previous_end)
            != text::line_start(text, comment.range.start())
        {
            examples = Examples::default();
        }
        previous_end = comment.range.end();
        examples.in_jsdoc_example = false;
        for line in
            text::lines(comment.range.of(text)).filter(|line| !examples.includes(text, line))
        {
            let found = targets(line, patterns);
            if found.is_empty() {
                near_misses.extend(
                    ANY_MARKER.find(line).and_then(|marker| near_miss(text, line, marker.range())),
                );
            }
            for (written, target) in found {
                tags.push(Tag {
                    target,
                    range: TextRange::within(text, written),
                    unit: outline.owner(comment).map(|id| whole_property(outline, id)),
                    verifies: outline.is_in_test(comment.subject),
                    scope: None,
                    is_inherited: false,
                });
            }
        }
    }
    tags.sort_by_key(|tag| tag.range);
    (tags, near_misses)
}

/// A Vue computed property or watcher is one unit, whichever of its functions has the tag.
fn whole_property(outline: &Outline, id: UnitId) -> UnitId {
    let unit = &outline.units[id];
    let is_part = matches!(unit.short_name(), "get" | "set" | "handler");
    unit.parent
        .filter(|&parent| {
            is_part
                && outline.units[parent].kind == super::UnitKind::Function
                && unit.range.start() == unit.name.start()
        })
        .unwrap_or(id)
}

fn near_miss(text: &str, line: &str, marker: std::ops::Range<usize>) -> Option<NearMiss> {
    let (before, written, rest) =
        (&line[..marker.start], line[marker.clone()].trim_end(), &line[marker.end..]);
    let meant = MARKERS[["spec", "need", "req"]
        .iter()
        .position(|word| written.to_ascii_lowercase().contains(word))?];
    let opens_line = !before.contains(|c: char| c.is_alphanumeric() || c == '`');
    let id = *id_list(rest.trim_start(), false, true).first().filter(|_| {
        opens_line
            && written != meant
            && (written.ends_with(':') || line[marker.start + written.len()..].starts_with(' '))
    })?;
    Some(NearMiss {
        marker: TextRange::within(text, written),
        written: written.into(),
        meant: meant.into(),
        id: id.into(),
    })
}

/// The part of an ID that stands before the cursor, if `before` ends inside a tag.
pub fn tag_being_typed(before: &str) -> Option<&str> {
    let (_, rest) = MARKERS.iter().find_map(|marker| after_marker(before, marker))?;
    let typed = rest.rsplit([',', ' ', '\t']).next()?;
    let mut earlier =
        rest[..rest.len() - typed.len()].split([',', ' ', '\t']).filter(|word| !word.is_empty());
    earlier.all(looks_like_id).then_some(typed)
}

fn targets<'a>(line: &'a str, patterns: &[TagPattern]) -> Vec<(&'a str, TagTarget)> {
    let mut ids = Vec::new();
    for marker in MARKERS {
        let mut unread = line;
        while let Some((before, rest)) = after_marker(unread, marker) {
            let opens_line = unread.len() == line.len() && !before.contains(char::is_alphanumeric);
            let rest = rest.trim_start();
            if marker == SPEC && rest.split_whitespace().next().map(bare) == Some("exclude") {
                let (word, reason) = rest.split_at("exclude".len());
                let has_reason = reason.contains(char::is_alphanumeric);
                let target = if has_reason {
                    TagTarget::Excluded
                } else {
                    TagTarget::Requirement(word.into())
                };
                return if opens_line || has_reason { vec![(word, target)] } else { Vec::new() };
            }
            ids.extend(id_list(rest, opens_line, marker != SPEC));
            unread = rest;
        }
    }
    for pattern in patterns.iter().map(|pattern| &pattern.0) {
        let groups = pattern.captures_iter(line).filter_map(|found| found.name("id"));
        ids.extend(
            groups.flat_map(|id| id.as_str().split(',')).map(str::trim).filter(|id| !id.is_empty()),
        );
    }
    ids.sort_by_key(|id| id.as_ptr());
    ids.dedup_by_key(|id| id.as_ptr());
    ids.into_iter().map(|id| (id, TagTarget::Requirement(id.into()))).collect()
}

/// Splits a line around a marker that stands as a word, outside inline code.
fn after_marker<'a>(line: &'a str, marker: &str) -> Option<(&'a str, &'a str)> {
    line.match_indices(marker).find_map(|(at, _)| {
        let (before, rest) = (&line[..at], &line[at + marker.len()..]);
        let rest = if marker == SPEC { rest.strip_prefix(':').unwrap_or(rest) } else { rest };
        let is_quoted = before.split('`').filter(|part| !part.is_empty()).count() % 2 == 0
            && before.contains('`')
            || before.ends_with('`')
            || (before.ends_with(['"', '\'']) && before.contains(char::is_alphanumeric));
        let stands_alone = !before.ends_with(text::is_identifier_char)
            && (marker != SPEC || rest.starts_with([' ', '\t']));
        (stands_alone && !is_quoted).then_some((before, rest))
    })
}

/// The IDs that open `rest`, up to any trailing prose.
fn id_list(rest: &str, opens_line: bool, spaces_separate: bool) -> Vec<&str> {
    let words: Vec<&str> =
        rest.split([',', ';', ' ', '\t']).filter(|word| !bare(word).is_empty()).collect();
    let mut ids = Vec::new();
    let mut read = 0;
    for word in &words {
        let place = TextRange::within(rest, word);
        let gap = &rest[read..place.start()];
        // After a space, prose may begin: only an ID of the same kind goes on with the list.
        let is_alike = ids.first().is_some_and(|first: &&str| {
            first.split(['_', '-']).next() == word.split(['_', '-']).next()
        });
        let separated =
            ids.is_empty() || matches!(gap.trim(), "," | ";") || spaces_separate || is_alike;
        let id = bare(word);
        // Prose can mention a marker. A plain word is an ID only when nothing else is on the line.
        let is_lone_word = opens_line
            && words.len() == 1
            && id.starts_with(char::is_alphanumeric)
            && !id.contains(['<', '{', '…']);
        if !separated || !(looks_like_id(id) || is_lone_word) {
            break;
        }
        ids.push(id);
        read = place.end();
    }
    ids
}

/// A word without the punctuation that ends a sentence, a comment or a docstring.
fn bare(word: &str) -> &str {
    let word = word.split("*/").next().unwrap_or(word).trim_end_matches("-->");
    word.trim_end_matches(['.', ';', ':', ')', ']', '"', '\'', '#', '`'])
        .trim_start_matches(['[', '`'])
}

fn looks_like_id(word: &str) -> bool {
    let has_upper = word.contains(char::is_uppercase);
    word.starts_with(char::is_alphanumeric)
        && !word.contains(['<', '{', '(', '…'])
        && (word.contains(|c: char| c.is_ascii_digit() || c == '_')
            || word.contains(".md")
            || word.contains("://")
            || word.starts_with("openspec/")
            || (has_upper && !word.contains(char::is_lowercase) && word.len() >= 5)
            || word.split_once('-').is_some_and(|(prefix, _)| {
                prefix.len() > 1 && prefix.chars().all(char::is_uppercase)
            }))
}

/// Follows a comment line by line, to tell which lines are a code example.
#[derive(Default)]
struct Examples {
    fenced: bool,
    in_jsdoc_example: bool,
    /// The indentation of the line that opened a reStructuredText literal block.
    literal_below: Option<usize>,
}

impl Examples {
    fn includes(&mut self, text: &str, line: &str) -> bool {
        let content = line.trim_start().trim_start_matches(['#', '/', '*', '!']).trim_start();
        // JSDoc's example runs to the next tag at the margin.
        if content.starts_with('@') && !line.contains("//") {
            self.in_jsdoc_example = content.starts_with("@example");
        }
        if content.starts_with("```") || content.starts_with("~~~") {
            // A row of tildes underlines a heading.
            self.fenced ^= !content.starts_with("~~~~") && content.matches("```").count() < 2;
            return true;
        }
        let start = TextRange::within(text, line).start();
        let depth = start - text::line_start(text, start) + line.len() - content.len();
        if self.fenced
            || self.in_jsdoc_example
            || content.is_empty()
            || self.literal_below.is_some_and(|opener| depth > opener)
        {
            return true;
        }
        let is_directive = content.starts_with(".. ");
        let opens = if is_directive {
            content.contains("code") && content.contains("::")
        } else {
            content.trim_end().ends_with("::")
        };
        self.literal_below = opens.then_some(depth);
        content.starts_with(">>>") || content.starts_with("... ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids(line: &str) -> Vec<&str> {
        targets(line, &[]).into_iter().map(|(id, _)| id).collect()
    }

    #[test]
    fn reads_each_dialect() {
        assert_eq!(ids("# @spec CREQ_load_01, REQ-1.2"), ["CREQ_load_01", "REQ-1.2"]);
        assert_eq!(ids("# @need-ids: A_1,B_2"), ["A_1", "B_2"]);
        assert_eq!(ids("# req-Id: comp_req__a__b comp_req__c"), ["comp_req__a__b", "comp_req__c"]);
        assert_eq!(ids("# @spec A_1 A_2; B_3"), ["A_1", "A_2", "B_3"]);
        assert_eq!(ids("# @spec login"), ["login"]);
        assert_eq!(ids("# @spec A_1 @spec B_2"), ["A_1", "B_2"]);
    }

    #[test]
    fn stops_at_prose_and_closers() {
        assert_eq!(ids("\"\"\"Loads `it`. @spec A_1.\"\"\""), ["A_1"]);
        assert_eq!(ids("# @spec A_1 retries 3 times"), ["A_1"]);
        assert_eq!(ids("# @spec A_1, which retries"), ["A_1"]);
        assert_eq!(ids("/** @spec A_1*/"), ["A_1"]);
    }

    #[test]
    fn a_mention_is_no_tag() {
        for line in [
            "# @spec tags mark what is covered",
            "# add a @spec tag",
            "# write ``@spec A_1`` or `# @spec B_1`",
            "# write \"@spec A_1\" above it",
            "# @spec <ID>",
            "# me@spec A_1",
            "# @specific A_1",
        ] {
            assert_eq!(ids(line), [""; 0], "{line}");
        }
    }
}
