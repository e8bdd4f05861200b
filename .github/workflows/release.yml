# A tag such as v0.1.0 builds the gems and binaries, and attaches them to a draft release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        # A Linux binary needs the glibc that it was linked with or a later one, so the runners are old.
        include:
          - { platform: x86_64-linux-gnu, runner: ubuntu-22.04 }
          - { platform: aarch64-linux-gnu, runner: ubuntu-22.04-arm }
          - { platform: x86_64-darwin, runner: macos-15-intel }
          - { platform: arm64-darwin, runner: macos-15 }
    env:
      PLATFORM: ${{ matrix.platform }}
      MACOSX_DEPLOYMENT_TARGET: "11.0"
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ruby/setup-ruby@v1
        with:
          ruby-version: "3.4"
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(ruby -I ruby/lib -r girb/version -e 'print Girb::VERSION')"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: bin/package
      - name: Install the gem and use it
        run: GIRB_TEST_RUBIES=$(command -v ruby) cargo test --locked --test scenarios -- --ignored packaged_platform_gem
      - name: Archive the binary with its manual page
        run: |
          mkdir girb dist
          cp target/release/girb LICENSE girb
          girb/girb man >girb/girb.1
          tar -czf "dist/girb-$PLATFORM.tar.gz" girb
          mv pkg/*-"$PLATFORM".gem dist
      - name: Keep the source gem once
        if: matrix.platform == 'x86_64-linux-gnu'
        run: mv pkg/*.gem dist
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.platform }}
          path: dist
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
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.gem *.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
