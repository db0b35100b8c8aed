# A tag such as v1.2.3 publishes that version. CONTRIBUTING.md has the steps.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions: {}

jobs:
  pack:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Check the tag against package.json
        run: |
          version=$(node -p 'require("./package.json").version')
          if [[ $GITHUB_REF_NAME != "v$version" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but package.json has version $version. Tag with npm version."
            exit 1
          fi
      - run: npm ci --ignore-scripts
      - name: Build and pack
        # npm accepts provenance only if the package names the repository that built it.
        run: |
          npm pkg set repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
          mkdir "$RUNNER_TEMP/package"
          npm pack --pack-destination "$RUNNER_TEMP/package"
      - name: Install the packed file, and start it
        run: |
          npm install --global --prefix "$RUNNER_TEMP/prefix" "$RUNNER_TEMP"/package/*.tgz
          [[ "v$("$RUNNER_TEMP/prefix/bin/kedge" --version)" == "$GITHUB_REF_NAME" ]]
      - uses: actions/upload-artifact@v4
        with:
          name: package
          path: ${{ runner.temp }}/package/*.tgz
          if-no-files-found: error

  test:
    needs: pack
    permissions:
      contents: read
    uses: ./.github/workflows/ci.yml

  # The jobs that may publish have no checkout, and run none of the project's code or its packages'.
  npm:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 10
    environment: npm
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: package
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Publish with provenance
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        # Without a token, npm logs in as this workflow, which the package must list as its trusted publisher.
        run: |
          registry=$(npm config get registry)
          if [[ -n $NPM_TOKEN ]]; then npm config set "${registry#https:}:_authToken=$NPM_TOKEN"; fi
          if [[ $GITHUB_REF_NAME == *-* ]]; then tag=next; else tag=latest; fi
          npm publish ./*.tgz --provenance --access public --tag "$tag"

  github:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: package
      - name: Attach the packed file to the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          if gh release view "$GITHUB_REF_NAME" >/dev/null 2>&1; then
            gh release upload "$GITHUB_REF_NAME" ./*.tgz
          else
            if [[ $GITHUB_REF_NAME == *-* ]]; then early=true; else early=false; fi
            gh release create "$GITHUB_REF_NAME" ./*.tgz --verify-tag --generate-notes --prerelease="$early"
          fi
