#!/usr/bin/env bash
# Runs every test. The end-to-end tests mostly wait, so they run beside the others.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
cd "$here/../.."

"$here/tools.sh" test >/dev/null
cargo test --locked --workspace --no-run
status=0

# This test needs the machine to itself.
cargo test --locked --workspace --test bad_releases -- --ignored || status=1

log=$(mktemp)
trap 'rm -f "$log"' EXIT
# A background job ignores Ctrl-C, and would leave its node running.
env --default-signal=INT "$here/e2e.sh" --if-possible >"$log" 2>&1 &
end_to_end=$!

cargo test --locked --workspace --no-fail-fast || status=1
wait "$end_to_end" || status=1
cat "$log"
exit "$status"
