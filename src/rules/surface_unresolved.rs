//! A link in the chain that the source cannot settle.
//!
//! It counts neither as covered nor as a gap. The message names the place: a URL, a method or a
//! prefix that is computed, a method called on an object of unknown type, or a path outside any
//! known call. Raise the severity to `warning` to let none pass.
//!
//! ### Example
//!
//! ```toml reqlens.toml
//! [[surface.layers]]
//! name = "rest"
//! kind = "openapi"
//! paths = ["openapi.yaml"]
//!
//! [[surface.layers]]
//! name = "ui"
//! kind = "http-calls"
//! paths = ["web/**"]
//! ```
//!
//! ```yaml openapi.yaml
//! paths:
//!   /pump/start: {post: {}}
//! ```
//!
//! ```javascript web/pump.js
//! export const press = (event) => fetch(`/pump/${event.action}`, { method: "POST" });
//! ```
//!
//! ### Fixed
//!
//! ```javascript web/pump.js
//! export const press = () => fetch("/pump/start", { method: "POST" });
//! ```

use super::rule::{Check, Definition};
use super::{Rule, chain};
use crate::config::Severity;

pub const SURFACE_UNRESOLVED: Rule = Rule(&Definition {
    name: "surface-unresolved",
    severity: Severity::Info,
    source: include_str!("surface_unresolved.rs"),
    check: Check::Chain(|context, findings| {
        findings.extend(context.breaks(SURFACE_UNRESOLVED, false))
    }),
    fixes: chain::exemption,
    noun_in_chain: "unresolved link",
    ..Definition::USUAL
});
