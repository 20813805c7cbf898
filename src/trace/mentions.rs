//! Which of the ID-like words in a file's comments are IDs, and of which spec.

use std::cell::LazyCell;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Claim, FileLinks};
use crate::formats::{self, Library, Resolution};
use crate::model::{Nature, Requirement, Scope, Via};
use crate::syntax::{FileFacts, Tag};
use crate::text::WorkspacePath;

/// `file` has the file's other claims and its citations.
pub(super) fn resolve(
    library: &Library,
    path: &WorkspacePath,
    facts: &FileFacts,
    file: &FileLinks,
) -> Vec<Claim> {
    let mentions = facts.tags.iter().enumerate().filter(|(_, tag)| tag.via() == Via::Mention);
    let found: Vec<_> = mentions
        .filter_map(|(index, tag)| Some((index, by_own_words(library, path, tag)?)))
        .collect();
    let of_claims =
        file.claims.iter().flat_map(|claim| claim.resolution.requirements()).map(|it| it.scope);
    let of_mentions = found.iter().filter(|(_, it)| it.len() == 1).map(|(_, it)| it[0].scope);
    let linked = LazyCell::new(|| {
        let named = facts.named_specs.iter().flat_map(|name| library.specs_named(name));
        let stated = file.specs.iter().filter(|it| it.1 != Via::Task).map(|it| it.0);
        of_claims.chain(of_mentions).chain(named).chain(stated).collect::<FxHashSet<Scope>>()
    });
    let claim = |(index, candidates): &(usize, Vec<&Arc<Requirement>>)| {
        let among = |is_near: &dyn Fn(Scope) -> bool| {
            candidates.iter().copied().filter(|it| is_near(it.scope)).collect::<Vec<_>>()
        };
        let mut fitting = if candidates.len() == 1 {
            candidates.clone()
        } else {
            among(&|it| linked.contains(&it))
        };
        if fitting.is_empty() {
            fitting = among(&|it| file.specs.contains(&(it, Via::Task)));
        }
        let resolution = match fitting[..] {
            [only] if library.is_unbuilt(only) => Resolution::Unbuilt(only.clone()),
            [only] => Resolution::Requirement(only.clone()),
            _ => Resolution::Ambiguous(candidates.iter().map(|&it| it.clone()).collect()),
        };
        Claim { tag: *index, resolution }
    };
    found.iter().map(claim).collect()
}

/// The requirements that a mention can mean, going by its ID and a spec named near it.
fn by_own_words<'a>(
    library: &'a Library,
    path: &WorkspacePath,
    tag: &Tag,
) -> Option<Vec<&'a Arc<Requirement>>> {
    let word = tag.requirement()?;
    let mut found = library.with_id_or_part(word);
    // `FR-007b` is a part of `FR-007`, and `FR-009-style` speaks of `FR-009`.
    let shorter = word.trim_end_matches(|c: char| c.is_ascii_lowercase());
    if found.is_empty() && shorter.len() < word.len() {
        let is_suffix = word.len() - shorter.len() == 1 || shorter.ends_with('-');
        let id = shorter.trim_end_matches('-');
        if is_suffix && id.ends_with(|c: char| c.is_ascii_digit()) {
            found = library.with_id(id);
        }
    }
    found.retain(|it| it.has_id && it.nature != Nature::Other && !it.is_external);
    if let Some(name) =
        tag.scope.as_deref().filter(|_| found.iter().any(|it| it.scope.spec().is_some()))
    {
        let named: Vec<_> =
            found.iter().copied().filter(|it| library.is_spec_named(it.scope, name)).collect();
        // The ID of a spec that lacks it, or is gone, is not another spec's.
        let is_numbered = name.starts_with(|c: char| c.is_ascii_digit());
        let is_settled = (!tag.is_scope_loose && is_numbered)
            || (found.len() > 1 && !library.specs_named(name).is_empty());
        if !named.is_empty() || is_settled {
            found = named;
        }
    }
    Some(formats::nearest_to(path, found)).filter(|found| !found.is_empty())
}
