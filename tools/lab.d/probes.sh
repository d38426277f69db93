# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Single packets to the router r, with Linux forwarding or with fibrouter. The node p holds the far
# end of every link, and sends nothing but the probes. probe.c has their words.

readonly ROUTER_MAC=02:00:00:00:00:01 HOST_MAC=02:00:00:00:00:02
readonly KERNEL_DROPS='IpInAddrErrors IpExtInNoRoutes Ip6InAddrErrors Ip6InNoRoutes'
readonly KERNEL_TAKES='IpInUnknownProtos Ip6InUnknownProtos'

# expand [LINE]...: put these lines, or standard input, in the array "lines". One that has @N.H (host
# H on network N), @N.H/ (the same with its length) or @N (the network) comes once for each family.
# It starts no process, since that is slow in a guest.
expand() {
	local given=("$@") line v4 v6 word network host
	(($#)) || mapfile -t given
	lines=()
	for line in "${given[@]}"; do
		v4=$line v6=$line
		while [[ $v4 =~ @([0-9]+)(\.([0-9]+))?(/)? ]]; do
			word=${BASH_REMATCH[0]} network=${BASH_REMATCH[1]} host=${BASH_REMATCH[3]}
			if [[ $host && $word != */ ]]; then
				v4=${v4/"$word"/10.0.$network.$host} v6=${v6/"$word"/2001:db8:0:$network::$host}
			else
				v4=${v4/"$word"/10.0.$network.${host:-0}/24} v6=${v6/"$word"/2001:db8:0:$network::$host/64}
			fi
		done
		lines+=("$v4")
		[[ $v6 == "$v4" ]] || lines+=("$v6")
	done
}

# feed COMMAND...: run it with the lines that expand made as its input.
feed() {
	local text
	printf -v text '%s\n' "${lines[@]}"
	"$@" <<<"${text%?}"
}

# configure [COMMAND]...: give r these commands of ip, or those on standard input, expanded.
# shellcheck disable=SC2120 # the cases pass commands
configure() {
	expand "$@"
	feed ip -n r -batch -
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
	await says '^$' ip -n r -6 address show tentative
	for link; do
		IFS=: read -r name network vrf <<<"$link"
		printf "neigh add %s dev $name lladdr $HOST_MAC nud permanent\n" "@$network.2" fe80::2
	done | configure
}

# probe INTERFACE [PROBE]...: these or standard input, expanded. The interface must have a route
# to @2.2.
probe() {
	expand "${@:2}"
	feed ip netns exec p lab-probe "$1" 'from=2001:db8:0:1::2 to=2001:db8:0:2::2'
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
	local from to probes=()
	for to in "${@:2}"; do
		case $to in
		@*) from=@1.2 ;;
		*:*) from=2001:db8:0:1::2 ;;
		*) from=10.0.1.2 ;;
		esac
		probes+=("from=$from to=$to protocol=254")
	done
	probe "$1" "${probes[@]}"
}

# delivers INTERFACE ADDRESS...: r's kernel takes in the packet for each.
delivers() {
	expand "${@:2}"
	grows_by ${#lines[@]} "$KERNEL_TAKES" probe_each "$@"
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

declare -A answers # fibrouter's last answer to each probe

# record FUNCTION: keep what it prints.
record() {
	local line
	"$1" >"/run/$1.fibrouter" || return
	while read -r line; do
		line+=' '
		answers[${line%%: *}]=${line#*: }
	done <"/run/$1.fibrouter"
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
	local pattern expected='' line
	for pattern in "${@:3}"; do
		expected+="[[]${pattern}[^]]*[]] "
	done
	expand "$2"
	for line in "${lines[@]}"; do
		[[ ${answers[$line]-unsent} =~ ^$expected$ ]] || fail "$1: $line: ${answers[$line]-unsent}"
	done
	echo "ok: $1"
}
