//! `reqlens.toml`: its keys, their defaults, and finding the root that it belongs to.
//!
//! Knows the names of the rules, and nothing of findings.

mod conformance;
mod load;
mod patterns;
mod surface;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use conformance::{Conformance, ConformanceRule};
pub use load::{
    FILE_NAME, Overrides, config_in, configured_root, file_of, git_root, load, parse, root_above,
};
pub use patterns::{Globs, IdPattern, TagPattern};
pub use surface::{Exemption, Layer, LayerKind, Layers, Surface};

use crate::rules::Rule;

/// Settings for reqlens, in `reqlens.toml` or under `[tool.reqlens]` in `pyproject.toml`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "reqlens")]
pub struct Config {
    /// Source files to check, as globs from the root. Default: every supported file that is not
    /// ignored, vendored, generated or in a virtual environment.
    pub include: Option<Globs>,
    /// Source files and documents to leave out, as globs from the root.
    pub exclude: Globs,
    /// Test files, as globs from the root. Default: each language's conventions.
    pub tests: Option<Globs>,
    /// Whether the project's own error values count as raise sites in Rust and Go.
    pub error_values: bool,
    /// Which findings fail `check`, and stand out in the editor.
    pub mode: Mode,
    /// What `additions` compares against. Default: `origin/HEAD`.
    pub base: Option<String>,
    pub needs: Needs,
    pub markdown: Markdown,
    pub tags: Tags,
    pub draft: Draft,
    pub conformance: Conformance,
    pub api: Api,
    pub surface: Surface,
    /// A severity for each rule that should not have its default.
    pub rules: BTreeMap<Rule, Severity>,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Every finding counts; the verdict depends on the tree alone
    #[default]
    Full,
    /// Only findings that the merge base of the base and HEAD did not have
    Additions,
}

/// The Sphinx-Needs catalogue.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Needs {
    /// The built `needs.json`, from the root. Default: discovered.
    pub json: Option<String>,
    /// The need types that cover code. Default: all but test cases.
    pub types: Option<Vec<String>>,
    /// Needs with one of these statuses cover nothing. Default: rejected, invalid, obsolete.
    pub retired_statuses: Option<Vec<String>>,
}

impl Needs {
    pub fn retires(&self, status: &str) -> bool {
        let is_it = |retired: &str| retired.eq_ignore_ascii_case(status);
        match &self.retired_statuses {
            Some(statuses) => statuses.iter().any(|retired| is_it(retired)),
            None => ["rejected", "invalid", "obsolete"].into_iter().any(is_it),
        }
    }
}

/// Requirements in plain Markdown.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Markdown {
    /// The specs, as globs from the root. Default: `specs/**/spec.md`.
    pub paths: Option<Globs>,
    /// A regular expression for IDs that the default misses. It replaces the default.
    pub id_pattern: Option<IdPattern>,
}

impl Markdown {
    pub fn is_spec(&self, path: &str) -> bool {
        let by_default = || path.starts_with("specs/") && path.ends_with("/spec.md");
        Markup::of_extension(path.rsplit('.').next().unwrap_or_default()) == Some(Markup::Myst)
            && self.paths.as_ref().map_or_else(by_default, |paths| paths.matches(path))
    }
}

/// The public surface.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Api {
    /// The TypeScript and JavaScript files whose exports are public, as globs from the root.
    /// Default: found from each `package.json`.
    pub entry_points: Option<Globs>,
}

/// Tags in source code.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tags {
    /// Further tag dialects: regular expressions with a group named `id`.
    pub patterns: Vec<TagPattern>,
    /// Whether a tag on a class or a file also counts for the functions in it.
    pub inherit: bool,
}

/// Overrides for what drafts otherwise learn from the project.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Draft {
    /// The need type, as its directive is named.
    #[serde(rename = "type")]
    pub kind: Option<String>,
    /// The ID scheme. `{name}` and `{NAME}` stand for the source file's name, and `{n}`, `{nn}`,
    /// `{nnn}` and so on for a number of that width.
    pub id: Option<String>,
    /// The status. An empty string leaves it out.
    pub status: Option<String>,
    /// Further fields. An empty string leaves out one that would be copied from a neighbour.
    pub fields: BTreeMap<String, String>,
    /// The markup of a new page. A draft in an existing page follows that page.
    pub format: Option<Markup>,
    /// The indentation of a reStructuredText directive's content, in spaces.
    #[schemars(range(min = 1, max = 16))]
    pub indent: Option<u8>,
    /// Whether the project declares the `source_doc` field.
    pub source_doc: Option<bool>,
    /// The document that takes every draft, from the root.
    pub file: Option<String>,
    /// The whole text of a stub, with `{id}`, `{type}`, `{title}`, `{status}`, `{source_doc}`,
    /// `{component}`, `{exception}`, `{condition}`, `{symbol}`, `{text}` and `{placeholder}`.
    pub template: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Markup {
    Rst,
    Myst,
}

impl Markup {
    pub fn of_extension(extension: &str) -> Option<Self> {
        match extension {
            "rst" | "rest" | "inc" => Some(Self::Rst),
            "md" | "markdown" | "myst" => Some(Self::Myst),
            _ => None,
        }
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Off,
    Hint,
    Info,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Hint => "hint",
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// The JSON schema of `reqlens.toml`.
pub fn schema() -> String {
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    format!("{:#}\n", generator.into_root_schema_for::<Config>().as_value())
}
