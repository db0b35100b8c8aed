import type { Review } from "../api/review.ts";
import { KedgeError } from "../model/errors.ts";
import type { Choice } from "../model/schemas/review.ts";
import type { Preview } from "../review/preview.ts";
import type { Page } from "./access.ts";
import { AccessError } from "./refusal.ts";
import type { RequestOf, ResponseOf } from "./routes.ts";
import { Tickets } from "./tickets.ts";

const MOST_TICKETS = 256;
/** Few enough that other requests do not wait long behind one page. */
const SCAN_FILES = 2000;

/** What one page was shown. The digest covers the file's bytes and the ledger's head, and never leaves the server. */
interface Offer extends Pick<Preview, "digest"> {
  page: Page;
  change_id: string;
  choices: Set<string>;
}

function choicesIn({ differences, restore_candidates, discardable }: Preview): Set<string> {
  const fields = differences.flatMap(({ field, adoptable }) => (adoptable ? field : []));
  return new Set([
    ...fields,
    ...restore_candidates.map(({ revision }) => revision),
    ...(discardable ? ["discard"] : []),
  ]);
}

/** Lets a page resolve an outside change, but only once, and only in a way that its own preview offered. */
export class ReviewGateway {
  readonly review: Review;
  readonly #offers: Tickets<Offer>;
  /** The library's cursor spells a path, which no request may name. */
  readonly #cursors = new Tickets<string>(MOST_TICKETS);

  constructor(review: Review, previewMs: number) {
    this.review = review;
    this.#offers = new Tickets(MOST_TICKETS, previewMs);
  }

  async scan(
    { id, capture, cursor }: RequestOf<"changes/scan">,
    signal: AbortSignal,
  ): Promise<ResponseOf<"changes/scan">> {
    const from = cursor === undefined ? undefined : this.#cursors.spend(cursor);
    if (cursor !== undefined && !from) throw new KedgeError("INVALID_INPUT", "That scan has ended.", "Start another.");
    const wanted = { ids: id ? [id] : undefined, capture, cursor: from, limit: SCAN_FILES };
    const { next, ...page } = await this.review.scan(wanted, { signal });
    return { ...page, next: next && this.#cursors.issue(next) };
  }

  async preview(change_id: string, page: Page, signal: AbortSignal): Promise<ResponseOf<"change/preview">> {
    const preview = await this.review.preview(change_id, { signal });
    const { digest, ...shown } = preview;
    return { ...shown, nonce: this.#offers.issue({ page, change_id, digest, choices: choicesIn(preview) }) };
  }

  async resolve(nonce: string, choice: Choice, page: Page, signal: AbortSignal): Promise<ResponseOf<"change/resolve">> {
    const offer = this.#offers.find(nonce)?.page === page ? this.#offers.spend(nonce) : undefined;
    if (!offer) throw new AccessError("PREVIEW_EXPIRED", "This preview has been used, or has expired.", "Look again.");
    const { change_id, digest, choices } = offer;
    const chosen = [...(choice.adopt ?? []), choice.restore ?? [], choice.discard ? "discard" : []].flat();
    if (!chosen.every((one) => choices.has(one))) {
      throw new AccessError("FORBIDDEN", "The preview did not offer that choice.", "Look again.");
    }
    return this.review.resolve({ ...choice, change_id, digest }, { signal });
  }
}
