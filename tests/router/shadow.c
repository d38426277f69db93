/* SPDX-License-Identifier: MIT */
/* Each thing is kept as a digest of all that the callbacks promise to report of it. */
#include "router/shadow.h"

#include <stdlib.h>
#include <string.h>

#include "support/test.h"

static uint64_t mix(uint64_t digest, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		digest = (digest ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
	return digest;
}

static uint64_t mix_words(uint64_t digest, const uint64_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		digest = ((digest ^ words[i]) * 0x9e3779b97f4a7c15) ^ (digest >> 29);
	return digest;
}

#define MIX(digest, ...)                                                                           \
	mix_words(digest, (const uint64_t[]){__VA_ARGS__},                                         \
		  ARRAY_SIZE(((const uint64_t[]){__VA_ARGS__})))

static uint64_t mix_prefix(uint64_t digest, const struct fib_prefix *prefix)
{
	return mix(MIX(digest, prefix->family, prefix->len), &prefix->addr,
		   prefix->family == AF_INET6 ? 16 : 4);
}

/* Whether it is dead follows from its link. */
static uint64_t mix_path(uint64_t digest, const struct fib_path *path)
{
	digest = MIX(digest, path->ifindex, path->weight, path->mtu, path->user, path->encap.type,
		     path->flags & ~(uint32_t)(FIB_PATH_DEAD | FIB_PATH_LINKDOWN));
	return mix(mix_prefix(digest, &path->gateway), path->encap.data, path->encap.size);
}

static uint64_t digest_route(const struct fib_rt *route)
{
	uint64_t digest = MIX(1, route->table, route->metric, route->mtu, route->flags, route->type,
			      route->tos, route->protocol, route->nexthop_id, route->expires);
	digest = mix_prefix(mix_prefix(mix_prefix(digest, &route->dst), &route->src),
			    &route->source);
	for (size_t i = 0; !route->nexthop_id && i < route->path_count; i++)
		digest = mix_path(digest, &route->paths[i]);
	return digest;
}

static uint64_t digest_nexthop(const struct fib_nexthop *object)
{
	const uint64_t digest =
		MIX(2, object->id, object->kind, object->family, object->bucket_count);
	return mix(mix_path(digest, &object->path), object->members,
		   object->member_count * sizeof(*object->members));
}

static uint64_t digest_link(const struct fib_link *link)
{
	return mix(MIX(3, link->ifindex, link->flags, link->mtu), link->name, strlen(link->name));
}

static void put(struct shadow_set *set, uint64_t digest)
{
	assert_true(set->count < SHADOW_ROOM);
	set->at[set->count++] = digest;
}

static size_t place_of(const struct shadow_set *set, uint64_t digest)
{
	size_t at = 0;
	while (at < set->count && set->at[at] != digest)
		at++;
	assert_true(at < set->count);
	return at;
}

static void take(struct shadow_set *set, uint64_t digest)
{
	const size_t at = place_of(set, digest);
	set->at[at] = set->at[--set->count];
}

/* A digest of 0 stands for nothing. */
static void change(struct shadow *shadow, uint64_t old, uint64_t now)
{
	assert_true(old || now);
	shadow->calls++;
	if (old)
		take(&shadow->things, old);
	if (now)
		put(&shadow->things, now);
}

static void route_changed(void *shadow, const struct fib_rt *old, const struct fib_rt *now)
{
	change(shadow, old ? digest_route(old) : 0, now ? digest_route(now) : 0);
}

static void nexthop_changed(void *shadow, const struct fib_nexthop *old,
			    const struct fib_nexthop *now)
{
	change(shadow, old ? digest_nexthop(old) : 0, now ? digest_nexthop(now) : 0);
}

static void link_changed(void *shadow, const struct fib_link *old, const struct fib_link *now)
{
	change(shadow, old ? digest_link(old) : 0, now ? digest_link(now) : 0);
}

static uint64_t attach(void *ctx, const struct fib_path *path, uint32_t nexthop_id)
{
	struct shadow *shadow = ctx;
	const uint64_t word = ++shadow->last_word << 32 | nexthop_id << 16 | path->ifindex;
	put(&shadow->words, word);
	return word;
}

/* A blackhole has no word. */
static void release(void *ctx, uint64_t word)
{
	struct shadow *shadow = ctx;
	if (word)
		take(&shadow->words, word);
}

struct fib_router_opts shadow_start(struct shadow *shadow, struct fib_router_opts opts)
{
	const struct fib_link loopback = {FIB_LOOPBACK, 0, 65536, "lo"};
	memset(shadow, 0, sizeof(*shadow));
	put(&shadow->things, digest_link(&loopback));
	opts.route_changed = route_changed;
	opts.nexthop_changed = nexthop_changed;
	opts.link_changed = link_changed;
	opts.attach = attach;
	opts.release = release;
	opts.changed_ctx = opts.release_ctx = shadow;
	return opts;
}

static int take_route(void *ctx, const struct fib_rt *route)
{
	struct shadow *rest = ctx;
	take(&rest->things, digest_route(route));
	for (size_t i = 0; !route->nexthop_id && i < route->path_count; i++)
		place_of(&rest->words, route->paths[i].user);
	return 0;
}

static int take_nexthop(void *rest, const struct fib_nexthop *object)
{
	take(&((struct shadow *)rest)->things, digest_nexthop(object));
	return 0;
}

static int take_link(void *rest, const struct fib_link *link)
{
	take(&((struct shadow *)rest)->things, digest_link(link));
	return 0;
}

void shadow_check(const struct shadow *shadow, const struct fib_router *router)
{
	static struct shadow rest;
	rest = *shadow;
	assert_int_equal(fib_router_each_route(router, 0, 0, take_route, &rest), 0);
	assert_int_equal(fib_router_each_nexthop(router, 0, take_nexthop, &rest), 0);
	assert_int_equal(fib_router_each_link(router, take_link, &rest), 0);
	assert_int_equal(rest.things.count, 0);
}
