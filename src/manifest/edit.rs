//! Adds a name to the manifest in the layout that it already has, and touches nothing else.

use std::sync::Arc;

use super::Manifest;
use crate::text::yaml::{Node, Value};
use crate::text::{Text, TextEdit, TextRange, indentation, line_end, line_start};

impl Manifest {
    /// Sorted edits that list `name` under the `symbols` of a feature, or else in the top-level
    /// `supporting_symbols`. `None` if the layout allows no safe edit, as behind an alias.
    pub fn register(&self, name: &str, feature: Option<&str>) -> Option<Vec<TextEdit>> {
        let root = self.root.as_ref()?;
        let editor = Editor::new(&self.text, root, name);
        let edits = match feature {
            Some(id) => editor.add_to_feature(&root.pair("features")?.1, id)?,
            None => editor.add_to_map(root, "supporting_symbols")?,
        };
        // YAML has more layouts than the editor knows, so the result is read back.
        let after = Arc::new(Text::new(TextEdit::apply_all(&edits, &self.text)));
        let after = Self::parse(self.path.clone(), after);
        let mut added = after.entries.iter().filter(|entry| entry.name == name);
        let is_sound = after.entries.len() == self.entries.len() + 1
            && after.faults.len() <= self.faults.len()
            && added.any(|entry| entry.feature.map(|at| &*after.features[at].id) == feature);
        is_sound.then_some(edits)
    }
}

struct Editor<'a> {
    text: &'a Text,
    /// The name as YAML.
    item: String,
    /// How far the file indents a mapping, and a list's dashes, below their key.
    step: usize,
    dash_step: usize,
}

impl<'a> Editor<'a> {
    fn new(text: &'a Text, root: &Node, name: &str) -> Self {
        let step_to = |key: &Node, child: &Node| {
            margin(text, child).len().checked_sub(margin(text, key).len())
        };
        let features = root.pair("features").filter(|(_, map)| !map.is_flow);
        let step = features.and_then(|(key, map)| step_to(key, &map.pairs().first()?.0));
        let step = step.filter(|&step| step > 0).unwrap_or(2);
        let bodies = features.into_iter().flat_map(|(_, map)| map.pairs()).map(|(_, body)| body);
        let mut fields = bodies.chain([root]).flat_map(Node::pairs);
        let dash_step = fields.find_map(|(key, list)| match &list.value {
            Value::List(items) if !list.is_flow && !list.is_alias => step_to(key, items.first()?),
            _ => None,
        });
        Self { text, item: as_yaml(name), step, dash_step: dash_step.unwrap_or(step) }
    }

    fn add_to_feature(&self, features: &Node, id: &str) -> Option<Vec<TextEdit>> {
        let (key, body) = features.pair(id)?;
        if body.as_str().is_none() {
            return self.add_to_map(body, "symbols");
        }
        let (status, item) = (body.range.of(self.text), &self.item);
        if features.is_flow {
            let body_text = format!("{{status: {status}, symbols: [{item}]}}");
            return Some(vec![TextEdit::replace(body.range, body_text)]);
        }
        let margin = format!("{}{}", margin(self.text, key), " ".repeat(self.step));
        let lines = [format!("{margin}status: {status}"), self.new_list(&margin, "symbols")];
        let old_status = if self.starts_line(body) {
            TextRange::new(line_start(self.text, body.range.start()), body.range.end())
        } else {
            let colon_end = self.text[..body.range.start()].trim_end().len();
            let removal = TextEdit::replace(TextRange::new(colon_end, body.range.end()), "");
            return Some(vec![removal, self.below(body, &lines.join(self.text.newline()))]);
        };
        Some(vec![TextEdit::replace(old_status, &*lines[0]), self.below(body, &lines[1])])
    }

    fn add_to_map(&self, map: &Node, list: &str) -> Option<Vec<TextEdit>> {
        let item = &self.item;
        let (last_key, last_value) = map.pairs().last().filter(|_| !map.is_alias)?;
        let Some((key, value)) = map.pair(list) else {
            return Some(vec![if map.is_flow {
                TextEdit::insert(last_value.range.end(), format!(", {list}: [{item}]"))
            } else {
                self.below(map, &self.new_list(margin(self.text, last_key), list))
            }]);
        };
        Some(match &value.value {
            _ if value.is_alias => return None,
            Value::List(items) => match items.last() {
                None => vec![TextEdit::insert(value.range.start() + 1, item)],
                Some(last) if value.is_flow => self.add_to_brackets(value, last),
                Some(last) => {
                    vec![self.below(last, &format!("{}- {item}", margin(self.text, last)))]
                }
            },
            Value::Null if value.range.is_empty() => {
                vec![self.below(key, &self.dashed(margin(self.text, key)))]
            }
            Value::Null => vec![TextEdit::replace(value.range, format!("[{item}]"))],
            _ => return None,
        })
    }

    fn add_to_brackets(&self, list: &Node, last: &Node) -> Vec<TextEdit> {
        let (end, item) = (last.range.end(), &self.item);
        let closes_below = list.range.end() > line_end(self.text, end);
        if !closes_below || !self.starts_line(last) {
            return vec![TextEdit::insert(end, format!(", {item}"))];
        }
        let line = format!("{}{item}", margin(self.text, last));
        if self.text[end..].trim_start_matches([' ', '\t']).starts_with(',') {
            vec![self.below(last, &format!("{line},"))]
        } else {
            vec![TextEdit::insert(end, ","), self.below(last, &line)]
        }
    }

    fn new_list(&self, margin: &str, key: &str) -> String {
        format!("{margin}{key}:{}{}", self.text.newline(), self.dashed(margin))
    }

    fn dashed(&self, key_margin: &str) -> String {
        format!("{key_margin}{}- {}", " ".repeat(self.dash_step), self.item)
    }

    /// Puts `lines` after the line on which `node` ends, so that a comment there stays with it.
    fn below(&self, node: &Node, lines: &str) -> TextEdit {
        let at = line_end(self.text, node.range.end());
        TextEdit::insert(at, format!("{}{lines}", self.text.newline()))
    }

    fn starts_line(&self, node: &Node) -> bool {
        let start = node.range.start();
        self.text[line_start(self.text, start)..start].trim().is_empty()
    }
}

/// The indentation of the line on which `node` starts.
fn margin<'a>(text: &'a str, node: &Node) -> &'a str {
    indentation(crate::text::line_at(text, node.range.start()).of(text))
}

/// In quotes if any version of YAML could take it for something other than a string.
fn as_yaml(name: &str) -> String {
    const RESERVED: &[&str] = &["null", "true", "false", "yes", "no", "on", "off", "y", "n"];
    let is_plain = name.starts_with(|c: char| c.is_alphabetic() || "_$".contains(c))
        && name.chars().all(|c| c.is_alphanumeric() || "_$./-".contains(c))
        && !RESERVED.contains(&&*name.to_lowercase());
    if is_plain { name.to_owned() } else { format!("'{}'", name.replace('\'', "''")) }
}
