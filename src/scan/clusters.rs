//! Naming the clusters of bucket 2, and doubting those that look wrong.

use std::collections::BTreeSet;

use super::Buckets;
use crate::model::{Scope, Terms, add_terms};
use crate::text::{self, WorkspacePath};
use crate::trace::Graph;
use crate::workspace::Snapshot;

/// These name a kind of component, and not what it does.
const NAMESPACE_WORDS: [&str; 12] = [
    "service",
    "controller",
    "background",
    "job",
    "event",
    "tool",
    "appinfo",
    "middleware",
    "exception",
    "listener",
    "command",
    "repair",
];
const LARGE_CLUSTER: usize = 50;
const SAMPLE: usize = 10;

/// For code that no capability owns: its folder.
pub fn label(path: &WorkspacePath) -> String {
    let name = path
        .folders()
        .next()
        .filter(|folder| !matches!(*folder, "src" | "lib"))
        .unwrap_or(path.stem());
    let words = text::words_of(name);
    if NAMESPACE_WORDS.contains(&&*words.concat()) { words.concat() } else { words.join("-") }
}

/// The capability that has the most of its name's telling words in the path, and at least half.
pub fn capability_in_path(snapshot: &Snapshot, path: &WorkspacePath) -> Option<Scope> {
    let own = terms(path.rsplit_once('.').map_or(&**path, |(path, _)| path));
    let specs: BTreeSet<Scope> = Graph::of(snapshot).rows().iter().map(|it| it.scope).collect();
    let score = |name: &str| {
        let is_telling = |word: &&str| {
            !NAMESPACE_WORDS.contains(word) && !matches!(*word, "management" | "retrofit")
        };
        let wanted =
            terms(&name.split(['-', '/']).filter(is_telling).collect::<Vec<_>>().join(" "));
        let found = wanted.keys().filter(|term| own.contains_key(*term)).count();
        (found > 0 && found * 2 > wanted.len()).then_some((found, std::cmp::Reverse(wanted.len())))
    };
    let scored = specs.into_iter().rev().filter_map(|spec| Some((score(spec.spec()?)?, spec)));
    scored.max_by_key(|&(score, _)| score).map(|(_, spec)| spec)
}

pub fn warnings(snapshot: &Snapshot, buckets: &Buckets) -> Vec<String> {
    let mut warnings = Vec::new();
    for (capability, methods) in
        buckets.bucket_2a.iter().filter(|(_, methods)| methods.len() > LARGE_CLUSTER)
    {
        let mut vocabulary = Terms::default();
        let library = snapshot.library();
        for need in
            library.written().filter(|need| library.spec_name(need.scope) == Some(capability))
        {
            [&need.title, &need.text]
                .into_iter()
                .for_each(|prose| add_terms(&mut vocabulary, prose, 1.0));
        }
        // Evenly spread, not random, so that every run samples the same.
        let sample = (0..SAMPLE).map(|step| methods[step * methods.len() / SAMPLE].method.as_str());
        let is_foreign = |name: &&str| {
            !terms(name)
                .keys()
                .any(|term| !matches!(&**term, "get" | "set") && vocabulary.contains_key(term))
        };
        let foreign: Vec<&str> = sample.filter(is_foreign).collect();
        if foreign.len() * 2 >= SAMPLE {
            warnings.push(format!(
                "⚠️ Bucket 2a cluster {capability} has {} methods, but the sampled names ({}) \
                    share no word with its requirements. Likely misclassification: check it before extending the spec.",
                methods.len(),
                foreign.join(", "),
            ));
        }
    }
    let is_namespace = |label: &&String| {
        label
            .split('-')
            .all(|word| NAMESPACE_WORDS.contains(&word.strip_suffix('s').unwrap_or(word)))
    };
    let vague = buckets.bucket_2b.keys().filter(is_namespace);
    warnings.extend(vague.map(|label| {
        format!(
            "⚠️ Cluster {label} is a namespace word, not a behaviour. Split it before \
        writing a spec for it."
        )
    }));
    warnings
}

fn terms(name: &str) -> Terms {
    let mut terms = Terms::default();
    add_terms(&mut terms, name, 1.0);
    terms
}
