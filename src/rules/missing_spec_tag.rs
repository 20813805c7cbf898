//! A public function or method with no tag.
//!
//! A tag ties one piece of code to the requirement that it implements. Plumbing needs none:
//! constructors that only assign, magic methods, accessors, overload signatures, and abstract,
//! empty or single-delegation bodies. `@spec exclude <reason>` marks any other exception.
//! Files that `.opsx-ignore` matches are exempt, and with OpenSpec so are `lib/Db` and `lib/Migration`.
//!
//! A tag on a class or a file does not count for the functions in it, unless `tags.inherit` is
//! set. In a file that a need cites, the finding is a hint, unless the config sets a severity.
//!
//! ### Example
//!
//! ```python src/tax.py
//! def vat(net):
//!     return net * 0.2
//! ```
//!
//! ```rst docs/tax.rst
//! .. req:: Value-added tax
//!    :id: REQ_TAX_01
//! ```
//!
//! ### Fixed
//!
//! ```python src/tax.py
//! # @spec REQ_TAX_01
//! def vat(net):
//!     return net * 0.2
//! ```

use rustc_hash::FxHashSet;

use super::{Check, Definition, Finding, Help, Rule, SourceContext};
use crate::config::Severity;
use crate::syntax::{Family, FileFacts, Unit, UnitId, UnitKind};
use crate::text::WorkspacePath;
use crate::workspace::{Cover, Snapshot};

pub const MISSING_SPEC_TAG: Rule = Rule(&Definition {
    name: "missing-spec-tag",
    severity: Severity::Info,
    source: include_str!("missing_spec_tag.rs"),
    check: Check::Product(check),
});

fn check(
    &SourceContext { snapshot, path, facts, .. }: &SourceContext,
    findings: &mut Vec<Finding>,
) {
    let is_cited = matches!(snapshot.citation_cover(path), Cover::Covered);
    for (_, unit, _) in untagged_units(snapshot, path, facts).filter(|&(_, _, needs_tag)| needs_tag)
    {
        let message = format!("`{}` has no `@spec` tag", unit.symbol);
        let finding =
            Finding::new(MISSING_SPEC_TAG, path, unit.name, &unit.symbol, message, Help::Draft);
        findings.push(if is_cited {
            Finding { severity: Severity::Hint, ..finding }
        } else {
            finding
        });
    }
}

/// The functions and methods without a tag, and whether each should have one.
pub fn untagged_units<'a>(
    snapshot: &'a Snapshot,
    path: &WorkspacePath,
    facts: &'a FileFacts,
) -> impl Iterator<Item = (UnitId, &'a Unit, bool)> + use<'a> {
    let tagged: FxHashSet<_> = facts.tags.iter().map(|tag| tag.unit).collect();
    // Overloads, and a property's getter and setter, share one name and so one tag.
    let tagged_plumbing =
        tagged.iter().flatten().map(|&id| &facts.units[id]).filter(|unit| unit.plumbing.is_some());
    let tagged_symbols: FxHashSet<&str> = tagged_plumbing.map(|unit| &*unit.symbol).collect();
    let inherits = snapshot.config().tags.inherit;
    let is_exempt = snapshot.is_opsx_ignored(path) || is_boilerplate(snapshot, path);
    facts.units.iter().enumerate().filter_map(move |(id, unit)| {
        let mut owners = std::iter::successors(Some(Some(id)), |owner| {
            owner.filter(|_| inherits).map(|id| facts.units[id].parent)
        });
        if unit.kind == UnitKind::Class
            || tagged_symbols.contains(&*unit.symbol)
            || owners.any(|owner| tagged.contains(&owner))
        {
            return None;
        }
        let is_excused =
            || facts.language.family == Family::C && snapshot.is_excused_by_declaration(unit);
        Some((id, unit, unit.public && unit.plumbing.is_none() && !is_exempt && !is_excused()))
    })
}

/// In an OpenSpec project, the entities and migrations of a Nextcloud app.
pub fn is_boilerplate(snapshot: &Snapshot, path: &WorkspacePath) -> bool {
    let in_app = snapshot.disk.listing.openspec_bases.iter().filter_map(|base| path.inside(base));
    path.extension() == "php"
        && in_app
            .into_iter()
            .any(|rest| rest.starts_with("lib/Db/") || rest.starts_with("lib/Migration/"))
}
