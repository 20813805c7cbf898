//! `sdk-compliance.yaml`, which says what feature each public symbol serves.
//!
//! Reads it from a snapshot and never from the disk. Knows nothing of rules or of the protocol.

mod edit;
mod likely;
mod read;
mod surface;

use std::sync::Arc;

use rustc_hash::FxHashSet;

pub use surface::{Surface, surface};

use crate::config::Mode;
use crate::text::{Text, TextRange, WorkspacePath};
use crate::workspace::{MANIFEST, Snapshot};

pub struct Manifest {
    pub path: WorkspacePath,
    pub text: Arc<Text>,
    pub features: Vec<Feature>,
    /// Each place that names a symbol.
    pub entries: Vec<Entry>,
    pub faults: Vec<Fault>,
    mode: Mode,
    names: FxHashSet<String>,
    /// `None` if the text is not a YAML mapping.
    root: Option<crate::text::yaml::Node>,
}

pub struct Feature {
    pub id: String,
    pub status: String,
    pub note: Option<String>,
    pub has_no_public_symbols: bool,
}

pub struct Entry {
    pub name: String,
    pub range: TextRange,
    /// An index into `features`. `None` in the top-level `supporting_symbols`.
    pub feature: Option<usize>,
    pub is_supporting: bool,
}

pub struct Fault {
    pub range: TextRange,
    /// The feature's ID, or the manifest's path.
    pub subject: String,
    pub problem: String,
    pub cure: String,
}

/// The project's manifest, parsed once for each snapshot.
pub fn of(snapshot: &Snapshot) -> Option<Arc<Manifest>> {
    let read = || {
        let path = WorkspacePath::from_root(MANIFEST)?;
        match snapshot.text(&path) {
            Some(text) => Some(Arc::new(Manifest::parse(path, text))),
            None => snapshot.files().exists(&path).then(|| Arc::new(Manifest::unreadable(path))),
        }
    };
    snapshot.derived(read).clone()
}

/// The mode of `unregistered-symbol` and `stale-symbol`. It is `full` where `api_coverage` cannot
/// be read, so that the fault is shown and not a request for a base.
pub fn mode(snapshot: &Snapshot) -> Option<Mode> {
    Some(of(snapshot)?.mode)
}

impl Manifest {
    /// Whether it could be parsed at all. If not, nothing can be said of any symbol.
    pub fn is_legible(&self) -> bool {
        self.root.is_some()
    }

    pub fn registers(&self, name: &str) -> bool {
        self.names.contains(name)
    }
}
