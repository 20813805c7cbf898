//! What a project demands of a new need: its ID, its fields and their values.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;
use serde_json::Value;

use super::project::SphinxProject;

const MAX_REFERENCE_DEPTH: usize = 8;

#[derive(Debug, Default)]
pub struct Constraints {
    /// An ID must match each.
    pub id_patterns: Vec<Regex>,
    pub required: BTreeSet<String>,
    /// The JSON schemas that each field's value must satisfy.
    schemas: BTreeMap<String, Vec<Value>>,
    /// The JSON schemas that the needs at the far end of each link must satisfy.
    targets: BTreeMap<String, Vec<Value>>,
}

impl Constraints {
    pub fn add_schema(&mut self, field: &str, schema: &Value) {
        if schema.is_object() {
            self.schemas.entry(field.to_owned()).or_default().push(schema.clone());
        }
    }

    /// The values that a field is limited to, if it is.
    pub fn allowed(&self, field: &str) -> Option<Vec<String>> {
        let listed = |schema: &Value| {
            let values = schema["enum"]
                .as_array()
                .cloned()
                .or_else(|| Some(vec![schema.get("const")?.clone()]))?;
            let written =
                |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            Some(values.iter().filter(|value| !value.is_null()).map(written).collect::<Vec<_>>())
        };
        let lists = self.schemas.get(field)?.iter().filter_map(listed);
        lists.reduce(|all, more| all.into_iter().filter(|value| more.contains(value)).collect())
    }

    /// The first value of `keyword` in a field's schemas.
    pub fn keyword(&self, field: &str, keyword: &str) -> Option<&Value> {
        self.schemas.get(field)?.iter().find_map(|schema| schema.get(keyword))
    }

    /// Whether a rule names the types that `link` leads to, and `kind` is one.
    pub fn links_to(&self, link: &str, kind: &str) -> bool {
        let types = self.targets.get(link).into_iter().flatten();
        let mut types = types.filter_map(|schema| schema["properties"].get("type")).peekable();
        types.peek().is_some() && types.all(|schema| admits(schema, kind))
    }

    pub fn accepts_id(&self, id: &str) -> bool {
        let longest = self.keyword("id", "maxLength").and_then(Value::as_u64);
        self.id_patterns.iter().all(|pattern| pattern.is_match(id))
            && longest.is_none_or(|longest| id.len() as u64 <= longest)
    }
}

impl SphinxProject {
    /// For a need of type `kind` in the page `docname`.
    pub fn constraints(&self, kind: &str, docname: &str) -> Constraints {
        let mut constraints = Constraints::default();
        constraints.id_patterns.extend(self.id_regex().cloned());
        let statuses: Vec<&str> = self.names("statuses").collect();
        if !statuses.is_empty() {
            constraints.add_schema("status", &serde_json::json!({ "enum": statuses }));
            constraints.required.insert("status".into());
        }
        let own_type = self
            .setting("types")
            .as_array()
            .into_iter()
            .flatten()
            .find(|entry| entry["directive"] == kind);
        let tables = [
            Some(self.setting("fields")),
            Some(self.setting("links")),
            own_type.map(|entry| &entry["fields"]),
        ];
        let from_tables = tables
            .into_iter()
            .flatten()
            .filter_map(Value::as_object)
            .flatten()
            .map(|(name, field)| (name.as_str(), field));
        let options = self.setting("extra_options").as_array().into_iter().flatten();
        for (name, field) in
            from_tables.chain(options.filter_map(|option| Some((option["name"].as_str()?, option))))
        {
            constraints.add_schema(name, &field["schema"]);
            if field["nullable"] == false
                && ["default", "derive", "predicates"].iter().all(|key| field.get(key).is_none())
            {
                constraints.required.insert(name.to_owned());
            }
        }

        let definitions = self.setting("schema_definitions");
        for rule in definitions["schemas"].as_array().into_iter().flatten() {
            let selects = parts(definitions, &rule["select"], 0)
                .iter()
                .all(|part| selects(part, kind, docname));
            if !selects {
                continue;
            }
            for (link, far) in rule["validate"]["network"].as_object().into_iter().flatten() {
                let ends =
                    ["items", "contains"].map(|key| parts(definitions, &far[key]["local"], 0));
                constraints
                    .targets
                    .entry(link.clone())
                    .or_default()
                    .extend(ends.concat().into_iter().cloned());
                if far.get("contains").is_some() && far["minContains"] != 0 {
                    constraints.required.insert(link.clone());
                }
            }
            for part in parts(definitions, &rule["validate"]["local"], 0) {
                constraints
                    .required
                    .extend(super::project::strings(part.get("required")).map(str::to_owned));
                for (name, schema) in part["properties"].as_object().into_iter().flatten() {
                    parts(definitions, schema, 0)
                        .iter()
                        .for_each(|schema| constraints.add_schema(name, schema));
                }
            }
        }
        let patterns = constraints.schemas.get("id").into_iter().flatten();
        let patterns: Vec<Regex> =
            patterns.filter_map(|schema| Regex::new(schema["pattern"].as_str()?).ok()).collect();
        constraints.id_patterns.extend(patterns);
        constraints
    }
}

/// A schema and all that it takes in through `$ref` and `allOf`.
fn parts<'a>(definitions: &'a Value, schema: &'a Value, depth: usize) -> Vec<&'a Value> {
    let referred =
        schema["$ref"].as_str().and_then(|target| definitions.pointer(target.strip_prefix('#')?));
    let included = referred
        .into_iter()
        .chain(schema["allOf"].as_array().into_iter().flatten())
        .filter(|_| depth < MAX_REFERENCE_DEPTH);
    std::iter::once(schema)
        .chain(included.flat_map(|part| parts(definitions, part, depth + 1)))
        .collect()
}

/// A selector that depends on anything but the type and the page is taken not to apply.
fn selects(selector: &Value, kind: &str, docname: &str) -> bool {
    selector["properties"].as_object().into_iter().flatten().all(|(name, schema)| {
        let value = match name.as_str() {
            "type" => kind,
            "docname" => docname,
            _ => return false,
        };
        admits(schema, value)
    })
}

fn admits(schema: &Value, value: &str) -> bool {
    schema.get("const").is_none_or(|only| only == value)
        && schema["enum"].as_array().is_none_or(|all| all.iter().any(|one| one == value))
        && schema["pattern"]
            .as_str()
            .is_none_or(|pattern| Regex::new(pattern).is_ok_and(|regex| regex.is_match(value)))
}
