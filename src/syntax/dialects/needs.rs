//! Needs that are written in comments. An implementation or a test among them is a link from the
//! code that it stands on to the needs that it links to.

use std::sync::LazyLock;

use regex::Regex;

use super::Tag;
use super::passage::{Line, Passage};

/// sphinx-codelinks' `@title, IMPL_1, impl, [REQ_1, REQ_2]`.
pub(super) fn one_line(passage: &Passage) -> Vec<Tag> {
    static NEED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^@(?:\\,|[^,])+,\s*([\w.-]+)\s*,(?:\s*([\w-]+)\s*,)?\s*\[(.*)\]$")
            .expect("valid pattern")
    });
    let need = |line: &Line| {
        let found = NEED.captures(line.content)?;
        let (id, kind) =
            (found.get(1)?.as_str(), found.get(2).map_or("impl", |kind| kind.as_str()));
        Some(links(passage, line, kind, id, ids(found.get(3)?.as_str()).collect()))
    };
    passage.lines.iter().filter_map(need).flatten().collect()
}

/// `.. impl:: Title` and its options, in a docstring or between `@rst` and `@endrst`.
pub(super) fn directives(passage: &Passage) -> Vec<Tag> {
    let mut tags = Vec::new();
    for (index, line) in passage.lines.iter().enumerate() {
        let directive = line.content.trim_start_matches("@rst").trim_start().strip_prefix(".. ");
        let Some((kind, _)) = directive.and_then(|rest| rest.split_once("::")) else { continue };
        let (mut id, mut targets, mut name, mut above) = (None, Vec::new(), "", line);
        for option in &passage.lines[index + 1..] {
            let value = match option.content.strip_prefix(':').and_then(|rest| rest.split_once(':'))
            {
                Some((own, value)) => {
                    name = own;
                    value
                }
                None if above.content.ends_with(',')
                    || name.is_empty() && !option.content.starts_with(".. ") =>
                {
                    option.content
                }
                None => break,
            };
            if name == "id" {
                id = Some(value.trim());
            } else if passage.file.config.links.points_at_parent(name) {
                targets.extend(ids(value));
            }
            above = option;
        }
        tags.extend(
            id.into_iter().flat_map(|id| links(passage, line, kind.trim(), id, targets.clone())),
        );
    }
    tags
}

fn ids(list: &str) -> impl Iterator<Item = &str> {
    let is_id = |id: &&str| id.starts_with(char::is_alphanumeric) && !id.contains([' ', '{']);
    list.split([',', ';']).map(|id| id.trim().trim_matches(['"', '\''])).filter(is_id)
}

/// Any other need is a requirement, which the code that it stands on implements.
fn links(passage: &Passage, line: &Line, kind: &str, id: &str, targets: Vec<&str>) -> Vec<Tag> {
    let own = Tag { is_implied: true, ..passage.file.tag(id, line.comment) };
    let is_test =
        kind.split(['_', '-']).any(|word| matches!(word, "test" | "tc" | "testcase" | "unittest"));
    if !is_test && !kind.starts_with("impl") {
        return vec![own];
    }
    let link = |target: &str| {
        let tag = passage.file.tag(target, line.comment);
        Tag { verifies: tag.verifies || is_test, defines: Some(id.into()), ..tag }
    };
    let definition = Tag { verifies: own.verifies || is_test, defines: Some(id.into()), ..own };
    std::iter::once(definition).chain(targets.into_iter().map(link)).collect()
}
