//! What a drafted requirement is about, as far as the code tells it.

use crate::text::WorkspacePath;

pub struct Topic<'a> {
    pub path: &'a WorkspacePath,
    /// In lower-case words.
    pub component: Vec<String>,
    /// The class of an error, or its code.
    pub exception: Option<&'a str>,
    pub condition: Option<Condition>,
    /// How many other places in the file raise the exception.
    pub other_sites: usize,
    pub symbol: Option<&'a str>,
}

/// The code that guards a raise.
pub enum Condition {
    True(String),
    False(String),
    /// Any of these exceptions is caught.
    Caught(Vec<String>),
}

impl Topic<'_> {
    /// The exception or the symbol, if there is one.
    pub fn subject(&self) -> Option<&str> {
        self.exception.or(self.symbol)
    }
}

impl Condition {
    /// As a clause, with `literal` around each piece of code.
    pub fn clause(&self, literal: impl Fn(&str) -> String) -> String {
        match self {
            Self::True(code) => format!("{} is true", literal(code)),
            Self::False(code) => format!("{} is false", literal(code)),
            Self::Caught(names) => {
                let names: Vec<_> = names.iter().map(|name| literal(name)).collect();
                format!("{} occurs", names.join(" or "))
            }
        }
    }
}
