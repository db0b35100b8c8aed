import type { Host } from "./host.ts";
import { claude } from "./hosts/claude.ts";

export const HOSTS: Host[] = [claude];
