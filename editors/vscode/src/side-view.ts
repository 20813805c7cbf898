// The Gaps and Requirements views. Each asks for the overview only while it is visible.

import * as vscode from "vscode";
import type { Connection } from "./connection";
import type { ProjectOverview } from "./protocol";
import { Refresher } from "./refresher";
import { gapRows, requirementRows, type Row } from "./rows";
import { Tree } from "./tree";
import { tally } from "./wording";

interface Pane {
  id: string;
  /** Whether it needs the list of requirements, which can be large. */
  requirements: boolean;
  rows: (projects: ProjectOverview[]) => Row[];
  description: (projects: ProjectOverview[]) => string;
  whenEmpty: string;
}

const GAPS: Pane = {
  id: "reqlens.gaps",
  requirements: false,
  rows: gapRows,
  description: (projects) => tally(projects.flatMap((project) => project.gaps)),
  whenEmpty: "No gaps.",
};

const REQUIREMENTS: Pane = {
  id: "reqlens.requirements",
  requirements: true,
  rows: requirementRows,
  description(projects) {
    const needs = projects.flatMap((project) => project.requirements);
    const cited = needs.filter((need) => need.code.length > 0).length;
    return `${cited.toLocaleString("en")} of ${needs.length.toLocaleString("en")} with code`;
  },
  whenEmpty: "No requirements.",
};

export function showSideView(connection: Connection): vscode.Disposable {
  let hadProject = false;
  const offer = () => {
    const { projects } = connection.status;
    // There is no project for a moment while the server restarts. The view must not close then.
    const hasProject = projects.length === 0 ? hadProject : projects.some((project) => !project.quiet);
    if (hasProject === hadProject) return;
    hadProject = hasProject;
    void vscode.commands.executeCommand("setContext", "reqlens.hasProject", hasProject);
  };
  return vscode.Disposable.from(connection.onStatus(offer), showPane(GAPS, connection), showPane(REQUIREMENTS, connection));
}

function showPane(pane: Pane, connection: Connection): vscode.Disposable {
  const tree = new Tree();
  const view = vscode.window.createTreeView(pane.id, { treeDataProvider: tree, showCollapseAll: true });
  view.message = "Reading the project…";

  const show = (rows: Row[], description: string, message: string) => {
    tree.show(rows);
    view.description = description;
    view.message = message;
  };
  const refresher = new Refresher(async () => {
    try {
      const projects = await connection.overview({ requirements: pane.requirements });
      if (!projects) {
        show([], "", "The server is not running.");
        return;
      }
      const rows = pane.rows(projects);
      show(rows, pane.description(projects), troubles(projects) || (rows.length === 0 ? pane.whenEmpty : ""));
    } catch (error) {
      show([], "", `The list could not be loaded. ${String(error)}`);
    }
  });
  refresher.setVisible(view.visible);

  const invalidate = () => refresher.invalidate();
  return vscode.Disposable.from(
    view,
    refresher,
    view.onDidChangeVisibility(({ visible }) => refresher.setVisible(visible)),
    connection.onStatus(invalidate),
    // Typing in code moves gaps at once. The long list waits for the next status, as after a save.
    ...(pane.requirements ? [] : [connection.onFindings(invalidate)]),
  );
}

function troubles(projects: ProjectOverview[]): string {
  const troubled = projects.filter(({ state }) => state === "broken" || state === "missing");
  return troubled.map((project) => project.message).join("\n");
}
