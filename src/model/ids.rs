//! IDs as people write them in prose: alone, in runs, or with a pinned revision.

use std::sync::LazyLock;

use regex::Regex;

/// `FR-001`, `REQ-DASH-001`, `REQ-020-001`, `FR-004a`, `FR-1.1`, `ZRC-016/018`
const ID_PATTERN: &str = r"[A-Z][A-Z0-9]+(?:-[A-Z][A-Z0-9]*)*-[A-Z]?[0-9]+(?:[-./][0-9]+)*[a-z]?";

/// Names of standards and products look like IDs, and are none.
const NOT_PREFIXES: &str =
    "SHA UTF ISO RFC AES RSA CRC IEC IEEE CVE CWE PEP TLS HTTP WCAG ADR GPT GLM COVID";

const LONGEST_RUN: u32 = 50;

/// The IDs of the usual shape in `prose`.
pub fn ids_in(prose: &str) -> impl Iterator<Item = &str> {
    static ID: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(r"(?-u:\b){ID_PATTERN}(?-u:\b)")).expect("valid pattern")
    });
    let is_id = |id: &&str| {
        let (prefix, rest) = id.split_once('-').unwrap_or_default();
        rest.starts_with(char::is_alphabetic)
            || NOT_PREFIXES.split(' ').all(|other| other != prefix)
    };
    ID.find_iter(prose).map(|id| id.as_str()).filter(is_id)
}

/// The further IDs that `after`, the text behind `id`, stands for: `..003` and `/002/003` after
/// `A-001` each give `A-002` and `A-003`. Also returns the length of the text that says so.
pub fn implied_ids(id: &str, after: &str) -> (Vec<String>, usize) {
    let stem = id.trim_end_matches(|c: char| c.is_ascii_digit());
    let width = id.len() - stem.len();
    let Ok(mut last) = id[stem.len()..].parse::<u32>() else { return (Vec::new(), 0) };
    let (mut ids, mut rest) = (Vec::new(), after);
    loop {
        let run = ["...", "..", "…", "–"].iter().find_map(|dots| rest.strip_prefix(dots));
        let Some(next) =
            run.map(|end| end.strip_prefix(stem).unwrap_or(end)).or(rest.strip_prefix('/'))
        else {
            break;
        };
        let digits = next.bytes().take_while(u8::is_ascii_digit).count();
        let Ok(number) = next[..digits].parse::<u32>() else { break };
        let is_plausible = match run {
            Some(_) => number > last && number - last <= LONGEST_RUN,
            None => digits == width,
        };
        if !is_plausible {
            break;
        }
        let first = if run.is_some() { last + 1 } else { number };
        ids.extend((first..=number).map(|number| format!("{stem}{number:0width$}")));
        (last, rest) = (number, &next[digits..]);
    }
    (ids, after.len() - rest.len())
}

/// Splits `ID[version==1]` into the ID and its condition.
pub fn split_pin(written: &str) -> (&str, Option<&str>) {
    match written.split_once('[') {
        Some((id, rest)) if !id.is_empty() => {
            (id.trim_end(), Some(rest.strip_suffix(']').unwrap_or(rest)))
        }
        _ => (written, None),
    }
}
