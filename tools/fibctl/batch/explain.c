/* SPDX-License-Identifier: MIT */
/* The router's steps, one a line. */
#include "fibctl/batch/explain.h"

#include "fibctl/batch/route.h"
#include "fibctl/batch/rule.h"

static const char *const verdicts[] = {
	[FIB_VERDICT_MATCHED] = "matches",
	[FIB_VERDICT_NOT_MATCHED] = "does not match",
	[FIB_VERDICT_JUMPED_OVER] = "is jumped over",
	[FIB_VERDICT_ANSWERED] = "decides",
	[FIB_VERDICT_NO_ROUTE] = "has no usable route",
	[FIB_VERDICT_THROWN] = "throws the lookup on",
	[FIB_VERDICT_SUPPRESSED_LENGTH] = "is overruled by suppress_prefixlength",
	[FIB_VERDICT_SUPPRESSED_GROUP] = "is overruled by suppress_ifgroup",
	[FIB_VERDICT_CHOSEN] = "best",
	[FIB_VERDICT_OTHER_SOURCE] = "for another source",
	[FIB_VERDICT_HIDDEN] = "hidden by source-specific routes",
	[FIB_VERDICT_OTHER_TOS] = "for another tos",
	[FIB_VERDICT_OTHER_LINK] = "on another link",
	[FIB_VERDICT_DEAD] = "no live path",
	[FIB_VERDICT_SHORTER_PREFIX] = "shorter prefix",
	[FIB_VERDICT_SHORTER_SOURCE] = "shorter source prefix",
	[FIB_VERDICT_NO_TOS] = "for any tos",
	[FIB_VERDICT_HIGHER_METRIC] = "higher metric",
	[FIB_VERDICT_LOWER_PREFERENCE] = "lower preference",
	[FIB_VERDICT_TIE] = "loses a tie",
};

static int print_step(void *ctx, const struct fib_step *step)
{
	const struct script *s = ctx;
	const char *verdict = verdicts[step->verdict];

	if (step->kind == FIB_STEP_RULE) {
		fprintf(s->out, "  rule %u %s: ", step->policy->priority, verdict);
		print_rule(s, step->policy, false);
		fputc('\n', s->out);
	} else if (step->kind == FIB_STEP_TABLE) {
		fprintf(s->out, "    table %s %s\n", name_of(table_names, step->table).text,
			verdict);
	} else {
		fprintf(s->out, "      %s: ", verdict);
		print_route(s, step->route, FIELD_TABLE, 0);
	}
	return 0;
}

void explain_lookup(const struct script *s, const struct fib_flow *flow)
{
	fib_router_explain(s->router, flow, print_step, (void *)s);
}
