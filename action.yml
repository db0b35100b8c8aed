name: Kedge check
description: Fails a change that makes a published memory or an instruction file false, and marks the line.

inputs:
  base:
    description: The branch, tag or commit to compare with. By default, what the event's change was made on.
    default: ""
  all:
    description: With "true", nothing is compared, and older faults fail the check too.
    default: "false"
  working-directory:
    description: Where the repository is checked out.
    default: .

runs:
  using: composite
  steps:
    - name: Fetch the history, and find the base
      id: history
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ALL: ${{ inputs.all }}
        BASE: ${{ inputs.base || github.base_ref || github.event.merge_group.base_sha }}
        BEFORE: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        fail() { echo "::error title=Kedge::$1"; exit 1; }
        fetch() { GIT_TERMINAL_PROMPT=0 git fetch --quiet --no-tags --no-recurse-submodules "$@"; }
        commit() { git rev-parse --quiet --verify --end-of-options "$1^{commit}"; }
        find_commit() { commit "refs/remotes/origin/$1" || commit "$1" || { fetch -- origin "$1" && commit FETCH_HEAD; }; }

        [[ $ALL == true || $ALL == false ]] || fail "The input 'all' must be true or false."
        shallow=$(git rev-parse --is-shallow-repository) ||
          fail "Git cannot read a repository here. Run actions/checkout first, and give its path as working-directory."
        if [[ $shallow == true ]]; then
          fetch --unshallow origin || fail "The history could not be fetched. Give actions/checkout 'fetch-depth: 0'."
        fi

        if [[ -z $BASE && $GITHUB_EVENT_NAME == push && $GITHUB_REF != "refs/heads/$DEFAULT_BRANCH" ]]; then
          BASE=$DEFAULT_BRANCH
        fi
        if [[ $ALL == true ]]; then
          base=
        elif [[ -n $BASE ]]; then
          base=$(find_commit "$BASE") ||
            fail "The base was not found. Check the input 'base', and give actions/checkout 'fetch-depth: 0'."
        else
          # A first push has no commit before it, a forced one may have lost it, and other events name none.
          base=$(git merge-base "$BEFORE" HEAD 2>/dev/null) || base=
        fi
        echo "base=$base" >> "$GITHUB_OUTPUT"

    - name: Build Kedge, and check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ steps.history.outputs.base }}
      # In a container job only the variable has the right path: github.action_path has the host's.
      run: |
        kedge=$RUNNER_TEMP/kedge-$(cksum <<< "$GITHUB_ACTION_PATH" | cut -d ' ' -f 1)
        "$GITHUB_ACTION_PATH/scripts/build-into.sh" "$kedge"
        node "$kedge/dist/kedge.cjs" check --repository --format github ${BASE:+--diff "$BASE"}
