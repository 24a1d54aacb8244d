name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, platform: linux-x64, program: branchme }
          - { os: macos-latest, platform: darwin-arm64, program: branchme }
          - { os: windows-latest, platform: win32-x64, program: branchme.exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      PLATFORM: ${{ matrix.platform }}
      PROGRAM: ${{ matrix.program }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: rustup default 1.95
      - name: Build the command
        run: |
          cargo build --release --locked --package branchme-cli
          mkdir -p assets stage
          cp "target/release/$PROGRAM" LICENSE stage
          "stage/$PROGRAM" man stage/man1
          tar -czf "assets/branchme-cli-$PLATFORM.tar.gz" -C stage .
      - name: Build and pack the addon
        working-directory: branchme-napi
        run: |
          npm ci
          npm pack
          node --input-type=module --eval 'import { catalog } from "./dist/index.js"; catalog()'
          mv branchme-*.tgz "../assets/branchme-npm-$PLATFORM.tgz"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: assets

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes ./*
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
