/* SPDX-License-Identifier: MIT */
/*
 * The public lookups. They ask the local and main tables first, a batch at a time, and decide the
 * usual flow on the spot: default rules, no local route, and a plain live route in main. All other
 * flows take those two values along to fib__resolve().
 */
#include "router/lookup.h"

#define CHUNK 64

void fib__write_decision(const struct answer *answer, struct fib_decision *out)
{
	if (answer->error)
		*out = (struct fib_decision){.error = answer->error, .type = answer->type};
	else
		write_way(answer->record, answer->hop, out);
	out->table = answer->table;
}

void fib__decide(const struct fib_router *router, const struct fib_flow *flow,
		 struct answer *answer, struct fib_decision *out)
{
	const struct query query = {.router = router, .flow = flow};
	uint32_t epoch;
	do {
		epoch = FOLLOW(router->epoch);
		fib__resolve(&query, answer);
		fib__write_decision(answer, out);
	} while (unlikely(epoch != FOLLOW(router->epoch)));
}

static NOINLINE void decide_again(const struct fib_router *router, const struct fib_flow *flow,
				  struct fib_decision *out)
{
	struct answer answer;
	fib__decide(router, flow, &answer, out);
}

static NOINLINE void decide_in_full(const struct fib_router *router, const struct fib_flow *flow,
				    uint32_t local, uint32_t main, struct fib_decision *out)
{
	const uint32_t values[] = {[TABLE_LOCAL] = local, [TABLE_MAIN] = main};
	const struct query query = {.router = router, .flow = flow, .values = values};
	struct answer answer;
	fib__resolve(&query, &answer);
	fib__write_decision(&answer, out);
}

/* What holds for all flows of one family, for as long as the epoch does. */
struct view {
	const struct fib_router *router;
	const struct record_slots *slots;
	bool shortcut;
	bool main_is_last;
};

/* To be taken after the values, so that the slots are new enough to hold them. */
ALWAYS_INLINE struct view view_of(const struct fib_router *router, const struct family *family)
{
	const struct table *last = family->standard[TABLE_DEFAULT];
	return (struct view){router, FOLLOW(router->slots), FOLLOW(family->shortcut),
			     !last || !FOLLOW(last->routes)};
}

ALWAYS_INLINE bool decide_plain(const struct view *view, bool v6, const struct fib_flow *flow,
				uint32_t main, struct fib_decision *out)
{
	if (main == FIB_MISS) {
		*out = (struct fib_decision){.error = -ENETUNREACH};
		return view->main_is_last;
	}
	const struct record *record = FOLLOW(view->slots->at[main].record);
	if (unlikely(record->type != FIB_TYPE_UNICAST || record->tos || flow->oif))
		return false;
	if (v6 && unlikely(FOLLOW(record->tied) || flow->dst.v6.s6_addr[0] >= 0xfe ||
			   flow->dst.v6.s6_addr[0] == 0))
		return false;
	const struct hop *hop = FOLLOW(record->nexthop->only);
	if (!hop)
		hop = fib__pick_hop(view->router, record->nexthop, flow);
	if (unlikely(!hop || hop->decision.error))
		return false;
	write_way(record, hop, out);
	return true;
}

ALWAYS_INLINE void decide(const struct view *view, bool v6, const struct fib_flow *flow,
			  uint32_t local, uint32_t main, struct fib_decision *out)
{
	if (unlikely(!view->shortcut || local != FIB_MISS ||
		     !decide_plain(view, v6, flow, main, out)))
		decide_in_full(view->router, flow, local, main, out);
}

ALWAYS_INLINE void decide_one(const struct fib_router *router, bool v6, const struct fib_flow *flow,
			      struct fib_decision *out)
{
	const struct family *family = &router->families[v6];
	const uint32_t local = best_value(family->standard[TABLE_LOCAL], flow);
	const uint32_t main = best_value(family->standard[TABLE_MAIN], flow);
	const struct view view = view_of(router, family);
	decide(&view, v6, flow, local, main, out);
}

int fib_router_lookup(const struct fib_router *router, const struct fib_flow *flow,
		      struct fib_decision *out)
{
	read_section_enter(router->flavor);
	const uint32_t epoch = FOLLOW(router->epoch);
	if (flow->family == AF_INET)
		decide_one(router, false, flow, out);
	else if (flow->family == AF_INET6)
		decide_one(router, true, flow, out);
	if (unlikely(epoch != FOLLOW(router->epoch) || !is_family(flow->family)))
		decide_again(router, flow, out);
	read_section_leave(router->flavor);
	return out->error;
}

/* The flows of one family among a chunk. */
struct lanes {
	size_t count;
	uint8_t index[CHUNK];
	union {
		struct in_addr v4[CHUNK];
		struct in6_addr v6[CHUNK];
	} dst;
};

static void values_with_sources(const struct fib_table *routes, const struct fib_flow *flows,
				const struct lanes *lanes, uint32_t *values)
{
	struct in6_addr src[CHUNK];
	for (size_t i = 0; i < lanes->count; i++)
		src[i] = flows[lanes->index[i]].src.v6;
	fib_lookup6_from_batch(routes, lanes->dst.v6, src, values, lanes->count);
	for (size_t i = 0; i < lanes->count; i++)
		if (!has_source(&flows[lanes->index[i]]))
			values[i] = fib_lookup6_rcu(routes, &lanes->dst.v6[i]);
}

ALWAYS_INLINE void best_values(const struct table *table, bool v6, const struct fib_flow *flows,
			       const struct lanes *lanes, uint32_t values[CHUNK])
{
	const struct fib_table *routes = FOLLOW(table->routes);
	if (!routes)
		memset(values, 0xff, CHUNK * sizeof(*values));
	else if (!v6)
		fib_lookup4_batch(routes, lanes->dst.v4, values, lanes->count);
	else if (likely(!FOLLOW(table->source_routes)))
		fib_lookup6_batch(routes, lanes->dst.v6, values, lanes->count);
	else
		values_with_sources(routes, flows, lanes, values);
}

/* Decide those of @n flows that are of one family. Return: their number. */
ALWAYS_INLINE size_t decide_family(const struct fib_router *router, bool v6,
				   const struct fib_flow *flows, struct fib_decision *out, size_t n)
{
	struct lanes lanes;
	size_t count = 0;
	for (size_t i = 0; i < n; i++) {
		lanes.index[count] = (uint8_t)i;
		if (v6)
			lanes.dst.v6[count] = flows[i].dst.v6;
		else
			lanes.dst.v4[count] = flows[i].dst.v4;
		count += flows[i].family == (v6 ? AF_INET6 : AF_INET);
	}
	lanes.count = count;
	if (!count)
		return 0;
	const struct family *family = &router->families[v6];
	uint32_t local[CHUNK], main[CHUNK];
	best_values(family->standard[TABLE_LOCAL], v6, flows, &lanes, local);
	best_values(family->standard[TABLE_MAIN], v6, flows, &lanes, main);
	const struct view view = view_of(router, family);
	for (size_t i = 0; i < count; i++)
		decide(&view, v6, &flows[lanes.index[i]], local[i], main[i], &out[lanes.index[i]]);
	return count;
}

static void decide_chunk(const struct fib_router *router, const struct fib_flow *flows,
			 struct fib_decision *out, size_t n)
{
	const uint32_t epoch = FOLLOW(router->epoch);
	size_t done = 0;
	bool v6 = flows[0].family == AF_INET6;
	for (int pass = 0; pass < 2 && done < n; pass++, v6 = !v6)
		done += v6 ? decide_family(router, true, flows, out, n)
			   : decide_family(router, false, flows, out, n);
	if (unlikely(epoch != FOLLOW(router->epoch) || done < n))
		for (size_t i = 0; i < n; i++)
			decide_again(router, &flows[i], &out[i]);
}

void fib_router_lookup_batch(const struct fib_router *router, const struct fib_flow *flows,
			     struct fib_decision *out, size_t n)
{
	read_section_enter(router->flavor);
	for (size_t done = 0; done < n; done += CHUNK)
		decide_chunk(router, flows + done, out + done, MIN(CHUNK, n - done));
	read_section_leave(router->flavor);
}

void fib_router_read_lock(const struct fib_router *router)
{
	read_section_enter(router->flavor);
}

void fib_router_read_unlock(const struct fib_router *router)
{
	read_section_leave(router->flavor);
}
