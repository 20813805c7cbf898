//! Recording that a requirement's links were checked against its present text.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::Answer;
use crate::files::Change;
use crate::problem::Problem;
use crate::text::{self, counted};
use crate::workspace::{LOCK_FILE, Snapshot};

/// With no `names`, every requirement is reviewed, and the lines of those that are gone are dropped.
pub fn run(snapshot: &Snapshot, names: &[String]) -> Result<Answer<Change>> {
    super::require_catalogue(snapshot)?;
    let (mut reviews, before) = snapshot.reviews_to_edit()?;
    let all: BTreeMap<_, _> = snapshot.library().wordings().collect();
    let mut chosen = Vec::from_iter(all.keys().filter(|_| names.is_empty()));
    for name in names {
        let fitting: Vec<_> = all
            .iter()
            .filter(|(full, it)| *full == name || *it.id == **name)
            .map(|it| it.0)
            .collect();
        match fitting[..] {
            [only] => chosen.push(only),
            [] => {
                let help = snapshot
                    .library()
                    .nearest_id(name)
                    .filter(|it| it != name)
                    .map(|it| format!("did you mean `{it}`?"));
                bail!(Problem::new(
                    format!("there is no live requirement `{name}`"),
                    help.unwrap_or("`reqlens matrix` lists them".into())
                ))
            }
            _ => bail!(Problem::new(
                format!("several specs define `{name}`"),
                format!("name one of {}", text::listed(fitting, usize::MAX))
            )),
        }
    }
    if names.is_empty() {
        reviews.0.clear();
    }
    let notes = vec![format!(
        "recorded {} as reviewed in {LOCK_FILE}",
        counted(chosen.len(), "requirement")
    )];
    reviews.0.extend(chosen.into_iter().map(|name| (name.clone(), all[name].fingerprint())));
    Ok(Answer { data: reviews.change(before.as_ref()), notes })
}
