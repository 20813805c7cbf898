//! The state of a project in a word and a sentence, for an editor's status line.

use serde::Serialize;

use crate::problem::{Cause, Obstacle};
use crate::text::counted;
use crate::trace::Graph;
use crate::workspace::{MANIFEST, Snapshot};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct State {
    /// `loaded`, `stale`, `broken` or `missing`.
    state: &'static str,
    message: String,
    requirement_count: usize,
    indexing: bool,
    /// The project shows no sign of wanting reqlens.
    quiet: bool,
}

/// `has_pending` says that some finding waits for a build.
pub fn state(snapshot: &Snapshot, has_pending: bool) -> State {
    // The total is that of the saved files, as `check` states it.
    let saved = if snapshot.saved().has_catalogue() { snapshot.saved() } else { snapshot };
    let count = Graph::of(saved).rows().len();
    let source = snapshot.library().build_name().unwrap_or_else(|| "the documents".to_owned());
    let loaded = format!("{} from {source}", counted(count, "requirement"));
    struct Outruns(bool);
    let outruns_its_build =
        || saved.derived_from_library(|| Outruns(saved.library().outruns_its_build())).0;
    let fault = crate::surface::of(snapshot).and_then(|chain| chain.fault.as_ref());
    let (state, message) = match (snapshot.obstacle(), fault) {
        (Some(Obstacle { cause: Cause::MissingInput, problem }), _) => {
            ("missing", problem.to_string())
        }
        (Some(obstacle), _) => ("broken", obstacle.problem.to_string()),
        (_, Some(fault)) => ("broken", fault.as_problem().to_string()),
        _ if !snapshot.has_work() => ("missing", super::no_requirements(snapshot).to_string()),
        _ if !snapshot.has_catalogue() && snapshot.has_chain() => {
            ("loaded", "checking surface coverage".to_owned())
        }
        _ if !snapshot.has_catalogue() => {
            ("loaded", format!("checking the public API against {MANIFEST}"))
        }
        _ if has_pending || outruns_its_build() => {
            ("stale", format!("{loaded}; the documents have changed since, so rebuild the docs"))
        }
        _ => ("loaded", loaded),
    };
    struct Headline(Option<String>);
    let headline = saved
        .is_complete()
        .then(|| saved.derived(|| Headline(super::status::headline(saved))).0.as_ref());
    let fault = snapshot
        .reports()
        .fault
        .as_ref()
        .or(snapshot.reviews().as_ref().err())
        .map(|it| &it.message);
    let message = fault
        .or(headline.flatten())
        .map_or(message.clone(), |headline| format!("{message}. {headline}"));
    State {
        state,
        message,
        requirement_count: count,
        indexing: !snapshot.is_complete() && snapshot.has_work(),
        quiet: !snapshot.has_work() && snapshot.obstacle().is_none(),
    }
}
