/* SPDX-License-Identifier: MIT */
/*
 * Forwarding decisions. A route whose next hop k is odd shares its traffic among the next hops k to
 * k + 3, by each packet's hash. An answer is the next hop that was chosen.
 */
#ifndef BENCH_FORWARDER_H
#define BENCH_FORWARDER_H

#include "contenders/contender.h"

#include <libfib/router.h>

enum { ECMP_WAYS = 4, UPLINKS = 8, FIRST_UPLINK = 2, FIRST_CUSTOMER_LINK = 100 };

/* What is known of each packet besides its destination. The arrays are as long as the traffic. */
struct packets {
	const uint32_t *hashes;
	const uint32_t *iifs;	   /* NULL: all came in by the first uplink */
	const struct traffic *src; /* may be NULL */
	bool checks_source;
};

/* A router with UPLINKS links, each with an address, and with the next hops of a workload. */
struct forwarder {
	struct fib_router *router;
	uint32_t *nexthops; /* by adjacency: the caller's array */
	struct packets packets;
};

struct forwarder forwarder_open(const struct workload *workload, enum fib_engine engine,
				enum fib_simd simd);
void forwarder_close(struct forwarder *forwarder);

/* @config may be NULL. */
void forwarder_add_link(const struct forwarder *forwarder, uint32_t ifindex, const char *name,
			const struct fib_link_config *config);
void forwarder_add_routes(const struct forwarder *forwarder, uint32_t table,
			  const struct fib_route *routes, size_t count);
void forwarder_add_policy(const struct forwarder *forwarder, const struct policy *policy);

/* The state of these is a struct forwarder. The last two fill flows and read decisions. */
extern const struct contender_ops forward_ops;
extern const struct contender_ops flows_ops, single_flows_ops;

/* What a DPDK user would write: its table, and then an array of next hops. */
struct nexthop_array {
	const struct contender *table;
	const uint32_t *hashes;
	struct nexthop_entry {
		uint32_t count, members[ECMP_WAYS];
	} * entries;
};

/* The caller frees @entries. */
struct nexthop_array nexthop_array_new(const struct contender *dpdk, uint32_t nexthops,
				       const uint32_t *hashes);

/* Its state is a struct nexthop_array. */
struct contender_ops nexthop_array_ops(void);

#endif
