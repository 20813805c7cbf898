//! What the rules on surface coverage share.

use super::rule::Check;
use super::{Finding, Help, RULES, Rule, unfinished_draft};
use crate::draft::{self, Fix};
use crate::surface::Chain;
use crate::surface::exemptions::Exemption;
use crate::text::WorkspacePath;
use crate::workspace::Snapshot;

pub(super) struct ChainContext<'a> {
    pub path: &'a WorkspacePath,
    pub chain: &'a Chain,
}

impl ChainContext<'_> {
    pub fn check(&self, findings: &mut Vec<Finding>) {
        for rule in RULES {
            if let Check::Chain(check) = rule.0.check {
                check(self, findings);
            }
        }
        unfinished_draft::check_exemptions(self, findings);
    }

    /// The gaps in this file that are not exempt, or its unresolved links.
    pub fn breaks(&self, rule: Rule, are_gaps: bool) -> impl Iterator<Item = Finding> {
        let open = self
            .chain
            .breaks
            .iter()
            .filter(move |it| it.exemption.is_none() && it.doubt.is_none() == are_gaps);
        let open = open.map(|found| (found, self.chain.item(found.item)));
        open.filter(|(_, item)| item.place.path == *self.path).map(move |(found, item)| {
            let help = Help::Text(found.help.clone());
            Finding::new(rule, self.path, item.place.range, &item.key, found.reason.clone(), help)
        })
    }

    /// Those in this file, if the chain could be checked.
    pub fn exemptions(&self) -> impl Iterator<Item = &Exemption> {
        let exemptions = &self.chain.exemptions;
        if exemptions.path == *self.path && self.chain.fault.is_none() {
            exemptions.all.iter()
        } else {
            [].iter()
        }
    }
}

pub(super) fn exemption(snapshot: &Snapshot, finding: &Finding) -> Vec<Fix> {
    Vec::from_iter(draft::add_exemption(snapshot, finding.range, &finding.message))
}
