# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Two tenants with the same addresses, each in a VRF of one router. It takes a kernel that has VRFs
# and MPLS, such as that of tests/support/guest. Probes come by these links, named for their networks:
#
#   VRF red:  red1 red2      VRF blue:  blue1 blue2 blue3      no VRF:  main1 main2
#
# Each tenant also has a real host, on network 11.

# shellcheck source=tools/lab.d/probes.sh
source "${BASH_SOURCE%/*}/probes.sh"

readonly LINKS=(red1:1:red red2:2:red blue1:1:blue blue2:2:blue blue3:3:blue main1:1 main2:2)

build_network() {
	local family
	probed_nodes
	configure 'link add '{'red up type vrf table 10','blue up type vrf table 20'} 2>/dev/null ||
		skip "this kernel has no VRFs; tests/support/guest runs one that has"
	probed_links "${LINKS[@]}"
	# The local table comes last, or the addresses outside the VRFs would be every tenant's.
	for family in 4 6; do
		printf '%s\n' 'rule add priority 32765 table local' 'rule del priority 0' \
			'route add unreachable default metric 4278198272 vrf '{red,blue} |
			ip -n r -$family -batch -
	done
	configure <<-END
		link set dev blue3 mtu 1300
		route add @3 vrf red dev blue
		route add @4 vrf red dev blue
		route add @5 vrf red via @3.2 dev blue3
		route add @6 vrf red dev blue
		route add @6 vrf blue dev red
		route add @7 via @2.2
		route add @8 vrf red encap mpls 100 via @2.2
		route add @9 vrf red nexthop encap mpls 100 via @1.2 nexthop via @2.2
	END
}

# Linux sends an IPv4 source only five errors about routes at a time, in all VRFs together.
traffic() {
	local port
	for port in red1 blue1 main1; do
		probe $port 'from=@1.2 to=@2.2'{,' ttl=1'} 'from=@1.2 to=@7.2' \
			'from=@1.2 to=@'{1,2}'.1 protocol=254' 'from=@3.1 to=@2.2' \
			'from=2001:db8:0:1::2 to=2001:db8:0:'{3::1,4::2}
	done
	probe red1 'from=@1.2 to=@'{3,4,5}.2{,' ttl=1'}
}

# Linux 6.1 sends some of these errors out of a link that the packet did not come by, and builds MPLS.
unlike_linux() {
	probe red1 'from=@1.2 to=@'{3,5}'.2 payload=1400' 'from=fe80::2 to=2001:db8:0:'{2,3}::2 \
		'from=@1.2 to=@'{6,8}.2
}

check_probes() {
	local port network
	check_as_linux "VRFs and leaks" traffic
	for port in red blue; do
		shows "$port's packets stay in $port" "${port}1 from=@1.2 to=@2.2" "${port}2 "
		shows "and so do its errors" "${port}1 from=@1.2 to=@2.2 ttl=1" "${port}1 .* icmp="
	done
	shows "main's routes are not red's" 'red1 from=@1.2 to=@7.2' 'red1 .* icmp='
	shows "a route leaks to blue's device" 'red1 from=@1.2 to=@3.2' 'blue3 .* ttl=8'
	shows "or to its link" 'red1 from=@1.2 to=@5.2' 'blue3 .* ttl=8'

	record unlike_linux
	for network in 3 5; do
		shows "an error after a leak to network $network goes back to red" \
			"red1 from=@1.2 to=@$network.2 payload=1400" 'red1 [^ ]*1[.:]+1 > .* icmp=[0-9/]*/1300'
	done
	shows "a link-local source does not leak" 'red1 from=fe80::2 to=2001:db8:0:3::2' \
		'red1 .* icmp=1/2/0'
	shows "a loop of leaks ends" 'red1 from=@1.2 to=@6.2'
	shows "a path with labels is not taken for a plain one" 'red1 from=@1.2 to=@8.2'
}

check_labels() {
	local sent
	probe red1 'from=@1.2 to=@9.'{1..50} >/run/labels.out
	sent=$(grep -c '\[red2 ' /run/labels.out)
	if ! grep -q '\[red2 10' /run/labels.out || ! grep -q '\[red2 2001' /run/labels.out ||
		grep -q '\[red1 ' /run/labels.out || ((sent == 100)); then
		fail "the plain one of two paths should carry some flows, and the other none"
	fi
	check "its plain sibling works, and the rest are counted" counts r unsupported -eq $((102 - sent))
}

check_kernel() {
	check "the kernel gets no transit packet of a VRF" hides red1 @{2,3,7}.2
	configure 'address add @10.1 dev '{red,blue2}
	check "it gets those for a VRF's new address" delivers red1 @10.1
	configure 'address del '{10.0.10.1/32,2001:db8:0:10::1/128}' dev red' 'address add @3.9 dev blue3'
	check "and for one that a route leaks to" delivers red1 @3.9
	check "an address stays while another VRF has it" delivers blue1 @10.1
}

# add_host TENANT: the node has the tenant's name, and the router's link to it is TENANT11.
add_host() {
	nodes "$1"
	configure "link add name ${1}11 master $1 up type veth peer name r netns $1" \
		"address add @11.1/ dev ${1}11"
	expand 'link set dev r up' 'address add @11.2/ dev r' 'route add default via @11.1'
	feed ip -n "$1" -batch -
}

# reaches TENANT: its host gets the probes of both families.
reaches() {
	probe_each "${1}1" @11.2 &&
		says 'IpInUnknownProtos +[1-9].*Ip6InUnknownProtos +[1-9]' on "$1" nstat -asz '*InUnknownProtos'
}

# takes TENANT: how many probes its host has had.
takes() {
	statistic "$1" IpInUnknownProtos Ip6InUnknownProtos
}

check_hosts() {
	local before
	check "red's host is found in red" reaches red
	(($(takes blue) == 0)) || fail "red's packets came to blue"
	before=$(takes red)
	check "and blue's, with the same addresses, in blue" reaches blue
	(($(takes red) == before)) || fail "blue's packets came to red"
}

case_tenants() {
	build_network
	ask_linux traffic
	add_host red
	add_host blue
	check "a VRF's device is refused as a port" says 'red is a VRF' on r fibrouter red
	start_router r --icmp-rate 1000000 "${LINKS[@]%%:*}" red11 blue11
	check_probes
	check_labels
	! is_real_root || check_kernel
	check_hosts

	configure 'link set dev red1 master blue'
	check "a link that changes VRF takes its traffic along" \
		says '\[blue2 10.*\[blue2 2001' probe red1 'from=@1.2 to=@2.2'
	stop_routers
}
