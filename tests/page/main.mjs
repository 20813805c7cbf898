// Makes pages with the real binary, and runs each check on one from file://. Start it with ./run.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { checks } from "./checks.mjs";
import { large, nested, odd, shop } from "./projects.mjs";

/** @type {typeof import("playwright-core")} */
const { chromium } = createRequire(import.meta.url)("playwright-core");
const SCREENSHOTS = "target/page";
const scratch = mkdtempSync(join(tmpdir(), "reqlens-page-"));

/** @param {string} name @param {import("./projects.mjs").Files} files */
function writeProject(name, files) {
  const root = join(scratch, name);
  for (const [path, text] of Object.entries({ "reqlens.toml": "", ...files })) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

/** @param {string} root @param {string[]} options */
function report(root, ...options) {
  const matrix = (/** @type {string} */ format) =>
    execFileSync(process.env.REQLENS ?? "", ["matrix", "--format", format, "--root", root, ...options], { encoding: "utf8", maxBuffer: Infinity });
  const file = join(mkdtempSync(join(scratch, "page-")), "matrix.html");
  writeFileSync(file, matrix("html"));
  return { url: pathToFileURL(file).href, matrix: JSON.parse(matrix("json")) };
}

function makeReports() {
  const shopRoot = writeProject("shop", shop);
  return {
    demo: report("fixtures/demo"),
    shop: report(shopRoot, "--junit", join(shopRoot, "junit.xml")),
    cart: report(shopRoot, "--spec", "001-cart", "--link-base", "https://git.example/shop/blob/main"),
    nested: report(writeProject("nested", nested)),
    odd: report(writeProject("odd", odd)),
    medium: report(writeProject("medium", large(1000))),
    large: report(writeProject("large", large(50_000))),
  };
}

/** Fails too on any request but the page's own, and on any error: a blocked request logs one.
 * @param {import("playwright-core").Browser} browser @param {string} url
 * @param {(page: import("playwright-core").Page) => Promise<void>} body */
async function visit(browser, url, body) {
  const page = await browser.newPage({ offline: true });
  /** @type {string[]} */
  const problems = [];
  page.on("request", (request) => request.url() !== url && problems.push(`requested ${request.url()}`));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  try {
    await page.goto(url);
    assert.deepEqual(problems, []);
    await body(page);
    assert.deepEqual(problems, []);
  } finally {
    await page.close();
  }
}

/** @param {import("playwright-core").Page} page */
async function takeScreenshots(page) {
  const shoot = (/** @type {string} */ name) => page.screenshot({ path: join(SCREENSHOTS, `${name}.png`), fullPage: true });
  await shoot("light");
  await page.pdf({ path: join(SCREENSHOTS, "print.pdf") });
  await page.emulateMedia({ colorScheme: "dark" });
  await page.click("#view-files");
  await shoot("dark");
  await page.click("#view-requirements");
  await page.setViewportSize({ width: 380, height: 700 });
  await shoot("narrow");
}

let passed = 0;
let failed = 0;

/** @param {unknown} error @param {string} name */
function fail(error, name) {
  failed += 1;
  console.log(`FAILED ${name}\n${error instanceof Error ? error.stack : error}`);
}

async function runChecks() {
  const reports = makeReports();
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"],
  });
  try {
    for (const [name, project, check] of checks) {
      const { url, matrix } = reports[project];
      try {
        await visit(browser, url, (page) => check(page, matrix));
        passed += 1;
        console.log(`ok     ${name}`);
      } catch (error) {
        fail(error, name);
      }
    }
    await visit(browser, reports.shop.url, takeScreenshots);
  } finally {
    await browser.close();
  }
}

await runChecks().catch((error) => fail(error, "the run"));
rmSync(scratch, { recursive: true });
console.log(`page: ${passed} passed, ${failed} failed`);
process.exitCode = failed === 0 ? 0 : 1;
