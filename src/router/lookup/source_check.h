/* SPDX-License-Identifier: MIT */
/* What the reverse-path check asks of one packet, by its link's flags. */
#ifndef FIB_ROUTER_LOOKUP_SOURCE_CHECK_H
#define FIB_ROUTER_LOOKUP_SOURCE_CHECK_H

#include "router/lookup/types.h"

enum source_filter { FILTER_NONE, FILTER_STRICT, FILTER_LOOSE };

/* What is asked of the route to one flow's source. */
struct source_check {
	const struct link *in;
	uint8_t filter; /* an enum source_filter */
	uint8_t index;	/* of the flow in its chunk */
	bool accepts_local;
	bool may_redirect; /* the flow leaves by the link that it came in by */
};

static inline enum source_filter filter_of(const struct link *in, uint32_t flags, enum fib_rpf mode)
{
	if (mode != FIB_RPF_LINK)
		return mode == FIB_RPF_LOOSE ? FILTER_LOOSE : FILTER_STRICT;
	if (flags & FIB_LINK_RPF_LOOSE)
		return FOLLOW(in->has_ipv4) ? FILTER_LOOSE : FILTER_STRICT;
	return flags & FIB_LINK_RPF_STRICT ? FILTER_STRICT : FILTER_NONE;
}

/* Return: whether it takes the route to the source to tell; if not, *@result is set. */
static inline bool plan_check(const struct fib_router *router, bool v6, const void *src,
			      enum fib_rpf mode, uint32_t link_flags, struct source_check *check,
			      int *result)
{
	*result = 0;
	if (mode == FIB_RPF_LINK && v6)
		return false;
	check->filter = (uint8_t)filter_of(check->in, link_flags, mode);
	check->accepts_local = link_flags & FIB_LINK_ACCEPT_LOCAL;
	/* With no filter, Linux looks the source up for a redirect, or once rules have changed. */
	if (check->filter != FILTER_NONE || check->may_redirect)
		return true;
	if (check->accepts_local)
		return false;
	if (!FOLLOW(router->families[0].merged))
		return true;
	*result = fib_locals_lookup4(router->locals, *(const struct in_addr *)src) ? -EINVAL : 0;
	return false;
}

#endif
