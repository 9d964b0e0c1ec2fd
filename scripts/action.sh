#!/usr/bin/env bash
# The body of the GitHub Action. Its inputs arrive as variables; see action.yml.
set -euo pipefail
source=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
kept=$RUNNER_TEMP/streamtidy
scratch=$RUNNER_TEMP/streamtidy-scratch
mkdir -p "$kept" "$scratch"
# A report of an earlier step must not be uploaded as this one's.
rm -f -- "$SARIF_FILE"

python3 -c 'import ensurepip' 2>/dev/null || "$source/scripts/setup.sh" python
python3 - >"$scratch/arguments" <<'EOF'
import os, shlex, sys
try:
    words = shlex.split(os.environ["ARGUMENTS"].replace("\\\n", ""))
except ValueError as error:
    print(f"streamtidy: error: the action's 'arguments': {error}", file=sys.stderr)
    sys.exit(2)
sys.stdout.buffer.write(b"".join(os.fsencode(word) + b"\0" for word in words))
EOF
mapfile -d '' arguments <"$scratch/arguments"

python3 -m venv "$scratch/venv"
if [[ -z $WHEEL ]]; then
  wheels=$kept/wheels/$(python3 "$source/scripts/prebuilt.py" digest)
  if ! compgen -G "$wheels/*.whl" >/dev/null; then
    rm -rf "$kept/wheels"
    if ! python3 "$source/scripts/prebuilt.py" fetch "$wheels"; then
      "$source/scripts/setup.sh" compiler
      "$scratch/venv/bin/pip" wheel --quiet --no-deps --wheel-dir "$wheels" "$source"
    fi
  fi
  WHEEL=$(echo "$wheels"/*.whl)
fi
"$scratch/venv/bin/pip" install --quiet "$WHEEL"

check=("$scratch/venv/bin/streamtidy" -p "$BUILD_DIRECTORY" "--cache-dir=$kept/cache")
# The first run fills the log and the cache, so the second costs nothing.
status=0
"${check[@]}" "${arguments[@]}" || status=$?
"${check[@]}" "${arguments[@]}" --quiet --format=sarif >"$scratch/report" 2>/dev/null || true
# Precompiled headers are large, and of no use on another machine.
rm -rf "$kept/cache/headers"
# After bad usage there is no report, and an empty file would fail the upload too.
if [[ -s $scratch/report ]]; then
  mkdir -p -- "$(dirname -- "$SARIF_FILE")"
  cat "$scratch/report" >"$SARIF_FILE"
fi
exit "$status"
