//! The tasks of a `tasks.md`.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::blocks::{Block, BlockKind};
use crate::model::{Anchor, AnchorKind, Task, ids_in, implied_ids};
use crate::text::TextRange;

/// The block as a task, if it is a checkbox, a numbered item or a `Task N` heading.
pub fn task(block: &Block, text: &str) -> Option<Anchor> {
    let line = block.line.of(text);
    let checkbox = line.strip_prefix('[').and_then(|rest| {
        let (mark, rest) = rest.split_at_checked(1)?;
        Some((mark, rest.strip_prefix(']')?.trim_start()))
    });
    let line = checkbox.map_or(line, |(_, rest)| rest);
    let number = match block.kind {
        BlockKind::Heading(_) if line.trim_start_matches('*').starts_with(['T', 't']) => {
            number_in(line)
        }
        BlockKind::Item(1) => number_in(line).or_else(|| number_in(block.extent.of(text))),
        BlockKind::Item(_) if checkbox.is_some() => number_in(line),
        _ => None,
    };
    let is_checkbox = checkbox.is_some() && matches!(block.kind, BlockKind::Item(_));
    if number.is_none() && !is_checkbox {
        return None;
    }
    let whole = block.extent.of(text);
    let task = Task {
        number: number.map(Into::into),
        is_checkbox,
        is_done: checkbox.is_some_and(|(mark, _)| mark.eq_ignore_ascii_case("x")),
        names: named_requirements(whole),
        extent: block.extent,
    };
    Some(Anchor { kind: AnchorKind::Task(task), heading: line.into(), range: block.line })
}

fn number_in(line: &str) -> Option<&str> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^[*`]*(?:task[- ]?|T)?(\d+(?:\.\d+)*[a-z]?)(?:[.:)*`]|\s|$)")
            .expect("valid pattern")
    });
    Some(NUMBER.captures(line)?.get(1)?.as_str())
}

/// The IDs and `capability#anchor` references in a task, with `A-001..003` and `A-002/003` spelt out.
fn named_requirements(task: &str) -> Vec<Box<str>> {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"([\w-]+(?:/[\w-]+)*?)(?:/spec\.md)?#([\w-]+)").expect("valid pattern")
    });
    let name = |link: Captures| {
        // Capabilities can nest, so all of a path below `specs` is the name.
        let path = format!("/{}", &link[1]);
        let capability = path.rsplit_once("/specs/").map_or(&link[1], |(_, below)| below);
        format!("{capability}#{}", &link[2]).into()
    };
    let mut names: Vec<Box<str>> = Vec::new();
    if task.contains('#') {
        names.extend(LINK.captures_iter(task).map(name));
    }
    for id in ids_in(task).filter(|id| !task[..TextRange::within(task, id).start()].ends_with('#'))
    {
        let first = id.split('/').next().unwrap_or(id);
        names.push(first.into());
        let (implied, _) = implied_ids(first, &task[TextRange::within(task, first).end()..]);
        names.extend(implied.into_iter().map(Box::from));
    }
    names
}
