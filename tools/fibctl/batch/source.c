/* SPDX-License-Identifier: MIT */
/* Choosing a source address, for `ip route get` on a route that prefers none. */
#include "fibctl/batch/route.h"

struct choice {
	const struct fib_prefix *to;
	uint32_t ifindex;
	uint8_t scope;
	struct fib_prefix best;
	uint32_t best_link;
	unsigned int best_score;
};

/* On the link, and there in the gateway's subnet; or else any that reaches beyond its own link. */
static unsigned int score4(const struct choice *choice, const struct fib_ifaddr *address)
{
	struct fib_prefix subnet = address->peer.family ? address->peer : address->local;

	subnet.len = address->local.len;
	if ((address->flags & FIB_IFADDR_SECONDARY) || address->scope > choice->scope)
		return 0;
	if (address->ifindex == choice->ifindex)
		return choice->to->addr.v4.s_addr && covers(&subnet, choice->to) ? 3 : 2;
	return address->scope != FIB_RT_LINK;
}

static bool is_narrow(const struct in6_addr *address)
{
	return IN6_IS_ADDR_LINKLOCAL(address) || IN6_IS_ADDR_LOOPBACK(address);
}

/* The loopback, unique local addresses, and the rest. */
static int label_of(const struct in6_addr *address)
{
	if (IN6_IS_ADDR_LOOPBACK(address))
		return 0;
	return (address->s6_addr[0] & 0xfe) == 0xfc ? 1 : 2;
}

/* RFC 6724, section 5: rules 1, 2, 5, 6 and 8, weighted in that order. */
static unsigned int score6(const struct choice *choice, const struct fib_ifaddr *address)
{
	const struct in6_addr *own = &address->local.addr.v6, *to = &choice->to->addr.v6;
	const unsigned int common = common_bits(&address->local, choice->to);
	const bool on_link = address->ifindex == choice->ifindex;

	if (is_narrow(to) && !on_link)
		return 0;
	return 1 + ((unsigned int)(common == 128) << 11 |
		    (unsigned int)(is_narrow(own) == is_narrow(to)) << 10 |
		    (unsigned int)on_link << 9 |
		    (unsigned int)(label_of(own) == label_of(to)) << 8 |
		    (common < address->local.len ? common : address->local.len));
}

static int consider(void *ctx, const struct fib_ifaddr *address)
{
	struct choice *choice = ctx;

	if (address->local.family != choice->to->family)
		return 0;

	const bool is_ipv6 = address->local.family == AF_INET6;
	const unsigned int score = is_ipv6 ? score6(choice, address) : score4(choice, address);
	/* Among equals on a link, IPv6 takes the newest. */
	if (score > choice->best_score || (is_ipv6 && score && score == choice->best_score &&
					   address->ifindex == choice->best_link)) {
		choice->best = address->local;
		choice->best_link = address->ifindex;
		choice->best_score = score;
	}
	return 0;
}

struct fib_prefix choose_source(const struct script *s, uint32_t ifindex,
				const struct fib_prefix *to, uint8_t scope)
{
	struct choice choice = {.to = to, .ifindex = ifindex, .scope = scope};

	fib_router_each_address(s->router, 0, consider, &choice);
	return choice.best;
}
