//! Code that is covered only by a need that is written but not built yet.
//!
//! Only the editor shows this, in place of the warning that the need will clear. `reqlens check`
//! goes by needs.json, and reports the warning until the docs are built again.

use super::rule::{Check, Definition};
use super::{Finding, Help, Rule};
use crate::config::Severity;

pub const PENDING_NEED: Rule = Rule(&Definition {
    name: "pending-need",
    severity: Severity::Hint,
    source: include_str!("pending_need.rs"),
    check: Check::Step,
    ..Definition::USUAL
});

/// Leaves alone a finding that no build would clear.
pub(super) fn convert(finding: Finding) -> Finding {
    let Help::Build { need, how } = &finding.help else { return finding };
    let page = need.written().map_or("", |written| &written.path);
    let message = format!("`{}` covers this but is not built yet: save {page} and {how}", need.id);
    Finding::new(
        PENDING_NEED,
        &finding.path,
        finding.range,
        &need.id,
        message,
        finding.help.clone(),
    )
}
