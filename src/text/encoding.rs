//! Bytes on disk to text, and back in the same encoding.

use std::borrow::Cow;
use std::sync::LazyLock;

use content_inspector::inspect;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use regex::bytes::Regex;

use super::TextEdit;

/// Far above any file that people write, and small enough to parse in seconds.
pub const MAX_FILE_BYTES: u64 = 32 << 20;

pub fn check_size(bytes: u64) -> Result<(), String> {
    if bytes > MAX_FILE_BYTES {
        return Err(format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20));
    }
    Ok(())
}

/// UTF-16 without a byte-order mark counts as binary. A source file with one stray NUL does not.
pub fn is_binary(bytes: &[u8]) -> bool {
    let after_first_nul = || bytes.splitn(2, |&byte| byte == 0).last().unwrap_or_default();
    inspect(bytes).is_binary() && inspect(after_first_nul()).is_binary()
}

/// A file is UTF-8 unless a byte-order mark or a Python coding line says otherwise. A byte that is
/// no part of any UTF-8 character stands for its Latin-1 character.
pub fn decode(mut bytes: Vec<u8>) -> String {
    let (charset, mark) = stated_charset(&bytes);
    bytes.drain(..mark);
    if charset != UTF_8 {
        return charset.decode_without_bom_handling(&bytes).0.into_owned();
    }
    String::from_utf8(bytes).unwrap_or_else(|error| {
        error
            .as_bytes()
            .utf8_chunks()
            .flat_map(|it| [it.valid().into(), latin_1(it.invalid())])
            .collect()
    })
}

/// A file's bytes after edits to its decoded text, with every byte outside the edits as it was.
/// `None` if the file's encoding cannot do that, or lacks a character of the new text.
pub fn edited(bytes: &[u8], edits: &[TextEdit]) -> Option<Vec<u8>> {
    let (charset, mark) = stated_charset(bytes);
    let (mark, body) = bytes.split_at(mark);
    if charset == UTF_8 {
        return Some([mark, &spliced(body, edits)?].concat());
    }
    let before = charset.decode_without_bom_handling(body).0;
    if encode(charset, &before)? != body {
        return None;
    }
    Some([mark, &encode(charset, &TextEdit::apply_all(edits, &before))?].concat())
}

/// As `edited`, for UTF-8, Latin-1 or a mixture of the two.
fn spliced(bytes: &[u8], edits: &[TextEdit]) -> Option<Vec<u8>> {
    // After each run of Latin-1: its end in the text, and its end in the bytes.
    let mut ends = vec![(0, 0)];
    let (mut has_latin_1, mut has_utf_8) = (false, false);
    for chunk in bytes.utf8_chunks() {
        let (in_text, in_bytes) = ends[ends.len() - 1];
        let valid = chunk.valid().len();
        ends.push((in_text + valid, in_bytes + valid));
        for byte in chunk.invalid() {
            let (in_text, in_bytes) = ends[ends.len() - 1];
            ends.push((in_text + latin_1(&[*byte]).len(), in_bytes + 1));
        }
        has_latin_1 |= !chunk.invalid().is_empty();
        has_utf_8 |= !chunk.valid().is_ascii();
    }
    let byte_offset = |offset: usize| {
        let (in_text, in_bytes) = ends[ends.partition_point(|end| end.0 <= offset) - 1];
        in_bytes + offset - in_text
    };
    let charset = if has_latin_1 && !has_utf_8 { WINDOWS_1252 } else { UTF_8 };
    let (mut result, mut copied) = (Vec::new(), 0);
    for edit in edits {
        result.extend(bytes.get(copied..byte_offset(edit.range.start()))?);
        result.extend(encode(charset, &edit.text)?);
        copied = byte_offset(edit.range.end());
    }
    result.extend(bytes.get(copied..)?);
    Some(result)
}

fn latin_1(bytes: &[u8]) -> Cow<'_, str> {
    WINDOWS_1252.decode_without_bom_handling(bytes).0
}

fn encode(charset: &'static Encoding, text: &str) -> Option<Vec<u8>> {
    // encoding_rs reads UTF-16 but does not write it.
    if charset == UTF_16LE || charset == UTF_16BE {
        let bytes = if charset == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        return Some(text.encode_utf16().flat_map(bytes).collect());
    }
    let (bytes, _, is_lossy) = charset.encode(text);
    (!is_lossy).then(|| bytes.into_owned())
}

/// The charset, and the length of the byte-order mark.
fn stated_charset(bytes: &[u8]) -> (&'static Encoding, usize) {
    Encoding::for_bom(bytes).unwrap_or_else(|| (coding_line(bytes).unwrap_or(UTF_8), 0))
}

fn coding_line(bytes: &[u8]) -> Option<&'static Encoding> {
    static CODING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)\A(?:[ \t]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)")
            .expect("valid pattern")
    });
    let head = &bytes[..bytes.len().min(512)];
    memchr::memmem::find(head, b"coding")?;
    let name = String::from_utf8_lossy(&CODING.captures(head)?[1]).to_lowercase();
    // Python spells these differently from the web's labels.
    let label = match name.as_str() {
        "cp932" => "shift_jis".to_owned(),
        "cp936" => "gbk".to_owned(),
        "cp949" => "euc-kr".to_owned(),
        "cp950" => "big5".to_owned(),
        name => name.replace('_', "-"),
    };
    [label.replace('-', ""), label]
        .iter()
        .chain([&name])
        .find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()))
        // A coding line that could be read as ASCII is not in UTF-16.
        .filter(|charset| charset.output_encoding() == *charset)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_survives_a_round_trip() {
        let cases: [(&[u8], &str); 7] = [
            (b"\xe9 caf\xc3\xa9", "é café"),
            (b"\xef\xbb\xbfcaf\xc3\xa9", "café"),
            (b"\xff\xfec\0\xe9\0", "cé"),
            (b"caf\xe9", "café"),
            (b"# coding: latin-1\n\xc3\xa9", "# coding: latin-1\nÃ©"),
            (b"#!x\n# coding=koi8_r\n\xc4\xc1", "#!x\n# coding=koi8_r\nда"),
            (b"# coding: cp932\n\x95\x5c", "# coding: cp932\n表"),
        ];
        for (bytes, expected) in cases {
            let text = decode(bytes.to_vec());
            assert_eq!(text, expected);
            let last = text.floor_char_boundary(text.len() - 1);
            let same = TextEdit::replace((last..text.len()).into(), &text[last..]);
            assert_eq!(edited(bytes, &[same]).unwrap(), bytes);
        }
    }
}
