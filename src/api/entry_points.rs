//! The scripts whose exports are public.

use std::sync::LazyLock;

use globset::GlobBuilder;
use regex::Regex;
use serde_json::Value;

use super::is_offered;
use crate::syntax::Family;
use crate::text::WorkspacePath;
use crate::workspace::Snapshot;
use crate::workspace::imports::script::{self, without_extension};

pub struct Package {
    pub folder: WorkspacePath,
    pub entry_points: Vec<WorkspacePath>,
}

pub fn packages(snapshot: &Snapshot) -> Vec<Package> {
    let mut scripts = snapshot.source_paths();
    scripts.retain(|path| is_script(snapshot, path));
    if scripts.is_empty() {
        return Vec::new();
    }
    let root = Finder { snapshot, scripts: &scripts, folder: WorkspacePath::default() };
    if let Some(globs) = &snapshot.config().api.entry_points {
        let matching = scripts.iter().copied().filter(|path| globs.matches(path));
        return vec![root.package(matching.cloned().collect())];
    }
    let (mut public, mut private) = (Vec::new(), Vec::new());
    let files = snapshot.listing().files.iter();
    for file in files.filter(|file| file.file_name() == "package.json" && !file.in_test_folder()) {
        let finder = Finder { folder: file.parent(), ..root };
        let manifest = finder.json("package.json");
        let documented = finder.package(finder.documented(&manifest));
        if !documented.entry_points.is_empty() {
            public.push(documented);
            continue;
        }
        let list = if manifest["private"] == true { &mut private } else { &mut public };
        list.push(finder.package(finder.published(&manifest)));
    }
    // Beside a published package, a private one is an example or a part of it.
    let has_entry = |packages: &Vec<Package>| packages.iter().any(|it| !it.entry_points.is_empty());
    [public, private]
        .into_iter()
        .find(has_entry)
        .unwrap_or_else(|| vec![root.package(root.source("src/index").into_iter().collect())])
}

pub fn source_of(snapshot: &Snapshot, path: &WorkspacePath) -> Option<WorkspacePath> {
    script::source_of(path, |candidate| is_script(snapshot, candidate))
}

fn is_script(snapshot: &Snapshot, path: &str) -> bool {
    snapshot.facts(path).is_some_and(|facts| facts.language.family == Family::Script)
}

struct Finder<'a> {
    snapshot: &'a Snapshot,
    scripts: &'a [&'a WorkspacePath],
    folder: WorkspacePath,
}

impl Finder<'_> {
    fn package(&self, mut entry_points: Vec<WorkspacePath>) -> Package {
        entry_points.retain(|path| is_offered(self.snapshot, path));
        Package { folder: self.folder.clone(), entry_points }
    }

    /// What TypeDoc is given: in a script, else in its config.
    fn documented(&self, manifest: &Value) -> Vec<WorkspacePath> {
        let mut configs: Vec<String> = Vec::new();
        let mut written = Vec::new();
        for command in strings(&manifest["scripts"]).iter().flat_map(|it| it.split(['&', ';', '|']))
        {
            let words = command.split([' ', '=']).map(|word| word.trim_matches(['"', '\'']));
            let words: Vec<_> = words
                .filter(|word| !word.is_empty())
                .skip_while(|word| *word != "typedoc")
                .collect();
            for (&before, &word) in words.iter().zip(words.iter().skip(1)) {
                match before {
                    _ if word.starts_with('-') => {}
                    "--options" => configs.push(word.into()),
                    "--entryPoints" => written.push(word),
                    "--out" | "--json" | "--html" | "--exclude" | "--plugin" | "--customJs" => {}
                    // After any other option, only a script's name is surely not its value.
                    _ if before.starts_with('-') && without_extension(word) == word => {}
                    _ => written.push(word),
                }
            }
        }
        let found: Vec<_> = written.iter().flat_map(|it| self.expand(&self.folder, it)).collect();
        if !found.is_empty() {
            return found;
        }
        for stem in ["typedoc", "typedoc.config", ".config/typedoc"] {
            configs.extend(["json", "jsonc", "js", "mjs", "cjs"].map(|it| format!("{stem}.{it}")));
        }
        configs.extend(["package.json".into(), "tsconfig.json".into()]);
        let mut listed = configs.iter().filter_map(|config| self.configured(config));
        listed.find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// A config can be JSON with comments, or a script, so only the list itself is read.
    fn configured(&self, config: &str) -> Option<Vec<WorkspacePath>> {
        static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
            [r#"entryPoints["']?\s*:\s*(\[[^\]]*\]|"[^"]*"|'[^']*')"#, r#"//.*|["']([^"'\n]*)["']"#]
                .map(|pattern| Regex::new(pattern).expect("valid pattern"))
        });
        let [list, item] = &*PATTERNS;
        let path = self.listed(config)?;
        let text = self.snapshot.text(&path)?;
        let items = item.captures_iter(list.captures(&text)?.get(1)?.as_str());
        let written = items.filter_map(|item| item.get(1));
        Some(written.flat_map(|it| self.expand(&path.parent(), it.as_str())).collect())
    }

    /// The sources of what the package lets others import.
    fn published(&self, manifest: &Value) -> Vec<WorkspacePath> {
        let sources = |key: &str| -> Vec<_> {
            let built = strings(&manifest[key]).into_iter();
            built.flat_map(|built| self.built_from(built)).collect()
        };
        let mut found = ["exports", "source", "types", "typings", "module", "main"].into_iter();
        found
            .find_map(|key| Some(sources(key)).filter(|sources| !sources.is_empty()))
            .or_else(|| {
                self.source("src/index").or_else(|| self.source("index")).map(|it| vec![it])
            })
            .unwrap_or_default()
    }

    /// `dist/esm/a/b.js` comes from the first of `src/esm/a/b`, `src/a/b` and `src/b` that exists,
    /// else it is written where it is, else it comes from outside `src`.
    fn built_from(&self, built: &str) -> Vec<WorkspacePath> {
        let stem = without_extension(built.trim_start_matches("./"));
        let tails = || stem.match_indices('/').map(|(at, _)| &stem[at + 1..]);
        let in_src = [stem].into_iter().chain(tails()).map(|tail| format!("src/{tail}"));
        let candidates = in_src.chain([stem].into_iter().chain(tails()).map(String::from));
        let mut found = candidates.map(|candidate| {
            let mut sources = match candidate.split_once('*') {
                Some(_) => self.matching(&self.folder, &candidate, true),
                None => self.source(&candidate).into_iter().collect(),
            };
            sources.retain(|path| is_offered(self.snapshot, path));
            sources
        });
        let is_code = stem.len() < built.trim_start_matches("./").len() || !stem.contains('.');
        found.find(|sources| is_code && !sources.is_empty()).unwrap_or_default()
    }

    /// A file, a glob, or a folder: its index, else all that is in it.
    fn expand(&self, base: &WorkspacePath, written: &str) -> Vec<WorkspacePath> {
        match base.join(written).and_then(|path| source_of(self.snapshot, &path)) {
            Some(file) => vec![file],
            None if written.contains(['*', '{', '?']) => self.matching(base, written, false),
            None if base.join(written).as_ref() == Some(base) => Vec::new(),
            None => self.matching(base, &format!("{written}/**"), false),
        }
    }

    /// In a pattern of `exports`, `*` also matches `/`, and the extension is already gone.
    fn matching(&self, base: &WorkspacePath, glob: &str, is_export: bool) -> Vec<WorkspacePath> {
        let escaped = WorkspacePath::from_root(&globset::escape(base));
        let glob = escaped.and_then(|base| base.join(glob));
        let glob =
            glob.and_then(|it| GlobBuilder::new(&it).literal_separator(!is_export).build().ok());
        let Some(glob) = glob.map(|glob| glob.compile_matcher()) else { return Vec::new() };
        let matches =
            |path: &str| glob.is_match(if is_export { without_extension(path) } else { path });
        self.scripts.iter().copied().filter(|path| matches(path)).cloned().collect()
    }

    fn source(&self, written: &str) -> Option<WorkspacePath> {
        source_of(self.snapshot, &self.folder.join(written)?)
    }

    fn listed(&self, name: &str) -> Option<WorkspacePath> {
        self.folder.join(name).filter(|path| self.snapshot.listing().has_file(path))
    }

    fn json(&self, name: &str) -> Value {
        let text = self.listed(name).and_then(|path| self.snapshot.text(&path));
        text.and_then(|text| serde_json::from_str(text.trim_start_matches('\u{feff}')).ok())
            .unwrap_or_default()
    }
}

/// Every string in a value, at any depth.
fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(string) => vec![string],
        Value::Array(values) => values.iter().flat_map(strings).collect(),
        Value::Object(values) => values.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
