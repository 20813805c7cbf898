//! What tells one requirement from every other.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashSet;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub scope: Scope,
    pub id: Arc<str>,
}

/// The part of a project within which IDs are unique: a spec, or all that one format holds.
///
/// Each is made once and kept, so it is copied and compared as a pointer.
#[derive(Clone, Copy, Debug)]
pub struct Scope(&'static Names);

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Names {
    spec: Option<Box<str>>,
    path: Box<str>,
    format: &'static str,
    home: Box<str>,
}

impl Scope {
    /// All that a format holds in a project.
    pub fn whole(format: &'static str) -> Self {
        Self::new(format, "", None, "")
    }

    /// `path` tells it from the format's other scopes, and `spec` is what people call it. Code below
    /// the folder `home` means this scope before another one with the same ID.
    pub fn new(format: &'static str, path: &str, spec: Option<&str>, home: &str) -> Self {
        static KNOWN: LazyLock<Mutex<FxHashSet<&'static Names>>> = LazyLock::new(Mutex::default);
        let names =
            Names { spec: spec.map(Box::from), path: path.into(), format, home: home.into() };
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = known.get(&names).copied().unwrap_or_else(|| Box::leak(Box::new(names)));
        known.insert(kept);
        Self(kept)
    }

    pub fn format(self) -> &'static str {
        self.0.format
    }

    pub fn path(self) -> &'static str {
        &self.0.path
    }

    /// The spec's own name, which another spec may have as well.
    pub fn spec(self) -> Option<&'static str> {
        self.0.spec.as_deref()
    }

    pub fn home(self) -> &'static str {
        &self.0.home
    }
}

impl PartialEq for Scope {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Scope {}

impl Hash for Scope {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl PartialOrd for Scope {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Scope {
    fn cmp(&self, other: &Self) -> Ordering {
        if self == other { Ordering::Equal } else { self.0.cmp(other.0) }
    }
}
