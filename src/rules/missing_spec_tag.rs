//! A public function or method with no tag.
//!
//! A tag ties one piece of code to the requirement that it implements. Plumbing needs none:
//! constructors that only assign, magic methods, accessors, overload signatures, and abstract,
//! empty or single-delegation bodies. `@spec exclude <reason>` marks any other exception.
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
use crate::syntax::{Family, UnitKind};
use crate::workspace::Cover;

pub const MISSING_SPEC_TAG: Rule = Rule(&Definition {
    name: "missing-spec-tag",
    severity: Severity::Info,
    source: include_str!("missing_spec_tag.rs"),
    check: Check::Product(check),
});

fn check(&SourceContext { snapshot, path, facts }: &SourceContext, findings: &mut Vec<Finding>) {
    let tagged: FxHashSet<_> = facts.tags.iter().map(|tag| tag.unit).collect();
    // Overloads, and a property's getter and setter, share one name and so one tag.
    let tagged_symbols: FxHashSet<&str> = tagged
        .iter()
        .flatten()
        .map(|&id| &facts.units[id])
        .filter(|unit| unit.plumbing.is_some())
        .map(|unit| &*unit.symbol)
        .collect();
    let inherits = snapshot.config().tags.inherit;
    let is_cited = matches!(snapshot.citation_cover(path), Cover::Covered);
    for (id, unit) in facts.units.iter().enumerate() {
        let mut owners = std::iter::successors(Some(Some(id)), |owner| {
            owner.filter(|_| inherits).map(|id| facts.units[id].parent)
        });
        let needs_tag = unit.public && unit.kind != UnitKind::Class && unit.plumbing.is_none();
        if !needs_tag
            || tagged_symbols.contains(&*unit.symbol)
            || owners.any(|owner| tagged.contains(&owner))
        {
            continue;
        }
        if facts.language.family == Family::C && snapshot.is_excused_by_declaration(unit) {
            continue;
        }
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
