#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: quickstart.sh QUICKSTART
# tools/quickstart on a make-believe machine, whose only programs are in a scratch folder.
set -euo pipefail

quickstart=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir bin

fail() {
	echo "FAILED: $1; it printed: $(cat out.txt errors.txt)" >&2
	exit 1
}

# program PATH BODY
program() {
	printf '#!/bin/sh\n%s\n' "$2" >"$1"
	chmod +x "$1"
}

run() {
	PATH=$scratch/bin FIB_BUILD_DIR=$scratch/build "$quickstart" "$@" >out.txt 2>errors.txt
}

ln -s "$(command -v dirname)" "$(command -v env)" bin
program bin/id 'echo 0'
program bin/cc ''
program bin/meson 'echo "meson $*"'
program bin/ninja 'echo "ninja $*"'
program bin/pkg-config 'case $* in *urcu* | *dpdk*) exit 1 ;; esac'
mkdir -p build/bench
program build/bench/fibbench 'printf "<%s>" "$@"'

! run bench || fail "it went on without liburcu"
grep -q 'please install.*: liburcu-dev$' errors.txt || fail "liburcu is not named"
grep -q 'without.*: libdpdk-dev' errors.txt || fail "DPDK is not named"

program bin/apt-get 'echo "apt-get $*"; case $* in *dpdk*) exit 100 ;; esac'
run bench --routes 'my table' || fail "a missing optional package stopped it"
grep -q 'installing liburcu-dev$' errors.txt || fail "it does not say what it installs"
grep -q '^apt-get install .* liburcu-dev$' errors.txt || fail "liburcu is not installed"
grep -q '^ninja .* bench/fibbench$' errors.txt || fail "it does not build"
[[ $(<out.txt) == '<--routes><my table>' ]] || fail "the output is not fibbench's alone"
