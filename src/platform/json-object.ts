import { readIfPresent } from "./durable.ts";

/** Undefined unless the text is a JSON object. Its fields are for the caller to check. */
export function parseObject<Shape>(text: string): Shape | undefined {
  try {
    const value = JSON.parse(text);
    return value && typeof value === "object" && !Array.isArray(value) ? value : undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** Reads a file that holds a JSON object. A torn or damaged file counts as absent. */
export function readObject<Shape>(file: string): Shape | undefined {
  const bytes = readIfPresent(file);
  return bytes && parseObject(bytes.toString());
}
