#!/usr/bin/env bash
# Starts an API server, Temporal and the operator, applies the quick start, and
# rolls a bad release back. Needs no root and no Docker, and leaves nothing running.
#
#   demo.sh OPERATOR_BINARY [--keep]    --keep stays up until Ctrl-C
# shellcheck disable=SC2329 # Functions are called through trap and await.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
# shellcheck source=it-tests/cluster/common.sh
source "$here/common.sh"

operator=$(realpath "${1:?usage: demo.sh OPERATOR_BINARY [--keep]}")
tools=$("$here/tools.sh" demo)
state=$(mktemp -d)
unset "${!TEMPORAL_@}"
port=$(free_port)
export PATH=$tools/bin:$PATH CLUSTER_STATE=$state KUBECONFIG=$state/kubeconfig \
  KUBECACHEDIR=$state/cache TEMPORAL_ADDRESS=127.0.0.1:$port TEMPORAL_CONFIG_FILE=/dev/null

clean_up() {
  local status=$? pid
  trap '' INT TERM HUP PIPE
  ((status == 0)) || tail -n 15 "$state"/*.log >&2 || true
  for pid in $(jobs -p); do kill -KILL "$pid" 2>/dev/null || true; done
  wait 2>/dev/null
  "$here/control-plane.sh" down
  rm -rf "$state"
}
trap clean_up EXIT
trap 'exit 0' INT TERM HUP

say() { printf '\n== %s\n' "$*"; }
show() { printf '\n$ %s\n' "$*"; "$@"; }

await() {
  local deadline=$((SECONDS + 120))
  until "$@" &>/dev/null; do
    ((SECONDS < deadline)) || die "gave up waiting for: $*"
    sleep 0.3
  done
}

retention() {
  temporal operator namespace describe --namespace orders --output json |
    jq --raw-output .config.workflowExecutionRetentionTtl
}
retention_is() { [[ $(retention) == "$1" ]]; }

# release BUILD: declares that build of the worker "checkout".
release() {
  kubectl apply --filename - <<YAML
apiVersion: temporal.io/v1alpha1
kind: TemporalConnection
metadata: {name: checkout}
spec: {hostPort: "$TEMPORAL_ADDRESS"}
---
apiVersion: temporal.io/v1alpha1
kind: WorkerDeployment
metadata: {name: checkout}
spec:
  replicas: 1
  workerOptions: {connectionRef: {name: checkout}, temporalNamespace: default, unsafeCustomBuildID: $1}
  rollout:
    strategy: Progressive
    steps: [{rampPercentage: 50, pauseDuration: 10m}]
    analysis: {interval: 3s}
  template:
    spec:
      containers: [{name: worker, image: "localhost/checkout:$1"}]
YAML
}

pod_of() { kubectl get pods --selector "temporal.io/build-id=$1" --output name | grep .; }

# run_pod BUILD FAULT: does the kubelet's job, with a local process as the container.
run_pod() {
  await pod_of "$1"
  TEMPORAL_DEPLOYMENT_NAME=default/checkout TEMPORAL_WORKER_BUILD_ID=$1 \
    python "$here/trial.py" '{"build": {"queue": "checkout", "fault": "'"$2"'"}}' &>"$state/$1.log" &
  kubectl patch "$(pod_of "$1")" --subresource status --type merge --patch '{"status": {
    "phase": "Running",
    "conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": "'"$(date -u +%FT%TZ)"'"}]
  }}' >/dev/null
}

checkout() { kubectl get wd checkout --output json | jq --exit-status --raw-output ".status | $1"; }

# The command fails for an aborted release, as a pipeline needs it to.
rollout_status() {
  printf '\n$ temporal-resource-operator rollout status checkout\n'
  "$operator" rollout status checkout || checkout .targetVersion.rollout.abort >/dev/null
}

# tally BUILD: says how the workflows that ran on that build have ended.
tally() {
  temporal workflow count --output json --query \
    "TemporalWorkerDeploymentVersion='default/checkout:$1' GROUP BY ExecutionStatus" |
    jq --raw-output --arg build "$1" \
      '"  \($build): " + ([.groups[] | "\(.count) \(.groupValues[0])"] | join(", "))'
}

say "Starting a Kubernetes API server and Temporal's dev server"
ui_port=$(free_port)
temporal server start-dev --ip 127.0.0.1 --port "$port" --ui-port "$ui_port" &>"$state/temporal.log" &
"$here/control-plane.sh" up >/dev/null
await temporal operator cluster health

say "Installing the CRDs and starting the operator"
"$operator" crds | kubectl apply --server-side --filename - >/dev/null
await kubectl wait --for=condition=Established crd --all
"$operator" run --resync-period 5s --worker-poll-period 1s &>"$state/operator.log" &

say "Applying docs/examples"
for file in "$here"/../../docs/examples/*.yaml; do
  echo ---
  sed "s/temporal-frontend.temporal.svc:7233/$TEMPORAL_ADDRESS/" "$file"
done | kubectl apply --filename -
kubectl wait --for=condition=Ready temporal --all --timeout=120s >/dev/null
show kubectl get temporal

say "What Temporal now holds"
show temporal operator namespace describe --namespace orders |
  grep -E '^$|^\$|Info.(Name|State|Data)|Retention'
show temporal operator search-attribute list --namespace orders | grep -E '^$|^\$|Name |Customer|Order'
show temporal operator nexus endpoint list | grep -E '^$|^\$|Name|Target|Description'
show temporal schedule list --namespace orders

say "Someone changes the retention by hand, and the operator puts it back"
declared=$(retention)
show temporal operator namespace update --namespace orders --retention 24h
await retention_is "$declared"
await kubectl wait events --field-selector reason=Updated --for=jsonpath=.message
show kubectl events --for tns/orders

say "Build v1 of a worker goes live. There is no node, so a local process plays each pod"
release v1
run_pod v1 none
await checkout '.currentVersion.buildID == "v1"'
mkdir "$state/load"
echo '{"load": {"queue": "checkout", "per_second": 5}}' >"$state/load/orders.json"
python "$here/trial.py" "$state/load" &>"$state/load.log" &
echo "Customers now place five orders a second."

say "Build v2 starts well and looks healthy, but it fails every order. It gets half of them"
release v2
run_pod v2 workflow
await checkout '.targetVersion.rampPercentage == 50 or .targetVersion.rollout.abort'
rollout_status

say "Nobody steps in. The operator compares the two builds, and takes v2's traffic away"
await checkout .targetVersion.rollout.abort.isComplete
rm "$state/load/orders.json"
rollout_status
printf '\nHow the orders ended, by Temporal'\''s own count:\n'
tally v1
tally v2
show kubectl events --for wd/checkout --types Warning
printf '\nEvery new order goes to v1 again. v2 stays out until someone ships a fix or retries it.\n'

if [[ ${2:-} != --keep ]]; then
  say "Done. \`make playground\` keeps all this up for your own manifests."
  exit
fi
say "It stays up until Ctrl-C. In another terminal:"
cat <<TEXT

  export PATH=$tools/bin:\$PATH
  export KUBECONFIG=$KUBECONFIG TEMPORAL_ADDRESS=$TEMPORAL_ADDRESS

The Connection "temporal" is ready for your manifests. There is no node, so your pods do not run.
Temporal's web UI is at http://127.0.0.1:$ui_port. The operator's log follows.

TEXT
tail --lines=0 --follow "$state/operator.log" &
wait -n
die "a server has ended"
