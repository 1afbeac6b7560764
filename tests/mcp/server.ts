// Starts the built program for a test, in a folder that goes with it.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { TestContext } from 'node:test';

const repository = join(import.meta.dirname, '../..');
export const program = process.env.LANDFALL ?? join(repository, 'build/landfall');
export const demo = ['--source', join(repository, 'examples'), '--app', join(repository, 'examples/app')];

export function makeFolder(t: TestContext): string {
  const folder = mkdtempSync(join(tmpdir(), 'landfall-mcp-'));
  chmodSync(folder, 0o755); // under root, the private PostgreSQL runs as another user
  t.after(() => {
    spawnSync(program, ['stop'], { cwd: folder });
    rmSync(folder, { recursive: true, force: true });
  });
  return folder;
}

export interface HttpServer {
  url: string;
  stop(): Promise<number | null>;
}

export async function serveHttp(folder: string, flags: string[], token = ''): Promise<HttpServer> {
  const server = spawn(program, ['mcp', '--port', '0', ...(token ? ['--token', 'env:TOKEN'] : ['--no-token']), ...flags], {
    cwd: folder,
    env: { ...process.env, TOKEN: token },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const ended = once(server, 'exit');
  const stop = async () => {
    server.kill();
    return (await ended)[0];
  };
  for await (const line of createInterface(server.stderr)) {
    const url = /http:\S+/.exec(line);
    if (url) return { url: url[0], stop };
  }
  throw new Error('the server ended without serving');
}
