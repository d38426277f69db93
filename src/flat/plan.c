/* SPDX-License-Identifier: MIT */
/*
 * The programme runs over the binary trie of the items, which is never built: a range of sorted
 * items and a depth stand for a node. Its cost with k levels left is the least, over strides s, of
 * its own 2^s slots plus the costs with k-1 levels of all its descendants s bits down. So solving a
 * node yields those sums, by depth, for its ancestors to use.
 */
#include "flat/plan.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

enum {
	MAX_STRIDE = 24,
	DEPTHS = TOO_LONG + 1,
	STRIDE_MASK = 31,
};

/* Every lookup reads the root, so a byte there takes more of the cache than one below. */
#define ROOT_WEIGHT 2.0F

struct choice {
	uint8_t bits[MAX_LEVELS];
};

/* The best way to resolve so many bits of a lone prefix, as if narrow slots had two bytes. */
static struct costs chain_costs[DEPTHS];

static float wide_cost(unsigned int bits)
{
	return (float)(sizeof(uint32_t) * (WIDE_HEADER_SLOTS + (UINT32_C(1) << bits)));
}

/* A cost carries its stride in the last bits of the mantissa, so a minimum finds both at once. */
ALWAYS_INLINE float with_stride(float cost, uint32_t bits)
{
	uint32_t word;

	memcpy(&word, &cost, sizeof(word));
	word = (word & ~(uint32_t)STRIDE_MASK) | bits;
	memcpy(&cost, &word, sizeof(word));
	return cost;
}

ALWAYS_INLINE uint8_t stride_of(float cost)
{
	uint32_t word;

	memcpy(&word, &cost, sizeof(word));
	return word & STRIDE_MASK;
}

/*
 * The costs of a node whose descendants cost @below[s] at s bits down, for s up to @max_bits.
 * With no levels left, or if nothing is cheaper, it is @escape.
 */
ALWAYS_INLINE struct costs cheapest(const struct costs *below, unsigned int max_bits,
				    unsigned int width, float escape)
{
	struct costs slot_size = {{(float)width, 4, 4, 4, 4, 4, 4, 4}};
	const float header = sizeof(uint32_t) * WIDE_HEADER_SLOTS;
	const struct costs headers = {{0, header, header, header, header, header, header, header}};
	struct costs best;
	struct costs result;

	escape = with_stride(escape, 0);
	for (int k = 0; k < MAX_LEVELS; k++)
		best.with[k] = escape;
	for (uint32_t bits = 1; bits <= max_bits && (float)(width << bits) < escape; bits++) {
#pragma GCC unroll 1
		for (int k = 0; k < MAX_LEVELS; k++) {
			slot_size.with[k] *= 2;

			const float cost = with_stride(
				slot_size.with[k] + headers.with[k] + below[bits].with[k], bits);
			best.with[k] = cost < best.with[k] ? cost : best.with[k];
		}
	}
	result.with[0] = escape;
	memcpy(&result.with[1], &best.with[0], sizeof(best) - sizeof(float));
	return result;
}

static void solve_chains(void)
{
	struct costs by_depth[DEPTHS] = {0};

	for (unsigned int bits = 1; bits <= INDEX_BITS; bits++) {
		struct costs *node = &by_depth[INDEX_BITS - bits];

		*node = cheapest(node, MIN(bits, (unsigned int)MAX_STRIDE), 2, 1e30F);
		chain_costs[bits] = *node;
	}
}

static void need_chains(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, solve_chains);
}

float fib__plan_chain_cost(unsigned int bits, unsigned int levels)
{
	need_chains();
	return chain_costs[bits].with[levels];
}

static float escape_cost(const struct prices *prices, size_t count, unsigned int depth)
{
	return prices->escape * (float)(depth < prices->common_len ? 2 * count : count);
}

ALWAYS_INLINE void lower_to_chain(struct costs *costs, unsigned int bits, float extra)
{
	for (int k = 0; k < MAX_LEVELS; k++) {
		const float chain = chain_costs[bits].with[k];
		const float cost = with_stride(chain + extra, stride_of(chain));

		costs->with[k] = cost < costs->with[k] ? cost : costs->with[k];
	}
}

/* A lone item is resolved, or resolved to the common length and then escapes, or escapes now. */
ALWAYS_INLINE struct costs lone_costs(const struct prices *prices, unsigned int depth,
				      unsigned int len)
{
	const float escape = with_stride(escape_cost(prices, 1, depth), 0);
	struct costs costs;

	for (int k = 0; k < MAX_LEVELS; k++)
		costs.with[k] = escape;
	if (len < TOO_LONG)
		lower_to_chain(&costs, len - depth, 0);
	if (depth < prices->common_len && prices->common_len < len)
		lower_to_chain(&costs, prices->common_len - depth, prices->escape);
	return costs;
}

static unsigned int shared_bits(const struct item *a, const struct item *b)
{
	return a->key == b->key ? INDEX_BITS : (unsigned int)__builtin_clzll(a->key ^ b->key);
}

/* A node's choice is filed under its first item. Lone items need none. */
static struct choice *choice_of(const struct plan *plan, size_t first, unsigned int depth)
{
	return &plan->choices[(uint32_t)(plan->first_choice[first] + depth)];
}

/* Return: the number of choices. Fills in @first_choice, unless it is NULL. */
static size_t file_choices(const struct plan *plan, uint32_t *first_choice)
{
	unsigned int start = plan->depth;
	size_t total = 0;

	for (size_t i = 0; i + 1 < plan->count; i++) {
		const struct item *item = &plan->items[i];
		const unsigned int stop = MIN(item->len, shared_bits(item, item + 1) + 1);

		if (first_choice)
			first_choice[i] = (uint32_t)total - start;
		total += stop > start ? stop - start : 0;
		start = stop;
	}
	return total;
}

/* The first of @count items that has @bit set. They agree above it. */
static size_t first_with_bit(const struct item *items, size_t count, unsigned int bit)
{
	size_t low = 0;

	while (count > 1) {
		const size_t half = count / 2;

		low += (items[low + half].key << bit >> 63) ? 0 : half;
		count -= half;
	}
	return low + 1;
}

static unsigned int solve(const struct plan *plan, size_t first, size_t count, unsigned int depth,
			  struct costs *sums);

/* Solve both sides of a fork at @bit. Only the smaller needs new sums, so few are in use at once.
 */
static unsigned int solve_fork(const struct plan *plan, size_t first, size_t count,
			       unsigned int bit, struct costs *sums)
{
	const size_t sizes[2] = {first_with_bit(plan->items + first, count, bit), count};
	const size_t firsts[2] = {first, first + sizes[0]};
	const size_t counts[2] = {sizes[0], sizes[1] - sizes[0]};
	const bool larger = counts[1] > counts[0];
	struct costs *other = sums + DEPTHS;
	const unsigned int reach = solve(plan, firsts[larger], counts[larger], bit + 1, sums);
	const unsigned int other_reach =
		solve(plan, firsts[!larger], counts[!larger], bit + 1, other);

	for (unsigned int depth = bit + 1; depth < other_reach; depth++) {
		if (depth >= reach) {
			sums[depth] = other[depth];
			continue;
		}
		for (int k = 0; k < MAX_LEVELS; k++)
			sums[depth].with[k] += other[depth].with[k];
	}
	return MAX(reach, other_reach);
}

/*
 * Set @sums[d] to the cost of all nodes at depth d, from @depth on and as far as an ancestor can
 * stride. Return: the first depth that is not set.
 */
static unsigned int solve(const struct plan *plan, size_t first, size_t count, unsigned int depth,
			  struct costs *sums)
{
	if (count && plan->items[first].len == depth) {
		first++;
		count--;
	}
	if (!count)
		return depth;

	const struct item *head = &plan->items[first];
	unsigned int reach;
	if (count == 1) {
		reach = MIN(head->len, depth + MAX_STRIDE + 1);
		for (unsigned int at = depth; at < reach; at++)
			sums[at] = lone_costs(&plan->prices, at, head->len);
		return reach;
	}

	/* The items stay together down to where the first ends or they part. */
	const unsigned int fork = shared_bits(head, head + count - 1);
	const unsigned int stop = MIN(head->len, fork + 1);
	if (head->len <= fork)
		reach = solve(plan, first, count, head->len, sums);
	else
		reach = fork < INDEX_BITS ? solve_fork(plan, first, count, fork, sums) : TOO_LONG;
	sums[reach] = (struct costs){0};
	for (unsigned int at = stop; at-- > depth;) {
		const unsigned int max_bits =
			MIN(MIN(reach, (unsigned int)INDEX_BITS) - at, (unsigned int)MAX_STRIDE);
		struct choice *choice = choice_of(plan, first, at);

		sums[at] = cheapest(&sums[at], max_bits, plan->prices.width,
				    escape_cost(&plan->prices, count, at));
		for (int k = 0; k < MAX_LEVELS; k++)
			choice->bits[k] = stride_of(sums[at].with[k]);
	}
	return reach;
}

int fib__plan_open(struct plan *plan, struct heap *heap)
{
	const size_t sum_arrays = 64 - (size_t)__builtin_clzll(plan->count | 1);
	const uint64_t sums_size = sum_arrays * DEPTHS * sizeof(struct costs);
	const uint64_t firsts_size = (uint64_t)plan->count * sizeof(uint32_t);
	const uint64_t size = sums_size + firsts_size +
			      (uint64_t)file_choices(plan, NULL) * sizeof(struct choice);

	need_chains();
	plan->scratch_size = (size_t)size;
	plan->scratch =
		size < PTRDIFF_MAX ? fib__alloc(heap, HEAP_INDEX, plan->scratch_size) : NULL;
	if (!plan->scratch)
		return -ENOMEM;
	plan->sums = plan->scratch;
	plan->first_choice = (void *)(plan->sums + sum_arrays * DEPTHS);
	plan->choices = (void *)(plan->first_choice + plan->count);
	file_choices(plan, plan->first_choice);
	return 0;
}

void fib__plan_close(struct plan *plan, struct heap *heap)
{
	fib__free(heap, HEAP_INDEX, plan->scratch, plan->scratch_size);
}

void fib__plan_solve(struct plan *plan, struct prices prices)
{
	plan->prices = prices;

	const unsigned int reach = solve(plan, 0, plan->count, plan->depth, plan->sums);
	/* fib__plan_root_bits() reads as far as it can stride. */
	for (unsigned int depth = reach; !plan->depth && depth <= MAX_STRIDE; depth++)
		plan->sums[depth] = (struct costs){0};
}

unsigned int fib__plan_bits(const struct plan *plan, size_t first, size_t count, unsigned int depth,
			    unsigned int levels)
{
	if (count == 1)
		return stride_of(
			lone_costs(&plan->prices, depth, plan->items[first].len).with[levels]);
	return choice_of(plan, first, depth)->bits[levels];
}

unsigned int fib__plan_root_bits(const struct plan *plan, unsigned int levels, float *cost)
{
	unsigned int best = 1;

	*cost = INFINITY;
	for (unsigned int bits = 1; bits <= MAX_STRIDE; bits++) {
		const float total =
			ROOT_WEIGHT * wide_cost(bits) + plan->sums[bits].with[levels - 1];

		if (total < *cost) {
			*cost = total;
			best = bits;
		}
	}
	return best;
}
