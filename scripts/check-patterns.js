// Checks that no regular expression under src/ is worse than linear in the length of its text.
// Usage: node scripts/check-patterns.js [SRC]
import { realpathSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { findPatterns } from "./patterns/find.js";
import { whySlow } from "./patterns/slow-input.js";

const EXEMPTION = /\/\/ Exempt from the pattern check: \S/;

function faultIn({ patterns, error, lineAbove }) {
  const isExempt = EXEMPTION.test(lineAbove);
  if (!patterns) {
    const cause = error?.message ?? "it is not a literal";
    return isExempt ? undefined : `cannot be built (${cause}); give its variables in scripts/patterns/examples.js`;
  }
  const reason = patterns.map(whySlow).find(Boolean);
  if (isExempt) return reason ? undefined : "is linear; delete its exemption";
  return reason && `may be worse than linear: ${reason}`;
}

const root = realpathSync(process.argv[2] ?? fileURLToPath(new URL("../src", import.meta.url)));
const sites = await findPatterns(root);
const faults = sites.flatMap((site) => {
  const fault = faultIn(site);
  return fault ? `${site.file}:${site.line}: the pattern ${fault}` : [];
});

for (const fault of faults) console.error(fault);
if (faults.length > 0) process.exitCode = 1;
else console.log(`The ${sites.length} patterns are linear.`);
