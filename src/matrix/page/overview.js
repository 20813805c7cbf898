// The figures, charts and breakdowns above the table, and the lists below it.

import { bar, button, byId, data, element, folderOf, groupBy, hasResult, isTraced, list, muted, number, percent, qualified, RESULT_TONES, sourceLink, specs, VERDICT_TONES } from "./parts.js";
import { jump } from "./page.js";

/** @import {Child, Result, Segment} from "./parts.js" */

function drawFigures() {
  const { requirements, traced, untraced, tested, traced_not_tested } = data.summary;
  const figure = (/** @type {string} */ label, /** @type {number} */ count, share = "") =>
    element("div", "", element("dt", "", label), element("dd", "", element("strong", "", number(count)), " ", muted(share)));
  byId("figures").append(
    figure("Requirements", requirements),
    figure("Traced", traced, percent(traced, requirements)),
    figure("Untraced", untraced, percent(untraced, requirements)),
    figure("Cited from tests", tested, percent(tested, requirements)),
    figure("Traced, not cited from tests", traced_not_tested),
  );
  const results = data.has_results ? "Test results come from the JUnit files given." : "No test results were given.";
  byId("meaning").textContent =
    `A requirement is traced when it is linked to source code, and tested when a test cites it. A citation shows intent, not that the requirement is met. ${results}`;
}

/** @param {string} heading @param {(Segment & {label: string})[]} segments */
function chart(heading, segments) {
  const keys = segments.map((s) =>
    element("li", "", element("span", `swatch ${s.tone}`), `${s.label} `, element("strong", "", number(s.count))),
  );
  return element("div", "panel", element("h3", "", heading), bar(segments), element("ul", "legend", ...keys));
}

function coverageChart() {
  const { traced, untraced, tested, traced_not_tested } = data.summary;
  const both = traced - traced_not_tested;
  return chart("Coverage of requirements", [
    { label: "Traced and tested", tone: "good", count: both },
    { label: "Traced only", tone: "part", count: traced_not_tested },
    { label: "Tested only", tone: "warn", count: tested - both },
    { label: "Neither", tone: "none", count: untraced - (tested - both) },
  ]);
}

function resultsChart() {
  /** @type {Result[]} */
  const worstFirst = ["failed", "not run", "skipped", "passed"];
  const groups = groupBy(data.requirements, (r) => worstFirst.find((result) => hasResult(r, result)) ?? "");
  const segments = Object.entries(RESULT_TONES).map(([label, tone]) => ({ label, tone, count: groups.get(label)?.length ?? 0 }));
  return chart("Tested requirements, by their worst result", segments);
}

/** @template T @param {string} id @param {string} heading @param {string} caption
 * @param {T[]} items @param {(item: T) => Child[]} draw */
function ranking(id, heading, caption, items, draw) {
  if (items.length === 0) return "";
  const node = element("div", "panel ranking", element("h3", "", heading), element("p", "muted", caption), list(items, draw));
  node.id = id;
  return node;
}

/** @template T @param {Map<string, T[]>} groups @param {(item: T) => boolean} isCovered */
function largestGapFirst(groups, isCovered) {
  const rows = [...groups].map(([name, items]) => ({ name, items, gap: items.filter((item) => !isCovered(item)).length }));
  return rows.sort((a, b) => b.gap - a.gap);
}

/** @param {HTMLElement} label @param {number} gap @param {number} whole */
function share(label, gap, whole) {
  const part = whole - gap;
  const figures = muted(`${number(part)} of ${number(whole)} · ${percent(part, whole)}`);
  return [label, figures, bar([{ tone: "part", count: part }, { tone: "none", count: gap }])];
}

function groupsPanel() {
  const most = data.untraced_groups.reduce((max, group) => Math.max(max, group.count), 0);
  return ranking("groups", "Densest untraced groups", "Untraced requirements in each", data.untraced_groups, (group) => [
    button(qualified(group.spec, group.group), () => jump({ filter: "untraced", scope: `group:${qualified(group.spec, group.group)}` })),
    muted(number(group.count)),
    bar([{ tone: "warn", count: group.count }, { tone: "rest", count: most - group.count }]),
  ]);
}

function foldersPanel() {
  // One spec's matrix has only the files that cite it, so every folder would be at 100%.
  if (data.spec) return "";
  const rows = largestGapFirst(groupBy(data.files, folderOf), (file) => file.is_cited);
  return ranking("folders", "Coverage by folder", "Files linked to a requirement, largest gap first", rows, ({ name, items, gap }) =>
    share(button(name, () => jump({ view: "files", scope: `folder:${name}` })), gap, items.length),
  );
}

function specsPanel() {
  return ranking("specs", "Coverage by spec", "Traced requirements, largest gap first", largestGapFirst(specs, isTraced), ({ name, items, gap }) =>
    share(button(name, () => jump({ view: "requirements", spec: name })), gap, items.length),
  );
}

function typesPanel() {
  if (data.types.length < 2 && data.edges.length === 0) return "";
  return ranking("types", "Roll-up by type", "Traced directly, or through every child", data.types, ({ type, requirements, traced_deep }) => {
    const label = type || "no type";
    return share(button(label, () => jump({ scope: `type:${label}` })), requirements - traced_deep, requirements);
  });
}

export function drawBreakdowns() {
  byId("breakdowns").replaceChildren(typesPanel(), groupsPanel(), foldersPanel(), specsPanel());
}

function verdictsChart() {
  const groups = groupBy(data.requirements, (r) => r.verdict ?? "");
  return chart("Verdicts", Object.entries(VERDICT_TONES).map(([label, tone]) => ({ label, tone, count: groups.get(label)?.length ?? 0 })));
}

export function drawAppendices() {
  byId("appendices").replaceChildren(
    ranking("unmatched", "Failed results that match no test", "They count against no requirement", data.unmatched_failures, (name) => [name]),
    ranking("uncredited", "Citations that are not credited", "Each with the reason", data.uncredited, (it) => [
      element("div", "", element("code", "", it.target), ` ${it.reason}`, sourceLink(it.path, it.line)),
    ]),
    ranking("suppressions", "Suppressions", "Findings that the team has accepted", data.suppressions, (it) => [
      element("div", "", element("code", "", it.rule), ` ${it.reason || "no reason given"}`, sourceLink(it.path, it.line)),
    ]),
  );
}

function provenance() {
  const { version, commit, date, is_clean, inputs } = data.provenance;
  const origin = commit ? `commit ${commit} of ${date}, with ${is_clean ? "a clean tree" : "uncommitted changes"}` : "files that are in no commit";
  return `Made by reqlens ${version} from ${origin}.${inputs.length > 0 ? ` Input files: ${inputs.join(", ")}.` : ""}`;
}

export function drawOverview() {
  byId("provenance").textContent = provenance();
  drawFigures();
  byId("charts").append(coverageChart(), ...(data.has_results ? [resultsChart(), verdictsChart()] : []));
  drawBreakdowns();
  drawAppendices();
}
