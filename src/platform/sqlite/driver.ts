// Chooses and loads the SQLite driver, and declares the part of it that Kedge uses. Its interface is node:sqlite's.
import { createRequire } from "node:module";
import { KedgeError } from "../../model/errors.ts";
import { systemName } from "../os/system.ts";

export interface Statement {
  get(...values: unknown[]): unknown[] | undefined;
  all(...values: unknown[]): unknown[][];
  iterate(): Iterable<unknown[]>;
  run(...values: unknown[]): { changes: bigint; lastInsertRowid: bigint };
  columns(): { name: string }[];
}

export interface Connection {
  readonly isOpen: boolean;
  readonly isTransaction: boolean;
  prepare(sql: string): Statement;
  exec(sql: string): void;
  serialize(): Uint8Array;
  deserialize(bytes: Uint8Array): void;
  enableLoadExtension(allow: boolean): void;
  loadExtension(file: string): void;
  close(): void;
}

interface Driver {
  DatabaseSync: new (file: string, options: object) => Connection;
}

/** Resolving package.json's `#sqlite` costs a hook 2 ms. A bundle, whose URL is a path, lies beside that folder. */
const BINARIES = import.meta.url.startsWith("file:") ? "#sqlite" : "./sqlite";

let driver: Driver | undefined;

/** From these releases on, node:sqlite can serialize a database and prints no experimental warning. */
function isBuiltInFit(): boolean {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  return major > 26 || (major === 26 && minor >= 1) || (major === 24 && minor >= 16);
}

/**
 * The build copies @photostructure/sqlite's binaries into the package. They use Node-API, so one binary gives every
 * Node the same SQLite. node:sqlite serves only the systems that have no binary, such as FreeBSD or glibc 2.28.
 */
function loadDriver(): Driver {
  if (driver) return driver;
  const require = createRequire(import.meta.url);
  const system = systemName();
  try {
    driver = require(`${BINARIES}/${system}.node`) as Driver;
  } catch (cause) {
    if (!isBuiltInFit()) {
      const message = `Kedge's SQLite does not load on this system (${system}).`;
      throw new KedgeError("IO_FAILED", message, "Use the latest Node 24 or newer, which has its own.", { cause });
    }
    driver = require("node:sqlite") as Driver;
  }
  return driver;
}

export function connect(file: string, options: { timeout?: number; readOnly?: boolean } = {}): Connection {
  return new (loadDriver().DatabaseSync)(file, {
    ...options,
    defensive: true,
    allowExtension: true,
    allowUnknownNamedParameters: true,
    // The driver's own row objects are slow, and have no prototype.
    returnArrays: true,
    // Otherwise it refuses to read an integer above 2^53, which a Windows inode or a damaged row can be.
    readBigInts: true,
  });
}
