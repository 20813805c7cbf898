//! The six-bucket coverage report for an OpenSpec project, in the shape that
//! `opsx-coverage-scan` writes. Programs read these names: add freely, rename nothing.

pub mod annotate;
mod classify;
mod clusters;
mod history;
pub mod markdown;

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime};

use anyhow::{Result, bail};
use rayon::prelude::*;
use serde::Serialize;

use self::classify::{Verdict, classify};
use crate::catalogue::{OpenSpecFile, Stage};
use crate::git;
use crate::rules::{self, Finding, View};
use crate::text::{WorkspacePath, counted};
use crate::workspace::{Resolution, Role, Snapshot, Source};

#[derive(Serialize)]
pub struct Scan {
    pub generated_at: String,
    pub app: String,
    pub branch: String,
    scanner_version: &'static str,
    pub buckets: Buckets,
    pub ignored: usize,
    pub notes: Vec<String>,
}

#[derive(Default, Serialize)]
pub struct Buckets {
    pub annotated: Vec<Annotated>,
    pub plumbing: Vec<Exempt>,
    pub bucket_1: Vec<Matched>,
    pub bucket_2a: BTreeMap<String, Vec<Unmatched>>,
    pub bucket_2b: BTreeMap<String, Vec<Unmatched>>,
    pub bucket_3a: Vec<Unimplemented>,
    pub bucket_3b: Vec<Unimplemented>,
    pub bucket_4: BTreeMap<String, Vec<FileEntry>>,
}

#[derive(Serialize)]
pub struct Annotated {
    file: WorkspacePath,
    method: String,
    spec_tag: String,
}

#[derive(Serialize)]
pub struct Exempt {
    file: WorkspacePath,
    method: String,
    reason: &'static str,
}

#[derive(Clone, Serialize)]
pub struct Matched {
    pub file: WorkspacePath,
    pub method: String,
    pub capability: String,
    pub req_id: String,
    confidence: f32,
    pub needs_review: bool,
    signal: String,
    inherits_from: Option<String>,
    #[serde(skip)]
    unit: usize,
}

#[derive(Serialize)]
pub struct Unmatched {
    file: WorkspacePath,
    method: String,
    observed_behavior: String,
}

#[derive(Serialize)]
pub struct Unimplemented {
    req: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    evidence: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

#[derive(Serialize)]
pub struct FileEntry {
    file: WorkspacePath,
}

/// Says how far the work is: a label, and for countable work how much of how much.
pub type Progress<'a> = &'a (dyn Fn(&str, usize, usize) + Sync);

impl Scan {
    /// Sorts the units into their buckets. That is all that `annotate` needs.
    pub fn of_units(snapshot: &Snapshot, progress: Progress) -> Result<Self> {
        let root = &snapshot.disk.root;
        let is_spec = |path: &WorkspacePath| {
            OpenSpecFile::of(path)
                .is_some_and(|file| file.stage == Stage::Canonical && file.capability.is_some())
        };
        if !snapshot.disk.documents.keys().any(is_spec) {
            let has_specs = |branch: &&str| {
                git::ask(root, &["cat-file", "-e", &format!("refs/{branch}:./openspec/specs")])
                    .is_some()
            };
            let branches = git::ask(
                root,
                &[
                    "for-each-ref",
                    "--count=50",
                    "--format=%(refname:lstrip=1)",
                    "refs/heads",
                    "refs/remotes",
                ],
            )
            .unwrap_or_default();
            let advice = match branches.lines().find(has_specs).and_then(|branch| branch.split_once('/')) {
                Some((_, branch)) => format!("the branch `{branch}` has some; check it out"),
                None => "write openspec/specs/<capability>/spec.md, or name the app's folder with `--root DIR`".to_owned(),
            };
            bail!("found no OpenSpec specs under {}\nhelp: {advice}", root.display());
        }
        let mut scan = Self {
            generated_at: now(),
            app: root.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            branch: git::ask(root, &["symbolic-ref", "--short", "HEAD"])
                .or_else(|| git::ask(root, &["rev-parse", "--short", "HEAD"]))
                .unwrap_or_else(|| "unknown".into()),
            scanner_version: "1",
            buckets: Buckets::default(),
            ignored: 0,
            notes: Vec::new(),
        };
        let files: Vec<_> = in_scope(snapshot).map(|(path, _)| path).collect();
        if files.is_empty() {
            bail!(
                "found no source file to scan under {}\nhelp: see `include` and `exclude` in the config, and .gitignore",
                root.display()
            );
        }
        let done = std::sync::atomic::AtomicUsize::new(0);
        let verdicts: Vec<Vec<Verdict>> = files
            .par_iter()
            .map(|path| {
                progress(
                    "matching",
                    done.fetch_add(1, std::sync::atomic::Ordering::Relaxed),
                    files.len(),
                );
                classify(snapshot, path)
            })
            .collect();
        for (path, verdicts) in files.into_iter().zip(verdicts) {
            let is_ignored = snapshot.is_opsx_ignored(path);
            for verdict in verdicts {
                match verdict {
                    Verdict::Annotated(entry) => scan.buckets.annotated.push(entry),
                    Verdict::Plumbing(entry) => scan.buckets.plumbing.push(entry),
                    _ if is_ignored => scan.ignored += 1,
                    Verdict::Matched(entry) => scan.buckets.bucket_1.push(entry),
                    Verdict::Owned(capability, entry) => {
                        scan.buckets.bucket_2a.entry(capability).or_default().push(entry)
                    }
                    Verdict::Ownerless(entry) => {
                        scan.buckets.bucket_2b.entry(clusters::label(path)).or_default().push(entry)
                    }
                }
            }
        }
        Ok(scan)
    }

    pub fn complete(snapshot: &Snapshot, with_history: bool, progress: Progress) -> Result<Self> {
        let mut scan = Self::of_units(snapshot, progress)?;
        scan.add_breaches(snapshot);
        progress("reading the history", 0, 0);
        scan.add_unimplemented(snapshot, with_history);
        scan.notes.extend(clusters::warnings(snapshot, &scan.buckets));
        scan.add_notes(snapshot);
        Ok(scan)
    }

    fn add_breaches(&mut self, snapshot: &Snapshot) {
        for (path, source) in in_scope(snapshot) {
            let Ok(facts) = &source.facts else { continue };
            let is_suppressed = |at: usize| {
                facts.suppressions.iter().any(|one| {
                    *one.rule == *rules::FORBIDDEN_PATTERN.name() && one.covers.touches(at)
                })
            };
            let broken: BTreeSet<&str> = facts
                .breaches
                .iter()
                .filter(|breach| !is_suppressed(breach.range.start()))
                .map(|breach| &*breach.rule)
                .collect();
            if snapshot.is_opsx_ignored(path) {
                self.ignored += broken.len();
                continue;
            }
            broken.into_iter().for_each(|rule| {
                self.buckets
                    .bucket_4
                    .entry(rule.to_owned())
                    .or_default()
                    .push(FileEntry { file: path.clone() })
            });
        }
    }

    fn add_unimplemented(&mut self, snapshot: &Snapshot, with_history: bool) {
        let matched: BTreeSet<String> = self
            .buckets
            .bucket_1
            .iter()
            .map(|entry| format!("{}#{}", entry.capability, entry.req_id))
            .collect();
        let is_tagged =
            |key: &str| snapshot.tags_of(key).iter().any(|(_, role, _)| *role == Role::Product);
        let mut unclaimed: Vec<_> = snapshot
            .all_requirements()
            .filter(|need| need.spec.is_some() && need.covers(&snapshot.config().needs))
            .collect();
        unclaimed.retain(|need| !matched.contains(&*need.key()) && !is_tagged(&need.key()));
        unclaimed.sort_by_key(|need| need.key());
        let traces = if with_history {
            history::traces(snapshot, &unclaimed)
        } else {
            Err("the history was not read, as asked".to_owned())
        };
        let traces = traces.unwrap_or_else(|why| {
            self.notes.push(format!("Every unimplemented requirement is in bucket 3b: {why}."));
            history::Traces::default()
        });
        self.notes.extend(traces.caveat);
        for (index, need) in unclaimed.iter().enumerate() {
            let mut entry =
                Unimplemented { req: need.key().into_owned(), evidence: None, note: None };
            match traces.found.get(index).map_or(&[][..], Vec::as_slice) {
                [] => {}
                [only] => entry.note = Some(format!("only one keyword in removed lines: {only}")),
                words => {
                    entry.evidence = Some(format!(
                        "removed-lines cache matched {} keywords: {}",
                        words.len(),
                        words.join(", ")
                    ))
                }
            }
            if entry.evidence.is_some() {
                &mut self.buckets.bucket_3a
            } else {
                &mut self.buckets.bucket_3b
            }
            .push(entry);
        }
        for path in snapshot.document_paths() {
            let capability = OpenSpecFile::of(path)
                .filter(|file| file.stage == Stage::Canonical)
                .and_then(|file| file.capability);
            if let Some((capability, status)) = capability
                .zip(snapshot.document(path).and_then(|document| document.redirect.as_ref()))
            {
                self.buckets.bucket_3b.push(Unimplemented {
                    req: capability.to_owned(),
                    evidence: None,
                    note: Some(format!("status:{status}")),
                });
            }
        }
    }

    /// What a reader would otherwise take for covered, or miss.
    fn add_notes(&mut self, snapshot: &Snapshot) {
        let findings = rules::check_all(snapshot, View::Build);
        let is_fault = |finding: &&Finding| {
            matches!(finding.rule.name(), "malformed-spec" | "unreadable-file")
        };
        self.notes.extend(
            findings
                .iter()
                .filter(is_fault)
                .map(|finding| format!("{}: {}.", finding.rule, finding.message)),
        );
        let twice: BTreeSet<&str> = findings
            .iter()
            .filter(|finding| finding.rule.name() == "duplicate-id")
            .map(|finding| &*finding.path)
            .collect();
        self.notes.extend(twice.into_iter().map(|path| {
            format!("{path} defines a requirement twice; `reqlens check` says which.")
        }));
        let (mut dangling, mut by_position, mut whole_file) = (0, 0, 0);
        for (path, source) in in_scope(snapshot) {
            for resolution in snapshot.resolutions(path, source) {
                match resolution {
                    Resolution::Place(place) if place.is_by_position() => by_position += 1,
                    Resolution::Place(place) if place.anchor.is_none() => whole_file += 1,
                    Resolution::UnknownId
                    | Resolution::MissingFile
                    | Resolution::MissingAnchor(_) => dangling += 1,
                    _ => {}
                }
            }
        }
        let counts = [
            (dangling, "to nothing; `reqlens check` lists them"),
            (by_position, "only by counting checkboxes, which can find the wrong task"),
            (whole_file, "to a whole file, which keeps none of its requirements out of bucket 3"),
        ];
        self.notes.extend(
            counts
                .into_iter()
                .filter(|&(count, _)| count > 0)
                .map(|(count, how)| format!("{} resolved {how}.", counted(count, "tag"))),
        );
        let files: BTreeSet<_> = self.buckets.bucket_1.iter().map(|entry| &entry.file).collect();
        if self.buckets.bucket_1.len() > 150 && files.len() >= 50 {
            self.notes.push("Large Bucket 1: consider annotating one capability at a time, with `reqlens annotate --capability NAME`.".into());
        }
    }
}

/// The product's code. A Nextcloud app has it in `lib` and `src`, unless `include` says otherwise.
fn in_scope(snapshot: &Snapshot) -> impl Iterator<Item = (&WorkspacePath, &Source)> {
    let is_app =
        snapshot.config().include.is_none() && snapshot.disk.listing.has_file("appinfo/info.xml");
    let is_app_code = |path: &str| {
        (path.starts_with("lib/") || path.starts_with("src/"))
            && !matches!(path, "src/main.js" | "src/bootstrap.js")
    };
    snapshot.disk.sources.iter().filter(move |(path, source)| {
        source.role == Role::Product && (!is_app || is_app_code(path))
    })
}

/// `SOURCE_DATE_EPOCH` fixes it, for a report that is the same on every run.
fn now() -> String {
    const LATEST: u64 = 253_402_300_799;
    let fixed = std::env::var("SOURCE_DATE_EPOCH")
        .ok()
        .and_then(|seconds| seconds.parse().ok())
        .filter(|&seconds| seconds <= LATEST);
    humantime::format_rfc3339_seconds(fixed.map_or_else(SystemTime::now, |seconds| {
        SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)
    }))
    .to_string()
}
