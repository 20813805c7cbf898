//! One thing that a rule reports.

use std::cmp::Ordering;
use std::sync::Arc;

use super::Rule;
use crate::catalogue::Requirement;
use crate::config::Severity;
use crate::text::{TextRange, WorkspacePath};
use crate::workspace::{Cover, Snapshot};

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    pub path: WorkspacePath,
    pub range: TextRange,
    pub subject: String,
    /// What is wrong.
    pub message: String,
    pub help: Help,
}

/// What to do about a finding.
#[derive(Clone, Debug)]
pub enum Help {
    /// Draft a requirement for it.
    Draft,
    /// Build the docs, since this need would clear it.
    Build(Arc<Requirement>),
    Text(String),
}

impl Finding {
    pub(super) fn new(
        rule: Rule,
        path: &WorkspacePath,
        range: TextRange,
        subject: &str,
        message: String,
        help: Help,
    ) -> Self {
        Self {
            rule,
            severity: rule.default_severity(),
            path: path.clone(),
            range,
            subject: subject.to_owned(),
            message,
            help,
        }
    }

    /// The unit or the requirement that it stands in, or nothing.
    pub fn symbol<'a>(&self, snapshot: &'a Snapshot) -> &'a str {
        let at = self.range.start();
        let in_code = || {
            snapshot
                .facts(&self.path)
                .and_then(|facts| Some(&*facts.units[facts.unit_id_at(at)?].symbol))
        };
        let in_document = || Some(&*snapshot.document(&self.path)?.need_at(at)?.id);
        // A finding about the whole file is in no unit, whatever its first line holds.
        in_code()
            .or_else(in_document)
            .filter(|_| *self.subject != *self.path && self.rule != super::FORBIDDEN_PATTERN)
            .unwrap_or_default()
    }

    /// `line` is that of the finding, from 1.
    pub fn help_text(&self, line: usize) -> String {
        match &self.help {
            Help::Draft if self.path.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c)) => {
                format!("draft one with `reqlens draft {}:{line}`", self.path)
            }
            Help::Draft => format!(
                "draft one with `reqlens draft '{}:{line}'`",
                self.path.replace('\'', r"'\''")
            ),
            Help::Build(need) => {
                let path = need.written().map_or("", |written| &written.path);
                format!(
                    "`{}` in {path} would cover this, but needs.json lacks it as written: rebuild the docs",
                    need.id
                )
            }
            Help::Text(text) => text.clone(),
        }
    }

    pub(super) fn order(a: &Self, b: &Self) -> Ordering {
        (&a.path, a.range.start(), a.rule, &a.subject, &a.message).cmp(&(
            &b.path,
            b.range.start(),
            b.rule,
            &b.subject,
            &b.message,
        ))
    }
}

impl Help {
    /// `None` if there is nothing to report.
    pub(super) fn unless_covered(cover: Cover, otherwise: impl FnOnce() -> Self) -> Option<Self> {
        match cover {
            Cover::Covered => None,
            Cover::Unbuilt(need) => Some(Self::Build(need.clone())),
            Cover::Missing => Some(otherwise()),
        }
    }
}
