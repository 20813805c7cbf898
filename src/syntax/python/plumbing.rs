//! Which functions only pass things along, and so need no tag.

use tree_sitter::Node;

use crate::syntax::Plumbing;
use crate::syntax::parser::walk;

/// A property with more statements than this does more than give access.
const MAX_ACCESSOR_STATEMENTS: usize = 3;

/// `body` is without the docstring.
pub fn classify<'tree>(
    code: &str,
    name: &str,
    decorators: &[&str],
    mut body: impl Iterator<Item = Node<'tree>>,
) -> Option<Plumbing> {
    let decorated = |names: &[&str]| {
        let last_name = |decorator: &str| {
            decorator
                .split('(')
                .next()?
                .rsplit(['.', '@'])
                .next()
                .map(|name| names.contains(&name.trim()))
        };
        decorators.iter().any(|decorator| last_name(decorator) == Some(true))
    };
    if decorated(&["overload"]) {
        return Some(Plumbing::Overload);
    }
    if decorated(&[
        "abstractmethod",
        "abstractproperty",
        "abstractclassmethod",
        "abstractstaticmethod",
    ]) {
        return Some(Plumbing::Abstract);
    }
    if name == "__init__" {
        let only_assigns = body.all(|statement| {
            is_setup(code, statement)
                || lone_statement(code, statement).is_some_and(|kind| kind != Plumbing::Delegation)
        });
        return only_assigns.then_some(Plumbing::AssigningConstructor);
    }
    if name.starts_with("__") && name.ends_with("__") {
        return Some(Plumbing::MagicMethod);
    }
    let statements: Vec<Node> = body.take(MAX_ACCESSOR_STATEMENTS + 1).collect();
    let is_property = decorated(&["property", "cached_property", "setter", "getter", "deleter"]);
    match statements[..] {
        [] => Some(Plumbing::Empty),
        _ if is_property && statements.len() <= MAX_ACCESSOR_STATEMENTS => Some(Plumbing::Accessor),
        [only] => lone_statement(code, only),
        _ => None,
    }
}

/// An assignment, or a call of a base class's constructor.
fn is_setup(code: &str, statement: Node) -> bool {
    let expression = expression(statement);
    let called = expression.child_by_field_name("function");
    expression.kind() == "assignment"
        || called.is_some_and(|function| code[function.byte_range()].ends_with(".__init__"))
}

fn lone_statement(code: &str, statement: Node) -> Option<Plumbing> {
    let value = expression(statement);
    let field = |name| value.child_by_field_name(name);
    match value.kind() {
        "pass_statement" | "return_statement" | "ellipsis" | "none" => Some(Plumbing::Empty),
        "raise_statement" => {
            code[value.byte_range()].contains("NotImplementedError").then_some(Plumbing::Abstract)
        }
        "attribute" if is_dotted_name(value) => Some(Plumbing::Accessor),
        "assignment" if field("left")?.kind() == "attribute" && is_dotted_name(field("right")?) => {
            Some(Plumbing::Accessor)
        }
        "call" if !computes(value) => Some(Plumbing::Delegation),
        _ => None,
    }
}

/// What a statement evaluates or returns, or else the statement itself.
fn expression(statement: Node) -> Node {
    let mut node = statement;
    while matches!(
        node.kind(),
        "expression_statement"
            | "return_statement"
            | "await"
            | "yield"
            | "parenthesized_expression"
    ) {
        match node.named_child(0) {
            Some(inner) => node = inner,
            None => break,
        }
    }
    node
}

fn is_dotted_name(node: Node) -> bool {
    let innermost =
        std::iter::successors(Some(node), |node| node.child_by_field_name("object")).last();
    innermost.is_some_and(|node| node.kind() == "identifier")
}

fn computes(call: Node) -> bool {
    let mut found = false;
    walk(call, |node| {
        let kind = node.kind();
        found |= kind.ends_with("_operator")
            || matches!(kind, "for_in_clause" | "lambda" | "conditional_expression");
        !found
    });
    found
}
