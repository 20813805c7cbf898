//! Guards the byte stream. tower-lsp ends the server at the first frame that it cannot parse, so
//! it is handed only frames that it can.

use std::io::{BufRead, Read};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::{Value, json};
use tokio::io::{AsyncWriteExt, DuplexStream};
use tokio::runtime::Handle;

/// A file of the largest size that is read, with room for JSON's escapes.
const MAX_MESSAGE_BYTES: usize = 128 << 20;
const MAX_HEADER_BYTES: u64 = 1 << 16;

/// Ends at `exit` or at the end of the input. Returns whether `shutdown` came before.
pub fn forward(mut input: impl BufRead, mut pipe: DuplexStream, runtime: &Handle) -> bool {
    let mut was_shut_down = false;
    while let Some(body) = next_frame(&mut input) {
        let Some(message) = parse(&body) else {
            eprintln!("reqlens: dropped a message that is not valid JSON-RPC");
            continue;
        };
        was_shut_down |= message["method"] == "shutdown";
        let body = message.to_string();
        let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        if runtime.block_on(pipe.write_all(frame.as_bytes())).is_err()
            || message["method"] == "exit"
        {
            break;
        }
    }
    was_shut_down
}

/// Passes over whatever precedes the next header that gives a possible length.
fn next_frame(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).ok()? == 0 {
            return None;
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length =
                value.trim().parse::<usize>().ok().filter(|&length| length <= MAX_MESSAGE_BYTES);
            if length.is_none() {
                eprintln!(
                    "reqlens: dropped a message whose length is no number, or over {} MiB",
                    MAX_MESSAGE_BYTES >> 20
                );
            }
        } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
            let mut body = Vec::new();
            input.take(length as u64).read_to_end(&mut body).ok()?;
            return Some(body);
        }
    }
}

fn parse(body: &[u8]) -> Option<Value> {
    let mut message: Value = serde_json::from_slice(body)
        .or_else(|_| serde_json::from_str(&without_lone_surrogates(body)))
        .ok()?;
    let fields = message.as_object_mut()?;
    fields.insert("jsonrpc".into(), "2.0".into());
    match fields.get("method").and_then(Value::as_str) {
        Some("shutdown" | "exit") => drop(fields.remove("params")),
        Some(method) => {
            let is_initialize = method == "initialize";
            let params = fields.entry("params").or_insert(Value::Null);
            if params.is_null() {
                *params = json!({});
            }
            if let Some(params) = params.as_object_mut().filter(|_| is_initialize) {
                params.entry("capabilities").or_insert(json!({}));
                params.entry("processId").or_insert(Value::Null);
                params.entry("rootUri").or_insert(Value::Null);
            }
        }
        None => {
            return serde_json::from_value::<tower_lsp_server::jsonrpc::Response>(message.clone())
                .is_ok()
                .then_some(message);
        }
    }
    let has_valid_id = message.get("id").is_none_or(|id| id.is_i64() || id.is_string());
    has_valid_id.then_some(message)
}

/// An editor's buffer can hold half a pair. The replacement is one UTF-16 unit wide, as that is.
fn without_lone_surrogates(body: &[u8]) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})")
            .expect("valid pattern")
    });
    let replace = |escape: &Captures| {
        if escape.get(1).is_some() { r"\ufffd".to_owned() } else { escape[0].to_owned() }
    };
    ESCAPE.replace_all(&String::from_utf8_lossy(body), replace).into_owned()
}
