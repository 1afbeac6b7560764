import { expect, test } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { Client, cookiesOf, send, signInReply } from "./support/client.ts";
import { type Login, Provider } from "./support/provider.ts";
import { Site } from "./support/site.ts";

let site: Site;
test.beforeEach(() => void (site = new Site()));
test.afterEach(() => site.close());

test("the printed link works once, and `token link` gives another", async () => {
  const { url, sign_in = "", stop } = await site.serve();
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  expect((await send("GET", url)).status).toBe(401);
  expect((await send("GET", `${url}/signin?link=${"0".repeat(64)}`)).status).toBe(401);
  const first = await send("GET", sign_in);
  expect(first.headers["set-cookie"]?.[0]).toMatch(/; HttpOnly; SameSite=Lax$/);
  const client = await Client.of(url, first);
  expect((await send("GET", sign_in)).status).toBe(401);
  await Client.of(url, await send("GET", site.run("token", "link").sign_in));

  expect((await client.post("/signout")).status).toBe(303);
  expect((await client.get("/")).status).toBe(401);
  expect(await stop()).toBe(0);
  expect(site.read(".landfall/audit.jsonl")).not.toContain(sign_in.split("=")[1]);
});

test("an expired link or token is refused, and so is a revoked token", async () => {
  const { url, sign_in = "" } = await site.serve();
  const estates = async (token: string) => (await new Client(url, { authorization: `Bearer ${token}` }).get("/api/v1/estates")).status;
  const { token } = site.run("token", "create", "ci");
  expect(await estates(token)).toBe(200);
  expect(JSON.stringify(site.run("token", "list")) + site.read(".landfall/audit.jsonl")).not.toContain(token);
  site.run("token", "revoke", "ci");
  expect(await estates(token)).toBe(401);

  const old = site.run("token", "create", "old", "--days", "1").token;
  for (const kind of ["tokens", "links"]) {
    for (const name of readdirSync(site.path(`.landfall/console/${kind}`))) {
      const file = `.landfall/console/${kind}/${name}`;
      expect(file + site.read(file)).not.toContain(old.slice(4));
      site.write(file, JSON.stringify({ ...JSON.parse(site.read(file)), expires: "2020-01-01T00:00:00Z" }));
    }
  }
  expect(await estates(old)).toBe(401);
  expect((await send("GET", sign_in)).status).toBe(401);
});

test("flags that would send secrets in the clear are refused before anything listens", () => {
  const refusals: [string[], string][] = [
    [["--listen", "192.0.2.1"], "without TLS"],
    [["--listen", "192.0.2.1", "--behind-proxy"], "--behind-proxy needs --public-url"],
    [["--behind-proxy", "--public-url", "http://console.example.com"], "without encryption"],
    [["--public-url", "https://console.example.com"], "--tls-cert or --behind-proxy"],
    [["--behind-proxy", "--public-url", "https://console.example.com/landfall"], "must end after the host"],
    [["--tls-cert", "cert.pem"], "--tls-cert needs --tls-key"],
    [["--tls-cert", "cert.pem", "--tls-key", "key.pem"], "as a PEM certificate"],
    [["--oidc-issuer", "http://provider.invalid", "--oidc-client", "x"], "without encryption"],
    [["--oidc-issuer", "http://provider.invalid", "--oidc-client", "x", "--oidc-secret", "hunter2"], "never the password"],
    [["--allow-folder", "missing"], "is not a folder"],
  ];
  for (const [flags, message] of refusals) {
    const { status, data } = site.try("serve", "--port", "0", ...flags);
    expect([status, data.error.message], flags.join(" ")).toEqual([2, expect.stringContaining(message)]);
    expect(JSON.stringify(data)).not.toContain("hunter2");
  }
});

test("a second console cannot share the port", async () => {
  const { url } = await site.serve();
  expect(site.try("serve", "--port", new URL(url).port).data.error.message).toContain("could not listen");
});

test("with TLS, the cookie is for that alone", async () => {
  const subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=IP:127.0.0.1"];
  execFileSync("openssl", ["req", "-x509", "-newkey", "ed25519", "-nodes", "-keyout", "key.pem", "-out", "cert.pem", ...subject], {
    cwd: site.folder,
    stdio: "ignore",
  });
  const { url, sign_in = "" } = await site.serve("--tls-cert", "cert.pem", "--tls-key", "key.pem");
  const ca = site.read("cert.pem");
  const reply = await send("GET", sign_in, { ca });
  expect(reply.headers["set-cookie"]?.[0]).toMatch(/^__Host-.*; Secure$/);
  expect(reply.headers["strict-transport-security"]).toBeDefined();
  expect((await send("GET", url, { ca, headers: { cookie: cookiesOf(reply) } })).status).toBe(200);
});

test("behind a proxy only the public name is served, and each address has its own rate", async () => {
  const { url, port } = await site.serve("--behind-proxy", "--public-url", "https://console.example.com", "--request-rate", "1");
  expect(url).toBe("https://console.example.com");
  const get = (headers: Record<string, string>) => send("GET", `http://127.0.0.1:${port}/signin`, { headers });
  expect((await get({})).status).toBe(421);
  const from = (chain: string) => get({ host: "console.example.com", "x-forwarded-for": chain });
  const flood = await Promise.all(Array.from({ length: 60 }, (_, index) => from(`198.51.100.${index}, 192.0.2.1`)));
  expect(flood.filter(({ status }) => status === 200).length).toBeGreaterThanOrEqual(10);
  expect(flood.find(({ status }) => status === 429)?.headers["retry-after"]).toBe("1");
  expect((await from("192.0.2.2")).status).toBe(200);
});

test("OpenID Connect takes only a sound token, for the sign-in that this browser began", async () => {
  const provider = await Provider.start();
  try {
    const { url, sign_in } = await site.serveTeam(provider);
    expect(sign_in).toBeUndefined();
    expect((await send("GET", site.run("token", "link").sign_in)).status).toBe(401);

    const email = "ana@example.com";
    const faults: [Partial<Login>, string][] = [
      [{ signing: "none" }, "not signed"],
      [{ signing: "HS256 with the public key" }, "not signed"],
      [{ signing: "another key" }, "not signed"],
      [{ claims: { iss: `${provider.issuer}/other` } }, "another issuer"],
      [{ claims: { aud: "other" } }, "another client"],
      [{ claims: { aud: ["landfall-console", "other"], azp: "other" } }, "another client"],
      [{ claims: { exp: 1_000_000_000 } }, "has expired"],
      [{ claims: { exp: undefined } }, "has expired"],
      [{ claims: { nbf: Date.now() } }, "not yet in force"],
      [{ claims: { nonce: "other" } }, "another sign-in"],
      [{ claims: { email_verified: false } }, "is verified"],
      [{ claims: { email: 7 } }, "has no claim"],
      [{ email: "token:ci" }, "a person cannot have"],
      [{ email: "group:dba" }, "a person cannot have"],
    ];
    for (const [fault, message] of faults) {
      const reply = await signInReply(url, provider, { email, ...fault });
      expect([reply.status, reply.body], JSON.stringify(fault)).toEqual([401, expect.stringContaining(message)]);
      expect(cookiesOf(reply)).not.toContain("session");
    }

    provider.login = { email };
    const [mine, theirs] = [await send("GET", `${url}/auth/start`), await send("GET", `${url}/auth/start`)];
    const callback = (await send("GET", theirs.headers.location ?? "")).headers.location ?? "";
    const finish = async (cookie: string) => (await send("GET", callback, { headers: { cookie } })).status;
    expect([await finish(""), await finish(cookiesOf(mine))]).toEqual([401, 401]);
    expect([await finish(cookiesOf(theirs)), await finish(cookiesOf(theirs))]).toEqual([303, 401]);

    for (const back of ["//elsewhere.invalid", "https://elsewhere.invalid", "/estates/a/run\r\nX: y", "/estates/a/run"])
      expect((await signInReply(url, provider, { email }, back)).headers.location).toBe(back === "/estates/a/run" ? back : "/");
  } finally {
    provider.stop();
  }
});
