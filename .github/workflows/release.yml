# Builds the binary, the wheel and the VS Code extension for each platform. A version tag gathers
# them in a draft release. Nothing is sent to a registry.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        # Each runner is of the target's own kind, so that it can run what it built.
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, vsce: linux-x64 }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, vsce: linux-arm64 }
          - { runner: macos-15-intel, target: x86_64-apple-darwin, vsce: darwin-x64 }
          - { runner: macos-15, target: aarch64-apple-darwin, vsce: darwin-arm64 }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, vsce: win32-x64, suffix: .exe }
    env:
      BINARY: reqlens${{ matrix.suffix }}
      NAME: reqlens-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v5
        with:
          node-version: 22

      # On Linux this builds in a manylinux container, so the binary needs only glibc 2.28.
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          rust-toolchain: stable
          args: --release --out wheels

      - name: Take the binary from the wheel
        run: |
          python -m zipfile --extract wheels/*.whl unpacked
          mkdir dist "$NAME"
          cp wheels/*.whl dist/
          cp unpacked/*.data/scripts/"$BINARY" README.md LICENSE "$NAME/"
          chmod +x "$NAME/$BINARY"

      - name: Run it
        run: |
          status=0
          "$NAME/$BINARY" check fixtures/demo >findings.txt || status=$?
          test "$status" = 1
          grep CodeExpiredError findings.txt

      - name: Compare its version with the tag
        if: github.ref_type == 'tag'
        run: test "$("$NAME/$BINARY" --version)" = "reqlens ${GITHUB_REF_NAME#v}"

      - name: Archive it
        run: |
          if [[ $RUNNER_OS == Windows ]]; then
            python -m zipfile --create "dist/$NAME.zip" "$NAME"
          else
            tar -czf "dist/$NAME.tar.gz" "$NAME"
          fi

      - name: Package the VS Code extension
        working-directory: editors/vscode
        env:
          REQLENS: ${{ github.workspace }}/${{ env.NAME }}/${{ env.BINARY }}
          TARGET: ${{ matrix.vsce }}
        run: |
          npm ci
          npm run package
          mv reqlens.vsix "../../dist/reqlens-$TARGET.vsix"

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ env.NAME }}
          path: dist/
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Draft the release
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- reqlens-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes -- *
