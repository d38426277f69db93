/* SPDX-License-Identifier: MIT */
/* Encapsulated paths, for callers who ask for them and for those who do not. */
#include <errno.h>

#include "router/fixture.h"

enum { TUNNEL = 2, PLAIN };

static const uint8_t labels[] = {8, 0, 1, 0, 0, 6, 0x41, 0, 0xaa};

/* 192.0.2.0/24 and 2001:db8::/32 have an encapsulated path and a plain one, and object 1 is the
 * first. */
static struct fib_router *open_with(uint32_t flags)
{
	struct fib_router *router = bare_router((struct fib_router_opts){.flags = flags});
	uint8_t bytes[sizeof(labels)];
	const struct fib_path paths[] = {
		{prefix_of("fe80::2"), .ifindex = TUNNEL,
		 .encap = {memcpy(bytes, labels, sizeof(bytes)), sizeof(bytes), 1}},
		{prefix_of("fe80::2"), .ifindex = PLAIN}};
	add_link(router, TUNNEL);
	add_link(router, PLAIN);
	for (int v6 = 0; v6 < 2; v6++) {
		const struct fib_rt route = {
			.dst = prefix_of(v6 ? "2001:db8::/32" : "192.0.2.0/24"),
			.paths = paths,
			.path_count = 2};
		assert_int_equal(fib_router_route(router, FIB_VERB_ADD, &route), 0);
	}
	assert_int_equal(fib_router_add_nexthop(router, &(struct fib_nexthop){1, .path = paths[0]}),
			 0);
	memset(bytes, 0, sizeof(bytes));
	return router;
}

static struct fib_decision by_hash(const struct fib_router *router, bool v6, uint32_t hash)
{
	struct fib_flow flow = flow_to(v6 ? "2001:db8::7" : "192.0.2.7");
	struct fib_decision way;
	flow.flags = FIB_FLOW_HASHED;
	flow.hash = hash;
	fib_router_lookup_batch(router, &flow, &way, 1);
	return way;
}

static int type_of_route(void *ctx, const struct fib_rt *route)
{
	(void)ctx;
	return (int)route->type;
}

static int kind_of_object(void *ctx, const struct fib_nexthop *object)
{
	(void)ctx;
	return (int)object->kind;
}

static void a_decision_leads_to_the_bytes_of_its_path(void **state)
{
	struct fib_router *router = open_with(FIB_ROUTER_ENCAP);
	(void)state;
	assert_int_equal(fib_router_count_unsupported(router), 0);
	assert_int_equal(fib_router_each_route(router, 0, 0, type_of_route, NULL),
			 FIB_TYPE_UNICAST);
	assert_int_equal(fib_router_each_nexthop(router, 1, kind_of_object, NULL),
			 FIB_NEXTHOP_PATH);
	fib_router_read_lock(router);
	for (int v6 = 0; v6 < 2; v6++) {
		const struct fib_encap *encap = by_hash(router, v6, 0).encap;
		assert_int_equal(by_hash(router, v6, UINT32_MAX).ifindex, PLAIN);
		assert_null(by_hash(router, v6, UINT32_MAX).encap);
		if (v6)
			assert_int_equal(fib_router_remove_link(router, TUNNEL), 0);
		assert_non_null(encap);
		assert_true(encap->type == 1 && encap->size == sizeof(labels));
		assert_int_equal((uintptr_t)encap->data % 8, 0);
		assert_memory_equal(encap->data, labels, sizeof(labels));
	}
	fib_router_read_unlock(router);
	fib_router_destroy(router);
}

static void a_caller_who_has_not_asked_never_sees_a_plain_path_in_its_place(void **state)
{
	struct fib_router *router = open_with(0);
	(void)state;
	for (int v6 = 0; v6 < 2; v6++) {
		const struct fib_decision way = by_hash(router, v6, 0);
		assert_true(way.error == -EOPNOTSUPP && way.type == FIB_TYPE_UNSUPPORTED);
		assert_true(!way.ifindex && !way.encap);
		assert_int_equal(by_hash(router, v6, UINT32_MAX).ifindex, PLAIN);
	}
	assert_int_equal(fib_router_each_route(router, 0, 0, type_of_route, NULL),
			 FIB_TYPE_UNSUPPORTED);
	assert_int_equal(fib_router_each_nexthop(router, 1, kind_of_object, NULL),
			 FIB_NEXTHOP_UNSUPPORTED);
	assert_int_equal(fib_router_count_unsupported(router), 3);
	assert_int_equal(fib_router_remove_link(router, TUNNEL), 0);
	assert_int_equal(fib_router_count_unsupported(router), 0);
	assert_int_equal(fib_router_each_route(router, 0, 0, type_of_route, NULL),
			 FIB_TYPE_UNICAST);
	fib_router_destroy(router);
}

static void stand_ins_are_counted_while_they_last(void **state)
{
	struct fib_router *router = open_with(FIB_ROUTER_ENCAP);
	const struct fib_rt route = {.dst = prefix_of("::/0"), .type = FIB_TYPE_UNSUPPORTED};
	const struct fib_policy rule = {
		.family = AF_INET, .flags = FIB_POLICY_PRIORITY, .action = FIB_ACTION_UNSUPPORTED};
	const struct fib_nexthop object = {1, FIB_NEXTHOP_UNSUPPORTED, .family = AF_INET};
	(void)state;
	for (int i = 0; i < 2; i++) {
		fib_router_route(router, FIB_VERB_REPLACE, &route);
		fib_router_add_policy(router, &rule);
		fib_router_replace_nexthop(router, &object);
		assert_int_equal(stats_of(router).unsupported, 3);
	}
	fib_router_mark_stale(router, FIB_KIND_ALL);
	fib_router_sweep(router, FIB_KIND_ALL);
	assert_int_equal(stats_of(router).unsupported, 0);
	fib_router_destroy(router);
}

static void an_exact_delete_takes_the_ipv6_path_that_has_its_labels(void **state)
{
	struct fib_router *router = open_with(FIB_ROUTER_ENCAP | FIB_ROUTER_MIRROR);
	const struct fib_path path = {prefix_of("fe80::2"), .ifindex = TUNNEL,
				      .encap = {labels, 8, 1}};
	struct fib_rt route = {.dst = prefix_of("2001:db8::/32"), .paths = &path, .path_count = 1};
	(void)state;
	assert_int_equal(fib_router_route(router, FIB_VERB_APPEND, &route), 0);
	assert_int_equal(by_hash(router, true, UINT32_MAX).ifindex, TUNNEL);
	route.flags = FIB_RT_EXACT;
	assert_int_equal(fib_router_route(router, FIB_VERB_DELETE, &route), 0);
	assert_int_equal(by_hash(router, true, UINT32_MAX).ifindex, PLAIN);
	assert_int_equal(by_hash(router, true, 0).encap->size, sizeof(labels));
	assert_int_equal(fib_router_route(router, FIB_VERB_DELETE, &route), -ESRCH);
	fib_router_destroy(router);
}

static void bytes_without_a_type_or_a_pointer_are_refused(void **state)
{
	struct fib_router *router = open_with(FIB_ROUTER_ENCAP);
	const struct fib_encap malformed[] = {{labels, 8, 0}, {NULL, sizeof(labels), 1}};
	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(malformed); i++) {
		const struct fib_nexthop object = {
			2, .family = AF_INET, .path = {.ifindex = TUNNEL, .encap = malformed[i]}};
		const struct fib_rt route = {
			.dst = prefix_of("192.0.2.0/24"), .paths = &object.path, .path_count = 1};
		assert_int_equal(fib_router_add_nexthop(router, &object), -EINVAL);
		assert_int_equal(fib_router_route(router, FIB_VERB_APPEND, &route), -EINVAL);
		assert_int_equal(fib_router_route(router, FIB_VERB_DELETE, &route), -EINVAL);
	}
	const struct fib_rt route = {.dst = prefix_of("192.0.2.0/24"), .metrics_size = 8};
	assert_int_equal(fib_router_route(router, FIB_VERB_DELETE, &route), -EINVAL);
	fib_router_destroy(router);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_decision_leads_to_the_bytes_of_its_path),
		cmocka_unit_test(a_caller_who_has_not_asked_never_sees_a_plain_path_in_its_place),
		cmocka_unit_test(stand_ins_are_counted_while_they_last),
		cmocka_unit_test(an_exact_delete_takes_the_ipv6_path_that_has_its_labels),
		cmocka_unit_test(bytes_without_a_type_or_a_pointer_are_refused),
	};
	return RUN_TESTS(tests);
}
