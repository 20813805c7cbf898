//! A bar on a terminal's stderr while a large project is read.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::query::Project;
use crate::text::WorkspacePath;
use crate::workspace::Snapshot;

/// A run that is over by then shows no bar.
const PATIENCE: Duration = Duration::from_millis(700);

pub fn load(project: &Project, paths: &[PathBuf]) -> Result<(Snapshot, Vec<WorkspacePath>)> {
    if !io::IsTerminal::is_terminal(&io::stderr()) {
        return project.load(paths);
    }
    let style = ProgressStyle::with_template("Reading {bar:30} {pos} of {len} files")?;
    let bar = ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear);
    project.load_with(paths, |loader| {
        loader.load_in_steps(|read, all| {
            if bar.elapsed() > PATIENCE {
                bar.set_length(all as u64);
                bar.set_position(read as u64);
            }
        })
    })
}
