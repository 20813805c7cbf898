//! What the code of its descendants does for a requirement.

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Serialize;

use super::{Graph, hierarchy};
use crate::model::{Key, Requirement};
use crate::text::WorkspacePath;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Rollup {
    #[default]
    None,
    /// Some descendant is traced.
    Partial,
    /// It is traced, or has children that are all full.
    Full,
}

/// What has been rolled up so far.
#[derive(Default)]
struct Memo {
    traced: Mutex<FxHashMap<Key, Rollup>>,
    tested: Mutex<FxHashMap<Key, Rollup>>,
}

impl<'a> Graph<'a> {
    pub fn rollup(self, requirement: &'a Arc<Requirement>) -> Rollup {
        if self.is_traced(requirement) {
            return Rollup::Full;
        }
        self.roll_up(requirement, &self.memo().traced, |it| self.is_traced(it), Rollup::of)
    }

    /// As `rollup`, with tests in the place of code.
    pub fn test_rollup(self, requirement: &'a Arc<Requirement>) -> Rollup {
        if self.is_tested(requirement) {
            return Rollup::Full;
        }
        if !self.has_test_files() {
            return Rollup::None;
        }
        self.roll_up(requirement, &self.memo().tested, |it| self.is_tested(it), Rollup::of)
    }

    /// Without any, no requirement's descendants need to be looked at for tests.
    fn has_test_files(self) -> bool {
        struct HasAny(bool);
        let has_any = || {
            let is_test = |path: &WorkspacePath| path.in_test_folder();
            self.snapshot.reports().has_results()
                || self.snapshot.listing().files.iter().any(is_test)
                || self.files().any(|(_, file)| file.links.iter().any(|link| link.verifies))
        };
        self.snapshot.derived(|| HasAny(has_any())).0
    }

    /// The least values that `combine` gives for each requirement's own state and its children's
    /// values. So a cycle does nothing for its members.
    pub(super) fn roll_up<Own: Copy, T: Copy + Default + PartialEq>(
        self,
        requirement: &'a Arc<Requirement>,
        known: &Mutex<FxHashMap<Key, T>>,
        own: impl Fn(&Requirement) -> Own,
        combine: fn(Own, &[T]) -> T,
    ) -> T {
        if self.library().pointing_at(&requirement.id).is_empty() {
            return combine(own(requirement), &[]);
        }
        let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
        let order = hierarchy::post_order(
            requirement,
            |it| self.children(it),
            |it| known.contains_key(&it.key()),
        );
        let states: Vec<Own> = order.iter().map(|(it, _)| own(it)).collect();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for ((it, children), &state) in order.iter().zip(&states) {
                let below: Vec<T> = children
                    .iter()
                    .map(|child| known.get(&child.key()).copied().unwrap_or_default())
                    .collect();
                let value = combine(state, &below);
                has_changed |= known.insert(it.key(), value).unwrap_or_default() != value;
            }
        }
        known.get(&requirement.key()).copied().unwrap_or_default()
    }

    /// It outlives a keystroke that changes no link.
    fn memo(self) -> &'a Memo {
        #[derive(Default)]
        struct Last(Mutex<(u64, Arc<Memo>)>);
        self.snapshot.derived::<Arc<Memo>>(|| {
            let of_file = |path: &WorkspacePath| {
                let links = self.file(path).links.iter().filter(|link| self.counts(link));
                FxBuildHasher.hash_one((
                    path,
                    links.map(|it| (it.requirement.key(), it.verifies)).collect::<Vec<_>>(),
                ))
            };
            let signature = self.open.0.files.keys().map(of_file).fold(0, u64::wrapping_add);
            let mut last = self
                .snapshot
                .derived_from_library(Last::default)
                .0
                .lock()
                .unwrap_or_else(PoisonError::into_inner);
            if last.0 != signature {
                *last = (signature, Arc::default());
            }
            last.1.clone()
        })
    }
}

impl Rollup {
    fn of(is_linked: bool, children: &[Self]) -> Self {
        if is_linked || (!children.is_empty() && children.iter().all(|&child| child == Self::Full))
        {
            Self::Full
        } else if children.iter().any(|&child| child != Self::None) {
            Self::Partial
        } else {
            Self::None
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Partial => "partial",
            Self::Full => "full",
        }
    }
}
