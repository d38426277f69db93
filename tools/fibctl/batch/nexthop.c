/* SPDX-License-Identifier: MIT */
/* `ip nexthop`: add, replace, del, get and show. */
#include <string.h>

#include "fibctl/batch/route.h"

#define MAX_WEIGHT 256

/* "1/2,3": ids apart by slashes, each with a weight after a comma. */
static size_t take_members(struct script *s, struct fib_member members[FIB_MAX_PATHS])
{
	const char *at = take_word(s);

	for (size_t count = 0; count < FIB_MAX_PATHS; at++) {
		struct fib_member *member = &members[count++];
		size_t length = strcspn(at, ",/");

		*member = (struct fib_member){parse_number(s, at, length, 0, UINT32_MAX), 1};
		at += length;
		if (*at == ',') {
			length = strcspn(++at, "/");
			member->weight = parse_number(s, at, length, 1, MAX_WEIGHT);
			at += length;
		}
		if (!*at)
			return count;
	}
	complain(s, "a group has at most %d members", FIB_MAX_PATHS);
	return 0;
}

static int exists(void *ctx, const struct fib_nexthop *nexthop)
{
	(void)ctx;
	(void)nexthop;
	return 1;
}

static uint32_t unused_id(struct script *s)
{
	while (fib_router_each_nexthop(s->router, ++s->last_nexthop_id, exists, NULL))
		continue;
	return s->last_nexthop_id;
}

static int put_nexthop(struct script *s,
		       int (*apply)(struct fib_router *, const struct fib_nexthop *))
{
	struct fib_member members[FIB_MAX_PATHS];
	struct fib_nexthop nexthop = {.members = members};
	struct fib_path *path = &nexthop.path;
	int error = 0;

	while (more_words(s)) {
		if (accept_word(s, "id"))
			nexthop.id = take_number(s, 0, UINT32_MAX);
		else if (accept_word(s, "via"))
			path->gateway = take_address(s);
		else if (accept_word(s, "dev"))
			path->ifindex = take_device(s, &error);
		else if (accept_word(s, "onlink"))
			path->flags |= FIB_PATH_ONLINK;
		else if (accept_word(s, "blackhole"))
			nexthop.kind = FIB_NEXTHOP_BLACKHOLE;
		else if (accept_word(s, "group"))
			nexthop.member_count = take_members(s, members);
		else if (accept_word(s, "proto/col"))
			nexthop.protocol = (uint8_t)take_named(s, protocol_names, UINT8_MAX);
		else
			refuse_word(s, "nexthop");
	}
	if (has_complaint(s) || error)
		return error;
	if (nexthop.member_count) {
		if (nexthop.kind || path->gateway.family || path->ifindex)
			return -EINVAL;
		nexthop.kind = FIB_NEXTHOP_GROUP;
	}
	if (!nexthop.id && apply == fib_router_add_nexthop)
		nexthop.id = unused_id(s);
	nexthop.family = s->family ? s->family : AF_INET;
	return apply(s->router, &nexthop);
}

static int print_nexthop(void *ctx, const struct fib_nexthop *nexthop)
{
	const struct script *s = ctx;
	const struct fib_path *path = &nexthop->path;

	if (s->family && s->family != nexthop->family)
		return 0;
	fprintf(s->out, "id %u ", nexthop->id);
	for (size_t i = 0; i < nexthop->member_count; i++) {
		fprintf(s->out, "%s%u", i ? "/" : "group ", nexthop->members[i].id);
		if (nexthop->members[i].weight > 1)
			fprintf(s->out, ",%u", nexthop->members[i].weight);
	}
	if (nexthop->kind == FIB_NEXTHOP_PATH) {
		const bool has_neighbour =
			path->gateway.family && !(path->flags & FIB_PATH_OWN_GATEWAY);

		print_gateway(s, nexthop->family, &path->gateway);
		fprintf(s->out, "dev %s scope %s ", device_word(s, path->ifindex).text,
			has_neighbour || nexthop->family == AF_INET6 ? "link" : "host");
	} else {
		fputs(nexthop->kind == FIB_NEXTHOP_GROUP ? " " : "blackhole ", s->out);
	}
	if (nexthop->protocol)
		fprintf(s->out, "proto %s ", name_of(protocol_names, nexthop->protocol).text);
	fputs(path->flags & FIB_PATH_ONLINK ? "onlink \n" : "\n", s->out);
	return 0;
}

/* The rest of the command is "id N". */
static uint32_t take_id(struct script *s)
{
	const uint32_t id = accept_word(s, "id") ? take_number(s, 1, UINT32_MAX) : 0;

	if (!id || more_words(s))
		refuse_word(s, "nexthop");
	return has_complaint(s) ? 0 : id;
}

static int show_nexthop(struct script *s, uint32_t id)
{
	if (has_complaint(s))
		return -EINVAL;
	if (id && !fib_router_each_nexthop(s->router, id, exists, NULL))
		return -ENOENT;
	if (id)
		s->family = 0;
	return fib_router_each_nexthop(s->router, id, print_nexthop, s);
}

int nexthop_command(struct script *s)
{
	if (accept_word(s, "a/dd"))
		return put_nexthop(s, fib_router_add_nexthop);
	if (accept_word(s, "r/eplace"))
		return put_nexthop(s, fib_router_replace_nexthop);
	if (accept_word(s, "d/elete"))
		return fib_router_remove_nexthop(s->router, take_id(s));
	if (accept_word(s, "g/et"))
		return show_nexthop(s, take_id(s));
	if (accept_word(s, "s/how l/ist ls/t") || !more_words(s))
		return show_nexthop(s, more_words(s) ? take_id(s) : 0);
	return refuse_word(s, "nexthop");
}
