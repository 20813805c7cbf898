//! The text of a stub.

use anyhow::{Result, bail};

use super::style::Style;
use crate::config::Markup;
use crate::formats::drafting;
use crate::model::{PLACEHOLDER, Topic};
use crate::text;

/// With LF line ends, and one at its end.
pub(super) fn render(style: &Style, topic: &Topic, id: &str) -> Result<String> {
    let component = topic.component.join(" ");
    let title = drafting::title(topic);
    let literal = |code: &str| drafting::literal(style.markup, code);
    let (sentence, prompt) = &drafting::sentence(style.markup, topic);
    let elsewhere = match topic.other_sites {
        0 => String::new(),
        count => format!("; cover {} in the file", text::counted(count, "other raise")),
    };
    let placeholder = format!("{PLACEHOLDER}: {prompt}{elsewhere}.");
    // Each guess has a placeholder of its own, so that writing the text makes none of them final.
    let confirm = |name: &String| {
        format!(
            "{PLACEHOLDER}: {} is a guess; correct or confirm it, then delete this line.",
            literal(name)
        )
    };
    if let Some(template) = style.template {
        let clause = topic.condition.as_ref().map(|condition| condition.clause(literal));
        let values = [
            ("id", id),
            ("type", &style.kind),
            ("title", &title),
            ("status", style.status.as_deref().unwrap_or_default()),
            ("source_doc", style.source_doc.as_deref().unwrap_or_default()),
            ("component", &component),
            ("exception", topic.exception.unwrap_or_default()),
            ("condition", clause.as_deref().unwrap_or_default()),
            ("symbol", topic.symbol.unwrap_or_default()),
            ("text", sentence),
            ("placeholder", &placeholder),
        ];
        let filled = fill(template, &values)?;
        let is_guess_in_it =
            template.contains("{status}") && style.guessed.iter().any(|name| name == "status");
        let line = filled.lines().find(|line| line.contains(&placeholder)).unwrap_or_default();
        let confirmation =
            format!("{line}\n\n{}{}", text::indentation(line), confirm(&"status".to_owned()));
        return Ok(if is_guess_in_it { filled.replacen(line, &confirmation, 1) } else { filled });
    }
    let own = [
        ("id", Some(id)),
        ("status", style.status.as_deref()),
        ("source_doc", style.source_doc.as_deref()),
    ];
    let own = own.into_iter().filter_map(|(name, value)| Some((name, value?)));
    let fields =
        own.chain(style.fields.iter().map(|(name, value)| (name.as_str(), value.as_str())));
    let mut lines: Vec<String> =
        fields.map(|(name, value)| option(style.markup, name, value)).collect();
    lines.push(String::new());
    lines.extend(drafting::wrapped(sentence));
    // On a line of its own, so that one selection takes it all.
    lines.push(placeholder);
    lines.extend(style.guessed.iter().flat_map(|name| [String::new(), confirm(name)]));
    let (kind, fence) = (&style.kind, &style.fence);
    Ok(match style.markup {
        Markup::Rst => {
            format!(".. {kind}:: {title}\n{}", drafting::indented(&lines, &style.indent))
        }
        Markup::Myst => {
            format!("{fence}{{{kind}}} {title}\n{}{fence}\n", drafting::indented(&lines, ""))
        }
    })
}

/// MyST reads an option's value as YAML.
fn option(markup: Markup, name: &str, value: &str) -> String {
    let is_yaml = value.contains(": ")
        || value.contains(" #")
        || value.starts_with(['#', '|', '>', '"', '\'']);
    match markup {
        Markup::Myst if is_yaml => format!(":{name}: {}", serde_json::Value::from(value)),
        _ => format!(":{name}: {value}"),
    }
}

fn fill(template: &str, values: &[(&str, &str)]) -> Result<String> {
    if let Some(lacking) =
        ["{id}", "{placeholder}"].into_iter().find(|name| !template.contains(name))
    {
        bail!("`draft.template` needs `{lacking}` in it");
    }
    // One pass, so that a value is never taken for a name.
    let mut parts = template.trim_matches(['\r', '\n']).split('{');
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let known = part
            .split_once('}')
            .and_then(|(name, rest)| Some((values.iter().find(|value| value.0 == name)?.1, rest)));
        let (value, rest) = known.unwrap_or(("{", part));
        filled.extend([value, rest]);
    }
    Ok(text::lines(&filled).flat_map(|line| [line.trim_end(), "\n"]).collect())
}
