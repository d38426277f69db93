# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Which packets the router's kernel gets: all that are the host's, and no others.
#
#   p === r     over a (network 1) and b (2)

# shellcheck source=tools/lab.d/probes.sh
source "${BASH_SOURCE%/*}/probes.sh"

readonly TRANSIT=(@2.2 @9.2)

send_transit() {
	expand "${TRANSIT[@]}"
	feed on p lab-send --count 4 a $ROUTER_MAC
}

kernel_gets_transit() {
	grows_by 4 "$KERNEL_DROPS" send_transit
}

check_addresses() {
	local new=(10.0.9.1/32 2001:db8:0:9::1/128)
	check "the kernel gets no transit packet" hides a "${TRANSIT[@]}"
	check "nor one with a priority tag" \
		grows_by 0 "$KERNEL_DROPS" probe a 'from=@1.2 to=@2.2 tags=81000000'
	check "it gets those for its own addresses, and broadcasts, multicasts and anycasts" \
		delivers a @{1,2}.1 fe80::1 10.0.1.255 255.255.255.255 224.0.0.1 ff02::1 2001:db8:0:1::

	configure 'address add @9.1 dev '{a,b}
	check "and those for a new address" delivers a @9.1
	printf 'address del %s dev a\n' "${new[@]}" | configure
	configure 'route add local @8 dev lo'
	check "and for a local route" delivers a @8.77
	check "an address stays while another link has it" delivers a @9.1
	printf 'address del %s dev b\n' "${new[@]}" | configure
	configure 'route del local @8 dev lo'
	check "what is removed becomes transit" hides a @9.1 @8.77
	await bypasses r
}

case_bypass() {
	local pid
	is_real_root || skip "BPF takes real root"
	probed_nodes
	probed_links a:1 b:2
	setting r ipv6/conf/a/forwarding 1 # it brings the anycast address

	start_router r a b
	check_addresses
	pid=$(pid_of r)
	{ kill -KILL "$pid" && wait "$pid"; } 2>/dev/null || true
	check "SIGKILL ends the bypass" kernel_gets_transit

	capabilities=+net_raw,+net_admin,+bpf start_router r a b
	check "it starts again, with three capabilities" hides a "${TRANSIT[@]}"
	stop_routers
	check "SIGTERM ends it too" kernel_gets_transit
	check "and leaves no filter" says '^$' tc -n r filter show dev a ingress

	capabilities=+net_raw,+net_admin start_router r a b
	check "without CAP_BPF, it says so" grep 'cannot .*BPF.*CAP_BPF' /run/r.log
	check "and counts itself as off" counts r bypass -eq 0
	check "and forwards" says '\[b ' probe_each a 10.0.2.2
	check "beside the kernel" kernel_gets_transit
	stop_routers
}
