//! A file with behaviour that no requirement cites.
//!
//! A file has behaviour if it has a function of more than two statements, a raise, or a class of
//! two methods. A need cites it through `source_doc`; a tag in the file that resolves counts too.
//! Without either, nobody who reads the requirements learns that the file exists.
//!
//! ### Example
//!
//! ```python src/pricing.py
//! def net_price(order):
//!     total = sum(line.price for line in order.lines)
//!     discount = total * order.discount_rate
//!     return total - discount
//! ```
//!
//! ```rst docs/pricing.rst
//! .. req:: Discounts
//!    :id: REQ_PRICE_01
//!
//!    The shop shall subtract an order's discount from its total.
//! ```
//!
//! ### Fixed
//!
//! ```rst docs/pricing.rst
//! .. req:: Discounts
//!    :id: REQ_PRICE_01
//!    :source_doc: src/pricing.py
//!
//!    The shop shall subtract an order's discount from its total.
//! ```

use super::{Check, Definition, Finding, Help, Rule, SourceContext};
use crate::config::Severity;

pub const UNCITED_FILE: Rule = Rule(&Definition {
    name: "uncited-file",
    severity: Severity::Warning,
    source: include_str!("uncited_file.rs"),
    check: Check::Product(check),
});

fn check(
    &SourceContext { snapshot, path, facts, .. }: &SourceContext,
    findings: &mut Vec<Finding>,
) {
    if !facts.behavioural_outside_tests {
        return;
    }
    if let Some(help) = Help::unless_covered(snapshot.file_cover(path, facts), || Help::Draft) {
        let aside = super::uncovered_raise::why_not(snapshot, snapshot.official().citing(path));
        let message = format!("no requirement cites `{path}`{aside}");
        findings.push(Finding::new(UNCITED_FILE, path, facts.first_line, path, message, help));
    }
}
