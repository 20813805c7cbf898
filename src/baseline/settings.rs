//! The settings that the base is checked with.
//!
//! Rules stay today's, so that turning one on does not make all old debt new. What decides which
//! requirements and symbols exist is the base's own, since narrowing that takes cover away.

use std::path::Path;
use std::sync::Arc;

use super::history::{Base, Changes};
use crate::config::{self, Config, Needs};
use crate::text::WorkspacePath;
use crate::workspace::Disk;

pub fn as_they_were(disk: &Disk, base: &Base, changes: &Changes) -> Disk {
    let touched = |name: &str| changes.touched.iter().find(|path| ***path == *name);
    let old_config = |name: &str| {
        let old = config::parse(Path::new(name), &base.file(touched(name)?)?).ok()?;
        // A base that was never set up has no settings to go by.
        (old != Config::default() || name == config::FILE_NAME).then_some(old)
    };
    let mut past = disk.clone();
    if let Some(old) = old_config(config::FILE_NAME).or_else(|| old_config("pyproject.toml")) {
        past.config = Arc::new(Config {
            needs: Needs { json: disk.config.needs.json.clone(), ..old.needs },
            include: old.include,
            exclude: old.exclude,
            markdown: old.markdown,
            api: old.api,
            ..(*disk.config).clone()
        });
        past.forget_documents();
    }
    if let Some(path) = touched(".sdk-parse-ignore") {
        past.set_sdk_ignore(&base.file(path).unwrap_or_default());
    }
    past
}

/// The layers that the base had, for when today's do not fit it, as after a folder was renamed.
pub fn with_old_layers(mut past: Disk, base: &Base) -> Disk {
    let file = past.config_file.as_ref().and_then(|file| WorkspacePath::below(&past.root, file));
    let old = file.and_then(|file| config::parse(Path::new(&*file), &base.file(&file)?).ok());
    let surface = old.map_or_else(Default::default, |old| old.surface);
    past.config = Arc::new(Config { surface, ..(*past.config).clone() });
    past
}

/// An ignore file that differs. It hides a document from both sides alike.
pub fn changed_ignore_file(changes: &Changes) -> Option<&WorkspacePath> {
    changes.touched.iter().find(|path| matches!(path.file_name(), ".ignore" | ".gitignore"))
}
