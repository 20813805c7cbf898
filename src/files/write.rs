//! Writing files: all of a change or none of it, and never a byte outside its edits.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, bail};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::change::FileChange;
use super::{Change, Tree, real_path};
use crate::problem::Problem;
use crate::text::{self, WorkspacePath};

/// While one is held, no other reqlens writes to the project. Take it before reading what is to be
/// changed.
pub struct WriteLock {
    root: PathBuf,
    _held: Option<File>,
}

/// One file of a change, checked and encoded.
struct Step<'a> {
    path: &'a WorkspacePath,
    target: PathBuf,
    /// `None` for a new file.
    before: Option<Vec<u8>>,
    after: Vec<u8>,
}

impl WriteLock {
    /// Waits for any other holder. Where the file system has no locks, each write still checks that
    /// the file holds what was read.
    pub fn take(root: &Path) -> Self {
        // Windows cannot lock a folder.
        let stand_in = || {
            let name = xxhash_rust::xxh3::xxh3_64(root.as_os_str().as_encoded_bytes());
            File::create(std::env::temp_dir().join(format!("reqlens-{name:016x}.lock")))
        };
        let file = if cfg!(unix) { File::open(root) } else { stand_in() };
        Self { root: root.to_owned(), _held: file.ok().filter(|file| file.lock().is_ok()) }
    }

    /// Makes every edit of `change`, or leaves every file as it was.
    pub fn apply(&self, change: &Change) -> Result<()> {
        let step = |(path, file)| self.step(path, file);
        self.run(&change.files.iter().map(step).collect::<Result<Vec<_>>>()?)
    }

    /// Writes files that reqlens makes whole, whatever they held.
    pub fn replace(&self, files: &[(WorkspacePath, String)]) -> Result<()> {
        let mut steps = Vec::new();
        for (path, content) in files {
            let (target, before) = self.target(path)?;
            steps.push(Step { path, target, before, after: content.clone().into_bytes() });
        }
        self.run(&steps)
    }

    fn step<'a>(&self, path: &'a WorkspacePath, file: &FileChange) -> Result<Step<'a>> {
        let (target, before) = self.target(path)?;
        let now = before.clone().map(text::decode);
        if now.as_deref() != file.before.as_deref().map(|text| &**text) {
            bail!(Problem::new(
                format!("{path} changed meanwhile, so nothing was written"),
                "try again"
            ));
        }
        let after =
            text::edited(before.as_deref().unwrap_or_default(), &file.edits).ok_or_else(|| {
                Problem::new(
                    format!("the encoding of {path} cannot hold the new text"),
                    "save it as UTF-8",
                )
            })?;
        Ok(Step { path, target, before, after })
    }

    /// The file that a write to `path` goes to, and what it holds.
    fn target(&self, path: &WorkspacePath) -> Result<(PathBuf, Option<Vec<u8>>)> {
        let target = real_path(&path.absolute(&self.root));
        let refusal =
            |cause: &str, help| Problem::new(format!("will not write {path}: {cause}"), help);
        if !target.starts_with(&self.root) {
            let cause = format!("it leads out of the project, to {}", target.display());
            bail!(refusal(&cause, "edit that file by hand; nothing was written"));
        }
        let Ok(metadata) = target.symlink_metadata() else { return Ok((target, None)) };
        if metadata.is_symlink() {
            bail!(refusal(
                "it is a link that leads nowhere",
                "mend or remove the link; nothing was written"
            ));
        }
        if metadata.permissions().readonly() {
            bail!(refusal(
                "it is read-only",
                "make it writable and try again; nothing was written"
            ));
        }
        let before =
            Tree::Disk.bytes(&target, u64::MAX).with_context(|| format!("cannot read {path}"))?;
        Ok((target, Some(before)))
    }

    fn run(&self, steps: &[Step]) -> Result<()> {
        let _interrupts = DeferredInterrupts::begin();
        for (index, step) in steps.iter().enumerate() {
            let Err(error) = put(&step.target, &step.after) else { continue };
            let stuck: Vec<_> =
                steps[..=index].iter().filter(|step| step.undo().is_err()).collect();
            let help = match &stuck[..] {
                [] => "mend that and try again; nothing was written".to_owned(),
                _ => format!(
                    "mend that and try again; these were written and could not be put back: {}",
                    text::listed(stuck.iter().map(|step| step.path), usize::MAX)
                ),
            };
            bail!(Problem::new(format!("cannot write {}: {error}", step.path), help));
        }
        Ok(())
    }
}

impl Step<'_> {
    fn undo(&self) -> io::Result<()> {
        match &self.before {
            before if *before == fs::read(&self.target).ok() => Ok(()),
            Some(before) => put(&self.target, before),
            None => fs::remove_file(&self.target),
        }
    }
}

/// Replaces a file atomically. Where a new file could not be all that the old one is, as with a
/// hard link or another user's file, it is written in place.
fn put(target: &Path, content: &[u8]) -> io::Result<()> {
    let folder = target.parent().unwrap_or(target);
    fs::create_dir_all(folder)?;
    // Opened as any new file is, so that it gets the usual permissions.
    let copy = tempfile::Builder::new().make_in(folder, |path| File::create_new(path));
    let copy = copy.and_then(|copy| take_after(target, copy.as_file()).map(|()| copy));
    match copy {
        Ok(mut copy) => {
            copy.write_all(content)?;
            copy.as_file().sync_all()?;
            copy.persist(target)?;
            // The new name is on the disk only once its folder is. Windows cannot open a folder.
            File::open(folder).and_then(|folder| folder.sync_all()).ok();
            Ok(())
        }
        Err(error) if !target.exists() => Err(error),
        Err(_) => {
            let mut file = File::options().write(true).open(target)?;
            file.write_all(content)?;
            file.set_len(content.len() as u64)?;
            file.sync_all()
        }
    }
}

/// Gives `copy` the owner, the extended attributes and the permissions of `original`, if that exists.
fn take_after(original: &Path, copy: &File) -> io::Result<()> {
    let Ok(metadata) = original.metadata() else { return Ok(()) };
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;

        use xattr::FileExt;

        if metadata.nlink() > 1 {
            return Err(io::Error::other("it has other names"));
        }
        std::os::unix::fs::fchown(copy, Some(metadata.uid()), Some(metadata.gid()))?;
        for name in xattr::list(original).into_iter().flatten() {
            copy.set_xattr(&name, &xattr::get(original, &name)?.unwrap_or_default())?;
        }
    }
    copy.set_permissions(metadata.permissions())
}

/// While this lives, Ctrl-C waits, so that it leaves neither half a change nor a temporary file.
struct DeferredInterrupts;

struct Interrupts {
    are_allowed: Arc<AtomicBool>,
    /// The signal that came meanwhile, or zero.
    pending: Arc<AtomicUsize>,
}

static INTERRUPTS: LazyLock<Interrupts> = LazyLock::new(|| {
    let interrupts = Interrupts { are_allowed: Arc::new(true.into()), pending: Arc::default() };
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, interrupts.are_allowed.clone())
            .ok();
        signal_hook::flag::register_usize(signal, interrupts.pending.clone(), signal as usize).ok();
    }
    interrupts
});

impl DeferredInterrupts {
    fn begin() -> Self {
        INTERRUPTS.are_allowed.store(false, Ordering::SeqCst);
        Self
    }
}

impl Drop for DeferredInterrupts {
    fn drop(&mut self) {
        INTERRUPTS.are_allowed.store(true, Ordering::SeqCst);
        let signal = INTERRUPTS.pending.swap(0, Ordering::SeqCst);
        if signal != 0 {
            signal_hook::low_level::emulate_default_handler(signal as i32).ok();
        }
    }
}
