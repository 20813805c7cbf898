//! `reqlens explain`

use anyhow::{Error, Result};

use super::{Outcome, print};
use crate::rules::{RULES, Rule};

#[derive(clap::Args)]
pub struct Args {
    /// The rule's name [default: list them]
    rule: Option<String>,
    /// Print every rule's page
    #[arg(long, conflicts_with = "rule")]
    all: bool,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let line =
        |rule: &Rule| format!("{rule:24}{:9}{}\n", rule.default_severity().name(), rule.summary());
    print(&match &args.rule {
        Some(name) => Rule::named(name).map_err(Error::msg)?.page(),
        None if args.all => RULES.iter().map(|rule| rule.page()).collect::<Vec<_>>().join("\n"),
        None => RULES.iter().map(line).collect(),
    })?;
    Ok(Outcome::Clean)
}
