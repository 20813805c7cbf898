// What the status bar says about a file. It does not import `vscode`.

import type { FileStatus, ProjectStatus, Status } from "./protocol";
import { counted } from "./wording";

export interface Summary {
  text: string;
  details: string[];
  state: ProjectStatus["state"];
}

const WORST_FIRST = ["broken", "missing", "stale", "loaded"] as const;
const ICONS = { loaded: "checklist", stale: "history", broken: "error", missing: "warning" };

/** `undefined` where there are no requirements. A file in no project gets the worst project's state. */
export function summarize(status: Status, uri: string | undefined): Summary | undefined {
  const file = uri === undefined ? undefined : status.files[uri];
  const projects = status.projects.filter(({ quiet, root }) => !quiet && (!file || root === file.root));
  const state = WORST_FIRST.find((worst) => projects.some((project) => project.state === worst));
  if (!state) return undefined;

  const isIndexing = projects.some((project) => project.indexing);
  const count = projects.reduce((sum, project) => sum + project.requirementCount, 0);
  // With nothing to check against, nothing has a warning, which is not the same as being covered.
  const coverage = file && file.total > 0 && count > 0 ? file : undefined;
  const parts = [
    coverage ? `${coverage.covered}/${coverage.total} covered` : count > 0 && counted(count, "requirement"),
    state !== "loaded" && `catalogue ${state}`,
    isIndexing && "indexing",
  ].filter((part) => part !== false);
  return {
    text: `$(${isIndexing ? "sync~spin" : ICONS[state]}) ${parts.join(" · ") || "no requirements"}`,
    details: [...(coverage ? explain(coverage) : []), ...projects.flatMap(({ message }) => message.split("\n"))],
    state,
  };
}

function explain({ covered, total, pending }: FileStatus): string[] {
  const coverage = `${covered} of ${total} covered, counting this file and the exceptions it raises`;
  return pending === 0 ? [coverage] : [coverage, `${counted(pending, "requirement")} not built yet`];
}
