//! The values that a module assigns literally, read without running it.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};
use tree_sitter::Node;

use super::lexer;
use crate::syntax::parser::{self, named_children};

const MAX_DEPTH: usize = 32;
/// Each use of a name copies its value, so a few lines could otherwise fill the memory.
const MAX_COPIES: usize = 16;

/// The module's top-level names. Whatever is computed, whole or in part, is `null` in that place.
pub fn assignments(text: &str) -> Map<String, Value> {
    let mut module = Module { text, names: Map::new(), copies: 0 };
    let tree = lexer::lex(text).and_then(|lexed| {
        let mut source = lexed.code.into_bytes();
        lexed
            .lines
            .iter()
            .filter(|line| line.broken)
            .for_each(|line| source[line.range.bytes()].fill(b' '));
        parser::parse(&super::grammar(), &source, None)
    });
    if let Ok(tree) = tree {
        for statement in named_children(tree.root_node()) {
            match statement.kind() {
                "expression_statement" => {
                    _ = statement.named_child(0).and_then(|it| module.run(it))
                }
                "comment" | "class_definition" => {}
                _ => module.doubt_changes_in(statement),
            }
        }
    }
    module.names
}

struct Module<'a> {
    text: &'a str,
    names: Map<String, Value>,
    copies: usize,
}

impl<'a> Module<'a> {
    fn source(&self, node: Node) -> &'a str {
        &self.text[node.byte_range()]
    }

    /// A list that a branch, a loop or a function adds to has items that cannot be known.
    fn doubt_changes_in(&mut self, block: Node) {
        static CHANGE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(\w+)(?:\.(?:append|extend|insert|remove)\(|\s*\+=)")
                .expect("valid pattern")
        });
        for change in CHANGE.captures_iter(self.source(block)) {
            if let Some(Value::Array(items)) = self.names.get_mut(&change[1]) {
                items.push(Value::Null);
            }
        }
    }

    fn run(&mut self, expression: Node) -> Option<()> {
        let field = |name| expression.child_by_field_name(name);
        let (name, value) = match expression.kind() {
            "assignment" => {
                let (target, value) = (field("left")?, self.value(field("right")?, 0));
                let Some(key) = target.child_by_field_name("subscript") else {
                    self.names.insert(self.source(target).to_owned(), value);
                    return Some(());
                };
                let entry = (self.value(key, 0).as_str()?.to_owned(), value);
                (self.source(target.child_by_field_name("value")?), Value::from_iter([entry]))
            }
            "augmented_assignment" => (self.source(field("left")?), self.value(field("right")?, 0)),
            "call" => {
                let (name, method) = self.source(field("function")?).split_once('.')?;
                let argument = self.value(field("arguments")?.named_child(0)?, 0);
                match method {
                    "append" | "add" => (name, Value::Array(vec![argument])),
                    "extend" | "update" => (name, argument),
                    _ => return None,
                }
            }
            _ => return None,
        };
        let slot = self.names.get_mut(name)?;
        *slot = joined(slot.take(), value);
        Some(())
    }

    fn value(&mut self, node: Node, depth: usize) -> Value {
        if depth > MAX_DEPTH {
            return Value::Null;
        }
        let source = self.source(node);
        match node.kind() {
            "true" => true.into(),
            "false" => false.into(),
            "integer" => source.parse::<u64>().ok().into(),
            "string" => string(source).into(),
            "identifier" if self.copies < MAX_COPIES && self.names.contains_key(source) => {
                self.copies += usize::from(!self.names[source].is_string());
                self.names[source].clone()
            }
            "binary_operator"
                if node
                    .child_by_field_name("operator")
                    .is_none_or(|sign| !matches!(sign.kind(), "+" | "|")) =>
            {
                Value::Null
            }
            "concatenated_string" | "parenthesized_expression" | "binary_operator" => {
                named_children(node)
                    .map(|child| self.value(child, depth + 1))
                    .reduce(joined)
                    .unwrap_or_default()
            }
            "list" | "tuple" | "set" => {
                named_children(node).map(|child| self.value(child, depth + 1)).collect()
            }
            "dictionary" => self.entries(node, depth),
            "call" if source.starts_with("dict(") => node
                .child_by_field_name("arguments")
                .map(|arguments| self.entries(arguments, depth))
                .unwrap_or_default(),
            _ => Value::Null,
        }
    }

    fn entries(&mut self, node: Node, depth: usize) -> Value {
        let mut entry = |child: Node| {
            let key = match child.child_by_field_name("name") {
                Some(name) => self.source(name).to_owned(),
                None => {
                    self.value(child.child_by_field_name("key")?, depth + 1).as_str()?.to_owned()
                }
            };
            Some((key, self.value(child.child_by_field_name("value")?, depth + 1)))
        };
        named_children(node).filter_map(&mut entry).collect()
    }
}

fn joined(left: Value, right: Value) -> Value {
    match (left, right) {
        (Value::String(left), Value::String(right)) if left.len() < 4096 => (left + &right).into(),
        (Value::Array(left), Value::Array(right)) => [left, right].concat().into(),
        (Value::Array(known), _) | (_, Value::Array(known)) => {
            [known, vec![Value::Null]].concat().into()
        }
        (Value::Object(left), Value::Object(right)) => left.into_iter().chain(right).collect(),
        _ => Value::Null,
    }
}

fn string(source: &str) -> Option<String> {
    let (prefix, quoted) = source.split_at(source.find(['"', '\''])?);
    let quotes = if quoted.len() >= 6 && (quoted.starts_with("\"\"\"") || quoted.starts_with("'''"))
    {
        3
    } else {
        1
    };
    let content = quoted.get(quotes..quoted.len() - quotes)?;
    match prefix {
        "r" | "R" => Some(content.to_owned()),
        "" | "u" | "U" => {
            let unescape =
                |part: &str| part.replace("\\\"", "\"").replace("\\'", "'").replace("\\n", "\n");
            Some(content.split("\\\\").map(unescape).collect::<Vec<_>>().join("\\"))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn reads_literals_and_marks_the_rest() {
        let source = r#"
kind = "req"
types = [dict(directive=kind, prefix='R' "_"), {"directive": "x", "title": title()}]  # why
types += [other]
regex: str = r"^\w+" + "\\d"
fields = {}
fields["source_doc"] = {"nullable": True}
version = f"{major}"
"#;
        let expected = json!({
            "kind": "req",
            "types": [{"directive": "req", "prefix": "R_"}, {"directive": "x", "title": null}, null],
            "regex": "^\\w+\\d",
            "fields": {"source_doc": {"nullable": true}},
            "version": null,
        });
        assert_eq!(json!(super::assignments(source)), expected);
    }
}
