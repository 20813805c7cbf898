import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { locateServer, type Search } from "../src/locate";

const VENV = "project/.venv/bin/reqlens";
const BUNDLED = "extension/server/reqlens";
const ON_PATH = "bin/reqlens";

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "reqlens-locate-"));
after(() => fs.rmSync(scratch, { recursive: true }));

/** Finds the server among `programs`, where `a -> b` is a link. `@` stands for their root. */
function locate(programs: string[], changes: Partial<Search> = {}): string {
  const root = fs.mkdtempSync(path.join(scratch, "case-"));
  for (const program of programs) {
    const [file = "", target] = program.split(" -> ").map((name) => path.join(root, name));
    fs.mkdirSync(path.dirname(file), { recursive: true });
    if (target) fs.symlinkSync(target, file);
    else fs.writeFileSync(file, "", { mode: file.endsWith(".txt") ? 0o644 : 0o755 });
  }
  const search: Search = {
    setting: "",
    folders: ["@/project", "@/second"],
    isTrusted: true,
    extensionFolder: "@/extension",
    home: "@/home",
    searchPath: "@/bin",
    platform: "linux",
    ...changes,
  };
  return path.relative(root, locateServer(JSON.parse(JSON.stringify(search).replaceAll("@", root)) as Search).command);
}

test("the order is setting, virtual environment, bundled, PATH", () => {
  assert.equal(locate(["mine", VENV, BUNDLED, ON_PATH], { setting: "@/mine" }), "mine");
  assert.equal(locate([VENV, BUNDLED, ON_PATH]), VENV);
  assert.equal(locate(["second/venv/bin/reqlens", BUNDLED]), "second/venv/bin/reqlens");
  assert.equal(locate([BUNDLED, ON_PATH]), BUNDLED);
  assert.equal(locate([ON_PATH]), ON_PATH);
});

test("the setting is a name, or a path from home or from a folder", () => {
  assert.equal(locate([BUNDLED, ON_PATH], { setting: "reqlens" }), ON_PATH);
  assert.equal(locate(["home/rl"], { setting: "~/rl" }), "home/rl");
  assert.equal(locate(["second/tools/rl"], { setting: "tools/rl" }), "second/tools/rl");
  assert.equal(locate(["project/rl"], { setting: "${workspaceFolder}/rl" }), "project/rl");
});

test("Windows has its own names", () => {
  const program = "project/.venv/Scripts/reqlens.exe";
  assert.equal(locate([VENV, program], { platform: "win32" }), program);
});

test("a setting that names no program is an error", () => {
  for (const setting of ["@/absent", "@/extension", "@/notes.txt"]) {
    assert.throws(() => locate([BUNDLED, "notes.txt"], { setting }), /is not a program/);
  }
});

test("a missing server comes with advice", () => {
  assert.throws(() => locate([]), /cargo install/);
  assert.throws(() => locate([VENV], { isTrusted: false }), /once you trust it/);
});

test("an untrusted workspace supplies no program", () => {
  const untrusted = (programs: string[], changes: Partial<Search> = {}) =>
    locate([...programs, ON_PATH], { ...changes, isTrusted: false });
  assert.equal(untrusted([VENV]), ON_PATH);
  assert.equal(untrusted([VENV], { setting: ".venv/bin/reqlens" }), ON_PATH);
  assert.equal(untrusted([VENV], { setting: `@/${VENV}` }), ON_PATH);
  assert.equal(untrusted([VENV], { searchPath: "@/project/.venv/bin:.:@/bin" }), ON_PATH);
  assert.equal(untrusted([VENV, `link -> ${VENV}`], { setting: "@/link" }), ON_PATH);
  assert.equal(untrusted(["other", `${VENV} -> other`]), ON_PATH);
  assert.equal(untrusted([VENV, "alias -> project"], { folders: ["@/alias"], setting: `@/${VENV}` }), ON_PATH);
});

test("an untrusted workspace still gets the user's own server, or the bundled one", () => {
  assert.equal(locate(["project-tools/rl"], { setting: "@/project-tools/rl", isTrusted: false }), "project-tools/rl");
  assert.equal(locate([BUNDLED], { folders: ["@"], isTrusted: false }), BUNDLED);
});
