//! Errors as values: what is wrong, and what to do about it. Each shell lays them out its own way.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub message: String,
    pub help: String,
}

/// A problem that stops a command. The editor goes on with what it last had.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    pub cause: Cause,
    pub problem: Problem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Config,
    BrokenInput,
    MissingInput,
    TooLarge,
}

impl Problem {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: help.into() }
    }

    pub fn because(self, cause: Cause) -> Obstacle {
        Obstacle { cause, problem: self }
    }

    /// For a message box, which has no second line.
    pub fn on_one_line(&self) -> String {
        format!(
            "{}. Help: {}.",
            self.message.trim_end_matches('.'),
            self.help.trim_end_matches('.')
        )
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\nhelp: {}", self.message, self.help)
    }
}

impl std::error::Error for Problem {}
