//! The needs of a needs.json, read straight into the model. The many fields that do not matter are
//! never stored.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::catalogue::{Link, Place, Requirement, is_test_type};

pub struct Needs(pub Vec<Arc<Requirement>>);

impl<'de> Deserialize<'de> for Needs {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Reader::default())
    }
}

/// Shares the strings that many needs repeat.
#[derive(Default)]
struct Reader {
    shared: FxHashSet<Arc<str>>,
    test_types: FxHashMap<Arc<str>, bool>,
}

impl Reader {
    fn share(&mut self, string: &str) -> Arc<str> {
        self.shared.get(string).cloned().unwrap_or_else(|| {
            let string = Arc::<str>::from(string);
            self.shared.insert(string.clone());
            string
        })
    }

    fn is_test_type(&mut self, name: &str) -> bool {
        let name = self.share(name);
        *self.test_types.entry(name).or_insert_with_key(|name| is_test_type(name))
    }
}

impl<'de> Visitor<'de> for Reader {
    type Value = Needs;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("needs by their IDs")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Needs, A::Error> {
        let mut needs = Vec::new();
        while let Some(Key(id)) = map.next_key()? {
            needs.push(map.next_value_seed(Need { reader: &mut self, id: &id })?);
        }
        Ok(Needs(needs))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Needs, A::Error> {
        let mut needs = Vec::new();
        while let Some(need) = list.next_element_seed(Need { reader: &mut self, id: "" })? {
            needs.push(need);
        }
        Ok(Needs(needs))
    }
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

struct Need<'a> {
    reader: &'a mut Reader,
    id: &'a str,
}

impl<'de> serde::de::DeserializeSeed<'de> for Need<'_> {
    type Value = Arc<Requirement>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Need<'_> {
    type Value = Arc<Requirement>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a need, which is an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let Self { reader, id } = self;
        let mut need = Requirement {
            id: id.into(),
            kind: reader.share(""),
            status: reader.share(""),
            ..Requirement::default()
        };
        let (mut docname, mut doctype, mut url, mut line) =
            (Cow::from(""), Cow::from(""), Cow::from(""), 0);
        let mut links = Vec::new();
        while let Some(Key(key)) = map.next_key()? {
            let value = map.next_value::<&RawValue>()?.get();
            if matches!(value, "null" | "\"\"" | "[]" | "{}" | "false") {
                continue;
            }
            match &*key {
                "id" if need.id.is_empty() => need.id = string(value).into(),
                "type" | "type_name" => {
                    let name = string(value);
                    need.is_test_case |= reader.is_test_type(&name);
                    if key == "type" {
                        need.kind = reader.share(&name);
                    }
                }
                "full_title" => need.title = string(value).into(),
                "title" if need.title.is_empty() => need.title = string(value).into(),
                "content" => need.text = string(value).into(),
                "description" | "body" if need.text.is_empty() => need.text = string(value).into(),
                "status" => need.status = reader.share(&string(value)),
                "source_doc" if value.starts_with('[') => need.source_doc = strings(value),
                "source_doc" => need.source_doc = [string(value).into()].into(),
                "is_external" => need.is_external = value == "true",
                "is_modified" => need.is_modified = value == "true",
                "docname" => docname = string(value),
                "doctype" => doctype = string(value),
                "external_url" => url = string(value),
                "lineno" => line = value.parse().unwrap_or_default(),
                "parts" => {
                    let parts = serde_json::from_str::<FxHashMap<Box<str>, IgnoredAny>>(value);
                    need.parts = parts.unwrap_or_default().into_keys().collect();
                }
                "tags" | "sections" | "constraints" | "parent_needs" => {}
                name if value.starts_with('[') && !name.ends_with("_back") => {
                    links.push(Link { kind: reader.share(name), targets: strings(value) });
                }
                _ => {}
            }
        }
        links.retain(|link| !link.targets.is_empty());
        need.links = links.into();
        if need.is_external && !url.is_empty() {
            need.place = Place::Url(url.into());
        } else if !need.is_external && !docname.is_empty() {
            need.place = Place::Built {
                docname: reader.share(&docname),
                doctype: reader.share(&doctype),
                line,
            };
        }
        Ok(Arc::new(need))
    }
}

/// A JSON string's content, and any other value as it is written.
fn string(json: &str) -> Cow<'_, str> {
    match json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(plain) if !plain.contains('\\') => plain.into(),
        Some(escaped) => serde_json::from_str::<String>(json).map_or(escaped.into(), Cow::from),
        None => json.into(),
    }
}

fn strings(json: &str) -> Box<[Box<str>]> {
    let items = serde_json::from_str::<Vec<&RawValue>>(json).unwrap_or_default();
    items
        .iter()
        .map(|item| item.get())
        .filter(|item| item.starts_with('"'))
        .map(|item| string(item).into())
        .collect()
}
