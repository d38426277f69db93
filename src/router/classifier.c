/* SPDX-License-Identifier: MIT */
/*
 * The rule classifier: bit vectors (Lakshman and Stiliadis), taken a byte at a time. Each byte of
 * the flow that some rule tests is a column. A column maps the byte's value to a row, with a bit
 * for each rule that the value does not rule out. The AND of the rows leaves the candidates, in
 * order.
 *
 *   rules   0: from all   1: from 10.1.0.0/16   2: mark 7
 *   src[0]  10 -> 111, else 101     src[1]  1 -> 111, else 101     mark[0]  7 -> 111, else 110
 *
 * Prefixes and masks split into bytes exactly. Ranges and "not" do not, so each candidate is then
 * tested in full. The cost is that of the columns, whatever mix of selectors the rules have.
 */
#include "router/rules.h"

#define KEY_BYTES sizeof(union flow_key)

/* Rows are ANDed in pieces that every vector unit has. */
typedef uint64_t row_piece __attribute__((vector_size(16), aligned(8), may_alias));
#define PIECE_WORDS 2

struct column {
	uint32_t first_word; /* of its rows; the first is for values that no rule names */
	uint16_t offset;     /* of its byte in the key */
	uint16_t row_count;
	uint16_t rows[256];
};

/* The values of one byte that a rule allows: from @low to @high, those that agree under @mask. */
struct byte_test {
	uint8_t low, high, mask;
};

/* For the byte at @offset, if it is part of the integer field at @start. */
static void narrow_to_range(struct byte_test *test, size_t offset, size_t start, size_t size,
			    struct fib_range range)
{
	if (offset < start || offset >= start + size)
		return;
	const bool little = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
	const size_t shift = 8 * (little ? offset - start : start + size - 1 - offset);
	if (range.first >> shift >> 8 == range.last >> shift >> 8)
		*test = (struct byte_test){(uint8_t)(range.first >> shift),
					   (uint8_t)(range.last >> shift), 0};
}

/* Return: whether @rule rules out any value of the byte at @offset. */
ALWAYS_INLINE bool test_of(const struct rule *rule, size_t offset, struct byte_test *test)
{
	const uint8_t value = rule->value.bytes[offset], mask = rule->mask.bytes[offset];
	*test = (struct byte_test){value, (uint8_t)(value | ~mask), mask};
	if (offset >= offsetof(struct fib_flow, uid)) {
		narrow_to_range(test, offset, offsetof(struct fib_flow, uid), 4, rule->uids);
		narrow_to_range(test, offset, offsetof(struct fib_flow, sport), 2, rule->sports);
		narrow_to_range(test, offset, offsetof(struct fib_flow, dport), 2, rule->dports);
	}
	return (test->low > 0 || test->high < UINT8_MAX) &&
	       !(rule->policy.flags & FIB_POLICY_INVERT);
}

static bool allows(struct byte_test test, unsigned int value)
{
	return ((value ^ test.low) & test.mask) == 0;
}

/* Give a row to each value that a rule names. Return: whether any rule tests the byte. */
static bool plan_column(struct column *column, size_t offset, struct rule *const *rules,
			size_t count)
{
	*column = (struct column){.offset = (uint16_t)offset, .row_count = 1};
	for (size_t i = 0; i < count; i++) {
		struct byte_test test;
		if (!test_of(rules[i], offset, &test))
			continue;
		for (unsigned int value = test.low; value <= test.high; value++)
			if (allows(test, value) && !column->rows[value])
				column->rows[value] = column->row_count++;
	}
	return column->row_count > 1;
}

static void fill_column(const struct rule_block *block, const struct column *column)
{
	uint64_t *rows = block->rows + column->first_word;
	const size_t words = block->words;
	memset(rows, 0, column->row_count * words * sizeof(*rows));
	for (size_t i = 0; i < block->count; i++) {
		const uint64_t bit = (uint64_t)1 << i % 64;
		struct byte_test test;
		if (!test_of(block->rules[i], column->offset, &test)) {
			rows[i / 64] |= bit;
			continue;
		}
		for (unsigned int value = test.low; value <= test.high; value++)
			if (allows(test, value))
				rows[column->rows[value] * words + i / 64] |= bit;
	}
	for (size_t row = 1; row < column->row_count; row++)
		for (size_t word = 0; word < words; word++)
			rows[row * words + word] |= rows[word];
}

/* The bytes that some rule may test. */
static union flow_key bytes_in_use(struct rule *const *rules, size_t count)
{
	union flow_key used = {0};
	for (size_t i = 0; i < count; i++) {
		for (size_t word = 0; word < ARRAY_SIZE(used.words); word++)
			used.words[word] |= rules[i]->mask.words[word];
		if (rules[i]->policy.flags & FIB_POLICY_UIDS)
			used.flow.uid = UINT32_MAX;
		if (rules[i]->policy.sports.last)
			used.flow.sport = UINT16_MAX;
		if (rules[i]->policy.dports.last)
			used.flow.dport = UINT16_MAX;
	}
	return used;
}

struct rule_block *fib__block_compile(struct fib_router *router, struct rule *const *rules,
				      size_t count)
{
	const union flow_key used = bytes_in_use(rules, count);
	uint32_t words = PIECE_WORDS;
	while (64 * words < count)
		words *= 2;
	struct column column;
	size_t column_count = 0, row_words = words; /* The first row has every rule. */
	for (size_t offset = 0; offset < KEY_BYTES; offset++) {
		if (used.bytes[offset] && plan_column(&column, offset, rules, count)) {
			column_count++;
			row_words += (size_t)column.row_count * words;
		}
	}
	const size_t head =
		sizeof(struct rule_block) + count * sizeof(*rules) + column_count * sizeof(column);
	const size_t size = head + CACHE_LINE + row_words * sizeof(uint64_t);
	struct rule_block *block = new_object(router, size);
	if (!block)
		return NULL;
	*block = (struct rule_block){.size = size,
				     .count = (uint32_t)count,
				     .words = words,
				     .names_links = used.flow.iif || used.flow.oif,
				     .rules = (struct rule **)(block + 1)};
	block->columns = (struct column *)(block->rules + count);
	block->rows = (uint64_t *)ROUND_UP((uintptr_t)block + head, CACHE_LINE);
	memcpy(block->rules, rules, count * sizeof(*rules));
	memset(block->rows, 0, words * sizeof(uint64_t));
	for (size_t i = 0; i < count; i++)
		block->rows[i / 64] |= (uint64_t)1 << i % 64;
	row_words = words;
	for (size_t offset = 0; offset < KEY_BYTES; offset++) {
		if (!used.bytes[offset] || !plan_column(&column, offset, rules, count))
			continue;
		column.first_word = (uint32_t)row_words;
		row_words += (size_t)column.row_count * words;
		block->columns[block->column_count++] = column;
		fill_column(block, &column);
	}
	return block;
}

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
