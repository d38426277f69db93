# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Two routers, one with ten routes and one with a table, take turns to forward the same packets.
# They do it with fibrouter, and then with Linux.
#
#   tenin -1- ten -2- tenout        fullin -1- full -2- fullout

# shellcheck source=tools/lab.d/view.sh
source "${BASH_SOURCE%/*}/view.sh"
# shellcheck source=tools/lab.d/meter.sh
source "${BASH_SOURCE%/*}/meter.sh"

readonly TEN_ROUTES=(0.0.0.0/3 32.0.0.0/3 64.0.0.0/3 96.0.0.0/3 128.0.0.0/3 160.0.0.0/3
	192.0.0.0/3 2000::/5 2800::/5 3000::/4)

# start_routers OPTION...
start_routers() {
	local node
	for node in ten full; do
		start_router $node "$@" ${node}in ${node}out
		pin_workers $node
		meet_neighbours $node
	done
}

# queued NODE: the rate at which the router empties a full ring, which no sender limits.
queued() {
	local now goal start
	kill -STOP "$(pid_of "$1")"
	send "$1in" "$1" --count $SAMPLE </run/sample >/dev/null
	goal=$(($(<"${delivered[$1]}") + SAMPLE))
	start=$(microseconds)
	kill -CONT "$(pid_of "$1")"
	while read -r now <"${delivered[$1]}" && ((now < goal)); do
		((${EPOCHREALTIME/./} - start < PATIENCE * 1000000)) || fail "packets were lost" >&2
	done
	echo $((SAMPLE * 1000000 / ($(microseconds) - start)))
}

# compare METHOD LABEL: every method gets the same samples.
compare() {
	local family i ten full
	for family in 4 6; do
		[[ -s /run/destinations$family ]] || continue
		for ((i = 0; i < ROUNDS; i++)); do
			[[ -e /run/sample$family.$i ]] ||
				shuf -n $SAMPLE /run/destinations$family >/run/sample$family.$i
			ln -sf /run/sample$family.$i /run/sample
			ten=$("$1" ten)
			full=$("$1" full)
			echo "$ten $full $((full * 100 / ten))"
		done >/run/rounds
		printf '%-44s %10d %10d %5d%%\n' "IPv$family, $2" "$(median 1)" "$(median 2)" "$(median 3)"
	done
}

# steer NODE: have the router's processor do its kernel's receiving and forwarding (RPS).
steer() {
	local mask i
	mask=$(printf %x $((1 << router_cpu % 32)))
	for ((i = 32; i <= router_cpu; i += 32)); do
		mask+=,00000000
	done
	on "$1" tee "/sys/class/net/$1in/queues/rx-0/rps_cpus" <<<"$mask" >/dev/null
}

measure_linux() {
	local node
	for node in ten full; do
		kernel_forwarding $node 1
		meet_neighbours $node
	done
	compare live "Linux, on the sender's processor"
	if steer ten && steer full; then
		compare live 'Linux, on its own processor'
	fi
}

case_rate() {
	need ping
	choose_processors
	read_view "$@"
	cut -d / -f 1 /run/view | awk '{ print > ("/run/destinations" ($1 ~ /:/ ? 6 : 4)) }'
	build_line ten
	build_line full
	printf '%s\n' "${TEN_ROUTES[@]}" | change_routes ten add 2
	change_routes full add 2 </run/view

	taskset -p -c "$sender_cpu" $BASHPID >/dev/null
	echo "Packets a second, with 10 and $(wc -l </run/view) routes: medians of $ROUNDS rounds."
	printf '%-44s %10s %10s %6s\n' '' ten full ratio
	start_routers
	bypasses ten >/dev/null || skip "$(head -n 1 /run/ten.log)"
	compare live fibrouter
	stop_routers >&2
	start_routers --no-bypass
	compare live 'fibrouter --no-bypass'
	stop_routers >&2
	start_routers --ring $((SAMPLE + 1024))
	compare queued 'fibrouter, from a full ring'
	stop_routers >&2
	measure_linux
}
