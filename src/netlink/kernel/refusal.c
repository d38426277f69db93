/* SPDX-License-Identifier: MIT */
/* Keeping the most serious refusal. */
#include "netlink/kernel/refusal.h"

static int severity_of(int error)
{
	if (!error)
		return 0;
	if (is_out_of_date(error))
		return 1;
	return is_shortage(error) ? 3 : 2;
}

void fib__refusal_add(struct refusal *refusal, const struct target *target, int error,
		      const struct fib_rt *route)
{
	refusal->count++;
	if (severity_of(error) <= severity_of(refusal->error))
		return;
	refusal->error = error;
	if (route)
		fib__describe_route(refusal->name, route);
	else
		fib__describe_item(refusal->name, &target->item);
}
