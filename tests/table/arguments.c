/* SPDX-License-Identifier: MIT */
/* A bad argument gives a negative errno and changes nothing. */
#include <string.h>

#include "table/suite.h"

#define BAD_PREFIXES 7

static void bad_prefixes(const struct rig *rig, struct fib_prefix out[BAD_PREFIXES])
{
	out[0] = prefix_of(rig_pick(rig, "192.0.2.77/24", "2001:db8::1/127"));
	out[1] = prefix_of(rig_pick(rig, "128.0.0.0/0", "2001:db8:8000::/32"));
	out[2] = prefix_of(rig_pick(rig, "192.0.2.0/33", "2001:db8::/129"));
	out[3] = prefix_of(rig_pick(rig, "0.0.0.0/255", "::/255"));
	out[4] = prefix_of(rig_pick(rig, "2001:db8::/32", "192.0.2.0/24"));
	out[5] = prefix_of(rig_pick(rig, "192.0.2.0/24", "2001:db8::/32"));
	out[5].family = AF_UNSPEC;
	out[6] = prefix_of(rig_pick(rig, "0.0.0.1/31", "0:0:0:0:8000::/64"));
}

static bool accept_any(void *ctx, const struct fib_route *route)
{
	(void)ctx;
	return route != NULL;
}

static int visit_none(void *ctx, const struct fib_vertex *vertex)
{
	(void)ctx;
	return vertex == NULL;
}

static void assert_never_added(struct rig *rig, const struct fib_route *bad)
{
	struct fib_route routes[] = {route_of(rig_pick(rig, "10.0.0.0/8", "3fff::/20"), 1), *bad};
	struct fib_change changes[] = {{*bad, FIB_OP_ADD, 0}, {*bad, FIB_OP_REPLACE, 0}};
	size_t failed = 0;
	assert_int_equal(fib_add(rig->table, bad), -EINVAL);
	assert_int_equal(fib_replace(rig->table, bad), -EINVAL);
	assert_int_equal(fib_add_bulk(rig->table, routes, 2, &failed), -EINVAL);
	assert_int_equal(failed, 1);
	assert_int_equal(fib_add_bulk(rig->table, routes, 2, NULL), -EINVAL);
	assert_int_equal(fib_apply(rig->table, changes, 2), 2);
	assert_int_equal(changes[0].result, -EINVAL);
	assert_int_equal(changes[1].result, -EINVAL);
	check_all(rig);
}

static void assert_key_refused(struct rig *rig, struct fib_route bad)
{
	struct fib_route out;
	assert_int_equal(fib_remove(rig->table, &bad), -EINVAL);
	assert_int_equal(fib_exact(rig->table, &bad), -EINVAL);
	assert_int_equal(fib_match(rig->table, &bad.dst, &bad.src, &out), -EINVAL);
	assert_int_equal(fib_match_if(rig->table, &bad.dst, &bad.src, accept_any, NULL, &out),
			 -EINVAL);
	assert_int_equal(fib_trace(rig->table, &bad.dst, &bad.src, visit_none, NULL), -EINVAL);
	assert_never_added(rig, &bad);
}

static void bad_destinations_are_refused_by_every_call(void **state)
{
	struct rig *rig = *state;
	struct fib_prefix bad[BAD_PREFIXES];
	struct fib_route out;
	bad_prefixes(rig, bad);
	rig_add(rig, rig_pick(rig, "192.0.2.0/24", "2001:db8::/32"), 1);
	for (size_t i = 0; i < BAD_PREFIXES; i++) {
		assert_key_refused(rig, (struct fib_route){.dst = bad[i], .nexthop = 2});
		struct fib_cursor cursors[] = {
			{.scope = FIB_SCOPE_INSIDE, .prefix = bad[i]},
			{.scope = FIB_SCOPE_COVERING, .prefix = bad[i]},
			{.started = true, .last.dst = bad[i]},
		};
		for (size_t c = 0; c < ARRAY_SIZE(cursors); c++)
			assert_int_equal(fib_list(rig->table, &cursors[c], &out, 1), -EINVAL);
	}
}

static void bad_sources_and_any_on_ipv4_are_refused(void **state)
{
	struct rig *rig = *state;
	struct fib_prefix bad[BAD_PREFIXES];
	bad_prefixes(rig, bad);
	bad[1] = prefix_of(rig_pick(rig, "10.0.0.0/8", "10.0.0.1/32"));
	struct fib_route r = route_of(rig_pick(rig, "192.0.2.1", "2001:db8::1"), 1);
	rig_apply(rig, FIB_OP_ADD, &r);
	for (size_t i = 0; i < BAD_PREFIXES; i++) {
		r.src = bad[i];
		assert_key_refused(rig, r);
	}
}

static void miss_is_no_next_hop_but_removal_ignores_it(void **state)
{
	struct rig *rig = *state;
	const char *text = rig_pick(rig, "192.0.2.0/24", "2001:db8::/32");
	struct fib_route r = route_of(text, FIB_MISS);
	assert_never_added(rig, &r);
	rig_add(rig, text, FIB_MISS - 1);
	assert_int_equal(fib_replace(rig->table, &r), -EINVAL);
	check_all(rig);
	assert_int_equal(rig_apply(rig, FIB_OP_REMOVE, &r), 0);
}

static void null_arguments_are_refused_by_changes(void **state)
{
	struct rig *rig = *state;
	struct fib_change change = {.route.dst = rig->everything};
	assert_int_equal(fib_add(NULL, &change.route), -EINVAL);
	assert_int_equal(fib_add(rig->table, NULL), -EINVAL);
	assert_int_equal(fib_replace(NULL, &change.route), -EINVAL);
	assert_int_equal(fib_replace(rig->table, NULL), -EINVAL);
	assert_int_equal(fib_remove(NULL, &change.route), -EINVAL);
	assert_int_equal(fib_remove(rig->table, NULL), -EINVAL);
	assert_int_equal(fib_add_bulk(NULL, &change.route, 1, NULL), -EINVAL);
	assert_int_equal(fib_add_bulk(rig->table, NULL, 1, NULL), -EINVAL);
	assert_int_equal(fib_apply(NULL, &change, 1), -EINVAL);
	assert_int_equal(fib_apply(rig->table, NULL, 1), -EINVAL);
	assert_int_equal(fib_barrier(NULL), -EINVAL);
	fib_flush(NULL);
	fib_mark_stale(NULL);
	assert_int_equal(fib_sweep(NULL), 0);
	assert_int_equal(fib_reclaim(NULL), 0);
	fib_destroy(NULL);
	check_all(rig);
}

static void null_arguments_are_refused_by_queries(void **state)
{
	struct rig *rig = *state;
	const struct fib_table *t = rig->table;
	struct fib_route r = route_of(rig_pick(rig, "192.0.2.1", "2001:db8::1"), 1);
	struct fib_cursor cursor = {0};
	struct fib_stats stats = {.size = sizeof(stats)};
	rig_apply(rig, FIB_OP_ADD, &r);
	assert_int_equal(fib_count(NULL), 0);
	assert_int_equal(fib_exact(NULL, &r), -EINVAL);
	assert_int_equal(fib_exact(t, NULL), -EINVAL);
	assert_int_equal(fib_match(NULL, &r.dst, NULL, &r), -EINVAL);
	assert_int_equal(fib_match(t, NULL, NULL, &r), -EINVAL);
	assert_int_equal(fib_match(t, &r.dst, NULL, NULL), -EINVAL);
	assert_int_equal(fib_match_if(t, &r.dst, NULL, NULL, NULL, &r), -EINVAL);
	assert_int_equal(fib_list(NULL, &cursor, &r, 1), -EINVAL);
	assert_int_equal(fib_list(t, NULL, &r, 1), -EINVAL);
	assert_int_equal(fib_list(t, &cursor, NULL, 1), -EINVAL);
	assert_int_equal(fib_read_stats(NULL, &stats), -EINVAL);
	assert_int_equal(fib_read_stats(t, NULL), -EINVAL);
	assert_int_equal(fib_read_memory(NULL, &stats.memory), -EINVAL);
	assert_int_equal(fib_read_memory(t, NULL), -EINVAL);
	assert_int_equal(fib_visit(NULL, visit_none, NULL), -EINVAL);
	assert_int_equal(fib_visit(t, NULL, NULL), -EINVAL);
	assert_int_equal(fib_trace(NULL, &r.dst, NULL, visit_none, NULL), -EINVAL);
	assert_int_equal(fib_trace(t, NULL, NULL, visit_none, NULL), -EINVAL);
	assert_int_equal(fib_trace(t, &r.dst, NULL, NULL, NULL), -EINVAL);
	assert_non_null(fib_verify(NULL));
}

static void unknown_operations_and_scopes_are_refused(void **state)
{
	struct rig *rig = *state;
	struct fib_change change = {.route.dst = rig->everything, .op = (enum fib_op)3};
	struct fib_cursor cursor = {.scope = (enum fib_scope)3, .prefix = rig->everything};
	struct fib_stats stats = {.size = 0};
	assert_int_equal(fib_apply(rig->table, &change, 1), 1);
	assert_int_equal(change.result, -EINVAL);
	assert_int_equal(fib_list(rig->table, &cursor, &change.route, 1), -EINVAL);
	assert_int_equal(fib_read_stats(rig->table, &stats), -EINVAL);
	check_all(rig);
}

static void bad_options_make_no_table(void **state)
{
	struct rig *rig = *state;
	struct fib_allocator half = {.alloc = rig->allocator.allocator.alloc};
	struct fib_table *t = NULL;
	struct fib_opts bad[7];
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		bad[i] = rig->opts;
	bad[0].size = 0;
	bad[1].family = AF_UNSPEC;
	bad[2].family = AF_UNIX;
	bad[3].engine = (enum fib_engine)4;
	bad[4].simd = (enum fib_simd)4;
	bad[5].sources = (enum fib_sources)2;
	bad[6].allocator = &half;
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_int_equal(fib_create(&t, &bad[i]), -EINVAL);
	assert_int_equal(fib_create(&t, NULL), -EINVAL);
	assert_int_equal(fib_create(NULL, &rig->opts), -EINVAL);
	assert_null(t);
}

static void options_of_older_and_newer_callers_work(void **state)
{
	struct rig *rig = *state;
	struct fib_table *t = NULL;
	size_t old_size = offsetof(struct fib_opts, simd);
	struct {
		struct fib_opts opts;
		uint64_t unknown;
	} newer = {rig->opts, 0};

	newer.opts.size = old_size;
	void *older = memcpy(guarded_alloc(old_size), &newer, old_size);
	assert_int_equal(fib_create(&t, older), 0);
	guarded_free(older, old_size);
	fib_destroy(t);

	newer.opts.size = sizeof(newer);
	assert_int_equal(fib_create(&t, &newer.opts), 0);
	fib_destroy(t);
	newer.unknown = 1;
	assert_int_equal(fib_create(&t, &newer.opts), -E2BIG);
}

static void version_is_the_projects(void **state)
{
	(void)state;
	assert_string_equal(fib_version(), PROJECT_VERSION);
}

DEFINE_GROUP(arguments, RIG_TEST(bad_destinations_are_refused_by_every_call),
	     RIG_TEST(bad_sources_and_any_on_ipv4_are_refused),
	     RIG_TEST(miss_is_no_next_hop_but_removal_ignores_it),
	     RIG_TEST(null_arguments_are_refused_by_changes),
	     RIG_TEST(null_arguments_are_refused_by_queries),
	     RIG_TEST(unknown_operations_and_scopes_are_refused),
	     RIG_TEST(bad_options_make_no_table), RIG_TEST(options_of_older_and_newer_callers_work),
	     RIG_TEST(version_is_the_projects));
