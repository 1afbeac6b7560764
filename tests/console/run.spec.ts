// Runs that are slow, stopped or wrong.
import { expect, test } from "@playwright/test";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { inspect, mishaps, newPage, signIn } from "./support/browser.ts";
import { Client, send } from "./support/client.ts";
import { addEstate, SCRIPT_TAG, writeSmallExport } from "./support/estates.ts";
import { Provider } from "./support/provider.ts";
import { Site } from "./support/site.ts";

let site: Site;
test.beforeEach(() => void (site = new Site()));
test.afterEach(async ({ browser }) => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  await site.close();
  expect(mishaps.splice(0)).toEqual([]);
});

test("the local user watches a load, stops it, resumes it after a restart, and goes live", async ({ browser }) => {
  const rows = (count: number) => `ID,NOTE\n${Array.from({ length: count }, (_, id) => `${id},${"n".repeat(90)}\n`).join("")}`;
  const sizes = { ORDERS: 40_000, ORDER_LINES: 20_000, CUSTOMERS: 500 };
  site.write("export/schema.sql", Object.keys(sizes).map((name) => `CREATE TABLE ${name} (id NUMBER(9) PRIMARY KEY, note VARCHAR2(99));\n`).join(""));
  for (const [name, count] of Object.entries(sizes)) site.write(`export/${name}.csv`, rows(count));
  const settings = "source: export\nchunk_size: 50kB\njobs: 1\nskip_checks: true\n";
  // At this rate it would take two minutes.
  site.write("landfall.yaml", `${settings}target_rate: 50kB\n`);
  const first = await site.serve("--request-rate", "256");
  const page = await newPage(browser);
  await page.goto(first.sign_in ?? "");
  await page.goto(`${first.url}/estates/default/run`);
  await page.getByRole("button", { name: "Start a run" }).click();

  const orders = page.getByRole("progressbar", { name: "ORDERS", exact: true });
  await expect(orders).toHaveAttribute("value", /^[3-9]|\d\d/);
  await expect(page.locator(".phases .current")).toHaveText(/^Load/);
  await expect(page.getByText("left, estimated")).toBeVisible();
  await expect(page.getByRole("img", { name: /Bytes loaded a second/ })).toBeVisible();
  await inspect(page, "run-loading");
  await page.getByRole("button", { name: "Stop" }).click();
  await expect(page.getByRole("alert")).toContainText("interrupted");
  await expect(page.locator("header .tag")).toHaveText("Partly loaded");
  await inspect(page, "run-stopped");

  await page.getByRole("button", { name: "Resume" }).click();
  await expect(page.getByRole("heading", { name: "loading rows" })).toBeVisible();
  expect(await first.stop()).toBe(0);
  expect(site.run("status")).toMatchObject({ state: "MIGRATING", busy: false });

  site.write("landfall.yaml", settings);
  const second = await site.serve("--request-rate", "256");
  await page.goto(second.sign_in ?? "");
  await page.getByRole("link", { name: "Resume the run" }).click();
  await page.getByRole("button", { name: "Resume" }).click();
  await page.getByRole("link", { name: "Decide on the cutover" }).click();
  const { run, client } = site.run("status");
  expect(site.run("report").load.chunks_resumed).toBeGreaterThan(0);
  await page.getByLabel(/Type the run's id/).fill(run);
  await page.getByRole("button", { name: "Approve", exact: true }).click();
  await page.getByRole("button", { name: "Cut over now" }).click();
  await expect(page.locator("header .tag")).toHaveText("Live");
  expect(site.sql(client, "SELECT count(*), count(DISTINCT id) FROM orders")).toBe("40000|40000");
});

test("blockers come first and are masked by role, and a table named with a script tag stays text", async ({ browser }) => {
  const provider = await Provider.start();
  try {
    writeSmallExport(site, "shop/export", "SHOP");
    addEstate(site, "shop", { admin: ["ana@example.com"], operator: ["oli@example.com"] }, { policy: { automatic_repairs: 0 } });
    for (const command of ["assess", "migrate"]) site.run(command, "--estate", "shop");
    site.write("shop/export/PEOPLE_SHOP.csv", "ID,EMAIL,TEAM\n1,kim@example.net,violet\n2,lee@example.org,umber\n");
    expect(site.try("verify", "--estate", "shop").data.state).toBe("FAILED");

    const { url } = await site.serveTeam(provider);
    const ana = await signIn(browser, url, provider, { email: "ana@example.com" });
    const oli = await signIn(browser, url, provider, { email: "oli@example.com" });
    for (const page of [ana, oli]) {
      await page.getByRole("link", { name: "See the blockers" }).click();
      await expect(page.locator("#findings tbody tr").first()).toContainText("BLOCKER");
      await expect(page.locator("#findings tbody tr").filter({ hasText: /ID\W+2.*TEAM/ })).toContainText("umber");
    }
    await expect(ana.locator("main")).toContainText("kim@example.net");
    await expect(oli.locator("main")).not.toContainText("kim@");
    await inspect(oli, "blockers");
    await oli.getByRole("link", { name: "PEOPLE_SHOP" }).click();
    await expect(oli.locator(".sample .differs")).toHaveText([/umber/, /ochre/, "***", "***"]);
    await expect(oli.locator("main")).not.toContainText("kim@");
    await inspect(oli, "blockers-table");
    await oli.goto(`${url}/estates/shop/governance/incidents`);
    await expect(oli.locator("tbody")).toContainText("PEOPLE_SHOP");
    await inspect(oli, "incidents-some");

    await oli.goto(`${url}/estates/shop/verification`);
    await oli.getByRole("button", { name: "Repair" }).click();
    await expect(oli.locator("header .tag")).toHaveText("Awaits approval");

    const expectText = async (text: string) => {
      await expect(ana.locator("main")).toContainText(text);
      await expect(ana.locator("main :is(script, img, svg[onload])")).toHaveCount(0);
    };
    for (const path of ["assessment/objects", "assessment/plan", "assessment/lineage", "verification/types", "review", "verification"]) {
      await ana.goto(`${url}/estates/shop/${path}`);
      await expectText(SCRIPT_TAG);
    }
    await ana.getByRole("link", { name: SCRIPT_TAG }).click();
    await expectText('"><svg onload=alert(3)>{{csrf}}');
    await ana.goto(`${url}/estates/shop/review`);
    await ana.getByRole("link", { name: "TAGGED" }).click();
    await expectText(`FROM "${SCRIPT_TAG}"`);
  } finally {
    provider.stop();
  }
});

test("dead letters are listed and replayed", async ({ browser }) => {
  let status = 400;
  const collector = createServer((request, response) => request.resume().on("end", () => response.writeHead(status).end("{}")));
  await once(collector.listen(0, "127.0.0.1"), "listening");
  try {
    writeSmallExport(site, "export", "SHOP");
    site.write("landfall.yaml", `source: export\notlp_endpoint: http://127.0.0.1:${(collector.address() as AddressInfo).port}\n`);
    const { url, sign_in = "" } = await site.serve();
    const client = await Client.of(url, await send("GET", sign_in));
    expect((await client.call("default", "migrate", { until: "PLANNED" })).json.state).toBe("PLANNED");
    const page = await newPage(browser);
    await page.goto(site.run("token", "link").sign_in);
    await page.goto(`${url}/estates/default/governance/letters`);
    await expect(page.locator("tbody")).toContainText("400");
    await inspect(page, "letters-some");
    status = 200;
    await page.getByRole("button", { name: "Replay them" }).click();
    await expect(page.getByText("Every event was delivered.")).toBeVisible();
  } finally {
    collector.close().closeAllConnections();
  }
});
