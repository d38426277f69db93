/* SPDX-License-Identifier: MIT */
/* libfib's local-address table, and one of 256 fixed buckets, as contenders. */
#include "contenders/router.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Interfaces count from 1 and next hops from 0, so "on none" becomes FIB_MISS. */
#define LOOK_UP_EACH(burst, lookup4, lookup6, table)                                               \
	do {                                                                                       \
		const struct traffic *traffic = (burst)->traffic;                                  \
		uint32_t *out = (burst)->answers;                                                  \
		size_t end = (burst)->first + (burst)->count;                                      \
                                                                                                   \
		for (size_t i = (burst)->first; traffic->v4 && i < end; i++)                       \
			*out++ = lookup4(table, traffic->v4[i]) - 1;                               \
		for (size_t i = (burst)->first; traffic->v6 && i < end; i++)                       \
			*out++ = lookup6(table, &traffic->v6[i]) - 1;                              \
	} while (0)

static bool create(struct contender *self, const struct workload *workload)
{
	struct fib_locals *locals;

	(void)workload;
	must(fib_locals_create(&locals, NULL), "cannot make an address table");
	self->state = locals;
	return true;
}

static void destroy(struct contender *self)
{
	fib_locals_destroy(self->state);
}

static int change(struct contender *self, const struct fib_change *change)
{
	if (change->op != FIB_OP_ADD)
		return -ENOTSUP;
	return fib_locals_add(self->state, &change->route.dst, change->route.nexthop + 1);
}

static double lookup(const struct contender *self, const struct burst *burst)
{
	LOOK_UP_EACH(burst, fib_locals_lookup4, fib_locals_lookup6, self->state);
	return 0;
}

static double bytes(const struct contender *self)
{
	return (double)fib_locals_memory(self->state);
}

const struct contender_ops locals_ops = {
	.calls = 1U << CALL_SINGLE,
	.create = create,
	.destroy = destroy,
	.change = change,
	.lookup = lookup,
	.bytes = bytes,
};

/* The baseline has every advantage but its design: small nodes, no read lock and a direct call. */
enum { BUCKET_BITS = 8, BUCKETS = 1 << BUCKET_BITS };

struct link {
	struct link *next;
	union fib_address address;
	uint32_t ifindex;
};

struct buckets {
	struct link *at[BUCKETS];
	size_t links;
};

static uint32_t bucket4(struct in_addr address)
{
	return address.s_addr * 0x9e3779b1 >> (32 - BUCKET_BITS);
}

static uint32_t bucket6(const struct in6_addr *address)
{
	const uint32_t *words = address->s6_addr32;

	return bucket4((struct in_addr){words[0] ^ words[1] ^ words[2] ^ words[3]});
}

__attribute__((noinline)) static uint32_t chain_lookup4(const struct buckets *buckets,
							struct in_addr address)
{
	for (const struct link *link = buckets->at[bucket4(address)]; link; link = link->next)
		if (link->address.v4.s_addr == address.s_addr)
			return link->ifindex;
	return 0;
}

__attribute__((noinline)) static uint32_t chain_lookup6(const struct buckets *buckets,
							const struct in6_addr *address)
{
	for (const struct link *link = buckets->at[bucket6(address)]; link; link = link->next)
		if (!memcmp(link->address.v6.s6_addr, address->s6_addr, sizeof(*address)))
			return link->ifindex;
	return 0;
}

static bool chain_create(struct contender *self, const struct workload *workload)
{
	(void)workload;
	self->state = cli_need(calloc(1, sizeof(struct buckets)));
	return true;
}

static void chain_destroy(struct contender *self)
{
	struct buckets *buckets = self->state;

	for (size_t i = 0; i < BUCKETS; i++) {
		for (struct link *link = buckets->at[i], *next; link; link = next) {
			next = link->next;
			free(link);
		}
	}
	free(buckets);
}

static int chain_change(struct contender *self, const struct fib_change *change)
{
	struct buckets *buckets = self->state;
	const struct fib_prefix *address = &change->route.dst;
	struct link **head = &buckets->at[address->family == AF_INET ? bucket4(address->addr.v4)
								     : bucket6(&address->addr.v6)];

	if (change->op != FIB_OP_ADD)
		return -ENOTSUP;

	struct link *link = cli_need(malloc(sizeof(*link)));

	*link = (struct link){*head, {.v6 = address->addr.v6}, change->route.nexthop + 1};
	*head = link;
	buckets->links++;
	return 0;
}

static double chain_lookup(const struct contender *self, const struct burst *burst)
{
	LOOK_UP_EACH(burst, chain_lookup4, chain_lookup6, self->state);
	return 0;
}

static double chain_bytes(const struct contender *self)
{
	const struct buckets *buckets = self->state;

	return (double)(sizeof(buckets->at) + buckets->links * sizeof(struct link));
}

const struct contender_ops fixed_buckets_ops = {
	.calls = 1U << CALL_SINGLE,
	.create = chain_create,
	.destroy = chain_destroy,
	.change = chain_change,
	.lookup = chain_lookup,
	.bytes = chain_bytes,
};
