/* SPDX-License-Identifier: MIT */
/* DPDK's rte_lpm, for its inline IPv4 lookup: on huge pages, with addresses in host order. */
#include "contenders/contender.h"
#include "contenders/dpdk_heap.h"

#include <rte_errno.h>
#include <rte_lpm.h>
#include <stdlib.h>

enum {
	ROOT_BITS = 24,
	MAX_NEXTHOPS = 1 << 24,
	/* An add searches the routes of its length one by one, so more would take minutes. */
	MAX_LONG_ROUTES = 200000,
};

struct lpm {
	struct dpdk_heap heap;
	struct rte_lpm *table;
};

static void destroy(struct contender *self)
{
	struct lpm *lpm = self->state;

	rte_lpm_free(lpm->table);
	dpdk_heap_close(&lpm->heap);
	free(lpm);
	self->state = NULL;
}

static bool create(struct contender *self, const struct workload *workload)
{
	size_t long_routes = 0;

	for (size_t i = 0; i < workload->count; i++)
		long_routes += workload->routes[i].dst.len > ROOT_BITS;
	if (long_routes > MAX_LONG_ROUTES || workload->nexthops > MAX_NEXTHOPS)
		return contender_decline(self, "the table has too many long prefixes or next hops");

	const struct rte_lpm_config config = {
		.max_rules = (uint32_t)long_routes + 1,
		.number_tbl8s = (uint32_t)workload_groups(workload) + 1,
	};
	struct lpm *lpm = cli_need(calloc(1, sizeof(*lpm)));
	int error = dpdk_heap_open(&lpm->heap, sizeof(struct rte_lpm) +
						       config.number_tbl8s * (size_t)1024 +
						       config.max_rules * (size_t)8 + (8 << 20));

	if (error) {
		free(lpm);
		return contender_decline(self, "it cannot start: %s", rte_strerror(-error));
	}
	self->state = lpm;
	lpm->table = rte_lpm_create(lpm->heap.name, lpm->heap.socket, &config);
	if (lpm->table)
		return true;
	error = rte_errno;
	destroy(self);
	return contender_decline(self, "it cannot make a table: %s", rte_strerror(error));
}

/* Write the entries that rte_lpm_add() would, without its search. It has no /0 either. */
static void fill_root(struct rte_lpm *table, const struct fib_route *route)
{
	const uint32_t first = ntohl(route->dst.addr.v4.s_addr) >> (32 - ROOT_BITS);
	const struct rte_lpm_tbl_entry entry = {
		.next_hop = route->nexthop % MAX_NEXTHOPS,
		.valid = 1,
		.depth = route->dst.len % 64U,
	};

	for (uint32_t i = 0; i < UINT32_C(1) << (ROOT_BITS - route->dst.len); i++)
		if (table->tbl24[first + i].depth <= entry.depth)
			table->tbl24[first + i] = entry;
}

static int load(struct contender *self, const struct fib_route *routes, size_t count)
{
	struct rte_lpm *table = ((struct lpm *)self->state)->table;
	const struct fib_route *end = routes + count;
	int error = 0;

	for (const struct fib_route *route = routes; route < end; route++)
		if (route->dst.len <= ROOT_BITS)
			fill_root(table, route);
	for (const struct fib_route *route = routes; !error && route < end; route++)
		if (route->dst.len > ROOT_BITS)
			error = rte_lpm_add(table, ntohl(route->dst.addr.v4.s_addr), route->dst.len,
					    route->nexthop);
	return error;
}

static double lookup(const struct contender *self, const struct burst *burst)
{
	const struct rte_lpm *table = ((const struct lpm *)self->state)->table;
	const uint32_t *dst = burst->traffic->v4_host_order + burst->first;
	uint32_t *out = burst->answers;

	for (size_t i = 0, count = burst->count; i < count; i++) {
		uint32_t nexthop;

		out[i] = rte_lpm_lookup(table, dst[i], &nexthop) ? FIB_MISS : nexthop;
	}
	return 0;
}

const struct contender_ops dpdk_lpm_ops = {
	.calls = 1U << CALL_SINGLE,
	.create = create,
	.destroy = destroy,
	.lookup = lookup,
	.load = load,
};
