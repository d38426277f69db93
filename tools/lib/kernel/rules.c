/* SPDX-License-Identifier: MIT */
/* Warnings that the kernel's rules keep table main from having the last word. */
#include "kernel/rules.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include <libfib/netlink.h>
#include <libfib/text.h>

#include "common/cli.h"

struct added_rules {
	size_t count;
	uint32_t first_priority;
};

static int count_added(void *ctx, const struct fib_policy *rule)
{
	struct added_rules *added = ctx;
	const bool is_builtin = rule->action == FIB_ACTION_LOOKUP &&
				((rule->priority == 0 && rule->table == FIB_RT_LOCAL) ||
				 (rule->priority == 32766 && rule->table == FIB_RT_MAIN) ||
				 (rule->priority == 32767 && rule->table == FIB_RT_DEFAULT));

	if (!is_builtin && !added->count++)
		added->first_priority = rule->priority;
	return 0;
}

void kernel_warn_of_rules(struct fib_mirror *mirror, int family)
{
	struct added_rules added = {0};

	fib_router_each_policy(fib_mirror_router(mirror), family, count_added, &added);
	if (added.count)
		cli_warn("this is table main alone; rules that may send packets elsewhere (see ip "
			 "rule): %zu, the first at priority %" PRIu32,
			 added.count, added.first_priority);
}

bool kernel_warn_if_diverted(struct fib_mirror *mirror, const struct fib_prefix *dst,
			     const struct fib_prefix *src, bool in_main)
{
	struct fib_flow flow = {.family = dst->family};
	struct fib_decision decision;
	char text[FIB_TEXT_SIZE];

	memcpy(&flow.dst, &dst->addr, sizeof(flow.dst));
	if (src->len && src->family == dst->family)
		memcpy(&flow.src, &src->addr, sizeof(flow.src));

	const int error = fib_router_lookup(fib_mirror_router(mirror), &flow, &decision);
	if (decision.table == FIB_RT_MAIN ||
	    (!decision.table && (!error || (error == -ENETUNREACH && !in_main))))
		return false;
	fib_format_address(text, dst);
	if (decision.table == FIB_RT_LOCAL)
		cli_warn("%s: the rules send it to table local, not main", text);
	else if (decision.table)
		cli_warn("%s: the rules send it to table %" PRIu32 ", not main", text,
			 decision.table);
	else
		cli_warn("%s: with the rules applied it has no route: %s", text, strerror(-error));
	return true;
}
