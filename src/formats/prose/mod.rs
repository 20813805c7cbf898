//! What the formats in plain Markdown share: blocks, requirements made from them, and tasks.

pub mod blocks;
mod entry;
mod tasks;

pub use entry::{Entry, name_exception, next_id, open_fence};
pub use tasks::task;

/// What follows the bullet or number, if the line opens a list item.
pub fn list_item(line: &str) -> Option<&str> {
    let (marker, rest) = line.trim_start().split_once([' ', '\t', '\u{a0}'])?;
    let is_number = |number: &str| number == "#" || number.parse::<u32>().is_ok();
    (matches!(marker, "-" | "*" | "+") || marker.strip_suffix(['.', ')']).is_some_and(is_number))
        .then(|| rest.trim_start())
}
