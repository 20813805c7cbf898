//! The exemptions as the config file has them now, with their places, and edits to them.

use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;

use super::{Break, Item, Layer};
use crate::config::{self, LayerKind};
use crate::text::{self, Text, TextEdit, TextRange, WorkspacePath};
use crate::workspace::Snapshot;

pub struct Exemptions {
    /// Of the config file; its name alone if it lies outside the root.
    pub path: WorkspacePath,
    /// `None` if it lies outside the root, or is broken as it stands.
    pub text: Option<Arc<Text>>,
    pub all: Vec<Exemption>,
}

pub struct Exemption {
    pub layer: String,
    pub key: String,
    pub reason: String,
    pub key_range: TextRange,
    pub reason_range: TextRange,
    /// From its header or brace to the end of its last value.
    whole: TextRange,
    pub is_used: bool,
}

/// `reqlens.toml`, `pyproject.toml`, and each table on the way to the exemptions.
#[derive(Default, Deserialize)]
struct Table {
    tool: Option<Tool>,
    surface: Option<Box<Table>>,
    allow: Option<Spanned<Vec<Spanned<Written>>>>,
}

#[derive(Deserialize)]
struct Tool {
    reqlens: Option<Box<Table>>,
}

#[derive(Deserialize)]
struct Written {
    layer: Spanned<String>,
    key: Spanned<String>,
    reason: Spanned<String>,
}

fn written(text: &str) -> Option<Option<Spanned<Vec<Spanned<Written>>>>> {
    let top: Table = toml::from_str(text).ok()?;
    let surface = top.tool.and_then(|tool| tool.reqlens?.surface).or(top.surface);
    Some(surface.and_then(|surface| surface.allow))
}

impl Exemptions {
    /// From the file's text, so that a quick fix counts before it is saved, and so that the base
    /// of `additions` has its own.
    pub(super) fn read(snapshot: &Snapshot) -> Self {
        let inside =
            snapshot.config_file().and_then(|file| WorkspacePath::below(snapshot.root(), file));
        let name = snapshot
            .config_file()
            .and_then(|file| file.file_name()?.to_str())
            .unwrap_or(config::FILE_NAME);
        let text = inside
            .as_ref()
            .map(|path| snapshot.text(path).unwrap_or_else(|| Text::new(String::new()).into()));
        let path = inside.or_else(|| WorkspacePath::from_root(name)).unwrap_or_default();
        let Some(found) = text.as_ref().and_then(|text| written(text)) else {
            let stated = |it: &config::Exemption| Exemption::new(&it.layer, &it.key, &it.reason.0);
            return Self {
                path,
                text: None,
                all: snapshot.config().surface.allow.iter().map(stated).collect(),
            };
        };
        let placed = |entry: &Spanned<Written>| {
            let Written { layer, key, reason } = entry.get_ref();
            let end = [layer, key, reason]
                .iter()
                .fold(entry.span().end, |end, it| end.max(it.span().end));
            Exemption {
                key_range: key.span().into(),
                reason_range: reason.span().into(),
                whole: TextRange::new(entry.span().start, end),
                ..Exemption::new(layer.get_ref(), key.get_ref(), reason.get_ref())
            }
        };
        let all = found
            .iter()
            .flat_map(Spanned::get_ref)
            .map(placed)
            .filter(|it| !it.reason.trim().is_empty());
        Self { path, all: all.collect(), text }
    }

    pub(super) fn apply(&mut self, layers: &[Layer], breaks: &mut [Break]) {
        for (index, exemption) in self.all.iter_mut().enumerate() {
            for found in breaks.iter_mut() {
                let layer = &layers[found.item.0];
                if exemption.names(layer, &layer.items[found.item.1]) {
                    found.exemption.get_or_insert(index);
                    exemption.is_used = true;
                }
            }
        }
    }

    /// `None` if the file has no form that can take it.
    pub fn addition(&self, layer: &Layer, item: &Item, reason: &str) -> Option<TextEdit> {
        let text = self.text.as_ref()?;
        let shares_key = layer
            .items
            .iter()
            .any(|other| other.key == item.key && other.symbol() != item.symbol());
        let key = item
            .symbol()
            .filter(|_| layer.kind == LayerKind::GrpcClient && shares_key)
            .unwrap_or(&item.key);
        let fields = [("layer", &*layer.name), ("key", key), ("reason", reason)];
        let fields = fields.map(|(name, value)| format!("{name} = {}", toml::Value::from(value)));
        let newline = text.newline();
        let edit = match written(text)?
            .map(|list| list.span().start)
            .filter(|&at| !text[at..].starts_with("[["))
        {
            Some(list) => {
                TextEdit::insert(list + 1, format!("{newline}  {{ {} }},", fields.join(", ")))
            }
            None => {
                let table = if self.path.file_name() == "pyproject.toml" {
                    "tool.reqlens.surface"
                } else {
                    "surface"
                };
                let end = self
                    .all
                    .last()
                    .map_or(text.len(), |last| text::next_line_start(text, last.whole.end()));
                let open = if text[..end].ends_with(['\n', '\r']) { "" } else { newline };
                TextEdit::insert(
                    end,
                    format!(
                        "{open}{newline}[[{table}.allow]]{newline}{}{newline}",
                        fields.join(newline)
                    ),
                )
            }
        };
        self.checked(edit)
    }

    pub fn removal(&self, exemption: &Exemption) -> Option<TextEdit> {
        let (text, whole) = (self.text.as_ref()?, exemption.whole);
        let range = if whole.of(text).starts_with("[[") {
            let start = text::next_line_start(text, text[..whole.start()].trim_end().len())
                .min(whole.start());
            TextRange::new(start, text::next_line_start(text, whole.end()))
        } else {
            let rest = text[whole.end()..].trim_start().strip_prefix(',');
            TextRange::new(
                text[..whole.start()].trim_end_matches([' ', '\t']).len(),
                rest.map_or(whole.end(), |rest| text.len() - rest.len()),
            )
        };
        self.checked(TextEdit::replace(range, ""))
    }

    fn checked(&self, edit: TextEdit) -> Option<TextEdit> {
        written(&TextEdit::apply_all(std::slice::from_ref(&edit), self.text.as_ref()?))
            .map(|_| edit)
    }
}

impl Exemption {
    fn new(layer: &str, key: &str, reason: &str) -> Self {
        let nowhere = TextRange::default();
        Self {
            layer: layer.into(),
            key: key.into(),
            reason: reason.into(),
            key_range: nowhere,
            reason_range: nowhere,
            whole: nowhere,
            is_used: false,
        }
    }

    /// An RPC call also goes by the name of its method.
    pub fn names(&self, layer: &Layer, item: &Item) -> bool {
        let symbol = item.symbol().filter(|_| layer.kind == LayerKind::GrpcClient);
        // The key of a call that is not known has `**` in it, and must not excuse the others.
        let is_literal = layer.kind == LayerKind::HttpCalls
            && self.key.split_once(' ').is_some_and(|(_, path)| path.starts_with("**"));
        let fits = |key: &str| if is_literal { key == self.key } else { matches(&self.key, key) };
        self.layer == layer.name && (fits(&item.key) || symbol.is_some_and(fits))
    }
}

/// `**` in `pattern` stands for any text.
fn matches(pattern: &str, key: &str) -> bool {
    let Some((head, rest)) = pattern.split_once("**") else { return pattern == key };
    let (middle, tail) = rest.rsplit_once("**").unwrap_or(("", rest));
    let inside = key.strip_prefix(head).and_then(|key| key.strip_suffix(tail));
    inside
        .and_then(|inside| {
            middle
                .split("**")
                .try_fold(inside, |rest, part| Some(&rest[rest.find(part)? + part.len()..]))
        })
        .is_some()
}
