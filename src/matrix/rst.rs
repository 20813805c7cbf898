//! The matrix as a page for the project's own Sphinx docs.

use std::io::{self, Write};

use super::{Matrix, Summary, Symbol, formats};
use crate::text::{one_line, printable};

pub fn write(matrix: &Matrix, out: &mut impl Write) -> io::Result<()> {
    writeln!(
        out,
        ":orphan:\n\nTraceability matrix\n===================\n\n{}\n",
        plain(&matrix.provenance.to_string())
    )?;
    let Summary { requirements, traced, tested, traced_deep, verified, failed, .. } =
        matrix.summary;
    let mut figures = vec![
        ("Requirements", requirements),
        ("Traced", traced),
        ("Traced, or through all their children", traced_deep),
        ("Cited from tests", tested),
    ];
    figures.extend(
        [("Verified", verified), ("Failed", failed)].into_iter().filter(|_| matrix.has_results),
    );
    figures.iter().try_for_each(|(name, count)| writeln!(out, "- {name}: {count}"))?;
    if !matrix.requirements.is_empty() {
        writeln!(
            out,
            "\n.. list-table::\n   :header-rows: 1\n\n   * - Requirement\n     - Code\n     - Tests"
        )?;
    }
    let place =
        |it: &Symbol| plain(&format!("{} {}:{}{}", it.symbol, it.path, it.line, formats::how(it)));
    for row in &matrix.requirements {
        let id = match row.spec {
            Some(spec) => plain(&format!("{spec} {}", row.id)),
            None => format!(":need:`{0} <{0}>`", row.id),
        };
        let rollup = (!row.children.is_empty()).then(|| format!("Roll-up: {}", row.rollup.name()));
        let tests = row.tests.iter().map(|it| {
            place(&it.place)
                + &it.result.map(|it| format!(" **{}**", it.name())).unwrap_or_default()
        });
        let cells = [
            vec![id, plain(row.title)],
            row.symbols.iter().map(place).chain(rollup).collect(),
            tests.chain(row.evidence()).collect(),
        ];
        for (marker, lines) in ["   * -", "     -", "     -"].into_iter().zip(cells) {
            let lines: Vec<_> = lines.into_iter().filter(|line| !line.is_empty()).collect();
            writeln!(
                out,
                "{marker} | {}",
                if lines.is_empty() { "none".to_owned() } else { lines.join("\n       | ") }
            )?;
        }
    }
    for (heading, items) in matrix.appendices() {
        writeln!(out, "\n{heading}\n{}\n", "-".repeat(heading.len()))?;
        items.iter().try_for_each(|item| writeln!(out, "| {}", plain(item)))?;
    }
    Ok(())
}

/// Text that is no markup, also where the docs run pages through Jinja.
fn plain(words: &str) -> String {
    let escape = |c: char| "\\*`_|[]<>{}%#@".contains(c).then_some('\\').into_iter().chain([c]);
    printable(&one_line(words)).trim().chars().flat_map(escape).collect()
}
