// A machine-made TypeScript module of about 160 lines, and ten facts about it.

const NOUNS =
  `Account Address Asset Badge Basket Booking Campaign Carrier Comment Contract Coupon Customer Device Document
Invoice Ledger Licence Message Order Parcel Payment Policy Product Profile Quote Receipt Refund Report Review Shipment
Ticket Vendor`.split(/\s+/);
const VERBS = "load archive publish validate merge export restore notify".split(" ");

function operation(type, verb, extraParameter) {
  return `
/** Runs the ${verb} step for each record that the filter selects, and returns those that changed. */
export async function ${verb}${type}(db: Database, filter: ${type}Filter${extraParameter}): Promise<${type}[]> {
  const rows = await db.query<${type}>("SELECT * FROM records WHERE owner = ?", [filter.owner]);
  const changed: ${type}[] = [];
  for (const row of rows.slice(0, filter.limit ?? rows.length)) {
    if (row.state === "${verb}" || row.updatedAt < filter.since) continue;
    try {
      changed.push(normalise${type}({ ...row, state: "${verb}", updatedAt: Date.now() }));
    } catch (error) {
      logger.warn(\`Could not ${verb} \${row.id}\`, { error });
    }
  }
  await db.save(changed);
  return changed;
}
`;
}

/** Each `revision` has other content, and each after the first makes two of the facts false. */
export function typescriptModule(index, revision = 0) {
  const [area, noun] = [NOUNS[Math.floor(index / NOUNS.length)], NOUNS[index % NOUNS.length]];
  const type = area + noun;
  const path = `src/${area}/${area}-${noun}.ts`.toLowerCase();
  const limit = `MAX_${area}_${noun}_TAGS`.toUpperCase();
  const extraParameter = (verb) => (revision > 0 && verb === "load" ? `, attempt${revision}: number` : "");
  const source = `import type { Database } from "../database.ts";
import { logger } from "../logger.ts";

export const ${limit} = ${20 + revision};

export interface ${type} {
  readonly id: string;
  owner: string;
  state: string;
  tags: string[];
  updatedAt: number;
}

export type ${type}Filter = { owner: string; since: number; limit?: number };

function normalise${type}(record: ${type}): ${type} {
  const tags = [...new Set(record.tags.map((tag) => tag.trim().toLowerCase()))];
  if (tags.length > ${limit}) throw new RangeError(\`\${record.id} has too many tags\`);
  return { ...record, tags };
}

export class ${type}Cache {
  private readonly entries = new Map<string, ${type}>();

  put(record: ${type}, replace = true): void {
    if (replace || !this.entries.has(record.id)) this.entries.set(record.id, normalise${type}(record));
  }

  evict(before: number): void {
    for (const [id, record] of this.entries) if (record.updatedAt < before) this.entries.delete(id);
  }
}
${VERBS.map((verb) => operation(type, verb, extraParameter(verb))).join("")}`;

  const facts = [
    `\`${limit}\` in ${path} is 20.`,
    `\`load${type}\` takes (db, filter).`,
    `\`archive${type}(db, filter)\` is declared in ${path}.`,
    `\`publish${type}\` calls \`normalise${type}\`.`,
    `validate${type} in ${path} has a \`filter\` parameter.`,
    `\`merge${type}\` is defined in ${path}.`,
    `\`normalise${type}\` throws a RangeError above \`${limit}\`.`,
    `\`${type}Cache.put\` takes (record, replace).`,
    `\`restore${type}\` skips rows by \`updatedAt\`.`,
    `Keep ${path} free of HTTP concerns.`,
  ];
  return { path, source, facts };
}
