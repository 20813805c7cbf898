// Turns the server's places into VS Code's. Both count in UTF-16.

import * as vscode from "vscode";
import type { Place } from "./protocol";

export function toRange({ range: { start, end } }: Place): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}
