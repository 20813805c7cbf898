//! The `pattern` layer: whatever a regular expression finds outside comments.

use regex::Regex;

use super::url::{ANY_METHOD, METHODS, WEBSOCKET};
use super::{Http, Item};
use crate::syntax::Language;
use crate::text::{Location, WorkspacePath};

pub fn read(pattern: &Regex, path: &WorkspacePath, text: &str) -> Result<Vec<Item>, String> {
    let language = Language::of_extension(path.extension()).filter(|_| pattern.is_match(text));
    let comments =
        language.map(|language| language.comments_in(text)).transpose()?.unwrap_or_default();
    let item = |found: regex::Captures| {
        let key =
            found.name("path").or(found.name("key")).or(found.get(1)).unwrap_or(found.get_match());
        let last_begun =
            comments[..comments.partition_point(|it| it.start() <= key.start())].last();
        if key.is_empty() || last_begun.is_some_and(|comment| key.start() < comment.end()) {
            return None;
        }
        let place = Location { path: path.clone(), range: key.range().into() };
        let is_method =
            |(method, _): &(&str, &str)| METHODS.contains(method) || *method == WEBSOCKET;
        let (method, rest) =
            key.as_str().split_once(' ').filter(is_method).unwrap_or((ANY_METHOD, key.as_str()));
        if found.name("path").is_none() && !rest.starts_with('/') {
            return Some(Item::new(key.as_str(), place));
        }
        let method = found.name("method").map_or(method, |it| it.as_str()).to_uppercase();
        Some(Item::http(Http::route(&method, rest.split('?').next()?), place))
    };
    Ok(pattern.captures_iter(text).filter_map(item).collect())
}
