# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Two routers, one with ten routes and one with a table, take turns to forward the same packets.
# The sender has one processor and the router another.
#
#   tenin -1- ten -2- tenout        fullin -1- full -2- fullout

# shellcheck source=tools/lab.d/view.sh
source "${BASH_SOURCE%/*}/view.sh"

readonly ROUNDS=7 QUEUED=131072
readonly TEN_ROUTES=(0.0.0.0/3 32.0.0.0/3 64.0.0.0/3 96.0.0.0/3 128.0.0.0/3 160.0.0.0/3
	192.0.0.0/3 2000::/5 2800::/5 3000::/4)

declare -A sink_pid

# drop_transit NODE INTERFACE OWN_IPV4 OWN_IPV6: spare its kernel a lookup for each packet.
drop_transit() {
	on "$1" nft -f - <<-END
		table netdev transit {
			chain early {
				type filter hook ingress device "$2" priority 0;
				meta pkttype host ip daddr != { $3 } drop
				meta pkttype host ip6 daddr != { $4, fe80::/10 } drop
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
	drop_transit "$1out" "$1" 10.0.2.2 2001:db8:0:2::2
	ip netns exec "$1out" sleep infinity &
	sink_pid[$1]=$!
	start_router "$1" --ring $((QUEUED + 1024)) "$1in" "$1out"
	taskset -a -p -c "$2" "$(pid_of "$1")" >/dev/null
	await pings "$1in" 10.0.2.2
	await pings "$1in" 2001:db8:0:2::2
}

# delivered NODE: the file that counts what has left it.
delivered() {
	echo "/proc/${sink_pid[$1]}/root/sys/class/net/$1/statistics/rx_packets"
}

# live NODE: the rate from end to end. The sender's processor also does the router's receiving.
live() {
	local before
	before=$(<"$(delivered "$1")")
	send "$1in" "$1" --ms 250 </run/sample >/dev/null
	echo $((($(<"$(delivered "$1")") - before) * 4))
}

# queued NODE: the rate at which the router empties a full ring, which no sender limits.
queued() {
	local pid file now goal start
	pid=$(pid_of "$1")
	file=$(delivered "$1")
	kill -STOP "$pid"
	send "$1in" "$1" --count $QUEUED </run/sample >/dev/null
	goal=$(($(<"$file") + QUEUED))
	start=${EPOCHREALTIME/./}
	kill -CONT "$pid"
	while read -r now <"$file" && ((now < goal)); do
		((${EPOCHREALTIME/./} - start < PATIENCE * 1000000)) || return 1
	done
	echo $((QUEUED * 1000000 / (${EPOCHREALTIME/./} - start)))
}

median() {
	cut -d ' ' -f "$1" /run/rounds | sort -n | sed -n "$(((ROUNDS + 1) / 2))p"
}

# compare METHOD LABEL
compare() {
	local family i ten full
	for family in 4 6; do
		[[ -s /run/destinations$family ]] || continue
		for ((i = 0; i < ROUNDS; i++)); do
			shuf -n $QUEUED /run/destinations$family >/run/sample
			ten=$("$1" ten) || fail "packets were lost" >&2
			full=$("$1" full) || fail "packets were lost" >&2
			echo "$ten $full $((full * 100 / ten))"
		done >/run/rounds
		printf '%-36s %10d %10d %5d%%\n' "IPv$family, $2" "$(median 1)" "$(median 2)" "$(median 3)"
	done
}

case_rate() {
	local cpus
	need ping nft taskset
	mapfile -t cpus < <(taskset -p -c $$ | awk -v RS='[ ,\n]' -F- \
		'/^[0-9]+(-[0-9]+)?$/ { for (i = $1; i <= $NF; i++) print i }')
	((${#cpus[@]} >= 2)) || skip "it takes two processors"
	read_view "$@"
	cut -d / -f 1 /run/view | awk '{ print > ("/run/destinations" ($1 ~ /:/ ? 6 : 4)) }'
	build_line ten "${cpus[1]}" < <(printf '%s\n' "${TEN_ROUTES[@]}")
	build_line full "${cpus[1]}" </run/view

	taskset -p -c "${cpus[0]}" $BASHPID >/dev/null
	echo "Packets a second, with 10 and $(wc -l </run/view) routes: medians of $ROUNDS rounds."
	printf '%-36s %10s %10s %6s\n' '' ten full ratio
	compare live 'live, the kernel looking up too'
	drop_transit ten tenin 10.0.1.1 2001:db8:0:1::1
	drop_transit full fullin 10.0.1.1 2001:db8:0:1::1
	compare live 'live'
	compare queued 'from a full ring'
	stop_routers
}
