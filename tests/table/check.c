/* SPDX-License-Identifier: MIT */
/* Comparing a rig's table with its model. */
#include "table/rig.h"

#define PROBES_PER_ROUTE    (PREFIX_EDGES + 2)
#define MOST_ROUTES_CHECKED 1000
#define LONGEST_PAGE	    100

/* Enough for the vector code and a scalar tail, so that even a few probes reach both. */
#define SHORTEST_BATCH 35

void assert_same_route(const struct fib_route *got, const struct fib_route *expected)
{
	if (route_compare(got, expected) == 0 && got->nexthop == expected->nexthop &&
	    got->dst.family == expected->dst.family &&
	    (!got->src.len || got->src.family == AF_INET6))
		return;
	fail_msg("got %s from %s metric %u = %u, expected %s from %s metric %u = %u",
		 prefix_text(&got->dst).text, prefix_text(&got->src).text, got->metric,
		 got->nexthop, prefix_text(&expected->dst).text, prefix_text(&expected->src).text,
		 expected->metric, expected->nexthop);
}

static void check_call(struct rig *rig, enum lookup_call call, const struct probe *probes,
		       const uint32_t *expected, size_t n)
{
	struct fib_prefix dst[LOOKUP_MAX], src[LOOKUP_MAX];
	uint32_t got[LOOKUP_MAX];
	size_t count = is_batch_call(call) && n < SHORTEST_BATCH ? SHORTEST_BATCH : n;
	for (size_t i = 0; i < count; i++) {
		dst[i] = probes[i % n].dst;
		src[i] = probes[i % n].src;
	}
	lookup_by(call, rig->table, dst, src, got, count);
	for (size_t i = 0; i < count; i++)
		if (got[i] != expected[i % n])
			fail_msg(
				"%s lookup %zu of %zu, to %s from %s, among %zu routes: %u, not %u",
				lookup_call_names[call], i, count, prefix_text(&dst[i]).text,
				call < CALL_FROM ? "nowhere" : prefix_text(&src[i]).text,
				rig->model.count, got[i], expected[i % n]);
}

void check_probes(struct rig *rig, const struct probe *probes, size_t n)
{
	uint32_t plain[LOOKUP_MAX], sourced[LOOKUP_MAX];
	assert_true(n > 0 && n <= LOOKUP_MAX);
	for (size_t i = 0; i < n; i++) {
		plain[i] = model_lookup(&rig->model, &probes[i].dst, NULL);
		sourced[i] = rig->model.source_routes
				     ? model_lookup(&rig->model, &probes[i].dst, &probes[i].src)
				     : plain[i];
	}
	enum lookup_call end = rig->opts.family == AF_INET ? CALL_FROM : LOOKUP_CALLS;
	for (enum lookup_call call = 0; call < end; call++)
		check_call(rig, call, probes, call < CALL_FROM ? plain : sourced, n);
}

/* The edges, an address inside, and one that a single bit puts outside, as path compression could
 * miss. */
static void addresses_around(struct rng *rng, const struct fib_prefix *p,
			     struct fib_prefix out[PROBES_PER_ROUTE])
{
	prefix_edges(p, out);
	out[PREFIX_EDGES] = prefix_random_in(rng, p, family_width(p->family));
	out[PREFIX_EDGES + 1] = out[PREFIX_EDGES];
	prefix_flip_bit(&out[PREFIX_EDGES + 1], rng_below(rng, p->len));
}

static void probes_around(struct rig *rig, const struct fib_route *r,
			  struct probe out[PROBES_PER_ROUTE])
{
	struct fib_prefix dst[PROBES_PER_ROUTE], src[PROBES_PER_ROUTE];
	struct fib_prefix source = r->src;
	if (!source.len && rig->model.source_routes)
		source = rig_any_route(rig).src;
	source.family = AF_INET6;
	addresses_around(&rig->rng, &r->dst, dst);
	addresses_around(&rig->rng, &source, src);
	for (size_t i = 0; i < PROBES_PER_ROUTE; i++)
		out[i] = (struct probe){dst[i], src[rng_below(&rig->rng, PROBES_PER_ROUTE)]};
}

void check_around(struct rig *rig, const struct fib_route *r)
{
	struct probe probes[PROBES_PER_ROUTE];
	probes_around(rig, r, probes);
	check_probes(rig, probes, PROBES_PER_ROUTE);

	const struct fib_route *expected = model_find(&rig->model, r);
	struct fib_route found = *r;
	found.nexthop = FIB_MISS;
	assert_int_equal(fib_exact(rig->table, &found), expected ? 0 : -ENOENT);
	if (expected)
		assert_same_route(&found, expected);
}

void check_answer(struct rig *rig, const char *text, uint32_t nexthop)
{
	struct fib_route r = route_of(text, 0);
	assert_int_equal(model_lookup(&rig->model, &r.dst, &r.src), nexthop);
	r.src.len = 128;
	check_probes(rig, &(struct probe){r.dst, r.src}, 1);
}

struct offers {
	struct fib_route routes[MODEL_MAX_OFFERS];
	size_t count, wanted;
};

static bool accept_wanted(void *ctx, const struct fib_route *route)
{
	struct offers *offers = ctx;
	if (offers->count == MODEL_MAX_OFFERS)
		return true;
	offers->routes[offers->count] = *route;
	return offers->count++ == offers->wanted;
}

void check_match(struct rig *rig, const struct fib_prefix *dst, const struct fib_prefix *src)
{
	const struct fib_route *expected[MODEL_MAX_OFFERS];
	size_t count = model_offers(&rig->model, dst, src, expected);
	struct fib_route got;
	assert_int_equal(fib_match(rig->table, dst, src, &got), count ? 0 : -ENOENT);
	if (count)
		assert_same_route(&got, expected[0]);

	struct offers offers;
	offers.count = 0;
	offers.wanted = rng_below(&rig->rng, 2 * (uint32_t)count + 1);
	bool is_found = offers.wanted < count;
	assert_int_equal(fib_match_if(rig->table, dst, src, accept_wanted, &offers, &got),
			 is_found ? 0 : -ENOENT);
	for (size_t i = 0; i < offers.count && i < count; i++)
		assert_same_route(&offers.routes[i], expected[i]);
	assert_int_equal(offers.count, is_found ? offers.wanted + 1 : count);
	if (is_found)
		assert_same_route(&got, expected[offers.wanted]);
}

size_t check_list(struct rig *rig, struct fib_cursor cursor)
{
	size_t count, done = 0;
	struct fib_route *expected = model_list(&rig->model, &cursor, &count);
	struct fib_route page[LONGEST_PAGE];
	for (bool is_over = false; !is_over;) {
		size_t n = rng_between(&rig->rng, 1, rng_one_in(&rig->rng, 2) ? 3 : LONGEST_PAGE);
		ssize_t got = fib_list(rig->table, &cursor, page, n);
		for (ssize_t i = 0; i < got && done + (size_t)i < count; i++)
			assert_same_route(&page[i], &expected[done + (size_t)i]);
		is_over = count - done < n;
		assert_int_equal(got, is_over ? count - done : n);
		done += (size_t)got;
	}
	assert_int_equal(fib_list(rig->table, &cursor, page, 1), 0);
	free(expected);
	return count;
}

void check_invariants(const struct fib_table *t)
{
	const char *broken = fib_verify(t);
	if (broken)
		fail_msg("among %zu routes: %s", fib_count(t), broken);
}

static void check_counts(const struct rig *rig)
{
	struct fib_stats stats = {.size = sizeof(stats)};
	assert_int_equal(fib_read_stats(rig->table, &stats), 0);
	assert_int_equal(fib_count(rig->table), rig->model.count);
	assert_int_equal(stats.routes, rig->model.count);
	assert_int_equal(stats.source_routes, rig->model.source_routes);
	const struct fib_memory *m = &stats.memory;
	assert_int_equal(m->table + m->routes + m->nodes + m->index + m->retired + m->spare,
			 m->total);
	assert_true(m->spare <= m->total);
	if (rig->opts.allocator)
		assert_int_equal(m->total, rig->allocator.live_bytes);
}

void check_all(struct rig *rig)
{
	check_invariants(rig->table);
	check_counts(rig);
	check_list(rig, (struct fib_cursor){0});
	check_around(rig, &(struct fib_route){.dst = rig->everything});

	struct probe probes[LOOKUP_MAX];
	size_t n = 0, count = rig->model.count;
	size_t step = count / MOST_ROUTES_CHECKED + 1;
	for (size_t i = rng_below(&rig->rng, (uint32_t)step); i < count; i += step) {
		probes_around(rig, &rig->model.entries[i]->route, &probes[n]);
		n += PROBES_PER_ROUTE;
		if (n + PROBES_PER_ROUTE > LOOKUP_MAX || i + step >= count) {
			check_probes(rig, probes, n);
			n = 0;
		}
	}
}
