//! What a person sees in a terminal: the worst findings, and what to do next.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use super::{Entry, Report};
use crate::config::Severity;
use crate::query::check::Coverage;
use crate::query::init::OLD_DEBT;
use crate::text::{WorkspacePath, counted, printable};

/// Up to this many findings are each shown with their line of source.
const MOST_IN_FULL: usize = 5;
/// The lines that all groups share, headings included.
const LINES: usize = 38;
const FOLDERS: usize = 3;

/// The findings of one rule.
struct Group<'a> {
    severity: Severity,
    rule: &'static str,
    entries: Vec<&'a Entry<'a>>,
}

pub fn write(
    report: &Report,
    coverage: &Coverage,
    styled: bool,
    out: &mut impl Write,
) -> io::Result<()> {
    let (serious, minor): (Vec<_>, Vec<_>) =
        groups(report).into_iter().partition(|it| it.severity >= Severity::Warning);
    let entries: Vec<_> = serious.iter().flat_map(|group| group.entries.iter().copied()).collect();
    if entries.len() <= MOST_IN_FULL {
        super::text::write_findings(&entries, styled, out)?;
    } else {
        let mut left = LINES;
        for (index, group) in serious.iter().enumerate() {
            let share = (left / (serious.len() - index)).saturating_sub(3).max(1);
            left = left.saturating_sub(write_group(group, share, styled, out)?);
        }
    }
    if !minor.is_empty() {
        let counts = minor.iter().map(|group| format!("{} {}", group.entries.len(), group.rule));
        writeln!(
            out,
            "Not listed: {}. `--show hint` lists them.",
            counts.collect::<Vec<_>>().join(", ")
        )?;
    }
    writeln!(out, "{}", super::text::summary(&report.summary))?;
    let Coverage { requirements, traced, tested, files, cited } = *coverage;
    if requirements > 0 {
        writeln!(
            out,
            "Coverage: {traced} of {} traced, {tested} tested; {cited} of {} cited.",
            counted(requirements, "requirement"),
            counted(files, "file")
        )?;
    }
    if entries.len() > MOST_IN_FULL {
        writeln!(out, "Most gaps: {}.", printable(&worst_folders(&entries)))?;
    }
    next_step(report, &entries).map_or(Ok(()), |step| writeln!(out, "Next: {}", printable(&step)))
}

pub fn statistics(report: &Report, out: &mut impl Write) -> io::Result<()> {
    for Group { severity, rule, entries } in groups(report) {
        writeln!(out, "{:>7}  {:<7}  {rule}", entries.len(), severity.name())?;
    }
    writeln!(out, "{}", super::text::summary(&report.summary))
}

/// The most severe first. Of one severity the rarer rule leads, since it says more.
fn groups<'a>(report: &'a Report) -> Vec<Group<'a>> {
    let mut by_rule = BTreeMap::<_, Vec<_>>::new();
    for entry in &report.entries {
        by_rule.entry((entry.finding.severity, entry.finding.rule.name())).or_default().push(entry);
    }
    let mut groups: Vec<_> = by_rule
        .into_iter()
        .map(|((severity, rule), entries)| Group { severity, rule, entries })
        .collect();
    groups.sort_by_key(|group| (Reverse(group.severity), group.entries.len()));
    groups
}

/// Findings that say the same are one line. Returns how many lines it wrote.
fn write_group(
    group: &Group,
    most: usize,
    styled: bool,
    out: &mut impl Write,
) -> io::Result<usize> {
    let mut by_message = BTreeMap::<&str, Vec<&Entry>>::new();
    group
        .entries
        .iter()
        .for_each(|&entry| by_message.entry(&entry.finding.message).or_default().push(entry));
    let mut alike: Vec<_> = by_message.into_values().collect();
    let size = |entry: &Entry| entry.source.as_ref().map_or(0, |source| source.len());
    alike.sort_by_key(|it| (Reverse(it.len()), Reverse(size(it[0]))));
    let colour = if group.severity == Severity::Error { AnsiColor::Red } else { AnsiColor::Yellow };
    let style = if styled { colour.on_default().bold() } else { Style::new() };
    writeln!(
        out,
        "{style}{}[{}]{style:#}: {}",
        group.severity.name(),
        group.rule,
        counted(group.entries.len(), "finding")
    )?;
    for same in alike.iter().take(most) {
        let Entry { finding, line, column, .. } = same[0];
        let others =
            if same.len() > 1 { format!(" ({} places)", same.len()) } else { String::new() };
        let message = finding.message.replace(&format!("`{}`", finding.path), "this file");
        writeln!(
            out,
            "  {}",
            printable(&format!("{}:{line}:{column}  {message}{others}", finding.path))
        )?;
    }
    let rest: usize = alike.iter().skip(most).map(Vec::len).sum();
    if rest > 0 {
        writeln!(out, "  and {rest} more; `--show {}` lists them", group.severity.name())?;
    }
    writeln!(out)?;
    Ok(2 + alike.len().min(most) + usize::from(rest > 0))
}

fn worst_folders(entries: &[&Entry]) -> String {
    let mut counts = BTreeMap::<WorkspacePath, usize>::new();
    entries.iter().for_each(|entry| *counts.entry(entry.finding.path.parent()).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|it| Reverse(it.1));
    let named = counts.iter().take(FOLDERS).map(|(folder, count)| {
        format!("{} ({count})", if folder.is_empty() { "." } else { folder })
    });
    named.collect::<Vec<_>>().join(", ")
}

fn next_step(report: &Report, worst_first: &[&Entry]) -> Option<String> {
    let first = worst_first.first()?;
    let has_old_debt = report.summary.warnings > OLD_DEBT && report.summary.base.is_none();
    Some(if has_old_debt && report.summary.errors == 0 {
        "gate only what is new, with `reqlens check --mode additions`".to_owned()
    } else {
        format!("at {}:{}, {}", first.finding.path, first.line, first.help())
    })
}
