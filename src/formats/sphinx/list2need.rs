//! The items of a `list2need` directive, each as the directive that it stands for.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::directive::{Directive, joined, trimmed};
use crate::model::Field;
use crate::text;

pub struct Item<'a> {
    pub directive: Directive,
    /// Its ID, if it states one.
    pub id: Option<&'a str>,
    /// Without the ID, and untrimmed, as a generated ID is made from it.
    pub title: String,
    /// The type of link that leads from the item above down to it, and that item's index.
    pub linked_from: Option<(&'a str, usize)>,
}

pub fn items<'a>(text: &'a str, list: &Directive) -> Vec<Item<'a>> {
    static ID: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"\(([^"'=\n]+)?\)"#).expect("valid pattern"));
    static OPTIONS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\(\(.*\)\)").expect("valid pattern"));
    static OPTION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"([^=,\s(]+)=["']([^"]*)["']"#).expect("valid pattern"));
    let listed = |name| {
        list.value(text, name)
            .into_iter()
            .flat_map(|it| it.split(','))
            .map(str::trim)
            .collect::<Vec<_>>()
    };
    let (types, links_down) = (listed("types"), listed("links-down"));
    let delimiter = list.value(text, "delimiter").unwrap_or(".");
    let start = text::line_start(text, list.body.start());
    let margin = list.body.start() - start;
    let (mut items, mut last_of_level): (Vec<Item>, Vec<usize>) = Default::default();
    for line in text::lines(&text[start..list.body.end()]) {
        let Some(item) = line.trim_start().strip_prefix('*').map(str::trim) else {
            if let Some(Item { directive, .. }) =
                items.last_mut().filter(|_| !line.trim().is_empty())
            {
                directive.content += &format!("\n{}", line.trim());
                directive.range = joined(directive.range, trimmed(text, line));
            }
            continue;
        };
        let level = text::indentation(line).len().saturating_sub(margin) / 2;
        let Some(&kind) = types.get(level) else { continue };
        let (title, content) = item.split_once(delimiter).unwrap_or((item, &item[item.len()..]));
        let options = OPTIONS.find(item).map_or("", |options| options.as_str());
        let field = |option: Captures<'a>| {
            Some(Field::new(text, option.get(1)?.as_str(), option.get(2)?.as_str()))
        };
        let directive = Directive {
            name: kind.into(),
            range: trimmed(text, line),
            title: trimmed(text, title),
            fields: OPTION.captures_iter(options).filter_map(field).collect(),
            body: trimmed(text, content),
            content: OPTIONS.replace(content, "").trim().to_owned(),
            outer_end: list.outer_end,
            depth: list.depth + 1,
            ..Directive::default()
        };
        last_of_level.truncate(level);
        let linked_from = level
            .checked_sub(1)
            .and_then(|above| Some((*links_down.get(above)?, *last_of_level.get(above)?)));
        last_of_level.push(items.len());
        let id = ID.captures(title).and_then(|id| Some(id.get(1)?.as_str()));
        items.push(Item {
            directive,
            id,
            title: ID.replace_all(title, "").into_owned(),
            linked_from,
        });
    }
    items
}
