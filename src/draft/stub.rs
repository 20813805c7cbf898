//! The text of a stub.

use anyhow::{Result, bail};

use super::gap::Topic;
use super::style::Style;
use crate::catalogue::PLACEHOLDER;
use crate::config::Markup;
use crate::text;

const WIDTH: usize = 76;

/// With LF line ends, and one at its end.
pub(super) fn render(style: &Style, topic: &Topic, id: &str) -> Result<String> {
    let component = topic.component.join(" ");
    let title = title(topic, &component);
    let literal = |code: &str| literal(style.markup, code);
    let (sentence, prompt) = &sentence(style.markup, topic);
    let check = match &style.guessed[..] {
        [] => String::new(),
        names => format!(
            "; check {}",
            names.iter().map(|name| literal(name)).collect::<Vec<_>>().join(", ")
        ),
    };
    let elsewhere = match topic.other_sites {
        0 => String::new(),
        count => format!("; cover {} in the file", text::counted(count, "other raise")),
    };
    let placeholder = format!("{PLACEHOLDER}: {prompt}{elsewhere}{check}.");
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
        return fill(template, &values);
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
    lines.extend(wrapped(sentence));
    // On a line of its own, so that one selection takes it all.
    lines.push(placeholder);
    let (kind, fence) = (&style.kind, &style.fence);
    Ok(match style.markup {
        Markup::Rst => format!(".. {kind}:: {title}\n{}", indented(&lines, &style.indent)),
        Markup::Myst => format!("{fence}{{{kind}}} {title}\n{}{fence}\n", indented(&lines, "")),
    })
}

/// The requirement as far as the code tells it, and what is left to say.
pub(super) fn sentence(markup: Markup, topic: &Topic) -> (String, &'static str) {
    let component = topic.component.join(" ");
    let literal = |code: &str| literal(markup, code);
    let (claim, prompt) = match (topic.exception, topic.symbol) {
        (Some(class), _) if topic.condition.is_some() => {
            (format!("signal {}", literal(class)), "say this in the caller's terms")
        }
        (Some(class), _) => (format!("signal {} when", literal(class)), "state the condition"),
        (None, Some(symbol)) => (
            format!("provide {}, which", literal(&symbol.replace(".__init__", ""))),
            "say what it does for its caller",
        ),
        (None, None) => (String::new(), "say what it does for its callers"),
    };
    let sentence = format!(
        "The {component} component shall {claim}{}",
        condition(markup, topic).unwrap_or_default()
    );
    (sentence.trim_end().to_owned(), prompt)
}

/// " when `token.expired` is true."
pub(super) fn condition(markup: Markup, topic: &Topic) -> Option<String> {
    Some(format!(" when {}.", topic.condition.as_ref()?.clause(|code| literal(markup, code))))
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

pub(super) fn literal(markup: Markup, code: &str) -> String {
    match markup {
        Markup::Rst => format!("``{code}``"),
        Markup::Myst => format!("`{code}`"),
    }
}

pub(super) fn indented(lines: &[String], indent: &str) -> String {
    lines
        .iter()
        .map(|line| if line.is_empty() { "\n".to_owned() } else { format!("{indent}{line}\n") })
        .collect()
}

/// Never breaks inside literal text.
pub(super) fn wrapped(sentence: &str) -> Vec<String> {
    let mut in_literal = false;
    let mut previous = ' ';
    let words = sentence.split(|c| {
        in_literal ^= c == '`' && previous != '`';
        previous = c;
        c == ' ' && !in_literal
    });
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        match lines.last_mut().filter(|line| line.len() + word.len() < WIDTH) {
            Some(line) => *line = format!("{line} {word}"),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}

/// Only letters and digits, since a title can neither escape markup nor, in MyST, hold a backtick.
pub(super) fn title(topic: &Topic, component: &str) -> String {
    let plain = |name: &str| {
        if name.chars().all(char::is_alphanumeric) {
            name.to_owned()
        } else {
            text::words_of(name).join(" ")
        }
    };
    let title = match (topic.exception, topic.symbol) {
        (Some(class), _) => format!("{component} signals {}", plain(class)),
        (None, Some(symbol)) => match symbol.rsplit_once('.') {
            Some((class, "__init__")) => format!("{} construction", plain(class)),
            Some((class, name)) => format!("{} provides {}", plain(class), plain(name)),
            None => format!("{component} provides {}", plain(symbol)),
        },
        (None, None) => format!("{component} behaviour"),
    };
    let mut letters = title.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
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
