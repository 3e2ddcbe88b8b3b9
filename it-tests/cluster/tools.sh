#!/usr/bin/env bash
# Installs the pinned programs into a cache, once, and prints the folder whose
# bin/ holds them. Several calls may run at the same time.
#
#   tools.sh demo   the Kubernetes control plane, kubectl, helm, temporal, and Python with Temporal's SDK
#   tools.sh test   those, the linters, nginx, and Argo CD with its Redis
#   tools.sh node   those, and the container runtime for cluster.sh (needs apt)
#
# TOOLS_CACHE  default: temporal-resource-operator in $XDG_CACHE_HOME or ~/.cache
set -euo pipefail
# shellcheck source=it-tests/cluster/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"

cluster_packages=(kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16
  kubernetes-helm=4.2.0 temporalio-cli=1.7.0 jq=1.8 openssl=3)
python=(python=3.12 pip)
demo_packages=("${cluster_packages[@]}" "${python[@]}")
test_packages=("${cluster_packages[@]}" coredns=1.8.4 shellcheck=0.11.0 actionlint=1.7.12
  prometheus=2.34.0 nginx=1.31.1 lua=5.5 argocd-cli=3.4.3 redis-server=8.8.0 "${python[@]}")
python_packages=(temporalio==1.38.0)
# Unpacked, never installed: they conflict with Docker's own packages.
debian_packages=(containerd runc containernetworking-plugins)

cache=${TOOLS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/temporal-resource-operator}

# folder NAME PIN...: a changed pin gets a new folder.
folder() { echo "$cache/$1-$(echo "${*:2}" | sha256sum | cut -c1-8)"; }

# once STEP COMMAND...: runs COMMAND unless it has succeeded before.
once() {
  local stamp=$prefix/.installed-$1
  [[ ! -e $stamp ]] || return 0
  exec 9>"$prefix.lock"
  flock 9
  if [[ ! -e $stamp ]]; then
    echo "Installing the $1 tools into $prefix" >&2
    "${@:2}" >"$prefix.log" 2>&1 || {
      tail -n 20 "$prefix.log" >&2
      die "that failed; the whole output is in $prefix.log"
    }
    touch "$stamp"
  fi
  exec 9>&-
}

from_conda() {
  local client
  client=$(type -P micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}" | head -n 1) || true
  if [[ -z $client ]]; then
    echo "No conda client was found. Install micromamba, mamba or conda, put it on PATH,"
    echo "and run this again. micromamba is one file and needs no root."
    return 1
  fi
  rm -rf "$prefix" # What an interrupted call left.
  "$client" create --yes --prefix "$prefix" --override-channels --channel conda-forge "$@"
}

from_pypi() { "$prefix/bin/python" -m pip install --only-binary=:all: "$@"; }

from_debian() (
  downloads=$(mktemp -d) && trap 'rm -rf "$downloads"' EXIT && cd "$downloads" &&
    { apt-get download "$@" || { apt-get update && apt-get download "$@"; }; } &&
    for package in *.deb; do dpkg --extract "$package" "$prefix" || exit; done
)

mkdir -p "$cache"
cache=$(realpath "$cache")
prefix=$(folder test "${test_packages[@]}" "${python_packages[@]}")
case ${1:-} in
  demo)
    # The test tools include the demo's.
    if [[ ! -e $prefix/.installed-test ]]; then
      prefix=$(folder demo "${demo_packages[@]}" "${python_packages[@]}")
      once demo from_conda "${demo_packages[@]}"
    fi
    once python from_pypi "${python_packages[@]}"
    ;;
  test | node)
    once test from_conda "${test_packages[@]}"
    once python from_pypi "${python_packages[@]}"
    once pre-commit from_pypi "pre-commit==4.*"
    [[ $1 == test ]] || once node from_debian "${debian_packages[@]}"
    ;;
  *) die "usage: tools.sh demo | test | node" ;;
esac
echo "$prefix"
