/* SPDX-License-Identifier: MIT */
/*
 * Lookups in the flat index, written once and compiled for each instruction set. The includer
 * defines:
 *
 *   BIND                  the name of its bind_fn
 *   LANES, lanes          a vector of that many uint32_t, on which C's operators work
 *   struct keys           a vector of keys, with keys_load4() and keys_load6()
 *   keys_shift4/6()       the low 32 bits of each key, shifted right by its own count
 *   lanes_gather()        a slot of an area for each lane
 *   lanes_equal()         a bit for each lane that has a value
 *   lanes_substitute()    one value in place of another
 */
#ifndef FIB_FLAT_WALK_H
#define FIB_FLAT_WALK_H

#include <endian.h>
#include <string.h>

#include "flat/view.h"

/* Enough lookups to fill the CPU's queue of cache misses at every level. */
enum { GROUP = 64, VECTORS = GROUP / LANES, ADDRESSES_AHEAD = 4 * GROUP };

/* Fewer are quicker one by one. */
enum { MIN_GROUP = ROUND_UP(8, LANES) };

/* gcc would keep the loop, and the vectors in memory. clang needs no hint, and warns of one. */
#ifdef __clang__
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 4")
#endif

#define EACH_VECTOR(v, group) UNROLLED for (size_t v = 0; (v) < (group)->vectors; (v)++)

/* What a specialisation fixes. Zero @levels means any number. */
struct form {
	bool is_ipv6;
	unsigned int width, levels;
};

ALWAYS_INLINE const void *address_at(const void *addresses, size_t i, struct form form)
{
	return (const char *)addresses + i * (form.is_ipv6 ? 16 : 4);
}

ALWAYS_INLINE uint64_t load_key(const void *address, struct form form)
{
	uint64_t half;
	uint32_t whole;

	if (form.is_ipv6) {
		memcpy(&half, address, sizeof(half));
		return be64toh(half);
	}
	memcpy(&whole, address, sizeof(whole));
	return be32toh(whole);
}

ALWAYS_INLINE uint32_t find_code(const struct view *view, uint64_t key, struct form form)
{
	uint32_t entry = load_slot(view->root, (size_t)(key >> view->root_shift), 4);

	/* Nearly all of IPv6 is unrouted, and nearly all traffic routed: this branch predicts. */
	if (form.is_ipv6 && is_leaf(entry))
		return leaf_code(entry);
	if (!form.levels) {
		const uint32_t *wide = view->wide;

		for (unsigned int level = view->levels; level > 2; level--)
			entry = load_slot(wide, next_slot(entry, key), 4);
	}
	return load_slot(view->narrow, next_slot(entry, key), form.width);
}

ALWAYS_INLINE uint32_t ask_store(const struct view *view, const void *address, struct form form)
{
	struct in_addr ipv4;

	if (form.is_ipv6)
		return view->store->lookup6(view->store, address);
	memcpy(&ipv4, address, sizeof(ipv4));
	return view->store->lookup4(view->store, ipv4);
}

/* Out of line, so that the usual case has one branch, which does not depend on the answer. */
static NOINLINE uint32_t find_again(const struct view *view, uint64_t key, const void *ipv6)
{
	if (ipv6)
		return view->finder.lookup6(&view->finder, ipv6);
	return view->finder.lookup4(&view->finder, (struct in_addr){htobe32((uint32_t)key)});
}

ALWAYS_INLINE uint32_t find_one(const struct view *view, const void *address, struct form form)
{
	const uint64_t key = load_key(address, form);
	const uint32_t epoch = FOLLOW(view->default_epoch);
	const size_t code = find_code(view, key, form);
	if (unlikely(code == CODE_ESCAPE))
		return ask_store(view, address, form);

	/* A default that is newer than the slot may never have applied to this address. */
	const uint32_t nexthop = load_slot(view->nexthops, code, 4);
	if (unlikely(FOLLOW(view->default_epoch) != epoch))
		return find_again(view, key, form.is_ipv6 ? address : NULL);
	return nexthop;
}

ALWAYS_INLINE void find_each(const struct view *view, const void *addresses, uint32_t *out,
			     size_t n, struct form form)
{
	for (size_t i = 0; i < n; i++)
		out[i] = find_one(view, address_at(addresses, i, form), form);
}

/* Hand the addresses in the bit set @escaped to the store together, so that its misses overlap. */
ALWAYS_INLINE void find_escaped(const struct view *view, const void *addresses, uint32_t *out,
				uint64_t escaped, struct form form)
{
	const size_t size = form.is_ipv6 ? 16 : 4;
	char packed[GROUP * 16];
	uint32_t nexthops[GROUP];
	size_t count = 0;

	for (uint64_t left = escaped; left;)
		memcpy(packed + size * count++, address_at(addresses, take_bit(&left), form), size);
	(form.is_ipv6 ? view->store->batch6 : view->store->batch4)(view->store, packed, nexthops,
								   count);
	count = 0;
	for (uint64_t left = escaped; left;)
		out[take_bit(&left)] = nexthops[count++];
}

ALWAYS_INLINE lanes keys_shift(const struct keys *keys, lanes counts, struct form form)
{
	/* NOLINTNEXTLINE(bugprone-branch-clone): they are one only on the portable path. */
	return form.is_ipv6 ? keys_shift6(keys, counts) : keys_shift4(keys, counts);
}

/* Where vector @v of @n addresses begins. The last overlaps the one before, so none is partial. */
ALWAYS_INLINE size_t vector_start(size_t v, size_t n)
{
	return MIN(v * LANES, n - LANES);
}

/*
 * A group reads its addresses all at once, which the CPU's own prefetcher does not keep up with
 * when they come from a long array. Past the end of the batch this is a guess, and harmless.
 */
ALWAYS_INLINE void prefetch_addresses(const void *addresses, size_t first, struct form form)
{
	const size_t size = form.is_ipv6 ? 16 : 4;

	for (size_t offset = ROUND_UP(first * size, CACHE_LINE); offset < (first + LANES) * size;
	     offset += CACHE_LINE)
		__builtin_prefetch((const void *)((uintptr_t)addresses + offset));
}

/* The lookups of a group that are under way. */
struct group {
	struct keys keys[VECTORS];
	lanes slots[VECTORS];
	size_t size, vectors;
};

/* One wide level for every lane. Return: a bit for each lookup that is not yet at a leaf. */
ALWAYS_INLINE uint64_t descend(struct group *group, const uint32_t *area, struct form form)
{
	uint64_t unfinished = 0;

	EACH_VECTOR (v, group) {
		const lanes entries = lanes_gather(area, &group->slots[v], 4);
		const lanes shifts = entries & ENTRY_SHIFT_MASK;

		group->slots[v] = (keys_shift(&group->keys[v], shifts, form) +
				   (entries >> ENTRY_SHIFT_BITS)) %
				  AREA_SLOTS;
		unfinished |= (uint64_t)(lanes_equal(shifts, LEAF_SHIFT) ^ ((1U << LANES) - 1))
			      << vector_start(v, group->size);
	}
	return unfinished;
}

/* From MIN_GROUP to GROUP lookups, level by level. */
ALWAYS_INLINE void find_group(const struct view *view, const void *addresses, uint32_t *out,
			      size_t n, struct form form)
{
	const uint32_t epoch = FOLLOW(view->default_epoch);
	const uint32_t fallback = FOLLOW(view->nexthops[CODE_DEFAULT]);
	const lanes root_shift = (lanes){0} + view->root_shift;
	const void *narrow = view->narrow;
	const bool is_direct = view->is_direct;
	struct group group;
	uint64_t escaped = 0;

	group.size = n;
	group.vectors = (n + LANES - 1) / LANES;
	EACH_VECTOR (v, &group) {
		(form.is_ipv6 ? keys_load6 : keys_load4)(
			&group.keys[v], address_at(addresses, vector_start(v, n), form));
		group.slots[v] = keys_shift(&group.keys[v], root_shift, form);
		prefetch_addresses(addresses, vector_start(v, n) + ADDRESSES_AHEAD, form);
	}

	/*
	 * If the root answers all but a few, as it does for unrouted IPv6, those go on alone. Their
	 * lanes then hold no code, so must not index the table of next hops.
	 */
	uint64_t stragglers = descend(&group, view->root, form);
	const bool is_shallow =
		!form.levels && is_direct && __builtin_popcountll(stragglers) <= (int)n / 8;
	if (!is_shallow)
		stragglers = 0;
	for (unsigned int level = view->levels; !form.levels && !is_shallow && level > 2; level--)
		descend(&group, view->wide, form);

	EACH_VECTOR (v, &group) {
		const lanes codes = is_shallow ? group.slots[v] / CELL_SLOTS
					       : lanes_gather(narrow, &group.slots[v], form.width);
		lanes nexthops;

		if (likely(is_direct)) {
			/* CODE_DEFAULT comes out as FIB_MISS, which is no route's next hop. */
			nexthops = lanes_substitute(codes - CODE_FIRST, FIB_MISS, fallback);
		} else {
			group.slots[v] = codes;
			nexthops = lanes_gather(view->nexthops, &group.slots[v], 4);
		}
		memcpy(out + vector_start(v, n), &nexthops, sizeof(nexthops));
		escaped |= (uint64_t)lanes_equal(codes, CODE_ESCAPE) << vector_start(v, n);
	}
	escaped &= ~stragglers;
	while (stragglers) {
		const size_t i = take_bit(&stragglers);

		out[i] = find_one(view, address_at(addresses, i, form), form);
	}
	/* The gathers are plain loads, which must not sink below the check. */
	__atomic_signal_fence(__ATOMIC_ACQUIRE);
	if (unlikely(FOLLOW(view->default_epoch) != epoch ||
		     FOLLOW(view->nexthops[CODE_DEFAULT]) != fallback))
		find_each(view, addresses, out, n, form);
	else if (unlikely(escaped))
		find_escaped(view, addresses, out, escaped, form);
}

ALWAYS_INLINE void find_batch(const struct view *view, const void *addresses, uint32_t *out,
			      size_t n, struct form form)
{
	size_t done = 0;

	for (; n - done >= GROUP; done += GROUP)
		find_group(view, address_at(addresses, done, form), out + done, GROUP, form);
	addresses = address_at(addresses, done, form);
	if (n - done >= MIN_GROUP)
		find_group(view, addresses, out + done, n - done, form);
	else
		find_each(view, addresses, out + done, n - done, form);
}

#define VIEW(finder) ((const struct view *)(finder))

/* Two functions, so that a few lookups do not pay for the stack frame of a group. */
#define DEFINE_BATCH(name, ...)                                                                    \
	static NOINLINE void name##_groups(const struct view *view, const void *addresses,         \
					   uint32_t *out, size_t n)                                \
	{                                                                                          \
		find_batch(view, addresses, out, n, (struct form){__VA_ARGS__});                   \
	}                                                                                          \
	static void name##_batch(const struct finder *finder, const void *addresses,               \
				 uint32_t *out, size_t n)                                          \
	{                                                                                          \
		if (n >= MIN_GROUP)                                                                \
			name##_groups(VIEW(finder), addresses, out, n);                            \
		else                                                                               \
			find_each(VIEW(finder), addresses, out, n, (struct form){__VA_ARGS__});    \
	}

#define DEFINE_IPV4(name, width, levels)                                                           \
	DEFINE_BATCH(name, false, width, levels)                                                   \
	static uint32_t name(const struct finder *finder, struct in_addr address)                  \
	{                                                                                          \
		return find_one(VIEW(finder), &address, (struct form){false, width, levels});      \
	}

#define DEFINE_IPV6(name, width)                                                                   \
	DEFINE_BATCH(name, true, width, 0)                                                         \
	static uint32_t name(const struct finder *finder, const struct in6_addr *address)          \
	{                                                                                          \
		return find_one(VIEW(finder), address, (struct form){true, width, 0});             \
	}

/* A full IPv4 view has two levels, and a lookup so short that a loop would show. */
#define DEFINE_WIDTH(width)                                                                        \
	DEFINE_IPV4(find4_shallow_##width, width, 2)                                               \
	DEFINE_IPV4(find4_##width, width, 0)                                                       \
	DEFINE_IPV6(find6_##width, width)

DEFINE_WIDTH(1)
DEFINE_WIDTH(2)
DEFINE_WIDTH(4)

#define FINDER(ipv4, ipv6)                                                                         \
	{                                                                                          \
		ipv4, ipv6, ipv4##_batch, ipv6##_batch                                             \
	}

void BIND(struct view *view, int family)
{
	static const struct finder by_width_and_depth[][2] = {
		{FINDER(find4_shallow_1, find6_1), FINDER(find4_1, find6_1)},
		{FINDER(find4_shallow_2, find6_2), FINDER(find4_2, find6_2)},
		{FINDER(find4_shallow_4, find6_4), FINDER(find4_4, find6_4)},
	};
	const struct finder *chosen = &by_width_and_depth[view->width / 2][view->levels > 2];

	/* The store's functions for the other family miss without looking at their finder. */
	view->finder = *view->store;
	if (family == AF_INET) {
		view->finder.lookup4 = chosen->lookup4;
		view->finder.batch4 = chosen->batch4;
	} else {
		view->finder.lookup6 = chosen->lookup6;
		view->finder.batch6 = chosen->batch6;
	}
}

#endif
