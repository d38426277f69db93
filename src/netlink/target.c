/* SPDX-License-Identifier: MIT */
/* Counting events and putting them into words. */
#include "netlink/target.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include <libfib/text.h>

void fib__report(struct target *target, enum fib_mirror_event event, int error, const char *format,
		 ...)
{
	struct fib_mirror_stats *stats = &target->stats;
	stats->unsupported += event == FIB_MIRROR_UNSUPPORTED;
	stats->malformed += event == FIB_MIRROR_MALFORMED;
	stats->refused += event == FIB_MIRROR_REFUSED;
	stats->overruns += event == FIB_MIRROR_OVERRUN;
	stats->fpm_connections += event == FIB_MIRROR_CONNECTED;
	if (!target->report)
		return;
	char text[2 * REPORT_SIZE];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(text, REPORT_SIZE, format, arguments);
	va_end(arguments);
	if (error)
		snprintf(text + strlen(text), REPORT_SIZE, ": %s", strerror(-error));
	target->report(target->report_ctx, &(struct fib_mirror_report){event, error, text});
}

void fib__describe_route(char text[REPORT_SIZE], const struct fib_rt *route)
{
	char dst[FIB_TEXT_SIZE], src[FIB_TEXT_SIZE] = "";
	fib_format_prefix(dst, &route->dst);
	if (route->src.len)
		fib_format_prefix(src, &route->src);
	snprintf(text, REPORT_SIZE, "route %s%s%s table %u", dst, route->src.len ? " from " : "",
		 src, route->table);
}

void fib__describe_item(char text[REPORT_SIZE], const struct netlink_item *item)
{
	char address[FIB_TEXT_SIZE];
	switch (item->kind) {
	case ITEM_ROUTE:
		fib__describe_route(text, &item->route);
		break;
	case ITEM_NEXTHOP:
		snprintf(text, REPORT_SIZE, "next hop %u", item->nexthop.id);
		break;
	case ITEM_POLICY:
		snprintf(text, REPORT_SIZE, "IPv%d rule %u", item->policy.family == AF_INET ? 4 : 6,
			 item->policy.priority);
		break;
	case ITEM_ADDRESS:
		fib_format_address(address, &item->address.local);
		snprintf(text, REPORT_SIZE, "address %s of link %u", address,
			 item->address.ifindex);
		break;
	default:
		snprintf(text, REPORT_SIZE, "link %u",
			 item->kind == ITEM_LINK ? item->link.ifindex
						 : (uint32_t)item->setting.ifindex);
	}
}

void fib__report_if_unsupported(struct target *target)
{
	char name[REPORT_SIZE];
	if (!target->item.unsupported || target->item.is_removal)
		return;
	fib__describe_item(name, &target->item);
	fib__report(target, FIB_MIRROR_UNSUPPORTED, -EOPNOTSUPP, "%s has %s, so its flows fail",
		    name, target->item.unsupported);
}

int64_t fib__now_ms(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}
