// A strict stand-in for an OpenID Connect provider, on the loopback address.
import { createHash, createHmac, generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export const CLIENT = "landfall-console";
export const CLIENT_SECRET = "client s3cret/+";

export type Signing = "RS256" | "ES256" | "none" | "HS256 with the public key" | "another key";
export interface Login {
  email: string;
  groups?: string[];
  claims?: Record<string, unknown>;
  signing?: Signing;
}

const rsa = generateKeyPairSync("rsa", { modulusLength: 2048 });
const stranger = generateKeyPairSync("rsa", { modulusLength: 2048 });
const curve = generateKeyPairSync("ec", { namedCurve: "P-256" });

function idToken(claims: object, signing: Signing): string {
  const encode = (part: object) => Buffer.from(JSON.stringify(part)).toString("base64url");
  const alg = signing === "another key" ? "RS256" : signing.split(" ")[0];
  const signed = Buffer.from(`${encode({ alg, typ: "JWT" })}.${encode(claims)}`);
  const signature = {
    RS256: () => sign("sha256", signed, rsa.privateKey),
    ES256: () => sign("sha256", signed, { key: curve.privateKey, dsaEncoding: "ieee-p1363" }),
    none: () => Buffer.alloc(0),
    "HS256 with the public key": () =>
      createHmac("sha256", rsa.publicKey.export({ type: "spki", format: "pem" })).update(signed).digest(),
    "another key": () => sign("sha256", signed, stranger.privateKey),
  }[signing]();
  return `${signed}.${signature.toString("base64url")}`;
}

export class Provider {
  /** Who the next sign-in is. */
  login: Login = { email: "nobody@example.com" };
  issuer = "";
  readonly #grants = new Map<string, { asked: URLSearchParams; login: Login }>();
  readonly #server = createServer((request, response) => void this.#answer(request, response));

  static async start(): Promise<Provider> {
    const provider = new Provider();
    await once(provider.#server.listen(0, "127.0.0.1"), "listening");
    provider.issuer = `http://127.0.0.1:${(provider.#server.address() as AddressInfo).port}`;
    return provider;
  }

  stop(): void {
    this.#server.close().closeAllConnections();
  }

  async #answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = new URL(request.url ?? "", this.issuer);
    const json = (body?: object) => response.writeHead(body ? 200 : 400).end(JSON.stringify(body ?? { error: "invalid_request" }));
    switch (`${request.method} ${url.pathname}`) {
      case "GET /.well-known/openid-configuration":
        json({
          issuer: this.issuer,
          authorization_endpoint: `${this.issuer}/authorize`,
          token_endpoint: `${this.issuer}/token`,
          jwks_uri: `${this.issuer}/keys`,
        });
        break;
      case "GET /keys":
        json({ keys: [curve, rsa].map((pair) => ({ ...pair.publicKey.export({ format: "jwk" }), use: "sig" })) });
        break;
      case "GET /authorize": {
        const back = this.#authorize(url.searchParams);
        if (back) response.writeHead(302, { Location: back }).end();
        else json();
        break;
      }
      case "POST /token":
        json(this.#redeem(new URLSearchParams(await text(request)), request.headers.authorization));
        break;
      default:
        json();
    }
  }

  #authorize(asked: URLSearchParams): string | undefined {
    const isSound =
      asked.get("response_type") === "code" &&
      asked.get("client_id") === CLIENT &&
      asked.get("code_challenge_method") === "S256" &&
      asked.get("scope")?.split(" ").includes("openid") &&
      ["state", "nonce", "code_challenge"].every((name) => asked.get(name));
    if (!isSound) return undefined;
    const code = randomUUID();
    this.#grants.set(code, { asked, login: this.login });
    return `${asked.get("redirect_uri")}?${new URLSearchParams({ code, state: asked.get("state") ?? "", iss: this.issuer })}`;
  }

  #redeem(form: URLSearchParams, authorization?: string): object | undefined {
    const code = form.get("code") ?? "";
    const grant = this.#grants.get(code);
    this.#grants.delete(code);
    const challenge = createHash("sha256").update(form.get("code_verifier") ?? "").digest("base64url");
    const isSound =
      authorization === `Basic ${btoa(`${CLIENT}:${encodeURIComponent(CLIENT_SECRET)}`)}` &&
      form.get("grant_type") === "authorization_code" &&
      form.get("redirect_uri") === grant?.asked.get("redirect_uri") &&
      challenge === grant?.asked.get("code_challenge");
    if (!grant || !isSound) return undefined;
    const { email, groups, claims, signing } = grant.login;
    const now = Math.floor(Date.now() / 1000);
    const usual = { iss: this.issuer, aud: CLIENT, sub: email, iat: now, exp: now + 600, nonce: grant.asked.get("nonce") };
    const token = idToken({ ...usual, email, email_verified: true, groups, ...claims }, signing ?? "RS256");
    return { token_type: "Bearer", access_token: randomUUID(), id_token: token };
  }
}
