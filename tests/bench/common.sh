# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What the scripts here share. Each takes the path of fibbench, and works in a scratch folder.
# They assert nothing about speed: only what is reported, and figures that do not depend on time.
set -euo pipefail

skip() {
	echo "1..0 # SKIP $*"
	exit 77
}

# need PROGRAM
need() {
	command -v "$1" >/dev/null || skip "$1 is not installed"
}

need jq
fibbench=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
	echo "FAILED: $*" >&2
	exit 1
}

# run ARGUMENT...: a quick run, saved as run.json.
run() {
	"$fibbench" --quick --json "$@" >run.json
}

# expect CLAIM FILTER: the jq filter is true of run.json. rows(f) gives the rows, each with the
# title, input and notes of its sheet, that satisfy f.
expect() {
	jq -e '
		def rows(f): [.sheets[] | {title, input, notes} + .rows[] | select(f)];
		def line($name): rows(.["label"] == $name);
		def values: map(.value);
		def series: map(.series) | unique;
		def noted($text): any(.sheets[].notes[]; test($text));
		def every(f): length > 0 and all(f);
		'"$2" run.json >/dev/null || fail "$1"
}

# refuses MESSAGE ARGUMENT...
refuses() {
	local status=0
	"$fibbench" "${@:2}" >out.txt 2>errors.txt || status=$?
	[[ $status == 2 && ! -s out.txt ]] || fail "status $status or output for: ${*:2}"
	grep -qF -- "$1" errors.txt || fail "no '$1' in: $(cat errors.txt)"
}

# 200 routes of each family with three labels, and updates: 1 add, 2 changes and 1 removal.
write_samples() {
	for i in $(seq 200); do
		echo "10.$i.0.0/16 192.0.2.$((i % 3 + 1))"
		echo "2001:db8:$i::/48 2001:db8::$((i % 3 + 1))"
	done >table.txt
	printf '%s\n' 'A 10.1.0.0/16' 'W 10.2.0.0/16' 'W 10.2.0.0/16' 'A 11.0.0.0/8' \
		'A 11.0.0.0/8' >updates.txt
}
