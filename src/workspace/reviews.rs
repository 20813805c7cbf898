//! `reqlens.lock`: for each requirement, the fingerprint that it had when its links were last checked.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Snapshot;
use crate::files::Change;
use crate::problem::Problem;
use crate::text::{self, Text, TextEdit, TextRange, WorkspacePath};

pub const LOCK_FILE: &str = "reqlens.lock";
const HEADER: &str = "# Written by `reqlens review`. Each line is a requirement, and its \
    fingerprint when it was reviewed.";
const VERSION: &str = "version 1";

#[derive(Clone, Default)]
pub struct Reviews(pub BTreeMap<String, String>);

impl Reviews {
    pub fn path() -> WorkspacePath {
        WorkspacePath::from_root(LOCK_FILE).unwrap_or_default()
    }

    pub fn parse(content: &str) -> Result<Self, Problem> {
        let (mut reviews, mut has_version) = (Self::default(), false);
        let lines =
            (1..).zip(text::lines(content).map(|line| line.trim_start_matches('\u{feff}').trim()));
        for (number, line) in lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')) {
            let fault = |cause: &str, cure: &str| {
                Err(Problem::new(format!("{LOCK_FILE}:{number}: {cause}"), cure))
            };
            let entry = line
                .rsplit_once(' ')
                .filter(|(_, it)| it.len() == 12 && it.bytes().all(|it| it.is_ascii_hexdigit()));
            match entry {
                _ if ["<<<<<<<", "=======", ">>>>>>>", "|||||||"]
                    .iter()
                    .any(|it| line.starts_with(it)) =>
                {
                    return fault(
                        "there is a merge conflict",
                        "keep one side, and run `reqlens review` for what is still suspect",
                    );
                }
                None if !has_version && line == VERSION => has_version = true,
                None if !has_version && line.starts_with("version ") => {
                    return fault(&format!("this reqlens reads only {VERSION}"), "upgrade reqlens");
                }
                _ if !has_version => {
                    return fault(
                        &format!("the first line must be `{VERSION}`"),
                        "restore the file from git",
                    );
                }
                Some((name, fingerprint)) => {
                    if reviews
                        .0
                        .insert(name.trim().to_owned(), fingerprint.to_owned())
                        .is_some_and(|other| other != fingerprint)
                    {
                        return fault(&format!("`{name}` has two lines"), "delete one");
                    }
                }
                None => {
                    return fault(
                        "this is not a requirement and a fingerprint",
                        "restore the file from git, or delete the line",
                    );
                }
            }
        }
        if has_version {
            Ok(reviews)
        } else {
            Err(Problem::new(
                format!("{LOCK_FILE}:1: it is empty"),
                "restore the file from git, or delete it",
            ))
        }
    }

    /// The edit that makes the file, which now holds `before`, hold these.
    pub fn change(&self, before: Option<&Arc<Text>>) -> Change {
        let lines = [HEADER.to_owned(), VERSION.to_owned()]
            .into_iter()
            .chain(self.0.iter().map(|(name, it)| format!("{name} {it}")));
        let text = lines.map(|line| line + before.map_or("\n", |it| it.newline())).collect();
        let range = before
            .map_or(TextRange::default(), |it| TextRange::new(text::line_start(it, 0), it.len()));
        let mut change = Change::default();
        change.push(&Self::path(), before, TextEdit { range, text });
        change
    }
}

impl Snapshot {
    /// Empty if there is no such file.
    pub fn reviews(&self) -> &Result<Reviews, Problem> {
        self.saved().derived(|| Ok(self.saved().reviews_to_edit()?.0))
    }

    /// Read anew, with the text that they were read from.
    pub fn reviews_to_edit(&self) -> Result<(Reviews, Option<Arc<Text>>), Problem> {
        if !self.files().exists(&Reviews::path()) {
            return Ok(Default::default());
        }
        let content = self.text_to_edit(&Reviews::path())?;
        Ok((Reviews::parse(&content)?, Some(content)))
    }
}
