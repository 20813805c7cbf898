//! A Go file's exported names. A member is declared as `Type.Member`.

use tree_sitter::Node;

use super::{Declaration, Exports};
use crate::syntax::braces;
use crate::syntax::parser::{self, named_children, walk};
use crate::text::TextRange;

/// `None` for `package main`, which nothing can import.
pub fn read(text: &str) -> Option<Exports> {
    let tree =
        parser::parse(&tree_sitter_go::LANGUAGE.into(), &braces::parseable(text), None).ok()?;
    let source = |node: Node| TextRange::from(node.byte_range()).of(text);
    let package = named_children(tree.root_node()).find(|node| node.kind() == "package_clause");
    let package = source(package?.named_child(0)?);
    if package == "main" {
        return None;
    }
    let mut exports = Exports { package: package.into(), ..Exports::default() };
    let mut add = |owner: Option<Node>, name: Node, kind| {
        let parts: Vec<_> = owner.into_iter().chain([name]).map(source).collect();
        if parts.iter().all(|part| part.starts_with(char::is_uppercase)) {
            let range = name.byte_range().into();
            exports.declare(&parts.join("."), Declaration { kind, range, ..Default::default() });
        }
    };
    walk(tree.root_node(), |node| {
        let kind = match node.kind() {
            "function_declaration" => "function",
            "method_declaration" => "method",
            "type_spec" | "type_alias" => "type",
            "const_spec" => "constant",
            "var_spec" => "variable",
            other => return other != "block",
        };
        let receiver = node.child_by_field_name("receiver").and_then(type_name);
        for name in names(node) {
            add(receiver, name, kind);
            if kind == "type" {
                members(node).into_iter().for_each(|(member, kind)| add(Some(name), member, kind));
            }
        }
        false
    });
    Some(exports)
}

fn members(spec: Node<'_>) -> Vec<(Node<'_>, &'static str)> {
    let body = spec.child_by_field_name("type").and_then(|shape| match shape.kind() {
        "struct_type" => shape.named_child(0),
        "interface_type" => Some(shape),
        _ => None,
    });
    let mut members = Vec::new();
    for member in body.into_iter().flat_map(named_children) {
        let kind = match member.kind() {
            "field_declaration" => "field",
            "method_elem" => "method",
            _ => continue,
        };
        let mut names = names(member);
        if names.is_empty() {
            // An embedded field is named after its type.
            names.extend(type_name(member));
        }
        members.extend(names.into_iter().map(|name| (name, kind)));
    }
    members
}

fn names(node: Node<'_>) -> Vec<Node<'_>> {
    node.children_by_field_name("name", &mut node.walk()).filter(Node::is_named).collect()
}

/// `T` in `*pkg.T[K]`.
fn type_name(node: Node<'_>) -> Option<Node<'_>> {
    let mut found = None;
    walk(node, |node| {
        found = found.or((node.kind() == "type_identifier").then_some(node));
        found.is_none()
    });
    found
}
