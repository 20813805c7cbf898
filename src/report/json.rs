//! `--format json`. Programs depend on these names: add freely, rename nothing.

use std::io::{self, Write};

use serde::Serialize;

use super::{Entry, Report, Summary};
use crate::config::Severity;

#[derive(Serialize)]
struct Output<'a> {
    diagnostics: Vec<Diagnostic<'a>>,
    summary: &'a Summary,
}

#[derive(Serialize)]
struct Diagnostic<'a> {
    rule: &'static str,
    severity: Severity,
    path: &'a str,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
    subject: &'a str,
    message: &'a str,
    help: String,
}

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let diagnostics = report.entries.iter().map(diagnostic).collect();
    serde_json::to_writer_pretty(&mut *out, &Output { diagnostics, summary: &report.summary })?;
    writeln!(out)
}

fn diagnostic<'a>(entry: &'a Entry) -> Diagnostic<'a> {
    let &Entry { finding, line, column, end_line, end_column, .. } = entry;
    Diagnostic {
        rule: finding.rule.name(),
        severity: finding.severity,
        path: &finding.path,
        line,
        column,
        end_line,
        end_column,
        subject: &finding.subject,
        message: &finding.message,
        help: entry.help(),
    }
}
