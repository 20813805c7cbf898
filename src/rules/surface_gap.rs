//! A link that is missing from the chain of `[[surface.layers]]`.
//!
//! An RPC has no client method, no route reaches that method, a route has no caller with its HTTP
//! method, or a call has no route. The finding stands on the last item before the break. A gap that
//! is meant takes a `[[surface.allow]]` entry with a reason. A layer that cannot be read is an error
//! on the config in the editor, and stops `check`.
//!
//! ### Example
//!
//! ```toml reqlens.toml
//! [[surface.layers]]
//! name = "rest"
//! kind = "fastapi"
//! app = "shop:app"
//!
//! [[surface.layers]]
//! name = "ui"
//! kind = "http-calls"
//! paths = ["web/**"]
//! ```
//!
//! ```python shop.py
//! from fastapi import FastAPI
//!
//! app = FastAPI()
//!
//! @app.delete("/carts/{id}")
//! def empty(id: int): ...
//! ```
//!
//! ```javascript web/cart.js
//! export const empty = (id) => fetch(`/carts/${id}`, { method: "POST" });
//! ```
//!
//! ### Fixed
//!
//! ```javascript web/cart.js
//! export const empty = (id) => fetch(`/carts/${id}`, { method: "DELETE" });
//! ```

use super::chain::{self, ChainContext};
use super::rule::{Check, Definition};
use super::{Finding, Help, Rule};
use crate::config::Severity;
use crate::text::TextRange;

pub const SURFACE_GAP: Rule = Rule(&Definition {
    name: "surface-gap",
    severity: Severity::Warning,
    source: include_str!("surface_gap.rs"),
    check: Check::Chain(check),
    fixes: chain::exemption,
    noun_in_chain: "gap",
    ..Definition::USUAL
});

fn check(context: &ChainContext, findings: &mut Vec<Finding>) {
    let &ChainContext { path, chain } = context;
    findings.extend(context.breaks(SURFACE_GAP, true));
    if let Some(fault) = chain.fault.as_ref().filter(|_| *path == chain.exemptions.path) {
        let name = chain
            .exemptions
            .text
            .as_ref()
            .and_then(|text| text.find(&format!("\"{}\"", fault.layer)));
        let range =
            name.map(|at| TextRange::new(at, at + fault.layer.len() + 2)).unwrap_or_default();
        let help = Help::Text(fault.help.clone());
        let finding =
            Finding::new(SURFACE_GAP, path, range, &fault.layer, fault.problem.clone(), help);
        findings.push(Finding { severity: Severity::Error, ..finding });
    }
}
