//! The floor that a cold `check` is measured against: reads each Python file that is named in the
//! file `$1` and parses it with tree-sitter, on all cores.

use rayon::prelude::*;

fn main() -> std::io::Result<()> {
    let list = std::fs::read_to_string(std::env::args().nth(1).unwrap_or_default())?;
    let parser = || {
        let mut parser = tree_sitter::Parser::new();
        parser.set_language(&tree_sitter_python::LANGUAGE.into()).expect("a matching grammar");
        parser
    };
    list.par_lines().try_for_each_init(parser, |parser, path| {
        parser.parse(std::fs::read(path)?, None).map(drop).ok_or(std::io::Error::other("no tree"))
    })
}
