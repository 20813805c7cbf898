//! `additions` mode: which findings the merge base had already.
//!
//! The base is read from git's objects and checked with today's rules, so the two sides differ
//! only in their code and their requirements.

mod history;
mod settings;

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use self::history::Base;
use crate::catalogue::needs_json;
use crate::config::Mode;
use crate::manifest;
use crate::rules::{self, Finding, Help, Rule, View};
use crate::surface;
use crate::text::{self, WorkspacePath};
use crate::workspace::{Snapshot, Then};

const DEFAULT_BASE: &str = "origin/HEAD";

/// The mode of each rule.
#[derive(Clone, Copy)]
pub struct Modes {
    pub general: Mode,
    /// Of the manifest's two rules, if there is a manifest.
    pub api: Option<Mode>,
}

pub struct Baseline {
    pub description: Description,
    /// What the comparison cannot see.
    pub caveats: Vec<String>,
    modes: Modes,
    findings: Vec<Identity>,
    /// Where the documents are compared: what today's build gives for the base's code.
    with_todays_build: Option<Vec<Identity>>,
    changed: FxHashSet<WorkspacePath>,
    /// The public names that no manifest registered, whether or not the base had one.
    unregistered: FxHashSet<String>,
}

#[derive(Clone, Serialize)]
pub struct Description {
    #[serde(rename = "ref")]
    pub reference: String,
    /// The merge base.
    pub commit: String,
    /// `needs.json` or `documents`: what the two sides' requirements were taken from.
    pub requirements_from: &'static str,
}

/// What stays the same of a finding when lines move.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Identity {
    rule: &'static str,
    path: WorkspacePath,
    subject: String,
    symbol: String,
    /// The text of its line, in a file that changed. It only chooses among like findings.
    line: String,
}

impl Modes {
    /// `stated` beats the manifest, which beats the config.
    pub fn of(snapshot: &Snapshot, stated: Option<Mode>) -> Self {
        Self {
            general: stated.unwrap_or(snapshot.config().mode),
            api: manifest::mode(snapshot).map(|mode| stated.unwrap_or(mode)),
        }
    }

    pub fn needs_base(self) -> bool {
        self.general == Mode::Additions || self.api == Some(Mode::Additions)
    }

    fn of_rule(self, rule: Rule) -> Mode {
        self.api
            .filter(|_| [rules::UNREGISTERED_SYMBOL, rules::STALE_SYMBOL].contains(&rule))
            .unwrap_or(self.general)
    }
}

impl Baseline {
    /// `reference` and `built` are what the command line says of the base, and of its needs.json.
    pub fn new(
        now: &Snapshot,
        modes: Modes,
        reference: Option<&str>,
        built: Option<&Path>,
    ) -> Result<Self> {
        let disk = &now.disk;
        let reference = reference.or(now.config().base.as_deref()).unwrap_or(DEFAULT_BASE);
        let base = Base::find(&disk.root, reference)?;
        let changes = base.changes(disk)?;
        let tracked = disk.built.as_ref().filter(|_| built.is_none()).and_then(|built| {
            Some((base.file(&WorkspacePath::below(&disk.root, &built.path)?)?, &built.name))
        });
        let then = match (built, tracked) {
            (Some(_), _) if disk.built.is_none() => anyhow::bail!(
                "`--base-needs` needs a needs.json on this side too\nhelp: build the docs, or leave it out to compare the documents"
            ),
            (Some(path), _) => {
                Then::Built(needs_json::read(path, &path.display().to_string())?.into())
            }
            (None, Some((content, name))) => {
                Then::Built(needs_json::parse(&content, &format!("{reference}:{name}"))?.into())
            }
            (None, None) => Then::Documents,
        };
        let compares_documents = matches!(then, Then::Documents);
        let changed: FxHashSet<_> = changes.files.keys().cloned().collect();
        let identities = |snapshot: &Snapshot| {
            let mut found =
                identities(snapshot, &rules::check_all(snapshot, View::Build), &changed);
            for identity in &mut found {
                let Some(new_path) = changes.renames.get(&identity.path) else { continue };
                if *identity.subject == *identity.path {
                    identity.subject = new_path.to_string();
                }
                identity.path = new_path.clone();
            }
            found
        };
        let past = settings::as_they_were(disk, &base, &changes);
        let mut past = Snapshot::of(past.as_it_was(changes.files.clone(), now.has_catalogue()));
        if surface::of(&past).is_some_and(|chain| chain.fault.is_some()) {
            past = Snapshot::of(settings::with_old_layers((*past.disk).clone(), &base));
        }
        let unregistered = match modes.api {
            Some(Mode::Additions) => unregistered(&past),
            _ => FxHashSet::default(),
        };
        // With no need in the documents, as when all are generated, only the build knows any.
        let has_written = !past.disk.written_is_empty() || now.written().all().next().is_some();
        let with_todays_build =
            (compares_documents && disk.built.is_some() && modes.general == Mode::Additions)
                .then(|| identities(&past));
        let findings = match &with_todays_build {
            Some(found) if !has_written => found.clone(),
            _ if disk.built.is_none() => identities(&past),
            _ => identities(&Snapshot::of((*past.disk).clone().with_catalogue(then))),
        };
        let requirements_from = if compares_documents { "documents" } else { "needs.json" };
        let caveats = [
            base.is_head().then(|| format!("`{reference}` holds HEAD, so only uncommitted changes can be new")),
            with_todays_build.is_some().then(|| "the base's needs come from its documents; to catch the loss of one that only a build makes or changes, pass `--base-needs`".to_owned()),
            settings::changed_ignore_file(&changes).map(|path| format!("{path} has changed; a requirement that it now hides is missing from both sides")),
        ];
        Ok(Self {
            caveats: caveats.into_iter().flatten().collect(),
            description: Description {
                reference: reference.to_owned(),
                commit: base.commit,
                requirements_from,
            },
            modes,
            findings,
            with_todays_build,
            changed,
            unregistered,
        })
    }

    /// For each of `findings`, whether the base had it and its rule lets that pass. Each finding
    /// of the base excuses one at most, so a second of a kind is new.
    pub fn older(&self, now: &Snapshot, findings: &[Finding], is_whole_project: bool) -> Vec<bool> {
        let own = identities(now, findings, &self.changed);
        let mut is_older = matched(&own, &self.findings, is_whole_project);
        // The documents cover it and the build does not. That is new only if its code is.
        if let Some(base) = &self.with_todays_build {
            let by_build = matched(&own, base, is_whole_project);
            for (index, _) in findings
                .iter()
                .enumerate()
                .filter(|(_, finding)| matches!(finding.help, Help::Build(_)))
            {
                is_older[index] |= by_build[index];
            }
        }
        is_older
            .iter()
            .zip(findings)
            .map(|(&is_older, finding)| {
                let is_older = if finding.rule == rules::UNREGISTERED_SYMBOL {
                    self.unregistered.contains(&finding.subject)
                } else if finding.rule == rules::UNREADABLE_FILE {
                    // Whatever was added to it has not been seen.
                    is_older
                        && now.disk.listing.has_file(&finding.path)
                        && !self.changed.contains(&finding.path)
                } else if finding.rule == rules::INVALID_MANIFEST {
                    // One that cannot be parsed silences both symbol rules, so it never passes.
                    is_older && manifest::of(now).is_some_and(|manifest| manifest.is_legible())
                } else {
                    is_older
                };
                is_older && self.modes.of_rule(finding.rule) == Mode::Additions
            })
            .collect()
    }
}

fn unregistered(past: &Snapshot) -> FxHashSet<String> {
    let (manifest, surface) = (manifest::of(past), manifest::surface(past));
    let names = surface.iter().flat_map(|surface| surface.names());
    names
        .filter(|name| !manifest.as_ref().is_some_and(|manifest| manifest.registers(name)))
        .map(str::to_owned)
        .collect()
}

fn identities(
    snapshot: &Snapshot,
    findings: &[Finding],
    changed: &FxHashSet<WorkspacePath>,
) -> Vec<Identity> {
    let of_file = |findings: &[Finding]| {
        let path = &findings[0].path;
        let source = changed.contains(path).then(|| snapshot.text(path)).flatten();
        let identity = |finding: &Finding| {
            let at = finding.range.start();
            let line = source
                .as_ref()
                .filter(|source| at <= source.len())
                .map(|source| text::line_at(source, at).of(source).trim().to_owned());
            Identity {
                rule: finding.rule.name(),
                path: path.clone(),
                subject: finding.subject.clone(),
                symbol: finding.symbol(snapshot).to_owned(),
                line: line.unwrap_or_default(),
            }
        };
        findings.iter().map(identity).collect::<Vec<_>>()
    };
    findings.par_chunk_by(|a, b| a.path == b.path).flat_map_iter(of_file).collect()
}

/// Pairs findings off, by the closest likeness first.
fn matched(now: &[Identity], base: &[Identity], across_files: bool) -> Vec<bool> {
    type Likeness = for<'a> fn(&'a Identity) -> Option<[&'a str; 3]>;
    let likenesses: [Likeness; 4] = [
        |one| Some([&one.path, &one.symbol, &one.line]),
        |one| Some([&one.path, &one.symbol, ""]),
        // Its function was renamed, or it moved to another.
        |one| (!one.line.is_empty()).then_some([&one.path, "", &one.line]),
        // Its function moved to another file.
        |one| (!one.symbol.is_empty()).then_some(["", &one.symbol, ""]),
    ];
    let (mut is_matched, mut is_used) = (vec![false; now.len()], vec![false; base.len()]);
    // Of one file alone, it is not known which of the other files' findings are still there.
    let paths: FxHashSet<_> = now.iter().map(|one| &one.path).collect();
    for likeness in likenesses {
        let key = |one| likeness(one).map(|alike| (one.rule, &*one.subject, alike));
        let mut unused = FxHashMap::<_, Vec<usize>>::default();
        for (index, one) in base
            .iter()
            .enumerate()
            .filter(|&(index, one)| !is_used[index] && (across_files || paths.contains(&one.path)))
        {
            key(one).into_iter().for_each(|key| unused.entry(key).or_default().push(index));
        }
        for (one, is_matched) in
            now.iter().zip(&mut is_matched).filter(|(_, is_matched)| !**is_matched)
        {
            if let Some(index) = key(one).and_then(|key| unused.get_mut(&key)?.pop()) {
                (is_used[index], *is_matched) = (true, true);
            }
        }
    }
    is_matched
}
