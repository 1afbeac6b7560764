import { defineConfig } from "@playwright/test";

export default defineConfig({
  outputDir: process.env.LANDFALL_RESULTS ?? "../../build/tests/console/results",
  reporter: "list",
  workers: 1,
  forbidOnly: true,
  // These only end a test that hangs. Nothing here measures time.
  timeout: 600_000,
  expect: { timeout: 180_000 },
  use: {
    actionTimeout: 180_000,
    launchOptions: { executablePath: "/usr/bin/chromium", args: ["--no-proxy-server"] },
    screenshot: "only-on-failure",
  },
});
