// Chooses the server to run. It never runs one, and does not import `vscode`, so Node can test it.

import fs from "node:fs";
import path from "node:path";

export interface Search {
  /** `reqlens.server.path`, or empty. */
  setting: string;
  folders: string[];
  isTrusted: boolean;
  extensionFolder: string;
  home: string;
  searchPath: string;
  platform: NodeJS.Platform;
}

export interface Server {
  command: string;
  origin: "setting" | "virtual environment" | "bundled" | "PATH";
}

/** Throws, with advice for the user, if there is no server. */
export function locateServer(search: Search): Server {
  const first = (origin: Server["origin"], candidates: string[]) => {
    const command = candidates.find((file) => isProgram(file) && mayRun(file, origin, search));
    return command === undefined ? undefined : { command, origin };
  };

  if (search.setting !== "") {
    const candidates = fromSetting(search);
    const server = first("setting", candidates);
    if (server) return server;
    // A typo must not pass unseen. A program that only awaits trust gives way to the others.
    if (!candidates.some(isProgram)) {
      throw new Error(
        `reqlens.server.path is "${search.setting}", which is not a program. ` +
          "Correct it, or clear it to use the bundled server.",
      );
    }
  }

  const name = programName("reqlens", search);
  const server =
    first("virtual environment", inEnvironments(name, search)) ??
    first("bundled", [path.join(search.extensionFolder, "server", name)]) ??
    first("PATH", onSearchPath(name, search));
  if (server) return server;
  throw new Error(
    "The reqlens server was not found. Install the .vsix for this platform, run " +
      "`cargo install --locked --path .` in a clone of reqlens, or set reqlens.server.path." +
      (search.isTrusted ? "" : " A server in the workspace is used only once you trust it."),
  );
}

function fromSetting(search: Search): string[] {
  const expanded = search.setting
    .replace(/^(~|\$\{userHome\})(?=[\\/])/, () => search.home)
    .replace(/^\$\{workspaceFolder\}/, ".");
  const program = programName(expanded, search);
  if (path.isAbsolute(program)) return [program];
  if (!/[\\/]/.test(program)) return onSearchPath(program, search);
  return search.folders.map((folder) => path.resolve(folder, program));
}

function inEnvironments(name: string, { folders, platform }: Search): string[] {
  const scripts = platform === "win32" ? "Scripts" : "bin";
  return folders.flatMap((folder) =>
    [".venv", "venv", "env"].map((environment) => path.join(folder, environment, scripts, name)),
  );
}

/** Relative entries are left out: they would depend on where the editor was started. */
function onSearchPath(name: string, { searchPath }: Search): string[] {
  const entries = searchPath.split(path.delimiter).filter((entry) => path.isAbsolute(entry));
  return entries.map((entry) => path.join(entry, name));
}

function programName(name: string, { platform }: Search): string {
  return platform === "win32" && !/\.exe$/i.test(name) ? `${name}.exe` : name;
}

function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

function mayRun(file: string, origin: Server["origin"], { isTrusted, folders }: Search): boolean {
  if (isTrusted || origin === "bundled") return true;
  // The workspace controls a file that is in it, and also whatever a link in it leads to.
  const spellings = ancestors(file).map(realPath);
  const roots = folders.map(realPath);
  return !roots.some((root) => spellings.some((spelling) => holds(root, spelling)));
}

function ancestors(file: string): string[] {
  const parent = path.dirname(file);
  return parent === file ? [file] : [file, ...ancestors(parent)];
}

function realPath(file: string): string {
  try {
    return fs.realpathSync.native(file);
  } catch {
    return file;
  }
}

function holds(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}
