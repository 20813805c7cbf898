//! `reqlens: ignore[rule] reason` and `reqlens: ignore-file[rule] reason`.

use serde::{Deserialize, Serialize};

use super::Outline;
use crate::text::{self, TextRange};

/// One rule named in a suppression comment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Suppression {
    pub rule: Box<str>,
    pub range: TextRange,
    /// It hides the findings that start in here.
    pub covers: TextRange,
}

/// Reads the suppression in the comment at `comment`. Unless it is for the whole file, it covers
/// the range that `reach` gives.
pub fn suppression_in(
    text: &str,
    comment: TextRange,
    reach: impl FnOnce() -> TextRange,
) -> Vec<Suppression> {
    let parse = || {
        let (before, rest) = comment.of(text).split_once("reqlens:")?;
        let (scope, rest) = rest.trim_start().split_once('[')?;
        let (rules, _reason) = rest.split_once(']')?;
        let covers = match scope {
            _ if before.ends_with(['`', '"', '\'']) => return None,
            "ignore" => reach(),
            "ignore-file" => TextRange::new(0, text.len()),
            _ => return None,
        };
        let one = |rule: &str| Suppression {
            rule: rule.into(),
            range: TextRange::within(text, rule),
            covers,
        };
        Some(rules.split(',').map(str::trim).map(one).collect())
    };
    parse().unwrap_or_default()
}

pub(super) fn find(text: &str, outline: &Outline) -> Vec<Suppression> {
    let comments = outline
        .comments
        .iter()
        .filter(|comment| !text[comment.range.start()..].starts_with(['"', '\'']));
    comments
        .flat_map(|&comment| {
            suppression_in(text, comment.range, || {
                // Above a unit's decorators it reaches down to the name.
                let unit = outline.owner(comment).map(|id| &outline.units[id]);
                let below = unit.filter(|unit| unit.range.start() == comment.subject);
                let last = below.map_or(comment.subject, |unit| unit.name.end());
                let lines = TextRange::new(
                    text::line_start(text, comment.range.start()),
                    text::line_end(text, last),
                );
                // On any line of a raise, it is for the whole statement.
                let raises = outline
                    .raises
                    .iter()
                    .map(|site| site.statement)
                    .filter(|statement| statement.overlaps(lines));
                raises.fold(lines, |all, one| {
                    TextRange::new(all.start().min(one.start()), all.end().max(one.end()))
                })
            })
        })
        .collect()
}
