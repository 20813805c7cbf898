//! What each imported name stands for.

use rustc_hash::FxHashMap;

use super::lexer::{Lexed, leading_name};
use crate::text;

/// Imports anywhere in the file count for all of it.
#[derive(Default)]
pub struct Imports {
    /// A local name and the dotted paths bound to it; a relative one keeps its leading dots.
    pub names: FxHashMap<String, Vec<String>>,
    /// The modules of `from module import *`.
    pub wildcards: Vec<Box<str>>,
}

pub fn read(lexed: &Lexed) -> Imports {
    let mut imports = Imports::default();
    let code = &*lexed.code;
    for at in text::whole_words(code, "import") {
        let before = code[..at].rsplit(['\n', ';', ':']).next().unwrap_or_default().trim();
        let module = before.strip_prefix("from").map(|module| module.replace(' ', ""));
        let list = code[at + "import".len()..].split(['\n', ';']).next().unwrap_or_default();
        for item in list.split([',', '(', ')']) {
            let mut words = item.split_whitespace();
            let (Some(name), alias) = (words.next(), words.nth(1)) else { continue };
            let (local, path) = match (&module, alias) {
                (Some(module), _) if name == "*" => {
                    imports.wildcards.push(module.as_str().into());
                    continue;
                }
                (Some(module), _) => (alias.unwrap_or(name), format!("{module}.{name}")),
                (None, Some(alias)) => (alias, name.to_owned()),
                (None, None) => {
                    let package = leading_name(name).unwrap_or(name);
                    (package, package.to_owned())
                }
            };
            imports.names.entry(local.to_owned()).or_default().push(path);
        }
    }
    imports
}
