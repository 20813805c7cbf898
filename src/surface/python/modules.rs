//! The Python modules that an application imports, directly or not.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::syntax::python::program::{Import, Program};
use crate::text::WorkspacePath;
use crate::workspace::Snapshot;
use crate::workspace::imports::python::{PythonModules, split, stem};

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
    project: &'a PythonModules,
}

impl<'a> Modules<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        // A file that is not saved yet can be imported too.
        let has_unsaved = snapshot.open_paths().any(|path| !snapshot.listing().has_file(path));
        let with_unsaved =
            || PythonModules::new(snapshot.root(), snapshot.source_paths().into_iter());
        let project =
            if has_unsaved { snapshot.derived(with_unsaved) } else { snapshot.imports().python() };
        Self { loaded: Vec::new(), ids: FxHashMap::default(), project }
    }

    /// The file of a module that the config names, with dots or by its path.
    pub fn named(&self, name: &str) -> Option<&'a WorkspacePath> {
        let stem =
            if name.ends_with(".py") { stem(name) } else { self.project.resolve("", name)? };
        self.project.file(stem)
    }

    /// Loads `roots` and all that they import. The error names a file that cannot be analysed.
    pub fn load(&mut self, snapshot: &'a Snapshot, roots: &[WorkspacePath]) -> Result<(), String> {
        let mut level: Vec<&str> =
            roots.iter().filter_map(|path| self.project.known(stem(path))).collect();
        while !level.is_empty() {
            level.sort_unstable();
            level.dedup();
            level.retain(|stem| !self.ids.contains_key(stem));
            let read = |stem: &'a str| {
                let Some(path) = self.project.file(stem) else {
                    return Ok(Module { stem, file: None });
                };
                let program = program(snapshot, path)
                    .map_err(|cause| format!("cannot analyse {path}: {cause}"))?;
                Ok(Module { stem, file: Some((path, program)) })
            };
            let read: Vec<Result<_, String>> = level.par_drain(..).map(read).collect();
            for module in read {
                let module = module?;
                level.extend(self.project.known(split(module.stem).0));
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
        self.ids.get(self.project.resolve(importer, package.unwrap_or(&import.module))?).copied()
    }

    pub fn submodule(&self, package: ModuleId, name: &str) -> Option<ModuleId> {
        self.ids.get(self.project.inside(self.loaded[package].stem, name)?).copied()
    }

    fn imported_by(&self, path: &str, program: &Program) -> Vec<&'a str> {
        let mut stems = Vec::new();
        for import in program.scopes.iter().flat_map(|scope| &scope.imports) {
            let Some(module) = self.project.resolve(path, &import.module) else { continue };
            stems.push(module);
            stems.extend(
                import.name.and_then(|name| self.project.inside(module, name.of(&program.text))),
            );
        }
        stems
    }
}

fn program<'a>(snapshot: &'a Snapshot, path: &WorkspacePath) -> Result<&'a Program, String> {
    let facts = snapshot.source(path).ok_or("it is ignored")?.facts.as_ref()?;
    let parse = || Program::parse(&snapshot.read(path)?);
    facts.program.get_or_init(parse).as_ref().map_err(String::clone)
}
