//! `--format github`: workflow commands, which GitHub Actions shows as annotations.

use std::io::{self, Write};

use super::{Entry, Report};
use crate::config::Severity;

/// `prefix` is the root's path in the repository, with its final `/`.
pub fn write(report: &Report, prefix: &str, out: &mut impl Write) -> io::Result<()> {
    for entry @ &Entry { finding, line, column, end_line, end_column, .. } in &report.entries {
        let level = match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info | Severity::Hint | Severity::Off => "notice",
        };
        let file =
            data(&format!("{prefix}{}", finding.path)).replace(':', "%3A").replace(',', "%2C");
        // GitHub takes columns only within one line.
        let columns = if line == end_line {
            format!(",col={column},endColumn={end_column}")
        } else {
            String::new()
        };
        let message = data(&format!("{}\nhelp: {}", finding.message, entry.help()));
        writeln!(
            out,
            "::{level} title=reqlens ({}),file={file},line={line},endLine={end_line}{columns}::{message}",
            finding.rule
        )?;
    }
    // The prefix keeps a name in the summary from being taken for a command.
    writeln!(out, "reqlens: {}", crate::text::one_line(&super::text::summary(&report.summary)))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
