# Functions for the packaging tests, whose RUN lines share one shell.
# shellcheck shell=bash

inputs=$(dirname "${BASH_SOURCE[0]}")
repository=$inputs/../../..
export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.invalid
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.invalid

# snapshot FOLDER: a git repository with the checkout's files as they are now, committed or not.
snapshot() {
    git init --quiet "$1" &&
        git -C "$repository" ls-files -z --cached --others --exclude-standard |
        tar -C "$repository" --null --files-from=- --ignore-failed-read -c | tar -C "$1" -x &&
        git -C "$1" add --all && git -C "$1" commit --quiet --message=Snapshot
}

# take_turn: the first test to compile a new state of the sources does so alone, so that ccache serves the others.
take_turn() {
    state=$(cd "$repository" && find CMakeLists.txt include rules src -type f -exec cat {} + | cksum)
    exec 9>>"$TT_BUILD_TURN" && flock 9 || return
    if [[ $(<"$TT_BUILD_TURN") == "$state" ]]; then
        flock --unlock 9
    else
        echo "$state" >"$TT_BUILD_TURN"
    fi
}

# offline_pip PYTHON: pip builds in isolation as usual, but takes the requirements from PYTHON's packages instead of an
# index. Each build has the same relative paths and compilers, so that ccache can serve it.
offline_pip() {
    take_turn && mkdir -p tmp && "$1" "$inputs/wheelhouse.py" wheelhouse scikit-build-core packaging pathspec || return
    export PIP_NO_INDEX=1 PIP_FIND_LINKS=$PWD/wheelhouse PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_CACHE_DIR=1
    export TMPDIR=$PWD/tmp CCACHE_BASEDIR=$PWD SKBUILD_BUILD_DIR=build CC=gcc CXX=g++
    # GNU ar loads the linker plugin of each installed LLVM, which takes longer than its work.
    CMAKE_ARGS="-DCMAKE_AR=$(command -v llvm-ar) -DCMAKE_RANLIB=$(command -v llvm-ranlib)" && export CMAKE_ARGS
    unset PYTHONDONTWRITEBYTECODE
    if command -v ccache >/dev/null; then
        export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
    fi
}

# stands_alone PREFIX COMMAND...: the command finds the example's faults and fixes them. It reads Clang's builtin
# headers from below PREFIX and nothing of an installed LLVM, whose headers would hide their absence, and it opens no
# network connection.
stands_alone() (
    prefix=$1
    shift
    rm -rf example && cp -r "$repository/docs/examples" example && cd example || return
    export PATH=/usr/bin:/bin
    strace --follow-forks --successful-only --trace=open,openat,execve,socket --output=../trace "$@" --no-cache >../found
    (($? == 1)) && grep -F "'Py_XINCREF'" ../found | grep -F '[traverse-refcount]' &&
        grep -F "\"$prefix/" ../trace | grep '/lib/traverse-tidy/include/stddef\.h"' &&
        ! grep -E 'libLLVM|libclang|/llvm-[0-9]|/usr/(include|lib)/clang|AF_INET' ../trace &&
        "$@" --fix && "$@" && ! grep -F Py_XINCREF memo.c
)
