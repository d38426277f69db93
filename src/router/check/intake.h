/* SPDX-License-Identifier: MIT */
/*
 * What a router does with its input before it takes it. One that is its own master checks it as
 * Linux would (check/linux.c). A mirror trusts its feed (check/feed.c).
 */
#ifndef FIB_ROUTER_CHECK_INTAKE_H
#define FIB_ROUTER_CHECK_INTAKE_H

#include "router/route/request.h"

struct intake {
	bool is_report; /* the input says what has happened elsewhere, and may repeat itself */
	/* These return 0 or the error of the public call, and may complete their last argument. */
	int (*check_route)(const struct fib_router *router, struct route_request *request);
	int (*check_delete)(const struct fib_router *router, const struct fib_rt *route);
	int (*check_object)(const struct fib_router *router, struct fib_nexthop *spec);
	/* Whether @spec may replace the object that has its id, as far as that one's users go. */
	bool (*suits_routes)(const struct fib_router *router, const struct fib_nexthop *spec);
	int (*add_address)(struct fib_router *router, struct link *link, struct fib_ifaddr info);
	int (*replace_address)(struct fib_router *router, struct link *link,
			       struct fib_ifaddr info);
};

extern const struct intake fib__linux_intake, fib__feed_intake;

#endif
