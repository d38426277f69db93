/* SPDX-License-Identifier: MIT */
/* Streams of changes, of which none fails and none is a no-op. */
#include "workload/workload.h"

#include <stdlib.h>

/* Start a stream of at most @capacity changes. Return: the table's prefixes, to keep in step. */
static struct prefix_set begin(struct workload *workload, size_t capacity)
{
	free(workload->changes);
	workload->changes = cli_need(calloc(capacity + 1, sizeof(struct fib_change)));
	workload->change_count = 0;
	workload->recorded_changes = false;
	return workload_prefixes(workload, capacity);
}

static void append(struct workload *workload, enum fib_op op, const struct fib_prefix *prefix,
		   uint32_t nexthop)
{
	workload->changes[workload->change_count++] =
		(struct fib_change){.route = {.dst = *prefix, .nexthop = nexthop}, .op = op};
}

static void announce(struct workload *workload, struct prefix_set *table,
		     const struct fib_prefix *prefix)
{
	uint32_t *old = prefix_set_find(table, prefix), choices = workload->nexthops;

	if (old) {
		*old = (*old + 1 + random_below(&workload->random, choices - 1)) % choices;
		append(workload, FIB_OP_REPLACE, prefix, *old);
		return;
	}

	uint32_t nexthop = random_below(&workload->random, choices);

	prefix_set_add(table, prefix, nexthop);
	append(workload, FIB_OP_ADD, prefix, nexthop);
}

static void withdraw(struct workload *workload, struct prefix_set *table,
		     const struct fib_prefix *prefix)
{
	if (prefix_set_remove(table, prefix))
		append(workload, FIB_OP_REMOVE, prefix, 0);
}

void changes_adopt(struct workload *workload, const struct fib_change *events, size_t count)
{
	struct prefix_set table = begin(workload, count);

	for (const struct fib_change *event = events; event < events + count; event++) {
		if (event->route.dst.family != workload->family || event->route.src.len)
			continue;
		if (event->op == FIB_OP_REMOVE)
			withdraw(workload, &table, &event->route.dst);
		else
			announce(workload, &table, &event->route.dst);
	}
	workload->recorded_changes = true;
	prefix_set_free(&table);
}

static const struct fib_prefix *draw_prefix(struct workload *workload)
{
	return &workload->routes[random_below(&workload->random, workload->count)].dst;
}

/* New prefixes turn up near old ones: here among the 64 of their length around one. */
static struct fib_prefix draw_neighbour(struct workload *workload, const struct fib_prefix *old)
{
	struct fib_prefix around = prefix_shortened(old, old->len > 6 ? old->len - 6U : 0);

	return prefix_inside(&around, old->len, &workload->random);
}

void changes_invent(struct workload *workload, size_t count)
{
	struct prefix_set table = begin(workload, count);

	while (workload->change_count < count) {
		struct fib_prefix prefix = *draw_prefix(workload);
		size_t turn = workload->change_count % 3;

		/* A few tries at what the turn calls for; a tiny table may have no such prefix. */
		for (int tries = 0; tries < 8; tries++) {
			if (!prefix_set_find(&table, &prefix) == (turn == FIB_OP_ADD))
				break;
			prefix = turn == FIB_OP_ADD ? draw_neighbour(workload, &prefix)
						    : *draw_prefix(workload);
		}
		if (turn == FIB_OP_REMOVE && prefix.len && prefix_set_find(&table, &prefix))
			withdraw(workload, &table, &prefix);
		else
			announce(workload, &table, &prefix);
	}
	prefix_set_free(&table);
}

void changes_invent_short(struct workload *workload, size_t rounds)
{
	struct prefix_set table = begin(workload, rounds * SHORT_LENGTHS * 3);

	for (size_t i = 0; i < rounds * SHORT_LENGTHS; i++) {
		struct fib_prefix prefix =
			prefix_inside(draw_prefix(workload), (unsigned int)(i % SHORT_LENGTHS),
				      &workload->random);
		bool present = prefix_set_find(&table, &prefix);

		if (present)
			withdraw(workload, &table, &prefix);
		announce(workload, &table, &prefix);
		announce(workload, &table, &prefix);
		if (!present)
			withdraw(workload, &table, &prefix);
	}
	prefix_set_free(&table);
}

/* Move @prefix from @table to @workload, if it is there. */
static void take(struct workload *workload, struct prefix_set *table,
		 const struct fib_prefix *prefix)
{
	const uint32_t *nexthop = prefix_set_find(table, prefix);

	if (nexthop)
		workload_offer(workload, NULL, prefix, *nexthop);
	prefix_set_remove(table, prefix);
}

struct workload workload_updated(const struct workload *before)
{
	const struct fib_change *end = before->changes + before->change_count;
	struct prefix_set table = workload_prefixes(before, before->change_count);
	struct workload after =
		workload_new(before->family, before->count + before->change_count, "after updates");

	after.nexthops = before->nexthops;
	for (const struct fib_change *change = before->changes; change < end; change++) {
		prefix_set_remove(&table, &change->route.dst);
		if (change->op != FIB_OP_REMOVE)
			prefix_set_add(&table, &change->route.dst, change->route.nexthop);
	}
	for (size_t i = 0; i < before->count; i++)
		take(&after, &table, &before->routes[i].dst);
	for (const struct fib_change *change = before->changes; change < end; change++)
		take(&after, &table, &change->route.dst);
	prefix_set_free(&table);
	return after;
}
