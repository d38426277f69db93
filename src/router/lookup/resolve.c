/* SPDX-License-Identifier: MIT */
/*
 * The whole of route selection: VRFs, rules, the merged local and main tables, filters and dead
 * paths. A table's index gives its best entry. Only if that is of no use to the flow does the
 * search go to the route store, which offers the other entries in order.
 */
#include "router/lookup/resolve.h"

#include "router/lookup/local_filter.h"
#include "router/lookup/multipath.h"
#include "router/lookup/rule_scan.h"
#include "router/lookup/table_reads.h"

#define LEGACY_TOS_BITS 0x1c
#define DSCP_BITS	0xfc

/* One pass over the entries that match a flow. */
struct table_search {
	const struct flow_query *query;
	uint32_t ifindex;		/* not 0: only paths through it */
	const struct resolution *rival; /* not NULL: only entries that tie with this */
	const struct route_attrs *attrs;
	const struct adjacency *adjacency;
};

ALWAYS_INLINE const struct adjacency *choose_adjacency(const struct table_search *search,
						       const struct nexthop *nexthop)
{
	const struct flow_query *query = search->query;
	if (query->for_gateway)
		return fib__first_adjacency(FOLLOW(nexthop->paths), search->ifindex, PATH_DOWN);
	const struct adjacency *adjacency = FOLLOW(nexthop->only);
	if (!adjacency)
		adjacency = fib__pick_adjacency(query->router, nexthop, query->flow);
	if (!adjacency || !search->ifindex || adjacency->spec.ifindex == search->ifindex)
		return adjacency;
	if (adjacency->decision.type == FIB_TYPE_BLACKHOLE)
		return adjacency;
	return fib__first_adjacency(FOLLOW(nexthop->paths), search->ifindex, FIB_PATH_DEAD);
}

ALWAYS_INLINE bool fits_tos(const struct route_attrs *attrs, const struct fib_flow *flow)
{
	const uint8_t tos_bits = attrs->tos > LEGACY_TOS_BITS ? DSCP_BITS : LEGACY_TOS_BITS;
	return !attrs->tos || attrs->tos == (flow->tos & tos_bits);
}

ALWAYS_INLINE bool is_usable(struct table_search *search, uint32_t value)
{
	const struct flow_query *query = search->query;
	const struct route_attrs *attrs = attrs_at(query->router, value);
	if (!fits_tos(attrs, query->flow) || attrs->scope < query->min_scope)
		return false;
	search->attrs = attrs;
	search->adjacency = NULL;
	/* IPv6 routes that reject are on the loopback, and IPv4 routes on no link. */
	if (attrs->family == AF_INET && is_reject(attrs->type))
		return true;
	if (!attrs->nexthop)
		return !is_reject(attrs->type) || search->ifindex <= FIB_LOOPBACK;
	search->adjacency = choose_adjacency(search, attrs->nexthop);
	return search->adjacency != NULL;
}

static bool accept_entry(void *ctx, const struct fib_route *entry)
{
	struct table_search *search = ctx;
	const struct resolution *rival = search->rival;
	if (!is_usable(search, entry->nexthop))
		return false;
	return !rival ||
	       (entry->dst.len == rival->entry.dst.len && entry->src.len == rival->entry.src.len &&
		search->attrs->metric == rival->attrs->metric &&
		search->attrs->preference == rival->attrs->preference);
}

static bool search_store(struct table_search *search, const struct router_table *table,
			 struct resolution *answer)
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
	answer->attrs = search->attrs;
	answer->adjacency = search->adjacency;
	return true;
}

static bool is_screened_out(const struct fib_router *router, const struct router_table *table,
			    const struct fib_flow *flow)
{
	const bool v6 = flow->family == AF_INET6;
	return table->node.key == FIB_RT_LOCAL && router->compiles_by_link &&
	       !may_be_local(screen_of(router, v6), v6, flow->dst.v6.s6_addr);
}

static uint32_t value_in(const struct flow_query *query, const struct router_table *table)
{
	if (query->reads)
		table_reads_add(query->reads, query->router, table, FOLLOW(table->version));
	return is_screened_out(query->router, table, query->flow) ? FIB_MISS
								  : best_value(table, query->flow);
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

enum fib_verdict fib__judge_route(const struct flow_query *query, uint32_t value)
{
	bool is_required;
	const uint32_t ifindex = interface_of(query->flow, &is_required);
	struct table_search search = {.query = query};
	if (!fits_tos(attrs_at(query->router, value), query->flow))
		return FIB_VERDICT_OTHER_TOS;
	if (!is_usable(&search, value))
		return FIB_VERDICT_DEAD;
	search.ifindex = is_required ? ifindex : 0;
	return is_usable(&search, value) ? FIB_VERDICT_CHOSEN : FIB_VERDICT_OTHER_LINK;
}

/* Set the answer's attributes and adjacency; with @wants_prefix, its entry too. */
static bool search_table(const struct flow_query *query, const struct router_table *table,
			 bool wants_prefix, struct resolution *answer)
{
	const uint32_t value = value_in(query, table);
	if (value == FIB_MISS)
		return false;
	bool is_required;
	const uint32_t ifindex = interface_of(query->flow, &is_required);
	struct table_search search = {.query = query, .ifindex = is_required ? ifindex : 0};
	const bool has_preference = ifindex && !is_required;
	if (!wants_prefix && is_usable(&search, value) &&
	    !(has_preference && (query->flow->oif || FOLLOW(search.attrs->has_peer)))) {
		answer->attrs = search.attrs;
		answer->adjacency = search.adjacency;
		return true;
	}
	if (!search_store(&search, table, answer))
		return false;
	if (has_preference) {
		const struct resolution first = *answer;
		search = (struct table_search){.query = query, .ifindex = ifindex, .rival = &first};
		search_store(&search, table, answer);
		/* The way in breaks ties between routes, but never overrides the hash. */
		if (!query->flow->oif && answer->attrs->nexthop) {
			search.ifindex = 0;
			const struct adjacency *adjacency =
				choose_adjacency(&search, answer->attrs->nexthop);
			answer->adjacency = adjacency ? adjacency : answer->adjacency;
		}
	}
	return true;
}

/* The longest prefix of the two tables wins, and local's at equal length. */
static bool search_merged(const struct flow_query *query, const struct family_state *family,
			  struct resolution *answer)
{
	const struct router_table *local = family->standard[TABLE_LOCAL];
	const struct router_table *main = family->standard[TABLE_MAIN];
	if (!search_table(query, local, query->wants_prefix, answer))
		return search_table(query, main, query->wants_prefix, answer);
	struct resolution other;
	if (answer->attrs->span == SPAN_HOST || !search_table(query, main, true, &other))
		return true;
	if (!search_table(query, local, true, answer) ||
	    other.entry.dst.len > answer->entry.dst.len)
		*answer = other;
	return true;
}

ALWAYS_INLINE enum fib_verdict consult(const struct flow_query *query,
				       const struct router_table *table, bool wants_prefix,
				       struct resolution *answer)
{
	const struct family_state *family = &query->router->families[table->family == AF_INET6];
	const bool merged = table_is_merged(query->router, table);
	if (!(merged ? search_merged(query, family, answer)
		     : search_table(query, table, wants_prefix, answer)))
		return FIB_VERDICT_NO_ROUTE;
	const struct adjacency *adjacency = answer->adjacency;
	const bool path_fails = adjacency && adjacency->decision.error && !answer->attrs->error;
	answer->table = merged ? FIB_RT_MAIN : table->node.key;
	answer->error = path_fails ? adjacency->decision.error : answer->attrs->error;
	answer->type = path_fails ? adjacency->decision.type : answer->attrs->type;
	return answer->type == FIB_TYPE_THROW ? FIB_VERDICT_THROWN : FIB_VERDICT_ANSWERED;
}

/* Return: whether @table, which gave @verdict, decided. */
static bool conclude(const struct flow_query *query, const struct router_table *table,
		     enum fib_verdict verdict, const struct resolution *answer)
{
	if (unlikely(query->tracer))
		query->tracer->searched(query, table, verdict,
					verdict == FIB_VERDICT_NO_ROUTE ? NULL : answer);
	return verdict == FIB_VERDICT_ANSWERED;
}

bool fib__consult(const struct flow_query *query, const struct router_table *table,
		  struct resolution *answer)
{
	return table &&
	       conclude(query, table, consult(query, table, query->wants_prefix, answer), answer);
}

static bool fail(struct resolution *answer, enum fib_type type, int error)
{
	answer->attrs = NULL;
	answer->adjacency = NULL;
	answer->table = 0;
	answer->type = (uint8_t)type;
	answer->error = error;
	return true;
}

/* As in Linux, the first path stands for an IPv4 route, whichever the flow takes. */
static bool leaves_by_group(const struct resolution *answer, uint32_t group)
{
	const struct adjacency *adjacency = answer->adjacency;
	if (answer->attrs->family == AF_INET)
		adjacency = fib__first_adjacency(FOLLOW(answer->attrs->nexthop->paths), 0, 0);
	return adjacency && adjacency->link && FOLLOW(adjacency->link->group) == group;
}

/* To suppress default routes alone, as is usual, the attributes tell enough. */
static enum fib_verdict suppress(const struct fib_policy *policy, const struct resolution *answer)
{
	const uint32_t limit = policy->suppress_length;
	if ((policy->flags & FIB_POLICY_SUPPRESS) &&
	    (limit ? answer->entry.dst.len <= limit : answer->attrs->span == SPAN_DEFAULT))
		return FIB_VERDICT_SUPPRESSED_LENGTH;
	if ((policy->flags & FIB_POLICY_SUPPRESS_GROUP) &&
	    leaves_by_group(answer, policy->suppress_group))
		return FIB_VERDICT_SUPPRESSED_GROUP;
	return FIB_VERDICT_ANSWERED;
}

static bool look_up(const struct flow_query *query, const struct rule *rule, const struct link *vrf,
		    struct resolution *answer)
{
	if (!rule->table && !vrf)
		return false;
	const struct router_table *table =
		rule->table ? rule->table : vrf->tables[query->flow->family == AF_INET6];
	enum fib_verdict verdict =
		consult(query, table, query->wants_prefix || rule->policy.suppress_length, answer);
	if (verdict == FIB_VERDICT_ANSWERED && !answer->error && !query->is_unsuppressed)
		verdict = suppress(&rule->policy, answer);
	return conclude(query, table, verdict, answer);
}

/* Return: whether @rule decided. */
static bool act(const struct flow_query *query, const struct rule *rule, struct rule_scan *scan,
		struct resolution *answer)
{
	if (unlikely(query->tracer))
		query->tracer->matched(query->tracer, rule);
	switch (rule->policy.action) {
	case FIB_ACTION_LOOKUP:
		return look_up(query, rule, scan->has_links ? scan->links.vrf : NULL, answer);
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

/* @links is as for fib__scan_start(). */
static bool run_rules(const struct flow_query *query, const struct flow_links *links,
		      struct resolution *answer)
{
	const struct family_state *family =
		&query->router->families[query->flow->family == AF_INET6];
	if (FOLLOW(family->shortcut)) {
		for (size_t i = 0; i < STANDARD_TABLES; i++)
			if (fib__consult(query, family->standard[i], answer))
				return true;
		return false;
	}
	struct rule_scan scan;
	fib__scan_start(&scan, query->router, FOLLOW(family->rules), query->flow, links);
	for (const struct rule *rule; (rule = fib__scan_next(&scan));)
		if (act(query, rule, &scan, answer))
			return true;
	if (unlikely(query->tracer))
		query->tracer->matched(query->tracer, NULL);
	return false;
}

/* For a flow that may be in a VRF. */
static bool run_rules_in_vrf(const struct flow_query *query, struct resolution *answer)
{
	const struct fib_flow *flow = query->flow;
	struct flow_links links;
	if (!flow_links_find(query->router, flow, &links))
		return fail(answer, FIB_TYPE_NONE, -ENODEV);
	if (links.out.link && link_is_vrf(links.out.link)) {
		/* A VRF as the output link selects a table, and no paths. */
		struct fib_flow unbound = *flow;
		struct flow_query rest = *query;
		unbound.oif = 0;
		rest.flow = &unbound;
		return run_rules(&rest, &links, answer);
	}
	/* A member's link-local and multicast traffic stays in its VRF, whatever the rules. */
	if (links.out.link && links.out.vrf && flow->family == AF_INET6 &&
	    address_is_scoped(&flow->dst.v6))
		return fib__consult(query, links.vrf->tables[1], answer);
	return run_rules(query, &links, answer);
}

int fib__resolve(const struct flow_query *query, struct resolution *answer)
{
	const bool may_have_vrf =
		FOLLOW(query->router->vrf_count) || (query->flow->flags & FIB_FLOW_VRF);
	if (!is_family(query->flow->family))
		fail(answer, FIB_TYPE_NONE, -EAFNOSUPPORT);
	else if (!(may_have_vrf ? run_rules_in_vrf(query, answer) : run_rules(query, NULL, answer)))
		fail(answer, FIB_TYPE_NONE, -ENETUNREACH);
	return answer->error;
}

static void write_decision(const struct fib_flow *flow, const struct resolution *answer,
			   struct fib_decision *out)
{
	if (answer->error)
		*out = (struct fib_decision){.error = answer->error, .type = answer->type};
	else
		fill_decision(answer->attrs, answer->adjacency,
			      mtu_use_of(flow->family == AF_INET6, flow), out);
	out->table = answer->table;
}

void fib__decide(struct flow_query *query, struct resolution *answer, struct fib_decision *out)
{
	const struct fib_router *router = query->router;
	struct table_reads reads;
	uint32_t epoch;
	query->reads = &reads;
	do {
		epoch = FOLLOW(router->epoch);
		table_reads_start(&reads);
		fib__resolve(query, answer);
		write_decision(query->flow, answer, out);
	} while (unlikely(epoch != FOLLOW(router->epoch) || !table_reads_hold(&reads, router)));
	query->reads = NULL;
}
