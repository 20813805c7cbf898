//! Running `git`, the only child process.

use std::path::Path;
use std::process::{Command, Stdio};

/// A repository's own settings can name programs to run and places to fetch from; none is used.
pub fn command(root: &Path) -> Command {
    let mut git = Command::new("git");
    git.current_dir(root).args([
        "--no-pager",
        "-c",
        "core.fsmonitor=false",
        "-c",
        "log.showSignature=false",
        "-c",
        "protocol.allow=never",
    ]);
    git.env("GIT_NO_LAZY_FETCH", "1")
        .env("GIT_OPTIONAL_LOCKS", "0")
        .stdin(Stdio::null())
        .stderr(Stdio::null());
    git
}

/// What a command prints, trimmed. `None` if it fails, or there is no git.
pub fn ask(root: &Path, arguments: &[&str]) -> Option<String> {
    let output =
        command(root).args(arguments).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
