# Builds the program and the wheel for each platform. A version tag also drafts a release of them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-22.04, platform: linux-x86_64 }
          - { runner: ubuntu-22.04-arm, platform: linux-aarch64 }
          - { runner: macos-15, platform: macos-aarch64 }
          - { runner: macos-15-intel, platform: macos-x86_64 }
          - { runner: windows-2022, platform: windows-x86_64, ending: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      RUSTUP_TOOLCHAIN: "1.95"
      CARGO_PROFILE_RELEASE_STRIP: symbols
      PYTHONUTF8: "1"
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal

      - name: Build the program, and run it
        run: |
          cargo build --release --locked -p ohun-cli
          mkdir dist ohun
          cp "target/release/ohun${{ matrix.ending }}" README.md LICENSE-* crates/ohun-server/page/fonts/OFL.txt ohun
          test "$(echo 'awon omo' | ohun/ohun restore --lang yor)" = 'àwọn ọmọ'
          tar -czf "dist/ohun-${{ matrix.platform }}.tar.gz" ohun
          rm -r ohun

      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
          manylinux: "2_28"
          args: --release --strip --out dist --target-dir target/wheel

      - name: Run the wheel
        run: |
          pip install --no-index --find-links dist ohun
          python -c 'import ohun; assert ohun.restore("awon omo", lang="yor") == "àwọn ọmọ"'
          ohun --version

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Draft the release, with checksums
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum ohun-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" ./* --repo "$GITHUB_REPOSITORY" --draft --generate-notes
