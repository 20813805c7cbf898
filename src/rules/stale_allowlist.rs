//! A `[[surface.allow]]` entry that exempts nothing.
//!
//! Its item is gone, or the chain no longer breaks there. Left in place, it would excuse the next
//! gap with that key.
//!
//! ### Example
//!
//! ```toml reqlens.toml
//! [[surface.layers]]
//! name = "wire"
//! kind = "grpc-service"
//! paths = ["pump.proto"]
//!
//! [[surface.layers]]
//! name = "client"
//! kind = "grpc-client"
//! paths = ["pump.py"]
//! receiver = "stub"
//!
//! [[surface.allow]]
//! layer = "wire"
//! key = "Flush"
//! reason = "Only the service tool calls it."
//! ```
//!
//! ```proto pump.proto
//! service Pump { rpc Start(Empty) returns (Empty); }
//! ```
//!
//! ```python pump.py
//! def start(stub): stub.Start(None)
//! ```
//!
//! ### Fixed
//!
//! Remove the entry, or bring the RPC back:
//!
//! ```proto pump.proto
//! service Pump { rpc Start(Empty) returns (Empty); rpc Flush(Empty) returns (Empty); }
//! ```

use super::chain::ChainContext;
use super::rule::{Check, Definition};
use super::{Finding, Help, Rule};
use crate::config::Severity;
use crate::draft;
use crate::text;

pub const STALE_ALLOWLIST: Rule = Rule(&Definition {
    name: "stale-allowlist",
    severity: Severity::Warning,
    source: include_str!("stale_allowlist.rs"),
    check: Check::Chain(check),
    fixes: |snapshot, finding| Vec::from_iter(draft::remove_exemption(snapshot, finding.range)),
    noun_in_chain: "stale exemption",
    ..Definition::USUAL
});

fn check(context: &ChainContext, findings: &mut Vec<Finding>) {
    let &ChainContext { path, chain } = context;
    for exemption in context.exemptions().filter(|it| !it.is_used) {
        let (name, key) = (&exemption.layer, &exemption.key);
        let layer = chain.layers.iter().position(|layer| layer.name == *name);
        let (why, meant) = match layer.map(|index| (index, &chain.layers[index])) {
            None => (
                format!("there is no layer `{name}`"),
                text::nearest(name, chain.layers.iter().map(|it| &*it.name)),
            ),
            Some((_, layer)) if layer.items.iter().any(|item| exemption.names(layer, item)) => {
                ("the chain does not break there".to_owned(), None)
            }
            Some((index, _)) => {
                let open =
                    chain.breaks.iter().filter(|it| it.item.0 == index && it.exemption.is_none());
                (
                    format!("`{name}` has no such item"),
                    text::nearest(key, open.map(|it| &*chain.item(it.item).key)),
                )
            }
        };
        let help =
            Help::Text(meant.map_or("remove it".into(), |meant| {
                format!("did you mean `{meant}`? Else remove it")
            }));
        let message = format!("the exemption of `{key}` exempts nothing: {why}");
        findings.push(Finding::new(STALE_ALLOWLIST, path, exemption.key_range, key, message, help));
    }
}
