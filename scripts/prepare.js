// npm runs this after `npm ci`, before packing, and in its own clone when Kedge is installed from a git URL.
// For a global install from git, npm 10 and 11 put no packages in that clone, so the build's are installed here.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";

const { env } = process;
const isGlobal = env.npm_config_global === "true" || env.npm_config_location === "global";

if (isGlobal && !existsSync("node_modules/esbuild")) {
  // The first variable marks npm's own clone. npm would report success, and leave a link to the clone that it has deleted.
  if (env._PACOTE_NO_PREPARE_ && env.npm_config_install_links !== "true") {
    console.error("This version of npm needs a flag to install from git. Run the command again with --install-links.");
    process.exit(1);
  }
  const flags = ["--global=false", "--location=project", "--include=dev", "--include=optional", "--ignore-scripts"];
  execFileSync(process.execPath, [env.npm_execpath, "ci", ...flags], { stdio: "inherit" });
}

await import("./build.js");
