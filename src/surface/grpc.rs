//! The `grpc-service` layer: the RPCs in `.proto` files and in generated Python stubs.

use std::sync::LazyLock;

use regex::Regex;

use super::Item;
use crate::syntax::python;
use crate::text::{Location, WorkspacePath};

pub fn read(path: &WorkspacePath, text: &str) -> Vec<Item> {
    // Comments and strings are matched so that nothing in them is.
    static PROTO: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"//[^\r\n]*|(?s:/\*.*?(?:\*/|\z))|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|(?-u:\b)service\s+([0-9A-Za-z_]+)|(?-u:\b)rpc\s+([0-9A-Za-z_]+)\s*\("#).expect("valid pattern")
    });
    static STUB: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)class\s+(\w+)Stub\b|self\.(\w+)\s*=\s*channel\.(?:unary|stream)_")
            .expect("valid pattern")
    });
    let blanked = (path.extension() == "py").then(|| python::blanked(text));
    let pattern = if blanked.is_some() { &STUB } else { &PROTO };
    let (mut service, mut items) = (None, Vec::new());
    for found in pattern.captures_iter(blanked.as_deref().unwrap_or(text)) {
        service = found.get(1).or(service);
        items.extend(found.get(2).map(|name| Item {
            services: service.iter().map(|it| it.as_str().to_owned()).collect(),
            ..Item::new(name.as_str(), Location { path: path.clone(), range: name.range().into() })
        }));
    }
    items
}
