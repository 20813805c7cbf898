//! The project's own dialects, from `tags.patterns`.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{File, Tag, markers};
use crate::config::Pattern;
use crate::text::TextRange;

pub(super) fn find(file: &File) -> Vec<Tag> {
    let mut tags = Vec::new();
    for Pattern(pattern) in &file.config.tags.patterns {
        for line in file.passages(|_| true).flat_map(|passage| passage.lines) {
            for found in pattern.captures_iter(line.whole) {
                tags.extend(
                    ids(line.whole, &found)
                        .into_iter()
                        .map(|id| described(file.tag(id, line.comment), &found)),
                );
            }
        }
        for found in pattern.captures_iter(file.text).filter(|found| is_argument(file, found)) {
            tags.extend(
                ids(file.text, &found)
                    .into_iter()
                    .map(|id| described(file.tag_in_code(id), &found)),
            );
        }
    }
    tags.sort_by_key(|tag| tag.range);
    tags.dedup_by_key(|tag| tag.range);
    tags
}

/// Whether the ID is an argument of a call or a decorator. The pattern has to spell out some of the
/// code around it, so that one for prose does not match inside a string.
fn is_argument(file: &File, found: &Captures) -> bool {
    let Some(id) = found.name("id") else { return false };
    let mut lead = found.get_match().start()..id.start();
    lead.any(|at| {
        matches!(file.text.as_bytes()[at], b'(' | b',' | b'=' | b'[') && (file.is_code)(at)
    })
}

/// Those in the `id` group, and those of the same kind with which the list goes on behind it.
fn ids<'a>(text: &'a str, found: &Captures<'a>) -> Vec<&'a str> {
    static NEXT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"^["']?[ \t]*,\s*["']?([\w.-]*\w)"#).expect("valid pattern"));
    let Some(group) = found.name("id") else { return Vec::new() };
    let listed = group.as_str().split(',').map(|id| id.trim().trim_matches(['"', '\'']));
    let mut ids: Vec<_> = listed.filter(|id| !id.is_empty()).collect();
    while let Some(&last) = ids.last() {
        let next = NEXT
            .captures(&text[TextRange::within(text, last).end()..])
            .and_then(|next| next.get(1));
        let is_alike = |id: &&str| {
            markers::looks_like_id(id) && markers::kind_of(id) == markers::kind_of(last)
        };
        let Some(next) = next.map(|it| it.as_str()).filter(is_alike) else { break };
        ids.push(next);
    }
    ids
}

/// With what the `spec` and `role` groups say.
fn described(tag: Tag, found: &Captures) -> Tag {
    let role = found.name("role").map_or(String::new(), |role| role.as_str().to_lowercase());
    Tag {
        scope: found.name("spec").map(|spec| spec.as_str().into()),
        verifies: tag.verifies || ["test", "verif", "valid"].iter().any(|word| role.contains(word)),
        is_partial: role.contains("partial"),
        ..tag
    }
}
