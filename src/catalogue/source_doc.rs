//! The paths in one `source_doc` value.

/// Splits at commas, semicolons, line breaks and spaces. A real path can hold any of those but a
/// line break, so the longest run of words that `exists` wins. Returns slices of `value`.
pub fn paths(value: &str, mut exists: impl FnMut(&str) -> bool) -> Vec<&str> {
    const MAX_WORDS_IN_PATH: usize = 12;
    let mut paths = Vec::new();
    for line in value.split(['\n', '\r']) {
        let words =
            line.split([',', ';', ' ', '\t']).map(|word| word.trim_matches(['"', '\'', '`']));
        let words: Vec<_> = words
            .filter(|word| !matches!(*word, "" | "-"))
            .map(|word| crate::text::TextRange::within(line, word))
            .collect();
        let run = |first: usize, last: usize| &line[words[first].start()..words[last].end()];
        let mut first = 0;
        while first < words.len() {
            let limit = words.len().min(first + MAX_WORDS_IN_PATH);
            let found =
                (first..limit).rfind(|&last| limit == first + 1 || exists(run(first, last)));
            // What does not exist runs up to a file extension or a comma.
            let ends_path = |&last: &usize| {
                run(last, last).contains('.') || !line[words[last].end()..].starts_with(' ')
            };
            let last = found.or_else(|| (first..limit).find(ends_path)).unwrap_or(limit - 1);
            paths.push(run(first, last));
            first = last + 1;
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    #[test]
    fn splits_at_every_separator_but_keeps_real_paths_whole() {
        let paths = |value| {
            super::paths(value, |path| ["a.py", "v1.0 old/b.py", "x, y.py"].contains(&path))
        };
        for value in ["a.py, c.py", "a.py,\n   c.py", "a.py c.py", "a.py;c.py", "\"a.py\", 'c.py'"]
        {
            assert_eq!(paths(value), ["a.py", "c.py"]);
        }
        assert_eq!(paths("v1.0 old/b.py a.py x, y.py"), ["v1.0 old/b.py", "a.py", "x, y.py"]);
        assert_eq!(paths("my dir/gone.py, a.py"), ["my dir/gone.py", "a.py"]);
        assert_eq!(paths(" "), [""; 0]);
    }
}
