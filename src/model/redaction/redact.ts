import { KedgeError } from "../errors.ts";

export interface OwnerPattern {
  name: string;
  pattern: string;
}

export interface Redacted {
  text: string;
  kinds: string[];
}

export type Redactor = (text: string) => Redacted;

const RULES: [string, RegExp][] = [
  ["private", /<private>[\s\S]*?(?:<\/private>|$)/gi],
  ["aws-access-key", /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g],
  ["github-token", /\bgh[pousr]_[A-Za-z0-9]{36,}/g],
];

function compile({ name, pattern }: OwnerPattern): [string, RegExp] {
  try {
    const regex = new RegExp(pattern, "g");
    if (!regex.test("")) return [name, regex];
  } catch {
    // Refused below.
  }
  throw new KedgeError("INVALID_SETTINGS", `The redaction pattern "${name}" is not valid.`, "Correct or remove it.");
}

export function createRedactor(ownerPatterns: readonly OwnerPattern[] = []): Redactor {
  const rules = [...RULES, ...ownerPatterns.map(compile)];
  return (input) => {
    const kinds = new Set<string>();
    let text = input;
    for (const [kind, regex] of rules) {
      text = text.replace(regex, () => {
        kinds.add(kind);
        return `[redacted:${kind}]`;
      });
    }
    return { text, kinds: [...kinds] };
  };
}
