#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: quickstart.sh QUICKSTART
# tools/quickstart on a make-believe machine, whose only programs are in a scratch folder.
# shellcheck disable=SC2016 # the bodies of programs
set -euo pipefail

quickstart=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir bin logs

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
	rm -f logs/* calls.txt
	PATH=$scratch/bin TMPDIR=$scratch/logs FIB_BUILD_DIR=$scratch/build \
		"$quickstart" "$@" >out.txt 2>errors.txt
}

# chatty NAME [BODY]: a program that notes its call, and prints 100 lines.
chatty() {
	program "bin/$1" "echo \"$1 \$*\" >>calls.txt; seq -f '[%g/100] $1' 100; ${2-}"
}

for name in dirname env mktemp rm seq tail; do
	ln -s "$(command -v "$name")" bin
done
program bin/id 'echo 0'
program bin/cc ''
chatty meson
chatty ninja
program bin/pkg-config 'case $* in *urcu* | *dpdk*) exit 1 ;; esac'
mkdir -p build/bench
program build/bench/fibbench 'printf "<%s>" "$@"'

! run bench || fail "it went on without liburcu"
grep -q 'please install.*: liburcu-dev$' errors.txt || fail "liburcu is not named"
grep -q 'without.*: libdpdk-dev' errors.txt || fail "DPDK is not named"

chatty apt-get 'case $* in *dpdk*) exit 100 ;; esac'
run bench --routes 'my table' || fail "a missing optional package stopped it"
grep -q 'installing liburcu-dev ' errors.txt || fail "it does not say what it installs"
grep -q '^apt-get install .* liburcu-dev$' calls.txt || fail "liburcu is not installed"
grep -q '^ninja .* bench/fibbench$' calls.txt || fail "it does not build"
[[ $(<out.txt) == '<--routes><my table>' ]] || fail "the output is not fibbench's alone"
[[ $(wc -l <errors.txt) == 3 ]] || fail "it says more than what it installs, lacks and builds"
grep -qF "without libdpdk-dev (see $(echo "$scratch"/logs/*))" errors.txt ||
	fail "the one log that stays is not that of DPDK"

chatty apt-get
for step in ninja meson apt-get; do
	chatty "$step" 'case $1 in update) ;; *) echo "the cause" >&2 && exit 1 ;; esac'
	! run bench || fail "it went on after $step failed"
	log=$(sed -n 's/.*the whole log is in //p' errors.txt)
	grep -qxF "[1/100] $step" "$log" || fail "the log of $step is not whole"
	grep -qx 'the cause' errors.txt || fail "the error of $step is not shown"
	[[ ! -s out.txt && $(wc -l <errors.txt) -lt 30 ]] || fail "$step's failure is not brief"
done
