# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Measuring the rate of a router NODE, from the host NODEin to the host NODEout. The sender has one
# processor and the router another.

readonly ROUNDS=${FIB_LAB_ROUNDS:-7} SAMPLE=131072

declare -A delivered # for each router, the file that counts what has left it

choose_processors() {
	local cpus
	need taskset
	mapfile -t cpus < <(taskset -p -c $$ | awk -v RS='[ ,\n]' -F- \
		'/^[0-9]+(-[0-9]+)?$/ { for (i = $1; i <= $NF; i++) print i }')
	((${#cpus[@]} >= 2)) || [[ ${FIB_LAB_RATE-} ]] || skip "it takes two processors"
	sender_cpu=${cpus[0]} router_cpu=${cpus[1]-${cpus[0]}}
}

# build_line NODE
build_line() {
	nodes "$1"
	host 1 "$1" "$1in"
	host 2 "$1" "$1out"
	ip netns exec "$1out" sleep infinity &
	delivered[$1]=/proc/$!/root/sys/class/net/$1/statistics/rx_packets
}

# meet_neighbours NODE: once it forwards.
meet_neighbours() {
	await pings "$1in" 10.0.2.2
	await pings "$1in" 2001:db8:0:2::2
}

# pin_workers NODE: its main thread is the one that follows the routes, and may run anywhere.
pin_workers() {
	local task pid
	pid=$(pid_of "$1")
	for task in "/proc/$pid/task"/*; do
		[[ ${task##*/} == "$pid" ]] || taskset -p -c "$router_cpu" "${task##*/}" >/dev/null
	done
}

# start_sender NODE [OPTION]...: to the addresses in /run/sample, until stop_sender.
start_sender() {
	ip netns exec "$1in" taskset -c "$sender_cpu" lab-send "${@:2}" "$1" "$(mac_of "$1" "$1in")" \
		</run/sample >/run/sent &
	sender=$!
}

stop_sender() {
	kill -TERM "$sender"
	wait "$sender"
}

microseconds() {
	echo "${EPOCHREALTIME/./}"
}

# has_delivered NODE NUMBER
has_delivered() {
	(($(<"${delivered[$1]}") >= $2))
}

is_quiet() {
	local before
	before=$(<"${delivered[$1]}")
	sleep 0.02
	! has_delivered "$1" $((before + 1))
}

# live NODE: the rate from end to end, once each destination has had a packet.
live() {
	local before start rate
	before=$(<"${delivered[$1]}")
	start_sender "$1"
	await has_delivered "$1" $((before + SAMPLE)) >&2
	before=$(<"${delivered[$1]}") start=$(microseconds)
	sleep 0.25
	rate=$((($(<"${delivered[$1]}") - before) * 1000000 / ($(microseconds) - start)))
	stop_sender
	await is_quiet "$1" >&2
	echo $rate
}

# median FIELD: of the lines in /run/rounds.
median() {
	cut -d ' ' -f "$1" /run/rounds | sort -n | sed -n "$(((ROUNDS + 1) / 2))p"
}
