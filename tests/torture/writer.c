/* SPDX-License-Identifier: MIT */
/* A writer grows, shrinks and widens the table, and keeps the histories of its watches. */
#include <time.h>

#include "torture/torture.h"

/* A phase is cut short in time, since under ThreadSanitizer one change can take many ms. */
enum { PHASES = 6, FEWEST_STEPS = 1500, LONGEST_PHASE_MS = 200 };

int64_t now_ms(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void announce(struct history *h, uint32_t answer)
{
	size_t last = h->announced;
	if (h->answers[last % HISTORY] == answer)
		return;
	h->answers[(last + 1) % HISTORY] = answer;
	h->announced = last + 1;
}

/* The model's answers for the watches under @changed. */
static void announce_answers(struct writer *w, const struct fib_prefix *changed)
{
	for (struct watch *x = w->watches; x < w->watches + WATCHES; x++) {
		if (!prefix_covers(changed, &x->probe.dst))
			continue;
		announce(&x->plain, model_lookup(&w->rig->model, &x->probe.dst, NULL));
		announce(&x->sourced, model_lookup(&w->rig->model, &x->probe.dst, &x->probe.src));
	}
}

static void announce_offers(const struct model *m, struct history *h, const struct fib_prefix *dst,
			    const struct fib_prefix *src, bool changing_are_stale)
{
	const struct fib_route *offers[MODEL_MAX_OFFERS];
	size_t count = model_offers(m, dst, src, offers);
	const uint32_t before = h->answers[h->settled % HISTORY];
	for (size_t i = 0; i < count; i++) {
		bool stays = ((const struct model_entry *)offers[i])->stale != changing_are_stale;
		/* Before a load, a route that ranks above the answer was hidden, and it stays so.
		 */
		if (stays && !changing_are_stale && offers[i]->nexthop != before)
			continue;
		announce(h, offers[i]->nexthop);
		if (stays)
			return;
	}
	announce(h, FIB_MISS);
}

/*
 * One call that changes many routes may do so in any order, so any of them that beats the best
 * unchanging route may show. A change in what is hidden would allow more, so tables in Linux's
 * mode neither load nor sweep source routes.
 */
static void announce_passing_answers(struct writer *w, bool changing_are_stale)
{
	const struct model *m = &w->rig->model;
	for (struct watch *x = w->watches; x < w->watches + WATCHES; x++) {
		announce_offers(m, &x->plain, &x->probe.dst, NULL, changing_are_stale);
		announce_offers(m, &x->sourced, &x->probe.dst, &x->probe.src, changing_are_stale);
	}
}

static void settle(struct writer *w)
{
	for (struct watch *x = w->watches; x < w->watches + WATCHES; x++) {
		if (x->plain.settled != x->plain.announced)
			x->plain.settled = x->plain.announced;
		if (x->sourced.settled != x->sourced.announced)
			x->sourced.settled = x->sourced.announced;
	}
}

static void move_to_own_half(const struct writer *w, struct fib_prefix *p)
{
	if (w->round->writer_count == 1)
		return;
	p->len = p->len ? p->len : 1;
	if (prefix_bit(p, 0) != w->number)
		prefix_flip_bit(p, 0);
}

static void make_own(struct writer *w, struct fib_route *r)
{
	move_to_own_half(w, &r->dst);
	r->nexthop = draw_nexthop(w->rig, w->style.values);
	if (w->uses_unique && w->unique_used < UNIQUE_PER_WRITER)
		r->nexthop = FIRST_UNIQUE + w->number * UNIQUE_PER_WRITER + w->unique_used++;
}

static void change(struct writer *w, enum fib_op op, struct fib_route r)
{
	make_own(w, &r);
	struct fib_change c = {.route = r, .op = op};
	int expected = model_apply(&w->rig->model, op, &r);
	announce_answers(w, &r.dst);
	/* Only readers held up for a second on a loaded machine cause -EAGAIN. */
	do
		fib_apply(w->round->table, &c, 1);
	while (c.result == -EAGAIN);
	if (c.result != expected)
		fault(w->round, "change %d of %s gave %d", op, prefix_text(&r.dst).text, c.result);
	settle(w);
	w->changes++;
}

/* Mostly over the first few watches, which is where the readers mostly look. */
static void flap_over_a_watch(struct writer *w)
{
	struct rng *rng = &w->rig->rng;
	const struct watch *x = &w->watches[rng_below(rng, rng_one_in(rng, 4) ? WATCHES : 2)];
	struct fib_route r = {
		.dst = prefix_cut(&x->probe.dst, x->lengths[rng_below(rng, WATCH_LENGTHS)])};
	move_to_own_half(w, &r.dst);
	r.metric = rng_one_in(rng, 8);
	if (w->style.sources && w->rig->width == 128 && rng_one_in(rng, 2)) {
		r.src = prefix_cut(&x->probe.src, rng_one_in(rng, 2) ? 16 : 48);
		if (rng_one_in(rng, 4))
			prefix_flip_bit(&r.src, 15);
	}
	/* Fewer adds than removals keep few routes over the watch, so that each of them matters. */
	if (model_find(&w->rig->model, &r))
		change(w, rng_one_in(rng, 4) ? FIB_OP_REPLACE : FIB_OP_REMOVE, r);
	else if (rng_one_in(rng, 3))
		change(w, FIB_OP_ADD, r);
}

static void add_anchors(struct writer *w)
{
	for (int i = 0; i < ANCHORS; i++) {
		struct fib_route r = {.metric = ANCHOR_METRIC};
		do {
			r.dst = draw_prefix(w->rig, LAYOUT_MIXED);
			r.dst = prefix_random_in(&w->rig->rng, &r.dst, w->rig->width);
			move_to_own_half(w, &r.dst);
		} while (model_find(&w->rig->model, &r));
		change(w, FIB_OP_ADD, r);
	}
}

static void load(struct writer *w, size_t most)
{
	struct fib_route *routes = calloc(most + 1, sizeof(*routes));
	size_t n = 0;
	assert_non_null(routes);
	model_mark_stale(&w->rig->model);
	for (size_t i = 0; i < most; i++) {
		routes[n] = draw_route(w->rig, w->style);
		make_own(w, &routes[n]);
		n += model_apply(&w->rig->model, FIB_OP_ADD, &routes[n]) == 0;
	}
	announce_passing_answers(w, false);
	announce_answers(w, &w->rig->everything);
	int error = -EAGAIN;
	while (error == -EAGAIN)
		error = fib_add_bulk(w->round->table, routes, n, NULL);
	if (error)
		fault(w->round, "a load gave %d", error);
	settle(w);
	w->changes += n;
	free(routes);
}

static void sweep_or_flush(struct writer *w, bool flushes)
{
	struct model *m = &w->rig->model;
	int64_t end = now_ms() + LONGEST_PHASE_MS;
	model_mark_stale(m);
	fib_mark_stale(w->round->table);
	/* Downwards, because a refreshed route moves to the end of the model's list. */
	for (size_t i = m->count; !flushes && i-- > 0;)
		if (m->entries[i]->route.metric == ANCHOR_METRIC ||
		    (rng_one_in(&w->rig->rng, 4) && now_ms() < end))
			change(w, FIB_OP_REPLACE, m->entries[i]->route);
	announce_passing_answers(w, true);
	size_t swept = model_sweep(m);
	announce_answers(w, &w->rig->everything);
	w->round->flushes += flushes;
	if (flushes)
		fib_flush(w->round->table);
	else if (fib_sweep(w->round->table) != swept)
		fault(w->round, "a sweep did not remove %zu routes", swept);
	settle(w);
	w->changes += swept;
	if (flushes)
		add_anchors(w);
	w->round->flushes += flushes;
}

static void run_phase(struct writer *w, unsigned int phase)
{
	struct rng *rng = &w->rig->rng;
	size_t size = rng_below(rng, 1U << rng_between(rng, 3, 13));
	w->style = draw_style(w->rig);
	/* Next hops widen in the first phases, and are of any kind after that. */
	w->style.values = (enum values)(phase < 3 ? phase : rng_below(rng, VALUES_ANY));
	w->uses_unique = phase >= 3 && rng_one_in(rng, 2);

	bool can_hide = w->round->opts.sources == FIB_SOURCES_LINUX;
	if (w->round->writer_count == 1 && rng_one_in(rng, 3) &&
	    !(can_hide && w->rig->model.source_routes))
		sweep_or_flush(w, rng_one_in(rng, 2));
	if (rng_one_in(rng, 3) && !(can_hide && w->style.sources))
		load(w, size);
	int64_t end = now_ms() + LONGEST_PHASE_MS;
	for (size_t left = FEWEST_STEPS + size + w->rig->model.count; left > 0 && now_ms() < end;
	     left--) {
		struct fib_change c = draw_change(w->rig, w->style, size);
		if (c.route.metric != ANCHOR_METRIC)
			change(w, c.op, c.route);
		flap_over_a_watch(w);
	}
	if (rng_one_in(rng, 4) && fib_barrier(w->round->table) != 0)
		fault(w->round, "a barrier failed");
}

void *run_writer(void *arg)
{
	for (unsigned int phase = 0; phase < PHASES; phase++)
		run_phase(arg, phase);
	return NULL;
}

void writer_init(struct writer *w, struct round *round, unsigned int number)
{
	const struct fib_prefix any_source = prefix_of("::/0");
	struct fib_opts variant = {.family = round->opts.family, .sources = round->opts.sources};
	w->round = round;
	w->number = number;
	w->rig = rig_create(&variant, MAX_WRITERS * round->seed + number);
	struct rng *rng = &w->rig->rng;
	for (struct watch *x = w->watches; x < w->watches + WATCHES; x++) {
		struct fib_prefix near = draw_prefix(w->rig, LAYOUT_MIXED);
		x->probe.dst = prefix_random_in(rng, &near, w->rig->width);
		x->probe.src = prefix_random_in(rng, &any_source, 128);
		move_to_own_half(w, &x->probe.dst);
		/* The first length stays 0, for the default route, and the next is a host's. */
		x->lengths[1] = (uint8_t)w->rig->width;
		for (size_t i = 2; i < WATCH_LENGTHS; i++)
			x->lengths[i] = (uint8_t)rng_between(
				rng, 1, i % 2 || !near.len ? w->rig->width : near.len);
		x->plain.answers[0] = FIB_MISS;
		x->sourced.answers[0] = FIB_MISS;
	}
	add_anchors(w);
}
