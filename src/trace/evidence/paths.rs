//! Which of the project's files a report means. It can come from another machine, or from a subfolder.

use std::sync::Arc;

use crate::files::Files;
use crate::text::{self, Text, WorkspacePath};

/// How many of the last parts of `reported` are those of `path`. `None` if they cannot be one file.
pub(super) fn likeness(reported: &str, path: &str) -> Option<usize> {
    let theirs = || reported.rsplit(['/', '\\']).filter(|part| !matches!(*part, "" | "." | ".."));
    let shared = theirs().zip(path.rsplit('/')).take_while(|(a, b)| a == b).count();
    let is_foreign = theirs()
        .skip(shared)
        .any(|part| matches!(part, "node_modules" | ".cargo" | "third_party" | "vendor"));
    let is_whole = shared == theirs().count() || shared == path.split('/').count();
    (shared > 0 && is_whole && !is_foreign).then_some(shared)
}

/// The candidates that fit best. Between equals, the folder that holds the report decides.
pub(super) fn best<T>(
    mut fitting: Vec<(usize, &WorkspacePath, T)>,
    report: Option<&WorkspacePath>,
) -> Vec<T> {
    let rank = |&(shared, path, _): &(usize, &WorkspacePath, T)| {
        let above = path.split('/').count().saturating_sub(shared);
        let holds_report = above == 0
            || report.is_some_and(|it| it.split('/').take(above).eq(path.split('/').take(above)));
        (shared, holds_report.then_some(above))
    };
    let top = fitting.iter().map(rank).max();
    fitting.retain(|it| Some(rank(it)) == top);
    fitting.into_iter().map(|it| it.2).collect()
}

/// For a file in a Go module: the path by which Go's tools name it.
pub(super) fn in_go(files: &Files, path: &WorkspacePath) -> Option<String> {
    let (folder, manifest) = nearest(files, path, "go.mod")?;
    let module = text::lines(&manifest)
        .find_map(|line| line.trim().strip_prefix("module")?.split_whitespace().next())?;
    Some(format!("{}/{}", module.trim_matches('"'), path.inside(&folder)?))
}

/// The nearest folder around `path` that has a file `name`, with that file's text.
pub(super) fn nearest(
    files: &Files,
    path: &WorkspacePath,
    name: &str,
) -> Option<(WorkspacePath, Arc<Text>)> {
    let folder = path
        .ancestors()
        .find(|folder| folder.join(name).is_some_and(|it| files.listing().has_file(&it)))?;
    Some((folder.clone(), files.text(&folder.join(name)?).ok()?))
}
