//! `--format junit`: a case for each finding, which fails if the finding fails the check.

use std::io::{self, Write};

use rustc_hash::FxHashMap;

use super::Report;
use crate::config::Severity;

pub fn write(
    report: &Report,
    fails: impl Fn(Severity) -> bool,
    out: &mut impl Write,
) -> io::Result<()> {
    let failures = report.entries.iter().filter(|entry| fails(entry.finding.severity)).count();
    let (tests, skipped) = (report.entries.len() + 1, report.entries.len() - failures);
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(
        out,
        r#"<testsuites name="reqlens" tests="{tests}" failures="{failures}" errors="0">"#
    )?;
    writeln!(
        out,
        r#"  <testsuite name="reqlens" tests="{tests}" failures="{failures}" errors="0" skipped="{skipped}">"#
    )?;
    // A report without any case counts as broken in some services.
    let summary = escaped(&super::text::summary(&report.summary));
    writeln!(
        out,
        r#"    <testcase classname="reqlens" name="summary"><system-out>{summary}</system-out></testcase>"#
    )?;
    let mut seen = FxHashMap::<_, usize>::default();
    for entry in &report.entries {
        let finding = entry.finding;
        // GitLab drops a case whose name it has seen.
        let count = seen
            .entry((&finding.path, finding.rule.name(), entry.line, entry.column))
            .and_modify(|it| *it += 1)
            .or_insert(1);
        let repeat = if *count > 1 { format!(" ({count})") } else { String::new() };
        let (path, message, line, column) =
            (escaped(&finding.path), escaped(&finding.message), entry.line, entry.column);
        writeln!(
            out,
            r#"    <testcase classname="{path}" name="{} at {line}:{column}{repeat}" file="{path}" line="{line}">"#,
            finding.rule
        )?;
        match fails(finding.severity) {
            true => writeln!(
                out,
                r#"      <failure type="{}" message="{message}">{path}:{line}:{column}: {message}&#10;help: {}</failure>"#,
                finding.rule,
                escaped(&entry.help())
            )?,
            false => writeln!(
                out,
                r#"      <skipped message="{}: {message}"/>"#,
                finding.severity.name()
            )?,
        }
        writeln!(out, "    </testcase>")?;
    }
    writeln!(out, "  </testsuite>\n</testsuites>")
}

/// XML cannot hold most control characters in any form.
fn escaped(text: &str) -> String {
    let text = text
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\n', "&#10;");
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}
