//! Whether a requirement accounts for a file, a class or a tag.

use std::sync::Arc;

use super::{Requirements, Resolution, Snapshot};
use crate::catalogue::Requirement;
use crate::syntax::FileFacts;
use crate::text::WorkspacePath;

#[derive(Clone, Copy)]
pub enum Cover<'a> {
    Covered,
    /// Only by this need, which is written but which the build lacks or has in an older form.
    Unbuilt(&'a Arc<Requirement>),
    Missing,
}

impl Snapshot {
    /// By a need's `source_doc`.
    pub fn citation_cover(&self, path: &str) -> Cover<'_> {
        self.cover(|requirements| requirements.citing(path))
    }

    /// By a need's `source_doc`, or by a tag that resolves.
    pub fn file_cover(&self, path: &WorkspacePath, facts: &FileFacts) -> Cover<'_> {
        let tags = facts
            .tags
            .iter()
            .filter(|tag| !tag.verifies)
            .filter_map(|tag| self.resolve(path, tag))
            .map(|found| found.cover());
        let rank = |cover: &Cover| match cover {
            Cover::Covered => 0,
            Cover::Unbuilt(_) => 1,
            Cover::Missing => 2,
        };
        std::iter::once(self.citation_cover(path))
            .chain(tags)
            .min_by_key(rank)
            .unwrap_or(Cover::Missing)
    }

    pub fn class_cover(&self, class: &str) -> Cover<'_> {
        self.cover(|requirements| requirements.naming(class))
    }

    fn cover<'a, I>(&'a self, select: impl Fn(Requirements<'a>) -> I) -> Cover<'a>
    where
        I: Iterator<Item = &'a Arc<Requirement>>,
    {
        let config = &self.config().needs;
        if select(self.official()).any(|need| need.covers(config)) {
            return Cover::Covered;
        }
        // If it was the build that retired the need, building again changes nothing.
        let would_cover = |need: &&Arc<Requirement>| {
            need.covers(config)
                && self.current(&need.id).is_none_or(|current| current.covers(config))
        };
        select(self.written()).find(would_cover).map_or(Cover::Missing, Cover::Unbuilt)
    }
}

impl<'a> Resolution<'a> {
    /// An ambiguous tag does name a requirement, if not which, so the file is not uncited.
    pub fn cover(&self) -> Cover<'a> {
        match self {
            Self::Requirement(_) | Self::Place(_) | Self::Ambiguous(_) | Self::Elsewhere => {
                Cover::Covered
            }
            Self::Unbuilt(need) => Cover::Unbuilt(need),
            Self::UnknownId | Self::MissingFile | Self::MissingAnchor(_) => Cover::Missing,
        }
    }
}
