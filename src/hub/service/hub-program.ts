// What the command line asks of the hub, which is a bundle of its own.
import type { AdminResults } from "./admin.ts";

export interface DatabaseLocation {
  databaseUrl?: string | undefined;
  /** The folder of the embedded database, which is used if there is no URL. */
  dataDir: string;
}

export interface HubOptions extends DatabaseLocation {
  host?: string | undefined;
  port: number;
  requestsPerMinute?: number | undefined;
  writeLog(line: string): void;
}

export interface RunningHub {
  url: string;
  close(): Promise<void>;
}

export interface HubProgram {
  serve(options: HubOptions): Promise<RunningHub>;
  administer<Action extends keyof AdminResults>(
    database: DatabaseLocation,
    action: Action,
    fields: object,
  ): Promise<AdminResults[Action]>;
}
