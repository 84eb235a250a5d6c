name: Training operator conformance
description: Test a training operator's job lifecycle, and fail on what is new against a baseline.
branding: {icon: check-circle, color: green}

inputs:
  operator:
    description: A preset, as NAME or NAME@VERSION, or the path of an operator file.
    required: true
  image:
    description: The operator's image. Needs the kind cluster.
  binary:
    description: The operator's executable, in place of an image. Several go one a line.
  source:
    description: A checkout of the operator, for its CRDs and manifests. Several go one a line.
  cluster:
    description: local or kind. The default is kind with an image or for NAME@VERSION with no binary, and otherwise local.
  node-image:
    description: The kind node image, and so the Kubernetes version. The default is fixed for each version of this action.
  baseline:
    description: Known failures, as a file or the name of a shipped baseline.
  snapshot:
    description: A file from `conformance snapshot`. The gate then also fails on anything that the operator does otherwise.
  level:
    description: The lowest level that can fail the gate (core, extended or advisory).
    default: extended
  dialect:
    description: The job APIs to test, one a line. The default is all that the operator serves.
  case:
    description: Patterns of the case ids to run, one a line. The default is every case.
  shard:
    description: This job's part of the run, as I/N.
  args:
    description: More arguments of `conformance run`, one a line, such as --time-scale=2.
  out:
    description: The run folder.
    default: conformance-report
  artifact:
    description: The name under which the run folder is uploaded; a shard adds its number. Empty uploads nothing.
    default: conformance-report

outputs:
  exit-code:
    description: 0 nothing unexpected; 1 a failure or a stale baseline; 2 bad input; 3 something could not be judged.
    value: ${{ steps.run.outputs.exit-code }}

runs:
  using: composite
  steps:
    - name: Set up Python
      id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.12"
        update-environment: false # or it would be the caller's Python from here on

    - name: Install the harness
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # That Python finds its own library only in the folder where GitHub's hosted runners keep it.
        export LD_LIBRARY_PATH=${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
        "$PYTHON" -m venv "$RUNNER_TEMP/conformance-venv"
        "$RUNNER_TEMP/conformance-venv/bin/pip" install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"

    - name: Run the cases
      id: run
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        INPUT_OPERATOR: ${{ inputs.operator }}
        INPUT_IMAGE: ${{ inputs.image }}
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_SOURCE: ${{ inputs.source }}
        INPUT_CLUSTER: ${{ inputs.cluster }}
        INPUT_NODE_IMAGE: ${{ inputs.node-image }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_SNAPSHOT: ${{ inputs.snapshot }}
        INPUT_LEVEL: ${{ inputs.level }}
        INPUT_DIALECT: ${{ inputs.dialect }}
        INPUT_CASE: ${{ inputs.case }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_OUT: ${{ inputs.out }}
      run: |
        export LD_LIBRARY_PATH=${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
        args=()
        add() {
          while read -r line; do
            if [[ -n $line ]]; then args+=("$1$line"); fi
          done <<< "$2"
        }
        cluster=$INPUT_CLUSTER
        if [[ -z $cluster && ! $INPUT_ARGS =~ (^|[[:space:]])--(cluster|context) ]]; then
          release=
          if [[ $INPUT_OPERATOR == *@* && ! -e $INPUT_OPERATOR && -z $INPUT_BINARY && $INPUT_ARGS != *--binary* ]]; then
            release=true
          fi
          if [[ -n $INPUT_IMAGE$INPUT_NODE_IMAGE$release ]]; then cluster=kind; fi
        fi
        add --operator= "$INPUT_OPERATOR"
        add --image= "$INPUT_IMAGE"
        add --binary= "$INPUT_BINARY"
        add --source= "$INPUT_SOURCE"
        add --cluster= "$cluster"
        add --node-image= "$INPUT_NODE_IMAGE"
        add --baseline= "$INPUT_BASELINE"
        add --snapshot= "$INPUT_SNAPSHOT"
        add --level= "$INPUT_LEVEL"
        add --dialect= "$INPUT_DIALECT"
        add --case= "$INPUT_CASE"
        add --shard= "$INPUT_SHARD"
        add "" "$INPUT_ARGS"

        touch "$RUNNER_TEMP/conformance-started"
        code=0
        "$RUNNER_TEMP/conformance-venv/bin/conformance" run "${args[@]}" --out="$INPUT_OUT" || code=$?
        echo "exit-code=$code" >> "$GITHUB_OUTPUT"
        if [[ $INPUT_SHARD =~ ^([0-9]+)/[0-9]+$ ]]; then
          echo "suffix=-${BASH_REMATCH[1]}" >> "$GITHUB_OUTPUT"
        fi
        # A run that stops early leaves an earlier run's report in place, which must not pass for its own.
        if [[ $INPUT_OUT/summary.md -nt $RUNNER_TEMP/conformance-started ]]; then
          cat -- "$INPUT_OUT/summary.md" >> "$GITHUB_STEP_SUMMARY"
          echo "reported=true" >> "$GITHUB_OUTPUT"
        else
          echo "## No conformance report: the run ended with exit code $code; see the log" >> "$GITHUB_STEP_SUMMARY"
        fi

    - name: Upload the report
      if: ${{ !cancelled() && inputs.artifact != '' && steps.run.outputs.reported == 'true' }}
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: ${{ inputs.artifact }}${{ steps.run.outputs.suffix }}
        path: ${{ inputs.out }}

    - name: Apply the gate
      shell: bash
      env:
        EXIT_CODE: ${{ steps.run.outputs.exit-code }}
      run: exit "$EXIT_CODE"
