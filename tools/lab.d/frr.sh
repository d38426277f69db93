# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# A router that FRR feeds over FPM. h2 and h3 both answer at the SERVICE addresses.
#
#   h1 -1- r -2- h2
#          '--3- h3

declare -rA SERVICE=([4]=198.51.100.1 [6]=2001:db8:5::1)
declare -rA PREFIX=([4]=198.51.100.0/24 [6]=2001:db8:5::/48)

start_daemon() {
	ip netns exec r "$1" --vty_port 0 --log stdout "${@:2}" \
		>"/run/$1.log" 2>&1 &
	await test -S "/run/frr/$1.vty"
}

configure() {
	local line arguments=()
	for line in 'configure terminal' "$@"; do
		arguments+=(-c "$line")
	done
	on r vtysh --config_dir /run/frr "${arguments[@]}"
}

# static_route FAMILY TARGET: FRR's command.
static_route() {
	if (($1 == 4)); then echo "ip route ${PREFIX[4]} $2"; else echo "ipv6 route ${PREFIX[6]} $2"; fi
}

# served_by FAMILY HOST: the service answers, and that host is the one that was asked.
served_by() {
	local before
	before=$(echoes "$2")
	pings h1 "${SERVICE[$1]}" && (($(echoes "$2") > before))
}

echoes() {
	statistic "$1" IcmpInEchos Icmp6InEchos
}

build_network() {
	local node folder
	nodes r
	host 1 r h1
	host 2 r h2
	host 3 r h3
	for node in h2 h3; do
		ip -n $node address add "${SERVICE[4]}" dev lo
		ip -n $node address add "${SERVICE[6]}" dev lo
	done
	install -d -o frr -g frr /run/frr
	touch /run/frr/vtysh.conf
	# The daemons would read the machine's configuration, and leave state and crash logs behind.
	for folder in /etc/frr /var/lib/frr /var/tmp; do
		[[ ! -d $folder ]] || mount -t tmpfs lab $folder
	done
	! command -v mgmtd >/dev/null || start_daemon mgmtd
	start_daemon zebra -M dplane_fpm_nl
	start_daemon staticd
}

case_frr() {
	local family
	need zebra staticd vtysh ping iperf3
	is_real_root || skip "FRR changes user, which takes real root"
	build_network
	start_router r --fpm h1 h2 h3
	await configure "$(static_route 4 10.0.2.2)" "$(static_route 6 2001:db8:0:2::2)"
	await says "${PREFIX[4]}" ip -n r route
	check "the kernel's copy of a route is not used" says 'Net Unreachable' served_by 4 h2

	configure 'fpm address 127.0.0.1'
	for family in 4 6; do
		check "IPv$family: a route comes over FPM" served_by $family h2
		check "IPv$family: TCP follows it" transfers h1 h2 "${SERVICE[$family]}"
		configure "$(static_route $family "$(address $family 3 2)")" \
			"no $(static_route $family "$(address $family 2 2)")"
		check "IPv$family: traffic follows a change" served_by $family h3
	done

	ip -n r route add local 203.0.113.0/24 dev lo
	check "a local route that FRR does not send still leads to the host" pings h1 203.0.113.9

	configure 'no fpm address'
	await says '^$' on r ss -Htn state established sport 2620
	configure "no $(static_route 4 10.0.3.2)"
	check "routes outlast the connection" served_by 4 h3
	# shellcheck disable=SC2016 # for the inner shell
	on r bash -c 'printf "\x07\x07\x00\x01" >/dev/tcp/127.0.0.1/2620'
	check "a malformed frame is counted" counts r bad_messages -ge 1
	configure 'fpm address 127.0.0.1'
	check "a new connection sweeps what it lacks" says 'Net Unreachable' served_by 4 h3
	check "and keeps the rest" served_by 6 h3
	configure "no $(static_route 6 2001:db8:0:3::2)"
	check "a withdrawn route goes" raises r no_route served_by 6 h3
	stop_routers
}
