/* SPDX-License-Identifier: MIT */
/* The changes that the router did not take, summed up for one report. */
#ifndef FIB_NETLINK_KERNEL_REFUSAL_H
#define FIB_NETLINK_KERNEL_REFUSAL_H

#include "netlink/target.h"

/* The most serious refusal since this was last zeroed. */
struct refusal {
	int error;
	size_t count;
	char name[REPORT_SIZE];
};

/* Count the refusal of @route or, if that is NULL, of the item at hand. */
void fib__refusal_add(struct refusal *refusal, const struct target *target, int error,
		      const struct fib_rt *route);

/* Whether a refusal may only mean that a message names what came or went since. */
static inline bool is_out_of_date(int error)
{
	return error == -ENODEV || error == -EINVAL || error == -EEXIST;
}

#endif
