//! What the change since a base touches.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Answer;
use crate::history::{Description, Past};
use crate::matrix::Row;
use crate::matrix::Rows;
use crate::model::Requirement;
use crate::problem::Problem;
use crate::syntax::{Unit, UnitId};
use crate::text::WorkspacePath;
use crate::trace::{Graph, Link};
use crate::workspace::{LineNumbers, Role, Snapshot};

/// Programs read these names: add freely, rename nothing.
#[derive(Serialize)]
pub struct Impact<'a> {
    pub base: Description,
    pub requirements: Vec<Touched<'a>>,
    /// The specs with a changed requirement, and with no changed code.
    pub specs_without_code: BTreeSet<&'a str>,
    /// Changed product code that is linked to nothing.
    pub unlinked: Vec<Code>,
}

#[derive(Serialize)]
pub struct Touched<'a> {
    #[serde(flatten)]
    pub row: Row<'a>,
    pub change: Edit,
    pub code_changed: bool,
    /// Its code and its tests that changed, or that are gone.
    pub changed: Vec<Code>,
    /// How many of its links and children the change puts in doubt.
    pub suspect: usize,
    /// What it said at the base and what it says now, if that differs.
    #[serde(skip)]
    pub wordings: Option<(&'a Requirement, &'a Requirement)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Edit {
    Changed,
    Added,
    Removed,
    None,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Code {
    pub path: WorkspacePath,
    pub line: usize,
    /// Empty for the file.
    pub symbol: Box<str>,
    pub is_test: bool,
    pub is_gone: bool,
}

/// The two sides, which an `Impact` borrows from.
pub struct Comparison {
    now: Snapshot,
    past: Past,
}

impl Comparison {
    pub fn load(
        snapshot: &Snapshot,
        base: Option<&str>,
        base_needs: Option<&Path>,
    ) -> Result<Self> {
        snapshot.reviews().as_ref().map_err(Problem::clone)?;
        let past = Past::load(snapshot, base, base_needs)?;
        if past.snapshot.library().all().is_empty() {
            super::require_catalogue(snapshot)?;
        }
        Ok(Self { now: snapshot.compared_with(past.former()), past })
    }

    pub fn impact(&self) -> Answer<Impact<'_>> {
        let (now, old) = (&self.now, &self.past.snapshot);
        let (graph, library) = (Graph::of(now), now.library());
        let (rows, old_rows) = (Rows::new(now), LazyCell::new(|| Rows::new(old)));
        let (mut changed, unlinked) = self.changed_code();
        let [mut before, after] =
            [old, now].map(|it| it.library().wordings().collect::<BTreeMap<_, _>>());
        let mut requirements = Vec::new();
        for (name, wording) in after {
            let (former, code) = (before.remove(&name), changed.remove(&name).unwrap_or_default());
            let wordings = graph.rewording(wording);
            let change = match former {
                Some(_) if wordings.is_some() => Edit::Changed,
                // Without the base's build, a need that only a build makes cannot be compared.
                None if wording.written().is_some() || self.past.is_built => Edit::Added,
                _ if code.is_empty() => continue,
                _ => Edit::None,
            };

            requirements.push(Touched {
                suspect: graph.count_doubts(wording),
                wordings,
                ..Touched::new(rows.of(wording), change, code)
            });
        }
        requirements.extend(before.into_iter().map(|(name, it)| {
            Touched::new(old_rows.of(it), Edit::Removed, changed.remove(&name).unwrap_or_default())
        }));
        requirements.sort_by_key(|it| it.change);

        let changed_files =
            self.past.changed.iter().filter(|path| now.role(path) == Some(Role::Product));
        let with_code = changed_files
            .flat_map(|path| graph.file(path).linked_specs())
            .filter_map(|it| library.spec_name(it));
        let with_code: BTreeSet<_> = with_code
            .chain(requirements.iter().filter(|it| it.code_changed).filter_map(|it| it.row.spec))
            .collect();
        let edited =
            requirements.iter().filter(|it| it.change != Edit::None).filter_map(|it| it.row.spec);
        let specs_without_code = edited.filter(|spec| !with_code.contains(spec)).collect();
        let notes =
            [library.notes(), graph.evidence_notes(), super::unreadable_notes(now)].concat();
        Answer {
            data: Impact {
                base: Description::of(&self.past),
                requirements,
                specs_without_code,
                unlinked,
            },
            notes,
        }
    }

    /// By the name of each requirement that it is linked to, and then that which is linked to none.
    fn changed_code(&self) -> (FxHashMap<String, BTreeSet<Code>>, Vec<Code>) {
        let now = &self.now;
        let (mut linked, mut unlinked) = (FxHashMap::<_, BTreeSet<_>>::default(), Vec::new());
        let (graph, lines) = (Graph::of(now), LineNumbers::new(now));
        let Some(former) = now.former() else { return Default::default() };
        for path in BTreeSet::from_iter(&self.past.changed) {
            self.note_gone(path, &mut linked);
            let (Some(facts), Some(content)) = (now.facts(path), now.text(path)) else { continue };
            if former.had(path, &content, None) {
                continue;
            }
            let (file, units) =
                (graph.file(path), former.changed_units(path, &content, facts).collect::<Vec<_>>());
            let code = |unit: Option<UnitId>, is_test| {
                let unit = unit.map(|id| &facts.units[id]);
                Code {
                    path: path.clone(),
                    line: unit.map_or(1, |it| lines.of(path, it.name)),
                    symbol: unit.map(|it| it.symbol.clone()).unwrap_or_default(),
                    is_test,
                    is_gone: false,
                }
            };
            let links: Vec<_> = file.links.iter().filter(|link| graph.counts(link)).collect();
            // A file that lists all its requirements at the top does not make each of them touched by every edit.
            let is_on_unit_too = |link: &Link| {
                links.iter().any(|it| it.unit.is_some() && it.requirement.is(&link.requirement))
            };
            for link in &links {
                let has_changed = link.unit.map_or(!is_on_unit_too(link), |id| {
                    !former.had(path, &content, Some(facts.units[id].range))
                });
                if has_changed {
                    linked
                        .entry(now.library().lasting_name(&link.requirement))
                        .or_default()
                        .insert(code(link.unit, link.verifies));
                }
            }
            let is_linked = |id: UnitId| {
                let own = facts.units[id].range;
                file.is_tagged(Some(id))
                    || links
                        .iter()
                        .any(|link| link.unit.is_none_or(|it| facts.units[it].range.overlaps(own)))
            };
            if now.role(path) == Some(Role::Product)
                && !file.is_tagged(None)
                && (file.specs.is_empty() || now.config().strict)
            {
                let is_behaviour =
                    |unit: &Unit| unit.plumbing.is_none() && !facts.is_in_test(unit.name.start());
                unlinked.extend(
                    units
                        .iter()
                        .filter(|&&id| is_behaviour(&facts.units[id]) && !is_linked(id))
                        .map(|&id| code(Some(id), false)),
                );
                unlinked.extend((units.is_empty() && links.is_empty()).then(|| code(None, false)));
            }
        }

        (linked, unlinked)
    }

    /// Notes the linked units that a file of the base had and has no more.
    fn note_gone(&self, path: &WorkspacePath, linked: &mut FxHashMap<String, BTreeSet<Code>>) {
        let (old, today) = (&self.past.snapshot, self.now.facts(self.past.path_today(path)));
        let (graph, lines) = (Graph::of(old), LineNumbers::new(old));
        for link in graph.file(path).links.iter().filter(|link| graph.counts(link)) {
            let unit = link.unit.and_then(|id| old.facts(path)?.units.get(id));
            if today.is_none_or(|facts| {
                unit.is_some_and(|unit| facts.units.iter().all(|it| it.symbol != unit.symbol))
            }) {
                let (line, symbol) =
                    unit.map_or((1, "".into()), |it| (lines.of(path, it.name), it.symbol.clone()));
                let code = Code {
                    path: path.clone(),
                    line,
                    symbol,
                    is_test: link.verifies,
                    is_gone: true,
                };
                linked
                    .entry(old.library().lasting_name(&link.requirement))
                    .or_default()
                    .insert(code);
            }
        }
    }
}

impl<'a> Touched<'a> {
    fn new(row: Row<'a>, change: Edit, code: BTreeSet<Code>) -> Self {
        Self {
            row,
            change,
            code_changed: code.iter().any(|it| !it.is_test),
            changed: Vec::from_iter(code),
            suspect: 0,
            wordings: None,
        }
    }
}
