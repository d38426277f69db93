/* SPDX-License-Identifier: MIT */
/* Intersecting the rows of a block, and testing the candidates that are left. */
#include "router/lookup/rule_scan.h"

typedef uint64_t row_piece __attribute__((vector_size(16), aligned(8), may_alias));

/* With a constant @words, the running AND stays in registers. */
ALWAYS_INLINE void intersect(struct rule_scan *scan, size_t words)
{
	const struct rule_block *block = scan->block;
	const size_t pieces = words / PIECE_WORDS;
	row_piece all[BLOCK_WORDS / PIECE_WORDS];
#pragma GCC unroll 8
	for (size_t i = 0; i < pieces; i++)
		all[i] = ((const row_piece *)block->rows)[i];
	for (size_t c = 0; c < block->column_count; c++) {
		const struct column *column = &block->columns[c];
		const size_t row = column->rows[scan->key.bytes[column->offset]];
		const row_piece *bits =
			(const row_piece *)(block->rows + column->first_word + row * words);
#pragma GCC unroll 8
		for (size_t i = 0; i < pieces; i++)
			all[i] &= bits[i];
	}
	uint32_t pending = 0;
#pragma GCC unroll 8
	for (size_t i = 0; i < pieces; i++) {
		((row_piece *)scan->candidates)[i] = all[i];
		pending |= (uint32_t)((all[i][0] != 0) | (all[i][1] != 0) << 1) << PIECE_WORDS * i;
	}
	scan->pending = pending;
}

static uint32_t name_id_of(const struct fib_router *router, uint32_t ifindex)
{
	const struct link *link = ifindex ? link_find(router, ifindex) : NULL;
	return link ? FOLLOW(link->name_id) : 0;
}

static void enter_block(struct rule_scan *scan, const struct rule_block *block)
{
	scan->block = block;
	scan->pending = 0;
	if (!block)
		return;
	if (block->names_links && !scan->has_names) {
		struct fib_flow *flow = &scan->key.flow;
		flow->iif = name_id_of(scan->router, flow->iif ? flow->iif : FIB_LOOPBACK);
		flow->oif = name_id_of(scan->router, flow->oif);
		scan->has_names = true;
	}
	if (block->words == 2)
		intersect(scan, 2);
	else if (block->words == 4)
		intersect(scan, 4);
	else if (block->words == 8)
		intersect(scan, 8);
	else
		intersect(scan, BLOCK_WORDS);
}

void fib__scan_start(struct rule_scan *scan, const struct fib_router *router,
		     const struct rule_block *first, const struct fib_flow *flow)
{
	scan->key.flow = *flow;
	scan->router = router;
	scan->min_priority = 0;
	scan->has_names = false;
	enter_block(scan, first);
}

static bool in_range(uint32_t value, struct fib_range range)
{
	return value - range.first <= range.last - range.first;
}

static bool matches(const struct rule *rule, const union flow_key *key)
{
	if (rule->is_exact)
		return true;
	uint64_t differences = 0;
	for (size_t i = 0; i < ARRAY_SIZE(key->words); i++)
		differences |= (key->words[i] ^ rule->value.words[i]) & rule->mask.words[i];
	const bool all = !differences && in_range(key->flow.sport, rule->sports) &&
			 in_range(key->flow.dport, rule->dports) &&
			 in_range(key->flow.uid, rule->uids);
	return all != ((rule->policy.flags & FIB_POLICY_INVERT) != 0);
}

const struct rule *fib__scan_next(struct rule_scan *scan)
{
	while (scan->block) {
		if (!scan->pending) {
			enter_block(scan, FOLLOW(scan->block->next));
			continue;
		}
		const size_t word = (size_t)__builtin_ctz(scan->pending);
		const uint64_t bits = scan->candidates[word];
		const struct rule *rule =
			scan->block->rules[64 * word + (size_t)__builtin_ctzll(bits)];
		scan->candidates[word] = bits & (bits - 1);
		scan->pending &= ~((uint32_t)!scan->candidates[word] << word);
		if (rule->policy.priority >= scan->min_priority && !FOLLOW(rule->removed) &&
		    matches(rule, &scan->key))
			return rule;
	}
	return NULL;
}
