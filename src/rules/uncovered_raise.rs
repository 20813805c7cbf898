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

use super::contexts::SourceContext;
use super::rule::{Check, Definition};
use super::{Finding, Help, Rule};
use crate::config::Severity;
use crate::draft::Gap;
use crate::formats::Cover;
use crate::model::Requirement;
use crate::workspace::Snapshot;

pub const UNCOVERED_RAISE: Rule = Rule(&Definition {
    name: "uncovered-raise",
    severity: Severity::Warning,
    source: include_str!("uncovered_raise.rs"),
    check: Check::Product(check),
    settled_without_documents: |_, finding| Some(vec![finding.subject.clone()]),
    ..Definition::USUAL
});

fn check(
    &SourceContext { snapshot, path, facts, .. }: &SourceContext,
    findings: &mut Vec<Finding>,
) {
    let (library, mut verdicts) = (snapshot.library(), FxHashMap::default());
    for (index, site) in
        facts.raises.iter().enumerate().filter(|(_, site)| !facts.is_in_test(site.name.start()))
    {
        let Some((_, definition)) = snapshot.raised_class(path, facts, site) else { continue };
        let class = &*site.class;
        // Raised through an alias, a class is covered under either name.
        if *definition.name != *class
            && matches!(library.cover_of_name(&definition.name), Cover::Covered)
        {
            continue;
        }
        let verdict = verdicts.entry(class).or_insert_with(|| {
            let help = Help::unless_covered(library, library.cover_of_name(class), || Help::Draft)?;
            Some((format!("no requirement mentions `{class}`{}", why_not(snapshot, class)), help))
        });
        if let Some((message, help)) = verdict.clone() {
            let finding = Finding::new(UNCOVERED_RAISE, path, site.name, class, message, help);
            findings.push(Finding { gap: Some(Gap::Raise(index)), ..finding });
        }
    }
}

/// Says why a requirement that the user can see does not count, if there is one.
fn why_not(snapshot: &Snapshot, name: &str) -> String {
    let explain = |it: &Arc<Requirement>| {
        Some(format!(" (`{}` does, but {})", it.id, it.why_not_covering(snapshot.config())?))
    };
    snapshot.library().naming(name).into_iter().find_map(explain).unwrap_or_default()
}
