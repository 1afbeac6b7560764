// Two people take the demo from onboarding to cutover, by keyboard alone.
import { expect, type Page, test } from "@playwright/test";
import { generateKeyPairSync } from "node:crypto";
import { userInfo } from "node:os";
import { inspect, mishaps, press, reach, signIn, type } from "./support/browser.ts";
import { Provider } from "./support/provider.ts";
import { Site } from "./support/site.ts";

const OVERRIDE = `CREATE OR REPLACE PROCEDURE registry.log_activity(p_activity text, p_filing_id numeric, p_detail text DEFAULT NULL)
LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO registry.activity_log (activity, filing_id, detail) VALUES (p_activity, p_filing_id, left(p_detail, 400));
END
$$;
REVOKE ALL ON PROCEDURE registry.log_activity(text, numeric, text) FROM PUBLIC;`;

let site: Site;
let provider: Provider;
let estate: string;
let ana: Page;
let ben: Page;

const link = (page: Page, name: string | RegExp) => page.getByRole("link", { name, exact: true }).first();
const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name, exact: true }).first();
const heading = (page: Page, name: string | RegExp) => page.getByRole("heading", { name, exact: true }).first();
const standing = (page: Page) => page.locator("header .tag");
const status = () => site.run("status", "--estate", "liens");

function newKey(file: string): string {
  const { privateKey, publicKey } = generateKeyPairSync("ed25519");
  site.write(file, privateKey.export({ type: "pkcs8", format: "pem" }).toString());
  return `ed25519:${Buffer.from(publicKey.export({ format: "jwk" }).x ?? "", "base64url").toString("base64")}`;
}

async function approve(keyFile: string, typed: string): Promise<void> {
  await reach(ben.getByLabel("Your private key"));
  await ben.getByLabel("Your private key").setInputFiles(site.path(keyFile));
  await type(ben.getByLabel(/Type the run's id/), typed);
  await press(button(ben, "Sign and approve"));
}

test.describe.configure({ mode: "serial" });

test.beforeAll(async ({ browser }) => {
  site = new Site();
  site.copyDemo("exports/liens");
  provider = await Provider.start();
  const { url } = await site.serveTeam(provider, "--allow-folder", "exports", "--onboarder", "group:dba");
  estate = `${url}/estates/liens`;
  ana = await signIn(browser, url, provider, { email: "ana@example.com", groups: ["dba"] });
  ben = await signIn(browser, url, provider, { email: "ben@example.com", signing: "ES256" });
});

test.afterEach(() => expect(mishaps.splice(0)).toEqual([]));

test.afterAll(async () => {
  await Promise.all([ana, ben].map((page) => page?.context().close()));
  await site.close();
  provider.stop();
});

test("the wizard tests the connection and writes the estate's file", async () => {
  await expect(ben.getByText("You have no role in any estate")).toBeVisible();
  await inspect(ana, "home-empty");
  await press(link(ana, "Add an estate"));
  await expect(heading(ana, "Where is the data now?")).toBeVisible();
  await inspect(ana, "onboarding-kind");
  await ana.goto(`${ana.url()}?engine=oracle`);
  await expect(ana.locator("input[type=password]")).toHaveCount(0);
  await inspect(ana, "onboarding-database");
  await ana.goBack();
  await press(link(ana, /^An Oracle export/));

  await type(ana.getByLabel("Name of the estate"), "liens");
  await type(ana.getByLabel("Export folder"), "nowhere");
  await press(button(ana, "Test the source"));
  await expect(ana.getByRole("alert")).toContainText("folder");
  await inspect(ana, "onboarding-source");
  await type(ana.getByLabel("Export folder"), "liens");
  await type(ana.getByLabel("Application folder"), "liens/app");
  await press(button(ana, "Test the source"));
  await expect(ana.getByRole("status")).toContainText("6 tables");

  await type(ana.getByLabel(/^Viewers/), userInfo().username); // so that the command line can check what the pages did
  await type(ana.getByLabel("Approvers"), `ben@example.com ${newKey("ben.pem")}`);
  await inspect(ana, "onboarding-target");
  await press(button(ana, "Test the target"));
  await expect(ana.locator("pre")).toContainText("ben@example.com");
  await inspect(ana, "onboarding-confirm");
  await press(button(ana, "Add the estate"));
  await expect(heading(ana, "Not assessed yet")).toBeVisible();
  await inspect(ana, "unassessed");
});

test("the assessment can be searched, its lineage focused and its waves held", async () => {
  await press(button(ana, "Assess the estate"));
  await expect(heading(ana, /objects convert with nothing left to do/)).toBeVisible();
  await inspect(ana, "assessment");

  await press(link(ana, "Objects"));
  await expect(heading(ana, "Objects")).toBeVisible();
  await inspect(ana, "objects");
  await type(ana.getByLabel("Name"), "log_activity");
  await press(button(ana, "Search"));
  await expect(ana.locator("tbody tr")).toHaveText([/REGISTRY.LOG_ACTIVITY.*refused/]);

  await press(link(ana, "Risk and personal data"));
  await expect(ana.getByText("Signs of personal data")).toBeVisible();
  await inspect(ana, "risk");

  await press(link(ana, "Lineage"));
  await expect(heading(ana, "Lineage")).toBeVisible();
  await inspect(ana, "lineage");
  await type(ana.getByLabel("Name"), "activity_log");
  await press(button(ana, "Search"));
  await press(link(ana, "REGISTRY.ACTIVITY_LOG table"));
  await expect(heading(ana, "REGISTRY.ACTIVITY_LOG")).toBeVisible();
  await press(ana.locator(".lineage a", { hasText: "REGISTRY.LOG_ACTIVITY" }));
  await expect(heading(ana, "REGISTRY.LOG_ACTIVITY")).toBeVisible();
  await inspect(ana, "lineage-focus");

  await press(link(ana, "Waves and cost"));
  await press(button(ana, "Hold wave 1"));
  await expect(ana.getByRole("status")).toContainText("Wave 1 is held");
  expect(site.run("wave", "list", "--estate", "liens").waves[0].held).toBe(true);
  await inspect(ana, "plan");
  await press(button(ana, "Open wave 1"));
  await expect(ana.getByRole("status")).toContainText("Wave 1 is open");
});

test("a run outlives the page that began it, and a watcher sees it end", async () => {
  await ben.goto(`${estate}/run`);
  await expect(heading(ben, "No run yet")).toBeVisible();
  await expect(button(ben, "Start a run")).toHaveCount(0);
  await press(link(ana, /^Next: Start the migration/));
  await expect(heading(ana, "No run yet")).toBeVisible();
  await inspect(ana, "run-none");
  await Promise.all([ana.waitForEvent("load"), press(button(ana, "Start a run"))]);
  await ana.goto("about:blank");
  await expect(standing(ben)).toHaveText("Awaits review");
  await expect(ben.locator(".figures")).toContainText("18,908 of 18,908");
  await ana.goto(`${estate}/run`);
  await inspect(ana, "run");
});

test("what is left for review is accepted by name", async () => {
  await press(link(ben, /^Next: Review 1 item/));
  await press(button(ben, "Accept REGISTRY.LOG_ACTIVITY as it is"));
  await expect(ben.getByText("by ben@example.com")).toBeVisible();
  await expect(standing(ben)).toHaveText("Awaits approval");
});

test("an override is edited, checked in the sandbox and accepted by another", async () => {
  await press(link(ana, "Review"));
  await expect(heading(ana, "Code")).toBeVisible();
  await inspect(ana, "review");
  await press(link(ana, "REGISTRY.LOG_ACTIVITY"));
  await expect(ana.locator(".marked:has(+ .remark.refused)")).toContainText("PRAGMA AUTONOMOUS_TRANSACTION");
  await expect(ana.locator(".pane").last()).toContainText("assert_failure");
  await inspect(ana, "review-object");

  await type(ana.getByLabel("Your PostgreSQL"), `${OVERRIDE}\nDROP TABLE registry.filings;`);
  await press(button(ana, "Check in the sandbox"));
  await expect(ana.locator("main .tag")).toHaveText("failed");
  await inspect(ana, "draft-failed");
  await type(ana.getByLabel("Your PostgreSQL"), OVERRIDE);
  await press(button(ana, "Check in the sandbox"));
  await expect(ana.locator("main .tag")).toHaveText("waiting");

  await ben.goto(`${estate}/review/drafts/d1`);
  await press(button(ben, "Reject the draft"));
  await expect(ben.locator("main .tag")).toHaveText("rejected");
  await press(link(ben, "Drafts"));
  await expect(heading(ben, "Drafts")).toBeVisible();
  await inspect(ben, "drafts");
  await press(link(ben, "REGISTRY.LOG_ACTIVITY"));
  await expect(ben.locator(".diff .added").filter({ hasText: "left(p_detail, 400)" })).toHaveCount(1);
  await inspect(ben, "draft");
  await press(button(ben, "Accept the draft"));
  await expect(ben.locator("main .tag")).toHaveText("accepted");

  const before = status().hashes.code;
  await ana.reload();
  await press(button(ana, "Install it and verify"));
  await expect(ana.getByRole("heading", { name: /^Run / })).toBeVisible();
  await expect(standing(ana)).toHaveText("Awaits approval");
  expect(status().hashes.code).not.toBe(before);
  expect(status().summary.refused).toBe(0);

  await ana.goto(`${estate}/review/application`);
  await expect(heading(ana, /statements are rewritten/)).toBeVisible();
  await expect(ana.locator(".diff .added").first()).toBeVisible();
  await inspect(ana, "application");
});

test("the evidence can be read down to the rows", async () => {
  await press(link(ben, "Verification"));
  await expect(heading(ben, "Verified: every value arrived")).toBeVisible();
  await inspect(ben, "verification");
  await press(link(ben, "REGISTRY.FILING_OFFICES"));
  await expect(ben.locator(".sample")).toBeVisible();
  await inspect(ben, "verification-table");
  await press(link(ben, "Type choices"));
  await expect(heading(ben, "Type choices")).toBeAttached();
  await inspect(ben, "types");
});

test("only the approver, with the right key and fresh evidence, approves", async () => {
  const { run } = status();
  await ana.goto(`${estate}/approvals`);
  await expect(ana.getByText("You cannot approve this run")).toBeVisible();
  await expect(ana.getByRole("button", { name: /approve/i })).toHaveCount(0);

  await ben.goto(`${estate}/approvals`);
  await inspect(ben, "approvals");
  const sent: string[] = [];
  ben.on("request", (request) => sent.push(request.postData() ?? ""));
  await approve("exports/liens/README.md", run);
  await expect(ben.getByRole("alert")).toContainText("not an unencrypted Ed25519 private key");

  newKey("other.pem");
  await approve("other.pem", run);
  await expect(ben.locator(".notice.bad")).toContainText("not made with the key of ben@example.com");
  await inspect(ben, "refusal");
  expect(status().state).toBe("READY_FOR_APPROVAL");

  await ben.goto(`${estate}/approvals`);
  await approve("ben.pem", run);
  await expect(standing(ben)).toHaveText("Approved");
  expect(status().approval.approver).toBe("ben@example.com");
  const secret = site.read("ben.pem").split("\n")[1];
  expect(sent.filter((body) => decodeURIComponent(body).includes(secret))).toEqual([]);
  await expect(button(ben, "Cut over now")).toHaveCount(0);
});

test("the requester cuts over, and the rows are live", async () => {
  await ana.goto(new URL("/", estate).href);
  await inspect(ana, "home");
  await press(link(ana, "Cut over in liens"));
  await expect(button(ana, "Cut over now")).toBeVisible();
  await inspect(ana, "approved");
  await press(button(ana, "Cut over now"));
  await expect(standing(ana)).toHaveText("Live");
  const { client, state } = status();
  expect(state).toBe("COMPLETE");
  const offices = site.read("exports/liens/rows/FILING_OFFICES.csv").trim().split("\n").length - 1;
  expect(site.sql(client, "SELECT count(*) FROM registry.filing_offices")).toBe(String(offices));
  site.sql(client, "CALL registry.log_activity('TEST', 1, 'after the cutover')");
  await inspect(ana, "live");
});

test("governance shows who did what", async () => {
  await press(link(ana, "Governance"));
  await expect(ana.getByRole("row", { name: /^approve / })).toContainText("deny");
  await inspect(ana, "policy");
  await press(link(ana, "Audit log"));
  await expect(ana.locator(".notice.good")).toContainText("intact");
  await expect(ana.getByRole("row", { name: /ben@example.com approve .*done/ })).toHaveCount(1);
  await expect(ana.getByRole("row", { name: /ana@example.com cutover .*done/ })).toHaveCount(1);
  await inspect(ana, "audit");
  const totals = { passed: 1, scenarios_total: 2, tokens: 1200, peak_context: 300, calls: 4, seconds: 2, problems: [] };
  const trials = { trials_total: 3, trials_read: 3, trials_caught: 2, trials_caught_by_code: 3 };
  const scenarios = [true, false].map((passed) => ({ id: "s", area: "types", title: "A DATE keeps its time", passed, detail: "" }));
  const evaluation = { id: "e1", time: "2027-01-05T10:00:00Z", model: "scripted", label: "A test's own figures.", shapes: [{ shape: "hybrid", ...totals, ...trials, scenarios }] };
  site.write(".landfall/estates/liens/evaluations/e1.json", JSON.stringify(evaluation));
  for (const name of ["Registry", "Incidents", "Dead letters", "Evaluations", "Assistant"]) {
    await press(link(ana, name));
    await expect(heading(ana, name)).toBeVisible();
    if (name === "Evaluations") await expect(ana.getByRole("row", { name: /^hybrid/ })).toHaveText(/1 of 2.*1,200.*3 of 3.*2 of 3/);
    await inspect(ana, name.toLowerCase().replace(" ", "-"));
  }
  await type(ana.getByLabel("Your question"), "Who approved this run?");
  await press(button(ana, "Ask"));
  await expect(ana.getByRole("region", { name: "Answer" })).toContainText("ben@example.com");
  await inspect(ana, "answer");
});

test("a rollback says what it would lose, and has the run's id typed", async () => {
  await ana.goto(`${estate}/approvals`);
  await press(ana.locator("summary", { hasText: "Roll back" }));
  await press(button(ana, /^Roll back run/));
  await expect(ana.locator("pre")).toContainText(/activity_log/i);
  expect(status().state).toBe("COMPLETE");
  await inspect(ana, "question");
  await type(ana.getByLabel("The run's id"), status().run);
  site.sql(status().client, "CALL registry.log_activity('TEST', 1, 'while the question was shown')");
  await press(button(ana, "Go on all the same"));
  await expect(ana.getByRole("alert")).toContainText("evidence has changed");

  await press(link(ana, "Go back"));
  await press(ana.locator("summary", { hasText: "Roll back" }));
  await press(button(ana, /^Roll back run/));
  await type(ana.getByLabel("The run's id"), status().run);
  site.sql(status().client, "CALL registry.log_activity('TEST', 1, 'and again')");
  await reach(ana.getByRole("checkbox"));
  await ana.keyboard.press("Space");
  await press(button(ana, "Go on all the same"));
  await expect(standing(ana)).toHaveText("Rolled back");
});

test("the audit page says when the chain is broken, and signing out ends the session", async () => {
  const log = ".landfall/estates/liens/audit.jsonl";
  site.write(log, site.read(log).replace("ana@example.com", "eve@example.com"));
  await ana.goto(`${estate}/governance/audit`);
  await expect(ana.getByRole("alert")).toContainText("this line was edited");
  await press(button(ana, "Sign out"));
  await expect(heading(ana, "Sign in")).toBeVisible();
  await inspect(ana, "sign-in");
  expect((await ana.goto(`${estate}/run`))?.status()).toBe(401);
});
