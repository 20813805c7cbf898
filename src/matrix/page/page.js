// Draws the matrix from the JSON in #data.

import { badge, bar, button, byId, citationItem, data, element, field, groupBy, list, muted, number, percent, printing, qualified, RESULT_TONES, sourceLink } from "./parts.js";
import { drawTree, rollupBadge } from "./tree.js";

/** @import {Child, Matrix, Requirement, Result, Segment, SourceFile} from "./parts.js" */

/**
 * @typedef {{view: "requirements" | "files", query: string, filter: string, spec: string,
 *   scope: {label: string, items: Set<unknown>} | null, page: number}} State
 */

/**
 * @template T
 * @typedef {{heading: string, columns: string[], items: T[], text: (item: T) => string,
 *   cells: (item: T) => Child[][], filters: Record<string, [string, (item: T) => boolean]>}} View
 */

const PAGE_SIZE = 100;

/** @type {State} */
const state = { view: "requirements", query: "", filter: "all", spec: "", scope: null, page: 1 };

const isTraced = (/** @type {Requirement} */ r) => r.symbols.length > 0;
const isTested = (/** @type {Requirement} */ r) => r.tests.some((t) => !t.disabled);
const hasResult = (/** @type {Requirement} */ r, /** @type {Result} */ result) => r.tests.some((t) => t.result === result);
const folderOf = (/** @type {SourceFile} */ file) => file.path.slice(0, file.path.lastIndexOf("/") + 1) || "./";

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

/** @param {Matrix["untraced_groups"][number]} group */
function showGroup({ group, spec }) {
  // The rule of `untraced_groups` in mod.rs.
  const stem = (/** @type {string} */ id) => (id.startsWith("requirement-") ? "" : id.replace(/[^-_]*$/, ""));
  const items = new Set(data.requirements.filter((r) => r.spec === spec && `${stem(r.id)}*` === group));
  jump({ view: "requirements", filter: "untraced", scope: { label: qualified(spec, group), items } });
}

function groupsPanel() {
  const most = data.untraced_groups.reduce((max, group) => Math.max(max, group.count), 0);
  return ranking("groups", "Densest untraced groups", "Untraced requirements in each", data.untraced_groups, (group) => [
    button(qualified(group.spec, group.group), () => showGroup(group)),
    muted(number(group.count)),
    bar([{ tone: "warn", count: group.count }, { tone: "rest", count: most - group.count }]),
  ]);
}

function foldersPanel() {
  // One spec's matrix has only the files that cite it, so every folder would be at 100%.
  if (data.spec) return "";
  const rows = largestGapFirst(groupBy(data.files, folderOf), (file) => file.is_cited);
  return ranking("folders", "Coverage by folder", "Files linked to a requirement, largest gap first", rows, ({ name, items, gap }) =>
    share(button(name, () => jump({ view: "files", scope: { label: name, items: new Set(items) } })), gap, items.length),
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
    const items = new Set(data.requirements.filter((r) => r.type === type));
    const label = type || "no type";
    return share(button(label, () => jump({ view: "requirements", scope: { label, items } })), requirements - traced_deep, requirements);
  });
}

function drawBreakdowns() {
  byId("breakdowns").replaceChildren(typesPanel(), groupsPanel(), foldersPanel(), specsPanel());
}

/** @param {Requirement} r */
function requirementCells(r) {
  const name = element("div", "", element("strong", "", r.id), " ", muted([r.spec, r.type, r.status].filter(Boolean).join(" · ")));
  return [
    [name, element("div", "title", r.title), r.path ? sourceLink(r.path, r.line) : ""],
    [isTraced(r) ? list(r.symbols, citationItem) : r.rollup === "none" ? badge("warn", "untraced") : rollupBadge(r)],
    [r.tests.length > 0 ? list(r.tests, citationItem) : badge("none", "untested")],
  ];
}

/** @param {number} index */
function requirementItem(index) {
  const r = data.requirements[index];
  const label = qualified(r.spec, r.id);
  return [button(label, () => jump({ view: "requirements", scope: { label, items: new Set([r]) } })), " ", r.title];
}

/** @param {SourceFile} file */
function fileCells({ path, is_cited, requirements, uncovered_raises }) {
  const without = is_cited ? muted("none in particular") : badge("warn", "uncited");
  const raise = (/** @type {SourceFile["uncovered_raises"][number]} */ r) => [sourceLink(path, r.line, `${r.class}, line ${r.line}`)];
  return [
    [sourceLink(path, null)],
    [requirements.length > 0 ? list(requirements, requirementItem) : without],
    [uncovered_raises.length > 0 ? list(uncovered_raises, raise) : muted("none")],
  ];
}

/** @type {View<Requirement>} */
const requirementsView = {
  heading: "Requirements",
  columns: ["Requirement", "Symbols", "Tests"],
  items: data.requirements,
  cells: requirementCells,
  text: (r) => [r.id, r.spec, r.title, r.status, r.path, ...[...r.symbols, ...r.tests].map((c) => `${c.path} ${c.symbol}`)].join(" "),
  filters: {
    all: ["All", () => true],
    untraced: ["Untraced", (r) => !isTraced(r)],
    untested: ["Untested", (r) => !isTested(r)],
    "traced-untested": ["Traced but untested", (r) => isTraced(r) && !isTested(r)],
    ...(data.has_results && {
      failing: ["With a failing test", (r) => hasResult(r, "failed")],
      "not-run": ["With a test skipped or not run", (r) => hasResult(r, "skipped") || hasResult(r, "not run")],
    }),
    traced: ["Traced", isTraced],
  },
};

/** @type {View<SourceFile>} */
const filesView = {
  heading: "Files",
  columns: ["File", "Requirements", "Uncovered raises"],
  items: data.files,
  cells: fileCells,
  text(file) {
    const cited = file.requirements.map((index) => data.requirements[index]).map((r) => `${qualified(r.spec, r.id)} ${r.title}`);
    return [file.path, ...cited, ...file.uncovered_raises.map((raise) => raise.class)].join(" ");
  },
  filters: {
    all: ["All", () => true],
    uncited: ["Uncited", (file) => !file.is_cited],
    raises: ["With uncovered raises", (file) => file.uncovered_raises.length > 0],
    cited: ["Cited", (file) => file.is_cited],
  },
};

const specs = groupBy(data.requirements.filter((r) => r.spec), (r) => r.spec ?? "");
/** Each row's text in lower case, made at the first search. @type {Map<unknown, string>} */
const searchTexts = new Map();

/** The rows that pass the filters and hold every word of the query. @template T @param {View<T>} view */
function matching(view) {
  const words = state.query.toLowerCase().split(/\s+/).filter(Boolean);
  const inSpec = state.spec ? new Set(/** @type {unknown[]} */ (specs.get(state.spec))) : null;
  const [, passes] = view.filters[state.filter];
  return view.items.filter((item) => {
    if (!passes(item) || inSpec?.has(item) === false || state.scope?.items.has(item) === false) return false;
    if (words.length > 0 && !searchTexts.has(item)) searchTexts.set(item, view.text(item).toLowerCase());
    return words.every((word) => searchTexts.get(item)?.includes(word));
  });
}

/** Names every filter in force, so that a printout says what it leaves out.
 * @template T @param {View<T>} view @param {number} count */
function describe(view, count) {
  const query = state.query.trim();
  const filter = state.filter !== "all" && view.filters[state.filter][0].toLowerCase();
  const limits = [filter, state.spec && `spec ${state.spec}`, state.scope && `only ${state.scope.label}`, query && `matching “${query}”`];
  const named = limits.filter(Boolean).join(", ");
  return `${number(count)} of ${number(view.items.length)} ${view.heading.toLowerCase()}${named && `: ${named}`}`;
}

/** @template T @param {View<T>} view @param {T} item */
function row(view, item) {
  const cells = view.cells(item).map((children, index) => {
    const cell = element(index === 0 ? "th" : "td", "", ...children);
    if (index === 0) cell.setAttribute("scope", "row");
    else cell.dataset.column = view.columns[index];
    return cell;
  });
  return element("tr", "", ...cells);
}

/** @param {number} pages */
function drawPager(pages) {
  byId("pager").hidden = pages === 1;
  byId("pages").textContent = `of ${number(pages)}`;
  Object.assign(field("page"), { value: state.page, max: pages });
  byId("previous").setAttribute("aria-disabled", String(state.page === 1));
  byId("next").setAttribute("aria-disabled", String(state.page === pages));
}

/** @template T @param {View<T>} view */
function drawRows(view) {
  const items = matching(view);
  const pages = Math.max(1, Math.ceil(items.length / PAGE_SIZE));
  state.page = Math.min(Math.max(1, state.page), pages);
  const shown = printing.isOn ? items : items.slice((state.page - 1) * PAGE_SIZE, state.page * PAGE_SIZE);
  const rows = document.createDocumentFragment();
  for (const item of shown) rows.append(row(view, item));
  byId("rows").replaceChildren(rows);
  byId("table").hidden = items.length === 0;
  byId("count").textContent = describe(view, items.length);
  drawPager(pages);
}

/** @param {Partial<State>} change */
function update(change) {
  Object.assign(state, change);
  if (state.view === "files") drawRows(filesView);
  else drawRows(requirementsView);
}

/** Opens a view with no filters but the ones given. @param {Partial<State>} change */
function open(change) {
  update({ query: "", filter: "all", spec: "", scope: null, page: 1, ...change });
  const view = state.view === "files" ? filesView : requirementsView;
  byId("heading").textContent = view.heading;
  byId("columns").replaceChildren(...view.columns.map((name) => element("th", "", name)));
  byId("filter").replaceChildren(...Object.entries(view.filters).map(([value, [label]]) => new Option(label, value)));
  byId("spec-label").hidden = state.view === "files" || specs.size < 2;
  field("search").value = state.query;
  field("filter").value = state.filter;
  field("spec").value = state.spec;
  for (const name of ["requirements", "files"]) byId(`view-${name}`).setAttribute("aria-pressed", String(name === state.view));
}

function focusRows() {
  byId("matrix").scrollIntoView();
  byId("count").focus({ preventScroll: true });
}

/** @param {Partial<State>} change */
function jump(change) {
  open(change);
  focusRows();
}

/** @param {number} page */
function turnTo(page) {
  const before = state.page;
  update({ page: Math.trunc(page) || before });
  if (state.page !== before) focusRows();
}

/** @param {boolean} value */
function setPrinting(value) {
  printing.isOn = value;
  drawBreakdowns();
  update({});
}

/** @param {KeyboardEvent} event */
function focusSearchOnSlash(event) {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  field("search").select();
  field("search").focus();
}

function listen() {
  byId("search").addEventListener("input", () => update({ query: field("search").value, page: 1 }));
  byId("filter").addEventListener("change", () => update({ filter: field("filter").value, page: 1 }));
  byId("spec").addEventListener("change", () => update({ spec: field("spec").value, page: 1 }));
  byId("clear").addEventListener("click", () => open({}));
  byId("view-requirements").addEventListener("click", () => open({ view: "requirements", query: state.query }));
  byId("view-files").addEventListener("click", () => open({ view: "files", query: state.query }));
  byId("previous").addEventListener("click", () => turnTo(state.page - 1));
  byId("next").addEventListener("click", () => turnTo(state.page + 1));
  byId("page").addEventListener("change", () => turnTo(field("page").valueAsNumber));
  addEventListener("keydown", focusSearchOnSlash);
  addEventListener("beforeprint", () => setPrinting(true));
  addEventListener("afterprint", () => setPrinting(false));
}

function start() {
  const name = data.spec ? `${data.project} · ${data.spec}` : data.project;
  document.title = `Traceability matrix: ${name}`;
  byId("project").textContent = name;
  drawFigures();
  byId("charts").append(coverageChart(), data.has_results ? resultsChart() : "");
  drawBreakdowns();
  drawTree();
  byId("notes").hidden = data.notes.length === 0;
  const notes = byId("notes").appendChild(element("ul", ""));
  for (const note of data.notes) notes.append(element("li", "", note));
  byId("spec").append(new Option("All", ""));
  for (const spec of specs.keys()) byId("spec").append(new Option(spec, spec));
  open({});
  listen();
}

start();
