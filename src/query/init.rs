//! `init`: a config from what the project holds.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::{Answer, Project};
use crate::config;
use crate::files::Tree;
use crate::text::{WorkspacePath, counted};
use crate::trace::Graph;
use crate::workspace::{self, Role, Snapshot};

/// Writes the config, and returns its text.
pub fn run(project: &Project) -> Result<Answer<String>> {
    let (root, lock) = (project.root(None)?, project.lock(None)?);
    if let Some(existing) = workspace::config_in(&Tree::Disk, &root) {
        bail!("{} configures this project already, and was left as it is", existing.display());
    }
    let (snapshot, _) = project.load(&[])?;
    let content = config_for(&snapshot);
    lock.replace(&[(
        WorkspacePath::from_root(config::FILE_NAME).unwrap_or_default(),
        content.clone(),
    )])?;
    let found = counted(Graph::of(&snapshot).rows().len(), "requirement");
    let mut notes =
        vec![format!("wrote {}; found {found}", root.join(config::FILE_NAME).display())];
    notes.extend(super::require_catalogue(&snapshot).err().map(|problem| problem.to_string()));
    Ok(Answer { data: content, notes })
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
    let covering = Graph::of(snapshot).rows().iter().filter(|need| need.scope.spec().is_none());
    let types = list(covering.map(|need| need.kind.to_string()).collect());
    let json = match snapshot.library().build_name() {
        Some(built) => format!("json = {}", toml::Value::from(built)),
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
