/* SPDX-License-Identifier: MIT */
/* `ip nexthop`: add, replace, del, get, show, flush and bucket. */
#include "fibctl/batch/nexthop.h"

#include <stdlib.h>
#include <string.h>

#include "fibctl/batch/device.h"
#include "fibctl/batch/encap.h"
#include "fibctl/batch/route.h"

#define MAX_WEIGHT	   256
#define DEFAULT_IDLE_TIMER 120
#define MAX_TIMER	   (UINT32_MAX / 100) /* seconds, which rtnetlink carries in hundredths */

/* What a command says of a resilient group. */
struct resilience {
	bool is_named, has_idle_timer, has_unbalanced_timer;
};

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

static int copy_object(void *copy, const struct fib_nexthop *nexthop)
{
	*(struct fib_nexthop *)copy = *nexthop;
	return 0;
}

static bool read_resilience(struct script *s, struct fib_nexthop *group, struct resilience *given)
{
	if (accept_word(s, "type")) {
		given->is_named = accept_word(s, "resilient");
		if (!given->is_named && !accept_word(s, "mpath"))
			refuse_word(s, "nexthop ... type");
	} else if (given->is_named && accept_word(s, "buckets")) {
		group->bucket_count = take_number(s, 0, FIB_MAX_BUCKETS);
	} else if (given->is_named && accept_word(s, "idle_timer")) {
		group->idle_timer = take_number(s, 0, MAX_TIMER);
		given->has_idle_timer = true;
	} else if (given->is_named && accept_word(s, "unbalanced_timer")) {
		group->unbalanced_timer = take_number(s, 0, MAX_TIMER);
		given->has_unbalanced_timer = true;
	} else {
		return false;
	}
	return true;
}

/* What a command leaves out stays as it is in the group that it replaces. */
static void complete_resilience(const struct script *s, struct fib_nexthop *group,
				const struct resilience *given)
{
	struct fib_nexthop old = {.idle_timer = DEFAULT_IDLE_TIMER};

	if (group->id)
		fib_router_each_nexthop(s->router, group->id, copy_object, &old);
	if (!group->bucket_count)
		group->bucket_count = old.bucket_count;
	if (!given->has_idle_timer)
		group->idle_timer = old.idle_timer;
	if (!given->has_unbalanced_timer)
		group->unbalanced_timer = old.unbalanced_timer;
}

typedef int apply_fn(struct fib_router *router, const struct fib_nexthop *nexthop);

static int submit(struct script *s, struct fib_nexthop *nexthop, const struct resilience *given,
		  apply_fn *apply)
{
	const struct fib_path *path = &nexthop->path;

	if (nexthop->member_count) {
		if (nexthop->kind || path->gateway.family || path->ifindex || path->encap.type)
			return -EINVAL;
		nexthop->kind = FIB_NEXTHOP_GROUP;
	}
	if (given->is_named) {
		complete_resilience(s, nexthop, given);
		if (!nexthop->member_count || !nexthop->bucket_count)
			return -EINVAL;
	}
	if (!nexthop->id && apply == fib_router_add_nexthop)
		nexthop->id = unused_id(s);
	nexthop->family = s->family ? s->family : AF_INET;
	return apply(s->router, nexthop);
}

static int put_nexthop(struct script *s, apply_fn *apply)
{
	struct fib_member members[FIB_MAX_PATHS];
	struct fib_nexthop nexthop = {.members = members};
	struct fib_path *path = &nexthop.path;
	struct resilience given = {0};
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
		else if (accept_word(s, "encap"))
			take_encap(s, path, &error);
		else if (accept_word(s, "blackhole"))
			nexthop.kind = FIB_NEXTHOP_BLACKHOLE;
		else if (accept_word(s, "unsupported"))
			nexthop.kind = FIB_NEXTHOP_UNSUPPORTED;
		else if (accept_word(s, "group"))
			nexthop.member_count = take_members(s, members);
		else if (accept_word(s, "proto/col"))
			nexthop.protocol = (uint8_t)take_named(s, protocol_names, UINT8_MAX);
		else if (!read_resilience(s, &nexthop, &given))
			refuse_word(s, "nexthop");
	}
	return has_complaint(s) || error ? error : submit(s, &nexthop, &given, apply);
}

static void print_group(const struct script *s, const struct fib_nexthop *group)
{
	for (size_t i = 0; i < group->member_count; i++) {
		fprintf(s->out, "%s%u", i ? "/" : "group ", group->members[i].id);
		if (group->members[i].weight > 1)
			fprintf(s->out, ",%u", group->members[i].weight);
	}
	fputc(' ', s->out);
	if (!group->bucket_count)
		return;
	fprintf(s->out, "type resilient buckets %u idle_timer %u unbalanced_timer %u ",
		group->bucket_count, group->idle_timer, group->unbalanced_timer);
	if (!s->prints_commands)
		fputs("unbalanced_time 0 ", s->out);
}

void print_nexthop(const struct script *s, const struct fib_nexthop *nexthop)
{
	const struct fib_path *path = &nexthop->path;
	const bool has_neighbour = path->gateway.family && !(path->flags & FIB_PATH_OWN_GATEWAY);

	fprintf(s->out, "id %u ", nexthop->id);
	if (nexthop->kind == FIB_NEXTHOP_GROUP) {
		print_group(s, nexthop);
	} else if (nexthop->kind == FIB_NEXTHOP_BLACKHOLE) {
		fputs("blackhole ", s->out);
	} else {
		if (nexthop->kind == FIB_NEXTHOP_UNSUPPORTED)
			fputs("unsupported ", s->out);
		print_encap(s, path);
		print_gateway(s, nexthop->family, &path->gateway);
		fprintf(s->out, "dev %s ", device_word(s, path->ifindex).text);
		if (!s->prints_commands)
			fprintf(s->out, "scope %s ",
				has_neighbour || nexthop->family == AF_INET6 ? "link" : "host");
	}
	if (nexthop->protocol)
		fprintf(s->out, "proto %s ", name_of(protocol_names, nexthop->protocol).text);
	fputs(path->flags & FIB_PATH_ONLINK ? "onlink \n" : "\n", s->out);
}

struct selection {
	const struct script *script;
	uint32_t id, ifindex, master, member;
	uint8_t protocol;
	bool groups_only;
	uint32_t *ids; /* that a flush will remove */
	size_t count;
};

static int read_selection(struct script *s, struct selection *selection, bool of_buckets)
{
	int error = 0;

	while (more_words(s)) {
		if (accept_word(s, "id"))
			selection->id = take_number(s, 1, UINT32_MAX);
		else if (of_buckets && accept_word(s, "nhid"))
			selection->member = take_number(s, 1, UINT32_MAX);
		else if (of_buckets)
			refuse_word(s, "nexthop bucket");
		else if (accept_word(s, "dev"))
			selection->ifindex = take_device(s, &error);
		else if (accept_word(s, "vrf master"))
			selection->master = take_device(s, &error);
		else if (accept_word(s, "proto/col"))
			selection->protocol = (uint8_t)take_named(s, protocol_names, UINT8_MAX);
		else if (accept_word(s, "groups"))
			selection->groups_only = true;
		else
			refuse_word(s, "nexthop");
	}
	if (has_complaint(s) || error || !selection->id)
		return has_complaint(s) ? -EINVAL : error;
	s->family = 0;
	return fib_router_each_nexthop(s->router, selection->id, exists, NULL) ? 0 : -ENOENT;
}

static bool is_selected(const struct selection *selection, const struct fib_nexthop *nexthop)
{
	const struct script *s = selection->script;
	const struct link_state link = link_state(s, nexthop->path.ifindex);

	return (!s->family || s->family == nexthop->family) &&
	       (!selection->ifindex || selection->ifindex == nexthop->path.ifindex) &&
	       (!selection->master || selection->master == link_master(&link)) &&
	       (!selection->protocol || selection->protocol == nexthop->protocol) &&
	       (!selection->groups_only || nexthop->kind == FIB_NEXTHOP_GROUP);
}

static int show_one(void *ctx, const struct fib_nexthop *nexthop)
{
	const struct selection *selection = ctx;

	if (is_selected(selection, nexthop))
		print_nexthop(selection->script, nexthop);
	return 0;
}

static int show_buckets(void *ctx, const struct fib_nexthop *group)
{
	const struct selection *selection = ctx;

	for (uint32_t i = 0; i < group->bucket_count; i++)
		if (!selection->member || selection->member == group->buckets[i])
			fprintf(selection->script->out, "id %u index %u idle_time 0 nhid %u \n",
				group->id, i, group->buckets[i]);
	return 0;
}

static int show(struct script *s, uint32_t id, fib_nexthop_fn *print)
{
	struct selection selection = {.script = s, .id = id};
	const int error = read_selection(s, &selection, print == show_buckets);

	return error ? error : fib_router_each_nexthop(s->router, selection.id, print, &selection);
}

static int collect(void *ctx, const struct fib_nexthop *nexthop)
{
	struct selection *selection = ctx;

	if (is_selected(selection, nexthop)) {
		selection->ids = cli_grow(selection->ids, selection->count, sizeof(nexthop->id));
		selection->ids[selection->count++] = nexthop->id;
	}
	return 0;
}

static int flush(struct script *s)
{
	struct selection selection = {.script = s};
	int error = read_selection(s, &selection, false);

	if (!error)
		error = fib_router_each_nexthop(s->router, selection.id, collect, &selection);
	/* A group may be gone by its turn, along with its last member. */
	for (size_t i = 0; i < selection.count && !error; i++)
		fib_router_remove_nexthop(s->router, selection.ids[i]);
	free(selection.ids);
	if (!error && !selection.id && selection.count)
		fprintf(s->out, "Flushed %zu nexthops\n", selection.count);
	else if (!error && !selection.id)
		fputs("Nothing to flush\n", s->out);
	return error;
}

/* The rest of the command is "id N". */
static uint32_t take_id(struct script *s)
{
	const uint32_t id = accept_word(s, "id") ? take_number(s, 1, UINT32_MAX) : 0;

	if (!id || more_words(s))
		refuse_word(s, "nexthop");
	return has_complaint(s) ? 0 : id;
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
		return show(s, take_id(s), show_one);
	if (accept_word(s, "f/lush"))
		return flush(s);
	if (accept_word(s, "b/ucket")) {
		accept_word(s, "s/how l/ist ls/t");
		return show(s, 0, show_buckets);
	}
	if (accept_word(s, "s/how l/ist ls/t") || !more_words(s))
		return show(s, 0, show_one);
	return refuse_word(s, "nexthop");
}
