# Builds the wheel for a tag and attaches it to the tag's release, where pip, the pre-commit hook
# and the Action look for it.
name: release
on:
  push:
    tags: ["v*"]

jobs:
  wheel:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Compare the tag with the version
        run: |
          grep -qF "project(streamtidy VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt ||
            { echo "::error::CMakeLists.txt has another version than $GITHUB_REF_NAME"; exit 1; }
      - run: make wheel
      - name: Check an example with the wheel
        run: |
          python3 -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install "$(echo dist/*.whl)[cuda13]"
          "$RUNNER_TEMP/venv/bin/streamtidy" --warnings-as-errors='-*' examples/buffer_use.cu -- >found
          grep -F '[stream-unsynchronized-buffer-use]' found
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist/
          if-no-files-found: error

  publish:
    needs: wheel
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      GH_REPO: ${{ github.repository }}
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: |
          gh release view "$GITHUB_REF_NAME" >/dev/null 2>&1 ||
            gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
          gh release upload "$GITHUB_REF_NAME" dist/* --clobber
