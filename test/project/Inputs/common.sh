# shellcheck shell=bash
# Assertions for the tests of this folder. Source it with the command's path as the argument.
tt=$1
inputs=$(dirname "${BASH_SOURCE[0]}")
unset VIRTUAL_ENV CONDA_PREFIX

# run STATUS ARGUMENT...: the command must end with STATUS. Prints both of its streams.
run() {
    local wanted=$1 status=0
    shift
    output=$("$tt" --no-cache "$@" 2>&1) || status=$?
    printf '%s\n' "$output"
    [ "$status" = "$wanted" ] || { printf 'status %s, not %s:\n%s\n' "$status" "$wanted" "$output" >&2 && false; }
}

# finds "FILE:LINE ..." ARGUMENT...: there are findings at exactly these places, and no failure. The note about
# a box's switched-off bug does not count.
finds() {
    local wanted=$1 got
    shift
    run "$([ -n "$wanted" ] && echo 1 || echo 0)" "$@" || return
    got=$(sed -nE '/unchecked-code/d; s/^(.*:[0-9]+):[0-9]+: .* \[traverse-[a-z-]+\].*/\1/p' <<<"$output" | paste -sd ' ')
    [ "$got" = "$wanted" ] || { echo "found '$got', not '$wanted'" >&2 && false; }
}

# says TEXT: the last run printed it.
says() {
    grep -qF -- "$1" <<<"$output" || { echo "not said: $1" >&2 && false; }
}

# box PATH [FIRST-LINE]: writes a source with one finding, on line 6 unless the macro BUG is 0.
box() {
    mkdir -p "$(dirname "$1")"
    { printf '%s\n' "${2-}" && cat "$inputs/box.c"; } >"$1"
}

# database FOLDER FILE COMMAND [FILE COMMAND]...: writes compile_commands.json for commands that run in FOLDER.
database() {
    mkdir -p "$1"
    python3 -I -c '
import json, os, sys
folder, *rest = sys.argv[1:]
pairs = zip(rest[::2], rest[1::2])
print(json.dumps([{"directory": os.path.abspath(folder), "file": f, "command": c} for f, c in pairs], indent=1))
' "$@" >"$1/compile_commands.json"
}
