# shellcheck shell=bash
# Configures and builds one folder. Source this file.

# Prints the architectures of this machine's GPUs, or else 75. Compiling for all of them takes minutes.
local_gpu_archs() {
  local found
  found=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
    grep -E '^[0-9]+\.[0-9]$' | tr -d . | sort -un | paste -sd,) || true
  echo "${found:-75}"
}

# usage: build_in FOLDER [MESON OPTION...]
# The folder is configured anew whenever the options differ from the last time.
build_in() {
  local folder=$1 wipe=()
  shift
  set -- "-Dgpu_archs=$(local_gpu_archs)" "$@"
  if [ ! -f "$folder/build.ninja" ] || [ "$(cat "$folder/options.txt" 2>/dev/null)" != "$*" ]; then
    if [ -f "$folder/meson-private/coredata.dat" ]; then
      wipe=(--wipe)
    fi
    meson setup "${wipe[@]}" "$folder" "$@" >&2
    echo "$*" >"$folder/options.txt"
  fi
  ninja -C "$folder" >&2
}
