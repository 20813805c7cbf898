//! A fresh ID in the project's scheme.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use super::style::Style;
use crate::formats::{Brief, Library, Reservations};
use crate::model::Topic;

/// S-CORE's limit, which its own extension enforces out of sight.
const MAX_WORDY_ID: usize = 45;

/// An ID with a gap for its number. Without a width, the first has no number and the next has `_2`.
struct Scheme {
    head: String,
    width: Option<usize>,
    tail: String,
}

/// `siblings` are the IDs given earlier in the same draft.
pub(super) fn fresh(
    brief: &Brief,
    style: &mut Style,
    topic: &Topic,
    siblings: &FxHashSet<String>,
    reservations: &mut Reservations,
) -> String {
    let purpose = format!("{}\n{}", topic.path, topic.subject().unwrap_or_default());
    let held: FxHashSet<&String> = reservations
        .offered
        .iter()
        .filter(|(other, _)| **other != purpose)
        .map(|(_, id)| id)
        .collect();
    let is_free = |id: &String| {
        !siblings.contains(id)
            && brief.library.ever_starting_with(id).all(|it| *it.id != **id)
            && !(brief.is_tagged)(id)
            && !reservations.applied.contains(id)
            && !held.contains(id)
    };
    let next = |scheme: &Scheme| {
        (scheme.highest(brief.library) + 1..)
            .map(|number| scheme.id(number))
            .find(is_free)
            .unwrap_or_default()
    };
    let configured =
        brief.library.config.draft.id.as_deref().map(|written| Scheme::parse(written, topic));
    let is_configured = configured.is_some();
    let schemes: Vec<Scheme> = configured
        .into_iter()
        .chain(Scheme::of_peers(style, topic))
        .chain(Scheme::usual(style, topic))
        .collect();
    let plausible = schemes
        .iter()
        .filter(|scheme| is_configured || style.constraints.accepts_id(&scheme.id(1)));
    let earlier = reservations
        .offered
        .get(&purpose)
        .filter(|id| is_free(id) && schemes.iter().any(|scheme| id.starts_with(&scheme.head)))
        .cloned();
    let id = earlier
        .into_iter()
        .chain(plausible.map(next))
        .find(|id| is_configured || style.constraints.accepts_id(id))
        .unwrap_or_else(|| next(&schemes[0]));
    if !style.constraints.accepts_id(&id) {
        style.notes.push(format!(
            "`{id}` does not fit the project's ID pattern. Set `draft.id` in reqlens.toml."
        ));
    }
    if !reservations.reports {
        reservations.offered.insert(purpose, id.clone());
    }
    id
}

impl Scheme {
    fn numbered(head: String, width: usize) -> Self {
        Self { head, width: Some(width), tail: String::new() }
    }

    fn parse(written: &str, topic: &Topic) -> Self {
        static NUMBER: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\{(n+)\}").expect("valid pattern"));
        let name = ascii(&topic.component).join("_");
        let written = written.replace("{name}", &name).replace("{NAME}", &name.to_uppercase());
        match NUMBER.find(&written) {
            Some(gap) => Self {
                head: written[..gap.start()].into(),
                width: Some(gap.len() - 2),
                tail: written[gap.end()..].into(),
            },
            None => Self { head: written, width: None, tail: String::new() },
        }
    }

    /// The nearest peer's ID, with its own name and number replaced.
    fn of_peers(style: &Style, topic: &Topic) -> Option<Self> {
        // A generated ID is a hash, and shows no scheme.
        let model = style
            .peers
            .iter()
            .find(|need| need.written().is_none_or(|written| written.anchor != written.title))?;
        let model = &*model.id;
        let head = model.trim_end_matches(|c: char| c.is_ascii_digit());
        let width = model.len() - head.len();
        if let [prefix, component, _] = model.split("__").collect::<Vec<_>>()[..] {
            return Some(Self::wordy(prefix, style.has_sibling.then_some(component), topic));
        }
        let separator = if model.contains("__") {
            "__"
        } else if model.contains('_') || !model.contains('-') {
            "_"
        } else {
            "-"
        };
        let declared = style
            .prefix
            .as_deref()
            .filter(|prefix| model.starts_with(prefix) && prefix.ends_with(['_', '-']));
        let prefix = declared
            .or_else(|| Some(&model[..model.find(separator)? + separator.len()]))
            .unwrap_or(head);
        let middle = head.get(prefix.len()..).unwrap_or_default();
        let is_numbered = width > 0 && (middle.is_empty() || middle.ends_with(['_', '-', '.']));
        if is_numbered && (style.has_sibling || middle.is_empty()) {
            return Some(Self::numbered(head.into(), width));
        }
        let separator = &separator[..1];
        let name = ascii(&topic.component).join(separator);
        let name = if middle.contains(char::is_lowercase) { name } else { name.to_uppercase() };
        Some(Self::numbered(
            format!("{prefix}{name}{separator}"),
            if is_numbered { width } else { 2 },
        ))
    }

    /// `comp_req__client__auth_error`
    fn wordy(prefix: &str, component: Option<&str>, topic: &Topic) -> Self {
        let component = component.map_or_else(|| ascii(&topic.component).concat(), str::to_owned);
        let subject =
            ascii(&crate::text::words_of(topic.subject().unwrap_or("behaviour"))).join("_");
        let id =
            format!("{prefix}__{}__{subject}", &component[..component.floor_char_boundary(16)]);
        let id = &id[..id.floor_char_boundary(MAX_WORDY_ID - "_99".len())];
        Self { head: id.trim_end_matches('_').into(), width: None, tail: String::new() }
    }

    /// Common schemes, for a project with no need to go by or whose pattern refuses that one.
    fn usual(style: &Style, topic: &Topic) -> Vec<Self> {
        static LITERAL: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"[\^(|:]([A-Za-z][\w-]*)").expect("valid pattern"));
        let own = if style.kind == "comp_req" {
            "CREQ".to_owned()
        } else {
            style.kind.to_uppercase().replace('-', "_")
        };
        let in_patterns = style
            .constraints
            .id_patterns
            .iter()
            .flat_map(|pattern| LITERAL.captures_iter(pattern.as_str()))
            .map(|found| found[1].to_owned());
        let words = ascii(&topic.component);
        let mut schemes = Vec::new();
        for prefix in
            style.prefix.clone().into_iter().chain([own, style.kind.clone()]).chain(in_patterns)
        {
            let prefix = prefix.trim_end_matches(['_', '-']);
            for separator in ["_", "-", ""] {
                let names = [
                    words.join(separator),
                    words.concat(),
                    words.concat().chars().filter(char::is_ascii_alphabetic).take(4).collect(),
                ];
                let cased = names
                    .iter()
                    .flat_map(|name| [name.to_uppercase(), name.clone()])
                    .map(|name| format!("{name}{separator}"));
                for name in cased.chain([String::new()]) {
                    schemes.extend(
                        [2, 3, 4, 5, 6].map(|width| {
                            Self::numbered(format!("{prefix}{separator}{name}"), width)
                        }),
                    );
                }
            }
            schemes.push(Self::wordy(prefix, None, topic));
        }
        schemes
    }

    fn id(&self, number: u64) -> String {
        match self.width {
            Some(width) => format!("{}{number:0width$}{}", self.head, self.tail),
            None if number == 1 => self.head.clone(),
            None => format!("{}_{number}", self.head),
        }
    }

    /// Numbers go on from the highest, so that a deleted need's ID is not given to another.
    fn highest(&self, library: &Library) -> u64 {
        let numbers = library.ever_starting_with(&self.head).filter_map(|need| {
            need.id[self.head.len()..].strip_suffix(&self.tail)?.parse::<u32>().ok()
        });
        numbers.max().map_or(0, u64::from)
    }
}

fn ascii(words: &[String]) -> Vec<String> {
    let words = words
        .iter()
        .map(|word| word.chars().filter(char::is_ascii_alphanumeric).collect::<String>());
    let words: Vec<String> = words.filter(|word| !word.is_empty()).collect();
    if words.is_empty() { vec!["code".to_owned()] } else { words }
}
