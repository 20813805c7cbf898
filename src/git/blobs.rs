//! The contents of files at a commit, through one process that answers on demand.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::{Mutex, PoisonError};

use sha2::Digest;

use super::Repo;

pub struct Blobs {
    repo: Repo,
    /// Started by the first request.
    reader: Mutex<Option<(Child, BufReader<ChildStdout>)>>,
}

impl Blobs {
    pub fn of(repo: Repo) -> Self {
        Self { repo, reader: Mutex::default() }
    }

    /// Whether git would give `content` the name `object`.
    pub fn names(object: &str, content: &[u8]) -> bool {
        let header = format!("blob {}\0", content.len());
        if object.len() == 64 {
            let digest = sha2::Sha256::new().chain_update(header).chain_update(content).finalize();
            return digest.iter().map(|byte| format!("{byte:02x}")).collect::<String>() == object;
        }
        let mut hash = sha1_smol::Sha1::from(header);
        hash.update(content);
        hash.digest().to_string() == object
    }

    /// `None` if git lacks the object.
    pub fn read(&self, object: &str) -> Option<Vec<u8>> {
        let mut reader = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        if reader.is_none() {
            let mut git = super::command(&self.repo.folder);
            git.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped());
            let mut child = git.spawn().ok()?;
            let output = BufReader::new(child.stdout.take()?);
            *reader = Some((child, output));
        }
        let (child, output) = reader.as_mut()?;
        writeln!(child.stdin.as_mut()?, "{object}").ok()?;
        let mut header = String::new();
        output.read_line(&mut header).ok()?;
        let size: usize = header.trim_end().rsplit_once(' ')?.1.parse().ok()?;
        let mut content = vec![0; size + 1];
        output.read_exact(&mut content).ok()?;
        content.pop();
        Some(content)
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        // Waiting closes the input, which ends the process.
        if let Ok(Some((child, _))) = self.reader.get_mut() {
            child.wait().ok();
        }
    }
}
