//! Adding a tag to the comment that documents a unit.

use crate::syntax::Unit;
use crate::text::{self, Text, TextEdit, TextRange};

/// Goes into a `/** … */` block, or after a run of `///` lines; Doxygen's `/*!` and `//!` do as
/// well. A unit that shares its line with other code gets a comment in that line.
pub fn extend_doc(text: &Text, unit: &Unit, lines: &[String]) -> Option<TextEdit> {
    let before = |offset: usize| &text[text::line_start(text, offset)..offset];
    let newline = text.newline();
    let Some(doc) = unit.doc.filter(|doc| before(doc.start()).trim().is_empty()) else {
        let is_inline = !before(unit.range.start()).trim().is_empty();
        return is_inline
            .then(|| TextEdit::insert(unit.range.start(), format!("/* {} */ ", lines.join(" "))));
    };
    let (comment, indent) = (doc.of(text), before(doc.start()));
    let each = |start: &str| {
        lines.iter().map(|line| format!("{newline}{indent}{start} {line}")).collect::<String>()
    };
    let (opener, rest) = comment.split_at_checked(3)?;
    if opener.starts_with("//") {
        // Markdown would run the tag into the paragraph or the list item above.
        let marker = lines.first()?.split(' ').next()?;
        let last = rest.trim();
        let is_apart = last.is_empty() || last.starts_with(['@', '\\']) || last.starts_with(marker);
        let gap = if is_apart { String::new() } else { format!("{newline}{indent}{opener}") };
        return Some(TextEdit::insert(doc.end(), gap + &each(opener)));
    }
    let content = rest.strip_suffix("*/")?;
    let last_line = text::lines(content)
        .filter(|line| line.contains(char::is_alphanumeric))
        .last()
        .unwrap_or_default();
    // Tags stand together, apart from the description.
    let gap = if content.contains(" @") || last_line.is_empty() {
        String::new()
    } else {
        format!("{newline}{indent} *")
    };
    if before(doc.end()).trim_start().starts_with(['*'])
        && before(doc.end()).trim_matches([' ', '\t', '*', '/']).is_empty()
    {
        let end = text[..text::line_start(text, doc.end())].trim_end_matches(['\r', '\n']).len();
        return Some(TextEdit::insert(end, format!("{gap}{}", each(" *"))));
    }
    let closer = format!("{gap}{}{newline}{indent} */", each(" *"));
    let kept = TextRange::within(text, content.trim());
    Some(match content.contains(['\n', '\r']) || kept.is_empty() {
        true => TextEdit::replace(TextRange::new(kept.end(), doc.end()), closer),
        false => TextEdit::replace(
            doc,
            format!("{opener}{newline}{indent} * {}{closer}", content.trim()),
        ),
    })
}

/// The text of Rust's `#[doc = "…"]`, also below `cfg_attr`.
pub(super) fn documentation_in(attribute: &str) -> Option<&str> {
    let value = text::whole_words(attribute, "doc")
        .find_map(|at| attribute[at + "doc".len()..].trim_start().strip_prefix('='))?;
    let (opening, rest) = value.split_once('"')?;
    let is_literal = opening.trim().chars().all(|c| c == 'r' || c == '#');
    Some(rest.rsplit_once('"')?.0).filter(|_| is_literal)
}
