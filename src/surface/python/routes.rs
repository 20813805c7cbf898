//! A FastAPI application's routes, in the order in which it tries them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::{Arguments, Flow};
use super::values::{Kind, ScopeId, SiteId, Values};
use crate::surface::url::{ANY_METHOD, UNKNOWN, WEBSOCKET, is_method};
use crate::syntax::python::program::ScopeKind;
use crate::text::{Location, TextRange};

/// More than this, and routers include each other many times over.
const MAX_ROUTES: usize = 100_000;

pub struct Route {
    pub method: String,
    pub path: String,
    pub place: Location,
    /// From there to its handler's name, if that is what it decorates.
    pub extent: TextRange,
    pub handler: Option<ScopeId>,
    /// The handler, and what it depends on through its routers.
    pub roots: Vec<ScopeId>,
    /// Where it is left open whether the route exists, or under which path.
    pub doubt: Option<Location>,
}

#[derive(Default)]
pub struct Table {
    pub routes: Vec<Route>,
    /// A proxy puts this before each path, and the application answers with it too.
    pub root_path: Option<String>,
    /// Paths below which something answers whose routes cannot be seen.
    pub hidden: Vec<(String, Location)>,
}

struct Entry<'a> {
    method: &'a str,
    arguments: Arguments<'a>,
    handlers: Values,
    place: Location,
    /// It stands in a function that nothing is seen to call.
    is_idle: bool,
}

#[derive(Clone, Default)]
struct Context {
    prefix: String,
    dependencies: Vec<ScopeId>,
    doubt: Option<Location>,
    /// The routers on the way here.
    trail: Vec<SiteId>,
}

struct Walker<'f, 'a> {
    flow: &'f mut Flow<'a>,
    entries: &'f FxHashMap<SiteId, Vec<Entry<'a>>>,
    visited: FxHashSet<SiteId>,
    /// Each `include_router` whose router is not known.
    unknown: Vec<Context>,
    /// What is mounted takes every request below its path from the routes that come later.
    mounts: Vec<(String, Location)>,
    table: Table,
}

/// `apps` that another of them includes or mounts are not applications of their own.
pub fn table(flow: &mut Flow, apps: &[SiteId], prefix: &str) -> Table {
    let mut entries = FxHashMap::<_, Vec<_>>::default();
    let used: FxHashSet<_> =
        flow.scopes.iter().flat_map(|it| &it.uses.certain).filter_map(|it| it.function()).collect();
    for (scope, placed) in flow.scopes.iter().enumerate() {
        let is_unused = placed.scope.kind == ScopeKind::Function
            && placed.scope.decorators.is_empty()
            && !used.contains(&scope);
        for call in &placed.uses.registrations {
            for &router in &call.routers {
                entries.entry(router).or_default().push(Entry {
                    method: call.method,
                    arguments: call.arguments.clone(),
                    handlers: call.handlers.clone(),
                    place: flow.location(scope, call.range),
                    is_idle: is_unused && flow.sites[router].scope != scope,
                });
            }
        }
    }
    for (&router, entries) in &mut entries {
        let home = flow.scopes[flow.sites[router].scope].path;
        entries.sort_by_key(|entry| (entry.place.path != *home, entry.place.clone()));
    }
    let arguments = entries.values().flatten().flat_map(|entry| &entry.arguments);
    let included: FxHashSet<_> =
        arguments.flat_map(|(_, values)| values.kinds().filter_map(Kind::router)).collect();
    let mut walker = Walker {
        flow,
        entries: &entries,
        visited: FxHashSet::default(),
        unknown: Vec::new(),
        mounts: Vec::new(),
        table: Table::default(),
    };
    for &app in apps.iter().filter(|app| apps.len() == 1 || !included.contains(app)) {
        walker.walk(app, Context { prefix: prefix.to_owned(), ..Context::default() });
    }
    // Any router that is left may be the one that is not known.
    if let Some(context) = walker.unknown.first().cloned() {
        let mut rest: Vec<_> = entries
            .keys()
            .copied()
            .filter(|it| !walker.visited.contains(it) && !included.contains(it))
            .collect();
        rest.sort_unstable();
        rest.into_iter().for_each(|router| walker.walk(router, context.clone()));
    }
    walker.table
}

fn argument<'v>(
    arguments: &'v Arguments,
    name: &str,
    position: Option<usize>,
) -> Option<&'v Values> {
    let positional = || arguments.iter().filter(|(keyword, _)| keyword.is_none()).nth(position?);
    arguments
        .iter()
        .find(|(keyword, _)| *keyword == Some(name))
        .or_else(positional)
        .map(|(_, values)| values)
}

impl Walker<'_, '_> {
    fn walk(&mut self, router: SiteId, mut context: Context) {
        if context.trail.contains(&router)
            || context.trail.len() > 64
            || self.table.routes.len() > MAX_ROUTES
        {
            return;
        }
        context.trail.push(router);
        self.visited.insert(router);
        let site = &self.flow.sites[router];
        let (own, place) = (site.arguments.clone(), self.flow.location(site.scope, site.range));
        let context = self.entered(&context, &own, ("prefix", None), &place);
        let root_path =
            argument(&own, "root_path", None).and_then(|it| self.flow.strings(it)?.pop());
        self.table.root_path = self.table.root_path.take().or(root_path.map(|it| it.0));
        for entry in self.entries.get(&router).into_iter().flatten() {
            let Entry { method, arguments, place, .. } = entry;
            let context = Context {
                doubt: context.doubt.clone().or(entry.is_idle.then(|| place.clone())),
                ..context.clone()
            };
            match *method {
                "include_router" | "mount" => {
                    let is_mount = *method == "mount";
                    let (path, inner) = if is_mount {
                        (("path", Some(0)), ("app", 1))
                    } else {
                        (("prefix", None), ("router", 0))
                    };
                    let mut context = self.entered(&context, arguments, path, place);
                    let inner =
                        argument(arguments, inner.0, Some(inner.1)).cloned().unwrap_or_default();
                    let routers: Vec<_> = inner.kinds().filter_map(Kind::router).collect();
                    routers.iter().for_each(|&inner| self.walk(inner, context.clone()));
                    self.mounts.extend(is_mount.then(|| {
                        (format!("{}/", context.prefix.trim_end_matches('/')), place.clone())
                    }));
                    if routers.is_empty() {
                        // Files that are served from the root would excuse every call.
                        let hides = !is_mount || context.prefix.len() > 1;
                        self.table
                            .hidden
                            .extend(hides.then(|| (context.prefix.clone(), place.clone())));
                        context.doubt = Some(place.clone());
                        self.unknown.extend((!is_mount).then_some(context));
                    }
                }
                _ => self.route(entry, &context),
            }
        }
    }

    fn route(&mut self, entry: &Entry, context: &Context) {
        let Entry { method, arguments, place, .. } = entry;
        let methods = match *method {
            "websocket" | "websocket_route" | "add_api_websocket_route" | "add_websocket_route" => {
                Some(vec![WEBSOCKET.to_owned()])
            }
            "api_route" | "route" | "add_api_route" | "add_route" => {
                match argument(arguments, "methods", None) {
                    Some(values) => self
                        .flow
                        .strings(values)
                        .map(|all| all.into_iter().map(|it| it.0.to_uppercase()).collect()),
                    None => Some(vec!["GET".to_owned()]),
                }
            }
            _ if is_method(method) => Some(vec![method.to_uppercase()]),
            _ => return,
        };
        let mut context = self.entered(context, arguments, ("path", Some(0)), place);
        let stated =
            argument(arguments, "endpoint", Some(1)).filter(|_| method.starts_with("add_"));
        let handlers: Vec<_> =
            stated.unwrap_or(&entry.handlers).kinds().filter_map(Kind::function).collect();
        context.dependencies.extend(&handlers);
        let decorated = handlers
            .first()
            .map(|&it| self.flow.scopes[it].scope)
            .filter(|it| stated.is_none() && !it.decorators.is_empty());
        let end =
            decorated.map_or(0, |it| it.name.start().saturating_sub(1)).max(place.range.end());
        let mount = self.mounts.iter().find(|(path, _)| context.prefix.starts_with(path));
        let doubt = context
            .doubt
            .or_else(|| methods.is_none().then(|| place.clone()))
            .or(mount.map(|it| it.1.clone()));
        for method in methods.unwrap_or_else(|| vec![ANY_METHOD.to_owned()]) {
            self.table.routes.push(Route {
                method,
                path: context.prefix.clone(),
                place: place.clone(),
                extent: TextRange::new(place.range.start(), end),
                handler: handlers.first().copied(),
                roots: context.dependencies.clone(),
                doubt: doubt.clone(),
            });
        }
    }

    /// With the path and the dependencies that `arguments` add.
    fn entered(
        &mut self,
        outer: &Context,
        arguments: &Arguments,
        (name, position): (&str, Option<usize>),
        place: &Location,
    ) -> Context {
        let mut context = outer.clone();
        let path = argument(arguments, name, position)
            .map(|values| self.flow.strings(values).unwrap_or_default());
        match path.as_deref() {
            None => {}
            Some([(first, _), rest @ ..]) if rest.iter().all(|(other, _)| other == first) => {
                context.prefix.truncate(context.prefix.trim_end_matches('/').len());
                context.prefix += first;
            }
            Some(_) => {
                context.prefix += &format!("/{UNKNOWN}");
                context.doubt.get_or_insert_with(|| place.clone());
            }
        }
        let dependencies =
            argument(arguments, "dependencies", None).into_iter().flat_map(Values::kinds);
        context
            .dependencies
            .extend(dependencies.filter_map(|it| {
                if let Kind::Dependency(scope) = it { Some(scope) } else { None }
            }));
        context
    }
}
