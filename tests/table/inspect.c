/* SPDX-License-Identifier: MIT */
/* Statistics, visits and traces describe one and the same tree, which holds the model's routes. */
#include <string.h>

#include "table/suite.h"

static struct fib_stats stats_of(const struct rig *rig)
{
	struct fib_stats stats = {.size = sizeof(stats)};
	assert_int_equal(fib_read_stats(rig->table, &stats), 0);
	return stats;
}

/* What a visit has shown so far. Its callback holds the table's lock, so it only takes notes. */
struct survey {
	struct fib_vertex path[2][FIB_MAX_DEPTH + 2]; /* by in_sources and depth */
	struct fib_shape shape;
	uint64_t source_nodes, digest, unvisited_children;
	const char *fault;
};

static void expect(struct survey *s, bool condition, const char *claim)
{
	if (!condition && !s->fault)
		s->fault = claim;
}

static void survey_place(struct survey *s, const struct fib_vertex *v)
{
	struct fib_vertex *path = s->path[v->in_sources];
	path[v->depth] = *v;
	s->unvisited_children += v->children;
	expect(s, v->id != 0, "ids are not 0");
	if (v->depth == 0) {
		expect(s, v->in_sources || v->parent == 0, "the top has no parent");
		return;
	}
	const struct fib_vertex *parent = &path[v->depth - 1];
	struct fib_prefix key = prefix_cut(&v->prefix, family_width(v->prefix.family));
	uint32_t slot = 0;
	for (uint32_t bit = 0; bit < parent->bits; bit++)
		slot = slot << 1 | prefix_bit(&key, parent->prefix.len + bit);
	s->unvisited_children--;
	expect(s, v->parent == parent->id && v->id != parent->id, "parents come first");
	expect(s, prefix_covers(&parent->prefix, &key), "a parent's prefix covers its children");
	expect(s, v->slot == slot, "a child is in the slot that its bits name");
}

static void survey_shape(struct fib_shape *shape, const struct fib_vertex *v)
{
	if (v->kind == FIB_VERTEX_LPC_LEAF) {
		shape->leaves++;
		shape->leaves_at_depth[v->depth]++;
		return;
	}
	shape->nodes++;
	shape->nodes_of_bits[v->bits]++;
	shape->pointers += 1ULL << v->bits;
	shape->null_pointers += (1ULL << v->bits) - v->children;
}

static int survey_vertex(void *ctx, const struct fib_vertex *v)
{
	struct survey *s = ctx;
	if (v->depth > FIB_MAX_DEPTH + 1 || v->bits > FIB_MAX_STRIDE)
		return 1;
	survey_place(s, v);
	if (v->in_sources)
		s->source_nodes++;
	else
		survey_shape(&s->shape, v);
	for (size_t i = 0; i < v->route_count; i++) {
		const struct fib_route *r = &v->routes[i];
		s->digest += route_digest(r);
		expect(s, v->in_sources == (r->src.len > 0),
		       "source routes are in source subtrees");
		expect(s, prefix_covers(v->in_sources ? &r->src : &r->dst, &v->prefix),
		       "a route covers its vertex");
		expect(s, !i || r[-1].dst.len > r->dst.len || r[-1].metric < r->metric,
		       "routes come best first");
	}
	return 0;
}

static void assert_shape_adds_up(const struct fib_shape *shape)
{
	struct fib_shape sum = {0};
	for (uint64_t depth = 0; depth <= FIB_MAX_DEPTH; depth++) {
		sum.leaves += shape->leaves_at_depth[depth];
		sum.depth_sum += depth * shape->leaves_at_depth[depth];
		sum.max_depth = shape->leaves_at_depth[depth] ? depth : sum.max_depth;
	}
	for (size_t bits = 0; bits <= FIB_MAX_STRIDE; bits++)
		sum.nodes += shape->nodes_of_bits[bits];
	assert_int_equal(shape->leaves, sum.leaves);
	assert_int_equal(shape->depth_sum, sum.depth_sum);
	assert_int_equal(shape->max_depth, sum.max_depth);
	assert_int_equal(shape->nodes, sum.nodes);
	assert_true(shape->null_pointers <= shape->pointers);
}

static void check_visit(const struct rig *rig)
{
	struct survey s = {0};
	struct fib_stats stats = stats_of(rig);
	assert_int_equal(fib_visit(rig->table, survey_vertex, &s), 0);
	if (s.fault)
		fail_msg("expected: %s", s.fault);
	for (size_t i = 0; i < rig->model.count; i++)
		s.digest -= route_digest(&rig->model.entries[i]->route);
	assert_int_equal(s.digest, 0);
	assert_int_equal(s.unvisited_children, 0);
	assert_int_equal(s.source_nodes, stats.source_nodes);
	assert_int_equal(s.shape.nodes, stats.store.nodes);
	assert_int_equal(s.shape.pointers, stats.store.pointers);
	assert_int_equal(s.shape.null_pointers, stats.store.null_pointers);
	assert_memory_equal(s.shape.nodes_of_bits, stats.store.nodes_of_bits,
			    sizeof(s.shape.nodes_of_bits));
	if (stats.engine != FIB_ENGINE_RADIX)
		assert_memory_equal(s.shape.leaves_at_depth, stats.store.leaves_at_depth,
				    sizeof(s.shape.leaves_at_depth));
	assert_shape_adds_up(&stats.store);
	assert_shape_adds_up(&stats.index);
}

static void visit_agrees_with_the_statistics_and_the_model(void **state)
{
	struct rig *rig = *state;
	check_visit(rig);
	for (size_t size = 1; size < 3000; size += size / 4 + 1) {
		struct style style = draw_style(rig);
		rig_reopen(rig);
		rig_load(rig, style, size);
		check_visit(rig);
		rig_churn(rig, style, 0, size / 4);
		check_visit(rig);
	}
}

static void statistics_fit_the_size_that_the_caller_gives(void **state)
{
	struct rig *rig = *state;
	struct {
		struct fib_stats known;
		uint64_t later;
	} newer = {{.size = sizeof(newer)}, 7};
	struct fib_stats older = {.size = offsetof(struct fib_stats, memory), .memory.total = 7};

	assert_int_equal(fib_read_stats(rig->table, &newer.known), 0);
	assert_true(newer.known.size == sizeof(newer) && newer.known.memory.total && !newer.later);
	assert_int_equal(fib_read_stats(rig->table, &older), 0);
	assert_int_equal(older.size, offsetof(struct fib_stats, memory));
	assert_int_equal(older.family, newer.known.family);
	assert_int_equal(older.memory.total, 7);
}

static void statistics_name_the_table_and_its_bytes(void **state)
{
	struct rig *rig = *state;
	bool is_flat = rig->opts.engine == FIB_ENGINE_FLAT;
	rig_load(rig, (struct style){LAYOUT_VIEW, VALUES_BYTE, false}, 1000);
	struct fib_stats stats = stats_of(rig);
	struct fib_memory memory;
	assert_int_equal(stats.family, rig->opts.family);
	assert_int_equal(stats.engine, rig->opts.engine);
	assert_int_equal(stats.source_nodes, 0);
	assert_int_equal(stats.index.nodes > 0, is_flat);
	assert_int_equal(fib_read_memory(rig->table, &memory), 0);
	assert_memory_equal(&memory, &stats.memory, sizeof(memory));
	assert_true(memory.table > 0 && memory.routes > 0 && memory.nodes > 0);
	assert_int_equal(memory.index > 0, is_flat);

	rig->opts.engine = FIB_ENGINE_DEFAULT;
	rig_reopen(rig);
	assert_int_equal(stats_of(rig).engine, FIB_ENGINE_FLAT);
}

static void index_slots_are_as_narrow_as_the_next_hops_allow(void **state)
{
	struct rig *rig = *state;
	const struct {
		enum values values;
		uint32_t bits;
		size_t routes;
	} cases[] = {
		{VALUES_BYTE, 8, 2000},	     {VALUES_SHORT, 16, 2000},
		{VALUES_FEW_LARGE, 8, 2000}, {VALUES_MANY_LARGE, 16, 2000},
		{VALUES_ANY, 32, 70000},
	};
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		rig_reopen(rig);
		/* Neighbours, so that no keyed node takes a code. */
		struct fib_route *routes = calloc(cases[i].routes, sizeof(*routes));
		assert_non_null(routes);
		for (uint32_t n = 0; n < cases[i].routes; n++)
			routes[n] = nth_route(&rig->everything, 24, n,
					      draw_nexthop(rig, cases[i].values));
		assert_int_equal(rig_add_bulk(rig, routes, cases[i].routes), 0);
		free(routes);
		assert_int_equal(stats_of(rig).value_bits,
				 rig->opts.engine == FIB_ENGINE_FLAT ? cases[i].bits : 0);
	}
}

/* The random tests rely on these layouts to reach each kind of node. A lone one has no bits. */
static void scattered_hosts_are_keyed_and_a_view_is_not(void **state)
{
	struct rig *rig = *state;
	bool is_flat = rig->opts.engine == FIB_ENGINE_FLAT;
	rig_load(rig, (struct style){LAYOUT_VIEW, VALUES_SHORT, false}, 20000);
	struct fib_stats stats = stats_of(rig);
	assert_int_equal(stats.index_levels >= 2, is_flat);
	assert_in_range(stats.index.nodes_of_bits[0], 0, 500);
	rig_load(rig, (struct style){LAYOUT_SCATTERED, VALUES_SHORT, false}, 5000);
	assert_int_equal(stats_of(rig).index.nodes_of_bits[0] > 500, is_flat);
}

static void shorter_statistics_of_an_older_caller_are_not_overrun(void **state)
{
	struct rig *rig = *state;
	struct fib_stats stats;
	memset(&stats, 0xff, sizeof(stats));
	stats.size = offsetof(struct fib_stats, memory);
	int result = fib_read_stats(rig->table, &stats);
	assert_true(result == -EINVAL || (result == 0 && stats.routes == 0));
	assert_int_equal(stats.memory.table, UINT64_MAX);
}

struct trail {
	size_t steps, stop_at;
	uint64_t wanted; /* the digest of the route that the lookup finds */
	bool has_wanted, starts_at_top, in_index;
};

static int follow_vertex(void *ctx, const struct fib_vertex *v)
{
	struct trail *trail = ctx;
	if (trail->steps == 0) {
		trail->starts_at_top = v->parent == 0 && v->depth == 0;
		trail->in_index = v->kind >= FIB_VERTEX_INDEX_NODE;
	}
	for (size_t i = 0; i < v->route_count; i++)
		trail->has_wanted |= route_digest(&v->routes[i]) == trail->wanted;
	return ++trail->steps == trail->stop_at ? 42 : 0;
}

static void trace_runs_from_the_top_to_the_matching_route(void **state)
{
	struct rig *rig = *state;
	bool is_flat = rig->opts.engine == FIB_ENGINE_FLAT;
	for (int sources = 0; sources < 2; sources++) {
		rig_load(rig, (struct style){LAYOUT_MIXED, VALUES_SHORT, sources}, 500);
		for (int i = 0; i < 500; i++) {
			struct fib_route r = rig_any_route(rig), best;
			r.dst = prefix_random_in(&rig->rng, &r.dst, rig->width);
			r.src = prefix_random_in(&rig->rng, &r.src, 128);
			const struct fib_prefix *src = r.src.family ? &r.src : NULL;
			assert_int_equal(fib_match(rig->table, &r.dst, src, &best), 0);
			struct trail trail = {.wanted = route_digest(&best)};
			assert_int_equal(fib_trace(rig->table, &r.dst, src, follow_vertex, &trail),
					 0);
			assert_true(trail.starts_at_top);
			assert_int_equal(trail.in_index, is_flat);
			/* The index holds no source route, so the trace goes on into the store. */
			assert_true((trail.in_index && !best.src.len) || trail.has_wanted);
		}
	}
}

static void callback_ends_a_visit_or_a_trace_with_its_result(void **state)
{
	struct rig *rig = *state;
	rig_load(rig, (struct style){LAYOUT_NESTED, VALUES_BYTE, true}, 60);
	for (size_t stop_at = 1; stop_at <= 30; stop_at++) {
		struct trail trail = {.stop_at = stop_at};
		assert_int_equal(fib_visit(rig->table, follow_vertex, &trail), 42);
		assert_int_equal(trail.steps, stop_at);
	}
	struct trail trail = {.stop_at = 1};
	struct fib_route r = rig_any_route(rig);
	r.dst.len = (uint8_t)rig->width;
	assert_int_equal(fib_trace(rig->table, &r.dst, NULL, follow_vertex, &trail), 42);
	assert_int_equal(trail.steps, 1);
	check_all(rig);
}

DEFINE_GROUP(inspect, RIG_TEST(visit_agrees_with_the_statistics_and_the_model),
	     RIG_TEST(statistics_fit_the_size_that_the_caller_gives),
	     RIG_TEST(statistics_name_the_table_and_its_bytes),
	     RIG_TEST(index_slots_are_as_narrow_as_the_next_hops_allow),
	     RIG_TEST(scattered_hosts_are_keyed_and_a_view_is_not),
	     RIG_TEST(shorter_statistics_of_an_older_caller_are_not_overrun),
	     RIG_TEST(trace_runs_from_the_top_to_the_matching_route),
	     RIG_TEST(callback_ends_a_visit_or_a_trace_with_its_result));
