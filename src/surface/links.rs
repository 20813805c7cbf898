//! Joins each layer's items to those of the layer before: by key, or as a request finds its route.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::url::{ANY_METHOD, Fit, Pattern, UNKNOWN, WEBSOCKET};
use super::{Http, Item, Layer};
use crate::config::{LayerKind, Layers};

pub fn join(settings: &Layers, layers: &mut [Layer]) {
    for index in 0..layers.len() {
        let Some(before) = layers[index].before else { continue };
        let (above, below) = layers.split_at_mut(index);
        let (upper, lower) = (&above[before], &mut below[0]);
        let is_http = |layer: &Layer| layer.items.iter().all(|item| item.http.is_some());
        match (upper.kind, lower.kind) {
            // A route's links are its calls, and only source code shows those.
            (LayerKind::GrpcClient, LayerKind::Fastapi | LayerKind::Openapi) => {}
            _ if is_http(upper) && is_http(lower) => by_url(upper, lower),
            _ => by_key(upper, lower, settings[before].loose || settings[index].loose),
        }
    }
}

fn by_key(upper: &Layer, lower: &mut Layer, is_loose: bool) {
    let key = |item: &Item| match is_loose {
        true => item.key.to_lowercase().replace(['_', '-'], ""),
        false => item.key.clone(),
    };
    let mut keyed = FxHashMap::<_, Vec<_>>::default();
    upper
        .items
        .iter()
        .enumerate()
        .for_each(|(index, item)| keyed.entry(key(item)).or_default().push(index));
    for item in &mut lower.items {
        let mut found = keyed.get(&key(item)).cloned().unwrap_or_default();
        let services = |index: usize| &upper.items[index].services;
        // Services can share the name of an RPC, and then the stub has to say which it is.
        if !item.services.is_empty() && found.iter().any(|&it| !services(it).is_empty()) {
            found.retain(|&it| services(it).iter().any(|service| item.services.contains(service)));
        }
        let is_ambiguous = found.iter().any(|&it| services(it) != services(found[0]));
        item.links =
            found.into_iter().map(|it| (it, is_ambiguous.then(|| item.place.clone()))).collect();
    }
}

fn by_url(upper: &Layer, lower: &mut Layer) {
    let mut routes: Vec<_> = upper
        .items
        .iter()
        .enumerate()
        .filter_map(|(index, it)| Some((index, it, it.http.as_ref()?)))
        .collect();
    // A catch-all for GET alone serves the page of a single-page application, which no call wants.
    let is_catch_all = |http: &Http| http.paths[0].0.is_catch_all();
    if routes
        .iter()
        .all(|(_, _, http)| !is_catch_all(http) || matches!(&*http.method, "GET" | "HEAD"))
    {
        routes.retain(|(_, _, http)| !is_catch_all(http));
    }
    // FastAPI takes the first route that fits, and OpenAPI the most literal.
    if upper.kind != LayerKind::Fastapi {
        routes.sort_by_cached_key(|(_, _, http)| http.paths[0].0.generality());
    }
    lower.items.par_iter_mut().for_each(|item| dispatch(&routes, item));
    // A call that spells out nothing may be given any string, and may put a base before it.
    let is_open =
        lower.items.iter().any(|item| item.http.as_ref().is_some_and(|http| http.is_blind));
    lower.mentions.par_iter_mut().for_each(|mention| {
        let Some(http) = &mut mention.http else { return };
        http.paths.retain(|(_, path)| {
            !http.is_blind && (path == "/" || path.contains(char::is_alphanumeric))
        });
        let tails =
            http.paths.iter().filter(|(_, path)| is_open && path.starts_with('/') && path != "/");
        let tails: Vec<_> = tails.map(|(_, path)| format!("{UNKNOWN}{path}")).collect();
        http.paths.extend(tails.into_iter().map(|path| (Pattern::of_call(&path), path)));
        dispatch(&routes, mention);
        mention.links.iter_mut().for_each(|link| link.1 = Some(mention.place.clone()));
    });
    // What looks like a request and fits no route must not pass in silence.
    lower
        .items
        .extend(lower.mentions.extract_if(.., |it| it.doubt.is_some() && it.links.is_empty()));
}

fn dispatch(routes: &[(usize, &Item, &Http)], item: &mut Item) {
    let Some(call) = &item.http else { return };
    let agrees = |route: &Http| {
        let is_open = |method: &str, other: &str| method == ANY_METHOD && other != WEBSOCKET;
        route.method == call.method
            || is_open(&call.method, &route.method)
            || is_open(&route.method, &call.method)
    };
    if call.is_blind {
        // What follows its base may be only a query.
        let bases: Vec<_> = call
            .paths
            .iter()
            .map(|(_, path)| path.trim_end_matches(['*', '/']))
            .filter(|it| !it.is_empty())
            .map(Pattern::of_call)
            .collect();
        let fitting = routes.iter().filter(|(_, _, route)| {
            agrees(route) && bases.iter().any(|base| route.fit(base) == Fit::Sure)
        });
        item.links = fitting.map(|(route, ..)| (*route, Some(item.place.clone()))).collect();
        return;
    }
    let (mut sure, mut possible) = (Vec::new(), Vec::new());
    // The path that the key shows: the one that comes closest to a route.
    let mut best = (0, 0);
    for (index, (path, _)) in call.paths.iter().enumerate() {
        let fitting = routes
            .iter()
            .map(|route| (route, route.2.fit(path)))
            .filter(|(_, fit)| *fit != Fit::No);
        let mut fitting: Vec<_> = fitting.collect();
        // A hole that fills a parameter is not taken for a word as well.
        let is_path_known = fitting
            .iter()
            .any(|((_, _, route), fit)| *fit == Fit::Sure && !route.paths[0].0.is_catch_all());
        fitting
            .retain(|((_, _, route), fit)| agrees(route) && (*fit == Fit::Sure || !is_path_known));
        if path.has_unknown_start() {
            fitting.retain(|((_, _, route), _)| path.shares_a_word(&route.paths[0].0));
        }
        let exact = fitting
            .iter()
            .filter(|(_, fit)| *fit == Fit::Sure && call.method != ANY_METHOD)
            .map(|(route, _)| **route);
        let first = exact.clone().next();
        // Of `/items` and `/items/`, the one that needs no redirect.
        let twin = exact.clone().find(|it| {
            first.is_some_and(|first| it.2.paths[0].0.is_twin(&first.2.paths[0].0))
                && it.2.paths[0].0.ends_in_slash == path.ends_in_slash
        });
        let closeness = match twin.or(first) {
            Some((route, found, _)) => {
                sure.push((route, found.doubt.clone()));
                3
            }
            None => {
                possible.extend(fitting.iter().map(|((route, found, _), _)| {
                    (*route, found.doubt.clone().or(Some(item.place.clone())))
                }));
                if fitting.is_empty() { usize::from(is_path_known) } else { 2 }
            }
        };
        best = if closeness > best.0 { (closeness, index) } else { best };
    }
    item.key = call.key(best.1);
    item.links = if sure.is_empty() { possible } else { sure };
    item.links.sort();
    item.links.dedup_by_key(|link| link.0);
}

/// The routes that a call's path fits, whatever their method.
pub fn with_same_path<'a>(upper: &'a Layer, call: &'a Item) -> impl Iterator<Item = &'a Item> {
    let paths = call.http.iter().flat_map(|http| &http.paths);
    upper.items.iter().filter(move |route| {
        let pattern =
            route.http.as_ref().map(|http| &http.paths[0].0).filter(|it| !it.is_catch_all());
        pattern.is_some_and(|route| paths.clone().any(|(path, _)| path.fit(route) == Fit::Sure))
    })
}
