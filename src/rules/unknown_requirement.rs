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
use crate::workspace::{Resolution, Snapshot};

pub const UNKNOWN_REQUIREMENT: Rule = Rule(&Definition {
    name: "unknown-requirement",
    severity: Severity::Error,
    source: include_str!("unknown_requirement.rs"),
    check: Check::AnySource(check),
});

/// Each search goes through the whole catalogue, and a file with more unknown IDs than this has
/// a problem other than typing.
const MAX_SUGGESTIONS_PER_FILE: usize = 8;

fn check(
    &SourceContext { snapshot, path, facts, tags }: &SourceContext,
    findings: &mut Vec<Finding>,
) {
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
    for &(tag, id, ref resolution) in tags {
        let advise = || {
            Help::Text(match resolution {
                _ if id == "exclude" => "give a reason: `@spec exclude <reason>`".to_owned(),
                Resolution::MissingFile => "correct the path, or write the requirement".to_owned(),
                Resolution::MissingAnchor(_) => {
                    "name one of its headings, IDs or tasks; completion lists them".to_owned()
                }
                _ if let Some(likely) = searches.next().and_then(|_| likely_id(snapshot, id)) => {
                    format!("did you mean `{likely}`?")
                }
                _ if snapshot.built().is_none() && !snapshot.disk.sphinx.is_empty() => {
                    "correct the ID; if the build imports or generates this need, build the docs"
                        .to_owned()
                }
                _ => "correct the ID, or write the requirement".to_owned(),
            })
        };
        if let Some(help) = Help::unless_covered(resolution.cover(), advise) {
            let (file, anchor) = id.split_once('#').unwrap_or((id, ""));
            let message = match resolution {
                _ if id == "exclude" => "`@spec exclude` has no reason".to_owned(),
                Resolution::MissingFile if file.contains("openspec/changes/") => {
                    format!("there is no `{file}`, in the changes or in their archive")
                }
                Resolution::MissingFile => format!("there is no `{file}`"),
                Resolution::MissingAnchor(found) => format!("{found} has no `#{anchor}`"),
                _ if let Some(spec) = &tag.scope => {
                    format!("there is no requirement `{id}` in a spec `{spec}`")
                }
                _ => format!("there is no requirement `{id}`"),
            };
            findings.push(Finding::new(UNKNOWN_REQUIREMENT, path, tag.range, id, message, help));
        }
    }
}

/// The ID that a mistyped one was most likely meant to be.
pub fn likely_id<'a>(snapshot: &'a Snapshot, typed: &str) -> Option<&'a str> {
    // A path that is merely near another is not a typing error: the spec has changed.
    let shelves =
        [Some(snapshot.written()), snapshot.built(), Some(snapshot.specs())].into_iter().flatten();
    shelves
        .filter(|_| !typed.contains(['/', '#']))
        .find_map(|shelf| shelf.nearest_id(typed))
        .filter(|likely| *likely != typed)
}
