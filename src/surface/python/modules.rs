//! The Python modules that an application imports, directly or not.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::syntax::python::program::{Import, Program};
use crate::text::WorkspacePath;
use crate::workspace::Snapshot;

pub type ModuleId = usize;

pub struct Module<'a> {
    /// Its path without `.py` or `/__init__.py`.
    pub stem: &'a str,
    /// `None` for a namespace package.
    pub file: Option<(&'a WorkspacePath, &'a Program)>,
}

pub struct Modules<'a> {
    pub loaded: Vec<Module<'a>>,
    ids: FxHashMap<&'a str, ModuleId>,
    /// Every stem in the project, loaded or not.
    files: FxHashMap<&'a str, Option<&'a WorkspacePath>>,
    /// By their last component: the stems whose folder can be on the import path.
    tops: FxHashMap<&'a str, Vec<&'a str>>,
}

fn stem(path: &str) -> &str {
    let stem = path.strip_suffix(".py").unwrap_or(path);
    stem.strip_suffix("__init__").map_or(stem, |folder| folder.trim_end_matches('/'))
}

fn split(stem: &str) -> (&str, &str) {
    stem.rsplit_once('/').unwrap_or(("", stem))
}

impl<'a> Modules<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let mut files = FxHashMap::default();
        for path in snapshot.source_paths().into_iter().filter(|path| path.ends_with(".py")) {
            files.insert(stem(path), Some(path));
            path.match_indices('/').for_each(|(at, _)| _ = files.entry(&path[..at]).or_default());
        }
        let is_package = |folder: &str| files.get(folder).is_some_and(Option::is_some);
        let mut tops = FxHashMap::<_, Vec<_>>::default();
        for &stem in files.keys() {
            let (folder, name) = split(stem);
            if folder.is_empty() || !is_package(folder) {
                tops.entry(name).or_default().push(stem);
            }
        }
        if is_package("") {
            tops.extend(
                snapshot.disk.root.file_name().and_then(|it| Some((it.to_str()?, vec![""]))),
            );
        }
        Self { loaded: Vec::new(), ids: FxHashMap::default(), files, tops }
    }

    /// The file of a module that the config names, with dots or by its path.
    pub fn named(&self, name: &str) -> Option<&'a WorkspacePath> {
        let stem = if name.ends_with(".py") { stem(name) } else { self.resolve("", name)? };
        *self.files.get(stem)?
    }

    /// Loads `roots` and all that they import. The error names a file that cannot be analysed.
    pub fn load(&mut self, snapshot: &'a Snapshot, roots: &[WorkspacePath]) -> Result<(), String> {
        let mut level: Vec<&str> = roots.iter().filter_map(|path| self.known(stem(path))).collect();
        while !level.is_empty() {
            level.sort_unstable();
            level.dedup();
            level.retain(|stem| !self.ids.contains_key(stem));
            let read = |stem: &'a str| {
                let Some(&Some(path)) = self.files.get(stem) else {
                    return Ok(Module { stem, file: None });
                };
                let program = program(snapshot, path)
                    .map_err(|cause| format!("cannot analyse {path}: {cause}"))?;
                Ok(Module { stem, file: Some((path, program)) })
            };
            let read: Vec<Result<_, String>> = level.par_drain(..).map(read).collect();
            for module in read {
                let module = module?;
                level.extend(self.known(split(module.stem).0));
                level.extend(module.file.iter().flat_map(|file| self.imported_by(file.0, file.1)));
                self.ids.insert(module.stem, self.loaded.len());
                self.loaded.push(module);
            }
        }
        Ok(())
    }

    pub fn of_file(&self, path: &str) -> Option<ModuleId> {
        self.ids.get(stem(path)).copied()
    }

    /// The module that `import` binds or takes a name from, if it is the project's.
    pub fn source_of(&self, importer: &str, import: &Import) -> Option<ModuleId> {
        let package = import.module.split('.').next().filter(|_| import.binds_package);
        self.ids.get(self.resolve(importer, package.unwrap_or(&import.module))?).copied()
    }

    pub fn submodule(&self, package: ModuleId, name: &str) -> Option<ModuleId> {
        self.ids.get(self.inside(self.loaded[package].stem, name)?).copied()
    }

    fn imported_by(&self, path: &str, program: &Program) -> Vec<&'a str> {
        let mut stems = Vec::new();
        for import in program.scopes.iter().flat_map(|scope| &scope.imports) {
            let Some(module) = self.resolve(path, &import.module) else { continue };
            stems.push(module);
            stems.extend(import.name.and_then(|name| self.inside(module, name.of(&program.text))));
        }
        stems
    }

    /// Of several modules with one name, the importer means the nearest.
    fn resolve(&self, importer: &str, module: &str) -> Option<&'a str> {
        let name = module.trim_start_matches('.');
        let below = |top: &str, rest: &str| match rest {
            "" => self.known(top),
            _ => self.inside(top, &rest.replace('.', "/")),
        };
        if name.len() < module.len() {
            let folder = (name.len()..module.len()).fold(importer, |path, _| split(path).0);
            return below(folder, name);
        }
        let (top, rest) = name.split_once('.').unwrap_or((name, ""));
        // A folder that merely shares a library's name, as `docs/fastapi` may, is not that library.
        let is_module = |stem: &&str| {
            !rest.is_empty()
                || self.files.get(*stem).is_some_and(Option::is_some)
                || is_near(importer, stem)
        };
        let found = self.tops.get(top)?.iter().filter_map(|top| below(top, rest)).filter(is_module);
        found.filter(|found| *found != stem(importer)).min_by_key(|stem| {
            let shared = stem.split('/').zip(importer.split('/')).take_while(|(a, b)| a == b);
            (std::cmp::Reverse(shared.count()), stem.len(), *stem)
        })
    }

    fn inside(&self, folder: &str, name: &str) -> Option<&'a str> {
        self.known(format!("{folder}/{name}").trim_start_matches('/'))
    }

    fn known(&self, stem: &str) -> Option<&'a str> {
        self.files.get_key_value(stem).map(|(stem, _)| *stem).or(stem.is_empty().then_some(""))
    }
}

/// Whether the importer lies in the folder that holds `stem`.
fn is_near(importer: &str, stem: &str) -> bool {
    importer.starts_with(&stem[..stem.rfind('/').map_or(0, |at| at + 1)])
}

fn program<'a>(snapshot: &'a Snapshot, path: &WorkspacePath) -> Result<&'a Program, String> {
    let facts = snapshot.source(path).ok_or("it is ignored")?.facts.as_ref()?;
    let parse = || Program::parse(&snapshot.read(path)?);
    facts.program.get_or_init(parse).as_ref().map_err(String::clone)
}
