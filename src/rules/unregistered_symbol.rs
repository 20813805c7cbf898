//! A public symbol that `sdk-compliance.yaml` does not list.
//!
//! Any `symbols` or `supporting_symbols` list registers it, whatever the feature's status. The
//! name must be exactly the one that `reqlens api` prints. The manifest's `api_coverage` says
//! whether every such symbol counts, or only new ones.
//!
//! ### Example
//!
//! ```python src/tax.py
//! def vat(net): ...
//! def rounded(amount): ...
//! ```
//!
//! ```yaml sdk-compliance.yaml
//! sdk: python
//! api_coverage: full
//! features:
//!   tax.vat: {status: implemented, symbols: [vat]}
//! ```
//!
//! ### Fixed
//!
//! ```yaml sdk-compliance.yaml
//! sdk: python
//! api_coverage: full
//! features:
//!   tax.vat: {status: implemented, symbols: [vat]}
//! supporting_symbols: [rounded]
//! ```

use super::contexts::ManifestContext;
use super::rule::{Check, Definition};
use super::{Finding, Help, InAdditions, Rule};
use crate::config::Severity;
use crate::draft;

pub const UNREGISTERED_SYMBOL: Rule = Rule(&Definition {
    name: "unregistered-symbol",
    severity: Severity::Warning,
    source: include_str!("unregistered_symbol.rs"),
    check: Check::Manifest(check),
    fixes: |snapshot, finding| draft::register(snapshot, &finding.subject),
    in_additions: InAdditions::UnregisteredInBase,
    ..Definition::USUAL
});

fn check(context: &ManifestContext, findings: &mut Vec<Finding>) {
    let &ManifestContext { path, manifest, surface: Some(surface), .. } = context else { return };
    for symbol in surface.defined_in(path).iter().filter(|it| !manifest.registers(&it.name)) {
        findings.push(Finding::new(
            UNREGISTERED_SYMBOL,
            path,
            symbol.range,
            &symbol.name,
            format!("`{}` is public, but {} does not list it", symbol.name, manifest.path),
            Help::Text("add it to a feature's `symbols`, or to `supporting_symbols`".into()),
        ));
    }
}
