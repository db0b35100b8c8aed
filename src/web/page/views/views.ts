import type { ComponentType } from "preact";
import type { Messages } from "../messages/en.ts";
import type { Tone } from "../parts/controls.tsx";
import type { IconName } from "../parts/icon.tsx";
import { Changes } from "./changes/changes.tsx";
import { Dreams } from "./dreams.tsx";
import { Health } from "./health/health.tsx";
import { Inbox } from "./inbox/inbox.tsx";
import { Memories } from "./memories/memories.tsx";
import { Repository } from "./repository.tsx";
import { Sessions } from "./sessions.tsx";
import type { Overview, ViewProps } from "./view.ts";

export interface View {
  /** Its place in the address, and the key of its name in the messages. */
  name: keyof Messages["views"];
  icon: IconName;
  Content: ComponentType<ViewProps>;
  /** How many things wait for the owner there. */
  waiting?: { tone: Tone; count(overview: Overview): number };
}

/** In the order of the menu. The first is the one that opens. */
export const VIEWS: [View, ...View[]] = [
  { name: "memories", icon: "memories", Content: Memories },
  {
    name: "inbox",
    icon: "inbox",
    Content: Inbox,
    waiting: { tone: "info", count: ({ counts, waiting_guards }) => counts.candidate + waiting_guards },
  },
  {
    name: "changes",
    icon: "shield",
    Content: Changes,
    waiting: { tone: "bad", count: ({ changes, personal_changes = 0 }) => changes + personal_changes },
  },
  { name: "sessions", icon: "terminal", Content: Sessions },
  { name: "health", icon: "pulse", Content: Health },
  { name: "dreams", icon: "moon", Content: Dreams },
  { name: "repository", icon: "file", Content: Repository },
];
