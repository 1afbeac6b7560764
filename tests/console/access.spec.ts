// Who gets what, over every route.
import { expect, test } from "@playwright/test";
import { Validator } from "@seriousme/openapi-schema-validator";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Client, type Reply, send, signInReply } from "./support/client.ts";
import { addEstate, writeSmallExport } from "./support/estates.ts";
import { Provider } from "./support/provider.ts";
import { ROOT, Site } from "./support/site.ts";

interface Route {
  method: string;
  path: string;
}

let site: Site;
let provider: Provider;
let url: string;
let ana: Client; // runs north
let sam: Client; // runs south
let vic: Client; // views north
let script: Client; // has every role in north
let run: string;
let job: string;
// oxlint-disable-next-line no-explicit-any
let description: any;

/** The pages are read from the program's own list, and the API from its description. */
function privateRoutes(): Route[] {
  const list = readFileSync(join(ROOT, "src/frontends/http/pages/routes.cpp"), "utf8");
  const pages = [...list.matchAll(/\{"(GET|POST)", "([^"]+)", \w+(, kPublic)?\}/g)];
  expect(pages.length).toBe(list.match(/"(GET|POST)"/g)?.length);
  expect(pages.filter((page) => page[3]).map((page) => page[2])).toEqual(["/static/{id}", "/signin", "/auth/start", "/auth/callback"]);
  const api = Object.entries<object>(description.paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => ({ method: method.toUpperCase(), path: `/api/v1${path}` })),
  );
  const actions = api
    .filter(({ method, path }) => method === "POST" && path.includes("{estate}"))
    .map(({ path }) => ({ method: "POST", path: `/estates/{estate}/do/${path.split("/").slice(5).join("-")}` }));
  return [...pages.filter((page) => !page[3]).map((page) => ({ method: page[1], path: page[2] })), ...api, ...actions];
}

function visit(client: Client, { method, path }: Route, estate: string): Promise<Reply> {
  const id = path.includes("/jobs/") ? job : path.includes("/lists/") ? "objects.csv" : "d1";
  const filled = path.replace("{estate}", estate).replace("{id}", id);
  return method === "GET" ? client.get(filled) : client.post(filled);
}

function expectNothingOfNorth(reply: Reply, route: Route): void {
  for (const secret of ["PEOPLE_NORTH", "kim@example.org", run, site.folder])
    expect(JSON.stringify(reply), route.path).not.toContain(secret);
}

test.beforeAll(async () => {
  site = new Site();
  provider = await Provider.start();
  writeSmallExport(site, "north/export", "NORTH");
  site.write("north/app/report.py", 'cursor = connect("scott", "tiger").cursor()\ncursor.execute("SELECT NVL(team, \'none\') FROM people_north")\n');
  writeSmallExport(site, "south/export", "SOUTH");
  writeSmallExport(site, "allowed/export", "NEW");
  addEstate(site, "north", { admin: ["ana@example.com", "token:ci"], approver: ["ana@example.com", "token:ci"], viewer: ["group:viewers"] }, { app: "app" });
  addEstate(site, "south", { admin: ["sam@example.com"], approver: ["sam@example.com"] });
  const reach = ["--allow-folder", "allowed", "--allow-host", "127.0.0.1:1", "--allow-secret", "env:SOURCE_PASSWORD", "--allow-target", "owner@127.0.0.1:1/new"];
  ({ url } = await site.serveTeam(provider, "--onboarder", "ana@example.com", ...reach));
  const person = async (email: string, groups?: string[]) => Client.of(url, await signInReply(url, provider, { email, groups }));
  [ana, sam, vic] = [await person("ana@example.com"), await person("sam@example.com"), await person("vic@example.com", ["viewers"])];
  script = new Client(url, { authorization: `Bearer ${site.run("token", "create", "ci").token}` });

  expect((await script.call("north", "assess")).json.summary.tables).toBe(2);
  const begun = await ana.post("/api/v1/estates/north/migrate", {}, { prefer: "respond-async" });
  expect(begun.status).toBe(202);
  job = begun.json.job;
  let ended = begun;
  while (ended.status === 202) ended = await ana.get(begun.headers.location ?? "");
  expect([ended.json.state, ended.headers["landfall-exit-status"]]).toEqual(["READY_FOR_APPROVAL", "0"]);
  run = ended.json.run;
  description = (await script.get("/api/v1/openapi.json")).json;
});

test.afterAll(async () => {
  await site.close();
  provider.stop();
});

test("the description is valid OpenAPI, with every operation that the docs list", async () => {
  expect(await new Validator().validate(structuredClone(description))).toEqual({ valid: true });
  const manual = readFileSync(join(ROOT, "docs/console-api.md"), "utf8");
  const documented = [...manual.matchAll(/^\| (GET|POST) \| ([^|]+) \|/gm)].flatMap(([, method, paths]) =>
    [...paths.matchAll(/`([^`]+)`/g)].map(([, path]) => `${method} ${path.startsWith("/") ? "" : "/estates/{estate}/"}${path.replaceAll(" ", "/")}`),
  );
  const offered = privateRoutes().filter(({ path }) => path.startsWith("/api/"));
  expect(offered.map(({ method, path }) => `${method} ${path.slice("/api/v1".length)}`).sort()).toEqual(documented.sort());
});

test("no route gives anything without sign-in", async () => {
  const strangers = [new Client(url), new Client(url, { authorization: "Bearer lft_0" }), new Client(url, { cookie: ana.headers.cookie.replace(/=\w/, "=x") })];
  for (const [index, route] of privateRoutes().entries()) {
    for (const stranger of [strangers[0], strangers[1 + (index % 2)]]) {
      const reply = await visit(stranger, route, "north");
      expect(reply.status, route.path).toBe(401);
      expectNothingOfNorth(reply, route);
    }
  }
  expect((await script.get("/estates/north/run")).status).toBe(401);
});

test("no route reaches into another estate, or tells it from one that does not exist", async () => {
  for (const route of privateRoutes().filter(({ path }) => path.includes("{estate}"))) {
    const [real, imagined] = [await visit(sam, route, "north"), await visit(sam, route, "nowhere")];
    expect([real.status, real.body], route.path).toEqual([404, imagined.body]);
    expectNothingOfNorth(real, route);
  }
  for (const path of ["/", "/api/v1/estates", `/api/v1/estates/south/status?run=${run}`, `/api/v1/estates/south/jobs/${job}`])
    expect((await sam.get(path)).body, path).not.toMatch(/north|READY_FOR_APPROVAL/i);
  expect((await sam.get("/api/v1/estates/south/status?estate=north")).status).toBe(400);
  expect((await sam.get("/api/v1/estates/default/audit/list")).status).toBe(404);
  expect(existsSync(site.path(".landfall/estates/nowhere"))).toBe(false);
  expect(site.read(".landfall/estates/north/audit.jsonl")).toMatch(/"actor":"sam@example.com","operation":"cutover".*"denied"/);
});

test("a viewer sees no value on any route, and changes nothing", async () => {
  expect((await ana.get("/estates/north/verification/table?name=PEOPLE_NORTH")).body).toContain("kim@example.org");
  for (const route of privateRoutes().filter(({ path }) => path.includes("{estate}") && !path.endsWith("/events"))) {
    const reply = await visit(vic, route, "north");
    expect(reply.status, route.path).toBeLessThan(500);
    expect(reply.body, route.path).not.toMatch(/kim@example.org|violet/);
  }
  expect((await vic.get("/estates/north/verification/table?name=PEOPLE_NORTH")).body).toMatch(/<td>\*\*\*<\/td>/);
  for (const operation of ["verify", "discard", "approve", "cutover", "interrupt"])
    expect((await vic.call("north", operation)).status, operation).toBe(403);
  expect((await vic.get(`/api/v1/estates/north/jobs/${job}`)).status).toBe(404);
  expect((await vic.get("/api/v1/estates/north/status")).json).toMatchObject({ run, state: "READY_FOR_APPROVAL" });
});

test("a password beside a rewritten statement is hidden from a viewer", async () => {
  await vic.call("north", "console/convert");
  expect((await ana.get("/estates/north/review/application?download=patch")).body).toContain("tiger");
  for (const path of ["/estates/north/review/application", "/api/v1/estates/north/console/application"]) {
    const { body } = await vic.get(path);
    expect([/coalesce/i.test(body), body.includes("tiger")], path).toEqual([true, false]);
  }
  expect((await vic.get("/estates/north/review/application?download=patch")).status).toBe(403);
});

test("every POST of a session needs its origin and its own token", async () => {
  const forger = new Client(url, ana.headers);
  forger.csrf = sam.csrf;
  for (const route of privateRoutes().filter(({ method }) => method === "POST"))
    expect((await visit(forger, route, "north")).status, route.path).toBe(403);
  for (const origin of [undefined, "null", "http://127.0.0.1:1", `${url}.example.com`, url.replace("http", "https")])
    expect((await ana.post("/estates/north/do/discard", {}, { origin })).status, origin).toBe(403);
  for (const host of ["rebound.example.com", `rebound.example.com:${new URL(url).port}`, "127.0.0.1"])
    expect((await ana.get("/", { host })).status, host).toBe(421);
  expect((await ana.get("/api/v1/estates/north/discard")).status).toBe(404);
  expect((await ana.get("/api/v1/estates/north/status")).json.state).toBe("READY_FOR_APPROVAL");
});

test("pages allow no script but their own, and are not stored", async () => {
  for (const { headers } of [await ana.get("/"), await ana.get("/missing"), await send("GET", url)]) {
    expect(headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
    expect(headers["content-security-policy"]).not.toContain("unsafe");
    expect([headers["cache-control"], headers["x-content-type-options"]]).toEqual(["no-store", "nosniff"]);
  }
});

test("a script cannot approve, and missing or stale evidence gives 409 with what to do", async () => {
  const { verification } = (await ana.get("/api/v1/estates/north/status")).json.hashes;
  expect((await script.call("north", "approve", { typed: run, seen: verification })).status).toBe(403);
  const conflict = async (reply: Promise<Reply>, message: RegExp) => {
    const { status, json } = await reply;
    expect([status, `${json.error.message} / ${json.error.hint}`]).toEqual([409, expect.stringMatching(message)]);
  };
  await conflict(sam.call("south", "approve"), /no run.*Start a migration/);
  await conflict(sam.call("south", "cutover"), /no run.*Start a migration/);
  await conflict(ana.call("north", "cutover"), /no approval.*approve/);
  await conflict(ana.call("north", "approve", { typed: run, seen: "0".repeat(64) }), /evidence has changed.*decide again/);
  await conflict(ana.call("north", "approve", { typed: "another", seen: verification }), /not the run's id/);
  expect((await ana.call("north", "approve", { typed: run, seen: verification })).json.state).toBe("APPROVED");

  site.write("north/export/PEOPLE_NORTH.csv", `${site.read("north/export/PEOPLE_NORTH.csv")}3,max@example.org,teal\n`);
  await conflict(script.call("north", "cutover"), /changed.*repair/s);
  expect((await script.call("north", "repair")).json.state).toBe("READY_FOR_APPROVAL");
  const stale = await ana.post("/estates/north/do/approve", { typed: run, seen: verification });
  const page = stale.status === 303 ? await followJob(stale.headers.location ?? "") : stale;
  expect([page.status, page.body]).toEqual([409, expect.stringContaining("evidence has changed")]);
});

async function followJob(location: string): Promise<Reply> {
  await ana.get(`/api/v1${location}`, { prefer: "wait=60" });
  return ana.get(location);
}

test("no call can name a file, a host or a command", async () => {
  const outside = { source: "/etc", target: "postgresql://127.0.0.1:1/x", source_password: "command:touch ran", config: "x", workspace: "x", overrides: "x", define: { a: "b" } };
  for (const [name, value] of Object.entries(outside)) {
    expect((await ana.call("north", "migrate", { [name]: value })).status, name).toBe(400);
    expect((await ana.post("/estates/north/do/assess", { [name]: String(value) })).status, name).toBe(400);
  }
  for (const operation of ["convert", "demo", "init", "evidence", "estate/add", "token/create", "console/probe", "agent"])
    expect((await ana.call("north", operation)).status, operation).toBe(404);
  expect((await ana.get("/api/v1/estates/north/impact?name=tagged&draw=drawn.svg")).status).toBe(400);
  for (const name of ["../../../state.db", "../assessment/objects.csv", "objects.csv%00"])
    expect((await ana.get(`/api/v1/estates/north/console/listing?name=${name}`)).status, name).toBe(400);
  expect((await ana.get("/static/..%2Fstate.db")).status).toBe(404);
  expect(["ran", "drawn.svg"].filter((name) => existsSync(site.path(name)))).toEqual([]);
});

test("onboarding stays within what the operator allowed, and echoes no secret", async () => {
  symlinkSync(site.path("south/export"), site.path("allowed/link"));
  const folder = { name: "new", engine: "export", folder: "export" };
  const database = { name: "new", engine: "postgresql", host: "127.0.0.1:1", database: "shop", user: "reader", secret: "env:SOURCE_PASSWORD" };
  const refused = [
    { ...folder, folder: "../south/export" },
    { ...folder, folder: site.path("south/export") },
    { ...folder, folder: "link" },
    { ...folder, app: ".." },
    { ...folder, name: "../hunter2" },
    { ...folder, name: "south" },
    { ...folder, name: "north" },
    { ...folder, name: "default" },
    { ...folder, password: "hunter2" },
    { ...folder, target_host: "127.0.0.1:2", target_database: "x", target_user: "x" },
    { ...folder, approvers: "-----BEGIN PRIVATE KEY----- hunter2" },
    { ...folder, target_host: "127.0.0.1:1", target_database: "north", target_user: "owner" },
    { ...folder, target_host: "127.0.0.1:1", target_database: "new", target_user: "postgres" },
    { ...database, secret: "" },
    { ...database, host: "127.0.0.1:2" },
    { ...database, host: "reader:hunter2@127.0.0.1:1" },
    { ...database, user: "reader:hunter2" },
    { ...database, database: "shop?passfile=hunter2" },
    { ...database, secret: "hunter2" },
    { ...database, secret: "command:touch ran" },
    { ...database, secret: "env:OIDC_SECRET" },
  ];
  for (const answers of refused) {
    for (const reply of [await ana.post("/api/v1/estates", answers), await ana.post("/onboarding", { ...answers, step: "create" })]) {
      expect(reply.status, JSON.stringify(answers)).toBe(400);
      expect(reply.body, JSON.stringify(answers)).not.toMatch(/hunter2|could not connect|no password in/);
    }
  }
  expect(site.read(".landfall/audit.jsonl")).not.toContain("hunter2");
  expect(existsSync(site.path("ran"))).toBe(false);
  for (const other of [sam, script]) expect((await other.post("/api/v1/estates", folder)).status).toBe(403);

  expect((await ana.post("/api/v1/estates", { ...folder, viewers: "sam@example.com" })).status).toBe(201);
  expect((await sam.get("/api/v1/estates/new/console/estate")).json.roles).toEqual(["viewer"]);
  expect((await vic.get("/api/v1/estates/new/console/estate")).status).toBe(404);
});

test("bodies that are too large, too deep or malformed are refused without being quoted", async () => {
  const post = (body: string | undefined, headers = {}) =>
    send("POST", `${url}/api/v1/estates/north/wave/hold`, { headers: { ...script.headers, "content-type": "application/json", ...headers }, body });
  expect((await post(undefined, { "content-length": "1048577" })).status).toBe(413);
  expect((await post("x".repeat(1_048_577), { "transfer-encoding": "chunked" })).status).toBe(413);
  expect((await post(undefined, { "content-encoding": "gzip" })).status).toBe(415);
  expect((await script.get(`/${"a".repeat(2000)}`)).status).toBe(414);
  const bodies = ["[".repeat(100_000), '{"wave": "hunter2', '["hunter2"]', '{"wave": ["hunter2"]}', '{"wave": "x://a:hunter2@b"}'];
  for (const body of bodies) {
    const reply = await post(body);
    expect([reply.status, reply.body.includes("hunter2")], body.slice(0, 40)).toEqual([400, false]);
  }
});

test("seeded odd queries never break a page, or come back as markup", async () => {
  let seed = 9;
  const pick = <T>(items: T[]) => items[(seed = (seed * 48_271) % 2_147_483_647) % items.length];
  const pages = privateRoutes().filter(({ method, path }) => method === "GET" && /^\/estates\/\{estate\}\/[^{]+(?<!events)$/.test(path));
  const names = ["page", "findings_page", "search", "status", "focus", "depth", "name", "run", "done"];
  const values = ["0", "-1", "1", "4294967295", "4294967296", "%00", "%FF%FE", "%22%3E%3Codd%3E", "%7B%7B%3Estyle%7D%7D", "%0D%0AX:y", "a".repeat(3000), ""];
  for (let round = 0; round < 150; ++round) {
    const path = `${pick(pages).path.replace("{estate}", "north")}?${pick(names)}=${pick(values)}&${pick(names)}=${pick(values)}`;
    const reply = await ana.get(path);
    expect([200, 303, 400, 404], path.slice(0, 200)).toContain(reply.status);
    expect(reply.body, path.slice(0, 200)).not.toMatch(/<odd>|color-scheme/);
  }
});
