//! Where `baseUrl` and `paths` in tsconfig.json and jsconfig.json send an import.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;
use serde_json::Value;

use crate::syntax::{Family, Language};
use crate::text::{self, WorkspacePath};

/// Also what ends a cycle of `extends`.
const MAX_EXTENDED_FILES: usize = 16;

/// Those of all the project's configs together.
#[derive(Default)]
pub(super) struct PathMappings {
    mappings: FxHashSet<Mapping>,
    /// Each script without its extension, and each folder that has an index or a package.json.
    modules: FxHashSet<String>,
}

/// `pattern` and `target` can each hold one `*`.
#[derive(PartialEq, Eq, Hash)]
struct Mapping {
    pattern: String,
    base: WorkspacePath,
    target: String,
}

impl PathMappings {
    pub fn new(root: &Path, files: &[WorkspacePath]) -> Self {
        let is_config = |file: &&WorkspacePath| {
            matches!(file.file_name().split('.').next(), Some("tsconfig" | "jsconfig"))
                && file.extension() == "json"
                && !file.in_test_folder()
        };
        let mappings: FxHashSet<_> =
            files.iter().filter(is_config).flat_map(|file| mappings(root, file)).collect();
        if mappings.is_empty() {
            return Self::default();
        }
        let mut modules = FxHashSet::default();
        for file in files {
            let module = without_extension(file);
            let is_script = module.len() < file.len();
            if is_script {
                modules.insert(module.to_owned());
            }
            if file.file_name() == "package.json" || (is_script && file.stem() == "index") {
                modules.insert(file.parent().to_string());
            }
        }
        Self { mappings, modules }
    }

    /// Sorted.
    pub fn targets(&self, module: &str) -> Vec<WorkspacePath> {
        let mut paths: Vec<_> =
            self.mappings.iter().filter_map(|mapping| mapping.apply(module)).collect();
        paths.sort();
        paths
    }

    /// As for the compiler, a mapping that leads to no file leaves the import to the packages.
    pub fn lead_to_a_file(&self, module: &str) -> bool {
        let mut paths = self.mappings.iter().filter_map(|mapping| mapping.apply(module));
        paths.any(|path| self.modules.contains(without_extension(&path)))
    }
}

impl Mapping {
    fn apply(&self, module: &str) -> Option<WorkspacePath> {
        let matched = match self.pattern.split_once('*') {
            Some((prefix, suffix)) => module.strip_prefix(prefix)?.strip_suffix(suffix)?,
            None => (self.pattern == module).then_some("")?,
        };
        self.base.join(&self.target.replacen('*', matched, 1))
    }
}

fn mappings(root: &Path, file: &WorkspacePath) -> Vec<Mapping> {
    let configs = with_extended(root, file);
    let option = |name: &str| {
        configs
            .iter()
            .find_map(|(folder, config)| Some((folder, config["compilerOptions"].get(name)?)))
    };
    let locate = |folder: &WorkspacePath, written: &str| match written.strip_prefix("${configDir}")
    {
        Some(rest) => (file.parent(), format!(".{rest}")),
        None => (folder.clone(), written.to_owned()),
    };
    let base_url = option("baseUrl").and_then(|(folder, url)| {
        let (folder, url) = locate(folder, url.as_str()?);
        folder.join(&url)
    });
    let mut mappings = Vec::new();
    if let Some((folder, Value::Object(paths))) = option("paths") {
        for (pattern, targets) in paths {
            for target in targets.as_array().into_iter().flatten().filter_map(Value::as_str) {
                let (base, target) = locate(base_url.as_ref().unwrap_or(folder), target);
                mappings.push(Mapping { pattern: pattern.clone(), base, target });
            }
        }
    }
    mappings.extend(base_url.map(|base| Mapping { pattern: "*".into(), base, target: "*".into() }));
    mappings
}

/// A config and those that it extends by a relative path, each with its folder. The first wins.
fn with_extended(root: &Path, file: &WorkspacePath) -> Vec<(WorkspacePath, Value)> {
    let (mut configs, mut pending) = (Vec::new(), vec![file.clone()]);
    while let Some(file) = pending.pop().filter(|_| configs.len() < MAX_EXTENDED_FILES) {
        let Some(config) = text::read(&file.absolute(root)).ok().and_then(|json| parse(&json))
        else {
            continue;
        };
        let extends = &config["extends"];
        let extended = extends.as_array().map_or(std::slice::from_ref(extends), Vec::as_slice);
        for path in extended.iter().filter_map(Value::as_str).filter(|path| path.starts_with('.')) {
            let path = format!("{}.json", path.trim_end_matches(".json"));
            pending.extend(file.parent().join(&path));
        }
        configs.push((file.parent(), config));
    }
    configs
}

/// JSON with comments and trailing commas.
fn parse(json: &str) -> Option<Value> {
    // Each matches strings too, and keeps them, so that nothing inside one is touched.
    static EXTRAS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [r"//[^\r\n]*|/\*(?s:.*?)\*/", r",\s*([}\]])"].map(|extra| {
            Regex::new(&format!(r#"("(?:[^"\\]|\\.)*")|{extra}"#)).expect("valid pattern")
        })
    });
    let [comment, comma] = &*EXTRAS;
    let json = comment.replace_all(json.trim_start_matches('\u{feff}'), "$1");
    serde_json::from_str(&comma.replace_all(&json, "$1$2")).ok()
}

/// Only a script's extension goes: `auth.error` has none.
fn without_extension(path: &str) -> &str {
    let is_script = |extension| {
        Language::of_extension(extension).is_some_and(|language| language.family == Family::Script)
    };
    match path.rsplit_once('.') {
        Some((rest, extension)) if is_script(extension) => rest.trim_end_matches(".d"),
        _ => path,
    }
}
