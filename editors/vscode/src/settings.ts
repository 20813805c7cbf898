// Reads the `reqlens` settings. In an untrusted workspace only the user's own count.

import * as vscode from "vscode";

export function serverPath(): string {
  return pathSetting("server.path");
}

/** What the server takes at initialization and at each change. */
export function serverSettings(): { needs: string; config: string } {
  return { needs: pathSetting("needs"), config: pathSetting("config") };
}

function pathSetting(key: string): string {
  const settings = vscode.workspace.getConfiguration("reqlens");
  const value = vscode.workspace.isTrusted ? settings.get(key) : settings.inspect(key)?.globalValue;
  return typeof value === "string" ? value.trim() : "";
}
