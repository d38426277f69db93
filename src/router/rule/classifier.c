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
#include "router/rule/classifier.h"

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

static struct byte_test test_of(const struct rule *rule, size_t offset)
{
	const uint8_t value = rule->value.bytes[offset], mask = rule->mask.bytes[offset];
	struct byte_test test = {value, (uint8_t)(value | ~mask), mask};
	if (offset >= offsetof(struct fib_flow, uid)) {
		narrow_to_range(&test, offset, offsetof(struct fib_flow, uid), 4, rule->uids);
		narrow_to_range(&test, offset, offsetof(struct fib_flow, sport), 2, rule->sports);
		narrow_to_range(&test, offset, offsetof(struct fib_flow, dport), 2, rule->dports);
	}
	return test;
}

uint64_t fib__tested_bytes(const struct rule *rule)
{
	uint64_t bytes = 0;
	for (size_t i = 0; i < KEY_BYTES && !(rule->policy.flags & FIB_POLICY_INVERT); i++) {
		const struct byte_test test = test_of(rule, i);
		bytes |= (uint64_t)(test.low > 0 || test.high < UINT8_MAX) << i;
	}
	return bytes;
}

/* Step to the next value that @test allows. Return: false after the last. */
static bool next_value(struct byte_test test, unsigned int *value)
{
	*value = (((*value | test.mask) + 1) & ~(unsigned int)test.mask) | (test.low & test.mask);
	return *value <= test.high;
}

/* The columns of the bytes in @tested are in order of their offsets. */
static struct column *column_of(struct column *columns, uint64_t tested, size_t offset)
{
	return &columns[__builtin_popcountll(tested & (((uint64_t)1 << offset) - 1))];
}

/* Give a row to each value that a rule names. Return: the words of all rows. */
static size_t plan_columns(struct column *columns, uint64_t tested, struct rule *const *rules,
			   size_t count, size_t words)
{
	struct column *end = columns;
	for (uint64_t rest = tested; rest; rest &= rest - 1)
		*end++ = (struct column){.offset = (uint16_t)__builtin_ctzll(rest), .row_count = 1};
	for (size_t i = 0; i < count; i++) {
		for (uint64_t rest = rules[i]->tested; rest; rest &= rest - 1) {
			const size_t offset = (size_t)__builtin_ctzll(rest);
			struct column *column = column_of(columns, tested, offset);
			const struct byte_test test = test_of(rules[i], offset);
			unsigned int value = test.low;
			do {
				if (!column->rows[value])
					column->rows[value] = column->row_count++;
			} while (column->row_count <= 256 && next_value(test, &value));
		}
	}
	size_t row_words = words; /* The block's first row has every rule. */
	for (struct column *column = columns; column < end; column++) {
		column->first_word = (uint32_t)row_words;
		row_words += column->row_count * words;
	}
	return row_words;
}

/* A column's first row collects the rules that test it, and is turned around at the end. */
static void fill_rows(const struct rule_block *block, uint64_t tested)
{
	const size_t words = block->words;
	for (size_t i = 0; i < block->count; i++) {
		const uint64_t bit = (uint64_t)1 << i % 64;
		block->rows[i / 64] |= bit;
		for (uint64_t rest = block->rules[i]->tested; rest; rest &= rest - 1) {
			const size_t offset = (size_t)__builtin_ctzll(rest);
			const struct column *column = column_of(block->columns, tested, offset);
			const struct byte_test test = test_of(block->rules[i], offset);
			uint64_t *word = block->rows + column->first_word + i / 64;
			unsigned int value = test.low;
			*word |= bit;
			do
				word[column->rows[value] * words] |= bit;
			while (next_value(test, &value));
		}
	}
	for (size_t c = 0; c < block->column_count; c++) {
		uint64_t *rows = block->rows + block->columns[c].first_word;
		for (size_t word = 0; word < words; word++)
			rows[word] = ~rows[word];
		for (size_t word = words; word < block->columns[c].row_count * words; word++)
			rows[word] |= rows[word & (words - 1)];
	}
}

struct rule_block *fib__block_compile(struct fib_router *router, struct rule *const *rules,
				      size_t count)
{
	struct rule_block model = {.count = (uint32_t)count, .words = PIECE_WORDS};
	uint64_t tested = 0;
	while (64 * (size_t)model.words < count)
		model.words *= 2;
	for (size_t i = 0; i < count; i++) {
		tested |= rules[i]->tested;
		model.names_links |= rules[i]->iif || rules[i]->oif;
	}
	model.column_count = (uint32_t)__builtin_popcountll(tested);
	const size_t columns_size = model.column_count * sizeof(struct column);
	struct column *columns = new_object(router, columns_size);
	if (!columns)
		return NULL;
	const size_t rows_size =
		plan_columns(columns, tested, rules, count, model.words) * sizeof(uint64_t);
	const size_t head = sizeof(model) + count * sizeof(struct rule *) + columns_size;
	model.size = head + CACHE_LINE + rows_size;
	struct rule_block *block = new_object(router, model.size);
	if (block) {
		*block = model;
		block->rules = memcpy(block + 1, rules, count * sizeof(struct rule *));
		block->columns = memcpy(block->rules + count, columns, columns_size);
		block->rows =
			memset((void *)ROUND_UP((uintptr_t)block + head, CACHE_LINE), 0, rows_size);
		fill_rows(block, tested);
	}
	free_object(router, columns, columns_size);
	return block;
}
