/* SPDX-License-Identifier: MIT */
/* Readers check lookups against the histories, and walkers check listings. */
#include <sched.h>

#include "torture/torture.h"

enum { LONGEST_BATCH = 70, LONGEST_PAGE = 64 };

static void check_history(struct reader *reader, const struct history *h, size_t first,
			  uint32_t answer, const struct fib_prefix *dst, enum lookup_call call)
{
	size_t last = h->announced;
	bool was_true = false;
	for (size_t i = first; i <= last && i < first + HISTORY; i++)
		was_true |= h->answers[i % HISTORY] == answer;
	/* A reader that slept while the history wrapped around can conclude nothing. */
	if (h->announced - first >= HISTORY - 1)
		return;
	if (!was_true)
		fault(reader->round,
		      "%s lookup of %s gave %u, not one of the %zu answers from %u to %u",
		      lookup_call_names[call], prefix_text(dst).text, answer, last - first + 1,
		      h->answers[first % HISTORY], h->answers[last % HISTORY]);
	reader->checked++;
	reader->raced += last > first;
}

static void check_unreleased(struct round *round, const uint32_t *answers, size_t n)
{
	for (size_t i = 0; i < n; i++) {
		const bool *is_released = released_flag(round, answers[i]);
		if (is_released && *is_released)
			fault(round, "next hop %u was released inside a read section", answers[i]);
	}
}

static void look_up_once(struct reader *reader)
{
	struct round *round = reader->round;
	struct rng *rng = &reader->rng;
	struct fib_prefix dst[LONGEST_BATCH], src[LONGEST_BATCH];
	const struct history *histories[LONGEST_BATCH];
	size_t firsts[LONGEST_BATCH];
	uint32_t answers[LONGEST_BATCH];
	enum lookup_call call = (enum lookup_call)rng_below(
		rng, round->opts.family == AF_INET ? CALL_FROM : LOOKUP_CALLS);
	bool is_batch = is_batch_call(call);
	size_t n = rng_between(rng, 1, is_batch ? LONGEST_BATCH : 8);
	for (size_t i = 0; i < n; i++) {
		const struct writer *w = &round->writers[rng_below(rng, round->writer_count)];
		const struct watch *x =
			&w->watches[rng_below(rng, rng_one_in(rng, 2) ? WATCHES : 2)];
		dst[i] = x->probe.dst;
		src[i] = x->probe.src;
		histories[i] = call < CALL_FROM ? &x->plain : &x->sourced;
	}

	bool holds = rng_one_in(rng, 4);
	if (holds)
		fib_read_lock(round->table);
	for (size_t i = 0; i < n; i++)
		firsts[i] = histories[i]->settled;
	lookup_by(call, round->table, dst, src, answers, n);
	for (size_t i = 0; i < n; i++)
		check_history(reader, histories[i], firsts[i], answers[i], &dst[i], call);
	if (!holds)
		return;
	if (rng_one_in(rng, 256))
		sched_yield();
	check_unreleased(round, answers, n);
	fib_read_unlock(round->table);
}

void *run_reader(void *arg)
{
	struct reader *reader = arg;
	while (!reader->round->is_over)
		look_up_once(reader);
	return NULL;
}

/* Return: the number of anchors that it listed. */
static size_t walk_once(struct reader *reader)
{
	struct fib_cursor cursor = {0};
	struct fib_route page[LONGEST_PAGE], last;
	size_t listed = 0, anchors = 0;
	for (;;) {
		size_t n = rng_between(&reader->rng, 1, LONGEST_PAGE);
		ssize_t got = fib_list(reader->round->table, &cursor, page, n);
		for (ssize_t i = 0; i < got; i++) {
			if (listed++ && route_compare(&last, &page[i]) >= 0)
				fault(reader->round, "a listing went back to %s",
				      prefix_text(&page[i].dst).text);
			last = page[i];
			anchors += last.metric == ANCHOR_METRIC;
		}
		if (got != (ssize_t)n)
			return anchors;
	}
}

void *run_walker(void *arg)
{
	struct reader *reader = arg;
	struct round *round = reader->round;
	while (!round->is_over) {
		unsigned int flushes = round->flushes;
		size_t anchors = walk_once(reader);
		if (flushes % 2 || round->flushes != flushes)
			continue;
		if (anchors != round->writer_count * ANCHORS)
			fault(round, "a listing had %zu of the routes that stay", anchors);
		const char *broken = ++reader->checked % 256 ? NULL : fib_verify(round->table);
		if (broken)
			fault(round, "%s", broken);
	}
	return NULL;
}
