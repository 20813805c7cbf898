//! Joins across source files: where a class is defined, raised or inherited, and an ID tagged.

use rustc_hash::FxHashSet;

use super::{Role, Snapshot};
use crate::syntax::{Definition, Family, FileFacts, Origin, RaiseSite, Tag};
use crate::text::WorkspacePath;

impl Snapshot {
    /// The project's own class that `site`, in the file `facts`, raises. `None` if it is external.
    pub fn raised_class<'a>(
        &'a self,
        path: &WorkspacePath,
        facts: &FileFacts,
        site: &'a RaiseSite,
    ) -> Option<(&'a WorkspacePath, &'a Definition)> {
        if site.origin.is_surely_builtin() {
            return None;
        }
        let family = facts.language.family;
        let reachable = |(defined_in, _): &(&WorkspacePath, &Definition)| match &site.origin {
            Origin::Nearby => true,
            Origin::Modules(modules) => modules
                .iter()
                .any(|module| spells(module, defined_in) || self.is_own_module(module)),
            Origin::Builtin { wildcards } => {
                wildcards.iter().any(|module| spells(module.trim_start_matches('.'), defined_in))
            }
        };
        let named_by_import = |defined_in| matches!(&site.origin, Origin::Modules(modules) if modules.iter().any(|module| spells(module, defined_in)));
        let shared_prefix = |defined_in: &WorkspacePath| {
            defined_in.bytes().zip(path.bytes()).take_while(|(a, b)| a == b).count()
        };
        self.definitions(&site.class, Some(family))
            .filter(reachable)
            .filter(|_| !site.indirect || self.is_exception(&site.class))
            .min_by_key(|&(defined_in, _)| {
                (
                    !named_by_import(defined_in),
                    std::cmp::Reverse(shared_prefix(defined_in)),
                    defined_in,
                )
            })
    }

    pub fn definitions<'a>(
        &'a self,
        name: &'a str,
        family: Option<Family>,
    ) -> impl Iterator<Item = (&'a WorkspacePath, &'a Definition)> {
        let files =
            self.sources_with(&self.disk.index.defined, name).filter(move |(_, _, facts)| {
                family.is_none_or(|family| facts.language.family == family)
            });
        files.flat_map(move |(path, _, facts)| {
            facts
                .definitions
                .iter()
                .filter(move |definition| &*definition.name == name)
                .map(move |definition| (path, definition))
        })
    }

    /// Whether the project defines `name` as a class that derives from an exception.
    pub fn is_exception(&self, name: &str) -> bool {
        let sounds_like_one = |name: &str| {
            ["Error", "Exception", "Warning", "Throwable", "_error", "exception"]
                .iter()
                .any(|ending| name.ends_with(ending))
        };
        reaches(name, |name| {
            let bases: Vec<&str> = self
                .definitions(name, None)
                .flat_map(|(_, definition)| &definition.bases)
                .map(|base| &**base)
                .collect();
            (bases.iter().any(|base| sounds_like_one(base)), bases)
        })
    }

    /// Whether code outside the tests raises the class `name` or one derived from it.
    pub fn is_raised(&self, name: &str) -> bool {
        reaches(name, |name| {
            let mut raisers = self
                .sources_with(&self.disk.index.raised, name)
                .filter(|(_, role, _)| *role != Role::Test);
            let is_raised =
                raisers.any(|(_, _, facts)| facts.raises.iter().any(|site| &*site.class == name));
            let definitions = self
                .sources_with(&self.disk.index.inherited, name)
                .flat_map(|(_, _, facts)| &facts.definitions);
            let derived = definitions
                .filter(|definition| definition.bases.iter().any(|base| &**base == name));
            (is_raised, derived.map(|definition| &*definition.name).collect())
        })
    }

    /// The sites that raise the project's class `name`, sorted.
    pub fn raises_of<'a>(&'a self, name: &str) -> Vec<(&'a WorkspacePath, &'a RaiseSite)> {
        let mut sites = Vec::new();
        for (path, _, facts) in self.sources_with(&self.disk.index.raised, name) {
            let own = facts.raises.iter().filter(|site| {
                &*site.class == name && self.raised_class(path, facts, site).is_some()
            });
            sites.extend(own.map(|site| (path, site)));
        }
        sites.sort_by_key(|&(path, site)| (path, site.name));
        sites
    }

    /// The tags that name the requirement `id` or a part of it, sorted.
    pub fn tags_of<'a>(&'a self, id: &str) -> Vec<(&'a WorkspacePath, Role, &'a Tag)> {
        let names_it = |tag: &&Tag| {
            let rest =
                tag.requirement().and_then(|target| Some((target, target.strip_prefix(id)?)));
            rest.is_some_and(|(target, rest)| {
                rest.is_empty()
                    || (rest.starts_with('.')
                        && self.current(target).is_some_and(|need| &*need.id == id))
            })
        };
        let files = self.sources_with(&self.disk.index.tagged, id);
        let mut tags: Vec<_> = files
            .flat_map(|(path, role, facts)| {
                facts.tags.iter().filter(names_it).map(move |tag| (path, role, tag))
            })
            .collect();
        tags.sort_by_key(|&(path, _, tag)| (path, tag.range));
        tags
    }

    /// Whether a Python import of the absolute `module` stays inside the project: it, or a
    /// package above it, is a file in a folder that is not itself a package.
    fn is_own_module(&self, module: &str) -> bool {
        let mut prefixes = module.match_indices('.').map(|(at, _)| &module[..at]).chain([module]);
        prefixes.any(|prefix| self.disk.modules.contains(prefix))
    }
}

/// Whether `file` is the dotted `module`, or lies in the package of that name.
fn spells(module: &str, file: &WorkspacePath) -> bool {
    let path = format!("/{}/", file.rsplit_once('.').map_or(&**file, |(path, _)| path));
    path.contains(&format!("/{}/", module.replace('.', "/")))
}

/// Follows `step` from `start` until it says that the goal is reached. Safe against cycles.
fn reaches<'a>(start: &'a str, step: impl Fn(&'a str) -> (bool, Vec<&'a str>)) -> bool {
    let mut seen = FxHashSet::from_iter([start]);
    let mut pending = vec![start];
    while let Some(name) = pending.pop() {
        let (is_goal, next) = step(name);
        if is_goal {
            return true;
        }
        pending.extend(next.into_iter().filter(|name| seen.insert(name)));
    }
    false
}

/// The names under which the Python files among `files`, which are sorted, can be imported.
pub(super) fn module_names(root_name: &str, files: &[WorkspacePath]) -> FxHashSet<String> {
    let packages: FxHashSet<&str> =
        files.iter().filter_map(|file| file.strip_suffix("__init__.py")).collect();
    let mut names = FxHashSet::default();
    for module in files.iter().filter_map(|file| file.strip_suffix(".py")) {
        let module = module.strip_suffix("/__init__").unwrap_or(module);
        names.insert(module.replace('/', "."));
        for (at, _) in
            module.match_indices('/').take_while(|(at, _)| !packages.contains(&module[..=*at]))
        {
            names.insert(module[at + 1..].replace('/', "."));
        }
    }
    if packages.contains("") {
        names.insert(root_name.to_owned());
    }
    names
}
