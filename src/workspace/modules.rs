//! Whether an import leads to the project's own code or to an outside package.

mod tsconfig;

use std::path::Path;

use rustc_hash::FxHashSet;
use serde_json::Value;

use self::tsconfig::PathMappings;
use crate::syntax::{Definition, Family};
use crate::text::{self, WorkspacePath};

/// The names under which the project's own code can be imported.
#[derive(Default)]
pub(super) struct Modules {
    python: FxHashSet<String>,
    /// The names in its package.json files.
    npm: FxHashSet<String>,
    mappings: PathMappings,
    /// The paths in its go.mod files.
    go: FxHashSet<String>,
    /// The names of its crates, as code spells them.
    crates: FxHashSet<String>,
}

impl Modules {
    pub fn new(root: &Path, files: &[WorkspacePath]) -> Self {
        let packages: FxHashSet<&str> =
            files.iter().filter_map(|file| file.strip_suffix("__init__.py")).collect();
        let mut python = FxHashSet::default();
        for module in files.iter().filter_map(|file| file.strip_suffix(".py")) {
            let module = module.strip_suffix("/__init__").unwrap_or(module);
            python.insert(module.replace('/', "."));
            // Any folder that is not itself a package can be on the import path.
            for (at, _) in
                module.match_indices('/').take_while(|(at, _)| !packages.contains(&module[..=*at]))
            {
                python.insert(module[at + 1..].replace('/', "."));
            }
        }
        if packages.contains("") {
            python.insert(root.file_name().unwrap_or_default().to_string_lossy().into_owned());
        }
        let names = |manifest: &str, name_in: fn(&str) -> Option<String>| {
            let manifests =
                files.iter().filter(|file| file.file_name() == manifest && !file.in_test_folder());
            manifests.filter_map(|file| name_in(&text::read(&file.absolute(root)).ok()?)).collect()
        };
        Self {
            python,
            mappings: PathMappings::new(root, files),
            npm: names("package.json", |json| {
                Some(serde_json::from_str::<Value>(json).ok()?["name"].as_str()?.to_owned())
            }),
            go: names("go.mod", |lines| {
                Some(lines.lines().find_map(|line| line.strip_prefix("module "))?.trim().to_owned())
            }),
            crates: names("Cargo.toml", |toml| {
                Some(
                    toml::from_str::<Value>(toml).ok()?["package"]["name"]
                        .as_str()?
                        .replace('-', "_"),
                )
            }),
        }
    }

    /// Whether `module` is the project's, wherever in it a name is defined.
    pub fn holds(&self, family: Family, module: &str) -> bool {
        let (names, separator) = match family {
            Family::Python => (&self.python, '.'),
            Family::Script if self.mappings.lead_to_a_file(module) => return true,
            Family::Script => (&self.npm, '/'),
            Family::Go => (&self.go, '/'),
            Family::Rust => (&self.crates, ':'),
            Family::C | Family::Java | Family::Php => return false,
        };
        module
            .match_indices(separator)
            .map(|(at, _)| &module[..at])
            .chain([module])
            .any(|prefix| names.contains(prefix))
    }
}

impl super::Disk {
    /// Where the project's tsconfig.json files may send an import.
    pub fn mapped_paths(&self, module: &str) -> Vec<WorkspacePath> {
        self.modules.mappings.targets(module)
    }
}

/// Whether an import from `module` can mean this definition in `file`.
pub(super) fn provides(
    family: Family,
    module: &str,
    file: &WorkspacePath,
    definition: &Definition,
) -> bool {
    let spells =
        |part: &str| format!("/{}/{}/", file.parent(), file.stem()).contains(&format!("/{part}/"));
    let in_folder = |name: &str| file.folders().any(|folder| folder == name);
    match family {
        // A lone `json` is not the file json.py inside a package.
        Family::Python if module.contains('.') => {
            spells(&module.trim_start_matches('.').replace('.', "/"))
        }
        Family::Python => in_folder(module),
        // `src/errors`, which a bundler can resolve without a tsconfig.json.
        Family::Script => module.contains('/') && spells(module),
        Family::Rust => spells(module),
        Family::Go => {
            module.contains('/')
                && !file.parent().is_empty()
                && module.ends_with(&format!("/{}", file.parent()))
        }
        // A namespace that a macro opens is out of sight.
        Family::C => {
            definition.namespace.is_empty()
                || definition.namespace.split("::").any(|name| name == module)
        }
        // An import of a nested class goes on through the classes around it.
        Family::Java => module.strip_prefix(&*definition.namespace).is_some_and(|rest| {
            rest.is_empty()
                || rest.strip_prefix('.').is_some_and(|outer| outer.starts_with(char::is_uppercase))
        }),
        Family::Php => module.eq_ignore_ascii_case(&definition.namespace),
    }
}
