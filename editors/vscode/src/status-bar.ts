// The status bar item: the active file's coverage, and the state of its catalogue.

import * as vscode from "vscode";
import type { Connection } from "./connection";
import { type Summary, summarize } from "./summary";

const BACKGROUNDS: Partial<Record<Summary["state"], vscode.ThemeColor>> = {
  broken: new vscode.ThemeColor("statusBarItem.errorBackground"),
  missing: new vscode.ThemeColor("statusBarItem.warningBackground"),
};

export function showStatusBar(connection: Connection): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "reqlens";

  const render = () => {
    const { status, failure } = connection;
    const summary: Summary | undefined =
      failure === undefined
        ? summarize(status, vscode.window.activeTextEditor?.document.uri.toString())
        : { text: "$(error) reqlens is not running", details: [failure], state: "broken" };
    if (!summary) {
      item.hide();
      return;
    }
    item.text = summary.text;
    item.tooltip = tooltip(summary.details);
    item.backgroundColor = BACKGROUNDS[summary.state];
    item.command = failure === undefined ? "reqlens.gaps.focus" : "reqlens.restart";
    item.show();
  };
  return vscode.Disposable.from(item, connection.onStatus(render), vscode.window.onDidChangeActiveTextEditor(render));
}

function tooltip(details: string[]): vscode.MarkdownString {
  const links = { "reqlens.checkWorkspace": "Check workspace", "reqlens.showLog": "Show log", "reqlens.restart": "Restart" };
  const text = new vscode.MarkdownString();
  text.isTrusted = { enabledCommands: Object.keys(links) };
  for (const detail of details) text.appendText(detail).appendMarkdown("\n\n");
  const actions = Object.entries(links).map(([command, title]) => `[${title}](command:${command})`);
  return text.appendMarkdown(`---\n\n${actions.join(" · ")}`);
}
