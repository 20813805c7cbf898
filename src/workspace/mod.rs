//! The files of one project, on disk or open, handed out as immutable [`Snapshot`]s.
//!
//! A [`Loader`] reads the disk into a [`Disk`]; [`OpenFiles`] lays the editor's buffers over it.
//! Knows nothing of rules or of the protocol.

mod cache;
mod citations;
mod coverage;
mod definitions;
mod derived;
mod discovery;
mod disk;
mod documents;
mod line_numbers;
mod listing;
mod loader;
mod modules;
mod past;
mod requirements;
mod scope;
mod search;
mod snapshot;
mod tags;
mod watch;
mod write;

pub use citations::Cited;
pub use coverage::Cover;
pub use disk::{ChainPart, Disk, MANIFEST, Problem, Source};
pub use line_numbers::LineNumbers;
pub use listing::Listing;
pub use loader::Loader;
pub use past::{PastFiles, Then};
pub use requirements::{Location, Requirements};
pub use scope::Role;
pub use snapshot::{OpenFiles, Snapshot};
pub use tags::{Place, Resolution};
pub use watch::{Update, Watch};
pub use write::{real_path, resolve, rewrite, write};
