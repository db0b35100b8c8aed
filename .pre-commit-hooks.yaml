- id: kedge-check
  name: kedge check
  description: Stops a commit that makes a published memory or an instruction file false.
  # `language: node` cannot install Kedge: pre-commit either takes the build's output for the tarball's name,
  # or has npm build it without its development packages.
  language: script
  entry: scripts/pre-commit.sh
  # A change to any file can make a memory false, and pre-commit does not list deleted files.
  always_run: true
  pass_filenames: false
