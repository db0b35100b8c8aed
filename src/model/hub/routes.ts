// The hub's HTTP API as data: each route's method, path, least role, and input and output schemas.
import type * as z from "zod";
import { isErrorCode, KedgeError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import type { HubRole } from "../vocabulary.ts";
import * as schemas from "./messages.ts";

export interface Route {
  method: "GET" | "POST";
  /** Below `PROJECT_PATH`. */
  path: string;
  /** The lowest role that a token needs. */
  role: HubRole;
  summary: string;
  /** The query of a GET, or the body of a POST. */
  input?: z.ZodType;
  output: z.ZodType;
  mostBytes?: number;
}

export const PROJECT_PATH = "/v1/projects/{project}";

/** The one description of the hub's routes, from which the server, the client and the OpenAPI file are made. */
export const ROUTES = {
  log: {
    method: "GET",
    path: "/log",
    role: "reader",
    summary: "A page of the log after a position, with a signed tree head.",
    input: schemas.logQuerySchema,
    output: schemas.logPageSchema,
  },
  changes: {
    method: "POST",
    path: "/changes",
    role: "writer",
    summary: "Applies a batch of changes in one transaction. Sending it again changes nothing.",
    input: schemas.changesSchema,
    output: schemas.resultsSchema,
  },
  create: {
    method: "POST",
    path: "/memories",
    role: "writer",
    summary: "Saves a memory for a program that has no store.",
    input: schemas.createSchema,
    output: schemas.createdSchema,
  },
  candidates: {
    method: "GET",
    path: "/candidates",
    role: "curator",
    summary: "A page of what waits for a curator.",
    input: schemas.pageQuerySchema,
    output: schemas.candidatesSchema,
  },
  decide: {
    method: "POST",
    path: "/decisions",
    role: "curator",
    summary: "Accepts or rejects candidates. Of two edits of one memory, the second stays waiting.",
    input: schemas.decisionsSchema,
    output: schemas.decidedSchema,
  },
  claim: {
    method: "POST",
    path: "/claims",
    role: "writer",
    summary: "Claims a job for a head. A grant carries the first page of the work.",
    input: schemas.claimSchema,
    output: schemas.grantSchema,
  },
  work: {
    method: "GET",
    path: "/work",
    role: "writer",
    summary: "A further page of the memories to verify.",
    input: schemas.pageQuerySchema,
    output: schemas.workSchema,
  },
  report: {
    method: "POST",
    path: "/reports",
    role: "writer",
    summary: "Applies a claimed job's result, if the job still stands at prev_sha.",
    input: schemas.reportSchema,
    output: schemas.reportedSchema,
    mostBytes: LIMITS.hubReportBytes,
  },
  verdicts: {
    method: "GET",
    path: "/verdicts",
    role: "reader",
    summary: "A page of the memories that are stale or drifted at the integration head.",
    input: schemas.pageQuerySchema,
    output: schemas.verdictsSchema,
  },
  units: {
    method: "POST",
    path: "/map/lookups",
    role: "reader",
    summary: "The code map's entries for directories with these fingerprints.",
    input: schemas.unitQuerySchema,
    output: schemas.unitsSchema,
  },
  usage: {
    method: "POST",
    path: "/usage",
    role: "reader",
    summary: "Counts usage events, each once.",
    input: schemas.usageSchema,
    output: schemas.countedSchema,
  },
  cite: {
    method: "POST",
    path: "/citations",
    role: "writer",
    summary: "Sets the memories that a pull request cites.",
    input: schemas.citationsSchema,
    output: schemas.countedSchema,
  },
  status: {
    method: "GET",
    path: "/status",
    role: "reader",
    summary: "The project's figures.",
    output: schemas.hubStatusSchema,
  },
} as const satisfies Record<string, Route>;

export type RouteName = keyof typeof ROUTES;
export type InputOf<Name extends RouteName> = (typeof ROUTES)[Name] extends { input: infer Schema }
  ? z.output<Schema>
  : undefined;
export type OutputOf<Name extends RouteName> = z.output<(typeof ROUTES)[Name]["output"]>;

/** The error for a response that is not a success, whether the hub sent it or a proxy did. */
export function refusalFrom(body: unknown, status: number): KedgeError {
  const { data } = schemas.refusalSchema.safeParse(body);
  if (data && isErrorCode(data.code) && status !== 500) return new KedgeError(data.code, data.error, data.remedy);
  const remedy = "Check the hub's address, or try again later.";
  return new KedgeError("HUB_FAILED", data?.error ?? `The hub's address answered with status ${status}.`, remedy);
}
