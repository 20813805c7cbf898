//! Functions, methods and classes, from the tree.

use tree_sitter::Node;

use super::lexer::Lexed;
use super::plumbing;
use crate::syntax::parser::{named_children, walk};
use crate::syntax::{Comment, Outline, Unit, UnitId, UnitKind};
use crate::text::{self, TextRange};

pub fn collect(text: &str, lexed: &Lexed, module: Node, outline: &mut Outline) {
    outline.comments.extend(docstring(text, module).map(Comment::new));
    let code = &*lexed.code;
    let mut keywords: Vec<usize> =
        text::whole_words(code, "def").chain(text::whole_words(code, "class")).collect();
    keywords.sort_unstable();
    let mut unread = &keywords[..];
    let mut enclosing: Vec<UnitId> = Vec::new();
    let mut decorated: Option<Node> = None;
    walk(module, |node| {
        // Only nodes with a keyword in them are entered, which passes over most of the tree.
        while unread.first().is_some_and(|&at| at < node.start_byte()) {
            unread = &unread[1..];
        }
        if unread.first().is_none_or(|&at| at >= node.end_byte()) {
            return false;
        }
        match node.kind() {
            "decorated_definition" => decorated = Some(node),
            "function_definition" | "class_definition" => {
                let whole = decorated
                    .take()
                    .filter(|outer| outer.end_byte() >= node.end_byte())
                    .unwrap_or(node);
                enclosing.retain(|&id| outline.units[id].range.end() > node.start_byte());
                if let Some(unit) =
                    unit(text, lexed, node, whole, enclosing.last().copied(), outline)
                {
                    outline.comments.extend(unit.doc.map(Comment::new));
                    enclosing.push(outline.units.len());
                    outline.units.push(unit);
                }
            }
            _ => {}
        }
        true
    });
}

fn unit(
    text: &str,
    lexed: &Lexed,
    node: Node,
    whole: Node,
    parent: Option<UnitId>,
    outline: &mut Outline,
) -> Option<Unit> {
    let name_range = TextRange::from(node.child_by_field_name("name")?.byte_range());
    let name = name_range.of(text);
    let body = node.child_by_field_name("body")?;
    let doc = docstring(text, body);
    let outer = parent.map(|id| &outline.units[id]);
    let in_class = outer.is_some_and(|outer| outer.kind == UnitKind::Class);
    let kind = match node.kind() {
        "class_definition" => UnitKind::Class,
        _ if in_class => UnitKind::Method,
        _ => UnitKind::Function,
    };
    let skipped = usize::from(doc.is_some());
    let is_magic = name.starts_with("__") && name.ends_with("__");
    let public =
        (is_magic || !name.starts_with('_')) && outer.is_none_or(|outer| in_class && outer.public);
    let plumbing = (kind != UnitKind::Class).then(|| {
        let decorators = named_children(whole).take_while(|child| child.kind() == "decorator");
        let decorators: Vec<&str> =
            decorators.map(|decorator| &lexed.code[decorator.byte_range()]).collect();
        plumbing::classify(&lexed.code, name, &decorators, named_children(body).skip(skipped))
    });
    let symbol = outer.map_or_else(|| name.to_owned(), |outer| format!("{}.{name}", outer.symbol));
    outline.behavioural = outline.behavioural
        || match kind {
            UnitKind::Class => {
                named_children(body).filter(|&child| is_function(child)).nth(1).is_some()
            }
            _ => body.named_child_count() > 2 + skipped,
        };
    Some(Unit {
        symbol: symbol.into(),
        kind,
        name: name_range,
        range: TextRange::new(whole.start_byte(), end_with_comments(text, lexed, node)),
        doc,
        parent,
        public,
        plumbing: plumbing.flatten(),
    })
}

/// A body takes in the comments after its last statement that are indented as part of it.
fn end_with_comments(text: &str, lexed: &Lexed, node: Node) -> usize {
    let margin = node.start_byte() - text::line_start(text, node.start_byte());
    let last = lexed.line_index(node.end_byte().saturating_sub(1));
    let end = lexed.lines.get(last).map_or(node.end_byte(), |line| line.range.end());
    let next_statement = lexed.lines.get(last + 1).map_or(text.len(), |line| line.range.start());
    let following =
        &lexed.comments[lexed.comments.partition_point(|comment| comment.start() < end)..];
    let is_inside = |comment: &&TextRange| {
        comment.start() < next_statement
            && comment.start() - text::line_start(text, comment.start()) > margin
    };
    following.iter().take_while(is_inside).last().map_or(end, |comment| comment.end())
}

fn is_function(statement: Node) -> bool {
    let definition = statement.child_by_field_name("definition").unwrap_or(statement);
    definition.kind() == "function_definition"
}

/// From its first quote to its last.
fn docstring(text: &str, block: Node) -> Option<TextRange> {
    let statement = block.named_child(0)?;
    let mut value = statement;
    while matches!(value.kind(), "expression_statement" | "parenthesized_expression") {
        value = value
            .named_child(0)
            .filter(|_| value.child_count() != 2 && value.named_child_count() == 1)?;
    }
    let prefix =
        |string: Node| text[string.byte_range()].split(['"', '\'']).next().unwrap_or_default();
    let is_text = |string: Node| !prefix(string).contains(['f', 'F', 'b', 'B', 't', 'T']);
    let is_docstring = match value.kind() {
        "string" => is_text(value),
        "concatenated_string" => named_children(value).all(is_text),
        _ => false,
    };
    is_docstring.then(|| TextRange::new(value.start_byte() + prefix(value).len(), value.end_byte()))
}
