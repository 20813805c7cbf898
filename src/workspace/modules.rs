//! Whether an import leads to the project's own code or to an outside package.

use std::path::Path;

use rustc_hash::FxHashSet;

use crate::syntax::{Definition, Family};
use crate::text::WorkspacePath;

/// The names under which the project's own code can be imported.
#[derive(Default)]
pub(super) struct Modules {
    python: FxHashSet<String>,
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
        Self { python }
    }

    /// Whether `module` is the project's, wherever in it a name is defined.
    pub fn holds(&self, family: Family, module: &str) -> bool {
        let (names, separator) = match family {
            Family::Python => (&self.python, '.'),
        };
        module
            .match_indices(separator)
            .map(|(at, _)| &module[..at])
            .chain([module])
            .any(|prefix| names.contains(prefix))
    }
}

/// Whether an import from `module` can mean this definition in `file`.
pub(super) fn provides(
    family: Family,
    module: &str,
    file: &WorkspacePath,
    _definition: &Definition,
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
    }
}
