/* SPDX-License-Identifier: MIT */
/* From a mirror of the kernel to a list of labelled routes. */
#include "kernel/routes.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <libfib/netlink.h>
#include <libfib/text.h>

#include "common/cli.h"
#include "common/range.h"
#include "routefile/span.h"

#define PATH_TEXT_SIZE 128
#define LABEL_SIZE     (FIB_MAX_PATHS * PATH_TEXT_SIZE)
#define SYNC_MS	       30000

struct loader {
	const struct fib_router *router;
	struct routefile *file;
	size_t left_out;
	/* The best so far of the routes that share a key, which come one after another. */
	struct fib_route held;
	enum fib_preference preference;
	char label[LABEL_SIZE];
};

static const char *const type_names[] = {
	[FIB_TYPE_LOCAL] = "local",
	[FIB_TYPE_BROADCAST] = "broadcast",
	[FIB_TYPE_ANYCAST] = "anycast",
	[FIB_TYPE_MULTICAST] = "multicast",
	[FIB_TYPE_BLACKHOLE] = "blackhole",
	[FIB_TYPE_UNREACHABLE] = "unreachable",
	[FIB_TYPE_PROHIBIT] = "prohibit",
	[FIB_TYPE_THROW] = "throw",
	[FIB_TYPE_UNSUPPORTED] = "unsupported",
};

static uint32_t table_id(const char *name)
{
	if (!name || span_among(span_of(name), "main"))
		return FIB_RT_MAIN;
	if (span_among(span_of(name), "local"))
		return FIB_RT_LOCAL;
	if (span_among(span_of(name), "default"))
		return FIB_RT_DEFAULT;
	if (!isdigit((unsigned char)*name))
		cli_die("with --kernel, --table takes main, local, default or a number, not '%s'",
			name);
	return (uint32_t)cli_number("--table", name, 1, UINT32_MAX);
}

/* These write words at @end, each followed by a space, and return the new end. */
static char *put_word(char *end, const char *word)
{
	return stpcpy(stpcpy(end, word), " ");
}

static char *put_path(char *end, const struct loader *loader, const struct fib_rt *route,
		      const struct fib_path *path)
{
	struct fib_link link = {.ifindex = path->ifindex};
	char gateway[FIB_TEXT_SIZE];

	if (route->path_count > 1)
		end = put_word(end, "nexthop");
	if (path->gateway.family && fib_format_address(gateway, &path->gateway) > 0) {
		end = put_word(end,
			       path->gateway.family == route->dst.family ? "via" : "via inet6");
		end = put_word(end, gateway);
	}
	if (fib_router_get_link(loader->router, &link) == 0)
		end = put_word(put_word(end, "dev"), link.name);
	if (route->path_count > 1)
		end += snprintf(end, sizeof("weight 65536 "), "weight %u ", path->weight);
	return path->flags & FIB_PATH_DEAD ? put_word(end, "dead") : end;
}

static int read_kind(void *kind, const struct fib_nexthop *nexthop)
{
	*(struct fib_nexthop *)kind =
		(struct fib_nexthop){.kind = nexthop->kind,
				     .id = nexthop->member_count == 1 ? nexthop->members[0].id : 0};
	return 0;
}

/* An object may make a blackhole of a route, also as the only member of a group. */
static enum fib_type type_of(const struct loader *loader, const struct fib_rt *route)
{
	struct fib_nexthop object = {.id = route->nexthop_id};

	while (object.id &&
	       fib_router_each_nexthop(loader->router, object.id, read_kind, &object) == 0)
		continue;
	if (object.kind == FIB_NEXTHOP_UNSUPPORTED)
		return FIB_TYPE_UNSUPPORTED;
	return object.kind == FIB_NEXTHOP_BLACKHOLE ? FIB_TYPE_BLACKHOLE : route->type;
}

static void write_label(struct loader *loader, const struct fib_rt *route)
{
	const enum fib_type type = type_of(loader, route);
	char *end = type_names[type] ? put_word(loader->label, type_names[type]) : loader->label;

	for (size_t i = 0; i < route->path_count && type < FIB_TYPE_BLACKHOLE; i++)
		end = put_path(end, loader, route, &route->paths[i]);
	end[end > loader->label ? -1 : 0] = '\0';
}

static bool is_dead(const struct fib_rt *route)
{
	for (size_t i = 0; i < route->path_count; i++)
		if (!(route->paths[i].flags & FIB_PATH_DEAD))
			return false;
	return route->path_count > 0;
}

static int add_held(struct loader *loader)
{
	return loader->held.dst.family ? routefile_add(loader->file, &loader->held, loader->label)
				       : 0;
}

static int take_route(void *ctx, const struct fib_rt *route)
{
	struct loader *loader = ctx;
	const bool is_peer = same_prefix(&route->dst, &loader->held.dst) &&
			     same_prefix(&route->src, &loader->held.src) &&
			     route->metric == loader->held.metric;
	const bool is_usable = !route->tos && !is_dead(route);

	loader->left_out += is_peer || !is_usable;
	if (!is_usable || (is_peer && route->preference <= loader->preference))
		return 0;

	const int error = is_peer ? 0 : add_held(loader);

	loader->held = (struct fib_route){route->dst, route->src, route->metric, 0};
	loader->preference = route->preference;
	write_label(loader, route);
	return error;
}

struct fib_mirror *kernel_read(uint32_t router_flags)
{
	/* Nothing is looked up in it, so the engine that loads fastest serves. */
	const struct fib_router_opts router = {
		.size = sizeof(router), .flags = router_flags, .engine = FIB_ENGINE_LPC};
	const struct fib_mirror_opts opts = {.size = sizeof(opts), .router = &router};
	struct fib_mirror_stats stats = {.size = sizeof(stats)};
	struct fib_mirror *mirror;
	int error = fib_mirror_open(&mirror, &opts);

	if (!error)
		error = fib_mirror_read_stats(mirror, &stats);
	if (!error && !stats.synced)
		error = fib_mirror_sync(mirror, SYNC_MS);
	if (error)
		cli_die("cannot read the kernel's routes: %s",
			error == -ETIMEDOUT ? "they change too fast" : strerror(-error));
	return mirror;
}

struct fib_mirror *kernel_open(struct routefile *file, const char *table, bool quiet)
{
	const uint32_t id = table_id(table);
	struct fib_mirror *mirror = kernel_read(0);
	struct loader *loader = cli_need(calloc(1, sizeof(*loader)));

	*file = (struct routefile){0};
	loader->router = fib_mirror_router(mirror);
	loader->file = file;

	int error = fib_router_each_route(loader->router, 0, id, take_route, loader);

	if (!error)
		error = add_held(loader);
	if (error)
		cli_die("cannot list the kernel's routes: %s", strerror(-error));
	if (loader->left_out && !quiet)
		cli_warn(
			"left out %zu of the kernel's routes: dead, for one tos, or behind another "
			"of the same metric",
			loader->left_out);
	free(loader);
	return mirror;
}

void kernel_close(struct fib_mirror *mirror)
{
	if (mirror)
		fib_mirror_close(mirror);
}
