# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Two routers, one with ten routes and one with a table, take turns to forward the same packets.
# The sender has one processor and the router another.
#
#   tenin -1- ten -2- tenout        fullin -1- full -2- fullout

# shellcheck source=tools/lab.d/view.sh
source "${BASH_SOURCE%/*}/view.sh"

readonly ROUNDS=5 TEN_ROUTES=(0.0.0.0/3 32.0.0.0/3 64.0.0.0/3 96.0.0.0/3 128.0.0.0/3 160.0.0.0/3
	192.0.0.0/3 2000::/5 2800::/5 3000::/4)

# Otherwise the node's kernel would look each packet up in its own table, only to drop it.
drop_early() {
	on "$1" nft -f - <<-END
		table netdev lab {
			chain early {
				type filter hook ingress device "$2" priority 0;
				udp dport 9 drop
			}
		}
	END
}

# build_line NODE CPU <PREFIXES
build_line() {
	nodes "$1"
	host 1 "$1" "$1in"
	host 2 "$1" "$1out"
	change_routes "$1" add 2
	drop_early "$1out" "$1"
	start_router "$1" "$1in" "$1out"
	taskset -a -p -c "$2" "$(ip netns pids "$1")" >/dev/null
	await pings "$1in" 10.0.2.2
	await pings "$1in" 2001:db8:0:2::2
}

# round NODE CPU FAMILY: prints the packets that were offered and that arrived, in one second.
round() {
	local file=/sys/class/net/$1/statistics/rx_packets before offered
	before=$(on "$1out" cat "$file")
	offered=$(taskset -c "$2" ip netns exec "$1in" lab-send --seconds 1 "$1" \
		"$(mac_of "$1" "$1in")" <"/run/destinations$3")
	echo "$offered $(($(on "$1out" cat "$file") - before))"
}

median() {
	cut -d ' ' -f "$2" "$1" | sort -n | sed -n "$(((ROUNDS + 1) / 2))p"
}

# compare LABEL CPU
compare() {
	local family node i
	for family in 4 6; do
		[[ -s /run/destinations$family ]] || continue
		rm -f /run/*.rounds
		for ((i = 0; i < ROUNDS; i++)); do
			for node in ten full; do
				round $node "$2" $family >>/run/$node.rounds
			done
		done
		awk -v label="IPv$family, $1" -v ten="$(median /run/ten.rounds 2)" \
			-v full="$(median /run/full.rounds 2)" -v ten_in="$(median /run/ten.rounds 1)" \
			-v full_in="$(median /run/full.rounds 1)" 'BEGIN {
			printf "%-28s %9d of %9d %9d of %9d %7.3f\n", label, ten, ten_in, full, full_in,
				full / ten }'
	done
}

case_rate() {
	local cpus
	need ping nft taskset
	mapfile -t cpus < <(taskset -p -c $$ | awk -v RS='[ ,\n]' -F- \
		'/^[0-9]+(-[0-9]+)?$/ { for (i = $1; i <= $NF; i++) print i }')
	((${#cpus[@]} >= 2)) || skip "it takes two processors"
	read_view "$@"
	cut -d / -f 1 /run/view | shuf | awk '{ print > ("/run/destinations" ($1 ~ /:/ ? 6 : 4)) }'
	build_line ten "${cpus[1]}" < <(printf '%s\n' "${TEN_ROUTES[@]}")
	build_line full "${cpus[1]}" </run/view

	echo "Packets a second, forwarded of offered: the median of $ROUNDS rounds."
	printf '%-28s %22s %22s %7s\n' '' 'ten routes' "$(wc -l </run/view) routes" ratio
	compare 'the kernel looks too' "${cpus[0]}"
	drop_early ten tenin
	drop_early full fullin
	compare 'fibrouter alone' "${cpus[0]}"
	stop_routers
}
