//! The features that an unregistered symbol may belong to.

use std::cmp::Reverse;

use super::{Feature, Manifest};
use crate::text::words_of;

impl Manifest {
    /// The likeliest first, by the words that a feature's ID shares with `name` and by the
    /// relatives of `name` that it lists. Those with no such evidence come last, in their order.
    pub fn likely_features(&self, name: &str) -> Vec<(&Feature, bool)> {
        let (owner, member) = name.rsplit_once('.').unwrap_or(("", name));
        let mut has_relative = vec![false; self.features.len()];
        for entry in &self.entries {
            let its_owner = entry.name.rsplit_once('.').map(|(owner, _)| owner);
            let is_relative =
                entry.name == owner || its_owner.is_some_and(|its| its == owner || its == name);
            if let Some(index) = entry.feature.filter(|_| is_relative) {
                has_relative[index] = true;
            }
        }
        let (member_words, owner_words) = (stems(member), stems(owner));
        let score = |feature: &Feature, has_relative: bool| {
            let id = stems(&feature.id);
            let shared = |words: &[String]| words.iter().filter(|word| id.contains(word)).count();
            let evidence =
                3 * shared(&member_words) + shared(&owner_words) + 2 * usize::from(has_relative);
            // Of two that match alike, the shorter ID leaves less unexplained.
            (Reverse(evidence), if evidence > 0 { id.len() } else { 0 })
        };
        let mut ranked: Vec<_> = std::iter::zip(&self.features, has_relative)
            .filter(|(it, _)| !it.has_no_public_symbols && it.status != "not_applicable")
            .map(|(feature, has_relative)| (score(feature, has_relative), feature))
            .collect();
        ranked.sort_by_key(|&(score, _)| score);
        ranked.into_iter().map(|((evidence, _), feature)| (feature, evidence.0 > 0)).collect()
    }
}

fn stems(name: &str) -> Vec<String> {
    let stemmer = rust_stemmers::Stemmer::create(rust_stemmers::Algorithm::English);
    words_of(name).iter().map(|word| stemmer.stem(word).into_owned()).collect()
}
