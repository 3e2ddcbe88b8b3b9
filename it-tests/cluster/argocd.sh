#!/usr/bin/env bash
# The parts of Argo CD that sync, for a control plane with no node.
#
#   argocd.sh configure    put its kinds and settings in the namespace argocd, with the manual's health check
#   argocd.sh redis        run its cache
#   argocd.sh repo-server  run the server that reads Git
#   argocd.sh controller   run the application controller
#
# KUBECONFIG    an admin kubeconfig from control-plane.sh
# ARGOCD_STATE  a folder for its files
# ARGOCD_PORTS  four free ports, separated by spaces
set -euo pipefail
here=$(dirname "$(realpath "$0")")
# shellcheck source=it-tests/cluster/common.sh
source "$here/common.sh"

state=${ARGOCD_STATE:?set it to a folder}
read -r redis repo repo_metrics controller_metrics <<<"${ARGOCD_PORTS:?set it to four free ports}"
export HOME=$state TMPDIR=$state KUBECACHEDIR=$state/cache ARGOCD_GPG_ENABLED=false

configure() {
  local kind
  for kind in Application AppProject; do
    kubectl apply -f - <<YAML
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ${kind,,}s.argoproj.io}
spec:
  group: argoproj.io
  scope: Namespaced
  names: {kind: $kind, plural: ${kind,,}s}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
YAML
  done
  until kubectl get applications,appprojects &>/dev/null; do sleep 0.2; done
  kubectl create namespace argocd
  kubectl config view --raw --output json | jq '.clusters[0].cluster as $cluster | .users[0].user as $user | {
    apiVersion: "v1", kind: "Secret",
    metadata: {name: "cluster", labels: {"argocd.argoproj.io/secret-type": "cluster"}},
    stringData: {name: "test", server: $cluster.server, config: {tlsClientConfig: {
      caData: $cluster["certificate-authority-data"],
      certData: $user["client-certificate-data"],
      keyData: $user["client-key-data"]
    }} | tojson}
  }' | kubectl --namespace argocd create -f -
  kubectl --namespace argocd create -f - <<YAML
apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm, labels: {app.kubernetes.io/part-of: argocd}}
data: {cluster.inClusterEnabled: "false"}
---
apiVersion: v1
kind: Secret
metadata: {name: argocd-secret, labels: {app.kubernetes.io/part-of: argocd}}
stringData: {server.secretkey: unused}
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: default}
spec: {sourceRepos: ["*"], destinations: [{server: "*", namespace: "*"}]}
YAML
  kubectl --namespace argocd patch configmap argocd-cm --patch-file "$here/../../docs/examples/argocd/argocd-cm.yaml"
}

case ${1:-} in
  configure) configure ;;
  redis) exec redis-server --bind 127.0.0.1 --port "$redis" --save "" --dir "$state" ;;
  repo-server)
    export ARGOCD_BINARY_NAME=argocd-repo-server ARGOCD_ASK_PASS_SOCK=$state/ask-pass.sock \
      ARGOCD_SSH_DATA_PATH=$state ARGOCD_TLS_DATA_PATH=$state ARGOCD_PLUGINSOCKFILEPATH=$state
    exec argocd --disable-tls --redis "127.0.0.1:$redis" --address 127.0.0.1 --port "$repo" \
      --metrics-address 127.0.0.1 --metrics-port "$repo_metrics" --loglevel warn
    ;;
  controller)
    export ARGOCD_BINARY_NAME=argocd-application-controller
    exec argocd --namespace argocd --redis "127.0.0.1:$redis" --repo-server "127.0.0.1:$repo" \
      --repo-server-plaintext --persist-resource-health --metrics-port "$controller_metrics" --loglevel warn
    ;;
  *) die "usage: argocd.sh configure | redis | repo-server | controller" ;;
esac
