/* SPDX-License-Identifier: MIT */
/* Finding the route of a flow, inside a read section or under the writers' lock. */
#ifndef FIB_ROUTER_LOOKUP_RESOLVE_H
#define FIB_ROUTER_LOOKUP_RESOLVE_H

#include "router/lookup/types.h"

struct flow_query {
	const struct fib_router *router;
	const struct fib_flow *flow;
	struct table_reads *reads; /* NULL under the writers' lock */
	struct tracer *tracer;	   /* NULL unless the lookup is being explained */
	bool wants_prefix;	   /* the answer's entry must be filled */
	bool for_gateway;	   /* paths without carrier count too */
	bool is_unsuppressed;	   /* rules suppress no answer */
	uint8_t min_scope;
};

struct resolution {
	const struct route_attrs *attrs;   /* NULL if a rule decided, or nothing did */
	const struct adjacency *adjacency; /* NULL if the route needs none */
	struct fib_route entry;
	uint32_t table;
	int32_t error;
	uint8_t type;
};

struct rule;

/* Told of each step of a lookup. */
struct tracer {
	/* @rule is NULL when there are no more. */
	void (*matched)(struct tracer *tracer, const struct rule *rule);
	/* @answer is the table's choice, or NULL. */
	void (*searched)(const struct flow_query *query, const struct router_table *table,
			 enum fib_verdict verdict, const struct resolution *answer);
};

/* Run the rules. Return: @answer->error. */
int fib__resolve(const struct flow_query *query, struct resolution *answer);

/* Search one table, which may be NULL. Return: whether it decided. */
bool fib__consult(const struct flow_query *query, const struct router_table *table,
		  struct resolution *answer);

/* Why a route that covers the flow is of no use to it, or else FIB_VERDICT_CHOSEN. */
enum fib_verdict fib__judge_route(const struct flow_query *query, uint32_t value);

/* Whether a search of @table is one of the local and main tables together. */
static inline bool table_is_merged(const struct fib_router *router,
				   const struct router_table *table)
{
	return FOLLOW(router->families[table->family == AF_INET6].merged) &&
	       (table->node.key == FIB_RT_LOCAL || table->node.key == FIB_RT_MAIN);
}

/* Resolve until no change has come between, and write the decision. It changes @query. */
void fib__decide(struct flow_query *query, struct resolution *answer, struct fib_decision *out);

ALWAYS_INLINE enum mtu_use mtu_use_of(bool v6, const struct fib_flow *flow)
{
	return v6 ? (flow->iif ? MTU_IPV6_FORWARDED : MTU_IPV6) : MTU_IPV4;
}

/* For a route and an adjacency without an error. */
ALWAYS_INLINE void fill_decision(const struct route_attrs *attrs, const struct adjacency *adjacency,
				 enum mtu_use use, struct fib_decision *out)
{
	const uint32_t mtu = FOLLOW(attrs->mtu), path_mtu = FOLLOW(adjacency->mtu[use]);
	*out = adjacency->decision;
	out->type = attrs->type;
	out->table = attrs->table;
	out->mtu = mtu ? mtu : path_mtu;
	if (use == MTU_IPV6_FORWARDED && unlikely(attrs->mtu_is_unlocked))
		out->mtu = lower_mtu(mtu, path_mtu);
	if (unlikely(FOLLOW(attrs->source_family))) {
		out->source_family = attrs->family;
		out->source = attrs->source;
	}
}

ALWAYS_INLINE bool has_source(const struct fib_flow *flow)
{
	return !IN6_IS_ADDR_UNSPECIFIED(&flow->src.v6);
}

/* The value of the best entry of @table for @flow, usable or not. */
ALWAYS_INLINE uint32_t best_value(const struct router_table *table, const struct fib_flow *flow)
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
