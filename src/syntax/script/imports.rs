//! What a module imports and exports, in ES and in CommonJS form.

use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Node;

use crate::syntax::braces::Thrown;
use crate::syntax::parser::{named_children, walk};
use crate::syntax::{Alias, Origin, RaiseSite};

const BUILTINS: [&str; 10] = [
    "AggregateError",
    "DOMException",
    "Error",
    "EvalError",
    "RangeError",
    "ReferenceError",
    "Response",
    "SyntaxError",
    "TypeError",
    "URIError",
];

#[derive(Default)]
pub struct Bindings<'a> {
    text: &'a str,
    /// Each local name with its module and its name there.
    imports: FxHashMap<&'a str, (&'a str, &'a str)>,
    /// Local names that are exported apart from their declaration.
    exported: FxHashSet<&'a str>,
    /// It is a plain script, whose top level is global.
    all_public: bool,
    /// Each local name of a default import, with its module.
    defaults: Vec<(&'a str, &'a str)>,
    aliases: Vec<Alias>,
}

impl<'a> Bindings<'a> {
    pub fn read(text: &'a str, program: Node<'a>, all_public: bool) -> Self {
        let mut bindings = Self { text, ..Self::default() };
        let mut is_module = false;
        for statement in named_children(program) {
            let source = bindings.source(statement);
            let is_common_js =
                source.starts_with("module.exports") || source.starts_with("exports.");
            is_module |=
                is_common_js || matches!(statement.kind(), "import_statement" | "export_statement");
            match statement.kind() {
                "import_statement" => drop(
                    bindings
                        .import(statement.child_by_field_name("source"), statement.named_child(0)),
                ),
                "export_statement" if statement.child_by_field_name("declaration").is_none() => {
                    bindings.export(statement)
                }
                "expression_statement" if is_common_js => bindings.export(statement),
                "lexical_declaration" | "variable_declaration" => {
                    for declarator in named_children(statement) {
                        let required = declarator
                            .child_by_field_name("value")
                            .filter(|&value| bindings.source(value).starts_with("require("));
                        let module = required
                            .and_then(|call| call.child_by_field_name("arguments")?.named_child(0));
                        is_module |= bindings
                            .import(module, declarator.child_by_field_name("name"))
                            .is_some();
                    }
                }
                _ => {}
            }
        }
        Self { all_public: all_public || !is_module, ..bindings }
    }

    /// Whether a top-level name can be reached from outside, by some other statement than its own.
    pub fn exports(&self, name: &str) -> bool {
        self.all_public || self.exported.contains(name)
    }

    pub fn resolve(
        &self,
        defined: &FxHashSet<Box<str>>,
        thrown: &Thrown,
    ) -> Option<(usize, String, Origin)> {
        let import = self.imports.get(thrown.path[0]);
        let index = thrown.class_index()?;
        let class = import.filter(|_| index == 0).map_or(thrown.path[index], |&(_, name)| name);
        let origin = match import {
            // A relative path, or one of the usual aliases of the source folder.
            Some((module, _))
                if module.starts_with(['.', '/', '~', '#', '$']) || module.starts_with("@/") =>
            {
                Origin::Nearby
            }
            Some(&(module, _)) => Origin::Modules(vec![module.into()]),
            None if index == 0 && BUILTINS.contains(&class) && !defined.contains(class) => {
                Origin::Builtin { wildcards: Vec::new() }
            }
            None => Origin::Nearby,
        };
        Some((index, class.to_owned(), origin))
    }

    /// The names that it exports anew, and those under which it throws a default import.
    pub fn into_aliases(mut self, raises: &[RaiseSite]) -> Vec<Alias> {
        let raised: FxHashSet<&str> = raises.iter().map(|site| &*site.class).collect();
        let thrown = self.defaults.iter().filter(|(local, _)| raised.contains(local));
        self.aliases.extend(thrown.map(|&(local, module)| Alias {
            name: local.into(),
            original: default_export(module),
        }));
        self.aliases
    }

    fn source(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    fn import(&mut self, module: Option<Node>, names: Option<Node>) -> Option<()> {
        let module = self.source(module?).trim_matches(['"', '\'', '`']);
        walk(names?, |node| {
            let field =
                |names: [&str; 2]| names.iter().find_map(|name| node.child_by_field_name(name));
            let (original, local) = match node.kind() {
                "identifier" | "shorthand_property_identifier_pattern" => (node, node),
                "import_specifier" | "pair_pattern" => {
                    let original = field(["name", "key"]).unwrap_or(node);
                    (original, field(["alias", "value"]).unwrap_or(original))
                }
                _ => return true,
            };
            let (original, local) = (self.source(original), self.source(local));
            let is_whole = node.kind() == "identifier";
            if is_whole || original == "default" {
                self.defaults.push((local, module));
            }
            self.imports
                .insert(local, (module, if original == "default" { local } else { original }));
            false
        });
        Some(())
    }

    fn export(&mut self, statement: Node) {
        let module = statement
            .child_by_field_name("source")
            .map(|module| self.source(module).trim_matches(['"', '\'']));
        walk(statement, |node| {
            let source = self.source(node);
            match node.kind() {
                "identifier" | "shorthand_property_identifier" => _ = self.exported.insert(source),
                "export_specifier" => {
                    let names = source.split_once(" as ").map(|(original, name)| Alias {
                        name: name.trim().into(),
                        original: match (original.trim(), module) {
                            ("default", Some(module)) => default_export(module),
                            (original, _) => original.into(),
                        },
                    });
                    self.aliases
                        .extend(names.filter(|alias| alias.name.starts_with(char::is_uppercase)));
                }
                _ => {}
            }
            node.child_by_field_name("body").is_none()
        });
    }
}

/// The class that a module is named after: `AuthError` for `./auth-error.js` or `./AuthError/index`.
fn default_export(module: &str) -> Box<str> {
    let is_filler = |word: &&str| {
        matches!(*word, "" | "index" | "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts")
    };
    let mut names = module.rsplit('/').map(|part| {
        let mut name = String::new();
        for word in part.split(['-', '_', '.']).filter(|word| !is_filler(word)) {
            let mut letters = word.chars();
            name.extend(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters));
        }
        name
    });
    names.find(|name| !name.is_empty()).unwrap_or_default().into()
}
