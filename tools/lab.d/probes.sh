# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Single packets to the router r, with Linux forwarding or with fibrouter. The node p holds the far
# end of every link, and sends nothing but the probes. probe.c has their words.

readonly ROUTER_MAC=02:00:00:00:00:01 HOST_MAC=02:00:00:00:00:02
readonly KERNEL_DROPS='IpInAddrErrors IpExtInNoRoutes Ip6InAddrErrors Ip6InNoRoutes'
readonly KERNEL_TAKES='IpInUnknownProtos Ip6InUnknownProtos'

# both [LINE]...: these lines, or standard input. A line with @N.H (host H on network N), @N.H/ (the
# same with its length) or @N (the network) comes once for each family.
both() {
	if (($#)); then
		printf '%s\n' "$@" | both
		return
	fi
	sed -E '/@/!b; h
		s|(@[0-9.]+/)|\124|g; s|@([0-9]+\.[0-9]+)|10.0.\1|g; s|@([0-9]+)|10.0.\1.0/24|g; p; g
		s|(@[0-9.]+/)|\164|g; s|@([0-9]+)\.([0-9]+)|2001:db8:0:\1::\2|g
		s|@([0-9]+)|2001:db8:0:\1::/64|g'
}

# configure [COMMAND]...: give r these commands of ip, or those on standard input, through both.
# shellcheck disable=SC2120 # the cases pass commands
configure() {
	both "$@" | ip -n r -batch -
}

probed_nodes() {
	nodes r p
	setting p ipv6/conf/default/disable_ipv6 1
	setting r ipv4/icmp_ratemask 0
	setting r ipv6/icmp/ratemask ''
}

# probed_links NAME:NETWORK[:VRF]...: both ends have the name. The router is @N.1 and fe80::1, and
# the host behind p's end is @N.2 and fe80::2.
probed_links() {
	local link name network vrf
	for link; do
		IFS=: read -r name network vrf <<<"$link"
		printf '%s\n' \
			"link add name $name address $ROUTER_MAC type veth peer name $name netns p address $HOST_MAC" \
			"link set dev $name addrgenmode none ${vrf:+master $vrf}" "link set dev $name up" \
			"address add "{"@$network.1/",fe80::1/64}" dev $name"
	done | configure
	printf 'link set dev %s up\n' "${@%%:*}" | ip -n p -batch -
	await says '^$' ip -n r address show tentative
	for link; do
		IFS=: read -r name network vrf <<<"$link"
		printf "neigh add %s dev $name lladdr $HOST_MAC nud permanent\n" "@$network.2" fe80::2
	done | configure
}

# probe INTERFACE [PROBE]...: these or standard input, through both. The interface must have a route
# to @2.2. Linux's redirects are left out, since fibrouter sends none.
probe() {
	both "${@:2}" | on p lab-probe "$1" 'from=2001:db8:0:1::2 to=2001:db8:0:2::2' |
		sed -E 's/ \[[^]]* icmp=137[^]]*\]//'
}

# grows_by NUMBER 'STATISTIC...' COMMAND...: these counters of r's kernel, while the command runs.
grows_by() {
	local names before
	read -ra names <<<"$2"
	before=$(statistic r "${names[@]}")
	"${@:3}" && (($(statistic r "${names[@]}") == before + $1))
}

# probe_each INTERFACE ADDRESS...: with a protocol that no kernel has.
probe_each() {
	local from to
	for to in "${@:2}"; do
		case $to in
		@*) from=@1.2 ;;
		*:*) from=2001:db8:0:1::2 ;;
		*) from=10.0.1.2 ;;
		esac
		echo "from=$from to=$to protocol=254"
	done | probe "$1"
}

# delivers INTERFACE ADDRESS...: r's kernel takes in the packet for each.
delivers() {
	grows_by "$(both "${@:2}" | wc -l)" "$KERNEL_TAKES" probe_each "$@"
}

# hides INTERFACE ADDRESS...: r's kernel neither takes in nor drops any.
hides() {
	grows_by 0 "$KERNEL_DROPS $KERNEL_TAKES" probe_each "$@"
}

# ask_linux FUNCTION...: keep what each prints while r's kernel forwards.
ask_linux() {
	local name
	kernel_forwarding r 1
	for name; do
		"$name" >"/run/$name.linux"
	done
	kernel_forwarding r 0
}

# record FUNCTION: keep what it prints, for shows.
record() {
	"$1" >"/run/$1.fibrouter"
}

answers_as_linux() {
	record "$1" && diff "/run/$1.linux" "/run/$1.fibrouter"
}

# check_as_linux CLAIM FUNCTION: at the first try, so that no wrong packet goes unseen.
check_as_linux() {
	answers_as_linux "$2" || fail "$1"
	echo "ok: $1: as Linux, in $(wc -l <"/run/$2.linux") probes"
}

# shows CLAIM 'INTERFACE PROBE' [PATTERN]...: fibrouter's recorded answer is one packet for each
# pattern. This guards against a network in which Linux too does nothing.
shows() {
	local pattern answer=
	for pattern in "${@:3}"; do
		answer+=" [[]${pattern}[^]]*[]]"
	done
	both "$2:" | awk -v answer="^$answer\$" '
		NR == FNR { unseen[$0]; wanted[$0]; next }
		{ for (probe in wanted) if (index($0, probe) == 1) {
			print
			delete unseen[probe]
			if (substr($0, length(probe) + 1) !~ answer) wrong = 1
		} }
		END { for (probe in unseen) wrong = 1; exit wrong }' - /run/*.fibrouter >/run/check.out ||
		fail "$1"
	echo "ok: $1"
}
