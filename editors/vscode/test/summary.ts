import assert from "node:assert/strict";
import { test } from "node:test";
import type { ProjectStatus } from "../src/protocol";
import { summarize } from "../src/summary";

function text(uri: string, ...changes: Partial<ProjectStatus>[]): string | undefined {
  const loaded = { root: "p", state: "loaded", message: "", requirementCount: 3, indexing: false, quiet: false } as const;
  const projects = changes.map((change) => ({ ...loaded, ...change }));
  return summarize({ projects, files: { "a.py": { root: "p", covered: 2, total: 3, pending: 0 } } }, uri)?.text;
}

test("the status has the file's coverage and the catalogue's state", () => {
  assert.equal(text("a.py", {}), "$(checklist) 2/3 covered");
  assert.equal(text("a.py", { state: "stale" }), "$(history) 2/3 covered · catalogue stale");
  assert.equal(text("a.py", { state: "missing", requirementCount: 0 }), "$(warning) catalogue missing");
  assert.equal(text("a.py", { indexing: true }), "$(sync~spin) 2/3 covered · indexing");
});

test("a file in no project gets the worst state", () => {
  assert.equal(text("x.txt", {}, { root: "q", state: "broken" }), "$(error) 6 requirements · catalogue broken");
});

test("a project without requirements shows nothing, even beside one that has some", () => {
  assert.equal(text("a.py", { quiet: true }, { root: "q" }), undefined);
});
