name: reqlens
description: Fails on code that no requirement accounts for, with annotations on the lines.
inputs:
  mode:
    description: "`full` or `additions`. Empty leaves it to the manifest and the config."
    default: ""
  base:
    description: What `additions` compares against. Empty is the pull request's target, else the commit before the push.
    default: ""
  args:
    description: Further arguments for `reqlens check`, split at spaces.
    default: ""
runs:
  using: composite
  steps:
    - name: Build reqlens
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/reqlens"
    - name: Check
      shell: bash
      env:
        MODE: ${{ inputs.mode }}
        BASE: ${{ inputs.base }}
        ARGS: ${{ inputs.args }}
        BEFORE: ${{ github.event.before }}
      run: |
        # The target's branch, and not the event's commit, which goes stale as the branch moves.
        base=${BASE:-${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}}
        [[ -n $base || $BEFORE =~ ^0*$ ]] || base=$BEFORE
        read -ra arguments <<<"$ARGS"
        "$RUNNER_TEMP/reqlens/bin/reqlens" check --format github ${MODE:+--mode "$MODE"} ${base:+--base "$base"} "${arguments[@]}"
