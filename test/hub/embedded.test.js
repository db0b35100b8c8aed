import { describe } from "vitest";
import { hubSuite } from "./suite/index.js";
import { runners } from "./suite/runners.js";
import { useHub } from "./support.js";

const hub = useHub();
hubSuite(hub);
// These turn on the member's processes, and not on the hub's database.
describe("runners and hooks", () => runners(hub));
