//! Which of the files that are gone have only moved, staged or not.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use crate::text::{self, WorkspacePath};
use crate::workspace::Snapshot;

/// A line that more new files than this have says nothing, and would make the search quadratic.
const MAX_FILES_WITH_LINE: usize = 16;

/// A file has moved to the new one with the same text, or else to the one with most of its lines,
/// if that is at least half of each.
pub(super) fn find(
    past: &Snapshot,
    now: &Snapshot,
    changed: &FxHashSet<WorkspacePath>,
) -> FxHashMap<WorkspacePath, WorkspacePath> {
    let (gone, new) = (only_in(past, now, changed), only_in(now, past, changed));
    let mut with_text = FxHashMap::<u64, VecDeque<usize>>::default();
    let mut with_line = FxHashMap::<u64, Vec<usize>>::default();
    for (index, file) in new.iter().enumerate() {
        with_text.entry(file.text).or_default().push_back(index);
        file.lines.iter().for_each(|&line| with_line.entry(line).or_default().push(index));
    }
    let (mut renames, mut is_taken) = (FxHashMap::default(), vec![false; new.len()]);
    let mut take = |old: &Content, index: usize| {
        let is_free = !std::mem::replace(&mut is_taken[index], true);
        is_free && renames.insert(old.path.clone(), new[index].path.clone()).is_none()
    };
    let edited: Vec<_> = gone
        .iter()
        .filter(|old| {
            !with_text
                .get_mut(&old.text)
                .and_then(VecDeque::pop_front)
                .is_some_and(|it| take(old, it))
        })
        .collect();
    for old in edited {
        let mut shared = BTreeMap::<usize, usize>::new();
        let (telling, common): (Vec<_>, Vec<_>) = old
            .lines
            .iter()
            .filter_map(|line| with_line.get(line))
            .partition(|it| it.len() <= MAX_FILES_WITH_LINE);
        telling.into_iter().flatten().for_each(|&index| *shared.entry(index).or_default() += 1);
        let is_alike = |&(index, count): &(usize, usize)| {
            new[index].path.extension() == old.path.extension()
                && (count + common.len()) * 2 >= old.lines.len().max(new[index].lines.len())
        };
        let mut alike: Vec<_> = shared.into_iter().filter(is_alike).collect();
        alike.sort_by_key(|&(_, count)| Reverse(count));
        alike.iter().any(|&(index, _)| take(old, index));
    }
    renames
}

/// Hashes of a file's text and of its lines.
struct Content<'a> {
    path: &'a WorkspacePath,
    text: u64,
    lines: FxHashSet<u64>,
}

/// Sorted.
fn only_in<'a>(
    side: &Snapshot,
    other: &Snapshot,
    changed: &'a FxHashSet<WorkspacePath>,
) -> Vec<Content<'a>> {
    let mut paths: Vec<_> = changed.iter().filter(|path| !other.listing().has_file(path)).collect();
    paths.sort();
    let content = |path: &'a WorkspacePath| {
        let text = side.text(path)?;
        let lines = text::lines(&text).map(str::trim).filter(|line| !line.is_empty());
        Some(Content {
            path,
            text: xxh3_64(text.as_bytes()),
            lines: lines.map(|it| xxh3_64(it.as_bytes())).collect(),
        })
    };
    paths.into_par_iter().filter_map(content).collect()
}
