import { AxeBuilder } from "@axe-core/playwright";
import { type Browser, expect, type Locator, type Page } from "@playwright/test";
import { join } from "node:path";
import type { Login, Provider } from "./provider.ts";

const DESK = { width: 1280, height: 800 };
const PHONE = { width: 360, height: 740 };

/** Whatever a page should never do: break its security policy, throw, open a dialog, or call another server. */
export const mishaps: string[] = [];

export async function newPage(browser: Browser): Promise<Page> {
  const page = await (await browser.newContext({ viewport: DESK })).newPage();
  page.on("pageerror", (error) => mishaps.push(error.message));
  page.on("dialog", (dialog) => {
    mishaps.push(`dialog: ${dialog.message()}`);
    void dialog.dismiss();
  });
  page.on("console", (message) => {
    if (message.text().includes("Content Security Policy")) mishaps.push(message.text());
  });
  page.on("request", (request) => {
    if (new URL(request.url()).hostname !== "127.0.0.1") mishaps.push(request.url());
  });
  return page;
}

export async function signIn(browser: Browser, url: string, provider: Provider, login: Login): Promise<Page> {
  const page = await newPage(browser);
  provider.login = login;
  await page.goto(url);
  await press(page.getByRole("link", { name: "Sign in with single sign-on" }));
  await expect(page.getByRole("heading", { name: "Estates", exact: true })).toBeVisible();
  return page;
}

/** Reaches the control with Tab alone, and checks that its focus shows. */
export async function reach(control: Locator): Promise<void> {
  await expect(control).toBeVisible();
  await control.page().waitForLoadState();
  const element = await control.elementHandle();
  for (let presses = 0; !(await element?.evaluate((own) => own === document.activeElement)); ++presses) {
    if (presses > 150) throw new Error(`Tab does not reach ${control}`);
    await control.page().keyboard.press("Tab");
  }
  await expect(control).toHaveCSS("outline-style", "solid");
}

export async function press(control: Locator): Promise<void> {
  await reach(control);
  await control.page().keyboard.press("Enter");
}

export async function type(field: Locator, text: string): Promise<void> {
  await reach(field);
  await field.page().keyboard.press("Control+A");
  await field.page().keyboard.insertText(text);
}

/**
 * Has axe check the page in light at a desk's width, and in dark at a phone's, where it must not scroll sideways.
 * LANDFALL_SCREENSHOTS names a folder for pictures of both.
 */
export async function inspect(page: Page, name: string): Promise<void> {
  await page.waitForLoadState();
  for (const [colorScheme, size] of [["dark", PHONE], ["light", DESK]] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(size);
    const folder = process.env.LANDFALL_SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`), fullPage: true, caret: "initial" });
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ["violations"], preload: false }).analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect.soft(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), `${name}, ${colorScheme}`).toEqual([]);
    expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), `${name}, ${colorScheme}`).toBeLessThanOrEqual(size.width);
  }
}
