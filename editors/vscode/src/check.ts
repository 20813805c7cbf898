// "Check Workspace": puts the findings of closed files in the Problems panel, beside the live ones.

import * as vscode from "vscode";
import type { Connection } from "./connection";
import { toRange } from "./place";
import type { Gap, ProjectOverview } from "./protocol";
import { counted, tally } from "./wording";

const SEVERITIES = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  info: vscode.DiagnosticSeverity.Information,
  hint: vscode.DiagnosticSeverity.Hint,
};

export function registerCheck(connection: Connection): vscode.Disposable {
  const problems = vscode.languages.createDiagnosticCollection("reqlens check");

  const check = async () => {
    const projects = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: "Checking the workspace" },
      () => connection.overview({ requirements: false }),
    );
    problems.clear();
    if (!projects) {
      void vscode.window.showErrorMessage(connection.failure ?? "The reqlens server is not running.");
      return;
    }
    const gaps = projects.flatMap((project) => project.gaps);
    const isOpen = new Set(vscode.workspace.textDocuments.map(({ uri }) => uri.toString()));
    const entries = gaps.map((gap) => ({ uri: vscode.Uri.parse(gap.location.uri), gap }));
    const closed = entries.filter(({ uri }) => !isOpen.has(uri.toString()));
    problems.set(closed.map(({ uri, gap }) => [uri, [diagnostic(gap)]]));
    if (gaps.length > 0) await vscode.commands.executeCommand("workbench.panel.markers.view.focus");
    announce(projects, gaps);
  };

  return vscode.Disposable.from(
    problems,
    vscode.commands.registerCommand("reqlens.checkWorkspace", check),
    // The server reports on a file from the moment it opens.
    vscode.workspace.onDidOpenTextDocument(({ uri }) => problems.delete(uri)),
    connection.onStatus(() => {
      if (connection.status.projects.length === 0) problems.clear();
    }),
  );
}

function diagnostic({ location, message, severity, rule }: Gap): vscode.Diagnostic {
  const finding = new vscode.Diagnostic(toRange(location), message, SEVERITIES[severity]);
  return Object.assign(finding, { source: "reqlens", code: rule });
}

function announce(projects: ProjectOverview[], gaps: Gap[]): void {
  const troubled = projects.find(({ state }) => state === "broken" || state === "missing");
  if (troubled || projects.length === 0) {
    void vscode.window.showWarningMessage(troubled?.message ?? "reqlens found no requirements in this workspace.");
    return;
  }
  const count = projects.reduce((sum, project) => sum + project.requirementCount, 0);
  void vscode.window.showInformationMessage(
    `reqlens found ${tally(gaps) || "no gaps"}, against ${counted(count, "requirement")}.`,
  );
}
