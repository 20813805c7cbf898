//! A tag that resolves to no requirement.
//!
//! The ID is mistyped, or the requirement was renamed or deleted. Either way the code claims a
//! cover that it does not have. A marker that is nearly right, such as `req- Id:`, is reported too.
//!
//! ### Example
//!
//! ```python src/tax.py
//! # @spec REQ_TXA_01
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

use super::{Check, Definition, Finding, Help, Rule, SourceContext};
use crate::config::Severity;
use crate::workspace::Snapshot;

pub const UNKNOWN_REQUIREMENT: Rule = Rule(&Definition {
    name: "unknown-requirement",
    severity: Severity::Error,
    source: include_str!("unknown_requirement.rs"),
    check: Check::AnySource(check),
});

/// Each search goes through the whole catalogue, and a file with more unknown IDs than this has
/// a problem other than typing.
const MAX_SUGGESTIONS_PER_FILE: usize = 8;

fn check(&SourceContext { snapshot, path, facts }: &SourceContext, findings: &mut Vec<Finding>) {
    let mut searches = 0..MAX_SUGGESTIONS_PER_FILE;
    // Only an ID of this project shows that a tag was meant, and not something else.
    for miss in facts.near_misses.iter().filter(|miss| {
        snapshot.current(&miss.id).is_some() || likely_id(snapshot, &miss.id).is_some()
    }) {
        let message = format!("`{}` is not a tag, so it does not link `{}`", miss.written, miss.id);
        let help = Help::Text(format!("did you mean `{}`?", miss.meant));
        findings.push(Finding::new(
            UNKNOWN_REQUIREMENT,
            path,
            miss.marker,
            &miss.id,
            message,
            help,
        ));
    }
    for (tag, id) in facts.tags.iter().filter_map(|tag| Some((tag, tag.requirement()?))) {
        let advise = || {
            Help::Text(match searches.next().and_then(|_| likely_id(snapshot, id)) {
                _ if id == "exclude" => "give a reason: `@spec exclude <reason>`".to_owned(),
                Some(likely) => format!("did you mean `{likely}`?"),
                None if snapshot.built().is_none() => {
                    "correct the ID; if the build imports or generates this need, build the docs"
                        .to_owned()
                }
                None => "correct the ID, or write the requirement".to_owned(),
            })
        };
        if let Some(help) = Help::unless_covered(snapshot.tag_cover(id), advise) {
            let message = match id {
                "exclude" => "`@spec exclude` has no reason".to_owned(),
                id => format!("there is no requirement `{id}`"),
            };
            findings.push(Finding::new(UNKNOWN_REQUIREMENT, path, tag.range, id, message, help));
        }
    }
}

/// The ID that a mistyped one was most likely meant to be.
pub fn likely_id<'a>(snapshot: &'a Snapshot, typed: &str) -> Option<&'a str> {
    snapshot.written().nearest_id(typed).or_else(|| snapshot.built()?.nearest_id(typed))
}
