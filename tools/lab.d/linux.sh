# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The same packets through Linux and through fibrouter, which must send the same in return.
#
#   p === r     over a (network 1), b (2), c (3), and m1 to m8 (11 to 18)
#
# Linux sends an IPv4 source only five errors about routes at a time, so there are few such probes.

# shellcheck source=tools/lab.d/probes.sh
source "${BASH_SOURCE%/*}/probes.sh"

readonly ACROSS='from=@1.2 to=@2.2' ACROSS4='from=10.0.1.2 to=10.0.2.2'
readonly FROM6='from=2001:db8:0:1::2 to=2001:db8:0' # and the rest of the destination
readonly AH=3a0100000000000100000001                # an authentication header, before ICMPv6

build_network() {
	probed_nodes
	probed_links a:1 b:2 c:3 m{1:11,2:12,3:13,4:14,5:15,6:16,7:17,8:18}
	configure <<-END
		route add @4 nexthop via @3.2 nexthop via @1.2
		route add @5 via @3.2
		route add unreachable @6
		route add prohibit @7
		route add blackhole @8
		route add @20 via @2.2 mtu 1300
		route add @21 via @2.2 mtu lock 1300
	END
}

tagged() {
	local tags
	for tags in 81000000 8100e000 88a80000 88a800008100a000 810000008100000088a80000 \
		81000005 8100000081000005 8100000581000000; do
		printf "%s tags=$tags\n" "$ACROSS"{,' ttl=1'} "$FROM6:9::2" 'from=@1.2 to=@2.1 protocol=254'
	done | probe a
}

link_local() {
	local interface
	for interface in a c; do
		probe $interface 'from=fe80::2 to=2001:db8:0:'{1,2,3,6,7,8,9}'::2 ttl='{1,9}
	done | sed -E 's/ \[[^]]* icmp=137[^]]*\]//' # fibrouter sends no redirects
}

about_errors() {
	local type rest=00000000000000
	local chains=('58 data=' "51 data=$AH" "60 data=3300010400000000$AH"
		"51 data=3c${AH:2}3a00010400000000" "44 data=3300000100000001$AH" '44 data=3a00000800000001')
	{
		printf "$ACROSS4 ttl=1 protocol=1 data=%02x$rest\n" {0..20} 42 255
		printf '%s\n' "$ACROSS4 ttl=1 fragment=1 payload=8"
		for type in 01 02 7f 80 81; do
			printf "$FROM6:2::2 ttl=1 protocol=%s$type$rest\n" "${chains[@]}"
		done
		printf '%s\n' "$FROM6:2::2 ttl="{1,9}" protocol=51 data="{"${AH:0:4}","${AH:0:16}",$AH}
	} | probe a
}

errors() {
	probe a "$ACROSS ttl=1 tos="{0,1,2,4,16,32,184,255} \
		'from=@1.2 to=@'{2,6,7,8,9,21}'.2 tos=16 payload=1400'
	# Linux meets an unlocked IPv6 MTU only on output, so its error quotes a lower hop limit.
	probe a 'from=@1.2 to=@20.2 payload=1400' | sed -E 's/ payload=[0-9a-f]+\]/]/'
}

# filtered ALL OWN: with these values of rp_filter.
filtered() {
	setting r ipv4/conf/all/rp_filter "$1"
	setting r ipv4/conf/a/rp_filter "$2"
	probe a 'from=@'{1.2,4.2,5.2,6.2,9.2,3.1}' to=@2.2' 'from=10.0.5.2 to=10.0.9.2' |
		sed "s/^/$1$2 /"
}

unfiltered() { filtered 0 0; }
strict() { filtered 0 1; }
strict_for_all() { filtered 1 0; }
loose() { filtered 1 2; }

# sized MTU: b has this IPv6 MTU, of which the kernel tells nobody.
sized() {
	setting r ipv6/conf/b/mtu "$1"
	probe a "$ACROSS payload="{1360,1361,1460} | sed "s/^/$1 /"
}

narrow() { sized 1400; }
wide() { sized 1500; }

check_headers() {
	local behind_ah="a $FROM6:2::2 ttl=1 protocol=51 data=$AH"
	check_as_linux "priority tags" tagged
	shows "VLAN 0 is forwarded" "a $ACROSS tags=8100e000" 'b .* ttl=8'
	shows "VLAN 5 is not" "a $ACROSS tags=81000005"
	check_as_linux "link-local sources" link_local
	shows "beyond scope, by the link that it came from" 'c from=fe80::2 to=2001:db8:0:2::2 ttl=9' \
		'c fe80::1 > fe80::2 icmp=1/2/0'
	check_as_linux "errors about errors" about_errors
	shows "none behind an authentication header" "${behind_ah}0100000000000000"
	shows "but one for an echo there" "${behind_ah}8000000000000000" 'a .* icmp=3/0/0'
	check_as_linux "the errors' headers and contents" errors
	shows "TOS 0xc0" "a $ACROSS4 ttl=1 tos=0" 'a .* icmp=11/0/0 tos=0xc0'
	shows "an IPv6 error comes once" "a $FROM6:9::2 tos=16 payload=1400" \
		'a 2001:db8:0:1::1 > 2001:db8:0:1::2 icmp=1/0/0'
}

# These change while fibrouter runs.
check_settings() {
	local mode
	for mode in strict loose strict_for_all unfiltered; do
		check "rp_filter, ${mode//_/ }: as Linux" answers_as_linux $mode
	done
	shows "strict drops a source of another link" '01 a from=10.0.5.2 to=10.0.2.2'
	shows "but not one with a path on this link too" '01 a from=@4.2 to=@2.2' b
	shows "loose passes the first" '12 a from=@5.2 to=@2.2' b
	shows "but not one without a route" '12 a from=10.0.9.2 to=10.0.2.2'
	check "and they are counted" counts r reverse_path -ge 8

	check "a lower IPv6 MTU: as Linux" answers_as_linux narrow
	shows "it is reported" "1400 a $FROM6:2::2 payload=1361" 'a .* icmp=2/0/1400'
	check "and a higher one" answers_as_linux wide
}

# spreads FAMILY COUNT FILE: 400 flows to network 30 take this many links, which go to the file.
spreads() {
	local from to
	from=$(address "$1" 1 '') to=$(address "$1" 30 '')
	probe a "from=$from"{2,3}" to=$to"{1..200} | sed -E 's/.*: \[([^ ]*) .*/\1/' >"$3" &&
		(($(sort -u "$3" | wc -l) == $2))
}

# Linux's hash has a secret seed, so the flows cannot be compared with its own.
check_resilient() {
	local i
	for i in {1..8}; do
		echo "nexthop add id $1$i via $(address "$1" "1$i" 2) dev m$i"
	done | configure
	ip -n r nexthop add id "$1" group "$(seq -s / "${1}1" "${1}8")" type resilient buckets 64
	ip -n r route add "$(address "$1" 30 0)/$(($1 == 4 ? 24 : 64))" nhid "$1"
	check "IPv$1: a resilient group uses its 8 members" spreads "$1" 8 /run/before
	ip -n r nexthop del id "${1}3"
	await spreads "$1" 7 /run/after
	[[ $(moved) == m3 ]] || fail "IPv$1: these lost flows: $(moved)"
	echo "ok: IPv$1: removing one moves only its own flows"
}

moved() {
	paste /run/before /run/after | awk '$1 != $2 && !seen[$1]++ { print $1 }'
}

case_linux() {
	local name
	build_network
	ask_linux tagged link_local about_errors errors strict loose strict_for_all unfiltered narrow wide

	start_router r --icmp-rate 1000000 a b c m{1..8}
	check_headers
	check_settings
	check_resilient 4
	check_resilient 6
	stop_routers

	start_router r --icmp-rate 1000000 --no-bypass a b c
	for name in tagged link_local errors; do
		check_as_linux "with --no-bypass, ${name//_/ }" $name
	done
	stop_routers
}
