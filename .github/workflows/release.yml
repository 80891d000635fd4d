# Builds and tests everything that a release consists of, and leaves it as the run's artifacts. It publishes nothing.
name: release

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
  sources:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with: { python-version: "3.13" }
      - name: The tag names the package's version
        if: github.ref_type == 'tag'
        run: grep --fixed-strings --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" pyproject.toml
      - run: pipx run build --sdist
      - run: python tools/run.py c --source-only
      - uses: actions/upload-artifact@v4
        with: { name: sdist, path: dist/*.tar.gz, if-no-files-found: error }
      - uses: actions/upload-artifact@v4
        with: { name: c-sources, path: "build/c/nncodec.[ch]", if-no-files-found: error }

  wheels:
    needs: sources
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with: { python-version: "3.13" }
      - name: Build and test as pyproject.toml says
        run: pipx run --spec 'cibuildwheel>=4.4,<5' cibuildwheel --output-dir wheelhouse
      - uses: actions/upload-artifact@v4
        with: { name: "wheels-${{ matrix.os }}", path: wheelhouse/*.whl, if-no-files-found: error }

  c-library:
    needs: sources
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with: { python-version: "3.13" }
      - uses: actions/download-artifact@v5
        with: { name: c-sources, path: build/c }
      - name: Build nncodec-decode from the released sources
        run: gcc -O2 -pthread -Ibuild/c -o nncodec-decode build/c/nncodec.c adapters/c/{decode,miff,threads}.c
      - run: python conformance/run.py --decoder "./nncodec-decode --trust"

  npm:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with: { python-version: "3.13" }
      - uses: actions/setup-node@v5
        with: { node-version: "22" }
      - run: python tools/run.py web
      - run: python conformance/run.py --decoder "node build/web/decode.mjs"
      - name: Test the package and the viewer in the runner's browser
        run: |
          .venv/bin/pip install --no-build-isolation --editable '.[test,browser]'
          .venv/bin/pytest adapters/web/tests
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: |
            build/web/*.tgz
            build/web/index.html
          if-no-files-found: error
