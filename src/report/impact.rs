//! `impact` for a terminal, and for a pull request's comment.

use crate::matrix::Symbol;
use crate::model::Requirement;
use crate::query::impact::{Code, Edit, Impact, Touched};
use crate::text::markdown::escaped;
use crate::text::{counted, one_line, printable};

/// GitHub takes a comment of up to 65,536 characters.
const MAX_COMMENT_BYTES: usize = 60_000;
const MAX_PLACES: usize = 6;

/// A line, and the lines below it.
type Item = (String, Vec<String>);

struct Style {
    prose: fn(&str) -> String,
    code: fn(&str) -> String,
    diff: fn(&Requirement, &Requirement) -> String,
}

pub fn text(impact: &Impact) -> String {
    let diff = |old: &Requirement, new: &Requirement| {
        new.word_diff(old, str::to_owned, |it| format!("[-{it}-]"), |it| format!("{{+{it}+}}"))
    };
    let mut page = printable(&summary(impact)) + "\n";
    for (heading, items) in sections(impact, &Style { prose: one_line, code: one_line, diff }) {
        page += &format!("\n{heading}\n");
        for (line, below) in items {
            page += &format!("  {}\n", printable(&line));
            page.extend(below.iter().map(|line| format!("      {}\n", printable(line))));
        }
    }
    page
}

pub fn markdown(impact: &Impact) -> String {
    let style = Style {
        prose: |it| escaped(&one_line(it)),
        code: crate::text::markdown::code,
        diff: |old, new| new.markdown_diff(old),
    };
    let sections = sections(impact, &style);
    let (mut page, count) =
        (format!("## Requirements impact\n\n{}\n", escaped(&summary(impact))), sections.len());
    for (index, (heading, items)) in sections.into_iter().enumerate() {
        page += &format!("\n### {heading}\n\n");
        let limit = page.len() + MAX_COMMENT_BYTES.saturating_sub(page.len()) / (count - index);
        for (shown, (line, below)) in items.iter().enumerate() {
            let item = format!(
                "- {line}\n{}",
                below.iter().map(|line| format!("  - {line}\n")).collect::<String>()
            );
            if page.len() + item.len() > limit {
                page +=
                    &format!("- and {} more; `reqlens impact` lists them\n", items.len() - shown);
                break;
            }
            page += &item;
        }
    }
    page
}

fn summary(impact: &Impact) -> String {
    let count = |change| impact.requirements.iter().filter(|it| it.change == change).count();
    format!(
        "Since {} ({:.12}): {} changed, {} added, {} removed; {} with changed code or tests; {} linked to nothing.",
        impact.base.reference,
        impact.base.commit,
        counted(count(Edit::Changed), "requirement"),
        count(Edit::Added),
        count(Edit::Removed),
        count(Edit::None),
        counted(impact.unlinked.len(), "changed place"),
    )
}

/// None is empty.
fn sections(impact: &Impact, style: &Style) -> Vec<(&'static str, Vec<Item>)> {
    let of = |change| {
        impact
            .requirements
            .iter()
            .filter(|it| it.change == change)
            .map(|it| item(it, style))
            .collect::<Vec<_>>()
    };
    let unlinked = impact.unlinked.chunk_by(|a, b| a.path == b.path).map(|all| {
        let symbols =
            all.iter().filter(|it| !it.symbol.is_empty()).map(|it| (style.code)(&it.symbol));
        (
            format!(
                "{} {}",
                (style.code)(&format!("{}:{}", all[0].path, all[0].line)),
                crate::text::listed(symbols, MAX_PLACES)
            )
            .trim_end()
            .to_owned(),
            Vec::new(),
        )
    });
    let all = [
        ("Changed requirements", of(Edit::Changed)),
        ("Added requirements", of(Edit::Added)),
        ("Removed requirements", of(Edit::Removed)),
        ("Requirements whose code or tests changed", of(Edit::None)),
        (
            "Specs that changed with no linked code",
            impact.specs_without_code.iter().map(|it| ((style.code)(it), Vec::new())).collect(),
        ),
        ("Changed code that is linked to nothing", unlinked.collect()),
    ];
    all.into_iter().filter(|(_, items)| !items.is_empty()).collect()
}

fn item(touched: &Touched, style: &Style) -> Item {
    let Touched { row, changed, change, .. } = touched;
    let name =
        [row.spec.unwrap_or_default(), if row.requirement.has_id { row.id } else { "" }].join(" ");
    let place = |path: &str, line: usize, symbol: &str| {
        (style.code)(&if symbol.is_empty() {
            path.to_owned()
        } else {
            format!("{path}:{line} {symbol}")
        })
    };
    let listed = |label: &str, places: Vec<String>| {
        (!places.is_empty())
            .then(|| format!("{label}: {}", crate::text::listed(places, MAX_PLACES)))
    };
    let of_changed = |is_it: fn(&Code) -> bool| {
        changed
            .iter()
            .filter(|it| is_it(it))
            .map(|it| place(&it.path, it.line, &it.symbol))
            .collect()
    };
    let is_unchanged = |it: &&Symbol| {
        *change != Edit::None
            && changed.iter().all(|code| (&code.path, &code.symbol) != (&it.path, &it.symbol))
    };
    let unchanged = |all: Vec<&Symbol>| {
        all.into_iter()
            .filter(is_unchanged)
            .map(|it| place(&it.path, it.line, &it.symbol))
            .collect()
    };
    let has_no_code = *change != Edit::Removed
        && *change != Edit::None
        && row.symbols.is_empty()
        && row.children.is_empty();
    let below = [
        touched.wordings.map(|(old, new)| (style.diff)(old, new)),
        listed("Changed code", of_changed(|it| !it.is_test && !it.is_gone)),
        listed("Changed tests", of_changed(|it| it.is_test && !it.is_gone)),
        listed("Gone", of_changed(|it| it.is_gone)),
        listed("Unchanged code", unchanged(row.symbols.iter().collect())),
        listed("Unchanged tests", unchanged(row.tests.iter().map(|it| &it.place).collect())),
        has_no_code.then(|| "No code is linked to it".to_owned()),
        (touched.suspect > 0).then(|| counted(touched.suspect, "suspect link")),
    ];
    (
        format!("{} {}", (style.code)(name.trim()), (style.prose)(row.title)),
        below.into_iter().flatten().chain(row.evidence()).collect(),
    )
}
