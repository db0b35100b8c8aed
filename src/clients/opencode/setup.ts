import { join } from "node:path";
import {
  type ClientSetup,
  InvalidSettings,
  type Launcher,
  restartStep,
  type SettingsEditor,
  settingsFolder,
} from "../shared/settings/client-setup.ts";
import { jsonEditor } from "../shared/settings/json-editor.ts";
import { hookWords, launchedBy, serverCommand } from "../shared/settings/launch.ts";
import { serverIn } from "../shared/settings/layouts.ts";
import { commandOfPlugin, pluginText } from "./plugin.ts";
import { profile } from "./profile.ts";

const NAME = "opencode";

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
        launched: launchedBy(command ?? [], "hook", launcher) ?? [],
        starts: command ? [{ kind: "program", words: command }] : [],
        obstacles: [],
      };
    },
    isWholeFile: true,
  };
}

export const opencode: ClientSetup = {
  name: NAME,
  files(context) {
    const { launcher } = context;
    const folder = settingsFolder(profile, context);
    const { command, args } = serverCommand(launcher, NAME);
    const server = serverIn("mcp", { type: "local", command: [command, ...args] }, launcher);
    return {
      hooks: { path: join(folder, "plugins", "kedge.js"), editor: pluginEditor(launcher) },
      server: { path: join(folder, "opencode.json"), editor: jsonEditor(server) },
    };
  },
  afterInstall: [restartStep(profile)],
};
