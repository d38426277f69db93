/* SPDX-License-Identifier: MIT */
/*
 * Explaining a lookup. The resolver says which rules matched and what each table chose, and this
 * fills in the rest: the rules between those, and the routes that lost.
 */
#include "router/lookup/resolve.h"
#include "router/route/describe.h"
#include "router/route/list.h"
#include "router/rule/list.h"

struct explanation {
	struct tracer tracer;
	struct fib_router *router;
	fib_step_fn *visit;
	void *ctx;
	int result; /* not 0: no more steps are visited */
	struct fib_step step;
	struct rule_cursor rest;
	uint32_t jump_target;
	bool has_searched_merged;
};

static void say(struct explanation *explanation, enum fib_step_kind kind, enum fib_verdict verdict,
		uint32_t table)
{
	explanation->step = (struct fib_step){kind, verdict, explanation->step.policy, table, NULL};
	if (!explanation->result)
		explanation->result = explanation->visit(explanation->ctx, &explanation->step);
}

/* Visit the rules up to @matched, or for NULL all that are left. */
static void say_rules(struct tracer *tracer, const struct rule *matched)
{
	struct explanation *explanation = CONTAINER_OF(tracer, struct explanation, tracer);
	for (const struct rule *rule; (rule = fib__rule_next(&explanation->rest));) {
		explanation->step.policy = &rule->policy;
		if (rule == matched)
			break;
		say(explanation, FIB_STEP_RULE,
		    rule->policy.priority < explanation->jump_target ? FIB_VERDICT_JUMPED_OVER
								     : FIB_VERDICT_NOT_MATCHED,
		    0);
	}
	if (!matched)
		return;
	say(explanation, FIB_STEP_RULE, FIB_VERDICT_MATCHED, 0);
	if (matched->has_target)
		explanation->jump_target = matched->policy.target;
}

/* Why a usable @entry is not the table's @choice, which may be NULL. */
static enum fib_verdict compare(const struct fib_route *entry, const struct route_attrs *attrs,
				const struct resolution *choice)
{
	if (!choice || entry->dst.len > choice->entry.dst.len)
		return FIB_VERDICT_HIDDEN;
	if (entry->dst.len < choice->entry.dst.len)
		return FIB_VERDICT_SHORTER_PREFIX;
	if (entry->src.len != choice->entry.src.len)
		return FIB_VERDICT_SHORTER_SOURCE;
	if (attrs->table != choice->attrs->table)
		return FIB_VERDICT_TIE;
	if (entry->metric == choice->entry.metric)
		return FIB_VERDICT_CHOSEN;
	if (attrs->tos != choice->attrs->tos)
		return FIB_VERDICT_NO_TOS;
	if (attrs->metric != choice->attrs->metric)
		return FIB_VERDICT_HIGHER_METRIC;
	return attrs->preference != choice->attrs->preference ? FIB_VERDICT_LOWER_PREFERENCE
							      : FIB_VERDICT_TIE;
}

static enum fib_verdict judge(const struct flow_query *query, const struct fib_route *entry,
			      const struct resolution *choice)
{
	const struct fib_prefix source = address_from(AF_INET6, &query->flow->src);
	if (entry->src.len && !prefix_holds(&entry->src, &source))
		return FIB_VERDICT_OTHER_SOURCE;
	const enum fib_verdict verdict = fib__judge_route(query, entry->nexthop);
	return verdict == FIB_VERDICT_CHOSEN
		       ? compare(entry, attrs_at(query->router, entry->nexthop), choice)
		       : verdict;
}

static int say_route(void *ctx, const struct fib_rt *route)
{
	struct explanation *explanation = ctx;
	explanation->step.route = route;
	return explanation->visit(explanation->ctx, &explanation->step);
}

/* Those of @table whose destination is the first @len bits of the flow's. */
static void say_routes(const struct flow_query *query, const struct router_table *table,
		       uint8_t len, const struct resolution *choice)
{
	struct explanation *explanation = CONTAINER_OF(query->tracer, struct explanation, tracer);
	const struct fib_prefix dst = address_from(query->flow->family, &query->flow->dst);
	struct fib_cursor cursor =
		cursor_before(&(struct prefix_ref){.dst = prefix_around(&dst, len)});
	struct fib_route entry;
	while (!explanation->result && table->routes &&
	       fib_list(table->routes, &cursor, &entry, 1) == 1 && entry.dst.len == len) {
		explanation->step =
			(struct fib_step){FIB_STEP_ROUTE, judge(query, &entry, choice),
					  explanation->step.policy, table->node.key, NULL};
		explanation->result = fib__route_visit(explanation->router, &entry, table->node.key,
						       say_route, explanation);
	}
}

static void say_table(const struct flow_query *query, const struct router_table *table,
		      enum fib_verdict verdict, const struct resolution *choice)
{
	struct explanation *explanation = CONTAINER_OF(query->tracer, struct explanation, tracer);
	struct router_table *const *standard = query->router->families[0].standard;
	const bool is_merged = table_is_merged(query->router, table);
	if (is_merged && explanation->has_searched_merged)
		return;
	explanation->has_searched_merged |= is_merged;
	say(explanation, FIB_STEP_TABLE, verdict, is_merged ? FIB_RT_MAIN : table->node.key);
	for (int len = address_bits(table->family); len >= 0; len--) {
		if (is_merged)
			say_routes(query, standard[TABLE_LOCAL], (uint8_t)len, choice);
		say_routes(query, is_merged ? standard[TABLE_MAIN] : table, (uint8_t)len, choice);
	}
}

int fib_router_explain(const struct fib_router *router, const struct fib_flow *flow,
		       fib_step_fn *visit, void *ctx)
{
	if (!router || !flow || !visit)
		return -EINVAL;
	struct fib_router *locked = router_lock(router);
	struct explanation explanation = {
		.tracer = {say_rules, say_table},
		.router = locked,
		.visit = visit,
		.ctx = ctx,
		.rest = {&locked->families[flow->family == AF_INET6].rules, 0}};
	const struct flow_query query = {.router = router,
					 .flow = flow,
					 .tracer = &explanation.tracer,
					 .wants_prefix = true};
	struct resolution answer;
	const int error = fib__resolve(&query, &answer);
	return router_unlock(locked, explanation.result ? explanation.result : error);
}
