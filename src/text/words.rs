//! Words in prose: finding, counting and correcting them.

pub fn is_identifier_char(c: char) -> bool {
    // Scripts without case set a name against its neighbours with no space between.
    c == '_' || c.is_ascii_digit() || c.is_lowercase() || c.is_uppercase()
}

pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_identifier_char(c)).filter(|word| !word.is_empty())
}

/// The offsets where `word` stands, and not as a part of a longer identifier.
pub fn whole_words<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    memchr::memmem::find_iter(text.as_bytes(), word.as_bytes()).filter(move |&at| {
        !word.is_empty()
            && !text[..at].ends_with(is_identifier_char)
            && !text[at + word.len()..].starts_with(is_identifier_char)
    })
}

/// The candidate that `typed` most likely was meant to be, if any is close.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let tolerance = (typed.len() / 4).clamp(1, 3);
    let letters = |word: &str| {
        let mut counts = [0i16; 32];
        word.bytes().for_each(|byte| counts[usize::from(byte & 31)] += 1);
        counts
    };
    let wanted = letters(&typed);
    candidates
        .into_iter()
        .filter(|candidate| {
            candidate.len().abs_diff(typed.len()) <= tolerance && candidate.len() < 256
        })
        // Each edit changes at most two letter counts, which rules out most of a large catalogue.
        .filter(|candidate| {
            let changed = letters(candidate).into_iter().zip(wanted).map(|(a, b)| a.abs_diff(b));
            usize::from(changed.sum::<u16>()) <= 2 * tolerance
        })
        .map(|candidate| (strsim::osa_distance(&typed, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min()
        .map(|(_, candidate)| candidate)
}

/// The lower-case words of a name: `HTTPClient_v2` gives `http`, `client` and `v2`.
pub fn words_of(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for part in name.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()) {
        let letters: Vec<char> = part.chars().collect();
        let starts_word = |at: usize| {
            letters[at].is_uppercase()
                && (!letters[at - 1].is_uppercase()
                    || letters.get(at + 1).is_some_and(|next| next.is_lowercase()))
        };
        let mut start = 0;
        for end in (1..letters.len()).filter(|&at| starts_word(at)).chain([letters.len()]) {
            words.push(letters[start..end].iter().flat_map(|c| c.to_lowercase()).collect());
            start = end;
        }
    }
    words
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Folds each run of white space into one space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
