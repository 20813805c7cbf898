import assert from "node:assert/strict";
import { test } from "node:test";
import type { Gap, ProjectOverview, Requirement } from "../src/protocol";
import { gapRows, PAGE, requirementRows, type Row } from "../src/rows";

const start = { line: 0, character: 0 };
const place = (path: string) => ({ uri: `file:///p/${path}`, path, range: { start, end: start } });

function gap(path: string): Gap {
  return { rule: "uncovered-raise", severity: "warning", subject: "Oops", message: "", location: place(path) };
}

function project(parts: Partial<ProjectOverview>): ProjectOverview {
  const status = { root: "file:///p", message: "", requirementCount: 0, indexing: false, quiet: false };
  return { ...status, state: "loaded", gaps: [], requirements: [], ...parts };
}

function draw(rows: Row[]): string[] {
  return rows.flatMap((row) => [row.label, ...draw(row.children?.() ?? []).map((line) => `  ${line}`)]);
}

test("gaps go by folder, folders first, with lone folders joined", () => {
  const gaps = ["a.py", "src/pkg/z.py", "src/pkg/sub/b.py"].map(gap);
  assert.deepEqual(draw(gapRows([project({ gaps })])), [
    "src/pkg",
    "  sub",
    "    b.py",
    "      Oops",
    "  z.py",
    "    Oops",
    "a.py",
    "  Oops",
  ]);
});

test("of several projects, each one with gaps has a row", () => {
  const projects = [project({ root: "file:///my%20app/", gaps: [gap("a.py")] }), project({})];
  assert.deepEqual(draw(gapRows(projects)), ["my app", "  a.py", "    Oops"]);
});

test("50,000 requirements are all reachable, a page at a time", () => {
  const requirements = Array.from({ length: 50_000 }, (_, index): Requirement => {
    return { id: `R${index}`, type: "req", title: "", status: null, location: null, code: [] };
  });
  const leaves = (rows: Row[]): string[] => {
    assert.ok(rows.length <= PAGE);
    return rows.flatMap((row) => (row.children ? leaves(row.children()) : row.label));
  };
  assert.deepEqual(leaves(requirementRows([project({ requirements })])), requirements.map(({ id }) => id));
});
