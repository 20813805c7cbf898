//! `reqlens init`

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::{Outcome, ProjectArgs, note, print};
use crate::config::{self, FILE_NAME};
use crate::text::{WorkspacePath, counted};
use crate::workspace::{self, Disk, Role, Snapshot};

pub fn run(project: &ProjectArgs) -> Result<Outcome> {
    let root = project.root(None)?;
    if let Some(existing) = config::config_in(&root) {
        bail!("{} configures this project already, and was left as it is", existing.display());
    }
    let (snapshot, _) = project.load(&[])?;
    let content = config_for(&snapshot);
    workspace::write(
        &root,
        &WorkspacePath::default().join(FILE_NAME).unwrap_or_default(),
        content.as_bytes(),
    )?;
    print(&content)?;
    let found = counted(snapshot.official().count(), "requirement");
    note("note", &format!("wrote {}; found {found}", root.join(FILE_NAME).display()));
    if !snapshot.has_catalogue() {
        note("note", Disk::NO_CATALOGUE_ADVICE);
    }
    Ok(Outcome::Clean)
}

/// What would narrow the check is written as a comment, so that later code is never missed.
fn config_for(snapshot: &Snapshot) -> String {
    let list = |items: BTreeSet<String>| toml::Value::from(Vec::from_iter(items)).to_string();
    let top = |path: &WorkspacePath| {
        path.split_once('/').map_or(path.to_string(), |(folder, _)| format!("{folder}/**"))
    };
    let is_product = |path: &WorkspacePath| {
        path.file_name() != "conf.py"
            && snapshot.source(path).is_some_and(|source| source.role == Role::Product)
    };
    let include = list(
        snapshot.source_paths().into_iter().filter(|path| is_product(path)).map(top).collect(),
    );
    let covering = snapshot.needs().all().filter(|need| need.covers(&snapshot.config().needs));
    let types = list(covering.map(|need| need.kind.to_string()).collect());
    let json = match &snapshot.disk.built {
        Some(built) => format!("json = {}", toml::Value::from(built.name.as_str())),
        None => "# json = \"docs/_build/needs/needs.json\"".to_owned(),
    };
    format!(
        "\
# Every key is optional. `reqlens schema` describes them all.

# Check only these files:
# include = {include}

[needs]
{json}
# Let only these types cover code:
# types = {types}

[draft]
# A stub follows the needs around it. These override what it learns:
# id = \"REQ_{{NAME}}_{{nnn}}\"
# file = \"docs/requirements.rst\"

[rules]
# `reqlens explain` lists the rules.
# missing-spec-tag = \"warning\"
"
    )
}
