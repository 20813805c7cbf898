//! The call hierarchy requests.

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types as lsp;

use super::convert::View;
use super::requests::FileRequest;
use crate::ide;
use crate::ide::hierarchy::{Identity, Node};
use crate::text::TextRange;

pub fn prepare(request: &FileRequest) -> Result<Value> {
    let FileRequest { view, path, .. } = request;
    let items: Vec<_> = ide::hierarchy::nodes_at(&view.snapshot, path, request.offset()?)
        .iter()
        .map(|node| item(view, node))
        .collect();
    Ok(if items.is_empty() { Value::Null } else { items.into() })
}

pub fn incoming(FileRequest { view, params, .. }: &FileRequest) -> Result<Value> {
    let below =
        ide::hierarchy::below(&view.snapshot, &Identity::deserialize(&params["item"]["data"])?);
    let call = |(node, range): &(Node, TextRange)| {
        json!({
            "from": item(view, node),
            "fromRanges": [view.range(&node.location.path, *range)],
        })
    };
    Ok(below.iter().map(call).collect())
}

pub fn outgoing(FileRequest { view, path, params, .. }: &FileRequest) -> Result<Value> {
    let above = ide::hierarchy::above(
        &view.snapshot,
        path,
        &Identity::deserialize(&params["item"]["data"])?,
    );
    Ok(above
        .iter()
        .map(|(node, range)| {
            json!({
                "to": item(view, node),
                "fromRanges": [view.range(path, *range)],
            })
        })
        .collect())
}

fn item(view: &View, node: &Node) -> Value {
    let kind = match &node.identity {
        Identity::Requirement { .. } => lsp::SymbolKind::Interface,
        Identity::Code { symbol } if symbol.is_empty() => lsp::SymbolKind::File,
        Identity::Code { .. } => lsp::SymbolKind::Function,
    };
    let lsp::Location { uri, range } = view.location(&node.location);
    let extent = view.range(&node.location.path, node.extent);
    json!({
        "name": node.name,
        "detail": node.detail,
        "kind": kind,
        "uri": uri,
        "range": extent,
        "selectionRange": range,
        "data": node.identity,
    })
}
