/* SPDX-License-Identifier: MIT */
/* What the kernel's side and the FPM side share: the router, the counters and the reports. */
#ifndef FIB_NETLINK_TARGET_H
#define FIB_NETLINK_TARGET_H

#include <errno.h>

#include <libfib/netlink.h>

#include "netlink/decode/decode.h"

#define REPORT_SIZE 256

/* Times are in milliseconds on the monotonic clock. */
#define AT_ONCE INT64_C(0)
#define NEVER	INT64_MAX

struct target {
	struct fib_router *router;
	struct fib_mirror_stats stats;
	void (*report)(void *ctx, const struct fib_mirror_report *report);
	void *report_ctx;
	struct netlink_item item; /* the message at hand */
};

/* Count an event and tell the host. The text of @error, unless it is 0, ends the line. */
__attribute__((format(printf, 4, 5))) void
fib__report(struct target *target, enum fib_mirror_event event, int error, const char *format, ...);

/* Report the item at hand, if it adds something that cannot be represented. */
void fib__report_if_unsupported(struct target *target);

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
