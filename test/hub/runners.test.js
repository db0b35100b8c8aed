import { describe } from "vitest";
import { runners } from "./suite/runners.js";
import { useHub } from "./support.js";

const hub = useHub();
// These turn on the member's processes, and not on the hub's database.
describe("runners and hooks", () => runners(hub));
