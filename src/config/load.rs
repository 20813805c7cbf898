//! Finding and reading the config file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;

use super::Config;
use crate::text::{self, Columns, Text};

pub const FILE_NAME: &str = "reqlens.toml";

/// What the command line or the editor's settings say. Paths are absolute.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides {
    pub config: Option<PathBuf>,
    pub needs: Option<PathBuf>,
    /// Turns the conformance preset on, unless the config says.
    pub for_scan: bool,
    pub no_cache: bool,
}

/// The nearest folder from `start` upward with a config, else the git root.
pub fn root_above(start: &Path) -> Option<&Path> {
    configured_root(start).or_else(|| git_root(start))
}

/// A config above the repository belongs to another project, and a draft must not be written
/// there. A submodule, whose `.git` is a file, is part of the repository around it.
pub fn configured_root(start: &Path) -> Option<&Path> {
    let ends_search = |folder: &&Path| config_in(folder).is_some() || folder.join(".git").is_dir();
    start.ancestors().find(ends_search).filter(|folder| config_in(folder).is_some())
}

pub fn git_root(start: &Path) -> Option<&Path> {
    start.ancestors().find(|folder| folder.join(".git").exists())
}

pub fn config_in(folder: &Path) -> Option<PathBuf> {
    let own = folder.join(FILE_NAME);
    if own.exists() && !own.is_dir() {
        return Some(own);
    }
    let shared = folder.join("pyproject.toml");
    let content = text::read(&shared).ok().filter(|content| content.contains("reqlens"))?;
    let has_table = match content.parse::<toml::Table>() {
        Ok(table) => table.get("tool").is_some_and(|tool| tool.get("reqlens").is_some()),
        // Claim a broken file that was meant for us, so that its error is shown.
        Err(_) => content.contains("tool.reqlens"),
    };
    has_table.then_some(shared)
}

pub fn load(root: &Path, overrides: &Overrides) -> Result<Config> {
    let mut config = read(root, overrides)?;
    config.conformance.preset.get_or_insert(overrides.for_scan);
    Ok(config)
}

pub fn file_of(root: &Path, overrides: &Overrides) -> Option<PathBuf> {
    overrides.config.clone().or_else(|| config_in(root))
}

fn read(root: &Path, overrides: &Overrides) -> Result<Config> {
    let Some(path) = file_of(root, overrides) else {
        return Ok(Config::default());
    };
    let name = path.strip_prefix(root).unwrap_or(&path).display();
    let content =
        text::read(&path).with_context(|| format!("cannot read the config file {name}"))?;
    parse(&path, &content).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let at = Text::new(content).position(offset, Columns::Chars);
        anyhow!("{name}:{}:{}: {}", at.line + 1, at.column + 1, explain(error.message()))
    })
}

pub fn parse(path: &Path, content: &str) -> Result<Config, toml::de::Error> {
    if path.ends_with("pyproject.toml") {
        toml::from_str::<PyProject>(content).map(|project| project.tool.reqlens)
    } else {
        toml::from_str(content)
    }
}

#[derive(Deserialize)]
struct PyProject {
    #[serde(default)]
    tool: Tool,
}

#[derive(Default, Deserialize)]
struct Tool {
    #[serde(default)]
    reqlens: Config,
}

/// Turns serde's "unknown field `a`, expected one of `b`, `c`" into a suggestion.
fn explain(message: &str) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    if message == "missing field `reason`" {
        return "this exemption has no reason\nhelp: add `reason = \"…\"`, saying why the gap is meant".into();
    }
    let (Some(typed), true) = (names.next(), message.starts_with("unknown ")) else {
        return format!("{message}\nhelp: `reqlens schema` prints every key and its type");
    };
    let known: Vec<&str> = names.collect();
    let noun = if message.starts_with("unknown variant") { "value" } else { "key" };
    let likeness = |name: &str| strsim::jaro_winkler(typed, name);
    let closest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let advice = closest.map(|name| format!("did you mean `{name}`? ")).unwrap_or_default();
    format!("unknown {noun} `{typed}`\nhelp: {advice}Known here: {}", known.join(", "))
}
