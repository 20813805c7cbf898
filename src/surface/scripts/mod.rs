//! The `http-calls` layer: the requests that scripts send.

mod request;
mod urls;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::request::{Request, method};
use super::url::{ANY_METHOD, WEBSOCKET, is_method};
use super::{Item, Layer};
use crate::config;
use crate::syntax::Family;
use crate::syntax::script::requests::{Call, Client, Constant, Requests};
use crate::syntax::script::templates::{Argument, Piece, Template, looks_like_path};
use crate::text::WorkspacePath;
use crate::workspace::Snapshot;

/// These send requests in any project. Those that are objects do so through `get`, `post` and so on.
const SENDERS: [&str; 11] = [
    "fetch",
    "$fetch",
    "ofetch",
    "useFetch",
    "axios",
    "ky",
    "http",
    "_http",
    "httpClient",
    "$http",
    "$axios",
];
/// How far constants and wrappers are followed through one another.
const MAX_HOPS: usize = 4;

struct Scripts<'a> {
    settings: &'a config::Layer,
    files: Vec<(&'a WorkspacePath, &'a Requests)>,
    constants: FxHashMap<&'a str, Vec<(usize, &'a Constant)>>,
    /// Functions that send what they are given, by name, with their files.
    wrappers: FxHashMap<&'a str, Vec<(usize, Request)>>,
    /// The strings that a request is known to be made from.
    used: FxHashSet<(usize, usize)>,
}

/// The error names a file that cannot be analysed.
pub fn read(
    snapshot: &Snapshot,
    settings: &config::Layer,
    files: &[WorkspacePath],
    layer: &mut Layer,
) -> Result<(), String> {
    let parsed = files.par_iter().map(|path| {
        requests(snapshot, path).map_err(|cause| format!("cannot analyse {path}: {cause}"))
    });
    let parsed = parsed.collect::<Result<Vec<_>, _>>()?;
    let mut scripts =
        Scripts::new(settings, files.iter().zip(parsed.iter().map(|it| &**it)).collect());
    let calls = scripts
        .files
        .iter()
        .enumerate()
        .flat_map(|(file, it)| it.1.calls.iter().map(move |call| (file, call)));
    let calls: Vec<_> = calls.collect();
    for _ in 0..MAX_HOPS {
        let mut wrappers = FxHashMap::<_, Vec<_>>::default();
        for &(file, call) in &calls {
            if let Some((name, request)) = scripts.wrapped(file, call) {
                wrappers.entry(name).or_default().push((file, request));
            }
        }
        if std::mem::replace(&mut scripts.wrappers, wrappers) == scripts.wrappers {
            break;
        }
    }
    let sent: Vec<_> = calls.iter().map(|&(file, call)| scripts.request(file, call)).collect();
    let called: FxHashSet<_> = calls
        .iter()
        .zip(&sent)
        .filter(|it| it.1.is_some())
        .map(|((file, call), _)| scripts.name_of(*file, call))
        .collect();
    for (&(file, call), request) in calls.iter().zip(sent) {
        // Its callers stand for it.
        let is_inner = scripts
            .wrapped(file, call)
            .is_some_and(|(name, _)| called.contains(name) || scripts.listed(name).is_some());
        let is_known = request.is_some();
        let Some(request) = request.or_else(|| Request::of_unknown(call)) else { continue };
        let is_suspect = call.callee.rsplit_once('.').is_some_and(|(_, name)| is_method(name))
            && request.urls.iter().all(is_absolute);
        scripts.used.extend(call.sources.iter().map(|range| (file, range.start())));
        for (item, is_own) in
            scripts.items(file, &request, call.range).into_iter().filter(|_| !is_inner)
        {
            let list = if is_known && is_own { &mut layer.items } else { &mut layer.mentions };
            let doubt = (!is_known && is_own && is_suspect).then(|| item.place.clone());
            list.push(Item { extent: call.extent, doubt, ..item });
        }
    }
    for (file, (_, requests)) in scripts.files.clone().into_iter().enumerate() {
        for (range, urls) in &requests.strings {
            if !range.bytes().any(|at| scripts.used.contains(&(file, at))) {
                let request = Request::new(urls.clone(), method(ANY_METHOD));
                for (item, is_own) in scripts.items(file, &request, *range) {
                    let doubt =
                        (is_own && requests.broken.contains(range) && urls.iter().all(is_absolute))
                            .then(|| item.place.clone());
                    layer.mentions.push(Item { doubt, ..item });
                }
            }
        }
    }
    Ok(())
}

fn is_absolute(url: &Template) -> bool {
    matches!(url.first(), Some(Piece::Text(text)) if text.starts_with('/') && text.len() > 1)
}

fn requests<'a>(snapshot: &'a Snapshot, path: &WorkspacePath) -> Result<Held<'a>, String> {
    let tree = snapshot.facts(path).and_then(|facts| facts.tree.as_ref());
    let parse = || Requests::parse(path, &snapshot.read(path)?, tree);
    match snapshot.source(path).map(|source| source.facts.as_ref()).transpose()? {
        Some(facts) if facts.language.family == Family::Script => {
            facts.requests.get_or_init(parse).as_ref().map(Held::Kept).map_err(String::clone)
        }
        _ => parse().map(Held::Own),
    }
}

/// A page with scripts in it is no source file, so it has no facts to keep its requests in.
enum Held<'a> {
    Kept(&'a Requests),
    Own(Requests),
}

impl std::ops::Deref for Held<'_> {
    type Target = Requests;

    fn deref(&self) -> &Requests {
        match self {
            Self::Kept(requests) => requests,
            Self::Own(requests) => requests,
        }
    }
}

impl<'a> Scripts<'a> {
    fn new(settings: &'a config::Layer, files: Vec<(&'a WorkspacePath, &'a Requests)>) -> Self {
        let mut constants = FxHashMap::<_, Vec<_>>::default();
        for (file, (_, requests)) in files.iter().enumerate() {
            requests
                .constants
                .iter()
                .for_each(|it| constants.entry(&*it.name).or_default().push((file, it)));
        }
        Self {
            settings,
            files,
            constants,
            wrappers: FxHashMap::default(),
            used: FxHashSet::default(),
        }
    }

    /// The entry of `functions` that a callee is, or ends in.
    fn listed(&self, callee: &str) -> Option<&'a String> {
        let is_it = |name: &&String| {
            callee.strip_suffix(&***name).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        self.settings.functions.iter().find(is_it)
    }

    /// The callee's last name, with an import's alias undone.
    fn name_of(&self, file: usize, call: &'a Call) -> &'a str {
        let import = self.files[file]
            .1
            .imports
            .iter()
            .find(|[local, _, name]| *local == call.callee && name != "default");
        import
            .map_or_else(|| call.callee.rsplit('.').next().unwrap_or_default(), |[_, _, name]| name)
    }

    fn request(&self, file: usize, call: &'a Call) -> Option<Request> {
        let callee = call
            .callee
            .strip_prefix("window.")
            .or(call.callee.strip_prefix("globalThis."))
            .unwrap_or(&call.callee);
        let name = self.name_of(file, call);
        let listed = self.listed(callee).or_else(|| self.listed(name));
        let owner = callee.rsplit_once('.').map(|(owner, _)| owner);
        let has_path = call
            .arguments
            .iter()
            .any(|it| it.url.as_ref().unwrap_or(&it.texts).iter().any(looks_like_path));
        let wrappers = self.wrappers.get(name).into_iter().flatten().filter(|_| {
            call.function.as_deref() != Some(name) || owner.is_some_and(|it| it != "this")
        });
        let own =
            wrappers.clone().find(|(home, _)| *home == file && owner.is_none_or(|it| it == "this"));
        // Elsewhere only the name says that it is the same function.
        let other = wrappers.clone().next().filter(|first| {
            (has_path || listed.is_some() || owner.is_none())
                && wrappers.clone().all(|it| it.1 == first.1)
        });
        let is_sender = |name: &str| SENDERS.contains(&name.strip_prefix("this.").unwrap_or(name));
        let name = name.strip_suffix("Form").filter(|name| is_method(name)).unwrap_or(name);
        let through = owner.filter(|_| is_method(name) || name == "request");
        let client = match &call.client {
            Some(Client::Made(base)) => Some(self.expanded(file, base, MAX_HOPS, &mut Vec::new())),
            Some(Client::Named(name)) => self.client(file, name, MAX_HOPS),
            None => None,
        };
        let client = client.filter(|_| through.is_some() || owner.is_none());
        let is_known = client.is_some()
            || is_sender(callee)
            || through.is_some_and(|it| is_sender(it) && it != "http");
        let through = through.filter(|&it| is_known || self.listed(it).is_some());
        let first = call.arguments.first()?;
        let mut request = match (own.or(other.filter(|_| !is_known)), callee) {
            (Some((_, wrapper)), _) => wrapper.given(&call.arguments),
            (_, "WebSocket") => Request::new(first.texts.clone(), method(WEBSOCKET)),
            (_, "EventSource") => Request::new(first.texts.clone(), method("GET")),
            (_, "navigator.sendBeacon") => Request::new(first.texts.clone(), method("POST")),
            _ if is_method(name) && (through.is_some() || listed.is_some()) => {
                Request::new(first.texts.clone(), method(name))
            }
            _ if through.is_some() || listed.is_some() || is_known => {
                Request::of_arguments(&call.arguments)?
            }
            // XMLHttpRequest
            _ if name == "open" && call.arguments.len() > 1 => {
                Request::of_arguments(&call.arguments)
                    .filter(|it| it.options.method.as_ref() == Some(&first.texts))?
            }
            _ => return None,
        };
        request.base = client.unwrap_or(request.base);
        let stated = call.arguments.iter().find_map(|argument| argument.base.clone());
        request.options.base = stated.or(request.options.base);
        request.sender = listed.or_else(|| self.listed(through?)).cloned().or(request.sender);
        Some(request)
    }

    /// The function around a call and the call's request, if its URL ends in a parameter that
    /// holds a path and not one segment.
    fn wrapped(&self, file: usize, call: &'a Call) -> Option<(&'a str, Request)> {
        let name = call.function.as_deref()?;
        let mut request = self.request(file, call)?;
        let passes_on = |url: &Template| {
            let path = &url[..url
                .iter()
                .position(|it| matches!(it, Piece::Text(text) if text.starts_with('?')))
                .unwrap_or(url.len())];
            match path {
                [.., Piece::Text(before), Piece::Parameter(..)]
                    if before.ends_with(['/', '=']) || before.contains('?') =>
                {
                    self.listed(name).is_some() && before.ends_with('/')
                }
                _ => matches!(path.last(), Some(Piece::Parameter(..))),
            }
        };
        if !request.urls.iter().all(passes_on) {
            // What a listed function sends is taken from its callers, even if its body is obscure.
            let is_obscure =
                self.listed(name).is_some() && !request.urls.iter().any(looks_like_path);
            let parameter = |index| Piece::Parameter(index, String::new(), None);
            let options = Argument { spread: Some(parameter(1)), ..Argument::default() };
            return is_obscure
                .then(|| (name, Request { urls: vec![vec![parameter(0)]], options, ..request }));
        }
        // Its names are those of its own file, and the alternatives are no calls of their own.
        let is_head = |url: &Template| url.len() > 1 && request.base.is_empty();
        if let [url] = &request.urls[..]
            && is_head(url)
            && let Some(at) = url
                .iter()
                .position(|piece| matches!(piece, Piece::Parameter(..)))
                .filter(|&at| at > 0)
        {
            request.base = self.expanded(file, &[url[..at].to_vec()], MAX_HOPS, &mut Vec::new());
            request.urls = vec![url[at..].to_vec()];
        }
        Some((name, request))
    }
}
