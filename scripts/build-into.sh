#!/bin/sh
# Builds Kedge into the folder given, unless that exists, and leaves this checkout as it is.
# The GitHub Action and the pre-commit hook get only the source, and run FOLDER/dist/kedge.cjs.
set -eu
folder=$1
[ ! -d "$folder" ] || exit 0

if ! command -v npm >/dev/null || ! node -e '
  const [major, minor] = process.versions.node.split(".").map(Number);
  process.exit(major > 20 || (major === 20 && minor >= 12) ? 0 : 1)'; then
  echo "Kedge needs npm and Node 20.12 or newer on PATH. In a workflow, run actions/setup-node first." >&2
  exit 1
fi

# The folder appears only once it is whole, so a build that was cut short is done again.
mkdir -p "$(dirname "$folder")"
work=$(mktemp -d "$folder.XXXXXX")
trap 'rm -rf "$work"' EXIT
trap 'exit 1' INT TERM
(
  cd "$(dirname "$0")/.."
  cp -R package.json package-lock.json tsconfig.json scripts src "$work"
)
(
  cd "$work"
  export npm_config_audit=false npm_config_fund=false npm_config_update_notifier=false npm_config_loglevel=error
  npm ci --include=dev --include=optional --ignore-scripts
  node scripts/build.js
  npm prune --omit=dev --ignore-scripts
) >/dev/null
[ -d "$folder" ] || mv "$work" "$folder"
