/* SPDX-License-Identifier: MIT */
/*
 * The whole of route selection: rules, the merged local and main tables, filters and dead paths. A
 * table's index gives its best entry. Only if that is of no use to the flow does the search go to
 * the route store, which offers the other entries in order.
 */
#include "router/lookup.h"

#include "base/hash.h"
#include "router/rules.h"

#define LEGACY_TOS_BITS 0x1c
#define DSCP_BITS	0xfc

uint32_t fib_hash_flow(const struct fib_flow *flow, enum fib_hash_fields fields, uint32_t seed)
{
	uint64_t hash = hash_word(0, seed);
	uint64_t rest = 0;
	if (flow->family == AF_INET6) {
		hash = hash_bytes(hash, &flow->dst.v6, sizeof(flow->dst.v6));
		hash = hash_bytes(hash, &flow->src.v6, sizeof(flow->src.v6));
		rest = (uint64_t)flow->ip_protocol << 32 | flow->label;
	} else {
		hash = hash_word(hash, (uint64_t)flow->dst.v4.s_addr << 32 | flow->src.v4.s_addr);
	}
	if (fields == FIB_HASH_L4)
		rest = (uint64_t)flow->ip_protocol << 32 | (uint32_t)flow->sport << 16 |
		       flow->dport;
	return hash_finish(hash_word(hash, rest));
}

/* The first hop that is on @ifindex, unless that is 0, and has no flag of @unwanted. */
static const struct hop *first_hop(const struct paths *paths, uint32_t ifindex, uint32_t unwanted)
{
	for (size_t i = 0; i < paths->count; i++) {
		const struct hop *hop = FOLLOW(paths->at[i].hop);
		if (hop && !(FOLLOW(hop->state) & unwanted) &&
		    (!ifindex || hop->spec.ifindex == ifindex))
			return hop;
	}
	return NULL;
}

const struct hop *fib__pick_hop(const struct fib_router *router, const struct nexthop *nexthop,
				const struct fib_flow *flow)
{
	const struct paths *paths = FOLLOW(nexthop->paths);
	const enum fib_hash_fields fields =
		router->flags & FIB_ROUTER_HASH_PORTS ? FIB_HASH_L4 : FIB_HASH_L3;
	const uint32_t hash = flow->flags & FIB_FLOW_HASHED
				      ? flow->hash
				      : fib_hash_flow(flow, fields, router->hash_seed);
	const struct path *path = paths->at;
	for (size_t n = paths->count; n > 1; n -= n / 2)
		path += FOLLOW(path[n / 2 - 1].bound) <= hash >> 1 ? n / 2 : 0;
	const struct hop *hop = FOLLOW(path->hop);
	if (likely(hop && !(FOLLOW(hop->state) & FIB_PATH_DEAD)))
		return hop;
	/* All are dead, or the writer is sharing the hashes out again. */
	return first_hop(paths, 0, FIB_PATH_DEAD);
}

/* One pass over the entries that match a flow. */
struct search {
	const struct query *query;
	uint32_t ifindex;	    /* not 0: only paths through it */
	const struct answer *rival; /* not NULL: only entries that tie with this */
	const struct record *record;
	const struct hop *hop;
};

static const struct hop *choose_hop(const struct search *search, const struct nexthop *nexthop)
{
	const struct query *query = search->query;
	if (query->for_gateway)
		return first_hop(FOLLOW(nexthop->paths), search->ifindex, HOP_SEVERED);
	const struct hop *hop = FOLLOW(nexthop->only);
	if (!hop)
		hop = fib__pick_hop(query->router, nexthop, query->flow);
	if (!hop || !search->ifindex || hop->spec.ifindex == search->ifindex)
		return hop;
	if (hop->decision.type == FIB_TYPE_BLACKHOLE)
		return hop;
	return first_hop(FOLLOW(nexthop->paths), search->ifindex, FIB_PATH_DEAD);
}

static bool is_usable(struct search *search, uint32_t value)
{
	const struct query *query = search->query;
	const struct record *record = record_at(query->router, value);
	const uint8_t tos_bits = record->tos > LEGACY_TOS_BITS ? DSCP_BITS : LEGACY_TOS_BITS;
	if ((record->tos && record->tos != (query->flow->tos & tos_bits)) ||
	    record->scope < query->min_scope)
		return false;
	search->record = record;
	search->hop = NULL;
	/* IPv6 routes that reject are on the loopback, and IPv4 routes on no link. */
	if (record->family == AF_INET && is_reject(record->type))
		return true;
	if (!record->nexthop)
		return !is_reject(record->type) || search->ifindex <= FIB_LOOPBACK;
	search->hop = choose_hop(search, record->nexthop);
	return search->hop != NULL;
}

static bool accept_entry(void *ctx, const struct fib_route *entry)
{
	struct search *search = ctx;
	const struct answer *rival = search->rival;
	if (!is_usable(search, entry->nexthop))
		return false;
	return !rival ||
	       (entry->dst.len == rival->entry.dst.len && entry->src.len == rival->entry.src.len &&
		search->record->metric == rival->record->metric &&
		search->record->preference == rival->record->preference);
}

static bool search_store(struct search *search, const struct table *table, struct answer *answer)
{
	const struct fib_flow *flow = search->query->flow;
	const struct fib_table *routes = FOLLOW(table->routes);
	const struct fib_prefix dst = address_from(flow->family, &flow->dst);
	const struct fib_prefix src = address_from(flow->family, &flow->src);
	const bool sourced = flow->family == AF_INET6 && has_source(flow);
	struct fib_route entry;
	if (!routes ||
	    fib_match_if(routes, &dst, sourced ? &src : NULL, accept_entry, search, &entry))
		return false;
	answer->entry = entry;
	answer->record = search->record;
	answer->hop = search->hop;
	return true;
}

static uint32_t value_in(const struct query *query, const struct table *table)
{
	if (query->values && table->node.key == FIB_RT_LOCAL)
		return query->values[TABLE_LOCAL];
	if (query->values && table->node.key == FIB_RT_MAIN)
		return query->values[TABLE_MAIN];
	return best_value(table, query->flow);
}

/*
 * IPv4 keeps to the output interface. So does IPv6 without a source, or towards an address of one
 * link; otherwise it only prefers that interface, or the one that the packet came in by.
 */
static uint32_t interface_of(const struct fib_flow *flow, bool *is_required)
{
	*is_required = true;
	if (flow->family == AF_INET)
		return flow->oif;
	*is_required = address_is_scoped(&flow->dst.v6) || IN6_IS_ADDR_LOOPBACK(&flow->dst.v6) ||
		       (flow->oif && !has_source(flow));
	return flow->oif ? flow->oif : flow->iif;
}

/* Set the answer's record and hop; with @wants_prefix, its entry too. */
static bool search_table(const struct query *query, const struct table *table, bool wants_prefix,
			 struct answer *answer)
{
	const uint32_t value = value_in(query, table);
	if (value == FIB_MISS)
		return false;
	bool is_required;
	const uint32_t ifindex = interface_of(query->flow, &is_required);
	struct search search = {.query = query, .ifindex = is_required ? ifindex : 0};
	const bool has_preference = ifindex && !is_required;
	if (!wants_prefix && is_usable(&search, value) &&
	    !(has_preference && (query->flow->oif || FOLLOW(search.record->tied)))) {
		answer->record = search.record;
		answer->hop = search.hop;
		return true;
	}
	if (!search_store(&search, table, answer))
		return false;
	if (has_preference) {
		const struct answer first = *answer;
		search = (struct search){.query = query, .ifindex = ifindex, .rival = &first};
		search_store(&search, table, answer);
		/* The way in breaks ties between routes, but never overrides the hash. */
		if (!query->flow->oif && answer->record->nexthop) {
			search.ifindex = 0;
			const struct hop *hop = choose_hop(&search, answer->record->nexthop);
			answer->hop = hop ? hop : answer->hop;
		}
	}
	return true;
}

/* The longest prefix of the two tables wins, and local's at equal length. */
static bool search_merged(const struct query *query, const struct family *family,
			  struct answer *answer)
{
	const struct table *local = family->standard[TABLE_LOCAL];
	const struct table *main = family->standard[TABLE_MAIN];
	if (!search_table(query, local, query->wants_prefix, answer))
		return search_table(query, main, query->wants_prefix, answer);
	struct answer other;
	if (answer->record->span == SPAN_HOST || !search_table(query, main, true, &other))
		return true;
	if (!search_table(query, local, true, answer) ||
	    other.entry.dst.len > answer->entry.dst.len)
		*answer = other;
	return true;
}

static bool consult(const struct query *query, const struct table *table, bool wants_prefix,
		    struct answer *answer)
{
	const struct family *family = &query->router->families[table->family == AF_INET6];
	const uint32_t id = table->node.key;
	const bool merged = FOLLOW(family->merged) && (id == FIB_RT_LOCAL || id == FIB_RT_MAIN);
	if (!(merged ? search_merged(query, family, answer)
		     : search_table(query, table, wants_prefix, answer)))
		return false;
	const struct hop *hop = answer->hop;
	const bool hop_fails = hop && hop->decision.error && !answer->record->error;
	answer->table = merged ? FIB_RT_MAIN : id;
	answer->error = hop_fails ? hop->decision.error : answer->record->error;
	answer->type = hop_fails ? hop->decision.type : answer->record->type;
	return answer->type != FIB_TYPE_THROW;
}

bool fib__consult(const struct query *query, const struct table *table, struct answer *answer)
{
	return table && consult(query, table, query->wants_prefix, answer);
}

static bool fail(struct answer *answer, enum fib_type type, int error)
{
	answer->record = NULL;
	answer->hop = NULL;
	answer->table = 0;
	answer->type = (uint8_t)type;
	answer->error = error;
	return true;
}

/* To suppress default routes alone, as is usual, the record tells enough. */
static bool look_up(const struct query *query, const struct rule *rule, struct answer *answer)
{
	const bool suppresses = rule->policy.flags & FIB_POLICY_SUPPRESS;
	const uint32_t limit = rule->policy.suppress_length;
	if (!consult(query, rule->table, query->wants_prefix || (suppresses && limit), answer))
		return false;
	if (!suppresses || answer->error)
		return true;
	return limit ? answer->entry.dst.len > limit : answer->record->span != SPAN_DEFAULT;
}

/* Return: whether @rule decided. */
static bool act(const struct query *query, const struct rule *rule, struct rule_scan *scan,
		struct answer *answer)
{
	switch (rule->policy.action) {
	case FIB_ACTION_LOOKUP:
		return look_up(query, rule, answer);
	case FIB_ACTION_GOTO:
		if (FOLLOW(rule->has_target))
			scan->min_priority = rule->policy.target;
		return false;
	case FIB_ACTION_BLACKHOLE:
		return fail(answer, FIB_TYPE_BLACKHOLE, -EINVAL);
	case FIB_ACTION_UNREACHABLE:
		return fail(answer, FIB_TYPE_UNREACHABLE, -ENETUNREACH);
	case FIB_ACTION_PROHIBIT:
		return fail(answer, FIB_TYPE_PROHIBIT, -EACCES);
	case FIB_ACTION_UNSUPPORTED:
		return fail(answer, FIB_TYPE_UNSUPPORTED, -EOPNOTSUPP);
	default:
		return false;
	}
}

static bool run_rules(const struct query *query, const struct family *family, struct answer *answer)
{
	if (FOLLOW(family->shortcut)) {
		for (size_t i = 0; i < STANDARD_TABLES; i++)
			if (fib__consult(query, family->standard[i], answer))
				return true;
		return false;
	}
	struct rule_scan scan;
	fib__scan_start(&scan, query->router, FOLLOW(family->rules), query->flow);
	for (const struct rule *rule; (rule = fib__scan_next(&scan));)
		if (act(query, rule, &scan, answer))
			return true;
	return false;
}

int fib__resolve(const struct query *query, struct answer *answer)
{
	const uint8_t family = query->flow->family;
	if (!is_family(family))
		fail(answer, FIB_TYPE_NONE, -EAFNOSUPPORT);
	else if (!run_rules(query, &query->router->families[family == AF_INET6], answer))
		fail(answer, FIB_TYPE_NONE, -ENETUNREACH);
	return answer->error;
}
