/* SPDX-License-Identifier: MIT */
/* Cutting the FPM stream into frames, and applying their routes and next hops. */
#include "netlink/fpm/stream.h"

#include <string.h>

#include <linux/rtnetlink.h>

#include "base/prefix.h"

#define FPM_HEADER_SIZE 4
#define FPM_VERSION	1
#define FPM_NETLINK	1
#define ZEBRA_METRIC	20 /* the one that zebra gives all its routes in the kernel */

static void report_refusal(struct fpm_stream *stream, int error)
{
	char name[REPORT_SIZE];
	fib__describe_item(name, &stream->target->item);
	fib__report(stream->target, FIB_MIRROR_REFUSED, error, "cannot take %s from FPM", name);
	stream->hit_limit |= error == -ENOSPC;
}

static int stop_at_first(void *ctx, const struct fib_nexthop *nexthop)
{
	(void)ctx;
	(void)nexthop;
	return 1;
}

/* Return: 1, 0 or -ENOMEM. */
static int has_nexthop(const struct fib_router *router, uint32_t id)
{
	return fib_router_each_nexthop(router, id, stop_at_first, NULL);
}

/* Report a refusal. Return: whether a stand-in must fail the flows of the item at hand. */
static bool needs_stand_in(struct fpm_stream *stream, int error)
{
	struct target *target = stream->target;
	struct netlink_item *item = &target->item;
	if (error)
		report_refusal(stream, error);
	if (error != -ENODEV && error != -EINVAL)
		return false;
	if (error == -ENODEV)
		item->unsupported = UNSUPPORTED_UNKNOWN_LINK;
	else if (item->kind == ITEM_ROUTE && item->route.nexthop_id &&
		 !has_nexthop(target->router, item->route.nexthop_id))
		item->unsupported = UNSUPPORTED_UNSENT_NEXTHOP;
	else
		item->unsupported = UNSUPPORTED_INVALID;
	fib__report_if_unsupported(target);
	return true;
}

/*
 * A new connection lists groups and members in any order. Flows fail until the member comes, which
 * is reported only if it has not come when the mirror would be in step.
 */
static int await_members(struct target *target, const struct fib_nexthop *group)
{
	int error = 0;
	for (size_t i = 0; i < group->member_count && !error; i++) {
		const struct fib_nexthop stand_in = {.id = group->members[i].id,
						     .kind = FIB_NEXTHOP_UNSUPPORTED};
		const int found = has_nexthop(target->router, stand_in.id);
		if (!found)
			fib__note_failure(target, UNSUPPORTED_UNSENT_NEXTHOP);
		error = found ? MIN(found, 0) : fib_router_add_nexthop(target->router, &stand_in);
	}
	return error;
}

static int put_nexthop(struct fpm_stream *stream, const struct fib_nexthop *nexthop)
{
	struct fib_router *router = stream->target->router;
	int error = await_members(stream->target, nexthop);
	if (!error)
		error = fib_router_replace_nexthop(router, nexthop);
	if (!needs_stand_in(stream, error))
		return error;
	const struct fib_nexthop failing = {.id = nexthop->id, .kind = FIB_NEXTHOP_UNSUPPORTED};
	return fib_router_replace_nexthop(router, &failing);
}

/* All that identifies a route. The one metric also keeps it clear of the kernel's own routes. */
static struct fib_rt key_of(const struct fib_rt *route)
{
	return (struct fib_rt){.dst = route->dst,
			       .src = route->src,
			       .table = route->table ? route->table : FIB_RT_MAIN,
			       .metric = ZEBRA_METRIC};
}

static int put_route(struct fpm_stream *stream, struct fib_rt *route)
{
	struct fib_router *router = stream->target->router;
	route->metric = ZEBRA_METRIC;
	route->tos = 0;
	/* zebra calls connected routes, and those that it found in the kernel, the kernel's. */
	if (route->protocol == RTPROT_KERNEL)
		route->protocol = RTPROT_ZEBRA;
	const int error = fib_router_route(router, FIB_VERB_REPLACE, route);
	if (!needs_stand_in(stream, error))
		return error;
	/* Neither the old route nor a cover may take its flows. */
	struct fib_rt failing = key_of(route);
	failing.type = FIB_TYPE_UNSUPPORTED;
	failing.protocol = route->protocol;
	return fib_router_route(router, FIB_VERB_REPLACE, &failing);
}

static bool replaces(const struct netlink_item *item, const struct fib_rt *key)
{
	if (item->kind != ITEM_ROUTE || item->is_removal)
		return false;
	const struct fib_rt own = key_of(&item->route);
	return own.dst.len == key->dst.len && address_equal(&own.dst, &key->dst) &&
	       prefix_equal(&own.src, &key->src) && own.table == key->table;
}

static void remove_route(struct fpm_stream *stream, struct fib_rt *key)
{
	if (key->dst.family)
		fib_router_route(stream->target->router, FIB_VERB_DELETE, key);
	key->dst.family = 0;
}

/* @held_delete holds a delete back until the next message, which may be the add that follows it. */
static int apply_item(struct fpm_stream *stream, struct netlink_item *item,
		      struct fib_rt *held_delete)
{
	if (item->kind != ITEM_ROUTE && item->kind != ITEM_NEXTHOP)
		return 0;
	if (replaces(item, held_delete))
		held_delete->dst.family = 0;
	remove_route(stream, held_delete);
	fib__report_if_unsupported(stream->target);
	if (!item->is_removal)
		return item->kind == ITEM_ROUTE ? put_route(stream, &item->route)
						: put_nexthop(stream, &item->nexthop);
	if (item->kind == ITEM_ROUTE)
		*held_delete = key_of(&item->route);
	else
		fib_router_remove_nexthop(stream->target->router, item->nexthop.id);
	return 0;
}

static bool is_sound(struct fpm_stream *stream, size_t size)
{
	const void *next = stream->frame;
	if (!size)
		return false;
	for (const struct nlmsghdr *message; (message = fib__message_next(&next, &size));)
		if (fib__decode(&stream->target->item, message) == ITEM_MALFORMED)
			return false;
	return size == 0;
}

static int apply_frame(struct fpm_stream *stream, size_t size)
{
	struct target *target = stream->target;
	struct fib_rt held_delete = {0};
	const void *next = stream->frame;
	/* Not at the connection: one that only probes the port must not bring on a sweep. */
	if (!stream->has_spoken)
		fib_router_mark_stale(target->router, FPM_KINDS);
	stream->has_spoken = true;
	for (const struct nlmsghdr *message; (message = fib__message_next(&next, &size));) {
		target->stats.messages++;
		fib__decode(&target->item, message);
		const int error = apply_item(stream, &target->item, &held_delete);
		if (is_shortage(error))
			return error;
	}
	remove_route(stream, &held_delete);
	return 0;
}

static int take_frame(struct fpm_stream *stream, const uint8_t *frame, size_t size)
{
	const size_t body = size - FPM_HEADER_SIZE;
	stream->target->stats.fpm_frames++;
	memcpy(stream->frame, frame + FPM_HEADER_SIZE, body);
	if (frame[1] != FPM_NETLINK)
		fib__report(stream->target, FIB_MIRROR_MALFORMED, -EBADMSG,
			    "dropped an FPM frame of type %u, which is not netlink", frame[1]);
	else if (!is_sound(stream, body))
		fib__report(stream->target, FIB_MIRROR_MALFORMED, -EBADMSG,
			    "dropped an FPM frame of %zu bytes", size);
	else
		return apply_frame(stream, body);
	return 0;
}

int fib__fpm_consume(struct fpm_stream *stream)
{
	size_t done = 0;
	while (stream->size - done >= FPM_HEADER_SIZE) {
		const uint8_t *frame = stream->bytes + done;
		const size_t size = (size_t)frame[2] << 8 | frame[3];
		if (frame[0] != FPM_VERSION || size < FPM_HEADER_SIZE) {
			fib__report(stream->target, FIB_MIRROR_MALFORMED, -EPROTO,
				    "an FPM header has version %u and length %zu", frame[0], size);
			return -EPROTO;
		}
		if (size > stream->size - done)
			break;
		const int error = take_frame(stream, frame, size);
		if (error)
			return error;
		done += size;
	}
	stream->size -= done;
	memmove(stream->bytes, stream->bytes + done, stream->size);
	return 0;
}

void fib__fpm_restart(struct fpm_stream *stream)
{
	stream->size = 0;
	stream->has_spoken = stream->hit_limit = false;
}
