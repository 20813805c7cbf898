name: reqlens
description: Fails on code that no requirement accounts for, with annotations on the lines.
inputs:
  mode:
    description: "`full` or `additions`. Empty leaves it to the manifest and the config."
    default: ""
  base:
    description: What `additions` compares against. Empty is the pull request's target, else the commit before the push, else the default branch.
    default: ""
  args:
    description: Further arguments for `reqlens check`, split at spaces.
    default: ""
runs:
  using: composite
  steps:
    - name: Build reqlens
      shell: bash
      # Away from the project, whose rust-toolchain.toml would choose the compiler.
      working-directory: ${{ runner.temp }}
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/reqlens"
    - name: Check
      shell: bash
      env:
        MODE: ${{ inputs.mode }}
        BASE: ${{ inputs.base }}
        ARGS: ${{ inputs.args }}
        BEFORE: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        REQLENS: ${{ runner.temp }}/reqlens/bin/reqlens
      run: '"$GITHUB_ACTION_PATH/.ci/action"'
