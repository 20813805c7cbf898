//! Running tree-sitter, incrementally where there is an earlier tree.

use std::cell::RefCell;

use tree_sitter::{InputEdit, Language, Node, Parser, Point, Tree};

/// A tree takes up to 300 bytes a token. Counting first makes the refusal quick, and the same
/// whether or not there is an earlier tree.
const MAX_TOKENS: usize = 2_000_000;

/// Holds a file's last tree. Open files keep theirs; a file on disk uses a new one and drops it.
///
/// The edit is found by comparing the old and the new source, and not taken from the client,
/// because a language may prepare the source before it is parsed.
#[derive(Default)]
pub struct Reparser {
    last: Option<(Vec<u8>, Tree)>,
}

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

impl Reparser {
    pub fn tree(&self) -> Option<&Tree> {
        self.last.as_ref().map(|(_, tree)| tree)
    }

    pub(super) fn parse(&mut self, grammar: &Language, source: &[u8]) -> Result<Tree, String> {
        let old_tree = self.last.take().filter(|(_, tree)| *tree.language() == *grammar).map(
            |(old, mut tree)| {
                tree.edit(&difference(&old, source));
                tree
            },
        );
        let tree = parse(grammar, source, old_tree.as_ref())?;
        self.last = Some((source.to_vec(), tree.clone()));
        Ok(tree)
    }
}

pub(super) fn parse(grammar: &Language, source: &[u8], old: Option<&Tree>) -> Result<Tree, String> {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii();
    let is_token =
        |pair: &&[u8]| !(pair[1].is_ascii_whitespace() || is_word(pair[0]) && is_word(pair[1]));
    if source.len() > MAX_TOKENS && source.windows(2).filter(is_token).count() > MAX_TOKENS {
        return Err(format!("it is too large to parse, with over {MAX_TOKENS} words and signs"));
    }
    PARSER.with_borrow_mut(|parser| {
        // Setting the language also resets the parser.
        parser.set_language(grammar).map_err(|error| error.to_string())?;
        parser.parse(source, old).ok_or_else(|| "the parser gave up".to_owned())
    })
}

pub(super) fn named_children<'tree>(node: Node<'tree>) -> impl Iterator<Item = Node<'tree>> {
    let mut cursor = node.walk();
    let mut more = cursor.goto_first_child();
    let children = std::iter::from_fn(move || {
        let child = more.then(|| cursor.node())?;
        more = cursor.goto_next_sibling();
        Some(child)
    });
    children.filter(|child| child.is_named())
}

/// Visits `node` and what is below it in source order, without recursion. `enter` says whether
/// to go into a node.
pub(super) fn walk<'tree>(node: Node<'tree>, mut enter: impl FnMut(Node<'tree>) -> bool) {
    let mut cursor = node.walk();
    loop {
        if enter(cursor.node()) && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}

fn difference(old: &[u8], new: &[u8]) -> InputEdit {
    let prefix = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let tails = old[prefix..].iter().rev().zip(new[prefix..].iter().rev());
    let suffix = tails.take_while(|(a, b)| a == b).count();
    let (old_end, new_end) = (old.len() - suffix, new.len() - suffix);
    InputEdit {
        start_byte: prefix,
        old_end_byte: old_end,
        new_end_byte: new_end,
        start_position: end_point(&old[..prefix]),
        old_end_position: end_point(&old[..old_end]),
        new_end_position: end_point(&new[..new_end]),
    }
}

fn end_point(source: &[u8]) -> Point {
    let line_start = memchr::memrchr(b'\n', source).map_or(0, |at| at + 1);
    Point::new(memchr::memchr_iter(b'\n', source).count(), source.len() - line_start)
}
