//! Bytes on disk to text, and back in the same encoding.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::LazyLock;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use regex::bytes::Regex;

/// Far above any file that people write, and small enough to parse in seconds.
const MAX_FILE_BYTES: u64 = 32 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    charset: &'static encoding_rs::Encoding,
    byte_order_mark: bool,
}

pub fn read(path: &Path) -> io::Result<String> {
    read_with_encoding(path).map(|(text, _)| text)
}

pub fn check_size(bytes: u64) -> Result<(), String> {
    if bytes > MAX_FILE_BYTES {
        return Err(format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20));
    }
    Ok(())
}

/// A binary file is an error of kind `InvalidData`.
pub fn read_with_encoding(path: &Path) -> io::Result<(String, Encoding)> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    check_size(metadata.len()).map_err(io::Error::other)?;
    let (text, encoding) = decode(std::fs::read(path)?);
    // One stray NUL does not make a source file binary.
    let head = &text.as_bytes()[..text.len().min(4096)];
    if head.contains(&0) && head.iter().filter(|&&byte| byte < b'\t').count() * 50 > head.len() {
        let is_wide = |pair: &[u8]| pair.contains(&0) && pair.iter().any(u8::is_ascii_graphic);
        if head.chunks(2).filter(|pair| is_wide(pair)).count() * 4 > head.len() {
            return Err(io::Error::other(
                "it looks like UTF-16 without a byte-order mark; save it as UTF-8",
            ));
        }
        return Err(io::Error::new(ErrorKind::InvalidData, "it is a binary file"));
    }
    Ok((text, encoding))
}

/// Goes by a byte-order mark, then a Python coding line, then UTF-8, then Latin-1.
pub fn decode(mut bytes: Vec<u8>) -> (String, Encoding) {
    let marked = encoding_rs::Encoding::for_bom(&bytes);
    if let Some((_, length)) = marked {
        bytes.drain(..length);
    }
    let stated = marked.map(|(charset, _)| charset).or_else(|| coding_line(&bytes));
    let encoding = |charset| Encoding { charset, byte_order_mark: marked.is_some() };
    let (bytes, charset) = match stated {
        Some(charset) if charset != UTF_8 => (bytes, charset),
        _ => match String::from_utf8(bytes) {
            Ok(text) => return (text, encoding(UTF_8)),
            Err(error) => (error.into_bytes(), stated.unwrap_or(WINDOWS_1252)),
        },
    };
    (charset.decode_without_bom_handling(&bytes).0.into_owned(), encoding(charset))
}

impl Encoding {
    pub const UTF_8: Self = Self { charset: UTF_8, byte_order_mark: false };

    /// `None` if the text holds a character that this encoding lacks.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        let text = format!("{}{text}", if self.byte_order_mark { "\u{feff}" } else { "" });
        if self.charset == UTF_16LE {
            return Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        }
        if self.charset == UTF_16BE {
            return Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        }
        let (bytes, _, lossy) = self.charset.encode(&text);
        (!lossy).then(|| bytes.into_owned())
    }
}

fn coding_line(bytes: &[u8]) -> Option<&'static encoding_rs::Encoding> {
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
        .find_map(|label| encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()))
        // A coding line that could be read as ASCII is not in UTF-16.
        .filter(|charset| charset.output_encoding() == *charset)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_survives_a_round_trip() {
        let cases: [(&[u8], &str); 6] = [
            (b"\xef\xbb\xbfcaf\xc3\xa9", "café"),
            (b"\xff\xfec\0\xe9\0", "cé"),
            (b"caf\xe9", "café"),
            (b"# coding: latin-1\n\xc3\xa9", "# coding: latin-1\nÃ©"),
            (b"#!x\n# coding=koi8_r\n\xc4\xc1", "#!x\n# coding=koi8_r\nда"),
            (b"# coding: cp932\n\x95\x5c", "# coding: cp932\n表"),
        ];
        for (bytes, expected) in cases {
            let (text, encoding) = decode(bytes.to_vec());
            assert_eq!(text, expected);
            assert_eq!(encoding.encode(&text).unwrap(), bytes);
        }
    }
}
