name: traverse-tidy
description: Check that tp_traverse functions of CPython extensions have no side effects, and annotate the pull request.
branding:
  icon: git-merge
  color: blue

inputs:
  paths:
    description: Files and folders to check, separated by white space. Quote a name that has spaces.
    default: .
  args:
    description: More arguments for traverse-tidy, quoted in the same way. Compiler flags come last, after "--".
    default: ""
  sarif:
    description: A file to write SARIF to, as well as the annotations.
    default: ""
  wheel:
    description: The path or URL of a traverse-tidy wheel. Without one, the action builds it from source and caches it.
    default: ""
  llvm-version:
    description: The LLVM major version to build with, from 19 to 22. The runner's apt sources must have it.
    default: "19"

runs:
  using: composite
  steps:
    - id: source
      if: inputs.wheel == ''
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        files=$(find CMakeLists.txt pyproject.toml include rules src tools -type f -exec sha256sum {} + | sort)
        echo "digest=$(cat /etc/os-release - <<<"$files" | sha256sum | cut -c 1-32)" >>"$GITHUB_OUTPUT"
    - id: cache
      if: inputs.wheel == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/traverse-tidy/built
        key: traverse-tidy-${{ runner.arch }}-llvm${{ inputs.llvm-version }}-${{ steps.source.outputs.digest }}
    - id: build
      if: inputs.wheel == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        TT_LLVM_VERSION: ${{ inputs.llvm-version }}
      run: '"$GITHUB_ACTION_PATH/tools/action" build'
    # Saved before the check, because a job with findings fails and would save nothing at its end.
    - if: steps.build.outcome == 'success'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/traverse-tidy/built
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - id: check
      shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_WHEEL: ${{ inputs.wheel }}
      run: '"$GITHUB_ACTION_PATH/tools/action" check'
