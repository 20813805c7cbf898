//! Traces of a requirement in the lines that git's history has removed.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use aho_corasick::AhoCorasick;

use crate::git::Repo;
use crate::model::{Requirement, Terms, add_terms};
use crate::text;
use crate::workspace::Snapshot;

const TIME_LIMIT: Duration = Duration::from_secs(30);
const MAX_KEYWORDS: usize = 5;
/// A longer line is a bundle's, which holds every word there is.
const MAX_LINE_BYTES: usize = 500;

#[derive(Default)]
pub struct Traces {
    /// For each requirement, its keywords that a removed line held.
    pub found: Vec<Vec<String>>,
    pub caveat: Option<String>,
}

/// Reads the history once, as a stream. The error says why it could not be.
pub fn traces(snapshot: &Snapshot, needs: &[&Arc<Requirement>]) -> Result<Traces, String> {
    let repo = Repo::around(snapshot.root())
        .map_err(|_| "there is no git repository here, or git is not installed")?;
    let keywords: Vec<Vec<String>> = needs.iter().map(|need| keywords(snapshot, need)).collect();
    let patterns: Vec<&String> =
        keywords.iter().flatten().collect::<BTreeSet<_>>().into_iter().collect();
    let searcher = AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .build(&patterns)
        .map_err(|error| error.to_string())?;

    let product = super::in_scope(snapshot);
    let globs: BTreeSet<String> = product
        .map(|(path, _)| {
            format!(
                "{}*.{}",
                path.split_once('/').map(|(top, _)| format!("{top}/**/")).unwrap_or_default(),
                path.extension()
            )
        })
        .collect();
    let mut seen = vec![false; patterns.len()];
    repo.removed_lines(&globs, TIME_LIMIT, |line| {
        if line.len() <= MAX_LINE_BYTES && memchr::memmem::find(line, b"@spec").is_none() {
            searcher.find_overlapping_iter(line).for_each(|found| seen[found.pattern()] = true);
        }
    })?;
    let was_seen = |keyword: &&String| patterns.binary_search(keyword).is_ok_and(|at| seen[at]);
    Ok(Traces {
        found: keywords.iter().map(|own| own.iter().filter(was_seen).cloned().collect()).collect(),
        caveat: repo.is_shallow().then(|| {
            "This is a shallow clone, so bucket 3a lacks what older commits removed; `git \
            fetch --unshallow` brings them."
                .into()
        }),
    })
}

/// The rarest words of the title, and the names of code in the text. Common words are in every
/// history, and would show nothing.
fn keywords(snapshot: &Snapshot, need: &Requirement) -> Vec<String> {
    const RARE_SHARE: f32 = 0.03;
    let Some(catalogue) =
        snapshot.library().catalogues().find(|catalogue| !catalogue.with_id(&need.id).is_empty())
    else {
        return Vec::new();
    };
    let index = catalogue.terms();
    let rarity = |word: &str| {
        let mut terms = Terms::default();
        add_terms(&mut terms, word, 1.0);
        terms.keys().map(|term| index.rarity(term)).fold(0.0, f32::max)
    };
    let least = index.rarity_at(RARE_SHARE);
    let is_code = |word: &&str| text::words_of(word).len() > 1 && word.contains(char::is_lowercase);
    let words = text::identifiers(&need.title).chain(text::identifiers(&need.text).filter(is_code));
    let mut scored: Vec<(f32, &str)> = words
        .filter(|word| word.len() > 3)
        .map(|word| (rarity(word), word))
        .filter(|&(rarity, _)| rarity >= least)
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut seen = BTreeSet::new();
    scored
        .into_iter()
        .filter(|(_, word)| seen.insert(word.to_lowercase()))
        .take(MAX_KEYWORDS)
        .map(|(_, word)| word.to_owned())
        .collect()
}
