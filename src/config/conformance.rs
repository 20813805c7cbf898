//! `[conformance]`: patterns that code must or must not have.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::Globs;

/// Conformance rules: bucket 4 of `scan`, and `forbidden-pattern`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Conformance {
    /// Whether the preset for Nextcloud apps applies. Default: in `scan` alone.
    pub preset: Option<bool>,
    #[serde(deserialize_with = "effective_rules")]
    pub rules: Vec<ConformanceRule>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ConformanceRule {
    pub name: String,
    /// The files that it applies to. Default: all but tests.
    pub paths: Option<Globs>,
    /// Forbidden calls: `dd` is the function, `.prepare` a method of anything, and `db.query` a
    /// method of `db`. The dot also stands for `->` and `::`.
    #[serde(default)]
    pub calls: Vec<String>,
    /// Text that a comment above the file's code must hold.
    pub file_comment: Option<String>,
    /// Forbids text in a Vue template, and a literal `message` or `error` in PHP.
    #[serde(default)]
    pub untranslated: bool,
    /// What to do instead.
    pub message: Option<String>,
}

impl Conformance {
    pub fn rules_for<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a ConformanceRule> {
        static PARSED: LazyLock<Conformance> =
            LazyLock::new(|| toml::from_str(super::nextcloud::CONFORMANCE).expect("valid preset"));
        let preset = if self.preset == Some(true) { &PARSED.rules[..] } else { &[] };
        let kept = preset.iter().filter(|rule| self.rules.iter().all(|own| own.name != rule.name));
        self.rules
            .iter()
            .chain(kept)
            .filter(move |rule| rule.paths.as_ref().is_none_or(|paths| paths.matches(path)))
    }
}

/// A call that can match nothing would pass every file in silence.
fn effective_rules<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<ConformanceRule>, D::Error> {
    let rules = Vec::<ConformanceRule>::deserialize(input)?;
    let is_name = |call: &&String| {
        call.trim_end_matches(['(', ')']).ends_with(crate::text::is_identifier_char)
            && !call.contains(['*', ' '])
    };
    for rule in &rules {
        if let Some(call) = rule.calls.iter().find(|call| !is_name(call)) {
            return Err(D::Error::custom(format!(
                "the rule `{}` forbids `{call}`, which names no call; write `eval`, `.raw` or `db.execute`",
                rule.name
            )));
        }
    }
    Ok(rules)
}
