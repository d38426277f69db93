# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# One router with static routes, and all that can become of a packet. h3's link has a small MTU,
# and the router is not given the interface to h4.
#
#   h1 -1- r -2- h2
#          |--3- h3
#          '--4- h4

# The network N that only a route of the test's leads to.
remote() {
	if (($1 == 4)); then echo "10.9.$2.1"; else echo "2001:db8:9:$2::1"; fi
}

check_refusals() {
	check "an unknown interface is refused" says "no interface 'h9'" on r fibrouter h1 h9
	check "so is one named twice" says 'h1 is named twice' on r fibrouter h1 h1
	check "and one that is not Ethernet" says 'lo is not an Ethernet' on r fibrouter lo
	check "a missing privilege is named at the start" \
		says 'find neighbours.*CAP_NET_ADMIN' on r setpriv --bounding-set -net_admin fibrouter h1
	local path
	for path in ipv4/conf/h2/forwarding ipv6/conf/all/forwarding; do
		setting r $path 1
		check "$path=1 is refused" says "sysctl -w net/$path=0" on r fibrouter h1 h2
		setting r $path 0
	done
}

# answers PATTERN NAME ARGUMENT...: a ping from h1 gets this error, and the router counts it.
# Only without the bypass may the error be the kernel's.
answers() {
	local fate sent
	fate=$(counter r "$2")
	sent=$(counter r icmp_sent)
	says "$1" pings h1 "${@:3}" && counts r "$2" -gt "$fate" &&
		{ counts r icmp_sent -gt "$sent" || ! bypasses r; }
}

check_errors() {
	local no_route='Net Unreachable|No route'
	ip -n r route add unreachable "$(remote "$1" 1)"
	ip -n r route add prohibit "$(remote "$1" 2)"
	ip -n r route add blackhole "$(remote "$1" 3)"
	check "IPv$1: no route" answers "$no_route" no_route "$(remote "$1" 0)"
	check "IPv$1: an unreachable route" answers 'Host Unreachable|No route' rejected "$(remote "$1" 1)"
	check "IPv$1: a prohibited route" answers 'filtered|prohibited' rejected "$(remote "$1" 2)"
	check "IPv$1: a blackhole" raises r rejected pings h1 -W 0.1 "$(remote "$1" 3)"
	check "IPv$1: a route out of another interface" answers "$no_route" no_port "$(address "$1" 4 2)"
	check "IPv$1: the TTL runs out" answers exceeded ttl_expired -t 1 "$(address "$1" 2 2)"
	check "IPv$1: one more is enough" pings h1 -t 2 "$(address "$1" 2 2)"
	check "IPv$1: the router itself answers" raises r for_host pings h1 -t 1 "$(address "$1" 2 1)"

	ip -n r "-$1" rule add from "$(address "$1" 1 2)" iif h1 prohibit
	check "IPv$1: a rule applies" answers 'filtered|prohibited' rejected "$(address "$1" 2 2)"
	ip -n r "-$1" rule del iif h1
}

# afresh COMMAND...: h1 has forgotten the path MTUs that it learnt.
afresh() {
	ip -n h1 -4 route flush cache
	ip -n h1 -6 route flush cache
	"$@"
}

check_sizes() {
	local h2 h3
	h2=$(address "$1" 2 2)
	h3=$(address "$1" 3 2)
	check "IPv$1: a jumbo frame crosses" pings h1 -M 'do' -s 8900 "$h2"
	check "IPv$1: so do a host's fragments" pings h1 -s 20000 "$h2"
	check "IPv$1: too big" afresh answers 'mtu ?= ?1300' too_big -M 'do' -s 1400 "$h3"
	check "IPv$1: offloaded TCP segments cross whole" offloaded "$h2"
	check "IPv$1: TCP finds the path MTU, and its checksums get done" afresh transfers h1 h3 "$h3"
	await says 'mtu 1300' ip -n h1 route get "$h3"
}

# 16 MiB make over 1,800 frames of the MTU.
offloaded() {
	local before
	before=$(on h2 cat /sys/class/net/r/statistics/rx_packets)
	transfers h1 h2 "$1" &&
		(($(on h2 cat /sys/class/net/r/statistics/rx_packets) - before < 1800))
}

check_splitting() {
	check "IPv4 is fragmented if it allows that" afresh pings h1 -M dont -s 5000 10.0.3.2
	await counts r fragmented -ge 1
	# traceroute's UDP leaves with its checksum undone, and h3 answers only if that is right.
	check "with its offloaded checksum done first" \
		afresh traces '10.0.1.1 10.0.3.2' h1 10.0.3.2 3000
	setting h1 ipv4/ip_no_pmtu_disc 1
	check "and TCP that allows it crosses" afresh transfers h1 h3 10.0.3.2
	setting h1 ipv4/ip_no_pmtu_disc 0
}

check_neighbours() {
	local h2
	h2=$(address "$1" 2 2)
	check "IPv$1: the first packet waits for its neighbour" \
		flushed pings h1 -W 10 "$h2"
	ip -n r neigh replace "$h2" dev h2 lladdr 02:00:00:00:00:99 nud stale
	check "IPv$1: a stale entry is checked and corrected" pings h1 -W 0.2 "$h2"
	ip -n r neigh replace "$h2" dev h2 lladdr "$(mac_of h2 r)" nud permanent
	await pings h1 "$h2"
	check "IPv$1: a permanent entry stays so" says PERMANENT ip -n r neigh show "$h2"
	ip -n r neigh del "$h2" dev h2
}

flushed() {
	ip -n r neigh flush dev h2
	"$@"
}

# Side by side, since each takes three seconds.
nobody_answers() {
	says 'Host Unreachable' pings h1 -W 10 10.0.2.77 &
	says 'Address unreachable' pings h1 -W 10 2001:db8:0:2::77 && wait $!
}

check_floods() {
	printf '%s\n' 10.0.2.2 2001:db8:0:2::2 | send h1 r --count 500 --damage >/dev/null
	check "malformed packets are counted and dropped" counts r malformed -eq 500
	printf '%s\n' 224.0.0.9 fe80::77 | send h1 r --count 10 >/dev/null
	check "so are martians" counts r martian -eq 10
	check "errors are rate-limited" raises r icmp_limited send_unroutable
}

send_unroutable() {
	remote 4 0 | send h1 r --count 1000
}

# The removal of a wrong entry is lost among more notifications than the socket holds.
check_overrun() {
	local i
	ip -n r neigh replace 10.0.2.2 dev h2 lladdr 02:00:00:00:00:99 nud permanent
	await says '100% packet loss' raises r forwarded pings h1 -W 0.1 10.0.2.2
	kill -STOP "$(pid_of r)"
	for ((i = 0; i < 20000; i++)); do
		echo "neigh replace 10.0.2.99 dev h2 lladdr 02:00:00:00:00:0$((i % 2)) nud permanent"
	done | ip -n r -batch -
	ip -n r neigh del 10.0.2.2 dev h2
	kill -CONT "$(pid_of r)"
	check "neighbours are put right after an overrun" pings h1 10.0.2.2
}

check_changes() {
	ip -n r link set dev h2 down
	await answers 'Net Unreachable' no_route 10.0.2.2
	ip -n r link set dev h2 address 02:00:00:00:00:22 up
	check "a port comes back after being down, with a new hardware address" pings h1 10.0.2.2
	ip -n r route add "$(remote 4 4)" via inet6 2001:db8:0:3::2
	ip -n h3 address add "$(remote 4 4)" dev lo
	check "an IPv4 route can have an IPv6 gateway" pings h1 "$(remote 4 4)"
	ip -n r link del dev h2
	check "losing a port is reported" grep 'h2 is gone' /run/r.log
	check "and the others go on" pings h1 10.0.3.2
}

case_packets() {
	local family end
	need ping traceroute iperf3 ethtool
	nodes r
	host 1 r h1
	host 2 r h2
	host 3 r h3
	host 4 r h4
	for end in h1:r r:h1 r:h2 h2:r; do
		ip -n "${end%:*}" link set dev "${end#*:}" mtu 9000
	done
	ip -n r link set dev h3 mtu 1300
	ip -n h3 link set dev r mtu 1300
	# h3 invites segments that are too big, as if the narrow link were further away.
	ip -n h3 route change default via 10.0.3.1 advmss 1400
	ip -n h3 route change default via 2001:db8:0:3::1 advmss 1400
	# The kernel must now do the offloaded work on the way to h3, and h3 must verify it.
	on r ethtool -K h3 tx off >/dev/null
	on h3 ethtool -K r rx off >/dev/null
	setting r ipv4/neigh/h2/delay_first_probe_time 0
	setting r ipv6/neigh/h2/delay_first_probe_time 0
	setting r ipv4/neigh/h2/ucast_solicit 1
	setting r ipv6/neigh/h2/ucast_solicit 1

	check_refusals
	setting r ipv6/conf/h1/forwarding 1 # unlike "all", this forwards nothing
	start_router r --threads 2 h1 h2 h3
	for family in 4 6; do
		check_errors $family
		check_sizes $family
		check_neighbours $family
	done
	check_splitting
	check "a missing neighbour is reported" nobody_answers
	check_floods
	check_overrun
	check_changes
	stop_routers
}
