#!/bin/sh
# The hook that .pre-commit-hooks.yaml names. It runs from pre-commit's own clone of Kedge, of which each `rev` has one.
set -eu
checkout=$(cd "$(dirname "$0")/.." && pwd)
"$checkout/scripts/build-into.sh" "$checkout/.cache/kedge"

# A merge brings in other people's old faults, which must not stop it.
if git rev-parse --quiet --verify MERGE_HEAD >/dev/null; then exit 0; fi

# pre-commit names a commit before a push, and with --from-ref. A repository's first commit has none to compare with.
if git rev-parse --quiet --verify HEAD >/dev/null; then
  set -- "--diff=${PRE_COMMIT_FROM_REF:-HEAD}" "$@"
fi
exec node "$checkout/.cache/kedge/dist/kedge.cjs" check --repository "$@"
