//! Which functions only pass things along. The grammars name their nodes alike enough for one reading.

use tree_sitter::Node;

use super::Part;
use crate::syntax::Plumbing;
use crate::syntax::parser::{named_children, walk};

const MAX_ACCESSOR_STATEMENTS: usize = 3;

/// Nodes that add nothing to the one inside them.
const WRAPPERS: [&str; 11] = [
    "expression_statement",
    "return_statement",
    "return_expression",
    "await_expression",
    "try_expression",
    "parenthesized_expression",
    "reference_expression",
    "as_expression",
    "non_null_expression",
    "expression_list",
    "co_return_statement",
];
const CALLS: [&str; 7] = [
    "call_expression",
    "method_invocation",
    "function_call_expression",
    "member_call_expression",
    "nullsafe_member_call_expression",
    "scoped_call_expression",
    "explicit_constructor_invocation",
];
const MEMBERS: [&str; 6] = [
    "member_expression",
    "field_access",
    "field_expression",
    "selector_expression",
    "member_access_expression",
    "scoped_property_access_expression",
];
const LOGIC: [&str; 16] = [
    "template_substitution",
    "block",
    "statement_block",
    "class_body",
    "binary_expression",
    "ternary_expression",
    "conditional_expression",
    "if_expression",
    "match_expression",
    "switch_expression",
    "arrow_function",
    "function_expression",
    "anonymous_function",
    "lambda_expression",
    "closure_expression",
    "func_literal",
];

pub fn classify(text: &str, part: Part, is_method: bool, statements: &[Node]) -> Option<Plumbing> {
    let source = |node: Node| text.get(node.byte_range()).unwrap_or_default();
    match (part, statements) {
        (Part::Magic, _) => Some(Plumbing::MagicMethod),
        (Part::Constructor, _)
            if statements.iter().all(|&statement| sets_up(source(statement), value(statement))) =>
        {
            Some(Plumbing::AssigningConstructor)
        }
        (_, []) => Some(Plumbing::Empty),
        (Part::Accessor, _) if statements.len() <= MAX_ACCESSOR_STATEMENTS => {
            Some(Plumbing::Accessor)
        }
        (_, &[only]) if is_itself(source(value(only))) => Some(Plumbing::Empty),
        (_, &[only]) => lone_statement(source(only), value(only), is_method),
        // Returning itself for the next call in a chain adds nothing.
        (_, &[first, last]) if is_itself(source(value(last))) => {
            lone_statement(source(first), value(first), is_method)
        }
        _ => None,
    }
}

/// `getId() { return "catalog"; }`
pub fn is_constant_getter(name: &str, statements: &[Node]) -> bool {
    let is_getter = crate::text::words_of(name)
        .first()
        .is_some_and(|verb| matches!(&**verb, "get" | "is" | "has"));
    is_getter
        && matches!(statements, &[only] if only.kind() == "return_statement" && is_place(only))
}

fn is_itself(source: &str) -> bool {
    matches!(source, "this" | "$this" | "*this" | "self")
}

fn sets_up(source: &str, value: Node) -> bool {
    let calls_base =
        ["super(", "this(", "parent::__construct("].iter().any(|call| source.starts_with(call));
    let builds = matches!(value.kind(), "struct_expression" | "composite_literal")
        || (value.kind() == "unary_expression" && source.starts_with("return &"));
    calls_base || builds || value.kind().starts_with("assignment_")
}

fn lone_statement(source: &str, value: Node, is_method: bool) -> Option<Plumbing> {
    let kind = value.kind();
    let is_stub = ["todo!", "unimplemented!"].iter().any(|stub| source.starts_with(stub))
        || (source.starts_with("throw")
            && ["UnsupportedOperation", "NotImplemented", "ot implemented"]
                .iter()
                .any(|word| source.contains(word)));
    match kind {
        _ if is_stub => Some(Plumbing::Abstract),
        "return_statement" | "null" | "null_literal" | "nil" | "undefined" => Some(Plumbing::Empty),
        // Java and C++ name a field without `this`.
        "identifier" if is_method => Some(Plumbing::Accessor),
        _ if (MEMBERS.contains(&kind) && is_place(value)) || is_store(value) => {
            Some(Plumbing::Accessor)
        }
        _ if CALLS.contains(&kind) && !holds(value, &LOGIC) => Some(Plumbing::Delegation),
        _ => None,
    }
}

/// What a statement evaluates or returns, or else the statement itself.
fn value(statement: Node) -> Node {
    let mut node = statement;
    while WRAPPERS.contains(&node.kind())
        && (node.kind() != "expression_list" || node.named_child_count() == 1)
    {
        let Some(inner) = named_children(node).find(|child| {
            !child.kind().ends_with("comment") && child.kind() != "mutable_specifier"
        }) else {
            break;
        };
        node = inner;
    }
    node
}

fn is_store(node: Node) -> bool {
    let is_plain =
        node.child_by_field_name("operator").is_none_or(|operator| operator.kind() == "=");
    node.kind().starts_with("assignment_") && is_plain && is_place(node)
}

fn is_place(node: Node) -> bool {
    !holds(node, &LOGIC) && !holds(node, &CALLS)
}

fn holds(node: Node, kinds: &[&str]) -> bool {
    let mut found = false;
    walk(node, |inner| {
        found |= kinds.contains(&inner.kind());
        !found
    });
    found
}
