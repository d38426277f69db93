/* SPDX-License-Identifier: MIT */
/* Resilient groups: which member each flow takes, and which flows move. */
#include <errno.h>
#include <stdlib.h>

#include "router/fixture.h"
#include "support/random.h"

#define MEMBERS	    8
#define GROUP	    99
#define MAX_BUCKETS 300

/* Object N is on link 10 + N, and the default route is to name the group. */
static struct fib_router *open_members(uint32_t flags)
{
	struct fib_router *router = bare_router((struct fib_router_opts){.flags = flags});
	for (uint32_t id = 1; id <= MEMBERS; id++) {
		const struct fib_nexthop object = {id, .family = AF_INET, .path.ifindex = 10 + id};
		add_link(router, 10 + id);
		assert_int_equal(fib_router_add_nexthop(router, &object), 0);
	}
	return router;
}

static int put_group(struct fib_router *router, const struct fib_member *members, size_t count,
		     uint32_t bucket_count, const uint32_t *buckets)
{
	const struct fib_nexthop group = {GROUP,
					  FIB_NEXTHOP_GROUP,
					  .members = members,
					  .member_count = count,
					  .buckets = buckets,
					  .bucket_count = bucket_count};
	const struct fib_rt route = {.dst = prefix_of("0.0.0.0/0"), .nexthop_id = GROUP};
	const int error = fib_router_replace_nexthop(router, &group);
	return error ? error : fib_router_route(router, FIB_VERB_REPLACE, &route);
}

/* The member that a flow from the middle of each bucket takes. */
static void probe(const struct fib_router *router, uint32_t count, uint32_t *owners)
{
	struct fib_flow flow = flow_to("192.0.2.7");
	struct fib_decision way;
	flow.flags = FIB_FLOW_HASHED;
	for (uint64_t i = 0; i < count; i++) {
		flow.hash = (uint32_t)(((2 * i + 1) << 31) / count);
		assert_int_equal(fib_router_lookup(router, &flow, &way), 0);
		owners[i] = way.nexthop_id;
	}
}

static int compare_buckets(void *owners, const struct fib_nexthop *group)
{
	assert_memory_equal(group->buckets, owners, group->bucket_count * sizeof(uint32_t));
	return (int)group->bucket_count;
}

/* Lookups and the listing must both agree with @digits. */
static void assert_buckets(const struct fib_router *router, const char *digits)
{
	const uint32_t count = (uint32_t)strlen(digits);
	uint32_t owners[MAX_BUCKETS];
	probe(router, count, owners);
	for (size_t i = 0; i < count; i++)
		assert_int_equal(owners[i], digits[i] - '0');
	assert_int_equal(fib_router_each_nexthop(router, GROUP, compare_buckets, owners), count);
}

static const struct fib_member three[] = {{1, 0}, {2, 0}, {3, 0}};

static void buckets_are_dealt_as_linux_deals_them(void **state)
{
	struct fib_router *router = open_members(0);
	(void)state;
	assert_int_equal(put_group(router, three, 3, 8, NULL), 0);
	assert_buckets(router, "33322111");
	assert_int_equal(fib_router_remove_nexthop(router, 2), 0);
	assert_buckets(router, "33331111");
	assert_int_equal(
		put_group(router, (struct fib_member[]){{1, 1}, {3, 1}, {4, 2}}, 3, 8, NULL), 0);
	assert_buckets(router, "44334411");
	fib_router_destroy(router);
}

/* One member goes, by one of the three means that there are. */
static void take_out(struct fib_router *router, struct rng *rng, const struct fib_member *rest,
		     size_t count, uint32_t id, uint32_t buckets)
{
	if (rng_one_in(rng, 3))
		assert_int_equal(fib_router_remove_nexthop(router, id), 0);
	else if (rng_one_in(rng, 2))
		assert_int_equal(fib_router_remove_link(router, 10 + id), 0);
	else
		assert_int_equal(put_group(router, rest, count, buckets, NULL), 0);
}

/* Each member is within one bucket of its exact share. */
static void assert_shares(const struct fib_member *members, size_t count, const uint32_t *owners,
			  uint32_t buckets)
{
	int64_t total = 0;
	for (size_t i = 0; i < count; i++)
		total += members[i].weight;
	for (size_t i = 0; i < count; i++) {
		int64_t held = 0;
		for (size_t j = 0; j < buckets; j++)
			held += owners[j] == members[i].id;
		assert_true(llabs(held * total - (int64_t)buckets * members[i].weight) <= total);
	}
}

static void removing_a_member_moves_no_other_flow(void **state)
{
	(void)state;
	for (uint32_t seed = 0; seed < 100; seed++) {
		struct rng rng = rng_seeded(seed);
		struct fib_router *router = open_members(0);
		const uint32_t buckets = rng_between(&rng, 1, MAX_BUCKETS);
		struct fib_member members[MEMBERS];
		uint32_t before[MAX_BUCKETS], after[MAX_BUCKETS];
		for (uint32_t i = 0; i < MEMBERS; i++)
			members[i] = (struct fib_member){i + 1, rng_between(&rng, 1, 1 + seed % 9)};
		assert_int_equal(put_group(router, members, MEMBERS, buckets, NULL), 0);
		probe(router, buckets, after);
		assert_shares(members, MEMBERS, after, buckets);
		for (uint32_t count = MEMBERS - 1; count > 0; count--) {
			const uint32_t at = rng_below(&rng, count + 1), gone = members[at].id;
			memmove(&members[at], &members[at + 1], (count - at) * sizeof(*members));
			memcpy(before, after, buckets * sizeof(*after));
			take_out(router, &rng, members, count, gone, buckets);
			probe(router, buckets, after);
			for (size_t i = 0; i < buckets; i++)
				assert_true(before[i] == gone ? after[i] != gone
							      : after[i] == before[i]);
		}
		fib_router_destroy(router);
	}
}

static void a_new_member_takes_its_share_and_nothing_else_moves(void **state)
{
	struct fib_router *router = open_members(0);
	struct fib_member members[MEMBERS];
	uint32_t before[MAX_BUCKETS], after[MAX_BUCKETS];
	(void)state;
	for (uint32_t count = 1; count <= MEMBERS; count++) {
		members[count - 1] = (struct fib_member){count, 1};
		assert_int_equal(put_group(router, members, count, MAX_BUCKETS, NULL), 0);
		probe(router, MAX_BUCKETS, after);
		assert_shares(members, count, after, MAX_BUCKETS);
		for (size_t i = 0; i < MAX_BUCKETS; i++)
			assert_true(after[i] == count || (count > 1 && after[i] == before[i]));
		memcpy(before, after, sizeof(after));
	}
	fib_router_destroy(router);
}

static void a_dead_member_lends_its_buckets_and_gets_them_back(void **state)
{
	struct fib_router *router = open_members(FIB_ROUTER_KEEP_NEXTHOPS);
	const struct fib_link without_carrier = {12, FIB_LINK_UP, 0, "v12"};
	uint32_t owners[8];
	(void)state;
	assert_int_equal(put_group(router, three, 3, 8, NULL), 0);
	assert_int_equal(fib_router_set_link(router, &without_carrier), 0);
	probe(router, 8, owners);
	for (size_t i = 0; i < 8; i++)
		assert_true(i == 3 || i == 4 ? owners[i] != 2 : owners[i] == (i < 3 ? 3 : 1));
	add_link(router, 12);
	assert_buckets(router, "33322111");
	fib_router_destroy(router);
}

static void a_feed_can_give_the_buckets(void **state)
{
	struct fib_router *router = open_members(FIB_ROUTER_MIRROR);
	(void)state;
	assert_int_equal(put_group(router, three, 3, 6, (uint32_t[]){1, 1, 1, 1, 0, 1}), 0);
	assert_buckets(router, "111131");
	assert_int_equal(fib_router_set_buckets(router, GROUP, 1, (uint32_t[]){2, 3}, 2), 0);
	assert_int_equal(fib_router_set_buckets(router, GROUP, 0, (uint32_t[]){2, 4}, 2), -EINVAL);
	assert_int_equal(fib_router_set_buckets(router, GROUP, 5, (uint32_t[]){2, 2}, 2), -EINVAL);
	assert_int_equal(fib_router_set_buckets(router, 1, 0, (uint32_t[]){1}, 1), -EINVAL);
	assert_int_equal(fib_router_set_buckets(router, 98, 0, (uint32_t[]){1}, 1), -ENOENT);
	assert_int_equal(put_group(router, three, 3, 6, (uint32_t[]){1, 1, 1, 1, 4, 1}), -EINVAL);
	assert_int_equal(put_group(router, three, 3, 6, NULL), 0);
	assert_buckets(router, "123131");
	assert_int_equal(put_group(router, three, 3, 3, NULL), 0);
	assert_buckets(router, "321");
	fib_router_destroy(router);
}

static void a_group_keeps_its_number_of_buckets_up_to_the_limit(void **state)
{
	struct fib_router *router = open_members(0);
	uint32_t *owners = calloc(FIB_MAX_BUCKETS, sizeof(*owners));
	(void)state;
	assert_non_null(owners);
	assert_int_equal(put_group(router, three, 3, FIB_MAX_BUCKETS + 1, NULL), -ENOSPC);
	assert_int_equal(put_group(router, three, 3, FIB_MAX_BUCKETS, NULL), 0);
	assert_int_equal(put_group(router, three, 3, 8, NULL), -EINVAL);
	assert_int_equal(put_group(router, three, 3, 0, NULL), -EINVAL);
	probe(router, FIB_MAX_BUCKETS, owners);
	assert_int_equal(fib_router_each_nexthop(router, GROUP, compare_buckets, owners),
			 FIB_MAX_BUCKETS);
	free(owners);
	fib_router_destroy(router);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(buckets_are_dealt_as_linux_deals_them),
		cmocka_unit_test(removing_a_member_moves_no_other_flow),
		cmocka_unit_test(a_new_member_takes_its_share_and_nothing_else_moves),
		cmocka_unit_test(a_dead_member_lends_its_buckets_and_gets_them_back),
		cmocka_unit_test(a_feed_can_give_the_buckets),
		cmocka_unit_test(a_group_keeps_its_number_of_buckets_up_to_the_limit),
	};
	return RUN_TESTS(tests);
}
