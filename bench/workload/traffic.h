/* SPDX-License-Identifier: MIT */
/* Destination addresses, all made before any is timed. */
#ifndef BENCH_TRAFFIC_H
#define BENCH_TRAFFIC_H

#include "workload/workload.h"

enum traffic_kind {
	TRAFFIC_RANDOM, /* uniform over IPv4 or 2000::/3 */
	TRAFFIC_ROUTED, /* a route at random, then an address in it */
	TRAFFIC_HOT,	/* drawn from 10,000 routed addresses */
	TRAFFIC_KINDS,
};

extern const char *const traffic_names[TRAFFIC_KINDS + 1];

struct traffic {
	enum traffic_kind kind;
	int family;
	size_t count;
	struct in_addr *v4;
	uint32_t *v4_host_order; /* the same, for a contender that would have to swap them */
	struct in6_addr *v6;
};

/* An empty @workload gets random traffic, whatever @kind says. */
struct traffic traffic_new(const struct workload *workload, enum traffic_kind kind, size_t count);

/* Address i is for @workloads[i % @turns]. */
struct traffic traffic_in_turns(const struct workload *const *workloads, size_t turns,
				enum traffic_kind kind, size_t count);
void traffic_free(struct traffic *traffic);

struct fib_prefix traffic_address(const struct traffic *traffic, size_t index);

#endif
