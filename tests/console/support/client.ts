// HTTP with no browser, so that a test chooses every header.
import { request as plain, type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import { request as encrypted } from "node:https";
import { text } from "node:stream/consumers";
import type { Login, Provider } from "./provider.ts";

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  body: string;
  // oxlint-disable-next-line no-explicit-any
  json: any;
}

export interface Options {
  headers?: Record<string, string | undefined>;
  body?: string;
  ca?: string;
}

export async function send(method: string, url: string, options: Options = {}): Promise<Reply> {
  const headers = Object.fromEntries(Object.entries(options.headers ?? {}).filter(([, value]) => value !== undefined));
  const response = await new Promise<IncomingMessage>((resolve, reject) =>
    (url.startsWith("https") ? encrypted : plain)(url, { method, headers, ca: options.ca, agent: false }, resolve)
      .on("error", reject)
      .end(options.body),
  );
  const body = await text(response);
  const json = response.headers["content-type"] === "application/json" ? JSON.parse(body) : undefined;
  return { status: response.statusCode ?? 0, headers: response.headers, body, json };
}

export function cookiesOf(reply: Reply): string {
  return (reply.headers["set-cookie"] ?? []).map((cookie) => cookie.split(";")[0]).join("; ");
}

/** The last reply of a sign-in through the provider. */
export async function signInReply(url: string, provider: Provider, login: Login, back = "/"): Promise<Reply> {
  provider.login = login;
  const start = await send("GET", `${url}/auth/start?back=${encodeURIComponent(back)}`);
  const granted = await send("GET", start.headers.location ?? "");
  return send("GET", granted.headers.location ?? "", { headers: { cookie: cookiesOf(start) } });
}

/** A person's session, a script's token, or nobody. */
export class Client {
  readonly url: string;
  readonly headers: Record<string, string>;
  csrf = "";

  constructor(url: string, headers: Record<string, string> = {}) {
    this.url = url;
    this.headers = headers;
  }

  static async of(url: string, signedIn: Reply): Promise<Client> {
    const client = new Client(url, { cookie: cookiesOf(signedIn), origin: url });
    client.csrf = /name="csrf" value="(\w+)"/.exec((await client.get("/")).body)?.[1] ?? "";
    if (!client.csrf) throw new Error(`not signed in: ${signedIn.body}`);
    return client;
  }

  get(path: string, headers: Options["headers"] = {}): Promise<Reply> {
    return send("GET", this.url + path, { headers: { ...this.headers, ...headers } });
  }

  /** As JSON to the API, and as a form to a page. */
  post(path: string, fields: Record<string, unknown> = {}, headers: Options["headers"] = {}): Promise<Reply> {
    const isApi = path.startsWith("/api/");
    const own = isApi
      ? { "content-type": "application/json", "landfall-csrf": this.csrf, prefer: "wait=60" }
      : { "content-type": "application/x-www-form-urlencoded" };
    const body = isApi ? JSON.stringify(fields) : String(new URLSearchParams({ csrf: this.csrf, ...fields }));
    return send("POST", this.url + path, { headers: { ...this.headers, ...own, ...headers }, body });
  }

  /** Calls an operation of the API, and waits for its end. */
  async call(estate: string, operation: string, fields: Record<string, unknown> = {}): Promise<Reply> {
    let reply = await this.post(`/api/v1/estates/${estate}/${operation}`, fields);
    while (reply.status === 202) reply = await this.get(reply.headers.location ?? "");
    return reply;
  }
}
