/* SPDX-License-Identifier: MIT */
/* `ip address`: add, del and show. */
#include <stdlib.h>
#include <string.h>

#include "fibctl/batch/link.h"

struct request {
	struct fib_ifaddr address;
	bool has_length, has_scope, derives_broadcast;
	int error;
};

static void read_word(struct script *s, struct request *request)
{
	struct fib_ifaddr *address = &request->address;

	if (accept_word(s, "dev")) {
		address->ifindex = take_device(s, &request->error);
	} else if (accept_word(s, "peer remote")) {
		address->peer = take_prefix(s);
	} else if (accept_word(s, "brd broadcast")) {
		request->derives_broadcast = accept_word(s, "+");
		if (!request->derives_broadcast)
			address->broadcast = take_address(s).addr.v4;
		if (s->family == AF_INET6)
			complain(s, "IPv6 has no broadcast address");
	} else if (accept_word(s, "scope")) {
		address->scope = (uint8_t)take_named(s, scope_names, UINT8_MAX);
		request->has_scope = true;
	} else if (accept_word(s, "metric priority preference")) {
		address->metric = take_number(s, 0, UINT32_MAX);
	} else if (accept_word(s, "noprefixroute")) {
		address->flags |= FIB_IFADDR_NO_PREFIX_ROUTE;
	} else if (accept_word(s, "nodad")) {
		/* Every address is in use at once: there is nobody to clash with. */
	} else if (!address->local.family && (accept_word(s, "local") || at_prefix(s))) {
		request->has_length = strchr(peek_word(s), '/');
		address->local = take_prefix(s);
	} else {
		refuse_word(s, "address");
	}
}

static uint8_t scope_of(const struct fib_prefix *local)
{
	if (local->family == AF_INET)
		return ntohl(local->addr.v4.s_addr) >> 24 == IN_LOOPBACKNET ? FIB_RT_HOST : 0;
	if (IN6_IS_ADDR_LOOPBACK(&local->addr.v6))
		return FIB_RT_HOST;
	return IN6_IS_ADDR_LINKLOCAL(&local->addr.v6) ? FIB_RT_LINK : 0;
}

static int take_first_like(void *ctx, const struct fib_ifaddr *address)
{
	struct fib_ifaddr *wanted = ctx;

	if (address->local.family != AF_INET || common_bits(&address->local, &wanted->local) < 32)
		return 0;
	*wanted = *address;
	return 1;
}

static int change_address(struct script *s, bool adds)
{
	struct request request = {0};
	struct fib_ifaddr *address = &request.address;

	while (more_words(s))
		read_word(s, &request);
	if (!address->local.family || (!address->ifindex && !request.error))
		complain(s, "'address' needs an address and a 'dev'");
	if (has_complaint(s) || request.error)
		return request.error;
	if (address->peer.family)
		address->local.len = address->peer.len;
	if (!request.has_scope || s->family == AF_INET6)
		address->scope = scope_of(&address->local);
	if (request.derives_broadcast && address->local.len < 31) {
		const struct fib_prefix *inside =
			address->peer.family ? &address->peer : &address->local;

		address->broadcast.s_addr =
			inside->addr.v4.s_addr | htonl(UINT32_MAX >> address->local.len);
	}
	if (adds)
		return fib_router_add_address(s->router, address);

	/* An IPv4 address without a length stands for the first that has any. */
	if (s->family == AF_INET && !request.has_length && !address->peer.family)
		fib_router_each_address(s->router, address->ifindex, take_first_like, address);
	return fib_router_remove_address(s->router, address);
}

struct addresses {
	struct listed {
		struct fib_ifaddr address;
		size_t position;
	} * at;
	size_t count;
};

static int collect(void *ctx, const struct fib_ifaddr *address)
{
	struct addresses *all = ctx;

	if ((all->count & (all->count + 1)) == 0)
		all->at = cli_need(reallocarray(all->at, 2 * all->count + 1, sizeof(*all->at)));
	all->at[all->count] = (struct listed){*address, all->count};
	all->count++;
	return 0;
}

/* IPv4 has narrow scopes first and secondaries last; IPv6 has wide scopes first, newest first. */
static int64_t place_of(const struct listed *listed)
{
	const struct fib_ifaddr *address = &listed->address;
	const int64_t position = (int64_t)listed->position;

	if (address->local.family == AF_INET6)
		return ((int64_t)(512 + address->scope) << 32) - position;
	return ((int64_t)(address->flags & FIB_IFADDR_SECONDARY ? 256 : 255 - address->scope)
		<< 32) +
	       position;
}

static int kernel_order(const void *a, const void *b)
{
	return (place_of(a) > place_of(b)) - (place_of(a) < place_of(b));
}

static void print_address(const struct script *s, const struct fib_ifaddr *address)
{
	const bool is_ipv4 = address->local.family == AF_INET;
	const struct fib_prefix broadcast = {.addr.v4 = address->broadcast, 32, AF_INET};

	fprintf(s->out, "    inet%s %s", is_ipv4 ? "" : "6", address_word(&address->local).text);
	if (address->peer.family)
		fprintf(s->out, " peer %s", address_word(&address->peer).text);
	fprintf(s->out, "/%u ", address->local.len);
	if (address->metric)
		fprintf(s->out, "metric %u ", address->metric);
	if (address->broadcast.s_addr)
		fprintf(s->out, "brd %s ", address_word(&broadcast).text);
	fprintf(s->out, "scope %s %s%s%s\n       valid_lft forever preferred_lft forever\n",
		name_of(scope_names, address->scope).text,
		address->flags & FIB_IFADDR_SECONDARY ? "secondary " : "",
		address->flags & FIB_IFADDR_NO_PREFIX_ROUTE ? "noprefixroute " : "",
		is_ipv4 ? device_word(s, address->ifindex).text : "");
}

static int print_addresses(struct script *s, uint32_t ifindex)
{
	struct addresses all = {0};
	const int error = fib_router_each_address(s->router, ifindex, collect, &all);

	if (all.count)
		qsort(all.at, all.count, sizeof(*all.at), kernel_order);
	for (size_t i = 0; i < all.count; i++)
		if (!s->family || s->family == all.at[i].address.local.family)
			print_address(s, &all.at[i].address);
	free(all.at);
	return error;
}

int address_command(struct script *s)
{
	if (accept_word(s, "a/dd"))
		return change_address(s, true);
	if (accept_word(s, "d/elete"))
		return change_address(s, false);
	if (accept_word(s, "s/how l/ist ls/t") || !more_words(s))
		return show_links(s, print_addresses);
	return refuse_word(s, "address");
}
