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
	AMPLE_ROOT_BITS = 16,
	COMMON_LEN = KEY_BITS == 32 ? 24 : 48, /* the longest in the Internet's table */
	TOO_LONG = LEVEL_BITS + 1, /* stands for every length that only a keyed node can resolve */
	DEPTHS = TOO_LONG + 1,
	STRIDE_MASK = 31,
};

/* Every lookup reads the root, so a byte there takes more of the cache than one below. */
#define ROOT_WEIGHT 2.0F

/*
 * Time, as the bytes for each prefix that it is worth. A level takes a single lookup about 1.2 ns
 * on Zen 5, and a keyed node 3 ns. A second one takes 8 ns more, since whether it comes does not
 * predict.
 */
#define LEVEL_WORTH   32.0F
#define KEYED_WORTH   96.0F
#define SHARED_FACTOR 4

/* At this, under one prefix in a thousand of a full view is keyed. */
#define DENSE_PENALTY 2048.0F

struct choice {
	uint8_t bits[MAX_LEVELS];
};

/* The best way to resolve so many bits of a lone prefix, as if narrow slots had two bytes. */
static struct costs chain_costs[DEPTHS];

static float wide_cost(unsigned int bits)
{
	return (float)(sizeof(uint32_t) * (CENSUS_SLOTS + (UINT32_C(1) << bits)));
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
 * With no levels left, or if nothing is cheaper, it is @keyed.
 */
ALWAYS_INLINE struct costs cheapest(const struct costs *below, unsigned int max_bits,
				    unsigned int width, float keyed)
{
	struct costs slot_size = {{(float)width, 4, 4, 4, 4, 4, 4, 4}};
	const float header = sizeof(uint32_t) * CENSUS_SLOTS;
	const struct costs headers = {{0, header, header, header, header, header, header, header}};
	struct costs best;
	struct costs result;

	keyed = with_stride(keyed, 0);
	for (int k = 0; k < MAX_LEVELS; k++)
		best.with[k] = keyed;
	for (uint32_t bits = 1; bits <= max_bits && (float)(width << bits) < keyed; bits++) {
#pragma GCC unroll 1
		for (int k = 0; k < MAX_LEVELS; k++) {
			slot_size.with[k] *= 2;

			const float cost = with_stride(
				slot_size.with[k] + headers.with[k] + below[bits].with[k], bits);
			best.with[k] = cost < best.with[k] ? cost : best.with[k];
		}
	}
	result.with[0] = keyed;
	memcpy(&result.with[1], &best.with[0], sizeof(best) - sizeof(float));
	return result;
}

static void solve_chains(void)
{
	struct costs by_depth[DEPTHS] = {0};

	for (unsigned int bits = 1; bits <= LEVEL_BITS; bits++) {
		struct costs *node = &by_depth[LEVEL_BITS - bits];

		*node = cheapest(node, MIN(bits, (unsigned int)MAX_STRIDE), 2, 1e30F);
		chain_costs[bits] = *node;
	}
}

static void need_chains(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, solve_chains);
}

struct keyed_cost plan_keyed_cost(enum plan_style style, size_t prefixes)
{
	const unsigned int unused_bits = KEY_BITS == 32 ? 0 : 3; /* outside 2000::/3 */
	/* At this depth the prefixes take at most a quarter of the slots. */
	const unsigned int sparse_len = unused_bits + bit_length(prefixes) + 2;

	if (style == PLAN_DENSE)
		return (struct keyed_cost){KEYED_WORTH, DENSE_PENALTY, COMMON_LEN};
	if (style == PLAN_SPARSE)
		return (struct keyed_cost){KEYED_WORTH, LEVEL_WORTH,
					   (uint8_t)MIN(sparse_len, (unsigned int)COMMON_LEN)};
	return (struct keyed_cost){0};
}

bool plan_would_refine(struct keyed_cost cost, unsigned int start, unsigned int end,
		       unsigned int len)
{
	need_chains();
	return end < cost.common_len &&
	       chain_costs[MIN(len, cost.common_len) - start].with[1] <= cost.penalty;
}

static unsigned int length_of(const struct item *item)
{
	return MIN(item->len, (unsigned int)TOO_LONG);
}

/* The cost of a keyed node at @depth, for @count prefixes whose first @shared bits agree. */
static float keyed_cost_at(const struct keyed_cost *cost, size_t count, unsigned int depth,
			   unsigned int shared)
{
	const float bytes = cost->bytes * (float)(count > 1 ? SHARED_FACTOR * count : 1);

	if (depth >= cost->common_len)
		return bytes;
	return bytes + cost->penalty * (float)(shared < cost->common_len ? count : 1);
}

ALWAYS_INLINE void lower_to_chain(struct costs *costs, unsigned int bits, float extra)
{
	for (int k = 0; k < MAX_LEVELS; k++) {
		const float chain = chain_costs[bits].with[k];
		const float cost = with_stride(chain + extra, stride_of(chain));

		costs->with[k] = cost < costs->with[k] ? cost : costs->with[k];
	}
}

/* A lone item is resolved, or resolved to the common length and then keyed, or keyed now. */
ALWAYS_INLINE struct costs lone_costs(const struct keyed_cost *cost, unsigned int depth,
				      unsigned int len)
{
	const float keyed = with_stride(keyed_cost_at(cost, 1, depth, 0), 0);
	struct costs costs;

	for (int k = 0; k < MAX_LEVELS; k++)
		costs.with[k] = keyed;
	if (len < TOO_LONG)
		lower_to_chain(&costs, len - depth, 0);
	if (depth < cost->common_len && cost->common_len < len)
		lower_to_chain(&costs, cost->common_len - depth, cost->bytes);
	return costs;
}

static unsigned int shared_bits(const struct item *a, const struct item *b)
{
	return MIN(key_shared(a->key, b->key), (unsigned int)LEVEL_BITS);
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
		const unsigned int stop = MIN(length_of(item), shared_bits(item, item + 1) + 1);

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

		low += (key_top(items[low + half].key) << bit >> 63) ? 0 : half;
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
	const size_t zeros = first_with_bit(plan->items + first, count, bit);
	const size_t firsts[2] = {first, first + zeros};
	const size_t counts[2] = {zeros, count - zeros};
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
		reach = MIN(length_of(head), depth + MAX_STRIDE + 1);
		for (unsigned int at = depth; at < reach; at++)
			sums[at] = lone_costs(&plan->keyed_cost, at, length_of(head));
		return reach;
	}

	/* The items stay together down to where the first ends or they part. */
	const unsigned int fork = shared_bits(head, head + count - 1);
	const unsigned int stop = MIN(length_of(head), fork + 1);
	if (length_of(head) <= fork)
		reach = solve(plan, first, count, length_of(head), sums);
	else
		reach = fork < LEVEL_BITS ? solve_fork(plan, first, count, fork, sums) : TOO_LONG;
	sums[reach] = (struct costs){0};
	for (unsigned int at = stop; at-- > depth;) {
		const unsigned int max_bits =
			MIN(MIN(reach, (unsigned int)LEVEL_BITS) - at, (unsigned int)MAX_STRIDE);
		struct choice *choice = choice_of(plan, first, at);

		sums[at] = cheapest(&sums[at], max_bits, plan->width,
				    keyed_cost_at(&plan->keyed_cost, count, at, fork));
		for (int k = 0; k < MAX_LEVELS; k++)
			choice->bits[k] = stride_of(sums[at].with[k]);
	}
	return reach;
}

int plan_open(struct plan *plan, struct heap *heap)
{
	const size_t sum_arrays = bit_length(plan->count);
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

void plan_close(struct plan *plan, struct heap *heap)
{
	fib__free(heap, HEAP_INDEX, plan->scratch, plan->scratch_size);
}

void plan_solve(struct plan *plan, struct keyed_cost keyed_cost, unsigned int width)
{
	plan->keyed_cost = keyed_cost;
	plan->width = width;
	plan->reach = solve(plan, 0, plan->count, plan->depth, plan->sums);
}

unsigned int plan_bits(const struct plan *plan, size_t first, size_t count, unsigned int depth,
		       unsigned int levels)
{
	if (count == 1)
		return stride_of(
			lone_costs(&plan->keyed_cost, depth, length_of(&plan->items[first]))
				.with[levels]);
	return choice_of(plan, first, depth)->bits[levels];
}

void survey_add(struct survey *survey, const struct plan *plan)
{
	for (unsigned int depth = plan->depth; depth < plan->reach && depth <= MAX_STRIDE; depth++)
		for (int k = 0; k < MAX_LEVELS; k++)
			survey->sums[depth].with[k] += plan->sums[depth].with[k];
	survey->count += plan->count;
	for (size_t i = 0; i < plan->count; i++)
		survey->common += plan->items[i].len <= COMMON_LEN;
}

static float survey_cost(const struct survey *survey, unsigned int bits, unsigned int levels)
{
	return ROOT_WEIGHT * wide_cost(bits) + survey->sums[bits].with[levels - 1];
}

unsigned int survey_root_bits(const struct survey *survey, unsigned int levels)
{
	/* A slot for each prefix or two costs little, and turns away most unrouted addresses. */
	const unsigned int ample =
		MIN(bit_length(survey->count / 2), (unsigned int)AMPLE_ROOT_BITS);
	unsigned int best = MAX(ample, survey->min_root_bits);

	for (unsigned int bits = best + 1; bits <= MAX_STRIDE; bits++)
		if (survey_cost(survey, bits, levels) < survey_cost(survey, best, levels))
			best = bits;
	return best;
}

unsigned int survey_levels(const struct survey *survey)
{
	unsigned int best = 2;
	float least = INFINITY;

	for (unsigned int levels = 2; levels <= MAX_LEVELS; levels++) {
		const float cost = survey_cost(survey, survey_root_bits(survey, levels), levels) +
				   LEVEL_WORTH * (float)survey->count * (float)levels;

		if (cost < least) {
			best = levels;
			least = cost;
		}
	}
	return best;
}

uint64_t survey_bytes(const struct survey *survey, unsigned int levels)
{
	const unsigned int bits = survey_root_bits(survey, levels);

	return (uint64_t)(wide_cost(bits) + survey->sums[bits].with[levels - 1]);
}
