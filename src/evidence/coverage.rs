//! Line coverage in lcov, Cobertura, JaCoCo and Go's cover profile.

use anyhow::{Result, bail, ensure};

use super::xml::{self, Step};
use crate::text;

/// More lines than a file of the largest size that is read can have.
const MAX_LINE: usize = 1 << 25;

/// For each line that a report has, whether it ran. Sorted.
#[derive(Clone, Default)]
pub struct Lines(Vec<(u32, bool)>);

pub struct CoveredFile {
    /// Each way in which the report's path can be meant.
    pub paths: Vec<String>,
    pub lines: Lines,
}

impl Lines {
    /// Lines count from 1. `None` if the report lacks the line.
    pub fn ran(&self, line: usize) -> Option<bool> {
        Some(self.0[self.0.binary_search_by_key(&line, |it| it.0 as usize).ok()?].1)
    }

    /// A line ran if it did in any report.
    pub fn merge(&mut self, other: &Self) {
        self.0.extend(&other.0);
        self.settle();
    }

    fn add(&mut self, line: usize, ran: bool) -> Option<()> {
        (line < MAX_LINE).then(|| self.0.push((line as u32, ran)))
    }

    fn settle(&mut self) {
        self.0.sort_by_key(|&(line, ran)| (line, !ran));
        self.0.dedup_by_key(|it| it.0);
        self.0.shrink_to_fit();
    }
}

pub(super) fn read(input: &str) -> Result<Vec<CoveredFile>> {
    let mut files = match input.trim_start_matches('\u{feff}').trim_start().as_bytes() {
        [] => bail!("it is empty"),
        [b'<', ..] => from_xml(input)?,
        start if start.starts_with(b"mode:") => from_go(input)?,
        _ => from_lcov(input)?,
    };
    files.iter_mut().for_each(|file| file.lines.settle());
    Ok(files)
}

/// `visit` gives `None` for a line that it cannot read.
fn each_line(input: &str, format: &str, mut visit: impl FnMut(&str) -> Option<()>) -> Result<()> {
    for (number, line) in (1..).zip(text::lines(input).map(str::trim)) {
        ensure!(line.is_empty() || visit(line).is_some(), "line {number} is not {format}");
    }
    Ok(())
}

fn from_lcov(input: &str) -> Result<Vec<CoveredFile>> {
    let (mut files, mut open) = (Vec::new(), None::<CoveredFile>);
    each_line(input, "lcov", |line| {
        if let Some(counts) = line.strip_prefix("DA:") {
            let (number, rest) = counts.split_once(',')?;
            let hits = rest
                .split(',')
                .next()
                .filter(|it| it.starts_with(|c: char| c.is_ascii_digit() || c == '-'))?;
            open.as_mut()?.lines.add(number.parse().ok()?, hits != "0" && !hits.starts_with('-'))
        } else if let Some(path) = line.strip_prefix("SF:") {
            open.replace(CoveredFile { paths: vec![path.to_owned()], lines: Lines::default() })
                .is_none()
                .then_some(())
        } else if line == "end_of_record" {
            files.extend(open.take());
            Some(())
        } else {
            let is_record = line
                .split_once(':')
                .is_some_and(|(name, _)| name.bytes().all(|it| it.is_ascii_uppercase()));
            (is_record || line.starts_with('#')).then_some(())
        }
    })?;
    ensure!(open.is_none(), "it ends too early, without `end_of_record`");
    Ok(files)
}

/// Each line is `path:line.column,line.column statements count`.
fn from_go(input: &str) -> Result<Vec<CoveredFile>> {
    let mut files = Vec::<CoveredFile>::new();
    each_line(input, "a part of a Go cover profile", |line| {
        if line.starts_with("mode:") {
            return Some(());
        }
        let (path, block) = line.rsplit_once(':')?;
        let numbers: Vec<usize> =
            block.split(['.', ',', ' ']).map(|it| it.parse().ok()).collect::<Option<_>>()?;
        let [first, _, last, _, _, count] = numbers[..] else { return None };
        if files.last().is_none_or(|file| file.paths[0] != path) {
            files.push(CoveredFile { paths: vec![path.to_owned()], lines: Lines::default() });
        }
        let lines = &mut files.last_mut()?.lines;
        (first..=last).try_for_each(|line| lines.add(line, count > 0))
    })?;
    Ok(files)
}

fn from_xml(input: &str) -> Result<Vec<CoveredFile>> {
    let (mut files, mut sources, mut package) =
        (Vec::<CoveredFile>::new(), Vec::<String>::new(), String::new());
    let mut is_in_source = false;
    xml::walk(input, |step| {
        let was_in_source = std::mem::take(&mut is_in_source);
        let (element, depth) = match step {
            Step::Open(element, depth) => (element, depth),
            Step::Text(folder) if was_in_source => {
                sources.push(folder.trim().to_owned());
                return Ok(());
            }
            _ => return Ok(()),
        };
        let mut start = |paths| files.push(CoveredFile { paths, lines: Lines::default() });
        match element.name() {
            "coverage" | "report" => {}
            other if depth == 0 => bail!("it is not a coverage report: it starts with <{}>", other),
            "project" => bail!("it is in Clover's format"),
            "source" => is_in_source = true,
            "package" => package = element.get("name").unwrap_or_default(),
            "sourcefile" => {
                start(vec![format!("{package}/{}", element.get("name").unwrap_or_default())])
            }
            "class" => {
                if let Some(name) = element.get("filename") {
                    start(
                        sources
                            .iter()
                            .map(|folder| format!("{folder}/{name}"))
                            .chain([name.clone()])
                            .collect(),
                    );
                }
            }
            "line" => {
                let counts = element
                    .number("number")
                    .zip(element.number("hits"))
                    .or_else(|| element.number("nr").zip(element.number("ci")));
                let added = counts
                    .zip(files.last_mut())
                    .and_then(|((line, hits), file)| file.lines.add(line as usize, hits > 0.0));
                ensure!(added.is_some(), "a <line> lacks its file, its number or its count");
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(files)
}
