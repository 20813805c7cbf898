//! What a Sphinx project declares, from `conf.py` and the TOML file that it names.
//!
//! `conf.py` is parsed and never run, so a computed setting is unknown, which is not the same as
//! unset. Knows nothing of needs or of findings.

mod constraints;

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

pub use constraints::Constraints;

use crate::config::Globs;
use crate::syntax::python::literals;
use crate::text::{self, WorkspacePath};

const DEFAULT_TYPES: [(&str, &str); 5] =
    [("req", "R_"), ("spec", "S_"), ("impl", "I_"), ("test", "T_"), ("need", "N_")];

/// Extensions that declare no need types or fields, besides those under `sphinx.`.
const NEUTRAL_EXTENSIONS: [&str; 9] = [
    "sphinx_needs",
    "myst_parser",
    "myst_nb",
    "sphinx_design",
    "sphinx_copybutton",
    "sphinx_codelinks",
    "sphinx_rtd_theme",
    "sphinxcontrib.plantuml",
    "sphinxcontrib.mermaid",
];

#[derive(Debug, Default, PartialEq)]
pub struct SphinxProject {
    pub conf_dir: WorkspacePath,
    pub source_dir: WorkspacePath,
    /// Where `ubproject.toml` says that the built file is.
    pub needs_json: Option<PathBuf>,
    /// The file whose `[needs]` table is in force.
    pub toml: Option<WorkspacePath>,
    conf: Map<String, Value>,
    /// Settings without their `needs_` prefix.
    needs: Map<String, Value>,
    excluded: Globs,
    /// `conf.py` has a `setup` function or imports settings.
    has_hooks: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NeedType {
    pub directive: String,
    pub prefix: String,
}

/// Finds the projects among `files`, which are sorted. Those nearer the root come first.
pub fn discover(root: &Path, files: &[WorkspacePath]) -> Vec<SphinxProject> {
    let is_marker = |file: &&WorkspacePath| {
        matches!(file.file_name(), "conf.py" | "ubproject.toml") && !file.in_test_folder()
    };
    let mut folders: Vec<WorkspacePath> =
        files.iter().filter(is_marker).map(WorkspacePath::parent).collect();
    folders.sort_by_key(|folder| (folder.folders().count(), folder.clone()));
    folders.dedup();
    let mut projects: Vec<_> =
        folders.iter().filter_map(|folder| SphinxProject::read(root, folder, files)).collect();
    // A ubproject.toml that a conf.py elsewhere names is a part of that project.
    let named: Vec<_> = projects
        .iter()
        .filter(|project| !project.conf.is_empty())
        .filter_map(|project| project.toml.clone())
        .collect();
    projects.retain(|project| {
        !project.conf.is_empty() || project.toml.as_ref().is_none_or(|toml| !named.contains(toml))
    });
    projects
}

/// The innermost project whose folder holds `path`.
pub fn project_of<'a>(
    projects: &'a [SphinxProject],
    path: &WorkspacePath,
) -> Option<&'a SphinxProject> {
    projects.iter().rfind(|project| path.inside(&project.source_dir).is_some())
}

impl SphinxProject {
    fn read(root: &Path, conf_dir: &WorkspacePath, files: &[WorkspacePath]) -> Option<Self> {
        let read = |path: &WorkspacePath| text::read(&path.absolute(root)).ok();
        let read_toml = |path: &WorkspacePath| toml::from_str::<Value>(&read(path)?).ok();
        let source = read(&conf_dir.join("conf.py")?);
        let conf = source.as_deref().map(literals::assignments).unwrap_or_default();
        let ubproject = conf_dir.join("ubproject.toml")?;
        // Applications have a conf.py of their own at times.
        let is_sphinx = |key: &String| {
            key.starts_with("needs_") || matches!(&**key, "extensions" | "project" | "html_theme")
        };
        if !conf.keys().any(is_sphinx) && files.binary_search(&ubproject).is_err() {
            return None;
        }
        let mut needs: Map<_, _> = conf
            .iter()
            .filter_map(|(key, value)| {
                Some((key.strip_prefix("needs_")?.to_owned(), value.clone()))
            })
            .collect();
        let toml = match needs.get("from_toml") {
            Some(Value::String(path)) => conf_dir.join(path),
            None if source.is_some() => None,
            _ => Some(ubproject.clone()),
        };
        let prefix =
            strings(needs.get("from_toml_table")).map(|key| format!("/{key}")).collect::<String>();
        let settings = toml.as_ref().and_then(read_toml);
        if let Some(Value::Object(table)) =
            settings.as_ref().and_then(|all| all.pointer(&format!("{prefix}/needs")))
        {
            needs.extend(table.clone());
        }
        let schemas = needs
            .get("schema_definitions_from_json")
            .and_then(|path| read(&conf_dir.join(path.as_str()?)?));
        if let Some(schemas) = schemas.and_then(|json| serde_json::from_str(&json).ok()) {
            needs.insert("schema_definitions".into(), schemas);
        }
        let needs_json = toml.iter().chain([&ubproject]).find_map(|file| {
            let path = read_toml(file)?.pointer("/needs_json/path")?.as_str()?.to_owned();
            Some(text::normalize(&file.parent().absolute(root).join(path)))
        });
        let patterns = strings(conf.get("exclude_patterns")).map(|pattern| format!("/{pattern}"));
        Some(Self {
            source_dir: source_dir(conf_dir, &conf, files),
            conf_dir: conf_dir.clone(),
            excluded: Globs::try_from(patterns.collect::<Vec<_>>()).unwrap_or_default(),
            has_hooks: source
                .is_some_and(|source| source.contains("def setup(") || source.contains("import *")),
            needs_json,
            toml,
            conf,
            needs,
        })
    }

    /// Whether Sphinx reads `path` as a page.
    pub fn builds(&self, path: &WorkspacePath) -> bool {
        path.extension() != "inc"
            && path.inside(&self.source_dir).is_some_and(|rest| !self.excluded.matches(rest))
    }

    pub fn uses_needs(&self) -> bool {
        !self.needs.is_empty() || self.has_extension("sphinx_needs")
    }

    /// Whether `:::` fences are read, as far as the settings show.
    pub fn has_colon_fences(&self) -> bool {
        match self.conf.get("myst_enable_extensions") {
            Some(Value::Array(names)) => {
                names.iter().any(|name| name == "colon_fence" || name.is_null())
            }
            Some(_) => true,
            None => !self.has_extension("myst_parser") || self.may_declare_more(),
        }
    }

    /// The types that the settings show. Extensions can add others.
    pub fn types(&self) -> Vec<NeedType> {
        let Some(declared) = self.needs.get("types") else {
            return DEFAULT_TYPES
                .iter()
                .map(|&(directive, prefix)| NeedType {
                    directive: directive.into(),
                    prefix: prefix.into(),
                })
                .collect();
        };
        let one = |entry: &Value| {
            let prefix = entry["prefix"].as_str().unwrap_or_default().to_owned();
            Some(NeedType { directive: entry["directive"].as_str()?.to_owned(), prefix })
        };
        declared.as_array().into_iter().flatten().filter_map(one).collect()
    }

    /// Whether `types` is known to be all that there are.
    pub fn knows_types(&self) -> bool {
        self.needs.get("types").map_or(!self.may_declare_more(), Value::is_array)
    }

    pub fn link_names(&self) -> Vec<&str> {
        self.names("links").chain(self.names("extra_links")).collect()
    }

    /// `None` if computed settings or an extension may declare it.
    pub fn declares(&self, field: &str) -> Option<bool> {
        let keys = ["fields", "extra_options"];
        if keys.iter().any(|key| self.names(key).any(|name| name == field)) {
            return Some(true);
        }
        let is_computed = |value: &Value| {
            value.is_null() || value.as_array().is_some_and(|items| items.contains(&Value::Null))
        };
        let unknown = self.may_declare_more()
            || keys.iter().filter_map(|key| self.needs.get(*key)).any(is_computed);
        (!unknown).then_some(false)
    }

    pub fn setting(&self, name: &str) -> &Value {
        self.needs.get(name).unwrap_or(&Value::Null)
    }

    /// Whether something out of sight could demand a field.
    pub fn may_require_fields(&self) -> bool {
        let is_computed = |key: &&str| self.needs.get(*key).is_some_and(Value::is_null);
        self.may_declare_more()
            || ["warnings", "constraints"].iter().any(|key| self.needs.contains_key(*key))
            || ["fields", "schema_definitions", "schema_definitions_from_json"]
                .iter()
                .any(is_computed)
    }

    /// Whether something out of sight could refuse a status.
    pub fn may_limit_statuses(&self) -> bool {
        self.may_declare_more()
            || ["statuses", "fields", "warnings"].iter().any(|key| {
                self.needs.get(*key).is_some_and(|value| value.is_null() || *key != "fields")
            })
    }

    fn has_extension(&self, name: &str) -> bool {
        strings(self.conf.get("extensions")).any(|extension| extension == name)
    }

    fn may_declare_more(&self) -> bool {
        let is_neutral = |extension: &Value| {
            extension.as_str().is_some_and(|name| {
                name.starts_with("sphinx.") || NEUTRAL_EXTENSIONS.contains(&name)
            })
        };
        let listed = self.conf.get("extensions");
        self.has_hooks
            || listed.is_some_and(|listed| {
                !listed.as_array().is_some_and(|all| all.iter().all(is_neutral))
            })
    }

    /// The names in a setting that is a table, a list of names, or a list of tables.
    fn names(&self, setting: &str) -> impl Iterator<Item = &str> {
        let value = self.setting(setting);
        let keys = value.as_object().into_iter().flat_map(Map::keys).map(String::as_str);
        let items = value.as_array().into_iter().flatten();
        keys.chain(
            items.filter_map(|item| {
                item.as_str().or(item["name"].as_str()).or(item["option"].as_str())
            }),
        )
    }
}

fn strings(list: Option<&Value>) -> impl Iterator<Item = &str> {
    list.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
}

/// The folder of the root document. With `sphinx-build -c` it is below that of `conf.py`.
fn source_dir(
    conf_dir: &WorkspacePath,
    conf: &Map<String, Value>,
    files: &[WorkspacePath],
) -> WorkspacePath {
    let root_doc = ["root_doc", "master_doc"]
        .iter()
        .find_map(|key| conf.get(*key)?.as_str())
        .unwrap_or("index");
    let has_root_doc = |folder: &WorkspacePath| {
        ["rst", "md"]
            .iter()
            .filter_map(|extension| folder.join(&format!("{root_doc}.{extension}")))
            .any(|page| files.binary_search(&page).is_ok())
    };
    let folders = [".", "source", "src", "docs"].into_iter().filter_map(|name| conf_dir.join(name));
    folders.into_iter().find(has_root_doc).unwrap_or_else(|| conf_dir.clone())
}
