# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What the cases share: nodes and links, routers and their counters, traffic, and checks.
#
# Network N is 10.0.N.0/24 and 2001:db8:0:N::/64. An interface is named after the node that it
# leads to. Everything that a case writes is under /run, which is private.

readonly PATIENCE=60 # seconds for a condition to come true

fail() {
	echo "FAILED: $*"
	tail -n 15 /run/*.out /run/*.log 2>/dev/null || true
	exit 1
}

# await COMMAND...: repeat it until it succeeds.
await() {
	local deadline=$((SECONDS + PATIENCE))
	until "$@" >/run/check.out 2>&1; do
		((SECONDS < deadline)) || fail "gave up waiting for: $*"
		sleep 0.05
	done
}

# check CLAIM COMMAND...: as await, for something that the lab is there to show.
check() {
	await "${@:2}"
	echo "ok: $1"
}

# says PATTERN COMMAND...: whether its output matches, whatever its status.
says() {
	local output
	output=$("${@:2}" 2>&1) || true
	echo "$output"
	[[ $output =~ $1 ]]
}

on() {
	ip netns exec "$@"
}

# setting NODE PATH VALUE
setting() {
	on "$1" tee "/proc/sys/net/$2" <<<"$3" >/dev/null
}

# A new namespace may inherit the machine's settings, so those that matter are spelled out.
nodes() {
	local node
	for node; do
		ip netns add "$node"
		# shellcheck disable=SC2016 # for the inner shell
		on "$node" sh -ec 'cd /proc/sys/net
			for off in ipv[46]/conf/*/forwarding ipv4/conf/*/rp_filter \
				ipv6/conf/*/accept_dad ipv6/conf/*/disable_ipv6 ipv[46]/icmp*ratelimit \
				ipv6/icmp/ratelimit; do
				[ ! -e "$off" ] || echo 0 >"$off"
			done
			ip link set lo up'
	done
}

is_real_root() {
	[[ $(</proc/self/uid_map) =~ 4294967295 ]]
}

# address FAMILY NETWORK HOST
address() {
	if (($1 == 4)); then echo "10.0.$2.$3"; else echo "2001:db8:0:$2::$3"; fi
}

# link NETWORK NODE1 NODE2: they get the addresses that end in 1 and 2.
link() {
	ip link add name "$3" netns "$2" type veth peer name "$2" netns "$3"
	link_end "$2" "$3" "$1" 1
	link_end "$3" "$2" "$1" 2
}

link_end() {
	ip -n "$1" -batch - <<-END
		address add 10.0.$3.$4/24 dev $2
		address add 2001:db8:0:$3::$4/64 dev $2
		link set dev $2 up
	END
}

# host NETWORK ROUTER NODE: a new node, whose default routes lead to the router.
host() {
	nodes "$3"
	link "$@"
	ip -n "$3" route add default via "$(address 4 "$1" 1)"
	ip -n "$3" route add default via "$(address 6 "$1" 1)"
}

# statistic NODE NAME...: the sum of these counters of its kernel.
statistic() {
	on "$1" nstat -asz "${@:2}" | awk '{ sum += $2 } END { print sum }'
}

# kernel_forwarding NODE VALUE
kernel_forwarding() {
	setting "$1" ipv4/conf/all/forwarding "$2"
	setting "$1" ipv6/conf/all/forwarding "$2"
}

forwarded_by_kernel() {
	statistic "$1" IpForwDatagrams Ip6OutForwDatagrams
}

declare -A router_pid forwarded_before

# [capabilities=+NAME,...] start_router NODE ARGUMENT...
start_router() {
	forwarded_before[$1]=$(forwarded_by_kernel "$1")
	: >"/run/$1.log"
	ip netns exec "$1" ${capabilities:+setpriv --bounding-set "-all,$capabilities"} fibrouter "${@:2}" \
		>"/run/$1.counters" 2>"/run/$1.log" &
	router_pid[$1]=$!
	await grep -qx 'fibrouter: forwarding' "/run/$1.log"
}

pid_of() {
	echo "${router_pid[$1]}"
}

# counters NODE: a fresh line of them.
counters() {
	local lines file=/run/$1.counters deadline=$((SECONDS + PATIENCE))
	lines=$(wc -l <"$file")
	kill -USR1 "${router_pid[$1]}"
	until (($(wc -l <"$file") > lines)); do
		((SECONDS < deadline)) || return 1
		sleep 0.002
	done
	tail -n 1 "$file"
}

# counter NODE NAME
counter() {
	[[ " $(counters "$1")" =~ \ $2=([0-9]+) ]] && echo "${BASH_REMATCH[1]}"
}

# counts NODE NAME OPERATOR NUMBER, with an operator of test(1).
counts() {
	counters "$1"
	test "$(counter "$1" "$2")" "$3" "$4"
}

# bypasses NODE: whether its kernel is kept from transit packets, which takes real root.
bypasses() {
	counts "$1" bypass -eq 1
}

# raises NODE NAME COMMAND...: whether the counter grows while the command runs.
raises() {
	local before
	before=$(counter "$1" "$2")
	"${@:3}" || true
	counts "$1" "$2" -gt "$before"
}

# The last line must give each packet received one fate: the counters before "received" are those.
stop_routers() {
	local node
	for node in "${!router_pid[@]}"; do
		kill -TERM "${router_pid[$node]}"
		wait "${router_pid[$node]}" || fail "fibrouter on $node ended with status $?"
		tail -n 1 "/run/$node.counters" | tee /run/check.out | awk -v RS=' ' -F= \
			'$1 == "received" { ok = sum == $2 && sum > 0 } { sum += $2 } END { exit !ok }' ||
			fail "the counters of $node do not add up"
		(($(forwarded_by_kernel "$node") == ${forwarded_before[$node]})) ||
			fail "the kernel of $node forwarded packets"
	done
	router_pid=()
	echo "ok: SIGTERM stops each router, and its counters account for every packet"
}

# pings NODE ARGUMENT...
pings() {
	on "$1" ping -n -c 1 -W 1 "${@:2}"
}

# traces PATTERN NODE ARGUMENT...: whether the hops, joined by spaces, match.
traces() {
	local hops
	hops=$(on "$2" traceroute -n -q 1 -w 1 -m 6 "${@:3}" | awk 'NR > 1 { print $2 }' | xargs -r)
	echo "$hops"
	[[ $hops =~ ^$1$ ]]
}

# transfers CLIENT SERVER ADDRESS [OPTION]...: 16 MiB over TCP, whose checksums guard the bytes.
transfers() {
	local server status=0
	ip netns exec "$2" iperf3 --server --one-off --bind "$3" >/dev/null &
	server=$!
	await says LISTEN on "$2" ss -Hltn sport 5201
	on "$1" timeout 30 iperf3 --client "$3" --bytes 16M "${@:4}" || status=$?
	kill -KILL $server 2>/dev/null || true
	wait $server || true
	return $status
}

mac_of() {
	on "$1" cat "/sys/class/net/$2/address"
}

# send HOST ROUTER [OPTION]... <DESTINATIONS: see send.c.
send() {
	on "$1" lab-send "${@:3}" "$2" "$(mac_of "$2" "$1")"
}

# arrived HOST: how many packets for other addresses it has had, and has dropped without a word.
arrived() {
	statistic "$1" IpInAddrErrors Ip6InAddrErrors
}

# has_arrived HOST NUMBER
has_arrived() {
	arrived "$1"
	(($(arrived "$1") == $2))
}
