// A folder with a workspace, and the consoles that a test starts in it.
import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { CLIENT, CLIENT_SECRET, type Provider } from "./provider.ts";

export const ROOT = join(import.meta.dirname, "../../..");
const PROGRAM = process.env.LANDFALL ?? join(ROOT, "build/landfall");
// No key, endpoint or proxy of the machine's reaches the program.
const ENVIRONMENT = { PATH: process.env.PATH, OIDC_SECRET: CLIENT_SECRET };

export interface Served {
  url: string;
  port: number;
  sign_in?: string;
  /** As Ctrl-C does. Gives the exit status. */
  stop(): Promise<number>;
}

export class Site {
  readonly folder = mkdtempSync(join(tmpdir(), "lf-console-"));
  readonly #servers: ChildProcess[] = [];

  constructor() {
    // Under root, the private PostgreSQL runs as another user.
    chmodSync(this.folder, 0o755);
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  write(name: string, content: string): void {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content);
  }

  read(name: string): string {
    return readFileSync(this.path(name), "utf8");
  }

  copyDemo(name: string): void {
    cpSync(join(ROOT, "examples"), this.path(name), { recursive: true });
  }

  try(...words: string[]) {
    const ended = spawnSync(PROGRAM, [...words, "--json"], { cwd: this.folder, env: ENVIRONMENT, encoding: "utf8", timeout: 400_000 });
    return { status: ended.status, data: JSON.parse(ended.stdout || "{}"), errors: ended.stderr };
  }

  run(...words: string[]) {
    const { status, data, errors } = this.try(...words);
    if (status !== 0) throw new Error(`landfall ${words.join(" ")} ended with ${status}: ${JSON.stringify(data)} ${errors}`);
    return data;
  }

  /** Runs SQL in a run's target, by the command that `status` gives. */
  sql(client: string, statement: string): string {
    const ended = spawnSync("sh", ["-c", `${client} -XAtq -v ON_ERROR_STOP=1`], { input: statement, encoding: "utf8" });
    if (ended.status !== 0) throw new Error(ended.stderr);
    return ended.stdout.trim();
  }

  async serve(...flags: string[]): Promise<Served> {
    const child = spawn(PROGRAM, ["serve", "--port", "0", ...flags], { cwd: this.folder, env: ENVIRONMENT, stdio: ["ignore", "ignore", "pipe"] });
    this.#servers.push(child);
    let printed = "";
    for await (const piece of child.stderr.iterator({ destroyOnReturn: false })) {
      printed += piece;
      if (printed.includes("Ctrl-C")) break;
    }
    const [, url, port] = /console is at (\S+) .*port (\d+)/.exec(printed) ?? [];
    if (!url) throw new Error(printed);
    child.stderr.pipe(process.stderr);
    return { url, port: Number(port), sign_in: /\S+link=\w+/.exec(printed)?.[0], stop: () => interrupt(child) };
  }

  serveTeam(provider: Provider, ...flags: string[]): Promise<Served> {
    const oidc = ["--oidc-issuer", provider.issuer, "--oidc-client", CLIENT, "--oidc-secret", "env:OIDC_SECRET"];
    return this.serve(...oidc, "--request-rate", "256", ...flags);
  }

  /** Ends what the test started, the private PostgreSQL servers too. */
  async close(): Promise<void> {
    await Promise.all(this.#servers.map(interrupt));
    const files = existsSync(this.path(".landfall")) ? readdirSync(this.path(".landfall"), { recursive: true, encoding: "utf8" }) : [];
    for (const file of files.filter((name) => name.endsWith("postmaster.pid")))
      process.kill(Number.parseInt(this.read(`.landfall/${file}`)), "SIGQUIT");
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 20 });
  }
}

async function interrupt(child: ChildProcess): Promise<number> {
  if (child.exitCode === null && child.signalCode === null) {
    child.kill("SIGINT");
    await once(child, "exit");
  }
  return child.exitCode ?? -1;
}
