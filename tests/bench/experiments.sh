#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: experiments.sh FIBBENCH EXPERIMENT
# The quick mode of one experiment reports all that it should. HAVE_DPDK is 1 if DPDK is built in.
# shellcheck source-path=SCRIPTDIR disable=SC2016 # jq's variables
source "$(dirname "$0")/common.sh"

engines='["flat", "lpc", "radix"]'
raced=$engines
[[ $HAVE_DPDK == 0 ]] || raced='["dpdk", "dpdk/flat", "flat", "lpc", "radix"]'

floored='["flat/floor", "floor"]'
beside_dpdk='["flat"]'
[[ $HAVE_DPDK == 0 ]] || beside_dpdk='["dpdk", "dpdk/flat", "flat"]'

expect_bursts() {
	for name in {reader,"batch of "{4,16,32}}", "{random,routed,hot,"geometric mean"}; do
		expect "$name" "line(\"$name\") | series == $beside_dpdk + $floored and every(.value > 0)"
	done
	[[ $HAVE_DPDK == 1 ]] || return 0
	expect "rte_lpm is raced in IPv4 alone" 'line("reader and rte_lpm, hot") |
		every(.value > 0 and (.input | test("IPv4")))'
	expect "a case is held to DPDK or, in IPv4 alone, to its floor" '
		line("reader, routed") | group_by(.input) | every(map(select(.at_least or .at_most)) |
		length == 1 and (.[0] | .at_least == 2 or (.met and (.input | test("IPv4")))))'
}

check_lookups() {
	run lookups
	expect "it says that the view is synthetic" '.facts.routes | test("synthetic")'
	for name in {"batch of 64",single,self-locking}", "{random,routed,hot,"geometric mean"}; do
		expect "$name" "line(\"$name\") | series == ($raced + $floored | sort) and every(.value > 0)"
	done
	expect "latency has no floor" "line(\"latency, hot\") | series == $raced"
	expect_bursts
	expect "the cost of the lock has its target" '
		line("self-locking less single, hot") | map(.at_most) == [5,null,null,5,null,null]'
	expect "DPDK is raced, or its absence explained" \
		'noted("equals that of dpdk") != noted("dpdk is left out: .")'

	run lookups -6 --rounds 1 --call batch --batch 7 --simd portable --threads 2 --engine flat
	expect "the options apply" 'noted("portable") and noted("2 threads") and
		(rows(true) | every(.input | test("IPv6"))) and line("single, hot") == []'
	expect "the mean is geometric" 'rows(.series == "flat") | values |
		(.[0] * .[1] * .[2] / pow(.[3]; 3) - 1 | fabs) < 1e-6'
	[[ $HAVE_DPDK == 0 ]] || expect "a ratio is of its columns" '
		line("batch of 7, hot") | values | (.[1] / .[0] / .[2] - 1 | fabs) < 1e-6'
}

check_bursts() {
	run bursts
	expect_bursts
	expect "6 and 1000 next hops" '[.sheets[].input | sub(".*routes, "; "")] | unique ==
		["1000 next hops", "6 next hops"]'
}

check_growth() {
	run growth -6
	for name in {"many small tables","the same in a router"}": each, "{"once quiet","at the peak"} \
		"ascending hosts: peak over final size" "fresh next hops: over a usual replace" \
		{"ascending hosts: slowest add","their cover flaps: slower change"}" over a bulk load" \
		"the table, then neighbours: slowest add over a bulk load"; do
		expect "$name" "line(\"$name\") | series == $engines and (map(.x) | unique) == [1, 10]"
	done
}

check_hosts() {
	run hosts
	expect "alone and beside the view, in both families" '.sheets | map(.input) |
		length == 8 and (map(select(test("beside"))) | length) == 4'
	for name in {reader,"batch of 64",single}", routed"; do
		expect "$name" "line(\"$name\") | series == $beside_dpdk and every(.value > 0)"
	done
}

check_sources() {
	run sources
	expect "each call and traffic" 'rows(.at_most == 1.3) | length == 6 and
		every(.value > 0 and (.input | test("IPv6")))'
}

check_vrfs() {
	run vrfs
	expect "each family and traffic" 'rows(.at_most == 2.5) | length == 6 and every(.value > 0)'
}

check_load() {
	run load
	expect "all load" "line(\"whole table, shuffled\") | series == $raced and every(.value > 0)"
}

check_updates() {
	write_samples
	run updates --routes table.txt --updates updates.txt --nexthops file
	expect "the IPv4 stream is classified" 'noted("^recorded updates: 1 adds, 2 changes, 1 rem")'
	expect "IPv6 gets a made-up one" 'noted("^synthetic updates")'
	for name in "updates, "{add,change,remove,slowest} "growing from empty, mean" \
		"add, change or remove a /"{0,8}; do
		expect "$name" "line(\"$name\") | series | contains($engines)"
	done
}

check_memory() {
	run memory --size 20000 --peers none
	expect "bytes a route are bytes over routes" '
		[line("accounted", "accounted, per route")[0].value] | .[0] / .[1] | round == 21001'
	expect "Linux is compared in its own shape" '
		line("accounted over Linux 7.3") | map(.series) == ["lpc", "radix"]'
	expect "small tables" 'line("an empty table, accounted", "1024 of one route, accounted") |
		length == 6 and every(.met and .value > 0)'
	expect "with jemalloc, resident is near accounted" '(.facts.build | test("jemalloc") | not) or
		([line("resident, per route", "accounted, per route") | values | add] |
		.[0] / .[1] | . > 0.5 and . < 4)'
}

check_aged() {
	run aged --engine lpc
	expect "both histories have their target" '
		rows(.at_most == 1.15) | length == 24 and series == ["grown/bulk", "updated/bulk"]'
}

check_shapes() {
	run shapes
	expect "every shape" 'rows(.at_most == 256) | map(.input) | unique == [
		"IPv4 scattered /32s", "IPv4 synthetic view, every value distinct",
		"IPv6 scattered /128s", "IPv6 scattered /64s",
		"IPv6 synthetic view, every value distinct"]'
}

check_scaling() {
	run scaling --max-routes 5000
	expect "memory grows" 'line("memory, larger over smaller") |
		length == 6 and every(.value > 1 and .at_most == 12)'
	expect "both sizes" 'line("single adds, 500 routes", "bulk load, 5000 routes") | length == 6'
}

# Where the kernel takes part, a run that ends has compared its answers.
check_linux() {
	run linux
	expect "the kernel is raced, or its absence explained" 'noted("linux is left out: .") !=
		(line("single, routed") | any(.series == "linux"))'
	why=$(jq -r 'first(.sheets[].notes[] | select(test("linux is left out")))' run.json)
	[[ -z $why ]] || skip "$why"
}

check_sweep() {
	run sweep -6 --shape 'view' --traffic routed
	expect "every batch" 'line("batch, routed") | map(.x) | unique == [1, 4, 16, 32, 64, 256]'
	expect "6 and 1000 next hops, on two sizes" \
		'line("single, routed") | map(.input) | unique | length == 4'
	[[ $HAVE_DPDK == 0 ]] || expect "the summary is of all the cases" '
		(rows(.series == "dpdk/flat") | values) as $ratios | line("all") | values |
		.[0] == 28 and .[1] == ($ratios | map(select(. < 1)) | length) and
		(.[3] / ($ratios | map(log) | add / length | exp) - 1 | fabs) < 1e-6'
	run sweep --shape 'scattered /' --traffic hot --peers none
	expect "the scattered shapes" '.sheets | length == 6'
}

check_calls() {
	run calls --size 100
	for call in $(grep -ho 'FIB_API.*\bfib_[a-z0-9_]*(' "$INCLUDE"/libfib/{fib,inspect}.h |
		grep -o 'fib_[a-z0-9_]*($' | tr -d '(' | grep -v fib_version); do
		expect "$call is timed" "rows(.[\"label\"] | test(\"$call(\$|[ ,])\")) | length >= 6"
	done
}

check_size() {
	run size --peers none
	expect "16 shapes and two empty tables" '.sheets | length == 18'
	expect "every measure" 'rows(.x == 1000) | map(.["label"]) | unique == ["average depth",
		"maximum depth", "memory", "nodes", "time per insertion", "time per lookup"]'
	expect "n disjoint routes take 2n radix nodes, the root included" 'line("nodes") |
		map(select(.series == "radix" and (.input | test("/48s|/128s")))) |
		every(.value == 2 * .x)'
	expect "sparse routes are deeper" 'line("average depth") |
		map(select(.series == "lpc" and .x == 1000 and (.input | test("/32s")))) |
		first.value < last.value'
	run size -6 --shape /108 --max-routes 100
	expect "the peers are there, or their absence explained" '
		(line("time per insertion") | length) + (.sheets[0].notes | map(select(test("left out"))) |
		length) == 5'
}

check_threads() {
	run threads -4 --threads 3 --max-routes 100 --size 100 --peers dpdk
	expect "the lock is raced on 1 to 3 threads, on 1, 10 and 100 routes" '
		line("single, lookups of all threads") | map(select(.series == "radix+rwlock")) |
		map(.x) == [1, 2, 3, 1, 2, 3, 1, 2, 3] and every(.value > 0)'
	expect "it says when threads outnumber cores" "noted(\"outnumber\") == ($(nproc) < 3)"
}

check_churn() {
	run churn -4 --threads 2
	for name in "no writer: batch, 99%" "writer flat out: "{lookups,updates,"slowest update"} \
		"changing /0 to /8: batch, slowest" "updates of all writers"; do
		expect "$name" "line(\"$name\") | series == $engines and every(.value > 0)"
	done
	expect "the writer keeps to its pace" \
		'line("100,000 changes a second: updates") | every(.value <= 100000)'
	expect "memory awaits a grace period" \
		'line("writer flat out: awaiting a grace period") | every(.value > 0)'
}

check_router() {
	run router --traffic routed
	expect "the router's share" 'rows(.series == "router less table" and .at_most) | length == 2'
	expect "a flood takes bounded memory" 'line("memory") | values |
		.[2] > .[1] and .[2] < .[1] + 1048576'
	expect "next hops" 'line("replace, many routes over one") | length == 2 and every(.value > 0)'
	expect "an empty router" 'line("memory when empty") | every(.value > 0 and .at_most == 16384)'
}

check_forward() {
	run forward --peers dpdk
	expect "each set-up over the default, for both families" 'rows(.series == "forward/default") |
		length == 12 and every(.value > 0 and .at_most >= 2)'
	expect "the batch of flows too" 'rows(.series == "flows/default") | length == 6 and every(.value > 0)'
	expect "beside a bare table" 'rows(.series == "forward/flat") | length == 2 and every(.at_most == 2)'
	[[ $HAVE_DPDK == 0 ]] ||
		expect "beside DPDK" 'rows(.series == "dpdk/forward") | length == 2 and every(.at_least == 1)'
}

check_rules() {
	run rules
	for name in "default rules"{,", shortcut off"} {10,100,1000}" rules" "1000 rules over 10"; do
		expect "$name" "line(\"$name\") | length == 4 and every(.value > 0)"
	done
}

check_reach() {
	run reach
	expect "four ratios for each family" 'line("large over small") | length == 8 and every(.value > 0)'
	for name in "a link with two routes" "speed kept"; do
		expect "$name" "line(\"$name\") | length == 2 and every(.value > 0)"
	done
}

check_addresses() {
	run addresses
	expect "both designs at every size" 'line("time per hit", "time per miss") |
		map(select(.unit == "ns")) | length == 24 and every(.value > 0) and
		(map(.x) | [min, max]) == [20, 10000]'
	expect "an empty table" 'line("memory when empty")[0] | .met and .at_most == 440'
}

"check_$2"
