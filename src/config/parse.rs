//! The text of a config file to a [`Config`], and the schema of that text.

use std::path::Path;

use serde::Deserialize;

use super::Config;
use crate::problem::Problem;
use crate::text::{self, Columns, Text};

pub const FILE_NAME: &str = "reqlens.toml";

/// `name` is the file as messages name it, and `rules` are the names that `[rules]` may use.
pub fn parse(name: &str, content: &str, rules: &[&str]) -> Result<Config, Problem> {
    let at = |offset: usize, Problem { message, help }| {
        let at = Text::new(content.to_owned()).position(offset, Columns::Chars);
        Problem { message: format!("{name}:{}:{}: {message}", at.line + 1, at.column + 1), help }
    };
    let config: Config = if Path::new(name).ends_with("pyproject.toml") {
        toml::from_str::<PyProject>(content).map(|project| project.tool.reqlens)
    } else {
        toml::from_str(content)
    }
    .map_err(|error| at(error.span().map_or(0, |span| span.start), explain(error.message())))?;
    for rule in config.rules.keys() {
        check_rule_name(rule.get_ref(), rules)
            .map_err(|message| at(rule.span().start, explain(&message)))?;
    }
    Ok(config)
}

/// The error suggests the nearest of `rules`.
pub fn check_rule_name(name: &str, rules: &[&str]) -> Result<(), String> {
    if rules.contains(&name) {
        return Ok(());
    }
    Err(match text::nearest(name, rules.iter().copied()) {
        Some(nearest) => format!("there is no rule `{name}`; did you mean `{nearest}`?"),
        None => format!("there is no rule `{name}`; `reqlens explain` lists them"),
    })
}

/// The JSON schema of `reqlens.toml`.
pub fn schema(rules: &[&str]) -> String {
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    let mut schema = generator.into_root_schema_for::<Config>().to_value();
    let table = &mut schema["properties"]["rules"];
    let severity = std::mem::replace(&mut table["additionalProperties"], false.into());
    table["properties"] = rules.iter().map(|&rule| (rule, severity.clone())).collect();
    format!("{schema:#}\n")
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
fn explain(message: &str) -> Problem {
    if message == "missing field `reason`" {
        return Problem::new(
            "this exemption has no reason",
            "add `reason = \"…\"`, saying why the gap is meant",
        );
    }
    let mut names = message.split('`').skip(1).step_by(2);
    let (Some(typed), true) = (names.next(), message.starts_with("unknown ")) else {
        return Problem::new(message, "`reqlens schema` prints every key and its type");
    };
    let known: Vec<&str> = names.collect();
    let noun = if message.starts_with("unknown variant") { "value" } else { "key" };
    let likeness = |name: &str| strsim::jaro_winkler(typed, name);
    let closest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let advice = closest.map(|name| format!("did you mean `{name}`? ")).unwrap_or_default();
    Problem::new(
        format!("unknown {noun} `{typed}`"),
        format!("{advice}Known here: {}", known.join(", ")),
    )
}
