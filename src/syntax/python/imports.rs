//! What each imported name stands for.

use rustc_hash::FxHashMap;

use super::lexer::{Lexed, leading_name};
use crate::syntax::Alias;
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

impl Imports {
    /// `from .errors import A as B`, and `B = A` at the top level.
    pub fn aliases(&self, lexed: &Lexed) -> Vec<Alias> {
        let imported = self
            .names
            .iter()
            .flat_map(|(name, paths)| paths.iter().map(move |path| (name.as_str(), path.as_str())));
        let top_level = (0..lexed.lines.len()).filter(|&index| lexed.lines[index].indent == 0);
        let assigned = top_level.filter_map(|index| lexed.line(index).split_once('='));
        let is_class_name =
            |name: &str| leading_name(name) == Some(name) && name.starts_with(char::is_uppercase);
        let pairs = imported
            .chain(assigned)
            .filter_map(|(name, path)| Some((name.trim(), path.rsplit('.').next()?.trim())));
        let pairs = pairs.filter(|&(name, original)| {
            name != original && is_class_name(name) && is_class_name(original)
        });
        pairs
            .map(|(name, original)| Alias { name: name.into(), original: original.into() })
            .collect()
    }
}
