//! File URIs. Clients escape them in different ways, and some not at all.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use tower_lsp_server::gen_lsp_types::Uri;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b':');

/// `None` for any other scheme, such as `untitled:`.
pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    let rest = uri
        .0
        .get(..5)
        .filter(|scheme| scheme.eq_ignore_ascii_case("file:"))
        .map(|scheme| &uri.0[scheme.len()..])?;
    let rest = percent_decode_str(rest).decode_utf8_lossy();
    let path =
        match rest.strip_prefix("//").map(|rest| rest.strip_prefix("localhost").unwrap_or(rest)) {
            Some(local) if local.starts_with('/') => local,
            _ => &rest,
        };
    let has_drive = cfg!(windows) && path.get(2..3) == Some(":");
    Some(PathBuf::from(if has_drive { &path[1..] } else { path }))
}

pub fn from_path(path: &Path) -> Uri {
    let path = path.to_string_lossy();
    let path = if cfg!(windows) { path.replace('\\', "/").into() } else { path };
    let start = match path.as_bytes() {
        [b'/', b'/', ..] => "file:",
        [b'/', ..] => "file://",
        _ => "file:///",
    };
    Uri(format!("{start}{}", utf8_percent_encode(&path, ESCAPED)))
}
