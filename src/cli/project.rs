//! The options that every command takes, and loading the project that they name.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::config::{self, Overrides};
use crate::text::{self, WorkspacePath};
use crate::workspace::{self, Loader, Snapshot};

#[derive(clap::Args)]
#[command(next_help_heading = "Project")]
pub struct ProjectArgs {
    /// The project's folder [default: the nearest with a config, else the git root, else this one]
    #[arg(long, global = true, value_name = "DIR")]
    root: Option<PathBuf>,
    /// The built needs.json [default: discovered]
    #[arg(long, global = true, value_name = "FILE")]
    pub needs: Option<PathBuf>,
    /// The config file [default: reqlens.toml or pyproject.toml in the root]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Neither read nor write the cache
    #[arg(long, global = true)]
    no_cache: bool,
}

/// For the commands that report no findings.
pub fn note_unreadable(snapshot: &Snapshot) {
    for (path, source) in snapshot.disk.sources.iter().filter(|(_, it)| it.role.is_checked()) {
        source
            .facts
            .as_ref()
            .err()
            .into_iter()
            .for_each(|cause| super::note("note", &format!("{path} is left out: {cause}")));
    }
}

impl ProjectArgs {
    pub fn stated_root(&self) -> Result<Option<PathBuf>> {
        let canonical = |root: &PathBuf| match dunce::canonicalize(root) {
            Ok(canonical) if canonical.is_dir() => Ok(canonical),
            _ => bail!("`--root {}` is not a folder", root.display()),
        };
        self.root.as_ref().map(canonical).transpose()
    }

    /// Without `--root`, the search starts at `near` if that is given, and else here.
    pub fn root(&self, near: Option<&Path>) -> Result<PathBuf> {
        if let Some(root) = self.stated_root()? {
            return Ok(root);
        }
        let here = dunce::canonicalize(".").context("cannot read the working folder")?;
        let marked = config::root_above(&here);
        let own = marked.unwrap_or(&here);
        let Some(near) = near.and_then(|near| dunce::canonicalize(near).ok()) else {
            return Ok(own.to_owned());
        };
        let folder = if near.is_dir() { &near } else { near.parent().unwrap_or(&near) };
        let is_inside = near.starts_with(own);
        let other = config::root_above(folder)
            .filter(|other| !is_inside || marked.is_none() || config::config_in(other).is_some());
        Ok(other.unwrap_or(if is_inside { own } else { folder }).to_owned())
    }

    pub fn overrides(&self) -> Overrides {
        let absolute = |path: &Option<PathBuf>| path.as_deref().map(|path| self.locate(path));
        Overrides {
            config: absolute(&self.config),
            needs: absolute(&self.needs),
            for_scan: false,
            no_cache: self.no_cache,
        }
    }

    /// A relative path is taken from the working folder, or from the root if only there it exists.
    pub fn locate(&self, path: &Path) -> PathBuf {
        let root = self.root(None).ok().filter(|_| !path.exists());
        let in_root = root.map(|root| root.join(path)).filter(|in_root| in_root.exists());
        let path = in_root.as_deref().unwrap_or(path);
        text::normalize(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
    }

    /// Loads the project that holds `paths`, and says what they are called in it.
    pub fn load(&self, paths: &[PathBuf]) -> Result<(Snapshot, Vec<WorkspacePath>)> {
        self.load_with(paths, self.overrides())
    }

    pub fn load_with_catalogue(&self, paths: &[PathBuf]) -> Result<(Snapshot, Vec<WorkspacePath>)> {
        self.load_if(paths, Snapshot::has_catalogue)
    }

    /// A manifest or a chain will do in place of a catalogue.
    pub fn load_with_work(&self, paths: &[PathBuf]) -> Result<(Snapshot, Vec<WorkspacePath>)> {
        self.load_if(paths, Snapshot::has_work)
    }

    fn load_if(
        &self,
        paths: &[PathBuf],
        suffices: fn(&Snapshot) -> bool,
    ) -> Result<(Snapshot, Vec<WorkspacePath>)> {
        let (snapshot, paths) = self.load(paths)?;
        if !suffices(&snapshot) {
            bail!(
                "found no requirements under {}\n{}",
                snapshot.disk.root.display(),
                workspace::Disk::NO_CATALOGUE_ADVICE
            );
        }
        Ok((snapshot, paths))
    }

    pub fn load_for_scan(&self) -> Result<Snapshot> {
        Ok(self.load_with(&[], Overrides { for_scan: true, ..self.overrides() })?.0)
    }

    fn load_with(
        &self,
        paths: &[PathBuf],
        overrides: Overrides,
    ) -> Result<(Snapshot, Vec<WorkspacePath>)> {
        let root = self.root(paths.first().map(PathBuf::as_path))?;
        let inside = |path: &PathBuf| {
            let absolute = self.locate(path);
            if !absolute.exists() {
                bail!("{} does not exist", path.display());
            }
            workspace::resolve(&root, &absolute).with_context(|| {
                format!(
                    "{} is outside the project at {}\nhelp: name its project with `--root DIR`",
                    path.display(),
                    root.display()
                )
            })
        };
        let paths = paths.iter().map(inside).collect::<Result<Vec<_>>>()?;
        let disk = Loader::new(root, overrides).load();
        if let Some(problem) = disk.problems.first() {
            bail!("{}", problem.message());
        }
        let snapshot = Snapshot::of(disk);
        // The process ends soon, and freeing a large project piece by piece takes a tenth of the run.
        std::mem::forget(snapshot.clone());
        Ok((snapshot, paths))
    }
}
