// Draws the matrix from the JSON in #data.

import { drawAppendices, drawBreakdowns, drawOverview } from "./overview.js";
import { badge, button, byId, citationItem, data, element, field, folderOf, groupBy, hasResult, isTested, isTraced, list, muted, number, printing, qualified, sourceLink, specs, verdictBadge } from "./parts.js";
import { drawTree, rollupBadge } from "./tree.js";

/** @import {Child, Requirement, SourceFile} from "./parts.js" */

/**
 * @typedef {{view: "requirements" | "files", query: string, filter: string, spec: string,
 *   scope: string, property: string, page: number}} State
 */

/**
 * @template T
 * @typedef {{heading: string, columns: string[], items: T[], text: (item: T) => string,
 *   cells: (item: T) => Child[][], filters: Record<string, [string, (item: T) => boolean]>}} View
 */

const PAGE_SIZE = 100;

/** @type {State} */
const START = { view: "requirements", query: "", filter: "all", spec: "", scope: "", property: "", page: 1 };
const state = { ...START };
/** A field with more values than this is not worth a filter. */
const MOST_VALUES = 12;

/** A scope is one of these kinds, a colon, and the name that an item must have.
 * @type {Record<string, (item: any) => string>} */
const SCOPES = {
  // The rule of `untraced_groups` in mod.rs.
  group: (r) => qualified(r.spec, `${r.id?.startsWith("requirement-") ? "" : r.id?.replace(/[^-_]*$/, "")}*`),
  folder: (file) => folderOf({ ...file, path: file.path ?? "" }),
  type: (r) => r.type || "no type",
  id: (r) => qualified(r.spec, r.id),
};

/** Its own fields, such as "safety: ASIL_B". @param {{fields?: Record<string, string>}} r */
const propertiesOf = (r) => Object.entries(r.fields ?? {}).map(([name, value]) => `${name}: ${value}`);

/** @param {Requirement} r */
function exercise({ coverage }) {
  if (!coverage) return "";
  const { raises, raises_run, raises_unknown, lines, lines_run } = coverage;
  const parts = [raises && `${raises_run} of ${raises} raises ran`, raises_unknown && `${raises_unknown} unknown`, lines && `${lines_run} of ${lines} lines ran`];
  return element("div", "muted", parts.filter(Boolean).join(", "));
}


/** @param {Requirement} r */
function requirementCells(r) {
  const name = element("div", "", element("strong", "", r.id), " ", muted([r.spec, r.type, r.status].filter(Boolean).join(" · ")));
  return [
    [name, element("div", "title", r.title), element("div", "muted", propertiesOf(r).join(" · ")), r.path ? sourceLink(r.path, r.line) : ""],
    [isTraced(r) ? list(r.symbols, citationItem) : r.rollup === "none" ? badge("warn", "untraced") : rollupBadge(r), exercise(r)],
    [verdictBadge(r), r.tests.length > 0 ? list(r.tests, citationItem) : r.verdict ? "" : badge("none", "untested")],
  ];
}

/** @param {number} index */
function requirementItem(index) {
  const r = data.requirements[index];
  const label = qualified(r.spec, r.id);
  return [button(label, () => jump({ scope: `id:${label}` })), " ", r.title];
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
  text: (r) => [r.id, r.spec, r.title, r.status, r.path, ...propertiesOf(r), ...[...r.symbols, ...r.tests].map((c) => `${c.path} ${c.symbol}`)].join(" "),
  filters: {
    all: ["All", () => true],
    untraced: ["Untraced", (r) => !isTraced(r)],
    untested: ["Untested", (r) => !isTested(r)],
    "traced-untested": ["Traced but untested", (r) => isTraced(r) && !isTested(r)],
    ...(data.has_results && {
      failing: ["With a failing test", (r) => hasResult(r, "failed")],
      verified: ["Verified", (r) => r.verdict === "verified"],
      unverified: ["Not verified", (r) => r.verdict !== "verified"],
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

/** Each row's text in lower case, made at the first search. @type {Map<unknown, string>} */
const searchTexts = new Map();

/** The rows that pass the filters and hold every word of the query. @template T @param {View<T>} view */
function matching(view) {
  const words = state.query.toLowerCase().split(/\s+/).filter(Boolean);
  const inSpec = state.spec ? new Set(/** @type {unknown[]} */ (specs.get(state.spec))) : null;
  const [, passes] = view.filters[state.filter];
  const [kind] = state.scope.split(":");
  const isInScope = (/** @type {T} */ item) => !Object.hasOwn(SCOPES, kind) || `${kind}:${SCOPES[kind](item)}` === state.scope;
  return view.items.filter((item) => {
    if (!passes(item) || inSpec?.has(item) === false || !isInScope(item)) return false;
    if (state.property && !propertiesOf(Object(item)).includes(state.property)) return false;
    if (words.length > 0 && !searchTexts.has(item)) searchTexts.set(item, view.text(item).toLowerCase());
    return words.every((word) => searchTexts.get(item)?.includes(word));
  });
}

/** Names every filter in force, so that a printout says what it leaves out.
 * @template T @param {View<T>} view @param {number} count */
function describe(view, count) {
  const query = state.query.trim();
  const filter = state.filter !== "all" && view.filters[state.filter][0].toLowerCase();
  const limits = [filter, state.spec && `spec ${state.spec}`, state.property, state.scope && `only ${state.scope.replace(/^\w+:/, "")}`, query && `matching “${query}”`];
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
  const changed = Object.entries(state).filter(([name, value]) => value !== START[/** @type {keyof State} */ (name)]);
  const hash = String(new URLSearchParams(changed.map(([name, value]) => [name, String(value)])));
  if (hash !== location.hash.slice(1)) history.replaceState(null, "", `#${hash}`);
}

/** The URL holds the state, so that Back, a reload and a shared link show the same rows. */
function restore() {
  const stored = new URLSearchParams(location.hash.slice(1));
  const get = (/** @type {string} */ name) => stored.get(name) ?? "";
  const view = get("view") === "files" ? "files" : "requirements";
  const filter = Object.hasOwn((view === "files" ? filesView : requirementsView).filters, get("filter")) ? get("filter") : "all";
  const spec = specs.has(get("spec")) ? get("spec") : "";
  open({ view, filter, spec, query: get("query"), scope: get("scope"), property: get("property"), page: Math.trunc(Number(get("page"))) || 1 });
}

/** Opens a view with no filters but the ones given. @param {Partial<State>} change */
function open(change) {
  update({ ...START, view: state.view, ...change });
  const view = state.view === "files" ? filesView : requirementsView;
  byId("heading").textContent = view.heading;
  byId("columns").replaceChildren(...view.columns.map((name) => element("th", "", name)));
  byId("filter").replaceChildren(...Object.entries(view.filters).map(([value, [label]]) => new Option(label, value)));
  byId("spec-label").hidden = state.view === "files" || specs.size < 2;
  field("search").value = state.query;
  field("filter").value = state.filter;
  field("spec").value = state.spec;
  field("property").value = state.property;
  byId("property-label").hidden = state.view === "files" || byId("property").children.length < 2;
  for (const name of ["requirements", "files"]) byId(`view-${name}`).setAttribute("aria-pressed", String(name === state.view));
}

function focusRows() {
  byId("matrix").scrollIntoView();
  byId("count").focus({ preventScroll: true });
}

/** @param {Partial<State>} change */
export function jump(change) {
  open({ view: "requirements", ...change });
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
  drawAppendices();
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
  byId("property").addEventListener("change", () => update({ property: field("property").value, page: 1 }));
  byId("skip").addEventListener("click", (event) => {
    event.preventDefault();
    field("search").focus();
  });
  // After Back, the browser puts its own values into the controls.
  addEventListener("pageshow", restore);
  addEventListener("hashchange", restore);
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
  drawOverview();
  drawTree();
  byId("notes").hidden = data.notes.length === 0;
  const notes = byId("notes").appendChild(element("ul", ""));
  for (const note of data.notes) notes.append(element("li", "", note));
  byId("spec").append(new Option("All", ""));
  for (const spec of specs.keys()) byId("spec").append(new Option(spec, spec));
  const properties = groupBy([...new Set(data.requirements.flatMap(propertiesOf))].sort(), (it) => it.split(":")[0]);
  byId("property").append(new Option("Any", ""));
  for (const it of [...properties.values()].filter((values) => values.length <= MOST_VALUES).flat()) byId("property").append(new Option(it, it));
  restore();
  listen();
}

start();
