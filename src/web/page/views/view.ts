import type { ResponseOf } from "../../routes.ts";
import type { Route } from "../route.ts";

export type Overview = ResponseOf<"overview">;

export interface ViewProps {
  route: Route;
  overview: Overview | undefined;
}
