# Sourced by the scripts beside it: where things are, and how to install what is missing.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
llvm=${TT_LLVM_VERSION:-22}
environments=${TT_ENVIRONMENTS:-${XDG_CACHE_HOME:-$HOME/.cache}/traverse-tidy-dev}

say() {
    printf 'tools: %s\n' "$*" >&2
}

# listed FILE KEY: prints the words that follow KEY in a package list, one a line.
listed() {
    awk -v key="$2" '$1 == key { for (i = 2; i <= NF; i++) print $i }' "$root/tools/$1"
}

# need_debian PURPOSE...: installs the missing packages of debian-packages.txt. Elsewhere, CMake says what it lacks.
need_debian() {
    command -v apt-get >/dev/null || return 0
    local purpose package installed missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package}\n')
    for package in $(for purpose; do listed debian-packages.txt "$purpose"; done | sed "s/@/$llvm/" | sort -u); do
        grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "about to install with apt-get, as root: ${missing[*]}"
    if ((EUID != 0)); then
        apt=(sudo "${apt[@]}")
    fi
    # One unreachable source need not hold these packages; if it does, the next command fails.
    "${apt[@]}" update >&2 || say "apt-get update failed; trying the package lists as they are"
    "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2
}

# need_conda ENVIRONMENT...: creates or updates environments of conda-packages.txt, where micromamba is installed.
need_conda() {
    local name folder packages verb
    for name; do
        folder=$environments/$name
        mapfile -t packages < <(listed conda-packages.txt "$name")
        if [[ -f $folder/.packages && $(<"$folder/.packages") == "${packages[*]}" ]]; then
            continue
        elif ! command -v micromamba >/dev/null; then
            say "micromamba is not on PATH, so these are not installed: ${packages[*]}"
            continue
        fi
        say "about to install from conda-forge into $folder: ${packages[*]}"
        verb=create
        if [[ -d $folder/conda-meta ]]; then
            verb=install
        fi
        micromamba "$verb" --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "${packages[@]}" >&2
        echo "${packages[*]}" >"$folder/.packages"
    done
}

# need_programs NAME...: finds each in the "tools" environment or on PATH, or stops.
need_programs() {
    local name
    need_conda tools
    PATH=$environments/tools/bin:$PATH
    for name; do
        if ! command -v "$name" >/dev/null; then
            say "$name is missing. Install it, or install micromamba and run this again."
            exit 2
        fi
    done
}

use_ccache() {
    if command -v ccache >/dev/null; then
        export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
    fi
}

# usage ARGUMENT: prints the comment that opens the script and stops, with success only for --help.
usage() {
    sed -n '2,/^[^#]/s/^# \?//p' "$0"
    [[ $1 == --help || $1 == -h ]] && exit 0
    say "unknown argument '$1'"
    exit 2
}
