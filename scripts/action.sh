#!/usr/bin/env bash
# The body of the GitHub Action. Its inputs arrive as variables; see action.yml.
set -euo pipefail
source=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
home=$RUNNER_TEMP/streamtidy

if [[ -z $WHEEL ]]; then
  version=$(cd "$source" && find checker cmake docs/checks CMakeLists.txt pyproject.toml -type f \
    -print0 | sort -z | xargs -0 sha256sum | sha256sum | cut -c1-16)
  if ! compgen -G "$home/wheels/$version/*.whl" >/dev/null; then
    "$source/scripts/setup.sh" compiler
    python3 -m venv "$home/venv"
    rm -rf "$home/wheels"
    "$home/venv/bin/pip" wheel --quiet --no-deps --wheel-dir "$home/wheels/$version" "$source"
  fi
  WHEEL=$(echo "$home/wheels/$version"/*.whl)
fi
python3 -m venv "$home/venv"
"$home/venv/bin/pip" install --quiet "$WHEEL"

read -r -d '' -a arguments <<<"$ARGUMENTS" || true
check=("$home/venv/bin/streamtidy" -p "$BUILD_DIRECTORY" "--cache-dir=$home/cache" "${arguments[@]}")
# The first run fills the log and the cache, so the second costs nothing. Both have one status.
"${check[@]}" || true
"${check[@]}" --quiet --format=sarif >"$SARIF_FILE" 2>/dev/null
