# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Steady flows to rout, while a table of routes to h3 is loaded and withdrawn. A packet that took a
# wrong route would be missing at rout.
#
#   rin -1- r -2- rout
#           '--3- h3

# shellcheck source=tools/lab.d/view.sh
source "${BASH_SOURCE%/*}/view.sh"
# shellcheck source=tools/lab.d/meter.sh
source "${BASH_SOURCE%/*}/meter.sh"

# start_forwarding OPTION...
start_forwarding() {
	start_router r "$@" rin rout h3
	pin_workers r
	meet_neighbours r
}

# full_rate: what fibrouter forwards of these flows, with nothing else to do.
full_rate() {
	local i
	start_forwarding >&2
	for ((i = 0; i < ROUNDS; i++)); do
		live r
	done >/run/rounds
	stop_routers >&2
	median 1
}

case_loss() {
	local rate base routes before sent start achieved i
	need ping renice
	choose_processors
	read_view "$@"
	routes=$(wc -l </run/view)
	build_line r
	host 3 r h3
	printf '%s\n' 10.9.0.0/16 2001:db8:9::/48 | change_routes r add 2
	for ((i = 0; i < 250; i++)); do
		printf '%s\n' "10.9.$i.1" "2001:db8:9:$i::1"
	done >/run/sample

	rate=${FIB_LAB_RATE-}
	if [[ ! $rate ]]; then
		rate=$(full_rate)
		echo "fibrouter forwards $rate packets a second, so the check runs at $((rate /= 2))."
	fi
	# The ring holds a quarter of a second, since the kernel stalls a processor now and then.
	start_forwarding --ring $((rate < 65536 ? 16384 : rate > 1048576 ? 262144 : rate / 4))
	base=$(settle r)
	before=$(arrived rout)
	start_sender r --rate "$rate"
	start=$(microseconds)
	# At a high rate on two processors, the work on routes has to make way for the packets.
	((rate < 65536)) || renice --priority 10 --pid "$(pid_of r)" $BASHPID >/dev/null

	change_routes r add 3 </run/view
	check "$routes routes are loaded" holds r $((base + routes))
	change_routes r del 3 </run/view
	check "and withdrawn" holds r "$base"
	stop_sender
	sent=$(</run/sent)
	achieved=$((sent * 1000000 / ($(microseconds) - start)))
	counters r >/run/counters.out
	((sent > 0)) || fail "nothing was sent"
	check "all $sent packets arrived, at $achieved a second" has_arrived rout $((before + sent))
	[[ ${FIB_LAB_RATE-} ]] || ((achieved * 100 >= rate * 95)) ||
		fail "the sender fell short of $rate a second; is the machine idle?"
	stop_routers
}
