# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Loading a table of routes into a router's kernel, for the two measurements.

# read_view FILE...: their prefixes go to /run/view, but for default routes and the lab's own.
read_view() {
	local file
	for file; do
		fibctl dump -- "$file" || exit
	done | awk '$1 !~ /^(10\.|2001:db8:)|\/0$/ && !seen[$1]++ { print $1 }' >/run/view
	[[ -s /run/view ]] || fail "no routes in $*"
}

# change_routes NODE VERB NETWORK <PREFIXES: their gateway is the host on that network.
change_routes() {
	awk -v verb="$2" -v v4="$(address 4 "$3" 2)" -v v6="$(address 6 "$3" 2)" \
		'{ print "route", verb, $1, "via", ($1 ~ /:/ ? v6 : v4) }' | ip -n "$1" -batch -
}

# holds NODE ROUTES: the router has caught up with the kernel.
holds() {
	says " routes=$2 .*synced=1" counters "$1"
}

# settle NODE: wait until it has every route that comes with its addresses, and print how many.
settle() {
	await says '^$' ip -n "$1" address show tentative
	await holds_all "$1"
	counter "$1" routes
}

holds_all() {
	holds "$1" "$(ip -n "$1" -oneline route show table all | wc -l)"
}
