// Keeps one server running for all workspace folders, and passes on what it reports.

import os from "node:os";
import * as vscode from "vscode";
import { type LanguageClient, State } from "vscode-languageclient/node";
import { createClient } from "./client";
import { locateServer, type Server } from "./locate";
import type { ProjectOverview, Status } from "./protocol";
import { serverPath, serverSettings } from "./settings";

const NO_STATUS: Status = { projects: [], files: {} };
const STOPPED = "The reqlens server has stopped. The log may say why.";

export class Connection {
  status = NO_STATUS;
  /** Why no server runs. */
  failure: string | undefined;

  private readonly statusChanged = new vscode.EventEmitter<void>();
  private readonly findingsChanged = new vscode.EventEmitter<void>();
  readonly onStatus = this.statusChanged.event;
  readonly onFindings = this.findingsChanged.event;

  private running: { client: LanguageClient; command: string } | undefined;
  private queue = Promise.resolve();

  constructor(
    private readonly extensionFolder: string,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  /** Follows the settings, the folders and trust. It restarts only if they choose another server. */
  update(): Promise<void> {
    return this.inTurn(() => this.connect());
  }

  restart(): Promise<void> {
    return this.inTurn(async () => {
      this.failure = undefined;
      await this.disconnect();
      await this.connect();
    });
  }

  stop(): Promise<void> {
    return this.inTurn(() => this.disconnect());
  }

  /** The projects that have requirements, or ought to. `undefined` if no server runs. */
  async overview(params: { requirements: boolean }): Promise<ProjectOverview[] | undefined> {
    await this.queue;
    const client = this.running?.client;
    if (!client?.isRunning()) return undefined;
    const answer = await client.sendRequest<{ projects: ProjectOverview[] }>("reqlens/overview", params);
    return answer.projects.filter((project) => !project.quiet);
  }

  /** A client cannot be stopped while it starts, so these steps never overlap. */
  private inTurn(step: () => Promise<void>): Promise<void> {
    this.queue = this.queue.then(step).catch(async (error: unknown) => {
      await this.disconnect();
      this.fail(error instanceof Error ? error.message : String(error));
    });
    return this.queue;
  }

  private async connect(): Promise<void> {
    const server = this.locate();
    if (this.running?.command === server.command && this.running.client.isRunning()) {
      const settings = { reqlens: serverSettings() };
      await this.running.client.sendNotification("workspace/didChangeConfiguration", { settings });
      return;
    }
    await this.disconnect();
    await this.start(server);
  }

  private locate(): Server {
    return locateServer({
      setting: serverPath(),
      folders: (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath),
      isTrusted: vscode.workspace.isTrusted,
      extensionFolder: this.extensionFolder,
      home: os.homedir(),
      searchPath: process.env.PATH ?? "",
      platform: process.platform,
    });
  }

  private async start({ command, origin }: Server): Promise<void> {
    this.log.info(`starting ${command} (${origin})`);
    const client = createClient(command, this.log, () => this.findingsChanged.fire());
    this.running = { client, command };
    client.onNotification("reqlens/status", (status: Status) => this.report(status, undefined));
    try {
      await client.start();
    } catch (cause) {
      const advice = "Point reqlens.server.path at a working server, or reinstall the extension.";
      throw new Error(`${command} (${origin}) did not start. ${advice}`, { cause });
    }
    this.report(this.status, undefined);
    // The client restarts a crashed server by itself, a few times.
    client.onDidChangeState(({ newState }) => {
      if (this.running?.client !== client) return;
      this.report(NO_STATUS, newState === State.Stopped ? STOPPED : undefined);
    });
  }

  private async disconnect(): Promise<void> {
    const client = this.running?.client;
    this.running = undefined;
    if (client) this.report(NO_STATUS, undefined);
    await client?.dispose().catch((error: unknown) => this.log.warn(String(error)));
  }

  private report(status: Status, failure: string | undefined): void {
    this.status = status;
    this.failure = failure;
    this.statusChanged.fire();
  }

  private fail(message: string): void {
    if (message === this.failure) return;
    this.log.error(message);
    this.report(NO_STATUS, message);
    void offerRemedies(message);
  }
}

async function offerRemedies(message: string): Promise<void> {
  const choice = await vscode.window.showErrorMessage(
    message,
    { title: "Open Settings", command: "workbench.action.openSettings", args: ["reqlens.server.path"] },
    { title: "Try Again", command: "reqlens.restart", args: [] },
    { title: "Show Log", command: "reqlens.showLog", args: [] },
  );
  if (choice) await vscode.commands.executeCommand(choice.command, ...choice.args);
}
