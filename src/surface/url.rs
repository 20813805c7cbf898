//! Paths with holes, and whether a call's fits a route's.

pub const METHODS: [&str; 8] =
    ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE"];
pub const WEBSOCKET: &str = "WS";
/// The method is not known.
pub const ANY_METHOD: &str = "*";
/// A segment that stands for any number of them.
pub const UNKNOWN: &str = "**";

/// In any case.
pub fn is_method(name: &str) -> bool {
    METHODS.iter().any(|method| method.eq_ignore_ascii_case(name))
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    segments: Vec<Segment>,
    pub ends_in_slash: bool,
}

#[derive(Clone, Debug, PartialEq)]
enum Segment {
    Word(String),
    /// A parameter or a hole, between two texts that may be empty.
    Hole(String, String),
    /// `{id:int}`
    Digits,
    /// `{name:path}`
    Rest,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    /// It depends on what a hole holds.
    Maybe,
    Sure,
}

impl Pattern {
    /// Parameters are `{id}`, `${id}`, `:id`, `<id>` or `*`.
    pub fn of_route(path: &str) -> Self {
        Self::parse(path, |part| {
            let (open, close) = (part.find(['{', '<', '*']), part.rfind(['}', '>', '*']));
            match open.zip(close).filter(|(open, close)| open <= close) {
                _ if part.ends_with(":path}") || part.starts_with("<path:") => Segment::Rest,
                _ if part.starts_with('{') && part.ends_with(":int}") => Segment::Digits,
                Some((open, close)) => Segment::Hole(
                    part[..open].trim_end_matches('$').into(),
                    part[close + 1..].into(),
                ),
                None if part.starts_with(':') => Segment::Hole(String::new(), String::new()),
                None => Segment::Word(part.into()),
            }
        })
    }

    /// Only `*` is a hole.
    pub fn of_call(path: &str) -> Self {
        Self::parse(path, |part| match part.split_once('*').zip(part.rsplit_once('*')) {
            Some(((before, _), (_, after))) => Segment::Hole(before.into(), after.into()),
            None => Segment::Word(part.into()),
        })
    }

    fn parse(path: &str, segment: fn(&str) -> Segment) -> Self {
        let parts = path.split('/').filter(|part| !part.is_empty());
        let segments =
            parts.map(|part| if part == UNKNOWN { Segment::Unknown } else { segment(part) });
        Self { segments: segments.collect(), ends_in_slash: path.ends_with('/') }
    }

    /// Sorts a route with a word before one that has a parameter in its place.
    pub fn generality(&self) -> Vec<bool> {
        self.segments.iter().map(|segment| !matches!(segment, Segment::Word(_))).collect()
    }

    pub fn has_unknown_start(&self) -> bool {
        self.segments.first() == Some(&Segment::Unknown)
    }

    /// As `/{page:path}`, which serves a single-page application for every path.
    pub fn is_catch_all(&self) -> bool {
        self.segments == [Segment::Rest]
    }

    pub fn shares_a_word(&self, other: &Self) -> bool {
        self.segments.iter().any(|it| matches!(it, Segment::Word(_)) && other.segments.contains(it))
    }

    /// The same but for a final slash.
    pub fn is_twin(&self, other: &Self) -> bool {
        self.segments == other.segments
    }

    /// How this call fits `route`.
    pub fn fit(&self, route: &Self) -> Fit {
        let (calls, routes) = (&self.segments, &route.segments);
        let spans =
            |all: &[Segment]| all.iter().any(|it| matches!(it, Segment::Rest | Segment::Unknown));
        if !spans(calls) && !spans(routes) {
            let pairs = calls.iter().zip(routes).map(|(call, route)| call.fit(route));
            let fit = pairs.min().unwrap_or(Fit::Sure);
            return match (calls.last(), routes.get(calls.len().wrapping_sub(1))) {
                _ if calls.len() == routes.len() => fit,
                // A hole at the end that stands for a word can hold more segments after it.
                (Some(Segment::Hole(before, after)), Some(Segment::Word(word)))
                    if after.is_empty() && (before.is_empty() || before == word) =>
                {
                    fit.min(Fit::Maybe)
                }
                _ => Fit::No,
            };
        }
        // `fits[j]` is how the call so far fits the first `j` segments of the route.
        let mut fits = vec![Fit::No; routes.len() + 1];
        for call in std::iter::once(None).chain(calls.iter().map(Some)) {
            let before = std::mem::replace(&mut fits, vec![Fit::No; routes.len() + 1]);
            fits[0] = match call {
                None => Fit::Sure,
                Some(Segment::Unknown) => before[0].min(Fit::Maybe),
                Some(_) => Fit::No,
            };
            for (j, route) in routes.iter().enumerate() {
                let any = before[j].max(before[j + 1]).max(fits[j]);
                fits[j + 1] = match (call, route) {
                    (Some(Segment::Unknown), _) | (_, Segment::Unknown) => any.min(Fit::Maybe),
                    (Some(_), Segment::Rest) => before[j].max(before[j + 1]),
                    (Some(call), route) => before[j].min(call.fit(route)),
                    (None, _) => Fit::No,
                };
            }
        }
        fits[routes.len()]
    }
}

impl Segment {
    fn fit(&self, route: &Self) -> Fit {
        let holds = |word: &str, before: &str, after: &str| {
            word.strip_prefix(before).is_some_and(|rest| rest.ends_with(after))
        };
        let (fits, fit) = match (self, route) {
            (Self::Word(word), Self::Word(other)) => (word == other, Fit::Sure),
            (Self::Word(word), Self::Digits) => {
                (word.bytes().all(|it| it.is_ascii_digit()), Fit::Sure)
            }
            (Self::Word(word), Self::Hole(before, after)) => {
                (holds(word, before, after), Fit::Sure)
            }
            (Self::Hole(before, after), Self::Word(word)) => {
                (holds(word, before, after), Fit::Maybe)
            }
            (Self::Hole(start, end), Self::Hole(before, after))
                if !start.starts_with(before) || !end.ends_with(after) =>
            {
                (before.starts_with(start) && after.ends_with(end), Fit::Maybe)
            }
            _ => (true, Fit::Sure),
        };
        if fits { fit } else { Fit::No }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_fits_a_route_surely_maybe_or_not() {
        let cases = [
            ("/a/*", "/a/{id}", Fit::Sure),
            ("/a/key", "/a/{id}", Fit::Sure),
            ("/a/key", "/a/{id:int}", Fit::No),
            ("/a/", "/a", Fit::Sure),
            ("/a/b/c", "/a/{rest:path}", Fit::Sure),
            ("/a", "/a/{rest:path}", Fit::No),
            ("/a/*.csv", "/a/{id}.csv", Fit::Sure),
            ("/a/*.csv", "/a/{id}.pdf", Fit::No),
            ("/a/*", "/a/start", Fit::Maybe),
            ("/a/*", "/a/start/now", Fit::Maybe),
            ("/a/*", "/a/{id}/logs", Fit::No),
            ("/a*", "/a/{id}", Fit::Maybe),
            ("**/logs", "/a/{id}/logs", Fit::Maybe),
            ("**/logs", "/a/start", Fit::No),
            ("/a/b/logs", "/**/logs", Fit::Maybe),
            ("/", "/", Fit::Sure),
            ("/", "/a", Fit::No),
        ];
        for (call, route, fit) in cases {
            assert_eq!(
                Pattern::of_call(call).fit(&Pattern::of_route(route)),
                fit,
                "{call} {route}"
            );
        }
    }
}
