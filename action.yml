name: streamtidy
description: Finds stream-ordering bugs in CUDA host code and writes them as SARIF.
branding:
  icon: git-merge
  color: green

inputs:
  build-directory:
    description: The folder with compile_commands.json.
    default: build
  arguments:
    description: More options for streamtidy, separated by white space.
    default: --warnings-as-errors=stream-*
  sarif-file:
    description: Where to write the SARIF report.
    default: streamtidy.sarif
  wheel:
    description: The path or URL of a streamtidy wheel. Without one, the action builds its own source.
    default: ""

outputs:
  sarif-file:
    description: The SARIF report, which is written even when the step fails.
    value: ${{ inputs.sarif-file }}

runs:
  using: composite
  steps:
    - uses: actions/cache@v4
      with:
        path: |
          ${{ runner.temp }}/streamtidy/cache/llvmcache-*
          ${{ runner.temp }}/streamtidy/wheels
        key: streamtidy-${{ runner.os }}-${{ runner.arch }}-${{ github.job }}-${{ github.sha }}
        restore-keys: streamtidy-${{ runner.os }}-${{ runner.arch }}-${{ github.job }}-
    - shell: bash
      env:
        BUILD_DIRECTORY: ${{ inputs.build-directory }}
        ARGUMENTS: ${{ inputs.arguments }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        WHEEL: ${{ inputs.wheel }}
      run: '"$GITHUB_ACTION_PATH/scripts/action.sh"'
