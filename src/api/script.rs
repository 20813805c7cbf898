//! What a package's entry points export, followed through re-exports and base types.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::entry_points::{self, Package};
use super::{Symbol, exports_of};
use crate::syntax::exports::{Binding, Declaration, Exports, Member};
use crate::text::{TextRange, WorkspacePath};
use crate::workspace::Snapshot;

/// Ends a cycle of imports, bases or namespaces.
const MAX_DEPTH: usize = 64;

pub fn collect(snapshot: &Snapshot, package: &Package, symbols: &mut Vec<Symbol>) {
    let resolver = Resolver { snapshot, package, listed: RefCell::default() };
    let mut exported = Vec::new();
    for entry in package.entry_points.iter().filter_map(|path| resolver.file(path)) {
        for (name, target) in resolver.exported(&entry, 0).iter() {
            exported.push((target.scope.path != entry.path, name.clone(), target.clone()));
        }
    }
    // As in TypeDoc, what is exported twice has one name: that of its own file, else the first.
    exported.sort_by_key(|(is_reexport, ..)| *is_reexport);
    let mut seen = FxHashSet::default();
    for (_, name, target) in exported {
        if seen.insert(target.identity()) {
            resolver.emit(&name, &target, &mut Vec::new(), symbols);
        }
    }
}

/// A file, or a namespace in one.
#[derive(Clone)]
struct Scope<'a> {
    path: WorkspacePath,
    exports: &'a Exports,
    outer: Option<Rc<Scope<'a>>>,
}

/// What a name stands for, and the scope that declares it.
#[derive(Clone)]
struct Target<'a> {
    scope: Scope<'a>,
    item: Item<'a>,
}

#[derive(Clone)]
enum Item<'a> {
    Declared(&'a [Declaration]),
    Module(Scope<'a>, TextRange),
}

type Names<'a> = Rc<Vec<(String, Target<'a>)>>;

struct Resolver<'a> {
    snapshot: &'a Snapshot,
    package: &'a Package,
    listed: RefCell<FxHashMap<*const Exports, Names<'a>>>,
}

impl<'a> Target<'a> {
    fn identity(&self) -> *const () {
        match &self.item {
            Item::Declared(declarations) => declarations.as_ptr().cast(),
            Item::Module(module, _) => std::ptr::from_ref(module.exports).cast(),
        }
    }

    fn declarations(&self) -> &'a [Declaration] {
        if let Item::Declared(declarations) = self.item { declarations } else { &[] }
    }

    /// The scopes that a dot after this name leads into.
    fn insides(&self) -> Vec<Scope<'a>> {
        if let Item::Module(module, _) = &self.item {
            return vec![module.clone()];
        }
        let inside = |exports| Scope {
            path: self.scope.path.clone(),
            exports,
            outer: Some(Rc::new(self.scope.clone())),
        };
        let shown = self.declarations().iter().filter(|declaration| !declaration.hidden);
        shown.flat_map(|declaration| &declaration.inner).map(inside).collect()
    }
}

impl<'a> Resolver<'a> {
    /// `around` holds the namespaces on the way here.
    fn emit(
        &self,
        name: &str,
        target: &Target<'a>,
        around: &mut Vec<*const ()>,
        symbols: &mut Vec<Symbol>,
    ) {
        let path = &target.scope.path;
        let shown = || target.declarations().iter().filter(|declaration| !declaration.hidden);
        let place = match &target.item {
            Item::Module(_, range) => Some(("namespace", *range)),
            Item::Declared(_) => shown().next().map(|it| (it.kind, it.range)),
        };
        let Some((kind, range)) = place else { return };
        if self.snapshot.is_sdk_ignored(path) || around.contains(&target.identity()) {
            return;
        }
        symbols.push(Symbol { name: name.into(), kind, path: path.clone(), range });
        for declaration in shown().filter(|declaration| declaration.kind != "type") {
            let members = self.members(&target.scope, declaration, &mut Vec::new());
            let members = members.into_iter().filter(|(_, member)| !member.hidden);
            symbols.extend(members.map(|(path, member)| Symbol {
                name: format!("{name}.{}", member.name),
                kind: member.kind,
                path,
                range: member.range,
            }));
        }
        around.push(target.identity());
        for inside in target.insides() {
            for (inner, target) in self.exported(&inside, 0).iter() {
                self.emit(&format!("{name}.{inner}"), target, around, symbols);
            }
        }
        around.pop();
    }

    /// Its own, then those that it inherits and does not override.
    fn members(
        &self,
        scope: &Scope<'a>,
        declaration: &'a Declaration,
        heirs: &mut Vec<*const Declaration>,
    ) -> Vec<(WorkspacePath, &'a Member)> {
        if heirs.len() > MAX_DEPTH || heirs.contains(&std::ptr::from_ref(declaration)) {
            return Vec::new();
        }
        heirs.push(declaration);
        let mut members: Vec<_> =
            declaration.members.iter().map(|member| (scope.path.clone(), member)).collect();
        for base in &declaration.bases {
            let Some(target) = self.qualified(scope, &base.name) else { continue };
            let taken: FxHashSet<_> = members.iter().map(|&(_, member)| &member.name).collect();
            for declaration in target.declarations() {
                let inherited = self.members(&target.scope, declaration, heirs).into_iter();
                members.extend(
                    inherited
                        .filter(|(_, it)| base.passes_on(&it.name) && !taken.contains(&it.name)),
                );
            }
        }
        heirs.pop();
        members
    }

    /// Every name that a scope exports. Its own win over those of `export *`.
    fn exported(&self, scope: &Scope<'a>, depth: usize) -> Names<'a> {
        let key = std::ptr::from_ref(scope.exports);
        if let Some(names) = self.listed.borrow().get(&key) {
            return names.clone();
        }
        let (mut names, mut taken) = (Vec::new(), FxHashSet::default());
        for module in self.with_stars(scope) {
            let is_own = std::ptr::eq(module.exports, key);
            for (name, binding) in &module.exports.named {
                if (is_own || name != "default") && taken.insert(name) {
                    names.extend(self.follow(&module, binding, depth).map(|it| (name.clone(), it)));
                }
            }
        }
        self.listed.borrow_mut().entry(key).or_insert(Rc::new(names)).clone()
    }

    /// The scope, and every module that its `export *` reach, nearest first.
    fn with_stars(&self, scope: &Scope<'a>) -> Vec<Scope<'a>> {
        let mut seen = FxHashSet::from_iter([scope.path.clone()]);
        let (mut modules, mut next) = (vec![scope.clone()], 0);
        while let Some(from) = modules.get(next).cloned() {
            let reached = from.exports.stars.iter().filter_map(|star| self.module(&from, star));
            modules.extend(reached.filter(|module| seen.insert(module.path.clone())));
            next += 1;
        }
        modules
    }

    fn export(&self, scope: &Scope<'a>, name: &str, depth: usize) -> Option<Target<'a>> {
        let own = |module: &Scope<'a>| {
            let (_, binding) = module.exports.named.iter().find(|(own, _)| own == name)?;
            Some((module.clone(), binding))
        };
        let starred = || self.with_stars(scope).iter().find_map(own).filter(|_| name != "default");
        let (module, binding) = own(scope).or_else(starred)?;
        self.follow(&module, binding, depth + 1)
    }

    fn follow(&self, scope: &Scope<'a>, binding: &Binding, depth: usize) -> Option<Target<'a>> {
        match binding {
            _ if depth > MAX_DEPTH => None,
            Binding::Local(name) => self.local(scope, name, depth),
            Binding::Imported { module, name } => {
                self.export(&self.module(scope, module)?, name, depth)
            }
            Binding::Module(module, range) => Some(Target {
                scope: scope.clone(),
                item: Item::Module(self.module(scope, module)?, *range),
            }),
        }
    }

    fn local(&self, scope: &Scope<'a>, name: &str, depth: usize) -> Option<Target<'a>> {
        if let Some(declarations) = scope.exports.declarations.get(name) {
            return Some(Target { scope: scope.clone(), item: Item::Declared(declarations) });
        }
        match scope.exports.imports.get(name) {
            Some(binding) => self.follow(scope, binding, depth + 1),
            None => self.local(scope.outer.as_ref()?, name, depth),
        }
    }

    fn qualified(&self, scope: &Scope<'a>, name: &str) -> Option<Target<'a>> {
        let mut parts = name.split('.');
        let first = self.local(scope, parts.next()?, 0)?;
        parts.try_fold(first, |target, part| {
            target.insides().iter().find_map(|inside| self.export(inside, part, 0))
        })
    }

    /// Another package is not followed: it has entry points of its own.
    fn module(&self, from: &Scope, written: &str) -> Option<Scope<'a>> {
        let source = |path: WorkspacePath| entry_points::source_of(self.snapshot, &path);
        let path = if written.starts_with('.') {
            source(from.path.parent().join(written)?)
        } else {
            let mapped = self.snapshot.imports().mapped_paths(written).into_iter();
            mapped.filter(|path| path.inside(&self.package.folder).is_some()).find_map(source)
        };
        self.file(&path?)
    }

    fn file(&self, path: &WorkspacePath) -> Option<Scope<'a>> {
        Some(Scope { path: path.clone(), exports: exports_of(self.snapshot, path)?, outer: None })
    }
}
