/* SPDX-License-Identifier: MIT */
/*
 * Batch lookups with vectors, written once and compiled for each instruction set. The includer
 * defines what lanes_x86.h needs, includes that, and then defines:
 *
 *   keys_load6()    a vector of the first halves of IPv6 addresses
 *   lanes_below()   a bit for each lane that is less than a value, both below 2^31
 */
#ifndef FIB_FLAT_LOOKUP_VECTORS_H
#define FIB_FLAT_LOOKUP_VECTORS_H

#include "flat/lookup/passes.h"

enum { VECTORS = GROUP / LANES, ADDRESSES_AHEAD = 4 * GROUP };

/* gcc would keep the loop, and the vectors in memory. clang needs no hint, and warns of one. */
#ifdef __clang__
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 4")
#endif

#define EACH_VECTOR(v, group) UNROLLED for (size_t v = 0; (v) < (group)->vectors; (v)++)

ALWAYS_INLINE lanes keys_shift(const struct keys *keys, lanes counts, struct form form)
{
	return form.is_ipv6 ? keys_shift6(keys, counts) : keys_shift4(keys, counts);
}

/*
 * A group reads its addresses all at once, which the CPU's own prefetcher does not keep up with
 * when they come from a long array. Past the end of the batch this is a guess, and harmless.
 */
ALWAYS_INLINE void prefetch_addresses(const void *addresses, size_t first, struct form form)
{
	const size_t size = form.is_ipv6 ? 16 : 4;

	for (size_t offset = 0; offset < LANES * size; offset += CACHE_LINE)
		__builtin_prefetch((const void *)((uintptr_t)addresses + first * size + offset));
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
		const lanes shifts = entries & FIB_INDEX_SHIFT_MASK;

		group->slots[v] = (keys_shift(&group->keys[v], shifts, form) +
				   (entries >> FIB_INDEX_SHIFT_BITS)) &
				  FIB_INDEX_SLOT_MASK;
		unfinished |= (uint64_t)lanes_below(shifts, FIB_INDEX_LEAF_SHIFT) << v * LANES;
	}
	return unfinished;
}

/* A bit for each lane whose slot is not below @limit. */
ALWAYS_INLINE uint64_t lanes_from(const struct group *group, uint32_t limit)
{
	uint64_t below = 0;

	EACH_VECTOR (v, group)
		below |= (uint64_t)lanes_below(group->slots[v], limit) << v * LANES;
	return first_bits(group->size) & ~below;
}

/* The slots of @group are codes. Write their next hops. */
ALWAYS_INLINE void deliver_all(const struct group *group, const struct fib_index *index,
			       uint32_t *out)
{
	EACH_VECTOR (v, group) {
		const lanes nexthops = likely(index->direct_codes)
					       ? group->slots[v] - 1
					       : lanes_gather(index->values, &group->slots[v], 4);

		memcpy(out + v * LANES, &nexthops, sizeof(nexthops));
	}
}

/* probe_hosts() for all of a group of IPv4 lookups. Return: those that the hash does not have. */
static NOINLINE uint64_t probe_hosts4(const struct fib_index *index, const void *dst, uint32_t *out,
				      size_t n)
{
	uint64_t missed = 0;

	for (size_t i = 0; i < n; i += LANES) {
		struct keys keys;
		lanes nexthops;

		keys_load4(&keys, address_at(dst, i, false));

		const lanes hashes =
			keys.low * (uint32_t)index->host_seed; /* as fib_index_bucket() */
		const lanes buckets = lanes_scale(hashes, index->host_buckets) * FIB_INDEX_BUCKET4;
		const lanes hosts = lanes_probe4(index->hosts, &buckets, keys.low);
		const lanes absent = (lanes)(hosts == 0);

		memcpy(&nexthops, out + i, sizeof(nexthops));
		nexthops = (nexthops & absent) | ((hosts - 1) & ~absent);
		memcpy(out + i, &nexthops, sizeof(nexthops));
		missed |= (uint64_t)lanes_below(~absent & 1, 1) << i;
	}
	return missed;
}

/* A whole number of vectors, at most GROUP lookups, level by level. */
ALWAYS_INLINE void find_in_vectors(const struct request request, size_t n, struct form form)
{
	const struct fib_index index = specialise(&request.view->index, form);
	const lanes root_shift = (lanes){0} + index.root_shift;
	uint32_t codes[GROUP];
	struct group group;

	group.size = n;
	group.vectors = n / LANES;
	EACH_VECTOR (v, &group) {
		(form.is_ipv6 ? keys_load6 : keys_load4)(
			&group.keys[v], address_at(request.dst, v * LANES, form.is_ipv6));
		group.slots[v] = keys_shift(&group.keys[v], root_shift, form);
		if (form.is_ipv6)
			group.keys[v].high &= UINT32_MAX >> 1; /* as fib_index_low_bits() */
		prefetch_addresses(request.dst, v * LANES + ADDRESSES_AHEAD, form);
	}

	/*
	 * If the root answers all but a few, as it does for unrouted IPv6, those go on alone. A
	 * leaf's slot is its code.
	 */
	uint64_t stragglers = descend(&group, index.root, form);
	if (!form.is_ipv6 || !index.direct_codes ||
	    (size_t)__builtin_popcountll(stragglers) > n / 8) {
		stragglers = 0;
		for (unsigned int steps = index.wide_steps; steps; steps--)
			descend(&group, index.wide, form);
		EACH_VECTOR (v, &group)
			group.slots[v] = lanes_gather(index.narrow, &group.slots[v], form.width);
	}
	deliver_all(&group, &index, request.out);

	uint64_t pending = lanes_from(&group, index.first_sourced) & ~stragglers;
	if (likely(!pending && !stragglers))
		return;
	if (!form.is_ipv6 && index.host_buckets && (size_t)__builtin_popcountll(pending) > n / 4)
		pending &= probe_hosts4(&request.view->index, request.dst, request.out, n);
	EACH_VECTOR (v, &group)
		memcpy(codes + v * LANES, &group.slots[v], sizeof(lanes));
	while (stragglers) {
		const unsigned int i = take_bit(&stragglers);

		codes[i] =
			(uint32_t)form_walk(&index, address_at(request.dst, i, form.is_ipv6), form);
		pending |= deliver(&index, request.out, codes, i, codes[i]);
	}
	finish_any(request, codes, pending, form);
}

#endif
