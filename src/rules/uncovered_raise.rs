//! A raise of one of the project's own exceptions that no requirement names.
//!
//! Callers depend on which errors they can get, so each is behaviour to specify. The name must
//! stand as a whole word in the title or text of a need that covers, anywhere in the catalogue.
//! Exceptions from the language or from other packages are not reported.
//!
//! ### Example
//!
//! ```python src/login.py
//! class AuthError(Exception): ...
//!
//! def check(token):
//!     if token.expired:
//!         raise AuthError("expired")
//! ```
//!
//! ```rst docs/login.rst
//! .. req:: Expired tokens
//!    :id: REQ_LOGIN_01
//!    :source_doc: src/login.py
//!
//!    The gateway shall refuse an expired token.
//! ```
//!
//! ### Fixed
//!
//! ```rst docs/login.rst
//! .. req:: Expired tokens
//!    :id: REQ_LOGIN_01
//!    :source_doc: src/login.py
//!
//!    The gateway shall refuse an expired token with ``AuthError``.
//! ```

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Check, Definition, Finding, Help, Rule, SourceContext};
use crate::catalogue::Requirement;
use crate::config::Severity;
use crate::workspace::{Cover, Snapshot};

pub const UNCOVERED_RAISE: Rule = Rule(&Definition {
    name: "uncovered-raise",
    severity: Severity::Warning,
    source: include_str!("uncovered_raise.rs"),
    check: Check::Product(check),
});

fn check(
    &SourceContext { snapshot, path, facts, .. }: &SourceContext,
    findings: &mut Vec<Finding>,
) {
    let mut verdicts = FxHashMap::default();
    for site in facts.product_raises() {
        let Some((_, definition)) = snapshot.raised_class(path, facts, site) else { continue };
        let class = &*site.class;
        // Raised through an alias, a class is covered under either name.
        if *definition.name != *class
            && matches!(snapshot.class_cover(&definition.name), Cover::Covered)
        {
            continue;
        }
        let verdict = verdicts.entry(class).or_insert_with(|| {
            let help = Help::unless_covered(snapshot.class_cover(class), || Help::Draft)?;
            let aside = why_not(snapshot, snapshot.official().naming(class));
            Some((format!("no requirement mentions `{class}`{aside}"), help))
        });
        if let Some((message, help)) = verdict.clone() {
            findings.push(Finding::new(UNCOVERED_RAISE, path, site.name, class, message, help));
        }
    }
}

/// Says why a need that the user can see does not count, if there is one.
pub(super) fn why_not<'a>(
    snapshot: &Snapshot,
    mut needs: impl Iterator<Item = &'a Arc<Requirement>>,
) -> String {
    let explain = |need: &Arc<Requirement>| {
        Some(format!(
            " (`{}` does, but {})",
            need.id,
            need.why_not_covering(&snapshot.config().needs)?
        ))
    };
    needs.find_map(explain).unwrap_or_default()
}
