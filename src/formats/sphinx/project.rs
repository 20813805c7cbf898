//! What a Sphinx project declares, from `conf.py` and the TOML file that it names.
//!
//! `conf.py` is parsed and never run, so a computed setting is unknown, which is not the same as
//! unset. Knows nothing of needs or of findings.

use std::path::PathBuf;

use regex::Regex;
use serde_json::{Map, Value};

use super::patterns::Patterns;
use crate::config::{IdPattern, Markup};
use crate::files::{Files, Listing};
use crate::formats::Survey;
use crate::syntax::python::literals;
use crate::text::{self, WorkspacePath};

const DEFAULT_ID_REGEX: &str = "^[A-Z0-9_]{5,}";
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
    excluded: Patterns,
    /// `None` if every page is, or if `conf.py` computes which.
    included: Option<Patterns>,
    id_regex: Option<IdPattern>,
    /// `conf.py` has a `setup` function or imports settings.
    has_hooks: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NeedType {
    pub directive: String,
    pub prefix: String,
}

/// Those nearer the root come first.
pub fn discover(survey: &Survey) -> Vec<SphinxProject> {
    let listing = survey.files.listing();
    let is_marker = |file: &&WorkspacePath| {
        matches!(file.file_name(), "conf.py" | "ubproject.toml")
            && !file.in_test_folder()
            && !survey.config.is_vendored(file)
            && !listing.is_in_nested_project(file)
    };
    let mut folders: Vec<WorkspacePath> =
        listing.files.iter().filter(is_marker).map(WorkspacePath::parent).collect();
    folders.sort_by_key(|folder| (folder.folders().count(), folder.clone()));
    folders.dedup();
    let mut projects: Vec<_> =
        folders.iter().filter_map(|folder| SphinxProject::read(survey.files, folder)).collect();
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

impl SphinxProject {
    fn read(files: &Files, conf_dir: &WorkspacePath) -> Option<Self> {
        let (root, listing) = (files.root(), files.listing());
        let read = |path: &WorkspacePath| files.saved(path).ok();
        let read_toml = |path: &WorkspacePath| toml::from_str::<Value>(&read(path)?).ok();
        let source = read(&conf_dir.join("conf.py")?);
        let conf = source.as_deref().map(literals::assignments).unwrap_or_default();
        let ubproject = conf_dir.join("ubproject.toml")?;
        // Applications have a conf.py of their own at times.
        let is_sphinx = |key: &String| {
            key.starts_with("needs_") || matches!(&**key, "extensions" | "project" | "html_theme")
        };
        if !conf.keys().any(is_sphinx) && !listing.has_file(&ubproject) {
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
        let included = conf.get("include_patterns").filter(|list| is_literal(list));
        let mut project = Self {
            source_dir: source_dir(conf_dir, &conf, listing),
            conf_dir: conf_dir.clone(),
            excluded: Patterns::new(strings(conf.get("exclude_patterns"))),
            included: included.map(|list| Patterns::new(strings(Some(list)))),
            id_regex: None,
            has_hooks: source
                .is_some_and(|source| source.contains("def setup(") || source.contains("import *")),
            needs_json,
            toml,
            conf,
            needs,
        };
        let id_regex = match project.needs.get("id_regex") {
            None if !project.may_declare_more() => Some(DEFAULT_ID_REGEX),
            stated => stated.and_then(Value::as_str),
        };
        // Sphinx-Needs matches it as a prefix. Python's look-around is beyond this engine, and
        // there the neighbours' IDs are the only guide.
        project.id_regex =
            id_regex.and_then(|it| format!("^(?:{})", it.replace("\\Z", "\\z")).try_into().ok());
        Some(project)
    }

    pub fn id_regex(&self) -> Option<&Regex> {
        self.id_regex.as_ref().map(|pattern| &pattern.0)
    }

    /// The pattern, as it is written, for which Sphinx-Needs is known to refuse an ID.
    pub fn refusal_of_id(&self, id: &str) -> Option<&str> {
        let is_refused =
            self.uses_needs() && self.id_regex().is_some_and(|regex| !regex.is_match(id));
        is_refused.then(|| self.setting("id_regex").as_str().unwrap_or(DEFAULT_ID_REGEX))
    }

    /// Each project whose needs this one takes in: its file, if that is at hand, and the prefix of its IDs.
    pub fn external_needs(&self, files: &Files) -> Vec<(Option<PathBuf>, String)> {
        let one = |entry: &Value| {
            let path = entry["json_path"]
                .as_str()
                .map(|it| text::normalize(&self.conf_dir.absolute(files.root()).join(it)));
            (
                path.filter(|it| files.tree().is_file(it)),
                entry["id_prefix"].as_str().unwrap_or_default().to_uppercase(),
            )
        };
        let mut declared: Vec<_> =
            self.setting("external_needs").as_array().into_iter().flatten().map(one).collect();
        // With Bazel they are targets of other repositories, such as `@platform//:needs_json`.
        let build_files = [&self.conf_dir, &self.conf_dir.parent()]
            .map(|it| ["BUILD", "BUILD.bazel"].map(|name| it.join(name)));
        let mut build_files =
            build_files.into_iter().flatten().flatten().filter_map(|it| files.saved(&it).ok());
        if build_files
            .any(|it| it.lines().any(|line| line.contains("\"@") && line.contains(":needs_json")))
        {
            declared.push((None, String::new()));
        }
        declared
    }

    /// The markup that Sphinx reads `path` in, if it reads it as a page.
    pub fn markup_of(&self, path: &WorkspacePath) -> Option<Markup> {
        let markup = self.markup_by_suffix(path)?;
        let inside = path.inside(&self.source_dir)?;
        let is_included = self.included.as_ref().is_none_or(|patterns| patterns.matches(inside));
        (is_included && !self.excluded.matches_it_or_a_folder(inside)).then_some(markup)
    }

    fn markup_by_suffix(&self, path: &WorkspacePath) -> Option<Markup> {
        let usual = Markup::of_extension(path.extension()).filter(|_| path.extension() != "inc");
        let stated = match self.conf.get("source_suffix") {
            _ if self.conf.is_empty() => return usual,
            None => path.ends_with(".rst").then_some(Markup::Rst),
            Some(computed) if !is_literal(computed) => return usual,
            Some(Value::Object(parsers)) => {
                parsers.iter().find(|(suffix, _)| path.ends_with(*suffix)).map(|(_, parser)| {
                    if parser == "restructuredtext" { Markup::Rst } else { Markup::Myst }
                })
            }
            Some(suffixes) => {
                let mut all = strings(Some(suffixes)).chain(suffixes.as_str());
                all.any(|suffix| path.ends_with(suffix)).then_some(usual.unwrap_or(Markup::Rst))
            }
        };
        // The parser adds its own suffix.
        let reads_markdown = || {
            self.has_extension("myst_parser")
                || self.has_extension("myst_nb")
                || self.may_declare_more()
        };
        stated.or_else(|| (path.ends_with(".md") && reads_markdown()).then_some(Markup::Myst))
    }

    pub fn fences_as_directives(&self) -> Vec<&str> {
        strings(self.conf.get("myst_fence_as_directive")).collect()
    }

    pub fn uses_needs(&self) -> bool {
        !self.needs.is_empty() || self.has_extension("sphinx_needs")
    }

    /// Whether a MyST extension may be on, as far as the settings show.
    pub fn has_myst_extension(&self, extension: &str) -> bool {
        match self.conf.get("myst_enable_extensions") {
            Some(Value::Array(names)) => {
                names.iter().any(|name| name == extension || name.is_null())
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

    pub fn may_declare_more(&self) -> bool {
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
    pub fn names(&self, setting: &str) -> impl Iterator<Item = &str> {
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

/// Whether no part of a setting is computed.
fn is_literal(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().all(is_literal),
        Value::Object(entries) => entries.values().all(is_literal),
        other => !other.is_null(),
    }
}

pub fn strings(list: Option<&Value>) -> impl Iterator<Item = &str> {
    list.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
}

/// The folder of the root document. With `sphinx-build -c` it is below that of `conf.py`.
fn source_dir(
    conf_dir: &WorkspacePath,
    conf: &Map<String, Value>,
    listing: &Listing,
) -> WorkspacePath {
    let root_doc = ["root_doc", "master_doc"]
        .iter()
        .find_map(|key| conf.get(*key)?.as_str())
        .unwrap_or("index");
    let has_root_doc = |folder: &WorkspacePath| {
        ["rst", "md"]
            .iter()
            .filter_map(|extension| folder.join(&format!("{root_doc}.{extension}")))
            .any(|page| listing.has_file(&page))
    };
    let folders = [".", "source", "src", "docs"].into_iter().filter_map(|name| conf_dir.join(name));
    folders.into_iter().find(has_root_doc).unwrap_or_else(|| conf_dir.clone())
}
