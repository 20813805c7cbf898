//! Byte ranges, and edits over them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::WorkspacePath;

/// A half-open range of bytes. Files are capped far below 4 GiB, so 32 bits suffice.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct TextRange {
    start: u32,
    end: u32,
}

impl TextRange {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end.max(start) as u32 }
    }

    pub fn empty(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    /// The place of `part`, which must be a slice of `whole`.
    pub fn within(whole: &str, part: &str) -> Self {
        let start = part.as_ptr() as usize - whole.as_ptr() as usize;
        debug_assert!(start + part.len() <= whole.len());
        Self::new(start, start + part.len())
    }

    pub fn start(self) -> usize {
        self.start as usize
    }

    pub fn end(self) -> usize {
        self.end as usize
    }

    pub fn bytes(self) -> Range<usize> {
        self.start()..self.end()
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// Includes the end, where a cursor stands just after a word.
    pub fn touches(self, offset: usize) -> bool {
        self.start() <= offset && offset <= self.end()
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.start <= other.end && other.start <= self.end
    }

    pub fn shifted(self, by: usize) -> Self {
        Self::new(self.start() + by, self.end() + by)
    }

    /// The text in this range, or nothing if `text` has changed under it.
    pub fn of(self, text: &str) -> &str {
        text.get(self.bytes()).unwrap_or_default()
    }
}

impl From<Range<usize>> for TextRange {
    fn from(range: Range<usize>) -> Self {
        Self::new(range.start, range.end)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextEdit {
    pub range: TextRange,
    pub text: String,
}

impl TextEdit {
    pub fn insert(offset: usize, text: impl Into<String>) -> Self {
        Self::replace(TextRange::empty(offset), text)
    }

    pub fn replace(range: TextRange, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }

    /// Applies edits that are sorted and do not overlap.
    pub fn apply_all(edits: &[Self], text: &str) -> String {
        let mut result = String::with_capacity(text.len());
        let mut copied = 0;
        for edit in edits {
            result.push_str(&text[copied..edit.range.start()]);
            result.push_str(&edit.text);
            copied = edit.range.end();
        }
        result + &text[copied..]
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub path: WorkspacePath,
    pub range: TextRange,
}

impl Location {
    pub fn new(path: &WorkspacePath, range: TextRange) -> Self {
        Self { path: path.clone(), range }
    }

    pub fn top_of(path: &WorkspacePath) -> Self {
        Self::new(path, TextRange::default())
    }
}
