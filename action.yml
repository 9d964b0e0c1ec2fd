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
    description: More options for streamtidy, quoted as in a shell. Nothing in them is expanded.
    default: --warnings-as-errors=stream-*
  sarif-file:
    description: Where to write the SARIF report.
    default: streamtidy.sarif
  wheel:
    description: The path or URL of a streamtidy wheel. Without one, it takes its release's, or builds one.
    default: ""

outputs:
  sarif-file:
    description: The SARIF report, which is written even when findings fail the step.
    value: ${{ inputs.sarif-file }}

runs:
  using: composite
  steps:
    # One path, because a container job's runner translates only the start of an input.
    - id: restore
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/streamtidy
        key: streamtidy-${{ runner.os }}-${{ runner.arch }}-${{ github.job }}-${{ github.sha }}
        restore-keys: streamtidy-${{ runner.os }}-${{ runner.arch }}-${{ github.job }}-
    - shell: bash
      env:
        BUILD_DIRECTORY: ${{ inputs.build-directory }}
        ARGUMENTS: ${{ inputs.arguments }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        WHEEL: ${{ inputs.wheel }}
        STREAMTIDY_REPOSITORY: ${{ github.server_url }}/${{ github.action_repository || github.repository }}
      run: '"$GITHUB_ACTION_PATH/scripts/action.sh"'
    # actions/cache by itself would save nothing after a finding has failed the job.
    - if: ${{ !cancelled() && steps.restore.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/streamtidy
        key: ${{ steps.restore.outputs.cache-primary-key }}
