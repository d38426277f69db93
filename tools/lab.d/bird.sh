# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# A site with two uplinks. Four fibrouters, each with a BIRD; the numbers are networks.
#
#                  .-3- ispa -5-.
#   h1 -1- edge --<              >-- core -2- h2
#                  '-4- ispb -6-'
#
# BGP carries the hosts' networks, and edge weighs ispa 3 to 1. Each ISP also lends the site a
# prefix, and offers by Babel a default route for that source alone. Only those reach FAR.

readonly FAR=2001:db8:ff::2 FLOWS=2000

# bgp NAME OWN_AS PEER_AS NETWORK PEER_HOST [FILTER]: a session for each family.
bgp() {
	local family
	for family in 4 6; do
		cat <<-END
			protocol bgp $1$family {
				local as $2;
				neighbor $(address $family "$4" "$5") as $3;
				connect delay time 1;
				connect retry time 2;
				error wait time 1, 2;
				ipv$family { import filter { ${6-} accept; }; export where announces(); };
			}
		END
	done
}

# BIRD gives a kernel table to one protocol a family, so source routes get their own.
babel() {
	cat <<-END
		ipv6 sadr table sourced;
		protocol babel {
			ipv6 sadr { import all; export where source = RTS_STATIC; };
			interface $1 { type wired; hello interval 1 s; };
		}
	END
}

edge_config() {
	cat <<-END
		function announces() { return source = RTS_DEVICE; }
		protocol direct { ipv4; ipv6; interface "h1"; }
		$(bgp ispa 65001 65002 3 2 'weight = 3;')
		$(bgp ispb 65001 65003 4 2 'weight = 1;')
		$(babel '"isp*"')
		protocol kernel { kernel table 100; ipv6 sadr { export all; }; }
	END
}

# isp_config AS NETWORK_TO_EDGE NETWORK_TO_CORE LENT_PREFIX
isp_config() {
	cat <<-END
		function announces() { return source = RTS_BGP && !(net.type = NET_IP6 && $FAR ~ net); }
		$(bgp edge "$1" 65001 "$2" 1)
		$(bgp core "$1" 65004 "$3" 2)
		$(babel '"edge"')
		protocol static { ipv6 sadr; route ::/0 from $4 unreachable; }
	END
}

core_config() {
	cat <<-END
		function announces() { return source = RTS_DEVICE; }
		protocol direct { ipv4; ipv6; interface "h2"; }
		$(bgp ispa 65004 65002 5 1)
		$(bgp ispb 65004 65003 6 1)
	END
}

# start_bird NODE NUMBER <CONFIG
start_bird() {
	cat - >"/run/$1.conf" <<-END
		router id 10.255.0.$2;
		log stderr all;
		protocol device { }
		protocol kernel { merge paths; ipv4 { export where source = RTS_BGP; }; }
		protocol kernel { merge paths; ipv6 { export where source = RTS_BGP; }; }
		$(cat)
	END
	bird -p -c "/run/$1.conf"
	ip netns exec "$1" bird -f -c "/run/$1.conf" -s "/run/$1.ctl" 2>"/run/bird-$1.log" &
}

build_site() {
	nodes edge ispa ispb core
	host 1 edge h1
	host 2 core h2
	link 3 edge ispa
	link 4 edge ispb
	link 5 ispa core
	link 6 ispb core
	ip -n edge address add 2001:db8:a::1/64 dev h1
	ip -n edge address add 2001:db8:b::1/64 dev h1
	ip -n h1 address add 2001:db8:a::2/64 dev edge
	ip -n h1 address add 2001:db8:b::2/64 dev edge
	ip -n core address add 2001:db8:ff::1/64 dev h2
	ip -n h2 address add $FAR/64 dev core
	ip -n edge -6 rule add priority 40000 lookup 100
	# The counted flows go to these, and h2 drops them without an answer.
	ip -n core route add 10.0.2.128/25 via 10.0.2.2
	ip -n core route add 2001:db8:0:2:8000::/65 via 2001:db8:0:2::2

	start_router edge --threads 2 --hash-ports h1 ispa ispb
	start_router ispa edge core
	start_router ispb --engine lpc edge core
	start_router core --engine radix --threads 2 ispa ispb h2
	edge_config | start_bird edge 1
	isp_config 65002 3 5 2001:db8:a::/48 | start_bird ispa 2
	isp_config 65003 4 6 2001:db8:b::/48 | start_bird ispb 3
	core_config | start_bird core 4
}

# ispa_carries FAMILY LEAST MOST: all flows arrive, and this percentage of them through ispa.
ispa_carries() {
	local to=10.0.2.200 before first tries share
	(($1 == 4)) || to=2001:db8:0:2:8000::1
	before=$(arrived h2)
	first=$(counter ispa forwarded)
	send h1 edge --count $FLOWS --rate 50000 <<<$to
	for ((tries = 0; tries < 20; tries++)); do
		! has_arrived h2 $((before + FLOWS)) || break
		sleep 0.02
	done
	share=$((($(counter ispa forwarded) - first) * 100 / FLOWS))
	echo "$share% through ispa"
	has_arrived h2 $((before + FLOWS)) && ((share >= $2 && share <= $3))
}

# check_paths CLAIM LEAST MOST
check_paths() {
	local family
	for family in 4 6; do
		await ispa_carries $family "$2" "$3"
		echo "ok: IPv$family: $1 ($(grep % /run/check.out))"
		await pings h1 "$(address $family 2 2)"
	done
}

check_crossing() {
	local h2 isp core
	h2=$(address "$1" 2 2)
	isp=$(address "$1" '[34]' 2)
	core=$(address "$1" '[56]' 2)
	check "IPv$1: ping crosses three routers" says ttl=61 pings h1 "$h2"
	check "IPv$1: traceroute shows each" \
		traces "$(address "$1" 1 1) $isp $core $h2" h1 -s "$(address "$1" 1 2)" "$h2"
	check "IPv$1: TCP crosses" transfers h1 h2 "$h2" --parallel 4
}

case_bird() {
	need bird birdc ping traceroute iperf3
	build_site
	check_crossing 4
	check_crossing 6
	check_paths "the uplinks share flows 3 to 1" 68 82

	check "a source in ispa's prefix leaves through ispa" \
		traces "[^ ]+ 2001:db8:0:3::2 [^ ]+ $FAR" h1 -s 2001:db8:a::2 $FAR
	check "a source in ispb's prefix leaves through ispb" \
		traces "[^ ]+ 2001:db8:0:4::2 [^ ]+ $FAR" h1 -s 2001:db8:b::2 $FAR
	check "any other source has no route" says 'No route' pings h1 -I 2001:db8:0:1::2 $FAR

	birdc -s /run/ispb.ctl disable '"core*"' >/dev/null
	check_paths "traffic moves when ispb withdraws its routes" 100 100
	birdc -s /run/ispb.ctl enable '"core*"' >/dev/null
	check_paths "and returns with them" 68 82

	setting ispa ipv6/conf/edge/keep_addr_on_down 1
	ip -n ispa link set dev edge down
	check_paths "traffic moves when the link to ispa fails" 0 0
	ip -n ispa link set dev edge up
	check_paths "and returns with the link" 68 82
	stop_routers
}
