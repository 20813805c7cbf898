//! The ways in which a link between code and a requirement is written.

use serde::Serialize;

/// The strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Via {
    Tag,
    /// A need that is written in a comment.
    Need,
    /// A property of a test.
    Property,
    /// A field of the requirement that names files.
    SourceDoc,
    /// An ID in the prose of a comment, or in a test's title.
    Mention,
    /// A path in the requirement's text.
    Path,
    /// A finished task that names the file.
    Task,
    /// `[[links.map]]` in the config.
    Map,
}

impl Via {
    /// Nobody wrote it as a link, so `strict` does not count it.
    pub fn is_weak(self) -> bool {
        self >= Self::Mention
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Tag => "tag",
            Self::Need => "need",
            Self::Property => "property",
            Self::SourceDoc => "source_doc",
            Self::Mention => "mention",
            Self::Path => "path",
            Self::Task => "task",
            Self::Map => "map",
        }
    }
}

impl Serialize for Via {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(self.name())
    }
}
