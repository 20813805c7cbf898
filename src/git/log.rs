//! Reading the history as a stream.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use super::Repo;

impl Repo {
    /// Calls `each` on every line that a commit has removed from a file that one of `globs`
    /// matches. The error says why the history could not be read to its end.
    pub fn removed_lines(
        &self,
        globs: &BTreeSet<String>,
        limit: Duration,
        mut each: impl FnMut(&[u8]),
    ) -> Result<(), String> {
        let mut log = super::command(&self.folder);
        log.args(["log", "--all", "--patch", "--unified=0", "--format=", "--no-color"]);
        log.args(["--no-ext-diff", "--no-textconv", "--"]);
        log.args(globs.iter().map(|glob| format!(":(glob){glob}")));
        let mut child = log
            .stdout(Stdio::piped())
            .spawn()
            .map_err(|error| format!("git did not start: {error}"))?;
        let mut output =
            BufReader::with_capacity(1 << 16, child.stdout.take().ok_or("git gave no output")?);
        let (finished, watchdog) = mpsc::channel::<()>();
        let (is_late, succeeded) = std::thread::scope(|scope| {
            let waiter = scope.spawn(move || {
                let is_late = watchdog.recv_timeout(limit) == Err(mpsc::RecvTimeoutError::Timeout);
                if is_late {
                    child.kill().ok();
                }
                (is_late, child.wait().is_ok_and(|status| status.success()))
            });
            let mut line = Vec::new();
            while output.read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
                if line.starts_with(b"-") && !line.starts_with(b"--") {
                    each(&line);
                }
                line.clear();
            }
            drop(finished);
            waiter.join().unwrap_or_default()
        });
        if is_late {
            return Err(format!(
                "git history too large for reverse pass (over {} s)",
                limit.as_secs()
            ));
        }
        if !succeeded {
            return Err("`git log` failed on this repository".into());
        }
        Ok(())
    }
}
