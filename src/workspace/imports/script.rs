//! Which of the project's files an import in TypeScript or JavaScript means.

use crate::text::WorkspacePath;

/// In the order in which the compiler tries them.
const EXTENSIONS: [&str; 13] = [
    "ts", "tsx", "mts", "cts", "d.ts", "d.mts", "d.cts", "js", "jsx", "mjs", "cjs", "vue", "svelte",
];

/// The script that an import of `path` means, among those for which `exists` holds. An import of
/// `a.js` can mean `a.ts`, and one of a folder its index.
pub fn source_of(path: &WorkspacePath, exists: impl Fn(&str) -> bool) -> Option<WorkspacePath> {
    let is_compiled = matches!(path.extension(), "js" | "jsx" | "mjs" | "cjs");
    let stem = without_extension(path);
    if !is_compiled && stem.len() < path.len() && exists(path) {
        return Some(path.clone());
    }
    let files = EXTENSIONS.iter().map(|extension| format!("{stem}.{extension}"));
    let indexes = EXTENSIONS.iter().map(|extension| format!("./{path}/index.{extension}"));
    files
        .chain(indexes)
        .filter_map(|it| WorkspacePath::from_root(&it))
        .find(|candidate| exists(candidate))
}

/// Only a script's extension goes: `auth.error` has none.
pub fn without_extension(path: &str) -> &str {
    let stems = EXTENSIONS.iter().filter_map(|it| path.strip_suffix(it)?.strip_suffix('.'));
    stems.min_by_key(|stem| stem.len()).unwrap_or(path)
}
