#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: summary.sh FIBBENCH PART
# What a newcomer sees first: the one screen of a bare run, and the top of the page of charts.
# shellcheck source-path=SCRIPTDIR disable=SC2016 # jq's variables
source "$(dirname "$0")/common.sh"

# A saved run with one line for each verdict. A case is: label, libfib, DPDK, the ratio's deviation.
known_run() {
	jq -n '
		def case($name; $ours; $theirs; $spread): {"label": $name, unit: "ns", mad: 0} |
			. + {series: "flat", value: $ours}, . + {series: "lpc", value: 1},
			. + {series: "dpdk", value: $theirs}, . + {series: "dpdk/flat", unit: "ratio",
				value: ($theirs / $ours), mad: ($spread * $theirs / $ours), at_least: 2};
		def sheet($experiment; $title; $rows): {experiment: $experiment, title: $title,
			input: "IPv4 <t>, 9 routes", axis: "", rows: $rows,
			notes: ["dpdk: DPDK 1.2, 2-byte entries"]};
		{fibbench: 1, facts: {machine: "a box"}, sheets: [
			sheet("lookups"; "Time per lookup"; [case("reader, hot"; 6; 2; 0),
				case("reader, routed"; 4; 40; 0), case("reader, geometric mean"; 5; 20; 0),
				case("batch of 7, geometric mean"; 10; 12; 0.3)]),
			sheet("load"; "Bulk load"; [case("whole table, shuffled"; 1; 30659; 1)]),
			sheet("updates"; "Time per single change"; [case("updates, mean"; 300; 200; 0.1),
				case("updates, slowest"; 100; 98; 0)]),
			sheet("memory"; "Memory"; [{"label": "accounted", unit: "bytes", mad: 0} |
				. + {series: "flat", value: 1024}, . + {series: "dpdk", value: 20480}])]}'
}

check_verdicts() {
	known_run >known.json
	"$fibbench" show known.json --summary >screen.txt
	diff - screen.txt <<-'SCREEN' || fail "the screen is otherwise"
		libfib (flat) beside DPDK 1.2, on a box
		IPv4 <t>, 9 routes

		                   IPv4
		                 libfib     DPDK
		inline lookup   5.00 ns  20.0 ns  4.0x faster
		batch of 7      10.0 ns  12.0 ns  level
		bulk load       1.00 ns  30.7 µs  noise
		update           300 ns   200 ns  1.5x slower
		slowest update   100 ns  98.0 ns  level
		memory         1.00 KiB 20.0 KiB  20x smaller

		IPv4: DPDK wins 2 of 5 cases, by up to 3.0x (reader, hot).
		Lookups are per address, and means over random, routed and hot traffic.
		--full prints every case, and --help lists more experiments.
	SCREEN

	"$fibbench" show known.json --targets >table.txt
	grep -qE '^  whole table, shuffled .* 30.7 µs +noise$' table.txt || fail "$(cat table.txt)"
	grep -qx '2 of 6 targets met.' table.txt || fail "noise counts as a target met"
	"$fibbench" show known.json --json >run.json
	expect "a saved run keeps the noise" 'rows(.value == 30659 and .unit == "ratio") | length == 1'

	jq '.sheets += .sheets + .sheets' known.json >thrice.json
	[[ $("$fibbench" show thrice.json --summary | grep -o '4.0x faster' | wc -l) == 3 ]] ||
		fail "tables of the same name are not all shown"
	refuses "--summary needs" compare known.json known.json --summary
	refuses "--summary needs" rules --summary
	refuses "does not go with --summary" --targets --summary
}

check_screen() {
	"$fibbench" --quick --rounds 1 >screen.txt 2>progress.txt
	[[ $(wc -l <progress.txt) == 4 ]] || fail "progress is not a line an experiment"
	[[ $(wc -l <screen.txt) -le 24 ]] || fail "too many lines: $(cat screen.txt)"
	figure=' +[0-9.]+ [^ ]+'
	columns=$figure
	[[ $HAVE_DPDK == 0 ]] || columns="$figure$figure  (level|noise|[0-9.]+x [a-z]+)"
	for name in {inline,_rcu,plain,dependent}" lookup" "batch of "{4,16,32,64} "bulk load" \
		"add from empty" {,"slowest "}update memory; do
		grep -qE "^$name($columns){2}\$" screen.txt || fail "no $name in: $(cat screen.txt)"
	done
	[[ $HAVE_DPDK == 1 ]] || grep -q '^dpdk is left out: .' screen.txt || fail "no word of DPDK"

	"$fibbench" --quick --rounds 1 -4 --engine flat --peers none --traffic hot >screen.txt 2>progress.txt
	grep -qE "^inline lookup, hot$figure\$" screen.txt || fail "$(cat screen.txt)"
	"$fibbench" --quick --rounds 1 -4 --engine flat --peers none --full >table.txt
	grep -q '^  reader, hot ' table.txt || fail "--full does not print each case"
	! grep -E '≥|≤|target' table.txt || fail "targets that nobody asked for"
}

# The files of the images that index.html in FOLDER shows before its first fold.
leading_images() {
	sed '/<details/,$d' "$1/index.html" | grep -o '[a-zA-Z0-9-]*\.svg' | xargs
}

check_lead() {
	need gnuplot
	known_run >known.json
	"$fibbench" show known.json --plot known >/dev/null
	[[ $(leading_images known) == summary.svg ]] || fail "the summary does not lead"
	! grep -E '<t>|MISSED|30659x|<details open' known/* || fail "markup, a target, noise or no fold"
	# After the key come inline lookup, bulk load, update and memory, each longest at 124.
	widths=$(sed -nE 's/^<rect x.* width="([0-9.]+)".*/\1/p' known/summary.svg | xargs)
	[[ $widths == "14.0 14.0 31.0 124.0 1.0 124.0 124.0 82.7 6.2 124.0" ]] || fail "bars: $widths"

	run size threads addresses -4 --rounds 1 --threads 2 --peers none --engine radix
	# Two tables of each experiment are enough to choose from. On a busy machine a time less its
	# dry run may be negative, and would not be drawn.
	jq '.sheets |= map(select(.input | test("sample|empty|, (100|1000) routes|^IPv4$"))) |
		.sheets[].rows[].value |= fabs + 1' run.json >studies.json
	"$fibbench" show studies.json --plot studies >/dev/null
	[[ $(leading_images studies) == \
		"$(echo {size-{time,depth},threads-time,addresses-{hit,miss}}-IPv4.svg)" ]] ||
		fail "the page leads with: $(leading_images studies)"
	grep -q 'an even sample' studies/size-time-IPv4.svg || fail "size is not of the view"
	[[ $(<studies/threads-time-IPv4.svg) == *'radix+rwlock'* ]] || fail "no lock is shown"
	grep -q ', 1000 routes' studies/threads-time-IPv4.svg || fail "threads is of another table"

	jq '.sheets |= .[:2] | .sheets[].experiment = "other"' known.json >other.json
	"$fibbench" show other.json --plot other >/dev/null
	[[ $(grep -o '<details[ a-z]*>' other/index.html | xargs) == \
		"<details open> <details open> <details>" ]] || fail "a page with no lead shows nothing"
}

"check_$2"
