//! A rule's name, default severity and page.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;

use serde::{Deserialize, Deserializer, de};

use super::{
    ChainContext, DocumentContext, Finding, ManifestContext, NeedContext, RULES, SourceContext,
};
use crate::config::Severity;
use crate::text;

#[derive(Clone, Copy)]
pub struct Rule(pub(super) &'static Definition);

pub(super) struct Definition {
    pub name: &'static str,
    pub severity: Severity,
    /// The rule's source file, whose opening comment is its page.
    pub source: &'static str,
    pub check: Check,
}

#[derive(Clone, Copy)]
pub(super) enum Check {
    /// Runs on each source file that is not a test.
    Product(fn(&SourceContext, &mut Vec<Finding>)),
    AnySource(fn(&SourceContext, &mut Vec<Finding>)),
    Document(fn(&DocumentContext, &mut Vec<Finding>)),
    Need(fn(&NeedContext, &mut Vec<Finding>)),
    /// Runs on the manifest and on each source file, even where there are no requirements.
    Manifest(fn(&ManifestContext, &mut Vec<Finding>)),
    /// Runs on each file, where the config has a chain.
    Chain(fn(&ChainContext, &mut Vec<Finding>)),
    /// The engine calls it at a step of its own.
    Step,
}

impl Rule {
    /// The error suggests the nearest name.
    pub fn named(name: &str) -> Result<Self, String> {
        RULES.iter().copied().find(|rule| rule.name() == name).ok_or_else(|| {
            match text::nearest(name, RULES.iter().map(|rule| rule.name())) {
                Some(nearest) => format!("there is no rule `{name}`; did you mean `{nearest}`?"),
                None => format!("there is no rule `{name}`; `reqlens explain` lists them"),
            }
        })
    }

    pub fn name(self) -> &'static str {
        self.0.name
    }

    pub fn default_severity(self) -> Severity {
        self.0.severity
    }

    /// The first paragraph of its page, on one line.
    pub fn summary(self) -> String {
        self.page_lines().take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
    }

    /// In Markdown.
    pub fn page(self) -> String {
        let body: Vec<&str> = self.page_lines().collect();
        format!(
            "## {self}\n\nDefault severity: `{}`.\n\n{}\n",
            self.0.severity.name(),
            body.join("\n")
        )
    }

    fn page_lines(self) -> impl Iterator<Item = &'static str> {
        self.0
            .source
            .lines()
            .map_while(|line| line.strip_prefix("//!"))
            .map(|line| line.strip_prefix(' ').unwrap_or(line))
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Rule {}

impl PartialOrd for Rule {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Rule {
    fn cmp(&self, other: &Self) -> Ordering {
        self.name().cmp(other.name())
    }
}

impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::named(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

impl schemars::JsonSchema for Rule {
    fn schema_name() -> Cow<'static, str> {
        "Rule".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let names: Vec<&str> = RULES.iter().map(|rule| rule.name()).collect();
        schemars::json_schema!({ "type": "string", "enum": names })
    }
}
