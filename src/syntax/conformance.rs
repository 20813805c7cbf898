//! Where a file breaks a conformance rule.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{Language, Outline};
use crate::config::ConformanceRule;
use crate::text::{self, TextRange};

#[derive(Debug, Serialize, Deserialize)]
pub struct Breach {
    pub rule: Box<str>,
    pub range: TextRange,
    pub what: Box<str>,
    pub advice: Box<str>,
}

pub(super) struct File<'a> {
    pub text: &'a str,
    pub language: &'a Language,
    pub outline: &'a Outline,
    pub first_line: TextRange,
    /// Whether an offset is outside comments and strings.
    pub is_code: &'a dyn Fn(usize) -> bool,
}

impl File<'_> {
    pub fn breaches(&self, rule: &ConformanceRule) -> Vec<Breach> {
        let mut found: Vec<(TextRange, String)> = Vec::new();
        for callee in &rule.calls {
            found.extend(self.calls(callee).map(|range| {
                (range, format!("`{}` must not be called", callee.trim_start_matches('.')))
            }));
        }
        if let Some(wanted) =
            rule.file_comment.as_ref().filter(|wanted| !self.heading_holds(wanted))
        {
            found.push((self.first_line, format!("the file's opening comment has no `{wanted}`")));
        }
        if rule.untranslated {
            found.extend(
                self.untranslated()
                    .into_iter()
                    .map(|range| (range, "this text is not translated".to_owned())),
            );
        }
        let advice =
            rule.message.as_deref().unwrap_or("change it, or suppress the finding with a reason");
        found
            .into_iter()
            .map(|(range, what)| Breach {
                rule: rule.name.as_str().into(),
                range,
                what: what.into(),
                advice: advice.into(),
            })
            .collect()
    }

    fn calls(&self, callee: &str) -> impl Iterator<Item = TextRange> {
        let text = self.text;
        let dotted = callee
            .trim_end_matches(['(', ')'])
            .replace("->", ".")
            .replace("::", ".")
            .replace('$', "");
        let mut names: Vec<String> = dotted.split('.').map(str::to_owned).collect();
        let name = names.pop().unwrap_or_default();
        let is_php = self.language.name == "php";
        let is_call = |&at: &usize| {
            let after = text[at + name.len()..].trim_start();
            let mut before = self.code_before(at);
            for receiver in names.iter().rev() {
                let Some(rest) = self
                    .before_separator(before)
                    .and_then(|rest| rest.strip_suffix(receiver.as_str()))
                else {
                    return false;
                };
                if !receiver.is_empty() && rest.ends_with(text::is_identifier_char) {
                    return false;
                }
                before = rest;
            }
            // In PHP a dot joins strings.
            let is_member =
                self.before_separator(before).is_some() && !(is_php && before.ends_with('.'));
            let is_constructed = before
                .strip_suffix("new")
                .is_some_and(|rest| !rest.ends_with(text::is_identifier_char));
            let is_other =
                names.is_empty() && (is_member || before.ends_with('$') || is_constructed);
            let is_declared = self.outline.units.iter().any(|unit| unit.name.start() == at);
            let needs_no_brackets =
                is_php && matches!(&*name, "die" | "exit") && after.starts_with(';');
            (opens_arguments(after) || needs_no_brackets)
                && !is_other
                && !is_declared
                && (self.is_code)(at)
                && !self.outline.is_in_test(at)
        };
        // PHP's functions and methods answer to any case.
        let lowered = is_php.then(|| (text.to_ascii_lowercase(), name.to_ascii_lowercase()));
        let (haystack, word) = lowered.as_ref().map_or((text, &name), |(text, name)| (text, name));
        text::whole_words(haystack, word)
            .filter(is_call)
            .map(|at| TextRange::new(at, at + name.len()))
            .collect::<Vec<_>>()
            .into_iter()
    }

    /// The text up to the last code before an offset. A comment's full stop is no member access.
    fn code_before(&self, at: usize) -> &str {
        let comments = &self.outline.comments;
        let mut before = self.text[..at].trim_end();
        let earlier = comments.partition_point(|comment| comment.range.start() < before.len());
        for comment in comments[..earlier].iter().rev() {
            if comment.range.end() < before.len() {
                break;
            }
            before = self.text[..comment.range.start()].trim_end();
        }
        before
    }

    /// `code` is a start of the file's text.
    fn before_separator(&self, code: &str) -> Option<&str> {
        // A spread or a range.
        let code = Some(self.code_before(code.len())).filter(|code| !code.ends_with(".."))?;
        let separators = ["?->", "->", "::", "?.", "."];
        let rest = separators.iter().find_map(|separator| code.strip_suffix(separator))?;
        Some(self.code_before(rest.len()))
    }

    /// The comments above the first unit, and its own if it is a class.
    fn heading_holds(&self, wanted: &str) -> bool {
        let code_starts = self.outline.units.first().map_or(usize::MAX, |unit| unit.range.start());
        let mut heading =
            self.outline.comments.iter().take_while(|comment| comment.range.start() < code_starts);
        heading.any(|comment| comment.range.of(self.text).contains(wanted))
    }

    fn untranslated(&self) -> Vec<TextRange> {
        static MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"['"](?:message|error)['"]\s*(=>)\s*(['"][A-Z][a-z]+ [^'"\r\n]+['"])"#)
                .expect("valid pattern")
        });
        // Everything in a component that is not text, then text.
        static TEMPLATE: LazyLock<Regex> = LazyLock::new(|| {
            let blocks = ["script", "style", "code", "pre", "svg", "i18n", "docs"]
                .map(|name| format!(r"<{name}[\s>].*?</{name}>"))
                .join("|");
            Regex::new(&format!(r#"(?s)<!--.*?-->|{blocks}|\{{\{{.*?\}}\}}|<(?:[^>"']|"[^"]*"|'[^']*')*>|&\w+;|([^<{{&]+)"#)).expect("valid pattern")
        });
        let text = self.text;
        let place = |found: regex::Match| TextRange::within(text, found.as_str().trim());
        match self.language.name {
            "php" => MESSAGE
                .captures_iter(text)
                .filter(|found| found.get(1).is_some_and(|arrow| (self.is_code)(arrow.start())))
                .filter_map(|found| found.get(2))
                .map(place)
                .collect(),
            "vue" => {
                let is_words = |found: &regex::Match| {
                    found.as_str().chars().filter(|c| c.is_lowercase()).count() > 1
                };
                TEMPLATE
                    .captures_iter(text)
                    .filter_map(|found| found.get(1))
                    .filter(is_words)
                    .map(place)
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}

/// Also those of a macro, an optional call, or a call with type arguments.
fn opens_arguments(after_name: &str) -> bool {
    static OPENING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:!|\?\.|(?:::)?<[^\s()][^()&\n]*>)?\(").expect("valid pattern")
    });
    OPENING.is_match(after_name)
}
