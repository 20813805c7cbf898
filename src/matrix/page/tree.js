// The hierarchy, from each top requirement down to code and tests. A level is drawn when it is opened.

import { badge, byId, citationItem, data, element, list, muted, qualified, verdictBadge } from "./parts.js";

/** @import {Child, Requirement} from "./parts.js" */

/** @param {Requirement} r */
export function rollupBadge(r) {
  if (r.symbols.length > 0) return badge("good", "traced");
  if (r.rollup === "full") return badge("good", "traced through its children");
  return r.rollup === "partial" ? badge("part", "some children traced") : badge("warn", "untraced");
}

/** @param {number} index @param {number[][]} children @param {number[]} above @returns {Child[]} */
function branch(index, children, above) {
  const r = data.requirements[index];
  const label = [element("strong", "", qualified(r.spec, r.id)), " ", r.title, " ", rollupBadge(r), " ", verdictBadge(r)];
  if (above.includes(index)) return [element("div", "leaf", ...label, " ", muted("leads back here"))];
  if (children[index].length + r.symbols.length + r.tests.length === 0) return [element("div", "leaf", ...label)];
  const node = element("details", "", element("summary", "", ...label));
  const fill = () =>
    node.append(
      list(children[index], (child) => branch(child, children, [...above, index])),
      list(r.symbols, (symbol) => [muted("code "), ...citationItem(symbol)]),
      list(r.tests, (test) => [muted("test "), ...citationItem(test)]),
    );
  node.addEventListener("toggle", fill, { once: true });
  return [node];
}

/** Those with children and no parent, and one of each cycle that none of them reaches. @param {number[][]} children */
function tops(children) {
  const hasParent = new Set(data.edges.map(([child]) => child));
  const parents = [...children.keys()].filter((index) => children[index].length > 0);
  const reached = new Set();
  return [...parents.filter((it) => !hasParent.has(it)), ...parents.filter((it) => hasParent.has(it))].filter((top) => {
    if (reached.has(top)) return false;
    const below = [top];
    for (const index of below) {
      if (reached.has(index)) continue;
      reached.add(index);
      for (const child of children[index]) below.push(child);
    }
    return true;
  });
}

export function drawTree() {
  /** @type {number[][]} */
  const children = data.requirements.map(() => []);
  for (const [child, parent] of data.edges) children[parent].push(child);
  byId("hierarchy").hidden = data.edges.length === 0;
  byId("tree").append(list(tops(children), (top) => branch(top, children, [])));
}
