import type { Context } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { AccessError } from "./refusal.ts";
import { Tickets } from "./tickets.ts";

const MOST_BROWSERS = 16;
const MOST_PAGES = 256;

/** One load of the page. It is told from the others by its identity. */
export interface Page {
  browser: symbol;
}

const forbidden = (message: string): AccessError =>
  new AccessError("FORBIDDEN", message, "Open the link that `kedge ui` printed, exactly as it is.");

/** Decides who is the owner: a one-time link gives a browser a cookie, and the cookie gives each page a token. */
export class Access {
  readonly #url: URL;
  readonly #cookie: string;
  readonly #links = new Tickets<true>(1);
  readonly #browsers = new Tickets<symbol>(MOST_BROWSERS);
  readonly #pages = new Tickets<Page>(MOST_PAGES);

  constructor(url: URL) {
    this.#url = url;
    // A host's ports share their cookies, and each project's page has a port of its own.
    this.#cookie = `kedge_owner_${url.port}`;
  }

  /** Makes a sign-in link. The previous link stops working. */
  newLink(): string {
    return `${this.#url.origin}/?token=${this.#links.issue(true)}`;
  }

  /** Applies to every request, before anything else is looked at. */
  checkRequest({ req }: Context): void {
    // A site can point a name of its own at this address, but cannot change the Host that a browser sends for it.
    if (req.header("host") !== this.#url.host) throw forbidden(`This server answers only as ${this.#url.host}.`);
    if (req.header("authorization") !== undefined) throw forbidden("An API token cannot manage a store.");
    if (req.method !== "GET" && req.header("origin") !== this.#url.origin) {
      throw forbidden("This request did not come from Kedge's page.");
    }
  }

  /** A spent link leads on only a browser that sends its cookie, which it does not do for another site. */
  signIn(context: Context, token: string): void {
    const cookie = { httpOnly: true, sameSite: "Strict", path: "/" } as const;
    if (this.#links.spend(token)) setCookie(context, this.#cookie, this.#browsers.issue(Symbol()), cookie);
    else this.browserOf(context);
  }

  browserOf(context: Context): symbol {
    const browser = this.#browsers.find(getCookie(context, this.#cookie));
    if (browser) return browser;
    const remedy = "A link works once. For a new one, press Enter where `kedge ui` is running, or start it again.";
    throw new AccessError("SIGNED_OUT", "This browser is not signed in.", remedy);
  }

  /** Gives the new page's CSRF token. */
  openPage(context: Context): string {
    return this.#pages.issue({ browser: this.browserOf(context) });
  }

  pageOf(context: Context): Page {
    const browser = this.browserOf(context);
    const page = this.#pages.find(context.req.header("x-csrf-token"));
    if (page?.browser === browser) return page;
    throw new AccessError("PAGE_EXPIRED", "This request has no token of an open page.", "Reload the page.");
  }
}
