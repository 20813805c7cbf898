//! The project as it was at the base, and what has changed since.
//!
//! The base is loaded from git's objects just as the present is from the disk.

mod baseline;
mod renames;

use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::config::Config;
use crate::files::{Commit, Tree};
use crate::formats::Builds;
use crate::git::Repo;
use crate::problem::Problem;
use crate::surface;
use crate::text::WorkspacePath;
use crate::workspace::{self, Former, Loader, Snapshot};
pub use baseline::{Baseline, Description, Modes};

const DEFAULT_BASE: &str = "origin/HEAD";

/// The project at the merge base of a reference and HEAD.
pub struct Past {
    pub reference: String,
    pub commit: String,
    pub is_head: bool,
    /// With the requirements that the base had.
    pub snapshot: Snapshot,
    /// They come from a needs.json, and not from its documents.
    pub is_built: bool,
    /// The source files and documents that differ, or that only one side has.
    pub changed: FxHashSet<WorkspacePath>,
    /// From the old path to the new.
    pub renames: FxHashMap<WorkspacePath, WorkspacePath>,
    tree: Arc<Commit>,
}

impl Past {
    /// `reference` and `built` are what the command line says of the base, and of its needs.json.
    pub fn load(
        now: &Snapshot,
        reference: Option<&str>,
        built: Option<&Path>,
    ) -> Result<Self, Problem> {
        let reference = reference.or(now.config().base.as_deref()).unwrap_or(DEFAULT_BASE);
        let repo = Repo::around(now.root())
            .map_err(|it| Problem::new(it.message, format!("{} with `--base REF`", it.help)))?;
        let commit = merge_base(&repo, reference)?;
        let lacking = |what: &str| {
            let help = format!(
                "this is a partial clone; `git diff --stat {commit:.12}` fetches what it lacks"
            );
            Problem::new(format!("git lacks {what} as it was at {commit:.12}"), help)
        };
        let tree =
            Arc::new(Commit::read(&repo, &commit, now.files()).ok_or_else(|| lacking("the tree"))?);
        let builds = builds_at_base(now, &tree, built)?;
        let is_built = builds != Builds::None;
        let load = |keeps_layers| {
            let config = settings(now, &tree, keeps_layers);
            Snapshot::of(
                Loader::past(now, Tree::Commit(tree.clone()), config, builds.clone()).load(),
            )
        };
        let mut snapshot = load(true);
        // Today's layers may not fit the base, as after a folder was renamed.
        if surface::of(&snapshot).is_some_and(|chain| chain.fault.is_some()) {
            snapshot = load(false);
        }
        if let Some(file) = tree.first_lacking() {
            return Err(lacking(&now.files().display(&file)));
        }
        if let (true, Some(obstacle)) = (is_built, snapshot.obstacle()) {
            return Err(Problem::new(
                format!("at the base, {}", obstacle.problem.message),
                &obstacle.problem.help,
            ));
        }
        let changed = changed_files(now, &snapshot, &tree);
        Ok(Self {
            reference: reference.to_owned(),
            is_head: repo.commit_of("HEAD").as_ref() == Some(&commit),
            renames: renames::find(&snapshot, now, &changed),
            commit,
            snapshot,
            is_built,
            changed,
            tree,
        })
    }

    /// The base's code and settings, with the build of today.
    fn with_build_of(&self, now: &Snapshot) -> Snapshot {
        let build = now.library().build_path().into_iter().map(Path::to_owned).collect::<Vec<_>>();
        build.iter().for_each(|path| self.tree.lend(path));
        let config = self.snapshot.config().clone();
        Snapshot::of(
            Loader::past(now, Tree::Commit(self.tree.clone()), config, Builds::Named(build)).load(),
        )
    }

    /// If not, no link can be suspect against it.
    pub fn may_be_reworded(&self, now: &Snapshot) -> bool {
        self.is_built || self.changed.iter().any(|path| now.document(path).is_some())
    }

    pub fn former(&self) -> Former {
        Former::of(&self.snapshot, &self.commit, &self.renames)
    }

    /// What a file of the base is called today.
    pub fn path_today<'a>(&'a self, old: &'a WorkspacePath) -> &'a WorkspacePath {
        self.renames.get(old).unwrap_or(old)
    }
}

/// For the editor: the requirements of the base, or of HEAD if none is set. No source file is parsed.
/// `known` is given back if it is of that commit.
pub fn former(now: &Snapshot, known: Option<Arc<Former>>) -> Option<Arc<Former>> {
    let repo = Repo::around(now.root()).ok()?;
    let reference =
        now.config().base.as_deref().or(Modes::of(now, None).needs_base().then_some(DEFAULT_BASE));
    let commit =
        reference.and_then(|it| merge_base(&repo, it).ok()).or_else(|| repo.commit_of("HEAD"))?;
    known.filter(|it| it.commit == commit).or_else(|| {
        let tree = Arc::new(Commit::read(&repo, &commit, now.files())?);
        let (config, builds) = (settings(now, &tree, true), builds_at_base(now, &tree, None).ok()?);
        let past =
            Snapshot::of(Loader::past(now, Tree::Commit(tree), config, builds).load_catalogue());
        Some(Arc::new(Former::of(&past, &commit, &FxHashMap::default())))
    })
}

fn merge_base(repo: &Repo, reference: &str) -> Result<String, Problem> {
    if repo.is_shallow() {
        return Err(Problem::new(
            "this is a shallow clone, which may lack the merge base",
            "run `git fetch --unshallow` (in GitHub Actions, set `fetch-depth: 0`)",
        ));
    }
    let Some(tip) = repo.commit_of(reference) else {
        if repo.origin_url().is_none() {
            let message =
                format!("there is no `{reference}`, and no remote `origin` to fetch it from");
            return Err(Problem::new(message, "name a branch or a commit with `--base REF`"));
        }
        let cure = match reference.strip_prefix("origin/") {
            Some("HEAD") => "git remote set-head origin --auto".to_owned(),
            Some(branch) => format!("git fetch origin {branch}:refs/remotes/origin/{branch}"),
            None => format!("git fetch origin {reference}:{reference}"),
        };
        return Err(Problem::new(
            format!("there is no `{reference}`"),
            format!("run `{cure}`, name another with `--base REF`"),
        ));
    };
    let unrelated = || {
        Problem::new(
            format!("`{reference}` and HEAD share no history"),
            "name another with `--base REF`",
        )
    };
    repo.merge_base_with_head(&tip).ok_or_else(unrelated)
}

/// Both sides take their requirements from the same kind of source.
fn builds_at_base(now: &Snapshot, tree: &Commit, stated: Option<&Path>) -> Result<Builds, Problem> {
    match (stated, now.library().build_path()) {
        (Some(_), None) => Err(Problem::new(
            "`--base-needs` needs a needs.json on this side too",
            "build the docs, or leave it out to compare the documents",
        )),
        (Some(path), _) => {
            tree.lend(path);
            Ok(Builds::Named(vec![path.to_owned()]))
        }
        (None, Some(path)) if tree.tracks(path) => Ok(Builds::Named(vec![path.to_owned()])),
        (None, _) => Ok(Builds::None),
    }
}

/// How findings are judged stays as it is today, so that turning a rule on does not make all old
/// debt new. What decides which requirements, files and links exist is the base's own, since
/// narrowing that takes cover away. A base that was never set up has no settings to go by.
fn settings(now: &Snapshot, tree: &Arc<Commit>, keeps_layers: bool) -> Config {
    let (today, files) = (now.config(), now.files().in_tree(Tree::Commit(tree.clone())));
    let file =
        now.overrides().config.clone().or_else(|| workspace::config_in(files.tree(), now.root()));
    let own =
        file.and_then(|file| workspace::read_config(&files, Some(&file), now.overrides()).ok());
    let surface = match &own {
        _ if keeps_layers => today.surface.clone(),
        own => own.as_ref().map(|own| own.surface.clone()).unwrap_or_default(),
    };
    Config {
        rules: today.rules.clone(),
        strict: today.strict,
        error_values: today.error_values,
        error_codes: today.error_codes,
        conformance: today.conformance.clone(),
        surface,
        ..own.unwrap_or_else(|| today.clone())
    }
}

fn changed_files(now: &Snapshot, past: &Snapshot, tree: &Commit) -> FxHashSet<WorkspacePath> {
    fn read(snapshot: &Snapshot) -> impl Iterator<Item = &WorkspacePath> {
        let documents = snapshot.library().documents().into_iter().map(|(path, _)| path);
        snapshot
            .saved_sources()
            .keys()
            .chain(documents)
            .chain(snapshot.library().unreadable().map(|(path, _)| path))
    }
    let is_same = |path: &WorkspacePath| {
        let file = path.absolute(now.root());
        // What a link leads to outside the repository is the same for both.
        let is_shared = || !tree.tracks(&file) && past.files().stamp(path).is_some();
        now.listing().has_file(path)
            && past.listing().has_file(path)
            && (tree.is_as_on_disk(&file) || is_shared())
    };
    read(now).chain(read(past)).filter(|path| !is_same(path)).cloned().collect()
}
