//! reqlens shows which code no requirement accounts for. docs/architecture.md maps the modules.

mod api;
mod audit;
mod baseline;
mod catalogue;
mod cli;
mod config;
mod draft;
mod git;
mod ide;
mod lsp;
mod manifest;
mod matrix;
mod report;
mod rules;
mod scan;
mod sphinx;
mod suggest;
mod surface;
mod syntax;
mod text;
mod workspace;

use std::process::ExitCode;

fn main() -> ExitCode {
    cli::run(lsp::serve)
}
