/* SPDX-License-Identifier: MIT */
/* Sets of rules as real routers have them, with the routes of the tables that they name. */
#ifndef BENCH_POLICY_H
#define BENCH_POLICY_H

#include "workload/workload.h"

#include <libfib/router_types.h>

enum { SOURCE_RULES = 10, FIRST_SIDE_TABLE = 1000 };

struct side_route {
	struct fib_route route;
	uint32_t table;
};

struct policy {
	struct fib_policy *rules;
	struct side_route *routes;
	size_t rule_count, route_count;
};

/* A /24 of 10.0.0.0/8, or a /48 of fd00::/32. */
struct fib_prefix customer_subnet(int family, uint64_t customer);

/* The name of a customer's link. */
void customer_link(char name[FIB_NAME_SIZE], uint32_t customer);

/* wg-quick's: main but for its default route, and then the tunnel's table unless marked. */
struct policy policy_of_vpn(const struct workload *view);

/*
 * A rule for each of @count customers, by source or by input link. Its table has a few routes of
 * @view, so nearly all packets try it and go on to main.
 */
struct policy policy_by_source(const struct workload *view, uint32_t count);
struct policy policy_by_link(const struct workload *view, uint32_t count);

void policy_free(struct policy *policy);

#endif
