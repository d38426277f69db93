/* SPDX-License-Identifier: MIT */
/* From counts of routes and nodes to the slabs of Linux on x86-64. docs/memory.md has the sizes. */
#include <errno.h>

#include <libfib/kernel_memory.h>

#include "base/compiler.h"

enum {
	KERNEL_PAGE = 4096,
	TRIE_NODE_HEADER = 40,
	TRIE_SLOT = 8,
};

struct cache {
	const char *name;
	uint32_t object_size;
	uint32_t objects_per_slab; /* 1 if the rest of the kernel fills up its slabs */
};

struct profile {
	const char *name;
	struct cache trie_leaf, ipv4_route, fib6_node, ipv6_route;
};

/* The slabs of 4.12 spend a byte on each object, so 63 of 64 bytes fit in a page, and 83 of 48. */
static const struct profile profiles[] = {
	[FIB_KERNEL_7_3] =
		{
			.name = "7.3",
			.trie_leaf = {"ip_fib_trie", 48, 85},
			.ipv4_route = {"ip_fib_alias", 56, 73},
			.fib6_node = {"fib6_node", 128, 32},
			.ipv6_route = {"kmalloc-512", 512, 1},
		},
	[FIB_KERNEL_4_12] =
		{
			.name = "4.12",
			.trie_leaf = {"ip_fib_trie", 48, 83},
			.ipv4_route = {"ip_fib_alias", 48, 83},
			.fib6_node = {"fib6_nodes", 64, 63},
			.ipv6_route = {"ip6_dst_cache", 384, 10},
		},
};

/* For trie nodes of 1 bit, 2 bits, and so on. Wider nodes take whole pages. */
static const struct cache trie_node_caches[] = {
	{"kmalloc-64", 64, 1},	 {"kmalloc-96", 96, 1},	  {"kmalloc-128", 128, 1},
	{"kmalloc-192", 192, 1}, {"kmalloc-512", 512, 1}, {"kmalloc-1k", 1024, 1},
	{"kmalloc-2k", 2048, 1}, {"kmalloc-4k", 4096, 1},
};
static const struct cache pages = {"vmalloc", KERNEL_PAGE, 1};

_Static_assert(ARRAY_SIZE(trie_node_caches) + 3 <= FIB_MAX_SLABS, "room for every IPv4 cache");

static void add_slab(struct fib_kernel_memory *out, const struct cache *cache, const char *holds,
		     uint64_t count)
{
	if (!count)
		return;

	const uint64_t slabs = (count + cache->objects_per_slab - 1) / cache->objects_per_slab;
	uint32_t slab_size = cache->object_size * cache->objects_per_slab;
	if (cache->objects_per_slab > 1)
		slab_size = ROUND_UP(slab_size, KERNEL_PAGE);
	out->slabs[out->slab_count++] = (struct fib_slab){
		.name = cache->name,
		.holds = holds,
		.active_objects = count,
		.objects = slabs * cache->objects_per_slab,
		.object_size = cache->object_size,
		.objects_per_slab = cache->objects_per_slab,
		.bytes = slabs * slab_size,
	};
	out->total += slabs * slab_size;
}

static void add_trie(struct fib_kernel_memory *out, const struct profile *profile,
		     const struct fib_stats *stats)
{
	const struct fib_shape *trie = &stats->store;
	uint64_t page_count = 0;

	add_slab(out, &profile->ipv4_route, "routes", stats->routes);
	add_slab(out, &profile->trie_leaf, "leaves", trie->leaves);
	for (size_t bits = 1; bits <= FIB_MAX_STRIDE; bits++) {
		const uint64_t size = TRIE_NODE_HEADER + ((uint64_t)TRIE_SLOT << bits);

		if (bits <= ARRAY_SIZE(trie_node_caches))
			add_slab(out, &trie_node_caches[bits - 1], "nodes",
				 trie->nodes_of_bits[bits]);
		else
			page_count += trie->nodes_of_bits[bits] *
				      (ROUND_UP(size, KERNEL_PAGE) / KERNEL_PAGE);
	}
	add_slab(out, &pages, "nodes", page_count);
	out->triestat_bytes = trie->leaves * profile->trie_leaf.object_size +
			      stats->routes * profile->ipv4_route.object_size +
			      trie->nodes * TRIE_NODE_HEADER + trie->pointers * TRIE_SLOT;
}

static void add_fib6(struct fib_kernel_memory *out, const struct profile *profile,
		     const struct fib_stats *stats)
{
	/* The root is part of the kernel's table, and comes from no slab. */
	const uint64_t below_root = stats->store.nodes ? stats->store.nodes - 1 : 0;

	add_slab(out, &profile->ipv6_route, "routes", stats->routes);
	add_slab(out, &profile->fib6_node, "nodes", below_root + stats->source_nodes);
}

const char *fib_kernel_name(enum fib_kernel kernel)
{
	return (size_t)kernel < ARRAY_SIZE(profiles) ? profiles[kernel].name : NULL;
}

int fib_kernel_memory_of(const struct fib_stats *stats, enum fib_kernel kernel,
			 struct fib_kernel_memory *out)
{
	if (!stats || !out || !fib_kernel_name(kernel) ||
	    stats->size < offsetof(struct fib_stats, store) + sizeof(stats->store))
		return -EINVAL;

	const bool is_radix = stats->engine == FIB_ENGINE_RADIX;
	if (stats->family != (is_radix ? AF_INET6 : AF_INET))
		return -EINVAL;
	*out = (struct fib_kernel_memory){0};
	(is_radix ? add_fib6 : add_trie)(out, &profiles[kernel], stats);
	return 0;
}
