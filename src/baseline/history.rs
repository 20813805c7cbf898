//! The merge base, and how the working tree differs from it, from git's objects alone.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use crate::config::Markup;
use crate::git;
use crate::syntax::Language;
use crate::text::{self, Text, WorkspacePath};
use crate::workspace::{Disk, PastFiles};

const OR_FULL: &str = "or check the whole tree with `--mode full`";
const SUBMODULE: &str = "160000";

pub struct Base<'a> {
    root: &'a Path,
    pub commit: String,
}

pub struct Changes {
    pub files: PastFiles,
    /// From the old path to the new.
    pub renames: BTreeMap<WorkspacePath, WorkspacePath>,
    /// Every path that differs, hidden and ignored ones too.
    pub touched: Vec<WorkspacePath>,
}

impl<'a> Base<'a> {
    pub fn find(root: &'a Path, reference: &str) -> Result<Self> {
        let problem = "`additions` mode has no base to compare against";
        match git::ask(root, &["rev-parse", "--is-shallow-repository"]).as_deref() {
            None => bail!(
                "{problem}: this is not a git repository, or git is not installed\nhelp: run it in a clone (`git init` and a commit make one) with `--base REF`, {OR_FULL}"
            ),
            Some("true") => bail!(
                "{problem}: this is a shallow clone, which may lack the merge base\nhelp: run `git fetch --unshallow` (in GitHub Actions, set `fetch-depth: 0`), {OR_FULL}"
            ),
            Some(_) => {}
        }
        let Some(tip) = git::ask(
            root,
            &[
                "rev-parse",
                "--verify",
                "--quiet",
                "--end-of-options",
                &format!("{reference}^{{commit}}"),
            ],
        ) else {
            if git::ask(root, &["remote", "get-url", "origin"]).is_none() {
                bail!(
                    "{problem}: there is no `{reference}`, and no remote `origin` to fetch it from\nhelp: name a branch or a commit with `--base REF`, {OR_FULL}"
                );
            }
            let cure = match reference.strip_prefix("origin/") {
                Some("HEAD") => "git remote set-head origin --auto".to_owned(),
                Some(branch) => format!("git fetch origin {branch}:refs/remotes/origin/{branch}"),
                None => format!("git fetch origin {reference}:{reference}"),
            };
            bail!(
                "{problem}: there is no `{reference}`\nhelp: run `{cure}`, name another with `--base REF`, {OR_FULL}"
            );
        };
        let commit = git::ask(root, &["merge-base", &tip, "HEAD"]);
        let commit = commit.with_context(|| format!("{problem}: `{reference}` and HEAD share no history\nhelp: name another with `--base REF`, {OR_FULL}"))?;
        Ok(Self { root, commit })
    }

    pub fn is_head(&self) -> bool {
        git::ask(self.root, &["rev-parse", "HEAD"]).is_some_and(|head| head == self.commit)
    }

    /// A file's text at the base, if it is tracked there.
    pub fn file(&self, path: &WorkspacePath) -> Option<String> {
        self.objects(&[format!("{}:./{path}", self.commit)]).ok()?.pop()?
    }

    pub fn changes(&self, disk: &Disk) -> Result<Changes> {
        let ask = |arguments: &[&str]| {
            git::ask(self.root, arguments)
                .with_context(|| format!("`git {}` failed", arguments.join(" ")))
        };
        let diff = ask(&[
            "diff",
            "--raw",
            "-z",
            "--find-renames",
            "--no-abbrev",
            "--no-ext-diff",
            "--relative",
            &self.commit,
            "--",
        ])?;
        let untracked = ask(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        let path = |written: &str| WorkspacePath::default().join(written).unwrap_or_default();
        let mut added: Vec<_> =
            untracked.split('\0').filter(|name| !name.is_empty()).map(path).collect();
        let (mut blobs, mut renames) = (Vec::new(), BTreeMap::new());
        let mut fields = diff.split('\0');
        while let (Some(header), Some(old)) = (fields.next(), fields.next().map(path)) {
            let [_, mode, blob, _, status] = header.split(' ').collect::<Vec<_>>()[..] else {
                bail!("cannot read git's answer `{header}`")
            };
            if status.starts_with('R') {
                let new = path(fields.next().unwrap_or_default());
                added.push(new.clone());
                renames.insert(old.clone(), new);
            }
            // What a changed submodule or another repository held is out of sight, so all of it counts as new.
            if status == "A" || mode == SUBMODULE {
                added.push(old)
            } else {
                blobs.push((old, blob.to_owned()))
            }
        }
        let touched = added.iter().chain(blobs.iter().map(|(path, _)| path)).cloned().collect();
        let listed = &disk.listing.files;
        let under = |added: &WorkspacePath| {
            listed[listed.partition_point(|file| file < added)..]
                .iter()
                .take_while(|file| file.starts_with(&**added))
                .filter(|file| file.inside(added).is_some())
                .cloned()
                .collect::<Vec<_>>()
        };
        let added: Vec<_> = added.iter().flat_map(under).collect();
        let mut files: BTreeMap<_, _> = added.iter().map(|path| (path.clone(), None)).collect();
        blobs.retain(|(path, _)| disk.listing.admits(path));
        // Of any other file it only matters that it was there.
        let is_read = |path: &WorkspacePath| {
            Language::of_extension(path.extension()).is_some()
                || Markup::of_extension(path.extension()).is_some()
                || matches!(path.extension(), "yaml" | "yml" | "toml")
                || (disk.has_chain() && matches!(path.extension(), "proto" | "json" | "html"))
                || disk.config.surface.reads(path)
                || path.ends_with("package.json")
        };
        let (wanted, others): (Vec<_>, Vec<_>) =
            blobs.into_iter().partition(|(path, _)| is_read(path));
        let contents =
            self.objects(&wanted.iter().map(|(_, blob)| blob.clone()).collect::<Vec<_>>())?;
        for ((path, _), content) in wanted.into_iter().zip(contents) {
            let content = content.with_context(|| format!("git lacks {path} as it was at {}\nhelp: a partial clone needs `git fetch --refetch`", self.commit))?;
            // Moved and not yet added, git does not see it as renamed.
            let is_twin = |new: &&WorkspacePath| {
                new.extension() == path.extension()
                    && text::read(&new.absolute(self.root)).is_ok_and(|now| now == content)
            };
            if let Some(new) = (!disk.listing.has_file(&path) && !renames.contains_key(&path))
                .then(|| added.iter().find(is_twin))
                .flatten()
            {
                renames.insert(path.clone(), new.clone());
            }
            files.insert(path, Some(Arc::new(Text::new(content))));
        }
        files.extend(
            others.into_iter().map(|(path, _)| (path, Some(Arc::new(Text::new(String::new()))))),
        );
        Ok(Changes { files: Arc::new(files), renames, touched })
    }

    /// The text of each object, through one process. `None` for one that git lacks.
    fn objects(&self, names: &[String]) -> Result<Vec<Option<String>>> {
        let mut child = git::command(self.root)
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context("git did not start")?;
        let (mut input, output) =
            child.stdin.take().zip(child.stdout.take()).context("git has no pipes")?;
        let mut output = BufReader::new(output);
        let contents = std::thread::scope(|scope| {
            scope.spawn(move || names.iter().try_for_each(|name| writeln!(input, "{name}")));
            let mut next = || {
                let mut header = String::new();
                output.read_line(&mut header).ok()?;
                let size: usize = header.trim_end().rsplit_once(' ')?.1.parse().ok()?;
                let mut bytes = vec![0; size + 1];
                output.read_exact(&mut bytes).ok()?;
                bytes.pop();
                Some(text::decode(bytes).0)
            };
            names.iter().map(|_| next()).collect()
        });
        child.wait()?;
        Ok(contents)
    }
}
