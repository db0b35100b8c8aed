import { join, resolve } from "node:path";
import {
  type ClientSetup,
  InvalidSettings,
  type Launcher,
  type SettingsEditor,
  type SetupContext,
} from "../shared/settings/client-setup.ts";
import { jsonEditor } from "../shared/settings/json-editor.ts";
import { hookWords, serverCommand } from "../shared/settings/launch.ts";
import { serverIn } from "../shared/settings/layouts.ts";
import { commandOfPlugin, pluginText } from "./plugin.ts";

const NAME = "opencode";

const folder = ({ env, userHome }: SetupContext) => resolve(env.XDG_CONFIG_HOME || join(userHome, ".config"), NAME);

/** The whole file is Kedge's. */
function pluginEditor(launcher: Launcher): SettingsEditor {
  const wanted = pluginText(hookWords(launcher, NAME));
  return {
    install(text) {
      if (text === "" || commandOfPlugin(text)) return { text: wanted, footprint: { created: [], blanks: {} } };
      throw new InvalidSettings("it is a plugin that Kedge did not write", "", "Remove or rename that file");
    },
    uninstall: (text) => (commandOfPlugin(text) ? "" : text),
    inspect(text) {
      const command = commandOfPlugin(text);
      const isCurrent = command && text === pluginText(command);
      return {
        installed: command !== undefined,
        missing: isCurrent ? [] : ["this version's plugin"],
        launched: command?.slice(0, 2) ?? [],
        obstacles: [],
      };
    },
    isWholeFile: true,
  };
}

export const opencode: ClientSetup = {
  name: NAME,
  program: "opencode",
  folder,
  files(context) {
    const { launcher } = context;
    const { command, args } = serverCommand(launcher, NAME);
    const server = serverIn("mcp", { type: "local", command: [command, ...args] }, launcher);
    return {
      hooks: { path: join(folder(context), "plugins", "kedge.js"), editor: pluginEditor(launcher) },
      server: { path: join(folder(context), "opencode.json"), editor: jsonEditor(server) },
    };
  },
  afterInstall: ["Restart any OpenCode session that is open."],
};
