/* SPDX-License-Identifier: MIT */
/* Intersecting the rows of a block, and testing the candidates that are left. */
#include "router/lookup/rule_scan.h"

typedef uint64_t row_piece __attribute__((vector_size(16), aligned(8), may_alias));

/* With a constant @words, the running AND stays in registers. */
ALWAYS_INLINE void intersect_words(struct rule_scan *scan, size_t words, bool adds)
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
		if (adds)
			all[i] |= ((row_piece *)scan->candidates)[i];
		((row_piece *)scan->candidates)[i] = all[i];
		pending |= (uint32_t)((all[i][0] != 0) | (all[i][1] != 0) << 1) << PIECE_WORDS * i;
	}
	scan->pending = pending;
}

/* Find the candidates for the key; with @adds, beside those that the scan has. */
ALWAYS_INLINE void intersect(struct rule_scan *scan, bool adds)
{
	if (scan->block->words == 2)
		intersect_words(scan, 2, adds);
	else if (scan->block->words == 4)
		intersect_words(scan, 4, adds);
	else if (scan->block->words == 8)
		intersect_words(scan, 8, adds);
	else
		intersect_words(scan, BLOCK_WORDS, adds);
}

/* A walk over the names of a link, and then over those of its VRF. */
struct name_walk {
	const struct link *link, *vrf;
	size_t next;
};

/* Return: the id of the next name that some rule has, or 0. */
ALWAYS_INLINE uint32_t next_name(struct name_walk *walk)
{
	while (walk->link || walk->vrf) {
		const struct link *link = walk->link;
		const struct altnames *others = link ? FOLLOW(link->altnames) : NULL;
		const size_t at = walk->next++;
		if (!link || at > (others ? others->count : 0)) {
			*walk = (struct name_walk){.link = walk->vrf == link ? NULL : walk->vrf};
			continue;
		}
		const struct link_name *name = at ? others->at[at - 1] : FOLLOW(link->name);
		if (FOLLOW(name->rule_refs) && FOLLOW(name->link) == link)
			return name->id;
	}
	return 0;
}

/* The key holds one name for each side. Rules seldom use more, but then each pair gets a turn. */
static void intersect_by_names(struct rule_scan *scan)
{
	struct fib_flow *key = &scan->key.flow;
	bool adds = false;
	if (!scan->has_links)
		scan->has_links = flow_links_find(scan->router, scan->flow, &scan->links);
	struct name_walk in = {scan->links.in.link, scan->links.in.vrf, 0};
	key->iif = next_name(&in);
	do {
		struct name_walk out = {scan->links.out.link, scan->links.out.vrf, 0};
		key->oif = next_name(&out);
		do {
			intersect(scan, adds);
			adds = true;
		} while ((key->oif = next_name(&out)));
	} while ((key->iif = next_name(&in)));
}

static void enter_block(struct rule_scan *scan, const struct rule_block *block)
{
	scan->block = block;
	scan->pending = 0;
	if (block && block->names_links)
		intersect_by_names(scan);
	else if (block)
		intersect(scan, false);
}

void fib__scan_start(struct rule_scan *scan, const struct fib_router *router,
		     const struct rule_block *first, const struct fib_flow *flow,
		     const struct flow_links *links)
{
	scan->key.flow = *flow;
	scan->key.flow.flags = links && links->vrf ? FIB_FLOW_VRF : 0;
	scan->router = router;
	scan->flow = flow;
	scan->min_priority = 0;
	scan->has_links = links != NULL;
	if (links)
		scan->links = *links;
	enter_block(scan, first);
}

/* The id of @name, which may be NULL, if it is a name of @side; otherwise 0. */
static uint32_t id_if_of(const struct link_name *name, const struct flow_side *side,
			 bool is_detached)
{
	const struct link *link = name ? FOLLOW(name->link) : NULL;
	if (!link || (link != side->link && link != side->vrf))
		return 0;
	return is_detached && FOLLOW(link->name) != name ? 0 : name->id;
}

static bool in_range(uint32_t value, struct fib_range range)
{
	return value - range.first <= range.last - range.first;
}

static bool matches(const struct rule *rule, struct rule_scan *scan)
{
	if (rule->is_exact)
		return true;
	union flow_key *key = &scan->key;
	const uint32_t flags = rule->policy.flags;
	key->flow.iif = id_if_of(rule->iif, &scan->links.in, flags & FIB_POLICY_IIF_DETACHED);
	key->flow.oif = id_if_of(rule->oif, &scan->links.out, flags & FIB_POLICY_OIF_DETACHED);
	uint64_t differences = 0;
	for (size_t i = 0; i < ARRAY_SIZE(key->words); i++)
		differences |= (key->words[i] ^ rule->value.words[i]) & rule->mask.words[i];
	const bool all = !differences && in_range(key->flow.sport, rule->sports) &&
			 in_range(key->flow.dport, rule->dports) &&
			 in_range(key->flow.uid, rule->uids);
	return all != ((flags & FIB_POLICY_INVERT) != 0);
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
		    matches(rule, scan))
			return rule;
	}
	return NULL;
}
