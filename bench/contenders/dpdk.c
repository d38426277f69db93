/* SPDX-License-Identifier: MIT */
/*
 * DPDK's rte_fib and rte_fib6 at their best: on huge pages, sized for the workload, with the
 * narrowest entries that hold it, and with IPv4 addresses already in host order.
 */
#include "contenders/contender.h"
#include "contenders/dpdk_heap.h"
#include "measure/memory.h"

#include <errno.h>
#include <rte_errno.h>
#include <rte_fib.h>
#include <rte_fib6.h>
#include <rte_version.h>
#include <stdlib.h>
#include <string.h>

#if RTE_VERSION >= RTE_VERSION_NUM(24, 11, 0, 0)
#define ONE_ADDRESS(address)	((const struct rte_ipv6_addr *)(address))
#define MANY_ADDRESSES(address) ((struct rte_ipv6_addr *)(address))
#else
#define ONE_ADDRESS(address)	((const uint8_t *)(address))
#define MANY_ADDRESSES(address) ((uint8_t(*)[16])(address))
#endif

/* Both tables have a root of 24 bits, and below it groups of 256 entries. */
enum { ROOT_BITS = 24, GROUP_BITS = 8, MIN_GROUPS = 64 };

/* The least number of groups is found to within one part in this many. */
enum { GROUP_PRECISION = 32 };

struct sizing {
	unsigned int entry_log2; /* of an entry's bytes */
	size_t routes, groups;
};

struct dpdk {
	struct dpdk_heap heap;
	struct rte_fib *v4;
	struct rte_fib6 *v6;
	uint32_t miss;
};

/* One bit of an entry says whether the rest is a next hop or a group. */
static uint32_t largest_entry(unsigned int entry_log2)
{
	return UINT32_MAX >> (33 - (8U << entry_log2));
}

static size_t groups_for(const struct fib_prefix *prefix)
{
	return prefix->len > ROOT_BITS ? (prefix->len - ROOT_BITS + 7U) / GROUP_BITS : 0;
}

/* The most routes at any one time, and enough groups even if no two routes shared one. */
static struct sizing worst_case(const struct workload *workload)
{
	struct sizing now = {.routes = workload->count + 1, .groups = MIN_GROUPS};

	for (size_t i = 0; i < workload->count; i++)
		now.groups += groups_for(&workload->routes[i].dst);

	struct sizing most = now;
	for (size_t i = 0; i < workload->change_count; i++) {
		const struct fib_change *change = &workload->changes[i];

		now.routes += (size_t)((change->op == FIB_OP_ADD) - (change->op == FIB_OP_REMOVE));
		most.routes = now.routes > most.routes ? now.routes : most.routes;
		most.groups += change->op == FIB_OP_ADD ? groups_for(&change->route.dst) : 0;
	}
	return most;
}

static double heap_bytes(struct sizing sizing)
{
	/* Two tree nodes a route, in a pool that pads each to at most this. */
	const double per_route = 2 * 272, slack = 8 << 20;
	double entries = (1 << ROOT_BITS) + (double)sizing.groups * (1 << GROUP_BITS);

	return entries * (1 << sizing.entry_log2) + 8.0 * (double)sizing.groups +
	       per_route * (double)sizing.routes + slack;
}

static int create_table(struct dpdk *dpdk, int family, struct sizing sizing)
{
	dpdk->miss = largest_entry(sizing.entry_log2);
	if (family == AF_INET) {
		struct rte_fib_conf conf = {
			.type = RTE_FIB_DIR24_8,
			.default_nh = dpdk->miss,
			.max_routes = (int)sizing.routes,
			.dir24_8 = {sizing.entry_log2, (uint32_t)sizing.groups},
		};

		dpdk->v4 = rte_fib_create(dpdk->heap.name, dpdk->heap.socket, &conf);
	} else {
		struct rte_fib6_conf conf = {
			.type = RTE_FIB6_TRIE,
			.default_nh = dpdk->miss,
			.max_routes = (int)sizing.routes,
			.trie = {sizing.entry_log2, (uint32_t)sizing.groups},
		};

		dpdk->v6 = rte_fib6_create(dpdk->heap.name, dpdk->heap.socket, &conf);
	}
	return dpdk->v4 || dpdk->v6 ? 0 : -(rte_errno ? rte_errno : ENOMEM);
}

static void destroy(struct contender *self)
{
	struct dpdk *dpdk = self->state;

	rte_fib_free(dpdk->v4);
	rte_fib6_free(dpdk->v6);
	dpdk_heap_close(&dpdk->heap);
	free(dpdk);
	self->state = NULL;
}

static bool create_sized(struct contender *self, struct sizing sizing)
{
	double size = heap_bytes(sizing);

	if (size > available_bytes() / 2 || size > (double)(SIZE_MAX / 2))
		return contender_decline(self, "it would take %.1f GiB", size / (1 << 30));

	struct dpdk *dpdk = cli_need(calloc(1, sizeof(*dpdk)));
	int error = dpdk_heap_open(&dpdk->heap, (size_t)size);

	if (error) {
		free(dpdk);
		return contender_decline(self, "it cannot start: %s", rte_strerror(-error));
	}
	self->state = dpdk;
	error = create_table(dpdk, self->family, sizing);
	if (error) {
		destroy(self);
		return contender_decline(self, "it cannot make a table: %s", rte_strerror(-error));
	}
	snprintf(self->remark, sizeof(self->remark), "%s, %u-byte entries", rte_version(),
		 1U << sizing.entry_log2);
	return true;
}

static int change(struct contender *self, const struct fib_change *change)
{
	const struct dpdk *dpdk = self->state;
	const struct fib_prefix *dst = &change->route.dst;
	uint32_t nexthop = change->route.nexthop;

	if (dpdk->v4 && change->op == FIB_OP_REMOVE)
		return rte_fib_delete(dpdk->v4, ntohl(dst->addr.v4.s_addr), dst->len);
	if (dpdk->v4)
		return rte_fib_add(dpdk->v4, ntohl(dst->addr.v4.s_addr), dst->len, nexthop);
	if (change->op == FIB_OP_REMOVE)
		return rte_fib6_delete(dpdk->v6, ONE_ADDRESS(&dst->addr.v6), dst->len);
	return rte_fib6_add(dpdk->v6, ONE_ADDRESS(&dst->addr.v6), dst->len, nexthop);
}

/* In IPv6 even a short route's next hop decides whether a group can be given back. */
static bool is_beside_groups(const struct fib_prefix *prefix)
{
	return prefix->family == AF_INET && !groups_for(prefix);
}

/* Whether the routes that need groups get them. */
static bool groups_suffice(struct contender *self, const struct workload *workload,
			   struct sizing sizing)
{
	bool fits = create_sized(self, sizing);

	if (!fits)
		return false;
	for (size_t i = 0; fits && i < workload->count; i++)
		fits = is_beside_groups(&workload->routes[i].dst) ||
		       !change(self, &(struct fib_change){workload->routes[i], FIB_OP_ADD, 0});
	for (size_t i = 0; fits && i < workload->change_count; i++)
		fits = is_beside_groups(&workload->changes[i].route.dst) ||
		       !change(self, &workload->changes[i]);
	destroy(self);
	return fits;
}

/*
 * Routes share groups, but rte_fib6 reserves more than it uses, by rules that differ between its
 * releases. So the least is found by trial, and kept, since most workloads get several tables.
 */
static size_t least_groups(struct contender *self, const struct workload *workload,
			   struct sizing sizing)
{
	static struct {
		uint64_t digest;
		size_t groups;
	} known[16];
	static size_t known_count;
	const size_t places = sizeof(known) / sizeof(*known);
	const uint64_t digest = workload_digest(workload);

	for (size_t i = 0; i < known_count && i < places; i++)
		if (known[i].digest == digest)
			return known[i].groups;

	size_t too_few = workload_groups(workload), enough = sizing.groups;
	/* IPv4 takes just what it uses, so the first trial is near that. */
	for (sizing.groups = too_few + too_few / GROUP_PRECISION + MIN_GROUPS;
	     enough - too_few > enough / GROUP_PRECISION + MIN_GROUPS;
	     sizing.groups = (too_few + enough) / 2)
		*(groups_suffice(self, workload, sizing) ? &enough : &too_few) = sizing.groups;
	known[known_count % places].digest = digest;
	known[known_count++ % places].groups = enough;
	return enough;
}

static bool create(struct contender *self, const struct workload *workload)
{
	struct sizing sizing = worst_case(workload);

	sizing.entry_log2 = 2;
	sizing.groups = least_groups(self, workload, sizing);
	for (sizing.entry_log2 = self->family == AF_INET ? 0 : 1; sizing.entry_log2 <= 2;
	     sizing.entry_log2++) {
		struct sizing narrow = sizing;

		narrow.groups = largest_entry(sizing.entry_log2);
		if (workload->nexthops > narrow.groups)
			continue;
		if (sizing.groups <= narrow.groups)
			return create_sized(self, sizing);
		/* The search for the least may have stopped just above what this width allows. */
		if (workload_groups(workload) <= narrow.groups &&
		    groups_suffice(self, workload, narrow))
			return create_sized(self, narrow);
	}
	return contender_decline(self, "its entries are too narrow for this table");
}

static void lookup4(struct rte_fib *fib, const struct burst *burst, size_t batch)
{
	uint32_t *dst = burst->traffic->v4_host_order + burst->first, zero = burst->zero;
	uint64_t *out = burst->answers, *end = out + burst->count;

	if (burst->call != CALL_LATENCY) {
		for (; out < end; dst += batch, out += batch)
			rte_fib_lookup_bulk(fib, dst, out, (int)batch);
		return;
	}
	for (uint64_t answer = 0; out < end; dst++, answer = *out++)
		rte_fib_lookup_bulk(fib, &dst[answer & zero], out, 1);
}

static void lookup6(struct rte_fib6 *fib, const struct burst *burst, size_t batch)
{
	struct in6_addr *dst = burst->traffic->v6 + burst->first;
	uint64_t *out = burst->answers, *end = out + burst->count, zero = burst->zero;

	if (burst->call != CALL_LATENCY) {
		for (; out < end; dst += batch, out += batch)
			rte_fib6_lookup_bulk(fib, MANY_ADDRESSES(dst), out, (int)batch);
		return;
	}
	for (uint64_t answer = 0; out < end; dst++, answer = *out++)
		rte_fib6_lookup_bulk(fib, MANY_ADDRESSES(&dst[answer & zero]), out, 1);
}

/* rte_fib has only a batch call and takes no lock, so each single lookup is a batch of one. */
static double lookup(const struct contender *self, const struct burst *burst)
{
	const struct dpdk *dpdk = self->state;
	size_t batch = burst->call == CALL_BATCH ? burst->batch : 1;

	if (dpdk->v4)
		lookup4(dpdk->v4, burst, batch);
	else
		lookup6(dpdk->v6, burst, batch);
	return 0;
}

static uint32_t answer(const struct contender *self, const void *answers, size_t index)
{
	const struct dpdk *dpdk = self->state;
	uint64_t nexthop = ((const uint64_t *)answers)[index];

	return nexthop == dpdk->miss ? FIB_MISS : (uint32_t)nexthop;
}

static double bytes(const struct contender *self)
{
	const struct dpdk *dpdk = self->state;

	return (double)dpdk_heap_used(&dpdk->heap);
}

static const struct {
	const char *name;
	enum rte_fib_lookup_type v4;
	enum rte_fib6_lookup_type v6; /* DEFAULT where IPv6 has no such variant */
} variants[] = {
	{"scalar", RTE_FIB_LOOKUP_DIR24_8_SCALAR_MACRO, RTE_FIB6_LOOKUP_TRIE_SCALAR},
	{"inline scalar", RTE_FIB_LOOKUP_DIR24_8_SCALAR_INLINE, RTE_FIB6_LOOKUP_DEFAULT},
	{"unified scalar", RTE_FIB_LOOKUP_DIR24_8_SCALAR_UNI, RTE_FIB6_LOOKUP_DEFAULT},
	{"AVX-512", RTE_FIB_LOOKUP_DIR24_8_VECTOR_AVX512, RTE_FIB6_LOOKUP_TRIE_VECTOR_AVX512},
};

static const char *select_variant(const struct contender *self, unsigned int variant)
{
	const struct dpdk *dpdk = self->state;

	if (dpdk->v6 && variants[variant].v6 == RTE_FIB6_LOOKUP_DEFAULT)
		return NULL;

	int error = dpdk->v4 ? rte_fib_select_lookup(dpdk->v4, variants[variant].v4)
			     : rte_fib6_select_lookup(dpdk->v6, variants[variant].v6);

	return error ? NULL : variants[variant].name;
}

const struct contender_ops dpdk_ops = {
	.calls = EVERY_CALL,
	.create = create,
	.destroy = destroy,
	.change = change,
	.lookup = lookup,
	.answer = answer,
	.bytes = bytes,
	.select = select_variant,
	.variants = sizeof(variants) / sizeof(*variants),
};
