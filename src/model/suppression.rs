//! `reqlens: ignore[rule] reason` and `reqlens: ignore-file[rule] reason`, in code or in a document.

use serde::{Deserialize, Serialize};

use crate::text::{self, TextRange};

/// One rule named in a suppression comment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Suppression {
    pub rule: Box<str>,
    pub range: TextRange,
    /// It hides the findings that start in here.
    pub covers: TextRange,
    pub reason: Box<str>,
}

impl Suppression {
    /// The reason that a quick fix writes, for the user to replace.
    pub const PROMPT: &str = "TODO: say why";

    pub fn is_unfinished(&self) -> bool {
        self.reason.contains(Self::PROMPT)
    }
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
        let (rules, reason) = rest.split_once(']')?;
        let covers = match scope {
            _ if before.ends_with(['`', '"', '\'']) => return None,
            "ignore" => reach(),
            "ignore-file" => TextRange::new(0, text.len()),
            _ => return None,
        };
        let reason = text::lines(reason).next().unwrap_or_default().trim_end();
        let reason = reason.trim_end_matches("*/").trim_end_matches("-->").trim();
        let one = |rule: &str| Suppression {
            rule: rule.into(),
            range: TextRange::within(text, rule),
            covers,
            reason: reason.into(),
        };
        Some(rules.split(',').map(str::trim).map(one).collect())
    };
    parse().unwrap_or_default()
}
