//! A name in `sdk-compliance.yaml` that is not a public symbol.
//!
//! The symbol was removed, renamed or made private, or its file is in `.sdk-parse-ignore`. The
//! manifest then claims a feature for code that users cannot call.
//!
//! ### Example
//!
//! ```python src/tax.py
//! def value_added_tax(net): ...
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
//!   tax.vat: {status: implemented, symbols: [value_added_tax]}
//! ```

use rustc_hash::FxHashSet;

use super::contexts::ManifestContext;
use super::rule::{Check, Definition};
use super::{Finding, Help, InAdditions, Rule};
use crate::config::Severity;
use crate::text;

pub const STALE_SYMBOL: Rule = Rule(&Definition {
    name: "stale-symbol",
    severity: Severity::Warning,
    source: include_str!("stale_symbol.rs"),
    check: Check::Manifest(check),
    in_additions: InAdditions::OlderByManifest,
    ..Definition::USUAL
});

fn check(context: &ManifestContext, findings: &mut Vec<Finding>) {
    let &ManifestContext { snapshot, path, manifest, surface: Some(surface) } = context else {
        return;
    };
    if *path != manifest.path {
        return;
    }
    // An alias gives one written name to several features.
    let mut reported = FxHashSet::default();
    let stale = manifest
        .entries
        .iter()
        .filter(|entry| !surface.has(&entry.name) && !snapshot.may_be_in_unread_code(&entry.name));
    for entry in stale.filter(|entry| reported.insert(entry.range)) {
        let help = match text::nearest(&entry.name, surface.names()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "remove it, or write the name that `reqlens api` prints".into(),
        };
        let message = format!("`{}` is not a public symbol", entry.name);
        let help = Help::Text(help);
        findings.push(Finding::new(STALE_SYMBOL, path, entry.range, &entry.name, message, help));
    }
}
