/* SPDX-License-Identifier: MIT */
/*
 * Path MTU exceptions: a set-associative table of fixed size, made at the first report. A full
 * bucket gives up its oldest entry, and an expired entry is simply ignored, so nothing is ever
 * collected. Entries change in place. A reader checks an entry's version before and after it reads
 * the rest, and takes one that is changing hands as absent instead of waiting.
 */
#include "router/lookup/path_mtu.h"

#include "base/hash.h"
#include "router/lookup/resolve.h"

#define WAYS		 8
#define LIFETIME_SECONDS 600
#define MIN_MTU4	 552

/* The adjacency's serial, the destination, and for some routes the source. */
enum { KEY_ADJACENCY, KEY_DST, KEY_SRC = KEY_DST + 4, KEY_WORDS = KEY_SRC + 4 };

struct exception {
	uint32_t version; /* odd while the entry is in use */
	uint32_t mtu;
	uint32_t learned; /* the caller's clock, whose low bits are enough for an age */
	uint32_t ifindex;
	uint32_t key[KEY_WORDS];
};

struct exceptions {
	size_t capacity, ways, count;
	struct exception at[];
};

static size_t table_size(size_t capacity)
{
	return sizeof(struct exceptions) + capacity * sizeof(struct exception);
}

static void make_key(uint32_t key[KEY_WORDS], const struct fib_flow *flow,
		     const struct resolution *answer)
{
	memset(key, 0, KEY_WORDS * sizeof(*key));
	key[KEY_ADJACENCY] = answer->adjacency->serial;
	memcpy(&key[KEY_DST], &flow->dst, address_size(flow->family));
	if (answer->attrs->has_src && !answer->adjacency->spec.gateway.family)
		memcpy(&key[KEY_SRC], &flow->src, sizeof(flow->src));
}

static struct exception *bucket_of(const struct fib_router *router, struct exceptions *table,
				   const uint32_t key[KEY_WORDS])
{
	const uint64_t hash = hash_finish(hash_bytes(router->seed, key, KEY_WORDS * sizeof(*key)));
	return &table->at[(hash * (table->capacity / table->ways) >> 32) * table->ways];
}

static bool has_key(const struct exception *entry, const uint32_t key[KEY_WORDS])
{
	for (size_t i = 0; i < KEY_WORDS; i++)
		if (FOLLOW(entry->key[i]) != key[i])
			return false;
	return true;
}

/* Another thread's clock may be a moment ahead, which gives a small negative age. */
static bool is_current(const struct exception *entry, uint64_t now)
{
	const uint32_t age = (uint32_t)now - FOLLOW(entry->learned);
	return age + LIFETIME_SECONDS < 2 * LIFETIME_SECONDS;
}

/* The MTU that was learned for @key, or 0. */
static uint32_t learned_mtu(const struct fib_router *router, const uint32_t key[KEY_WORDS],
			    uint64_t now)
{
	struct exceptions *table = FOLLOW(router->exceptions);
	const struct exception *bucket = table ? bucket_of(router, table, key) : NULL;
	for (size_t i = 0; bucket && i < table->ways; i++) {
		const struct exception *entry = &bucket[i];
		const uint32_t version = FOLLOW(entry->version);
		if (version % 2 == 0 || !has_key(entry, key) || !is_current(entry, now))
			continue;
		const uint32_t mtu = FOLLOW(entry->mtu);
		if (version == FOLLOW(entry->version))
			return mtu;
	}
	return 0;
}

int fib_router_lookup_mtu(const struct fib_router *router, const struct fib_flow *flow,
			  uint64_t now, struct fib_decision *out)
{
	struct resolution answer;
	uint32_t key[KEY_WORDS];
	read_section_enter(router->flavor);
	fib__decide(&(struct flow_query){.router = router, .flow = flow}, &answer, out);
	if (!out->error) {
		make_key(key, flow, &answer);
		out->mtu = lower_mtu(out->mtu, learned_mtu(router, key, now));
	}
	read_section_leave(router->flavor);
	return out->error;
}

static void vacate(struct exceptions *table, struct exception *entry)
{
	if (entry->version % 2 == 0)
		return;
	PUBLISH(entry->version, entry->version + 1);
	table->count--;
}

static int open_table(struct fib_router *router)
{
	if (router->exceptions)
		return 0;
	const size_t ways = MIN(WAYS, router->opts.max_exceptions);
	const size_t capacity = router->opts.max_exceptions / ways * ways;
	struct exceptions *table = new_object(router, table_size(capacity));
	if (!table)
		return -ENOMEM;
	memset(table, 0, table_size(capacity));
	table->capacity = capacity;
	table->ways = ways;
	PUBLISH(router->exceptions, table);
	return 0;
}

/* The entry that has @key, or else a free one, or else the oldest. */
static struct exception *place_for(const struct fib_router *router, const uint32_t key[KEY_WORDS],
				   uint64_t now)
{
	struct exception *bucket = bucket_of(router, router->exceptions, key), *best = bucket;
	int64_t best_age = INT64_MIN;
	for (size_t i = 0; i < router->exceptions->ways; i++) {
		struct exception *entry = &bucket[i];
		const bool in_use = entry->version % 2;
		const int64_t age = in_use ? (int32_t)((uint32_t)now - entry->learned) : INT64_MAX;
		if (in_use && has_key(entry, key))
			return entry;
		if (age > best_age) {
			best = entry;
			best_age = age;
		}
	}
	return best;
}

static int learn(struct fib_router *router, const struct fib_flow *flow, uint32_t mtu, uint64_t now)
{
	struct resolution answer;
	struct fib_decision decision;
	uint32_t key[KEY_WORDS];
	fib__decide(&(struct flow_query){.router = router, .flow = flow}, &answer, &decision);
	if (decision.error || (flow->family == AF_INET6 && mtu < MIN_MTU6))
		return decision.error;
	make_key(key, flow, &answer);
	mtu = MAX(mtu, MIN_MTU4);
	const uint32_t known = learned_mtu(router, key, now);
	if ((decision.mtu && mtu >= decision.mtu) || (known && mtu > known))
		return 0;
	if (open_table(router))
		return -ENOMEM;
	struct exception *entry = place_for(router, key, now);
	if (!has_key(entry, key))
		vacate(router->exceptions, entry);
	for (size_t i = 0; i < KEY_WORDS; i++)
		PUBLISH(entry->key[i], key[i]);
	PUBLISH(entry->mtu, mtu);
	PUBLISH(entry->learned, (uint32_t)now);
	entry->ifindex = decision.ifindex;
	router->exceptions->count += entry->version % 2 == 0;
	PUBLISH(entry->version, entry->version | 1);
	((struct adjacency *)answer.adjacency)->has_exceptions = true;
	return 0;
}

int fib_router_learn_mtu(struct fib_router *router, const struct fib_flow *flow, uint32_t mtu,
			 uint64_t now)
{
	if (!router || !flow || !is_family(flow->family))
		return -EINVAL;
	router_lock(router);
	read_section_enter(router->flavor);
	const int error = learn(router, flow, mtu, now);
	read_section_leave(router->flavor);
	return router_unlock(router, error);
}

void fib_router_forget_mtus(struct fib_router *router)
{
	if (!router)
		return;
	struct exceptions *table = router_lock(router)->exceptions;
	PUBLISH(router->exceptions, NULL);
	if (table)
		retire_object(router, table, table_size(table->capacity));
	fib__txn_end(router, 0);
}

static void drop_of_adjacency(struct exceptions *table, struct adjacency *adjacency,
			      const struct fib_prefix *dst)
{
	adjacency->has_exceptions = false;
	for (size_t i = 0; table && i < table->capacity; i++) {
		struct exception *entry = &table->at[i];
		if (entry->key[KEY_ADJACENCY] != adjacency->serial || entry->version % 2 == 0)
			continue;
		const struct fib_prefix address = address_from(dst->family, &entry->key[KEY_DST]);
		if (prefix_holds(dst, &address))
			vacate(table, entry);
		else
			adjacency->has_exceptions = true;
	}
}

void fib__exceptions_drop_route(struct fib_router *router, const struct nexthop *nexthop,
				const struct fib_prefix *dst)
{
	for (size_t i = 0; i < nexthop->paths->count; i++) {
		struct adjacency *adjacency = nexthop->paths->at[i].adjacency;
		if (adjacency && adjacency->has_exceptions)
			drop_of_adjacency(router->exceptions, adjacency, dst);
	}
}

/* Linux lowers them to the link's MTU and raises them with it again, which comes to the same. */
void fib__exceptions_clamp(struct fib_router *router, const struct link *link)
{
	struct exceptions *table = router->exceptions;
	for (size_t i = 0; table && i < table->capacity; i++)
		if (table->at[i].ifindex == link->node.key && table->at[i].mtu >= link->mtu)
			vacate(table, &table->at[i]);
}

size_t fib__exceptions_count(const struct fib_router *router)
{
	return router->exceptions ? router->exceptions->count : 0;
}

void fib__exceptions_destroy(struct fib_router *router)
{
	if (router->exceptions)
		free_object(router, router->exceptions, table_size(router->exceptions->capacity));
}
