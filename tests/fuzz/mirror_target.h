/* SPDX-License-Identifier: MIT */
/* What the two fuzzers of messages share: a small router, and a check of what it ends with. */
#ifndef FUZZ_MIRROR_TARGET_H
#define FUZZ_MIRROR_TARGET_H

#include <stdlib.h>
#include <string.h>

#include "fuzz/fuzz.h"
#include "netlink/target.h"

static inline void check_report(void *ctx, const struct fib_mirror_report *report)
{
	(void)ctx;
	if (!report->text[0] || strchr(report->text, '\n') || report->error > 0)
		abort();
}

/* It has links with the indexes that the seeds use. Most sizes of input ask for encapsulation. */
static inline void target_start(struct target *target, size_t size)
{
	target->takes_encap = size % 3 != 0;
	const struct fib_router_opts opts = {.size = sizeof(opts),
					     .flags = FIB_ROUTER_MIRROR |
						      (target->takes_encap ? FIB_ROUTER_ENCAP : 0),
					     .sources = FIB_SOURCES_LINUX,
					     .hash_seed = 1};
	const uint32_t up = FIB_LINK_UP | FIB_LINK_CARRIER;
	target->report = check_report;
	if (fib_router_create(&target->router, &opts) ||
	    fib_router_set_link(target->router, &(struct fib_link){3, up, 1500, .name = "v0"}) ||
	    fib_router_set_link(target->router, &(struct fib_link){5, up, 1500, .name = "v1"}))
		abort();
}

/* No decision may name a link that is not there, or an encapsulation that was not asked for. */
static inline int check_route(void *ctx, const struct fib_rt *route)
{
	const struct target *target = ctx;
	const struct fib_router *router = target->router;
	const struct fib_flow flow = {.dst.v6 = route->dst.addr.v6,
				      .src.v6 = route->src.addr.v6,
				      .family = route->dst.family};
	struct fib_decision decision;
	if (fib_router_lookup(router, &flow, &decision) == 0 &&
	    fib_router_get_link(router, &(struct fib_link){.ifindex = decision.ifindex}))
		abort();
	if (decision.encap && (!target->takes_encap || !decision.encap->type))
		abort();
	return 0;
}

static inline void target_finish(struct target *target)
{
	if (fib_router_each_route(target->router, 0, 0, check_route, target))
		abort();
	fib_router_destroy(target->router);
}

#endif
