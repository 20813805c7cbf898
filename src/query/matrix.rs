//! `matrix`

use anyhow::{Result, bail};

use super::Answer;
use crate::matrix::Matrix;
use crate::trace::Graph;
use crate::workspace::Snapshot;

pub fn run<'a>(
    snapshot: &'a Snapshot,
    options: &crate::matrix::Options<'a>,
) -> Result<Answer<Matrix<'a>>> {
    super::require_catalogue(snapshot)?;
    let has_code = snapshot.code_files().any(|(_, source)| source.role.is_checked());
    if !has_code && Graph::of(snapshot).files().all(|(_, links)| links.links.is_empty()) {
        bail!(snapshot.no_source("source file"));
    }
    let (matrix, caveats) =
        rayon::join(|| Matrix::new(snapshot, options), || super::status::caveats(snapshot));
    Ok(Answer { data: matrix?, notes: [snapshot.library().notes(), caveats].concat() })
}
