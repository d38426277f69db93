/* SPDX-License-Identifier: MIT */
/* What the kernel's side and the FPM side share: the router, the counters and the reports. */
#ifndef FIB_NETLINK_TARGET_H
#define FIB_NETLINK_TARGET_H

#include <errno.h>

#include <libfib/netlink.h>

#include "netlink/decode/decode.h"

#define REPORT_SIZE 256 /* for a name or a cause; a line may hold both */

/* Times are in milliseconds on the monotonic clock. */
#define AT_ONCE INT64_C(0)
#define NEVER	INT64_MAX

struct target {
	struct fib_router *router;
	bool takes_encap; /* the router has FIB_ROUTER_ENCAP */
	struct fib_mirror_stats stats;
	void (*report)(void *ctx, const struct fib_mirror_report *report);
	void *report_ctx;
	/* The last thing that made flows fail, with its cure. */
	char failure[2 * REPORT_SIZE];
	bool owes_in_step; /* the host was told that the mirror is not in step, for that reason */
	struct netlink_item item; /* the message at hand */
};

/* Count an event and tell the host. The text of @error, unless it is 0, ends the line. */
__attribute__((format(printf, 4, 5))) void
fib__report(struct target *target, enum fib_mirror_event event, int error, const char *format, ...);

/* Keep the cause and cure of a failure of the item at hand, for when the mirror is not in step. */
void fib__note_failure(struct target *target, enum unsupported why);

/* Report the item at hand, if it adds something that cannot be represented. */
void fib__report_if_unsupported(struct target *target);

/* Report that the mirror is "in step with @source", or else why it is not. */
void fib__report_in_step(struct target *target, const char *source);

/* Name a thing for a report, as "route 10.0.0.0/8 table 254". */
void fib__describe_item(char text[REPORT_SIZE], const struct netlink_item *item);
void fib__describe_route(char text[REPORT_SIZE], const struct fib_rt *route);

int64_t fib__now_ms(void);

/* Whether the router's refusal may end by itself. */
static inline bool is_shortage(int error)
{
	return error == -ENOMEM || error == -EAGAIN;
}

#endif
