//! The text of an open file, which takes edits cheaply.

use ropey::Rope;

use super::{Columns, LineColumn, Text};

pub struct Buffer(Rope);

impl Buffer {
    pub fn new(content: &str) -> Self {
        Self(Rope::from_str(content))
    }

    /// Positions out of range are clamped: clients do send them, and the rope would panic.
    pub fn replace(&mut self, from: LineColumn, to: LineColumn, columns: Columns, content: &str) {
        let (from, to) = (self.char_index(from, columns), self.char_index(to, columns));
        let start = from.min(to);
        self.0.remove(start..from.max(to));
        self.0.insert(start, content);
    }

    pub fn text(&self) -> Text {
        Text::new(String::from(&self.0))
    }

    fn char_index(&self, position: LineColumn, columns: Columns) -> usize {
        let Some(line) = self.0.get_line(position.line) else {
            return self.0.len_chars();
        };
        self.0.line_to_char(position.line) + columns.before(line.chars(), position.column).count()
    }
}
