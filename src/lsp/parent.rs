//! Ends the server when its editor has died and something else still holds the pipe open.

/// The check is one system call, so an idle server stays idle.
#[cfg(unix)]
const INTERVAL: std::time::Duration = std::time::Duration::from_secs(2);

/// An ID that names no process here is from another machine or container, and is not watched.
#[cfg(unix)]
pub fn watch(id: i64) {
    use rustix::process::{Pid, test_kill_process};
    let Some(editor) = i32::try_from(id).ok().filter(|&id| id > 1).and_then(Pid::from_raw) else {
        return;
    };
    let is_gone = move || test_kill_process(editor) == Err(rustix::io::Errno::SRCH);
    if is_gone() {
        return;
    }
    std::thread::spawn(move || {
        while !is_gone() {
            std::thread::sleep(INTERVAL);
        }
        std::process::exit(1);
    });
}

/// There, only the end of the input ends the server.
#[cfg(not(unix))]
pub fn watch(_: i64) {}
