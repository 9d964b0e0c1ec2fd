name: streamtidy
on: [push, pull_request]

jobs:
  streamtidy:
    runs-on: ubuntu-latest
    # An image that has your build's tools and CUDA toolkit.
    container: ${{ vars.BUILD_IMAGE }}
    permissions:
      actions: read # The upload needs it in a private repository.
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v4
      - run: cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
      - uses: OWNER/streamtidy@v0.2.0
        with:
          arguments: --warnings-as-errors='stream-*' --baseline=streamtidy-baseline.json
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && hashFiles('streamtidy.sarif') != '' }}
        with:
          sarif_file: streamtidy.sarif
          category: streamtidy
