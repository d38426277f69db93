/* SPDX-License-Identifier: MIT */
/* Each address gets a score, and the highest wins. */
#include "fibctl/batch/source.h"

#include "fibctl/batch/address.h"
#include "fibctl/batch/device.h"
#include "fibctl/batch/names.h"

struct choice {
	const struct script *script;
	const struct fib_prefix *to;
	uint32_t ifindex, vrf;
	uint8_t scope;
	struct fib_prefix best;
	uint32_t best_link;
	unsigned int best_score;
};

/*
 * On the link, and there in the gateway's subnet, and then of the narrowest scope; or else any that
 * reaches beyond its own link.
 */
static unsigned int score4(const struct choice *choice, const struct fib_ifaddr *address)
{
	struct fib_prefix subnet = address->peer.family ? address->peer : address->local;

	subnet.len = address->local.len;
	if ((address->flags & FIB_IFADDR_SECONDARY) || address->scope > choice->scope)
		return 0;
	if (address->ifindex == choice->ifindex)
		return (choice->to->addr.v4.s_addr && covers(&subnet, choice->to) ? 2U : 1U) << 8 |
		       address->scope;
	return address->scope != FIB_RT_LINK;
}

/* As RFC 4007 numbers them. */
enum scope6 { LINK_LOCAL = 2, SITE_LOCAL = 5, GLOBAL = 14 };

static enum scope6 scope_of(const struct in6_addr *address)
{
	if (IN6_IS_ADDR_LINKLOCAL(address) || IN6_IS_ADDR_LOOPBACK(address))
		return LINK_LOCAL;
	return IN6_IS_ADDR_SITELOCAL(address) ? SITE_LOCAL : GLOBAL;
}

/* The prefixes that `ip addrlabel` lists in a new namespace. Each has a label of its own. */
static size_t label_of(const struct fib_prefix *address)
{
	/* clang-format off */
	static const struct fib_prefix labelled[] = {
		{.addr.v6 = IN6ADDR_LOOPBACK_INIT, 128, AF_INET6},
		{.len = 96, AF_INET6},
		{.addr.v6.s6_addr = {[10] = 0xff, 0xff}, 96, AF_INET6},
		{.addr.v6.s6_addr = {0x20, 0x01}, 32, AF_INET6},
		{.addr.v6.s6_addr = {0x20, 0x01, 0x00, 0x10}, 28, AF_INET6},
		{.addr.v6.s6_addr = {0x20, 0x02}, 16, AF_INET6},
		{.addr.v6.s6_addr = {0x3f, 0xfe}, 16, AF_INET6},
		{.addr.v6.s6_addr = {0xfe, 0xc0}, 10, AF_INET6},
		{.addr.v6.s6_addr = {0xfc}, 7, AF_INET6},
		{.len = 0, AF_INET6},
	};
	/* clang-format on */
	size_t label = 0;

	while (common_bits(&labelled[label], address) < labelled[label].len)
		label++;
	return label;
}

/* RFC 6724, section 5: rules 1, 2, 3, 5, 6, 7 and 8, weighted in that order. */
static unsigned int score6(const struct choice *choice, const struct fib_ifaddr *address)
{
	const struct script *s = choice->script;
	const struct address_note *note = note_of(s, address);
	const enum scope6 own = scope_of(&address->local.addr.v6),
			  to = scope_of(&choice->to->addr.v6);
	const unsigned int common = common_bits(&address->local, choice->to);
	const bool on_link = address->ifindex == choice->ifindex;
	const bool wants_temporary = link_conf(s, address->ifindex, CONF_USE_TEMPADDR) > 1;

	if ((address->flags & FIB_IFADDR_TENTATIVE) ||
	    (!on_link &&
	     (to == LINK_LOCAL || link_conf(s, choice->ifindex, CONF_OIF_ADDRESSES_ONLY))))
		return 0;
	return (unsigned int)(common == 128) << 17 | (own >= to ? 31U - own : own) << 12 |
	       (unsigned int)!(address->flags & FIB_IFADDR_DEPRECATED) << 11 |
	       (unsigned int)on_link << 10 |
	       (unsigned int)(label_of(&address->local) == label_of(choice->to)) << 9 |
	       (unsigned int)(note->is_temporary == wants_temporary) << 8 |
	       (common < address->local.len ? common : address->local.len);
}

static int consider(void *ctx, const struct fib_ifaddr *address)
{
	struct choice *choice = ctx;

	if (address->local.family != choice->to->family ||
	    fib_router_vrf_of(choice->script->router, address->ifindex) != choice->vrf)
		return 0;

	const bool is_ipv6 = address->local.family == AF_INET6;
	const unsigned int merit = is_ipv6 ? score6(choice, address) : score4(choice, address);
	/* Among equals, a VRF's own address comes before those of its members. */
	const unsigned int score = merit ? 2 * merit + (address->ifindex == choice->vrf) : 0;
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
	struct choice choice = {.script = s,
				.to = to,
				.ifindex = ifindex,
				.vrf = fib_router_vrf_of(s->router, ifindex),
				.scope = scope};

	/* For IPv4, no other link's address can beat one of the link's own. */
	if (to->family == AF_INET)
		fib_router_each_address(s->router, ifindex, consider, &choice);
	if (!choice.best_score)
		fib_router_each_address(s->router, 0, consider, &choice);
	return choice.best;
}
