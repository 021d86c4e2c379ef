# What the journeys share. Each follows one kind of user from start to end, outside the checkout.
set -euo pipefail

# shellcheck disable=SC2034
source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
work=$(mktemp -d "${TMPDIR:-/tmp}/assay journey.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect STATUS COMMAND... keeps the output for `shows`.
expect() {
  local wanted=$1 status=0
  shift
  echo "[$SECONDS s] $*"
  "$@" >"$work/output" 2>&1 || status=$?
  if ((status != wanted)); then
    cat "$work/output"
    fail "exit status $status, not $wanted"
  fi
}

shows() {
  grep -qE -- "$1" "${2:-$work/output}" && return
  cat "${2:-$work/output}"
  fail "it does not show: $1"
}

# link_the_library CMAKE_ARGS... builds and runs a program that uses only the kernels.
link_the_library() {
  cp -r "$source_dir/ctest/journeys/library_user" "$source_dir/docs/examples/"{named.cpp,fused.cu} .
  mv named.cpp fused.cu library_user
  expect 0 cmake -S library_user -B library_user/build "$@"
  expect 0 cmake --build library_user/build --parallel "$(nproc)"
  expect 0 ctest --test-dir library_user/build
}
