//! The calls in a script that may send a request, and the strings that may be URLs.
//!
//! Which of them do is decided later, from the config and from the other files.

use tree_sitter::{Node, Tree};

use super::scopes::is_function;
use super::templates::{Argument, Evaluator, Template, looks_like_path};
use crate::syntax::parser::named_children;
use crate::text::{TextRange, WorkspacePath};

/// A URL and its options are among the first few arguments.
const MAX_ARGUMENTS: usize = 3;

#[derive(Debug, Default)]
pub struct Requests {
    pub calls: Vec<Call>,
    /// Every string with a `/` in it, each with all that it is joined to.
    pub strings: Vec<(TextRange, Vec<Template>)>,
    /// Those of them that follow a bracket, in a file with a syntax error.
    pub broken: Vec<TextRange>,
    pub constants: Vec<Constant>,
    /// A local name, the module that it comes from, and its name there.
    pub imports: Vec<[String; 3]>,
}

#[derive(Debug)]
pub struct Call {
    /// As it is written: `api.get`.
    pub callee: String,
    pub range: TextRange,
    /// To the end of its last argument.
    pub extent: TextRange,
    pub arguments: Vec<Argument>,
    /// What it is called on, or else what is called.
    pub client: Option<Client>,
    /// The named function around it, whose parameters its templates mean.
    pub function: Option<String>,
    /// Where the strings of its arguments are written.
    pub sources: Vec<TextRange>,
}

#[derive(Debug)]
pub enum Client {
    /// By `axios.create` or its like, with this base URL.
    Made(Vec<Template>),
    /// A name from the top of some file, which may be one or return one.
    Named(String),
}

/// What the top of a file defines: a string, a function that returns one, or an HTTP client.
#[derive(Debug)]
pub struct Constant {
    /// With a dot for a member of an object.
    pub name: String,
    /// For a client, its base URL.
    pub values: Vec<Template>,
    pub is_client: bool,
    pub sources: Vec<TextRange>,
}

impl Requests {
    pub fn parse(path: &WorkspacePath, text: &str, known: Option<&Tree>) -> Result<Self, String> {
        let tree = super::tree(path, text, known).ok_or("the parser gave up")?;
        let mut evaluator = Evaluator::new(text, tree.root_node());
        let mut requests = Self::default();
        for node in std::mem::take(&mut evaluator.scopes.calls) {
            requests.calls.extend(call(&mut evaluator, node));
        }
        let mut covered = 0;
        for node in std::mem::take(&mut evaluator.scopes.strings) {
            if node.start_byte() < covered || !text[node.byte_range()].contains('/') {
                continue;
            }
            let mut templates = evaluator.start(None).templates(node);
            templates.retain(looks_like_path);
            if !templates.is_empty() {
                covered = node.end_byte();
                let is_argument = text[..node.start_byte()].trim_end().ends_with('(');
                requests.broken.extend(
                    (is_argument && tree.root_node().has_error())
                        .then(|| TextRange::from(node.byte_range())),
                );
                requests.strings.push((node.byte_range().into(), templates));
            }
        }
        for (name, values) in evaluator.scopes.top_level() {
            requests.constant(&mut evaluator, name, &values);
        }
        requests.imports =
            named_children(tree.root_node()).flat_map(|node| imports(text, node)).collect();
        Ok(requests)
    }

    fn constant<'a>(&mut self, evaluator: &mut Evaluator<'a>, name: String, values: &[Node<'a>]) {
        let values: Vec<_> = values.iter().map(|&value| evaluator.bare(value)).collect();
        if let [object] = values[..]
            && object.kind() == "object"
        {
            let members =
                evaluator.members(object).into_iter().filter(|_| name.matches('.').count() < 3);
            return members.for_each(|(key, value)| {
                self.constant(evaluator, format!("{name}.{key}"), &[value])
            });
        }
        let function = values.first().copied().filter(|&value| is_function(value));
        let base = values.iter().find_map(|&value| match evaluator.start(None).client(value, 0) {
            Some(Client::Made(base)) => Some(base),
            _ => None,
        });
        let is_client = base.is_some();
        let values =
            base.or_else(|| evaluator.start(function).variable(&values, function.is_none()));
        let sources = std::mem::take(&mut evaluator.sources);
        self.constants.extend(values.map(|values| Constant { name, values, is_client, sources }));
    }
}

fn call<'a>(evaluator: &mut Evaluator<'a>, node: Node<'a>) -> Option<Call> {
    let callee =
        node.child_by_field_name("function").or_else(|| node.child_by_field_name("constructor"))?;
    // The grammar reads `await f<T>(x)` as a call of `await f`.
    let callee = evaluator.bare(callee);
    let name = callee.child_by_field_name("property").unwrap_or(callee);
    let arguments = node.child_by_field_name("arguments").filter(|it| it.kind() == "arguments")?;
    let function = evaluator.scopes.named_function_around(node);
    evaluator.start(function.map(|(_, node)| node));
    let arguments = named_children(arguments).filter(|it| !it.is_extra()).take(MAX_ARGUMENTS);
    let arguments: Vec<_> = arguments.map(|it| evaluator.argument(it)).collect();
    let written =
        evaluator.dotted(callee).or_else(|| Some(format!("?.{}", evaluator.dotted(name)?)))?;
    let start = if written.starts_with('?') { name } else { callee };
    (!arguments.is_empty()).then(|| Call {
        callee: written,
        range: TextRange::new(start.start_byte(), callee.end_byte()),
        extent: TextRange::new(start.start_byte(), node.end_byte()),
        arguments,
        client: evaluator.client(callee.child_by_field_name("object").unwrap_or(callee), 0),
        function: function.map(|(name, _)| name.to_owned()),
        sources: std::mem::take(&mut evaluator.sources),
    })
}

fn imports(text: &str, statement: Node) -> Vec<[String; 3]> {
    let source =
        statement.child_by_field_name("source").filter(|_| statement.kind() == "import_statement");
    let Some(source) = source else { return Vec::new() };
    let module = text[source.byte_range()].trim_matches(['"', '\'']);
    let import =
        |local: Node, name: &str| [&text[local.byte_range()], module, name].map(str::to_owned);
    let mut imports = Vec::new();
    for part in named_children(statement).flat_map(named_children) {
        match part.kind() {
            "identifier" => imports.push(import(part, "default")),
            "namespace_import" => {
                imports.extend(part.named_child(0).map(|local| import(local, "*")))
            }
            _ => imports.extend(named_children(part).filter_map(|specifier| {
                let name = specifier.child_by_field_name("name")?;
                Some(import(
                    specifier.child_by_field_name("alias").unwrap_or(name),
                    &text[name.byte_range()],
                ))
            })),
        }
    }
    imports
}
