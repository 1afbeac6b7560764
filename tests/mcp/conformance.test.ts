// The official conformance suite. Its other scenarios call tools of its own example server, or need resources, prompts,
// logging, completion, elicitation or tasks.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { makeFolder, serveHttp } from './server.ts';

const scenarios = {
  '2025-11-25': ['server-initialize', 'server-session-lifecycle', 'ping', 'tools-list', 'server-sse-multiple-streams', 'dns-rebinding-protection'],
  '2026-07-28': ['server-stateless', 'tools-list', 'server-sse-multiple-streams', 'dns-rebinding-protection', 'caching', 'http-header-validation'],
};
const notApplicable = /^Not testable: server does not list the diagnostic tool|^(prompts|resources)\/.* error -32601/;

test('conformance', async (t) => {
  const folder = makeFolder(t);
  const server = await serveHttp(folder, []);
  try {
    for (const [version, names] of Object.entries(scenarios)) {
      for (const name of names) {
        await t.test(`${name} in ${version}`, async (scenario) => {
          const results = join(folder, version, name);
          const flags = ['server', '--url', server.url, '--scenario', name, '--spec-version', version, '--output-dir', results];
          // Its exit status also counts the checks that do not apply.
          await new Promise((resolve) => execFile(join(import.meta.dirname, 'node_modules/.bin/conformance'), flags, resolve));
          const checks: Record<string, string>[] = JSON.parse(readFileSync(globSync(`${results}/**/checks.json`)[0], 'utf8'));
          const faults = checks.filter((check) => ['FAILURE', 'WARNING'].includes(check.status));
          assert.deepEqual(faults.filter((check) => !notApplicable.test(check.errorMessage ?? '')), []);
          const passed = checks.filter((check) => check.status === 'SUCCESS').length;
          assert.ok(passed > 0);
          scenario.diagnostic(`${passed} passed, ${faults.length} do not apply`);
        });
      }
    }
  } finally {
    await server.stop();
  }
});
