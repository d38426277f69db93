/* SPDX-License-Identifier: MIT */
/* Batch lookups with scalar instructions, on the inline steps of <libfib/reader.h>. */
#ifndef FIB_FLAT_LOOKUP_PASSES_H
#define FIB_FLAT_LOOKUP_PASSES_H

#include "flat/lookup/form.h"

/* The arguments of a group_fn. */
struct request {
	const struct fib_table *table;
	const void *dst;
	uint32_t *out;
	size_t n;
	const void *src;
	const struct view *view;
};

/* Write the next hop of @code, or of a keyed node its first word, or leave it in @left. */
ALWAYS_INLINE void settle(const struct fib_index *index, const struct request *request, size_t i,
			  size_t code, bool is_ipv6, uint64_t *left)
{
	uint32_t nexthop;

	if (is_ipv6 &&
	    unlikely(code - index->first_sourced < index->first_keyed - index->first_sourced) &&
	    !fib_index_decode(index, code, request->src, &nexthop))
		*left |= UINT64_C(1) << i;
	else
		put_result(request->out, i, (uint32_t)fib_index_load(index->values, code, 4));
}

/* Answer the lookups in the set @pending that the hash of host routes has. Return: the others. */
ALWAYS_INLINE uint64_t probe_hosts(const struct fib_index *index, const struct request *request,
				   uint64_t pending, bool is_ipv6)
{
	const uint32_t *buckets[GROUP];
	uint64_t missed = 0;

	for (uint64_t set = pending; set;) {
		const unsigned int i = take_bit(&set);

		buckets[i] = fib_index_bucket(index, key_at(request->dst, i, is_ipv6));
		__builtin_prefetch(buckets[i]);
	}
	while (pending) {
		const unsigned int i = take_bit(&pending);
		const uint32_t host = fib_index_probe(buckets[i], key_at(request->dst, i, is_ipv6));

		put_result(request->out, i, host - 1);
		missed |= (uint64_t)!host << i;
	}
	return missed;
}

/*
 * Finish the lookups in the set @pending, from their @codes. They take their keyed nodes in turns,
 * so that the misses overlap.
 */
ALWAYS_INLINE void finish(const struct request request, const uint32_t *codes, uint64_t pending,
			  bool is_ipv6)
{
	const struct fib_index index = request.view->index;
	uint32_t nodes[GROUP];
	uint8_t numbers[GROUP];
	uint64_t left = 0;
	size_t count = 0;

	if (index.host_buckets)
		pending = probe_hosts(&index, &request, pending, is_ipv6);
	while (pending) {
		const unsigned int i = take_bit(&pending);

		if (codes[i] < index.first_keyed) {
			settle(&index, &request, i, codes[i], is_ipv6, &left);
			continue;
		}
		nodes[count] = (uint32_t)fib_index_load(index.values, codes[i], 4);
		__builtin_prefetch(index.values + nodes[count]);
		numbers[count++] = (uint8_t)i;
	}
	for (size_t turns; (turns = count);) {
		count = 0;
		for (size_t turn = 0; turn < turns; turn++) {
			const uint8_t i = numbers[turn];
			const size_t code = fib_index_compare(&index, nodes[turn],
							      key_at(request.dst, i, is_ipv6));

			settle(&index, &request, i, code, is_ipv6, &left);
			nodes[count] = (uint32_t)code;
			numbers[count] = i;
			count += code >= index.first_keyed;
		}
	}
	if (unlikely(left))
		request.view->ask_store(request.table, request.dst, request.src, request.out, left);
}

static NOINLINE void finish4(const struct request *request, const uint32_t *codes, uint64_t pending)
{
	finish(*request, codes, pending, false);
}

static NOINLINE void finish6(const struct request *request, const uint32_t *codes, uint64_t pending)
{
	finish(*request, codes, pending, true);
}

ALWAYS_INLINE void finish_any(const struct request request, const uint32_t *codes, uint64_t pending,
			      struct form form)
{
	if (likely(!pending))
		return;

	/* Only this copy need be in memory. */
	const struct request copy = {request.table, request.dst, request.out, 0,
				     request.src,   request.view};
	(form.is_ipv6 ? finish6 : finish4)(&copy, codes, pending);
}

/* Return: whether @code is plain. Only then is its next hop written. */
ALWAYS_INLINE bool put_plain(const struct fib_index *index, uint32_t *out, size_t i, size_t code)
{
	uint32_t nexthop;

	if (unlikely(!fib_index_plain(index, code, &nexthop)))
		return false;
	put_result(out, i, nexthop);
	return true;
}

/* The same, but keep any other code for finish(), and return its bit. */
ALWAYS_INLINE uint64_t deliver(const struct fib_index *index, uint32_t *out, uint32_t *codes,
			       size_t i, size_t code)
{
	if (put_plain(index, out, i, code))
		return 0;
	codes[i] = (uint32_t)code;
	return UINT64_C(1) << i;
}

/* Step from @entry, and fetch the slot that it leads to. */
ALWAYS_INLINE uint32_t step_ahead(const struct fib_index *index, size_t entry, uint64_t bits,
				  bool is_last)
{
	const size_t slot = fib_index_next_slot(entry, bits);

	__builtin_prefetch(is_last ? (const char *)index->narrow + slot * index->width
				   : (const char *)(index->wide + slot));
	return (uint32_t)slot;
}

/* The lookups that go on below the root. */
struct walkers {
	uint32_t slots[GROUP];
	uint64_t bits[GROUP];
	uint8_t numbers[GROUP]; /* IPv6 only: in IPv4 every lookup goes on */
};

ALWAYS_INLINE void step_all(const struct fib_index *index, struct walkers *walkers, size_t count,
			    bool is_last)
{
	for (size_t i = 0; i < count; i++)
		walkers->slots[i] =
			step_ahead(index, fib_index_load(index->wide, walkers->slots[i], 4),
				   walkers->bits[i], is_last);
}

/* A pass over the lookups for each level. A prefetch holds no place in the CPU's queues. */
ALWAYS_INLINE void find_in_passes(const struct request request, struct form form)
{
	const struct fib_index index = specialise(&request.view->index, form);
	struct walkers walkers;
	uint32_t codes[GROUP];
	uint64_t pending = 0;
	size_t count = 0;
	size_t i = 0;

	do {
		const struct fib_index_key key = key_at(request.dst, i, form.is_ipv6);
		const size_t entry = fib_index_root_entry(&index, key);

		if (form.is_ipv6 && fib_index_is_leaf(entry)) {
			pending |= deliver(&index, request.out, codes, i,
					   entry >> FIB_INDEX_SHIFT_BITS);
			continue;
		}
		if (form.is_ipv6)
			walkers.numbers[count] = (uint8_t)i;
		if (!form.is_shallow)
			walkers.bits[count] = fib_index_low_bits(key);
		walkers.slots[count++] =
			step_ahead(&index, entry, fib_index_low_bits(key), form.is_shallow);
	} while (++i < request.n);
	for (unsigned int steps = index.wide_steps; count && steps > 1; steps--)
		step_all(&index, &walkers, count, false);
	if (!form.is_shallow)
		step_all(&index, &walkers, count, true);
	for (i = 0; i < count; i++)
		pending |=
			deliver(&index, request.out, codes, form.is_ipv6 ? walkers.numbers[i] : i,
				fib_index_load(index.narrow, walkers.slots[i], form.width));
	finish_any(request, codes, pending, form);
}

ALWAYS_INLINE bool find_plain(const struct fib_index *index, const struct request *request,
			      size_t i, struct form form)
{
	return put_plain(index, request->out, i,
			 form_walk(index, address_at(request->dst, i, form.is_ipv6), form));
}

/* Each lookup in turn, in the fewest instructions. Return: false if a code is not plain. */
ALWAYS_INLINE bool find_each(const struct request request, struct form form)
{
	const struct fib_index index = specialise(&request.view->index, form);
	size_t i = request.n;

	for (; i % 4; i--)
		if (!find_plain(&index, &request, i - 1, form))
			return false;
	for (; i; i -= 4)
		if (!find_plain(&index, &request, i - 4, form) ||
		    !find_plain(&index, &request, i - 3, form) ||
		    !find_plain(&index, &request, i - 2, form) ||
		    !find_plain(&index, &request, i - 1, form))
			return false;
	return true;
}

#endif
