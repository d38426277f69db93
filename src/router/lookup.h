/* SPDX-License-Identifier: MIT */
/* Finding the route of a flow, inside a read section or under the writers' lock. */
#ifndef FIB_ROUTER_LOOKUP_H
#define FIB_ROUTER_LOOKUP_H

#include "router/state.h"

struct query {
	const struct fib_router *router;
	const struct fib_flow *flow;
	const uint32_t *values; /* what the local and main tables gave a batch; or NULL */
	bool wants_prefix;	/* the answer's entry must be filled */
	bool for_gateway;	/* paths without carrier count too */
	uint8_t min_scope;
};

struct answer {
	const struct record *record; /* NULL if a rule decided, or nothing did */
	const struct hop *hop;	     /* NULL if the record needs none */
	struct fib_route entry;
	uint32_t table;
	int32_t error;
	uint8_t type;
};

/* Run the rules. Return: @answer->error. */
int fib__resolve(const struct query *query, struct answer *answer);

/* Search one table, which may be NULL. Return: whether it decided. */
bool fib__consult(const struct query *query, const struct table *table, struct answer *answer);

/* Resolve until no change has come between, and write the decision. */
void fib__decide(const struct fib_router *router, const struct fib_flow *flow,
		 struct answer *answer, struct fib_decision *out);

/* The live hop that the hash of @flow picks, or NULL. */
const struct hop *fib__pick_hop(const struct fib_router *router, const struct nexthop *nexthop,
				const struct fib_flow *flow);

void fib__write_decision(const struct answer *answer, struct fib_decision *out);

/* For a record and a hop without an error. */
ALWAYS_INLINE void write_way(const struct record *record, const struct hop *hop,
			     struct fib_decision *out)
{
	*out = hop->decision;
	out->type = record->type;
	out->table = record->table;
	out->mtu = record->mtu ? record->mtu : FOLLOW(hop->mtu);
	if (unlikely(FOLLOW(record->source_family))) {
		out->source_family = record->family;
		out->source = record->source;
	}
}

ALWAYS_INLINE bool has_source(const struct fib_flow *flow)
{
	return !IN6_IS_ADDR_UNSPECIFIED(&flow->src.v6);
}

/* The value of the best entry of @table for @flow, usable or not. */
ALWAYS_INLINE uint32_t best_value(const struct table *table, const struct fib_flow *flow)
{
	const struct fib_table *routes = FOLLOW(table->routes);
	if (!routes)
		return FIB_MISS;
	if (flow->family == AF_INET)
		return fib_lookup4_rcu(routes, flow->dst.v4);
	if (unlikely(FOLLOW(table->source_routes)) && has_source(flow))
		return fib_lookup6_from(routes, &flow->dst.v6, &flow->src.v6);
	return fib_lookup6_rcu(routes, &flow->dst.v6);
}

#endif
