#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: output.sh FIBBENCH PART
# fibbench's formats, its handling of bad input, and the examples in its page of the manual.
# shellcheck source-path=SCRIPTDIR disable=SC2016 # text that must not be expanded
source "$(dirname "$0")/common.sh"

# saved_run TEXT VALUE: two sheets, with TEXT in every place that takes text.
saved_run() {
	jq -n --arg text "$1" --argjson value "$2" '
		def row($x): {"label": $text, x: $x, series: $text, unit: "ns", value: ($value * $x),
			mad: 1, at_most: 1500};
		def sheet($axis; $rows): {experiment: "e", title: ($text + $axis), input: $text,
			axis: $axis, rows: $rows, notes: [$text]};
		{fibbench: 1, facts: {machine: $text}, sheets: [sheet($text; [row(1), row(100)]),
			sheet(""; [row(1) | del(.x) | (., .series = "other")])]}'
}

check_formats() {
	saved_run plain 20 >old.json
	"$fibbench" show old.json >table.txt
	grep -qE '^  plain +100 +2.00 µs ±0%$' table.txt || fail "$(cat table.txt)"
	"$fibbench" show old.json --targets >table.txt
	grep -qE '^  plain +1 +20.0 ns ±5% ≤1.5 µs ok$' table.txt || fail "$(cat table.txt)"
	grep -qE '^  plain +100 +2.00 µs ±0% ≤1.5 µs MISSED$' table.txt || fail "$(cat table.txt)"
	grep -qx '3 of 4 targets met.' table.txt || fail "no summary"

	saved_run '=a,"b"' 20 >formula.json
	"$fibbench" show formula.json --csv >rows.csv
	text="\"'=a,\"\"b\"\"\""
	[[ $(wc -l <rows.csv) == 5 &&
		$(sed -n 4p rows.csv) == "\"e\",$text,$text,$text,\"\",,$text,\"ns\",20,1,,1500,true" ]] ||
		fail "$(cat rows.csv)"

	saved_run plain 30 >new.json
	"$fibbench" compare old.json new.json --json >run.json
	expect "runs are compared" 'rows(.series == "new/old") | length == 4 and every(.value == 1.5)'

	write_samples
	mv table.txt $'caf\xe9\n.txt'
	run memory --peers none --routes $'caf\xe9\n.txt'
	expect "any file name makes valid JSON" '.sheets[0].input == "IPv4 caf??.txt, 1201 routes"'
	"$fibbench" show run.json --json | cmp - run.json || fail "a saved run reads back otherwise"
}

check_plots() {
	need gnuplot
	saved_run '<b>&'\''; `touch ran` @x "\n_^' 20 >odd.json
	"$fibbench" show odd.json --plot "o'dd \$(touch ran)" >/dev/null
	[[ ! -e ran ]] || fail "text was run as a command"
	! grep -l '<b>' o\'dd*/* || fail "text became markup"
	[[ $(grep -l '`touch ran` @x' o\'dd*/* | wc -l) == 3 ]] || fail "text was lost"

	jq '.sheets[0].axis = "" | .sheets[0].rows |= [to_entries[] | .value + {"label": "99% %s \(.key)"}]' \
		odd.json >percent.json
	"$fibbench" show percent.json --plot percent >/dev/null
	grep -q '99% %s 0' percent/chart-001.svg || fail "a label was read as a format"

	"$fibbench" --quick addresses -4 --plot page >/dev/null 2>errors.txt
	[[ ! -s errors.txt ]] || fail "gnuplot complains: $(cat errors.txt)"
	grep -q '<th>machine' page/index.html || fail "the page does not describe the machine"
	charts=$(grep -o '[a-zA-Z0-9-]*\.svg' page/index.html)
	[[ $(wc -l <<<"$charts") -ge 5 ]] || fail "too few charts"
	for chart in $charts; do
		[[ $(<"page/$chart") == *'256 buckets'*'</svg>'* ]] || fail "$chart is incomplete"
	done
	PATH=/nonexistent refuses_without_gnuplot
}

refuses_without_gnuplot() {
	local message
	! message=$("$fibbench" --plot page 2>&1) || fail "--plot went on without gnuplot"
	[[ $message == *"needs gnuplot"* ]] || fail "$message"
}

check_refusals() {
	write_samples
	printf '10.0.0.0/8\n10.1.0.0/33\n' >bad.txt
	echo 10.0.0.0/8 >bare.txt
	saved_run one 1 >one.json
	saved_run two 1 >two.json
	jq '.sheets[0].rows[0].value = "fast"' one.json >wrong.json

	refuses "bad.txt:2:" --routes bad.txt
	refuses "absent.txt" --routes absent.txt
	refuses "nothing to time" -6 --routes bare.txt
	refuses "has no labels" --routes bare.txt --nexthops file
	refuses "needs --routes" --nexthops file
	refuses "needs a --routes of its own" --routes table.txt bare.txt
	refuses "flat, lpc, radix" --engine flat,trie
	refuses "--threads" --threads 0
	refuses "--batch" --batch 1025
	refuses "exclude each other" --json --csv
	refuses "no table's name holds" --quick size --shape none
	refuses "table.txt:1: not a run" show table.txt
	refuses "wrong.json: not a run" show wrong.json
	refuses "takes two runs" compare one.json
	refuses "share no experiment" compare one.json two.json
}

# Every line of the page that starts with "fibbench", made quick.
check_manual() {
	write_samples
	count=0
	while read -r line; do
		[[ $line != *--plot* ]] || command -v gnuplot >/dev/null || continue
		eval "\"\$fibbench\" --quick ${line#fibbench }" >/dev/null || fail "$line"
		count=$((count + 1))
	done < <(grep '^fibbench ' "$MANUAL")
	[[ $count -ge 5 ]] || fail "the page has lost its examples"
	for word in $("$fibbench" --help | sed -nE 's/^[* ] ([a-z]+|--[a-z-]+) .*/\1/p'); do
		grep -q "\`${word}[\` ]" "$MANUAL" || fail "the page does not mention $word"
	done
}

"check_$2"
