// What a hub must do on either database.
import { describe } from "vitest";
import { authors } from "./authors.js";
import { curation } from "./curation.js";
import { distrust } from "./distrust.js";
import { guards } from "./guards.js";
import { nextTeam } from "./next-team.js";
import { published } from "./published.js";
import { routes } from "./routes.js";
import { sharedWork } from "./shared-work.js";
import { story } from "./story.js";
import { sync } from "./sync.js";

export function hubSuite(hub) {
  describe("routes", () => routes(hub));
  describe("sync", () => sync(hub));
  describe("whose a memory is", () => authors(hub));
  describe("paths and guards", () => guards(hub));
  describe("from one team to the next", () => nextTeam(hub));
  describe("a hub that cannot be trusted", () => distrust(hub));
  describe("curation", () => curation(hub));
  describe("shared work", () => sharedWork(hub));
  describe("beside git", () => published(hub));
  describe("through the command line", () => story(hub));
}
