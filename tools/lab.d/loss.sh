# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Steady flows to h2, while a table of routes to h3 is loaded and withdrawn. A packet that took a
# wrong route would be missing at h2.
#
#   h1 -1- r -2- h2
#          '--3- h3

# shellcheck source=tools/lab.d/view.sh
source "${BASH_SOURCE%/*}/view.sh"

case_loss() {
	local rate=${FIB_LAB_RATE:-20000} base routes sender sent start i
	need ping
	read_view "$@"
	routes=$(wc -l </run/view)
	nodes r
	host 1 r h1
	host 2 r h2
	host 3 r h3
	printf '%s\n' 10.9.0.0/16 2001:db8:9::/48 | change_routes r add 2
	start_router r --ring 16384 h1 h2 h3
	await pings h1 10.0.2.2
	await pings h1 2001:db8:0:2::2
	base=$(settle r)

	for ((i = 0; i < 250; i++)); do
		printf '%s\n' "10.9.$i.1" "2001:db8:9:$i::1"
	done >/run/destinations
	ip netns exec h1 lab-send --rate "$rate" r "$(mac_of r h1)" </run/destinations >/run/sent &
	sender=$!
	await says '^[1-9]' arrived h2

	start=$SECONDS
	change_routes r add 3 </run/view
	check "$routes routes are loaded" holds r $((base + routes))
	change_routes r del 3 </run/view
	check "and withdrawn" holds r "$base"
	kill -TERM $sender
	wait $sender
	sent=$(</run/sent)
	counters r >/run/counters.out
	check "all $sent packets arrived ($((SECONDS - start)) s at up to $rate a second)" \
		has_arrived h2 "$sent"
	stop_routers
}
