//! `reqlens check`

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::{Outcome, ProjectArgs, note, with_stdout};
use crate::baseline::{Baseline, Modes};
use crate::config::{Mode, Severity};
use crate::report::{self, Report};
use crate::rules::{self, View};
use crate::syntax::Language;
use crate::text::WorkspacePath;
use crate::workspace::{Role, Snapshot};

const THRESHOLDS: [Severity; 5] =
    [Severity::Error, Severity::Warning, Severity::Info, Severity::Hint, Severity::Off];

#[derive(clap::Args)]
pub struct Args {
    /// Files and folders to report on [default: the whole project]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    threshold: Threshold,
    /// [default: the manifest's `api_coverage` for its rules, else the config's, else full]
    #[arg(long, value_enum)]
    mode: Option<Mode>,
    /// What `additions` compares against [default: the config's, else origin/HEAD]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// A needs.json built at the base [default: a tracked one, else the documents are compared]
    #[arg(long, value_name = "FILE")]
    base_needs: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Threshold {
    /// The lowest severity that gives exit code 1; `off` never fails
    #[arg(long, value_name = "SEVERITY", default_value = "warning", value_parser = threshold())]
    fail_on: Severity,
}

impl Threshold {
    pub fn fails(&self, severity: Severity) -> bool {
        self.fail_on != Severity::Off && severity >= self.fail_on
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// Each finding with its line of source
    Text,
    /// One object with `diagnostics` and `summary`
    Json,
    /// SARIF 2.1.0
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// JUnit XML
    Junit,
}

pub fn run(project: &ProjectArgs, args: &Args) -> Result<Outcome> {
    let (snapshot, paths) = project.load_with_work(&args.paths)?;
    let disk = &snapshot.disk;
    let is_asked = |path: &WorkspacePath| {
        paths.is_empty() || paths.iter().any(|asked| path.inside(asked).is_some())
    };
    let files = disk
        .sources
        .iter()
        .filter(|(path, source)| source.role.is_checked() && is_asked(path))
        .count();
    // Tests alone are no reason to pass when all else was left out.
    let has_role =
        |wanted: fn(Role) -> bool| disk.sources.values().any(|source| wanted(source.role));
    let is_empty = files == 0
        || (!has_role(|role| role == Role::Product) && has_role(|role| !role.is_checked()));
    if let Some(fault) = crate::surface::of(&snapshot).as_ref().and_then(|it| it.fault.as_ref()) {
        bail!("{}", fault.message());
    }
    // A chain can be of files that are no source code, and has found its own.
    let is_empty = is_empty && (snapshot.has_catalogue() || !disk.has_chain());
    if is_empty && (paths.is_empty() || paths.iter().any(|path| path.is_empty())) {
        bail!(
            "found no source file to check under {}\nhelp: see `include` and `exclude` in the config, and .gitignore; or name the project with `--root DIR`",
            disk.root.display()
        );
    }
    explain_choices(&snapshot, &paths);

    let modes = Modes::of(&snapshot, args.mode);
    let base_needs = args.base_needs.as_deref().map(|path| project.locate(path));
    let baseline = modes
        .needs_base()
        .then(|| Baseline::new(&snapshot, modes, args.base.as_deref(), base_needs.as_deref()))
        .transpose()?;
    if baseline.is_none() && (args.base.is_some() || base_needs.is_some()) {
        note("note", "the mode is `full`, so the base is not used; add `--mode additions`");
    }
    baseline.iter().flat_map(|baseline| &baseline.caveats).for_each(|caveat| note("note", caveat));
    let mut findings = rules::check_all(&snapshot, View::Build);
    let mut is_older = baseline
        .iter()
        .flat_map(|baseline| baseline.older(&snapshot, &findings, true))
        .collect::<Vec<_>>()
        .into_iter();
    let older = findings
        .extract_if(.., |_| is_older.next().unwrap_or_default())
        .filter(|finding| is_asked(&finding.path))
        .count();
    findings.retain(|finding| is_asked(&finding.path));
    let mut report = Report::new(&snapshot, &findings, files, modes);
    (report.summary.base, report.summary.older) =
        (baseline.map(|baseline| baseline.description), older);
    let fails = |severity| args.threshold.fails(severity);
    // Services take paths from the top of the repository.
    let prefix =
        || crate::git::ask(&disk.root, &["rev-parse", "--show-prefix"]).unwrap_or_default();
    with_stdout(|out| match args.format {
        Format::Text => report::text::write(&report, super::has_colour(), out),
        Format::Json => report::json::write(&report, out),
        Format::Sarif => report::sarif::write(&report, &prefix(), out),
        Format::Junit => report::junit::write(&report, fails, out),
        Format::Github => report::github::write(&report, &prefix(), out),
    })?;
    Ok(if findings.iter().any(|finding| fails(finding.severity)) {
        Outcome::Findings
    } else {
        Outcome::Clean
    })
}

/// Says what was left out where the user might expect otherwise.
fn explain_choices(snapshot: &Snapshot, paths: &[WorkspacePath]) {
    let disk = &snapshot.disk;
    if let (Some(built), [other, ..]) = (&disk.built, &disk.discovery.others[..]) {
        note(
            "note",
            &format!(
                "using {}, not {other}; choose with `--needs` or `needs.json` in the config",
                built.name
            ),
        );
    }
    for nested in disk.listing.nested_projects.iter().filter(|_| paths.is_empty()) {
        note("note", &format!("{nested} was not checked: it has its own reqlens.toml"));
    }
    for path in paths.iter().filter(|path| !disk.config.surface.reads(path)) {
        let reason = match snapshot.source(path).map(|source| source.role) {
            Some(Role::Unchecked(reason)) => reason,
            Some(_) => continue,
            None if !disk.listing.admits(path) && !path.is_empty()
                || disk.listing.ignored_folders.contains(path) =>
            {
                "it is ignored, or in a virtual environment"
            }
            None if disk.listing.has_file(path)
                && snapshot.document(path).is_none()
                && **path != *crate::workspace::MANIFEST
                && Language::of_extension(path.extension()).is_none() =>
            {
                "reqlens does not read this kind of file"
            }
            None => continue,
        };
        note("note", &format!("{path} was not checked: {reason}"));
    }
}

fn threshold() -> impl TypedValueParser<Value = Severity> {
    let named = |name: String| {
        THRESHOLDS.into_iter().find(|severity| severity.name() == name).unwrap_or(Severity::Warning)
    };
    PossibleValuesParser::new(THRESHOLDS.map(Severity::name)).map(named)
}
