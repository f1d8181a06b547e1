name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      # The runner comes with Chrome. Ubuntu's own chromium package only installs a snap.
      CHROMIUM: /usr/bin/google-chrome
      # A newer clippy has newer lints, so this follows `rust-version` in Cargo.toml.
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Install Rust
        run: >-
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
          --component clippy,rustfmt --target wasm32-unknown-unknown
      # Ubuntu has no Debian mirror to take these two from.
      - name: Install NATS
        run: |
          name=nats-server-v2.15.1-linux-amd64
          curl -fsSL "https://github.com/nats-io/nats-server/releases/download/v2.15.1/$name.tar.gz" | tar -xz -C "$RUNNER_TEMP"
          echo "$RUNNER_TEMP/$name" >> "$GITHUB_PATH"
      - name: Install Godot
        run: |
          name=Godot_v4.6.3-stable_linux.x86_64
          curl -fsSL -o "$RUNNER_TEMP/godot.zip" "https://github.com/godotengine/godot/releases/download/4.6.3-stable/$name.zip"
          unzip "$RUNNER_TEMP/godot.zip" -d "$RUNNER_TEMP"
          echo "GODOT=$RUNNER_TEMP/$name" >> "$GITHUB_ENV"
      - uses: Swatinem/rust-cache@v2
      - run: .ci/run
