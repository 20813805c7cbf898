// Completion and hover in reqlens.toml. VS Code has no TOML support, and Even Better TOML takes
// no schema that is only a file of another extension. The server reports a config's errors.

import fs from "node:fs";
import * as vscode from "vscode";
import { type Key, keysAfter, type Schema } from "./schema";

const CONFIG = { pattern: "**/reqlens.toml" };

export function registerConfigHelp(schemaFile: string): vscode.Disposable {
  const schema = JSON.parse(fs.readFileSync(schemaFile, "utf8")) as Schema;

  const keysAt = (document: vscode.TextDocument, line: number): Key[] => {
    if (/^\s*\[/.test(document.lineAt(line).text)) return keysAfter(schema, []).filter((key) => key.isTable);
    return keysAfter(schema, document.getText(new vscode.Range(0, 0, line, 0)).split(/\r?\n/));
  };

  const provideCompletionItems = (document: vscode.TextDocument, position: vscode.Position) => {
    const keys = keysAt(document, position.line);
    const before = document.lineAt(position).text.slice(0, position.character);
    const assigned = /^\s*([\w-]+)\s*=\s*"?\w*$/.exec(before)?.[1];
    if (assigned !== undefined) {
      const range = document.getWordRangeAtPosition(position, /["\w]+/);
      const values = keys.find((key) => key.name === assigned)?.values ?? [];
      return values.map((label) => ({ label, range, kind: vscode.CompletionItemKind.EnumMember }));
    }
    if (!/^\s*\[?[\w-]*$/.test(before)) return [];
    const range = document.getWordRangeAtPosition(position, /[\w-]+/);
    const offered = keys.filter((key) => key.isTable === before.includes("["));
    return offered.map(({ name, description, isTable }) => ({
      label: name,
      insertText: isTable || document.lineAt(position).text.includes("=") ? name : `${name} = `,
      documentation: new vscode.MarkdownString(description),
      kind: vscode.CompletionItemKind.Property,
      range,
    }));
  };

  const provideHover = (document: vscode.TextDocument, position: vscode.Position) => {
    const range = document.getWordRangeAtPosition(position, /(?<=^\s*\[?)[\w-]+/);
    const key = range && keysAt(document, position.line).find(({ name }) => name === document.getText(range));
    return key && new vscode.Hover(new vscode.MarkdownString(key.description), range);
  };

  return vscode.Disposable.from(
    vscode.languages.registerCompletionItemProvider(CONFIG, { provideCompletionItems }, "[", '"'),
    vscode.languages.registerHoverProvider(CONFIG, { provideHover }),
  );
}
