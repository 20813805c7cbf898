//! The members and bases of a class, interface, enum or type alias in a script.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::{Base, Declaration, Member};
use crate::syntax::parser::{named_children, walk};
use crate::text::TextRange;

pub fn read(text: &str, node: Node, declaration: &mut Declaration) {
    if let Some(body) = node.child_by_field_name("body") {
        declaration.members = members(text, body);
    }
    let mut types: Vec<_> = node.child_by_field_name("value").into_iter().collect();
    types.extend(token(node, "extends_type_clause").into_iter().flat_map(named_children));
    if let Some(heritage) = token(node, "class_heritage") {
        // JavaScript's grammar has no clause around the base.
        types.extend(token(heritage, "extends_clause").unwrap_or(heritage).named_child(0));
    }
    let plain = |node| (node, Vec::new(), Vec::new());
    let mut pending: Vec<_> = types.into_iter().rev().map(plain).collect();
    while let Some((node, mut picked, mut omitted)) = pending.pop() {
        let name = source(text, node.child_by_field_name("name").unwrap_or(node));
        let argument = |at| {
            let arguments = named_children(node.child_by_field_name("type_arguments")?);
            arguments.filter(|argument| argument.kind() != "comment").nth(at)
        };
        let name = match node.kind() {
            "intersection_type" | "parenthesized_type" => {
                let parts = named_children(node);
                pending.extend(parts.map(|part| (part, picked.clone(), omitted.clone())));
                continue;
            }
            "object_type" => {
                let filter = Base { name: String::new(), picked, omitted };
                let members = members(text, node).into_iter();
                declaration.members.extend(members.filter(|it| filter.passes_on(&it.name)));
                continue;
            }
            "generic_type"
                if matches!(name, "Omit" | "Pick" | "Partial" | "Required" | "Readonly") =>
            {
                let keys = argument(1).map(|keys| strings(text, keys)).unwrap_or_default();
                match name {
                    "Pick" => picked.push(keys),
                    _ => omitted.extend(keys),
                }
                pending.extend(argument(0).map(|inner| (inner, picked, omitted)));
                continue;
            }
            "generic_type" => name,
            "identifier" | "type_identifier" | "nested_type_identifier" | "member_expression" => {
                source(text, node)
            }
            _ => continue,
        };
        declaration.bases.push(Base { name: name.into(), picked, omitted });
    }
}

fn members(text: &str, body: Node) -> Vec<Member> {
    let mut members: Vec<Member> = Vec::new();
    let mut overloaded = None;
    for node in named_children(body) {
        let is_accessor = token(node, "get").or_else(|| token(node, "set")).is_some();
        let kind = match node.kind() {
            "comment" | "decorator" => continue,
            _ if body.kind() == "enum_body" => "member",
            "method_definition" | "method_signature" | "abstract_method_signature" => {
                if is_accessor { "property" } else { "method" }
            }
            "public_field_definition" | "field_definition" | "property_signature" => "property",
            _ => continue,
        };
        let part = |field| node.child_by_field_name(field);
        let found = member(text, node, part("name").or(part("property")).unwrap_or(node), kind);
        if found.name == "constructor" {
            let parameters = part("parameters").into_iter().flat_map(named_children);
            let is_property = |parameter: &Node| {
                ["accessibility_modifier", "readonly", "override_modifier"]
                    .iter()
                    .any(|modifier| token(*parameter, modifier).is_some())
            };
            members.extend(parameters.filter(is_property).filter_map(|parameter| {
                Some(member(text, parameter, parameter.child_by_field_name("pattern")?, "property"))
            }));
        } else if node.kind() == "method_signature" {
            overloaded = Some(found.name.clone());
            members.push(found);
        } else if overloaded.as_ref() != Some(&found.name) {
            members.push(found);
        }
    }
    members
}

fn member(text: &str, node: Node, name: Node, kind: &'static str) -> Member {
    let written = unquoted(text, name);
    let access = token(node, "accessibility_modifier").map(|modifier| source(text, modifier));
    Member {
        name: written.replace("[Symbol.", "["),
        kind,
        range: name.byte_range().into(),
        hidden: name.kind() == "private_property_identifier"
            || matches!(access, Some("private" | "protected"))
            || is_hidden(text, node),
    }
}

/// Whether the nearest doc comment above takes the node out of the public surface.
pub fn is_hidden(text: &str, node: Node) -> bool {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[\s*]@(?:internal|hidden|ignore|private|protected)(?:[\s*]|$)")
            .expect("valid pattern")
    });
    // Looking for a sibling is slow, and most nodes follow no comment.
    let before = text.get(..node.start_byte()).unwrap_or_default().trim_end();
    let mut line_end = before.bytes().rev().take(200).take_while(|&byte| byte != b'\n');
    if before.ends_with([';', '{', '}']) && !line_end.any(|byte| byte == b'/') {
        return false;
    }
    std::iter::successors(node.prev_named_sibling(), Node::prev_named_sibling)
        .take_while(|above| matches!(above.kind(), "comment" | "decorator"))
        .map(|above| source(text, above))
        .find(|comment| comment.starts_with("/**"))
        .is_some_and(|comment| TAG.is_match(comment))
}

fn strings(text: &str, node: Node) -> Vec<String> {
    let mut strings = Vec::new();
    walk(node, |node| {
        if node.kind() == "string" {
            strings.push(unquoted(text, node).to_owned());
        }
        true
    });
    strings
}

/// The first child of this kind, named or not.
pub fn token<'tree>(node: Node<'tree>, kind: &str) -> Option<Node<'tree>> {
    node.children(&mut node.walk()).find(|child| child.kind() == kind)
}

pub fn source<'a>(text: &'a str, node: Node) -> &'a str {
    TextRange::from(node.byte_range()).of(text)
}

pub fn unquoted<'a>(text: &'a str, node: Node) -> &'a str {
    source(text, node).trim_matches(['"', '\''])
}
