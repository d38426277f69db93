/* SPDX-License-Identifier: MIT */
/*
 * Bursts whose addresses belong to different tables. Every lookup takes one step and fetches its
 * next slot before any takes another, so the misses overlap. Tables of unlike depth cost no branch.
 */
#include "table/lookup.h"

/* A lookup that is under way. */
struct lane {
	const struct fib_index *index;
	uint64_t bits;
	uint32_t slot; /* the next to read, and then the code */
	uint8_t wide_steps, number;
};

/* Step from @entry, and fetch the slot that it leads to. */
ALWAYS_INLINE void step(struct lane *lane, const struct fib_index *index, size_t entry,
			uint64_t bits, unsigned int wide_steps)
{
	const size_t slot = fib_index_next_slot(entry, bits);

	lane->slot = (uint32_t)slot;
	lane->wide_steps = (uint8_t)wide_steps;
	__builtin_prefetch(wide_steps ? (const char *)(index->wide + slot)
				      : (const char *)index->narrow + slot * index->width);
}

ALWAYS_INLINE void lookup_group(const struct fib_table *const *tables, const void *dst,
				uint32_t *out, size_t n, bool is_ipv6)
{
	struct lane lanes[GROUP];
	struct lane *waiting[GROUP];
	struct lane *end = lanes;
	size_t count = 0;

	for (size_t i = 0; i < n; i++) {
		if (unlikely(!tables[i])) {
			put_result(out, i, FIB_MISS);
			continue;
		}

		const struct fib_index *index = &table_view(tables[i], is_ipv6)->index;
		const struct fib_index_key key = key_at(dst, i, is_ipv6);
		const size_t entry = fib_index_root_entry(index, key);

		if (is_ipv6 && fib_index_is_leaf(entry) &&
		    entry >> FIB_INDEX_SHIFT_BITS < index->direct_codes) {
			put_result(out, i, (uint32_t)(entry >> FIB_INDEX_SHIFT_BITS) - 1);
			continue;
		}
		end->index = index;
		end->bits = fib_index_low_bits(key);
		end->number = (uint8_t)i;
		step(end, index, entry, fib_index_low_bits(key), index->wide_steps);
		waiting[count] = end;
		count += end++->wide_steps > 0;
	}
	for (size_t turns; (turns = count);) {
		count = 0;
		for (size_t turn = 0; turn < turns; turn++) {
			struct lane *lane = waiting[turn];
			const unsigned int wide_steps = lane->wide_steps - 1U;

			step(lane, lane->index, fib_index_load(lane->index->wide, lane->slot, 4),
			     lane->bits, wide_steps);
			waiting[count] = lane;
			count += wide_steps > 0;
		}
	}
	for (struct lane *lane = lanes; lane < end; lane++) {
		const struct fib_index *index = lane->index;
		const size_t code = fib_index_load(index->narrow, lane->slot, index->width);

		lane->slot = (uint32_t)code;
		put_result(out, lane->number, (uint32_t)code - 1);
		waiting[count] = lane;
		count += code >= index->direct_codes;
	}
	for (size_t turn = 0; turn < count; turn++) {
		const struct fib_index *index = waiting[turn]->index;

		if (waiting[turn]->slot >= index->first_keyed)
			__builtin_prefetch(index->values +
					   fib_index_load(index->values, waiting[turn]->slot, 4));
	}
	for (size_t turn = 0; turn < count; turn++) {
		const struct lane *lane = waiting[turn];
		const size_t i = lane->number;
		uint32_t nexthop;

		if (unlikely(!fib_index_finish(lane->index, lane->slot, key_at(dst, i, is_ipv6),
					       false, &nexthop)))
			nexthop = (is_ipv6 ? fib__table_search6 : fib__table_search4)(
				tables[i], address_at(dst, i, is_ipv6), NULL);
		put_result(out, i, nexthop);
	}
}

ALWAYS_INLINE void lookup_tables(const struct fib_table *const *tables, const void *dst,
				 uint32_t *out, size_t n, bool is_ipv6)
{
	size_t first = 0;

	for (; first < n && !tables[first]; first++)
		put_result(out, first, FIB_MISS);
	if (first == n)
		return;

	const struct rcu_flavor_struct *flavor = tables[first]->flavor;
	read_section_enter(flavor);
	for (; first < n; first += GROUP)
		lookup_group(tables + first, address_at(dst, first, is_ipv6), out + first,
			     MIN(n - first, (size_t)GROUP), is_ipv6);
	read_section_leave(flavor);
}

void fib_lookup4_tables(const struct fib_table *const *tables, const struct in_addr *dst,
			uint32_t *out, size_t n)
{
	lookup_tables(tables, dst, out, n, false);
}

void fib_lookup6_tables(const struct fib_table *const *tables, const struct in6_addr *dst,
			uint32_t *out, size_t n)
{
	lookup_tables(tables, dst, out, n, true);
}
