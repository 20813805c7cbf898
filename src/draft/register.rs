//! The quick fixes that list a public symbol in the manifest.

use super::Fix;
use crate::files::Change;
use crate::manifest;
use crate::workspace::Snapshot;

const MAX_FEATURES: usize = 3;

/// For an `unregistered-symbol`: its likeliest features, then `supporting_symbols`.
pub fn register(snapshot: &Snapshot, name: &str) -> Vec<Fix> {
    let manifest = manifest::of(snapshot).filter(|it| snapshot.files().stays_inside(&it.path));
    let Some(manifest) = manifest else { return Vec::new() };

    let mut likely = manifest.likely_features(name);
    // A handful can all be shown, evidence or not.
    if likely.len() > MAX_FEATURES {
        likely.retain(|&(_, has_evidence)| has_evidence);
    }
    let features = likely.iter().take(MAX_FEATURES).map(|(feature, _)| Some(&*feature.id));
    let fix = |feature: Option<&str>| {
        let place = feature.unwrap_or("supporting_symbols");
        let mut change = Change::default();
        for edit in manifest.register(name, feature).into_iter().flatten() {
            change.push(&manifest.path, Some(&manifest.text), edit);
        }
        let obstacle = change.files.is_empty().then(|| {
            format!("`{place}` in {} is shared or malformed: add the name by hand", manifest.path)
        });
        let title = format!("Register `{name}` under `{place}`");
        Fix { title, change, obstacle, ..Fix::default() }
    };
    features.chain([None]).map(fix).collect()
}
