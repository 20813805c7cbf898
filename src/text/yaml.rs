//! YAML as a tree that keeps what an edit needs: byte ranges, styles and repeated keys.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Marker, Parser, ScalarStyle, Span};

use super::{Columns, LineColumn, Text, TextRange};

const MAX_DEPTH: usize = 64;

#[derive(Clone)]
pub struct Node {
    /// Ends with its last character, before any comment.
    pub range: TextRange,
    pub value: Value,
    /// It is in brackets or braces.
    pub is_flow: bool,
    /// It is an alias, so its content is written elsewhere.
    pub is_alias: bool,
}

#[derive(Clone)]
pub enum Value {
    Null,
    Scalar(Arc<str>),
    List(Arc<[Node]>),
    Map(Arc<[(Node, Node)]>),
}

/// The one document in `text`, or the place and cause of the first error.
pub fn parse(text: &Text) -> Result<Node, (usize, String)> {
    let events = Parser::new_from_str(text);
    let mut reader = Reader { text, events, anchors: FxHashMap::default(), end: 0 };
    let root = reader.node(0)?;
    if let Some(second) = reader.node(0)? {
        return Err((second.range.start(), "a second document starts here".into()));
    }
    Ok(root.unwrap_or(Node::new(TextRange::default(), Value::Null)))
}

impl Node {
    pub fn new(range: TextRange, value: Value) -> Self {
        Self { range, value, is_flow: false, is_alias: false }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Value::Scalar(text) = &self.value { Some(text) } else { None }
    }

    /// The keys and values that are written in a mapping.
    pub fn pairs(&self) -> &[(Node, Node)] {
        if let Value::Map(pairs) = &self.value { pairs } else { &[] }
    }

    pub fn pair(&self, key: &str) -> Option<&(Node, Node)> {
        self.pairs().iter().find(|(known, _)| known.as_str() == Some(key))
    }

    /// The mappings that a `<<` key merges into this one.
    pub fn merged(&self) -> &[Node] {
        match self.pair("<<") {
            Some((_, Node { value: Value::List(maps), .. })) => maps,
            Some((_, map)) => std::slice::from_ref(map),
            None => &[],
        }
    }
}

struct Reader<'a> {
    text: &'a Text,
    events: Parser<'a, saphyr_parser::StrInput<'a>>,
    anchors: FxHashMap<usize, Node>,
    /// Where the last thing that was read ends.
    end: usize,
}

impl Reader<'_> {
    /// `None` at the end of a collection or of the text.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, (usize, String)> {
        let (event, span) = loop {
            match self.events.next() {
                None => return Ok(None),
                Some(Err(error)) => return Err((self.offset(error.marker()), error.info().into())),
                Some(Ok((
                    Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd,
                    _,
                ))) => {}
                Some(Ok(next)) => break next,
            }
        };
        let start = self.offset(&span.start);
        if depth > MAX_DEPTH {
            return Err((start, "it is nested too deeply".into()));
        }
        let (node, anchor) = match event {
            Event::Scalar(value, style, anchor, _) => (self.scalar(&value, style, span), anchor),
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                let is_list = matches!(event, Event::SequenceStart(..));
                (self.collection(is_list, start, depth)?, anchor)
            }
            Event::Alias(anchor) => {
                let node = self.anchors.get(&anchor);
                let node = node.ok_or((start, "this alias is inside its own anchor".into()))?;
                let range = TextRange::new(start, self.offset(&span.end));
                (Node { range, is_alias: true, ..node.clone() }, 0)
            }
            _ => return Ok(None),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, node.clone());
        }
        self.end = node.range.end();
        Ok(Some(node))
    }

    fn collection(
        &mut self,
        is_list: bool,
        start: usize,
        depth: usize,
    ) -> Result<Node, (usize, String)> {
        let is_flow = self.text[start..].starts_with(if is_list { '[' } else { '{' });
        self.end = start;
        let mut children = Vec::new();
        while let Some(child) = self.node(depth + 1)? {
            children.push(child);
        }
        let end = if is_flow { self.closing_bracket() } else { self.end };
        let value = if is_list {
            Value::List(children.into())
        } else {
            let mut children = children.into_iter();
            Value::Map(std::iter::from_fn(|| children.next().zip(children.next())).collect())
        };
        Ok(Node { is_flow, ..Node::new(TextRange::new(start, end), value) })
    }

    /// The end of the next closing bracket that is not in a comment.
    fn closing_bracket(&self) -> usize {
        let mut at = self.end;
        while let Some(found) = self.text[at..].find([']', '}', '#']) {
            at += found;
            if !self.text[at..].starts_with('#') {
                return at + 1;
            }
            at = crate::text::line_end(self.text, at);
        }
        self.end
    }

    fn scalar(&self, value: &str, style: ScalarStyle, span: Span) -> Node {
        let start = self.offset(&span.start);
        let written = TextRange::new(start, self.offset(&span.end)).of(self.text).trim_end();
        let range = TextRange::new(start, start + quoted_length(written, style));
        if style != ScalarStyle::Plain || !matches!(value, "" | "~" | "null" | "Null" | "NULL") {
            return Node::new(range, Value::Scalar(value.into()));
        }
        // A value that is left out has the place of whatever follows it.
        let is_written = !value.is_empty() && written == value;
        Node::new(if is_written { range } else { TextRange::empty(self.end) }, Value::Null)
    }

    fn offset(&self, marker: &Marker) -> usize {
        let position = LineColumn { line: marker.line().saturating_sub(1), column: marker.col() };
        self.text.offset(position, Columns::Chars)
    }
}

/// The parser's span of a quoted scalar can take in the comment after it.
fn quoted_length(written: &str, style: ScalarStyle) -> usize {
    let (bytes, mut at) = (written.as_bytes(), 1);
    while at < bytes.len() {
        match (style, &bytes[at..]) {
            (ScalarStyle::SingleQuoted, [b'\'', b'\'', ..])
            | (ScalarStyle::DoubleQuoted, [b'\\', ..]) => at += 2,
            (ScalarStyle::SingleQuoted, [b'\'', ..]) | (ScalarStyle::DoubleQuoted, [b'"', ..]) => {
                return at + 1;
            }
            _ => at += 1,
        }
    }
    bytes.len()
}
