# shellcheck shell=bash
# What the scripts in this folder share.

die() { echo "${0##*/}: $*" >&2; exit 1; }

# Tells a process from a later one with the same pid. Empty once it has ended.
start_time() {
  local fields
  { read -ra fields <"/proc/$1/stat"; } 2>/dev/null || return 0
  # A process shows as a zombie while its other threads still hold its ports and files.
  [[ ${fields[2]} == Z && ${fields[19]} -le 1 ]] || echo "${fields[21]}"
}

# A port below the range that the kernel hands to outgoing connections.
free_port() {
  local port
  while port=$((10000 + RANDOM % 10000)); grep -qs ":$(printf %04X "$port") " /proc/net/tcp{,6}; do :; done
  echo "$port"
}
