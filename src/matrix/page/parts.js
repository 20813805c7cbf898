// The data, and the parts that every view is built from. Data enters the document only as text nodes.

/**
 * @typedef {{path: string, symbol: string, line: number, via: string}} Citation
 * @typedef {"passed" | "failed" | "skipped" | "not run"} Result
 * @typedef {Citation & {result: Result | null, partial: boolean, disabled: boolean}} Test
 * @typedef {{id: string, spec: string | null, title: string, status: string | null,
 *   path: string | null, line: number | null, symbols: Citation[], tests: Test[], type: string,
 *   children: string[], rollup: "full" | "partial" | "none", fields: Record<string, string>, verdict: string | null,
 *   coverage: Record<"raises" | "raises_run" | "raises_unknown" | "lines" | "lines_run", number> | null}} Requirement
 * @typedef {{path: string, is_cited: boolean, requirements: number[],
 *   uncovered_raises: {class: string, line: number}[]}} SourceFile
 * @typedef {Record<"requirements" | "traced" | "untraced" | "tested" | "traced_not_tested" | "traced_deep", number>} Summary
 * @typedef {{project: string, spec: string | null, has_results: boolean, link_base: string,
 *   summary: Summary, types: (Summary & {type: string})[], edges: [child: number, parent: number][],
 *   untraced_groups: {group: string, spec: string | null, count: number}[],
 *   provenance: {version: string, commit: string | null, date: string | null, is_clean: boolean | null, inputs: string[]},
 *   uncredited: {path: string, line: number, target: string, reason: string}[], unmatched_failures: string[],
 *   suppressions: {path: string, line: number, rule: string, reason: string}[], snippets?: Record<string, string>,
 *   notes: string[], requirements: Requirement[], files: SourceFile[]}} Matrix
 * @typedef {Node | string} Child
 * @typedef {"good" | "part" | "warn" | "bad" | "none" | "rest"} Tone
 * @typedef {{tone: Tone, count: number}} Segment
 */

const LIST_SIZE = 6;
const LIST_STEP = 200;
/** @type {Record<Result, Tone>} */
export const RESULT_TONES = { passed: "good", failed: "bad", skipped: "warn", "not run": "none" };
/** @type {Record<string, Tone>} */
export const VERDICT_TONES = { verified: "good", partial: "part", failed: "bad", "not run": "warn", untested: "none" };

export const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
export const field = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (byId(id));
export const number = new Intl.NumberFormat("en").format;

/** @type {Matrix} */
export const data = JSON.parse(byId("data").textContent ?? "");
export const printing = { isOn: false };

export const qualified = (/** @type {string | null} */ spec, /** @type {string} */ id) => (spec ? `${spec} ${id}` : id);

/** Never rounds to 0% or 100%, which would hide a gap. @param {number} part @param {number} whole */
export function percent(part, whole) {
  if (whole === 0) return "";
  const text = ((100 * part) / whole).toFixed(1);
  if (text === "0.0" && part > 0) return "<0.1%";
  return text === "100.0" && part < whole ? ">99.9%" : `${text}%`;
}

/** @template T @param {T[]} items @param {(item: T) => string} keyOf */
export function groupBy(items, keyOf) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(item);
  }
  return groups;
}

/** @param {string} tag @param {string} className @param {Child[]} children */
export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

export const muted = (/** @type {string} */ text) => element("span", "muted", text);
export const badge = (/** @type {Tone} */ tone, /** @type {string} */ text) => element("span", `badge ${tone}`, text);

export const verdictBadge = (/** @type {Requirement} */ r) => (r.verdict ? badge(VERDICT_TONES[r.verdict], r.verdict) : "");

/** @param {string} label @param {() => void} action */
export function button(label, action) {
  const node = element("button", "link", label);
  node.addEventListener("click", action);
  return node;
}

/** Encoding takes the colon from a path, and "./" keeps a leading "//" from naming a host.
 * @param {string} path @param {number | null} line @param {string} [label] */
export function sourceLink(path, line, label = line ? `${path}:${line}` : path) {
  const link = element("a", "place", ...label.split(/(?<=\/)/).flatMap((part) => [part, element("wbr", "")]));
  const encoded = path.split("/").map(encodeURIComponent).join("/");
  link.setAttribute("href", (data.link_base || "./") + encoded + (line ? `#L${line}` : ""));
  return link;
}

/** A list that starts short and grows on request. In print it is whole.
 * @template T @param {T[]} items @param {(item: T) => Child[]} draw */
export function list(items, draw) {
  const node = element("ul", "");
  const grow = (/** @type {number} */ start, /** @type {number} */ end) => {
    for (const item of items.slice(start, end)) node.append(element("li", "", ...draw(item)));
    if (end >= items.length) return;
    const more = button(`Show more (${number(items.length - end)} left)`, () => {
      node.lastChild?.remove();
      grow(end, end + LIST_STEP);
      /** @type {HTMLElement | null} */ (node.children[end].querySelector("a, button"))?.focus();
    });
    node.append(element("li", "more", more));
  };
  grow(0, printing.isOn ? items.length : LIST_SIZE);
  return node;
}

/** Decoration: the same figures are always beside it as text. @param {Segment[]} segments */
export function bar(segments) {
  const node = element("div", "bar");
  node.setAttribute("aria-hidden", "true");
  for (const { tone, count } of segments.filter((s) => s.count > 0)) {
    node.appendChild(element("span", tone)).style.flexGrow = String(count);
  }
  return node;
}

/** @param {Citation & Partial<Test>} citation */
export function citationItem({ path, symbol, line, result, via, partial }) {
  const how = [via !== "tag" && `via ${via.replace("_", " ")}`, partial && "in part"].filter(Boolean).join(", ");
  const snippet = data.snippets?.[`${path}:${line}`];
  const source = snippet ? element("details", "snippet", element("summary", "muted", "Source"), element("pre", "", snippet)) : "";
  const name = symbol ? element("code", "", symbol) : muted("whole file");
  return [name, " ", how ? muted(`${how} `) : "", result ? badge(RESULT_TONES[result], result) : "", sourceLink(path, line), source];
}

export const isTraced = (/** @type {Requirement} */ r) => r.symbols.length > 0;
export const isTested = (/** @type {Requirement} */ r) => r.tests.some((t) => !t.disabled);
export const hasResult = (/** @type {Requirement} */ r, /** @type {Result} */ result) => r.tests.some((t) => t.result === result);
export const folderOf = (/** @type {SourceFile} */ file) => file.path.slice(0, file.path.lastIndexOf("/") + 1) || "./";
export const specs = groupBy(data.requirements.filter((r) => r.spec), (r) => r.spec ?? "");
