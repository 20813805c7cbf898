//! `include_patterns` and `exclude_patterns`, as Sphinx matches them.

use std::fmt;
use std::sync::LazyLock;

use regex::{Captures, Regex, RegexSet};

#[derive(Default)]
pub struct Patterns(RegexSet);

impl Patterns {
    pub fn new<'a>(written: impl Iterator<Item = &'a str>) -> Self {
        let valid = written.map(translated).filter(|regex| Regex::new(regex).is_ok());
        Self(RegexSet::new(valid).unwrap_or_default())
    }

    pub fn matches(&self, path: &str) -> bool {
        self.0.is_match(path)
    }

    pub fn matches_it_or_a_folder(&self, path: &str) -> bool {
        self.matches(path) || path.match_indices('/').any(|(at, _)| self.matches(&path[..at]))
    }
}

impl PartialEq for Patterns {
    fn eq(&self, other: &Self) -> bool {
        self.0.patterns() == other.0.patterns()
    }
}

impl fmt::Debug for Patterns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.patterns().fmt(f)
    }
}

/// Unlike in a glob, `**` is any text wherever it stands, so `**/a` needs a folder before `a`.
fn translated(pattern: &str) -> String {
    static PIECE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?s)\*\*|\[!?[^\]]+\]|.").expect("valid pattern"));
    let regex = PIECE.replace_all(pattern, |piece: &Captures| match &piece[0] {
        "**" => ".*".to_owned(),
        "*" => "[^/]*".to_owned(),
        "?" => "[^/]".to_owned(),
        class if class.len() > 2 && class.starts_with('[') => class.replacen("[!", "[^/", 1),
        other => regex::escape(other),
    });
    format!("^{regex}$")
}
