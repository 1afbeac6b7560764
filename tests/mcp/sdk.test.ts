// The official client, over both transports and both generations of the protocol.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';

import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

import { demo, makeFolder, program, serveHttp } from './server.ts';

const token = 'a-token-for-this-test-only';

async function withClient(t: TestContext, transport: string, version: string, work: (client: Client, folder: string) => Promise<void>) {
  const folder = makeFolder(t);
  const mode = version === '2026-07-28' ? { pin: version } : 'legacy';
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } });
  const server = transport === 'http' ? await serveHttp(folder, demo, token) : undefined;
  try {
    await client.connect(
      server
        ? new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers: { Authorization: `Bearer ${token}` } } })
        : new StdioClientTransport({ command: program, args: ['mcp', ...demo], cwd: folder }),
    );
    assert.equal(client.getNegotiatedProtocolVersion(), version);
    await work(client, folder);
  } finally {
    await client.close();
    if (server) assert.equal(await server.stop(), 0);
  }
}

async function call(client: Client, name: string, args = {}) {
  const result = await client.callTool({ name, arguments: args });
  assert.equal(result.isError, false, JSON.stringify(result));
  return result.structuredContent as Record<string, any>;
}

function audit(folder: string) {
  return readFileSync(join(folder, '.landfall/audit.jsonl'), 'utf8').trim().split('\n').map((line) => JSON.parse(line));
}

async function cancelMigration(client: Client, folder: string) {
  const cancel = new AbortController();
  await assert.rejects(client.callTool({ name: 'migrate' }, { signal: cancel.signal, onprogress: () => cancel.abort() }));
  while (!audit(folder).some((line) => line.operation === 'migrate')) await pause(50);
  assert.match(audit(folder).at(-1).detail, /interrupted/);
}

for (const transport of ['stdio', 'http']) {
  for (const version of ['2026-07-28', '2025-11-25']) {
    test(`the demo reaches the gate over ${transport} in ${version}`, { timeout: 300_000 }, (t) =>
      withClient(t, transport, version, async (client, folder) => {
        const { tools } = await client.listTools();
        assert.equal(tools.find((tool) => tool.name === 'target_query')?.annotations?.readOnlyHint, true);
        assert.equal((await call(client, 'assess')).summary.tables, 6);
        await cancelMigration(client, folder);

        const progress: number[] = [];
        const run = await client.callTool({ name: 'migrate' }, { onprogress: (notice) => progress.push(notice.progress), resetTimeoutOnProgress: true });
        assert.equal((run.structuredContent as any).state, 'READY_FOR_APPROVAL');
        assert.ok(progress.length > 3 && progress.every((value, i) => i === 0 || value > progress[i - 1]), String(progress));

        const [source, target] = await Promise.all([call(client, 'source_checksum'), call(client, 'target_checksum')]);
        assert.equal(source.tables.length, 6);
        assert.deepEqual(target, source);
        assert.deepEqual((await call(client, 'target_query', { sql: 'SELECT count(*) FROM filings' })).rows, [['6000']]);

        const cutover = await client.callTool({ name: 'target_cutover' });
        assert.equal(cutover.isError, true);
        assert.match((cutover.content[0] as any).text, /no open approval.*verification passed/);
        await assert.rejects(client.callTool({ name: 'absent' }), /there is no tool/);
        assert.equal((await call(client, 'status')).state, 'READY_FOR_APPROVAL');
        assert.ok(!JSON.stringify(audit(folder)).includes(token));
      }));
  }
}

test('HTTP refuses what is not a call from the holder of the token', async (t) => {
  const server = await serveHttp(makeFolder(t), [], token);
  const ping = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' });
  const status = (headers: Record<string, string>, body = ping, method = 'POST') =>
    new Promise((resolve, reject) => {
      const usual = { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' };
      request(server.url, { method, headers: { ...usual, ...headers } }, (response) => resolve(response.resume().statusCode))
        .on('error', reject)
        .end(body);
    });
  try {
    assert.equal(await status({}), 200);
    assert.equal(await status({}, JSON.stringify({ jsonrpc: '2.0', method: 'notifications/initialized' })), 202);
    assert.equal(await status({ Authorization: '' }), 401);
    assert.equal(await status({ Authorization: `Bearer ${token}x` }), 401);
    assert.equal(await status({ Origin: 'http://other.example' }), 403);
    assert.equal(await status({ Origin: 'null' }), 403);
    assert.equal(await status({ Host: 'other.example' }), 403);
    assert.equal(await status({ 'Content-Type': 'text/plain' }), 415);
    assert.equal(await status({ 'MCP-Protocol-Version': '1999-01-01' }), 400);
    assert.equal(await status({}, '{'), 400);
    assert.equal(await status({}, '['.repeat(100_000)), 400);
    assert.equal(await status({ 'Content-Length': '5000000' }, ''), 413);
    assert.equal(await status({}, '', 'GET'), 405);
  } finally {
    await server.stop();
  }
});
