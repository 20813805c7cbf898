//! Where `baseUrl` and `paths` in tsconfig.json and jsconfig.json send an import.

use rustc_hash::FxHashSet;
use serde_json::Value;

use crate::files::Files;
use crate::text::WorkspacePath;

/// Also what ends a cycle of `extends`.
const MAX_EXTENDED_FILES: usize = 16;

/// Those of all the project's configs together.
#[derive(Default)]
pub(super) struct PathMappings {
    mappings: FxHashSet<Mapping>,
}

/// `pattern` and `target` can each hold one `*`.
#[derive(PartialEq, Eq, Hash)]
struct Mapping {
    pattern: String,
    base: WorkspacePath,
    target: String,
}

impl PathMappings {
    pub fn new(files: &Files) -> Self {
        let is_config = |file: &&WorkspacePath| {
            matches!(file.file_name().split('.').next(), Some("tsconfig" | "jsconfig"))
                && file.extension() == "json"
                && !file.in_test_folder()
        };
        Self {
            mappings: files
                .listing()
                .files
                .iter()
                .filter(is_config)
                .flat_map(|it| mappings(files, it))
                .collect(),
        }
    }

    /// Sorted.
    pub fn targets(&self, module: &str) -> Vec<WorkspacePath> {
        let mut paths: Vec<_> =
            self.mappings.iter().filter_map(|mapping| mapping.apply(module)).collect();
        paths.sort();
        paths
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

fn mappings(files: &Files, file: &WorkspacePath) -> Vec<Mapping> {
    let configs = with_extended(files, file);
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
fn with_extended(files: &Files, file: &WorkspacePath) -> Vec<(WorkspacePath, Value)> {
    let (mut configs, mut pending) = (Vec::new(), vec![file.clone()]);
    while let Some(file) = pending.pop().filter(|_| configs.len() < MAX_EXTENDED_FILES) {
        let Some(config) = files.saved(&file).ok().and_then(|json| {
            jsonc_parser::parse_to_serde_value::<Value>(&json, &Default::default()).ok()
        }) else {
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
