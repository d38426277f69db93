/* SPDX-License-Identifier: MIT */
/* Counting events and putting them into words. */
#include "netlink/target.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include <libfib/text.h>

static const struct {
	const char *cause, *cure;
} explanations[] = {
	[UNSUPPORTED_ENCAP] =
		{"an encapsulation",
		 "open the mirror with FIB_ROUTER_ENCAP, in a program that builds it"},
	[UNSUPPORTED_GATEWAY] = {"a gateway that is not an IP address", "give it one that is"},
	[UNSUPPORTED_WIDTH] = {"too many paths", "give it at most 1,024"},
	[UNSUPPORTED_TYPE] = {"an unknown type", "replace it, or upgrade libfib"},
	[UNSUPPORTED_ACTION] = {"an unknown action", "delete the rule, or upgrade libfib"},
	[UNSUPPORTED_SELECTOR] = {"an unknown selector", "delete the rule, or upgrade libfib"},
	[UNSUPPORTED_TUNNEL_ID] = {"tun_id", "select by fwmark instead"},
	[UNSUPPORTED_FLOW_LABEL] = {"flowlabel", "select by fwmark instead"},
	[UNSUPPORTED_PORT_MASK] = {"a port mask", "give ranges of ports instead"},
	[UNSUPPORTED_LOST_NAME] = {"a name that its link no longer has",
				   "add the rule again with the link's present name"},
	[UNSUPPORTED_UNKNOWN_LINK] = {"a link that is unknown here",
				      "run zebra in the mirror's network namespace"},
	[UNSUPPORTED_UNSENT_NEXTHOP] = {"a next-hop object that zebra has not sent",
					"configure zebra with \"no zebra nexthop proto only\" or "
					"\"no fpm use-next-hop-groups\""},
	[UNSUPPORTED_INVALID] = {"settings that Linux would refuse",
				 "correct it in the FPM client"},
};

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
	char text[4 * REPORT_SIZE];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(text, sizeof(text) - REPORT_SIZE, format, arguments);
	va_end(arguments);
	/* Those lines end with their cure. */
	if (error && event != FIB_MIRROR_UNSUPPORTED)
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
	case ITEM_BUCKET:
		snprintf(text, REPORT_SIZE, "the buckets of next hop %u", item->bucket.group);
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

void fib__note_failure(struct target *target, enum unsupported why)
{
	char name[REPORT_SIZE];
	fib__describe_item(name, &target->item);
	snprintf(target->failure, sizeof(target->failure), "%s has %s, so its flows fail; %s", name,
		 explanations[why].cause, explanations[why].cure);
}

void fib__report_if_unsupported(struct target *target)
{
	const struct netlink_item *item = &target->item;
	if (item->is_removal || (!item->unsupported && (!item->has_encap || target->takes_encap)))
		return;
	fib__note_failure(target, item->unsupported ? item->unsupported : UNSUPPORTED_ENCAP);
	fib__report(target, FIB_MIRROR_UNSUPPORTED, -EOPNOTSUPP, "%s", target->failure);
	target->owes_in_step = true;
}

void fib__report_in_step(struct target *target, const char *source)
{
	const size_t failing = fib_router_count_unsupported(target->router);
	target->owes_in_step = failing != 0;
	if (failing)
		fib__report(target, FIB_MIRROR_UNSUPPORTED, -EOPNOTSUPP,
			    "not in step with %s: flows fail on %zu of its routes, next hops and "
			    "rules; last seen: %s",
			    source, failing, target->failure);
	else
		fib__report(target, FIB_MIRROR_SYNCED, 0, "in step with %s", source);
}

int64_t fib__now_ms(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}
