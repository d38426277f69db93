/* SPDX-License-Identifier: MIT */
/*
 * If all packets have the same rules, the table that leads them is looked up for all, which usually
 * settles all. The rest go on in rounds, in which each looks up the next table that its rules name.
 */
#include "router/lookup/burst.h"

#include "router/lookup/link_rules.h"
#include "router/lookup/local_filter.h"
#include "router/lookup/multipath.h"
#include "router/lookup/resolve.h"

/* Added to the result from the leading table if a rule before it may have a route. */
#define IS_PREMATURE (UINT32_C(1) << 31)

#define SAMPLED_PACKETS 6
#define MAX_MISSES	(4 * CHUNK)

/* The packets that their first lookup has not settled. */
struct walk {
	uint64_t open;
	const struct link_rules *rules[CHUNK];
	uint32_t ahead[CHUNK]; /* the rules that each has yet to try */
	/* The tables that lacked a route. See table_reads.h for why they must not have changed. */
	size_t miss_count;
	struct table_version {
		const struct router_table *table;
		uint32_t version;
	} misses[MAX_MISSES];
};

/* The result of a plain route, with no branch on how many paths it has. @hash may be NULL. */
ALWAYS_INLINE uint32_t choose(const struct number_slots *slots, uint32_t value,
			      const uint32_t *hash)
{
	const struct choices *choices = choices_at(slots, value);
	const size_t at = hash ? choice_for(*hash, choices->count) : 0;
	const uint32_t result =
		(uint32_t)fib_index_load(choices_results(choices), at, sizeof(uint32_t));
	return hash || choices->count == 1 ? result : RESULT_BY_ATTRS;
}

static uint32_t hash_of(const struct burst *burst, size_t i)
{
	struct fib_flow room;
	return burst->hashes ? burst->hashes[i]
			     : fib__flow_hash(burst->router, burst->flow_of(burst, i, &room));
}

static uint32_t result_of_route(struct burst *burst, size_t i, const struct route_attrs *attrs)
{
	const struct fib_router *router = burst->router;
	const bool v6 = attrs->family == AF_INET6;
	if (attrs->tos || FOLLOW(attrs->has_peer))
		return RESULT_UNRESOLVED;
	/* Where local and main are one table, a longer prefix of main could win. */
	if (attrs->table == FIB_RT_LOCAL && FOLLOW(router->families[v6].merged) &&
	    (attrs->span != SPAN_HOST || attrs->type == FIB_TYPE_UNICAST || attrs->error ||
	     attrs->type == FIB_TYPE_THROW))
		return RESULT_UNRESOLVED;
	if (is_reject(attrs->type) && !(v6 && attrs->nexthop))
		return attrs->type == FIB_TYPE_THROW ? RESULT_MISS : attrs->type;
	if (!attrs->nexthop || attrs->error || is_reject(attrs->type))
		return RESULT_UNRESOLVED;
	const struct adjacency *adjacency = FOLLOW(attrs->nexthop->only);
	if (!adjacency)
		adjacency = fib__pick_by_hash(FOLLOW(attrs->nexthop->paths), hash_of(burst, i));
	if (!adjacency || adjacency->decision.error)
		return RESULT_UNRESOLVED;
	if (attrs->type != FIB_TYPE_UNICAST)
		return attrs->type;
	burst->with_mtu |= (uint64_t)(FOLLOW(attrs->mtu) != 0) << i;
	return adjacency->decision.adjacency ? adjacency->decision.adjacency : RESULT_UNRESOLVED;
}

/* Finish what choose() began for packet @i, whose value came from the table of @rule. */
ALWAYS_INLINE uint32_t settle(struct burst *burst, size_t i, const struct link_rule *rule,
			      uint32_t result)
{
	if (unlikely(result == RESULT_BY_ATTRS))
		result = result_of_route(burst, i, attrs_at(burst->router, burst->values[i]));
	if (likely(!rule->suppression) || result >= RESULT_MISS || is_reject(result))
		return result;
	if (!may_suppress(rule, attrs_at(burst->router, burst->values[i])))
		return result;
	return rule->suppression == SUPPRESS_DEFAULT ? RESULT_MISS : RESULT_UNRESOLVED;
}

ALWAYS_INLINE void look_up(const struct fib_table *routes, bool v6, const void *dst,
			   uint32_t *values, size_t n)
{
	if (v6)
		fib_lookup6_batch(routes, dst, values, n);
	else
		fib_lookup4_batch(routes, dst, values, n);
}

ALWAYS_INLINE bool needs_source(const struct burst *burst, bool v6,
				const struct router_table *table)
{
	return v6 && burst->src && unlikely(FOLLOW(table->source_routes));
}

ALWAYS_INLINE uint32_t rules_for(const struct burst *burst, bool v6, size_t i,
				 const struct link_rules *rules)
{
	uint32_t words[PACKET_WORDS] = {0};
	memcpy(&words[WORD_DST], nth_address(burst->dst, i, v6), address_bytes(v6));
	if (burst->src)
		memcpy(&words[WORD_SRC], nth_address(burst->src, i, v6), address_bytes(v6));
	if (burst->marks)
		words[WORD_MARK] = burst->marks[i];
	if (unlikely(rules->needs_flows)) {
		struct fib_flow room;
		const struct fib_flow *flow = burst->flow_of(burst, i, &room);
		words[WORD_CLASS] = class_of(flow);
		words[WORD_SPORT] = flow->sport;
		words[WORD_DPORT] = flow->dport;
		words[WORD_UID] = flow->uid;
	}
	return rules_that_apply(rules, words);
}

/* Local's rules, unless packet @i passes the filter. */
ALWAYS_INLINE uint32_t skipped_by(struct screen screen, bool v6, const struct burst *burst,
				  size_t i, const struct link_rules *rules)
{
	return rules->local & (may_be_local(screen, v6, nth_address(burst->dst, i, v6)) - 1);
}

/* Start packet @i on its rules, less those in @done. */
ALWAYS_INLINE void start_walk(struct burst *burst, bool v6, struct walk *walk, size_t i,
			      const struct link_rules *rules, uint32_t done)
{
	if (v6 && unlikely(is_special_first_byte(*nth_address(burst->dst, i, true)))) {
		burst->unresolved |= UINT64_C(1) << i;
		return;
	}
	walk->open |= UINT64_C(1) << i;
	walk->rules[i] = rules;
	walk->ahead[i] = rules->test_count ? rules_for(burst, v6, i, rules) & ~done : ~done;
}

ALWAYS_INLINE void give(struct burst *burst, size_t i, uint32_t result)
{
	burst->results[i] = result;
	burst->unresolved |= (uint64_t)(result == RESULT_UNRESOLVED) << i;
}

/* The lookups of one round. */
struct round {
	size_t count;
	bool is_mixed;
	uint8_t packets[CHUNK];
	const struct link_rule *rules[CHUNK];
	uint32_t versions[CHUNK];
	const struct fib_table *tables[CHUNK];
	struct in6_addr dst[CHUNK]; /* or as many IPv4 addresses */
};

/* Take each open packet to its next rule. That settles it, or puts it in @round. */
ALWAYS_INLINE void open_round(struct burst *burst, bool v6, struct walk *walk, struct round *round)
{
	const void *dst = burst->dst;
	uintptr_t differences = 0;
	size_t count = 0;
	for (uint64_t open = walk->open; open;) {
		const unsigned int i = take_bit(&open);
		const struct link_rule *rule = &walk->rules[i]->at[__builtin_ctz(walk->ahead[i])];
		walk->ahead[i] &= walk->ahead[i] - 1;
		if (unlikely(!rule->table)) {
			give(burst, i, rule->result);
			continue;
		}
		round->packets[count] = (uint8_t)i;
		round->rules[count] = rule;
		round->versions[count] = FOLLOW(rule->table->version);
		round->tables[count] = FOLLOW(rule->table->routes);
		differences |= (uintptr_t)round->tables[count] ^ (uintptr_t)round->tables[0];
		memcpy((char *)round->dst + count++ * address_bytes(v6), nth_address(dst, i, v6),
		       address_bytes(v6));
	}
	round->count = count;
	round->is_mixed = differences;
}

static uint32_t value_with_source(const struct burst *burst, size_t i,
				  const struct router_table *table)
{
	struct fib_flow flow = {.family = AF_INET6};
	memcpy(&flow.dst.v6, nth_address(burst->dst, i, true), sizeof(flow.dst.v6));
	memcpy(&flow.src.v6, nth_address(burst->src, i, true), sizeof(flow.src.v6));
	return best_value(table, &flow);
}

ALWAYS_INLINE void look_round_up(const struct burst *burst, bool v6, const struct round *round,
				 uint32_t *values)
{
	if (!round->is_mixed && round->tables[0])
		look_up(round->tables[0], v6, round->dst, values, round->count);
	else if (v6)
		fib_lookup6_tables(round->tables, round->dst, values, round->count);
	else
		fib_lookup4_tables(round->tables, (const void *)round->dst, values, round->count);
	/* The lookups without a source have fetched most of what these need. */
	for (size_t at = 0; v6 && burst->src && at < round->count; at++)
		if (needs_source(burst, v6, round->rules[at]->table))
			values[at] = value_with_source(burst, round->packets[at],
						       round->rules[at]->table);
}

/* Leave open the packets that missed. */
ALWAYS_INLINE void close_round(struct burst *burst, struct walk *walk, const struct round *round,
			       const uint32_t *values)
{
	const struct number_slots *slots = FOLLOW(burst->router->values.slots);
	const uint32_t *hashes = burst->hashes;
	size_t miss_count = walk->miss_count;
	uint64_t open = 0;
	for (size_t at = 0; at < round->count; at++) {
		const size_t i = round->packets[at];
		burst->values[i] = values[at];
		const uint32_t result =
			settle(burst, i, round->rules[at],
			       choose(slots, values[at], hashes ? &hashes[i] : NULL));
		give(burst, i, result);
		walk->misses[miss_count] =
			(struct table_version){round->rules[at]->table, round->versions[at]};
		miss_count += result == RESULT_MISS;
		open |= (uint64_t)(result == RESULT_MISS) << i;
	}
	walk->miss_count = miss_count;
	walk->open = open;
}

ALWAYS_INLINE void finish_walk(struct burst *burst, bool v6, struct walk *walk)
{
	const uint64_t walkers = walk->open;
	struct round round;
	uint32_t values[CHUNK], changes = 0;
	while (walk->open && walk->miss_count <= MAX_MISSES - CHUNK) {
		open_round(burst, v6, walk, &round);
		if (round.count)
			look_round_up(burst, v6, &round, values);
		close_round(burst, walk, &round, values);
	}
	for (size_t at = 0; at < walk->miss_count; at++)
		changes |= FOLLOW(walk->misses[at].table->version) ^ walk->misses[at].version;
	burst->unresolved |= changes ? walkers : walk->open;
}

/* @walk has each packet's rules. */
ALWAYS_INLINE void walk_all(struct burst *burst, bool v6, struct walk *walk)
{
	const struct screen screen = screen_of(burst->router, v6);
	for (size_t i = 0, count = burst->count; i < count; i++) {
		const struct link_rules *rules = walk->rules[i];
		start_walk(burst, v6, walk, i, rules, skipped_by(screen, v6, burst, i, rules));
	}
	finish_walk(burst, v6, walk);
}

/* Finish the packets that the leading table, which was at @version, has not plainly settled. */
ALWAYS_INLINE void walk_rest(struct burst *burst, bool v6, struct walk *walk,
			     const struct link_rules *rules, const uint32_t *version)
{
	const struct link_rule *lead = &rules->at[rules->lead];
	const uint32_t tried = rules->local | ((UINT32_C(2) << rules->lead) - 1);
	const struct screen screen = screen_of(burst->router, v6);
	const uint32_t least_unsettled = lead->suppression ? 0 : RESULT_MISS;
	uint64_t rest = 0;
	for (size_t i = 0; i < burst->count; i++)
		rest |= (uint64_t)(burst->results[i] >= least_unsettled) << i;
	while (rest) {
		const unsigned int i = take_bit(&rest);
		if (burst->results[i] & IS_PREMATURE) {
			start_walk(burst, v6, walk, i, rules,
				   skipped_by(screen, v6, burst, i, rules));
			continue;
		}
		const uint32_t result = settle(burst, i, lead, burst->results[i]);
		if (result != RESULT_MISS || !version) {
			give(burst, i, result == RESULT_MISS ? FIB_TYPE_NONE : result);
			continue;
		}
		walk->misses[0] = (struct table_version){lead->table, *version};
		walk->miss_count = 1;
		start_walk(burst, v6, walk, i, rules, tried);
	}
	if (walk->open)
		finish_walk(burst, v6, walk);
}

/* Separate functions, so that the usual burst does not pay for their frames. */
#define DEFINE_WALKS(n, v6)                                                                        \
	static NOINLINE void walk_all##n(struct burst *burst, struct walk *walk)                   \
	{                                                                                          \
		walk_all(burst, v6, walk);                                                         \
	}                                                                                          \
	static NOINLINE void walk_rest##n(struct burst *burst, struct walk *walk,                  \
					  const struct link_rules *rules, const uint32_t *version) \
	{                                                                                          \
		walk_rest(burst, v6, walk, rules, version);                                        \
	}

DEFINE_WALKS(4, false)
DEFINE_WALKS(6, true)

/* Return: the results ORed together. */
ALWAYS_INLINE uint32_t choose_all(struct burst *burst, bool v6, const uint32_t *hashes)
{
	const struct number_slots *slots = FOLLOW(burst->router->values.slots);
	const struct screen screen = screen_of(burst->router, v6);
	const void *dst = burst->dst;
	uint32_t *results = burst->results;
	uint32_t all = 0;
	for (size_t i = 0, count = burst->count; i < count; i++) {
		results[i] = choose(slots, burst->values[i], hashes ? &hashes[i] : NULL) |
			     may_be_local(screen, v6, nth_address(dst, i, v6)) * IS_PREMATURE;
		all |= results[i];
	}
	return all;
}

/* The packets that a rule before the lead applies to. All count if most of the first few are. */
ALWAYS_INLINE uint64_t guarded_packets(const struct burst *burst, bool v6,
				       const struct link_rules *rules)
{
	uint64_t guarded = 0;
	for (size_t i = 0; i < burst->count; i++) {
		guarded |= (uint64_t)((rules_for(burst, v6, i, rules) & rules->guards) != 0) << i;
		if (i == SAMPLED_PACKETS - 1 && __builtin_popcountll(guarded) > SAMPLED_PACKETS / 2)
			return UINT64_MAX;
	}
	return guarded;
}

/* Return: false if @rules have no leading table that the whole burst can look up. */
ALWAYS_INLINE bool follow_lead(struct burst *burst, bool v6, struct walk *walk,
			       const struct link_rules *rules)
{
	if (rules->lead == NO_LEAD)
		return false;
	const uint64_t whole = first_bits(burst->count);
	const uint64_t guarded = rules->guards ? guarded_packets(burst, v6, rules) : 0;
	if (guarded >= whole)
		return false;
	const struct link_rule *lead = &rules->at[rules->lead];
	/* Main's version moves with each route of a feed, so usual bursts do not read it. */
	const bool is_last = lead_is_last(rules);
	const uint32_t version = is_last ? 0 : FOLLOW(lead->table->version);
	const struct fib_table *routes = FOLLOW(lead->table->routes);
	if (!routes || needs_source(burst, v6, lead->table))
		return false;
	look_up(routes, v6, burst->dst, burst->values, burst->count);
	const uint32_t all =
		burst->hashes ? choose_all(burst, v6, burst->hashes) : choose_all(burst, v6, NULL);
	for (uint64_t set = guarded; set;)
		burst->results[take_bit(&set)] |= IS_PREMATURE;
	if (all >= RESULT_MISS || lead->suppression || guarded)
		(v6 ? walk_rest6 : walk_rest4)(burst, walk, rules, is_last ? NULL : &version);
	/* A table that has come since could have taken a route over from the lead. */
	if (is_last && all >= RESULT_MISS && !lead_is_last(rules))
		burst->unresolved = whole;
	return true;
}

/* Return: whether the packets' rules differ. If not, @walk may have only those of the first. */
static bool find_rules(const struct burst *burst, bool v6, struct walk *walk)
{
	const struct fib_router *router = burst->router;
	const struct link_rules *rules =
		rules_of_link(router, v6, link_find(router, burst_iif(burst, 0)));
	bool is_mixed = false;
	walk->rules[0] = rules;
	for (size_t i = 1; burst->iifs && i < burst->count; i++) {
		if (burst->iifs[i] != burst->iifs[i - 1])
			rules = rules_of_link(router, v6, link_find(router, burst_iif(burst, i)));
		walk->rules[i] = rules;
		is_mixed |= rules != walk->rules[0];
	}
	return is_mixed;
}

/* Most packets that need full resolution end in main, so overlap their misses there. */
ALWAYS_INLINE void warm_main(const struct burst *burst, bool v6)
{
	const struct fib_table *routes =
		FOLLOW(burst->router->families[v6].standard[TABLE_MAIN]->routes);
	uint32_t unused[CHUNK];
	if (routes && (size_t)__builtin_popcountll(burst->unresolved) > MAX(burst->count / 4, 1U))
		look_up(routes, v6, burst->dst, unused, burst->count);
}

ALWAYS_INLINE void select_routes(struct burst *burst, bool v6)
{
	const struct fib_router *router = burst->router;
	const struct family_state *family = &router->families[v6];
	const struct router_table *local = family->standard[TABLE_LOCAL];
	const uint32_t epoch = FOLLOW(router->epoch), local_version = FOLLOW(local->version);
	const uint64_t whole = first_bits(burst->count);
	struct walk walk;
	burst->unresolved = burst->with_mtu = walk.open = walk.miss_count = 0;
	walk.rules[0] = FOLLOW(family->usual_rules);
	const bool is_mixed = FOLLOW(family->ruled_links) && find_rules(burst, v6, &walk);
	const struct link_rules *rules = walk.rules[0];
	if (is_mixed || !follow_lead(burst, v6, &walk, rules)) {
		for (size_t i = 1; !is_mixed && i < burst->count; i++)
			walk.rules[i] = rules;
		if (!is_mixed && rules->count == 1 && rules->at->result == RESULT_UNRESOLVED)
			burst->unresolved = whole;
		else
			(v6 ? walk_all6 : walk_all4)(burst, &walk);
		if (unlikely(burst->unresolved))
			warm_main(burst, v6);
	}
	if (unlikely(local_version != FOLLOW(local->version) || epoch != FOLLOW(router->epoch)))
		burst->unresolved = whole;
	for (uint64_t set = burst->unresolved; unlikely(set);)
		burst->results[take_bit(&set)] = RESULT_UNRESOLVED;
}

void fib__burst_select4(struct burst *burst)
{
	select_routes(burst, false);
}

void fib__burst_select6(struct burst *burst)
{
	select_routes(burst, true);
}
