//! `--format sarif`: SARIF 2.1.0, for code-scanning services.

use std::cmp::Reverse;
use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::{Entry, Report};
use crate::config::Severity;
use crate::rules::RULES;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// GitHub refuses a run with more.
pub const MAX_RESULTS: usize = 25_000;

/// `prefix` leads from the top of the repository to the root.
pub fn write(report: &Report, prefix: &str, out: &mut impl Write) -> io::Result<()> {
    let rules = RULES.iter().map(|rule| {
        json!({
            "id": rule.name(),
            "shortDescription": { "text": rule.summary() },
            "fullDescription": { "text": rule.summary() },
            "help": { "text": rule.summary(), "markdown": rule.page() },
            "defaultConfiguration": { "level": level(rule.default_severity()) },
        })
    });
    let mut seen = FxHashMap::<_, usize>::default();
    let result = |entry: &Entry| {
        let finding = entry.finding;
        // No line number goes in, so that a finding keeps its fingerprint when lines move.
        let identity =
            [finding.rule.name(), &finding.path, &finding.subject, entry.symbol].join("\0");
        let occurrence = *seen.entry(identity.clone()).and_modify(|count| *count += 1).or_insert(1);
        let fingerprint = format!("{}:{occurrence}", sha1_smol::Sha1::from(identity).digest());
        json!({
            "ruleId": finding.rule.name(),
            "ruleIndex": RULES.iter().position(|&rule| rule == finding.rule),
            "level": level(finding.severity),
            "message": { "text": plain(&format!("{}; {}", finding.message, entry.help())) },
            "locations": [{ "physicalLocation": {
                "artifactLocation": { "uri": utf8_percent_encode(&format!("{prefix}{}", finding.path), ESCAPED).to_string(), "uriBaseId": "%SRCROOT%" },
                "region": { "startLine": entry.line, "startColumn": entry.column, "endLine": entry.end_line, "endColumn": entry.end_column },
            } }],
            // GitHub uses only the second.
            "partialFingerprints": { "reqlens/v1": fingerprint, "primaryLocationLineHash": fingerprint },
        })
    };
    let mut kept: Vec<_> = report.entries.iter().collect();
    if kept.len() > MAX_RESULTS {
        kept.sort_by_key(|entry| Reverse(entry.finding.severity));
        kept.truncate(MAX_RESULTS);
    }
    let run = json!({
        "tool": { "driver": { "name": "reqlens", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Value>() } },
        "columnKind": "unicodeCodePoints",
        "results": kept.into_iter().map(result).collect::<Value>(),
        "properties": report.summary,
    });
    writeln!(
        out,
        "{:#}",
        json!({ "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run] })
    )
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info | Severity::Hint | Severity::Off => "note",
    }
}

/// In a message, braces are placeholders and square brackets make links.
fn plain(message: &str) -> String {
    message.replace('{', "{{").replace('}', "}}").replace('[', r"\[").replace(']', r"\]")
}
