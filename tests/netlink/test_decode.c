/* SPDX-License-Identifier: MIT */
/* The decoder, on messages that not every kernel can send, and the timer of rechecks. */
#include <string.h>

#include <linux/fib_rules.h>

#include "message.h"
#include "netlink/decode/decode.h"
#include "netlink/kernel/recheck.h"
#include "support/allocator.h"
#include "support/prefix.h"
#include "support/test.h"

enum { RULE_DSCP = 25, RULE_FLOW_LABEL = 26, RULE_DPORT_MASK = 29, RULE_OF_THE_FUTURE = 99 };

static struct messages messages;
static struct netlink_item item;

static enum item_kind decode(void)
{
	const enum item_kind kind = fib__decode(&item, messages.last);
	messages_clear(&messages);
	return kind;
}

static struct fib_rule_hdr *put_rule(void)
{
	struct fib_rule_hdr *header = put_message(&messages, RTM_NEWRULE, sizeof(*header));
	*header = (struct fib_rule_hdr){
		.family = AF_INET, .dst_len = 8, .table = 7, .action = FR_ACT_TO_TBL};
	put_address(&messages, FRA_DST, prefix_of("10.0.0.0"));
	return header;
}

static void an_unknown_selector_widens_its_rule(void **state)
{
	static const uint16_t types[] = {FRA_TUN_ID, RULE_FLOW_LABEL, RULE_OF_THE_FUTURE};
	(void)state;
	for (size_t i = 0; i < 2 * ARRAY_SIZE(types); i++) {
		const bool inverts = i % 2;
		put_rule()->flags = inverts ? FIB_RULE_INVERT : 0;
		put_u32(&messages, types[i / 2], 1);
		assert_int_equal(decode(), ITEM_POLICY);
		assert_int_not_equal(item.unsupported, SUPPORTED);
		assert_int_equal(item.policy.action, FIB_ACTION_UNSUPPORTED);
		assert_int_equal(item.policy.flags, FIB_POLICY_PRIORITY);
		assert_int_equal(item.policy.to.len, inverts ? 0 : 8);
	}
}

static void newer_selectors_are_read(void **state)
{
	(void)state;
	for (int i = 0; i < 2; i++) {
		put_rule();
		mnl_attr_put_u8(messages.last, RULE_DSCP, 46);
		mnl_attr_put(messages.last, FRA_DPORT_RANGE, sizeof(struct fib_rule_port_range),
			     &(struct fib_rule_port_range){80, 80});
		mnl_attr_put_u16(messages.last, RULE_DPORT_MASK, i ? 0xfff0 : 0xffff);
		assert_int_equal(decode(), ITEM_POLICY);
		assert_int_equal(item.policy.tos, 46 << 2);
		assert_int_equal(item.policy.tos_mask, 0xfc);
		assert_int_equal(item.policy.dports.first, i ? 0 : 80);
		assert_int_equal(item.policy.action,
				 i ? FIB_ACTION_UNSUPPORTED : FIB_ACTION_LOOKUP);
	}
}

static void weights_count_from_one_and_have_sixteen_bits(void **state)
{
	const struct {
		uint32_t id;
		uint8_t weight[4];
	} members[] = {{1, {0, 0}}, {2, {0xff, 0xff}}, {3, {1, 2}}};
	(void)state;
	put_group(&messages, 9, (const void *)members, ARRAY_SIZE(members));
	assert_int_equal(decode(), ITEM_NEXTHOP);
	assert_int_equal(item.members[0].weight, 1);
	assert_int_equal(item.members[1].weight, 65536);
	assert_int_equal(item.members[2].weight, 514);
}

static void what_has_no_representation_is_marked(void **state)
{
	static struct nexthop_grp members[FIB_MAX_PATHS + 1];
	(void)state;
	put_group(&messages, 9, members, ARRAY_SIZE(members));
	assert_int_equal(decode(), ITEM_NEXTHOP);
	assert_int_equal(item.nexthop.kind, FIB_NEXTHOP_UNSUPPORTED);

	put_group(&messages, 9, (struct nexthop_grp[]){{.id = 1}}, 1);
	mnl_attr_put_u16(messages.last, NHA_GROUP_TYPE, NEXTHOP_GRP_TYPE_RES + 1);
	assert_int_equal(decode(), ITEM_NEXTHOP);
	assert_int_equal(item.nexthop.kind, FIB_NEXTHOP_UNSUPPORTED);

	put_route(&messages, RTM_NEWROUTE, prefix_of("10.0.0.0/8"))->rtm_type = RTN_NAT;
	assert_int_equal(decode(), ITEM_ROUTE);
	assert_int_equal(item.route.type, FIB_TYPE_UNSUPPORTED);

	put_route(&messages, RTM_NEWROUTE, prefix_of("10.0.0.0/8"));
	mnl_attr_put(messages.last, RTA_VIA, 8, (uint16_t[]){AF_PACKET, 1, 2, 3});
	assert_int_equal(decode(), ITEM_ROUTE);
	assert_int_equal(item.route.type, FIB_TYPE_UNSUPPORTED);
}

static void what_is_not_unicast_routing_is_ignored(void **state)
{
	(void)state;
	put_route(&messages, RTM_NEWROUTE, prefix_of("10.0.0.1/32"))->rtm_flags = RTM_F_CLONED;
	assert_int_equal(decode(), ITEM_IGNORED);
	put_route(&messages, RTM_NEWROUTE, prefix_of("224.0.0.1/32"))->rtm_family =
		RTNL_FAMILY_IPMR;
	assert_int_equal(decode(), ITEM_IGNORED);
	put_rule()->family = RTNL_FAMILY_IPMR;
	assert_int_equal(decode(), ITEM_IGNORED);
	put_nexthop(&messages, 1, prefix_of("192.0.2.1"), 0);
	mnl_attr_put(messages.last, NHA_FDB, 0, "");
	assert_int_equal(decode(), ITEM_IGNORED);
}

static void a_name_must_fit_and_end(void **state)
{
	(void)state;
	put_rule();
	mnl_attr_put_strz(messages.last, FRA_IIFNAME, "sixteen-letters!");
	assert_int_equal(decode(), ITEM_MALFORMED);
	put_rule();
	mnl_attr_put_str(messages.last, FRA_IIFNAME, "eth0");
	assert_int_equal(decode(), ITEM_MALFORMED);
}

static void put_vrf_link(const char *kind, const char *slave_kind, size_t table_size)
{
	((struct ifinfomsg *)put_message(&messages, RTM_NEWLINK, sizeof(struct ifinfomsg)))
		->ifi_index = 5;
	mnl_attr_put_strz(messages.last, IFLA_IFNAME, "red");
	struct nlattr *info = mnl_attr_nest_start(messages.last, IFLA_LINKINFO);
	mnl_attr_put_strz(messages.last, IFLA_INFO_KIND, kind);
	mnl_attr_put_strz(messages.last, IFLA_INFO_SLAVE_KIND, slave_kind);
	struct nlattr *data = mnl_attr_nest_start(messages.last, IFLA_INFO_DATA);
	if (table_size)
		mnl_attr_put(messages.last, IFLA_VRF_TABLE, table_size, &(uint32_t){10});
	mnl_attr_nest_end(messages.last, data);
	mnl_attr_nest_end(messages.last, info);
}

static void a_vrf_needs_its_table_and_a_member_its_master(void **state)
{
	(void)state;
	for (size_t size = 0; size <= 4; size += 2) {
		put_vrf_link("vrf", "", size);
		assert_int_equal(decode(), size == 4 ? ITEM_LINK : ITEM_MALFORMED);
	}
	assert_int_equal(item.config.vrf_table, 10);
	put_vrf_link("veth", "vrf", 2);
	assert_int_equal(decode(), ITEM_MALFORMED);
	for (int is_member = 0; is_member < 2; is_member++) {
		put_vrf_link("veth", is_member ? "vrf" : "bridge", 2);
		put_u32(&messages, IFLA_MASTER, 9);
		assert_int_equal(decode(), ITEM_LINK);
		assert_true(item.config.vrf == (is_member ? 9 : 0) && !item.config.vrf_table);
	}
	put_rule();
	mnl_attr_put_u8(messages.last, FRA_L3MDEV, 1);
	assert_int_equal(decode(), ITEM_MALFORMED);
}

static void put_bucket(size_t index_size, uint32_t member)
{
	put_message(&messages, RTM_NEWNEXTHOPBUCKET, sizeof(struct nhmsg));
	put_u32(&messages, NHA_ID, 9);
	struct nlattr *nest = mnl_attr_nest_start(messages.last, NHA_RES_BUCKET);
	if (index_size)
		mnl_attr_put(messages.last, NHA_RES_BUCKET_INDEX, index_size, (uint16_t[]){7, 7});
	put_u32(&messages, NHA_RES_BUCKET_NH_ID, member);
	mnl_attr_nest_end(messages.last, nest);
}

static void a_bucket_needs_its_index_and_its_member(void **state)
{
	(void)state;
	for (size_t size = 0; size <= 4; size += 2) {
		put_bucket(size, 3);
		assert_int_equal(decode(), size == 2 ? ITEM_BUCKET : ITEM_MALFORMED);
	}
	put_bucket(2, 0);
	assert_int_equal(decode(), ITEM_MALFORMED);
}

static void rechecks_pause_for_two_hundred_times_their_cost(void **state)
{
	static struct target target;
	static struct follower follower = {.target = &target, .lifetimes.next_expiry = NEVER};
	const struct round round = {.follower = &follower, .stages = PERIODIC_STAGES};
	(void)state;
	for (int64_t cost_ms = 1; cost_ms <= 1000; cost_ms *= 10) {
		struct recheck recheck = {.cost_ns = cost_ms * 1000000};
		const int64_t pause = cost_ms == 1 ? 1000 : 200 * cost_ms, before = fib__now_ms();
		fib__recheck_end(&recheck, &round);
		assert_in_range(fib__recheck_due(&recheck, &follower), before + pause,
				fib__now_ms() + pause);
		follower.links_changed = before + 10000000;
		assert_in_range(fib__recheck_due(&recheck, &follower), before + 1000 * cost_ms,
				fib__now_ms() + 1000 * cost_ms);
		follower.links_changed = 0;
	}
}

/* Each ends at a guard page, under every type, cut short and with any one word spoilt. */
static void no_damage_makes_it_read_past_the_end(void **state)
{
	struct rng rng = rng_seeded(1);
	size_t sound = 0, malformed = 0;
	(void)state;
	put_route(&messages, RTM_NEWROUTE, prefix_of("2001:db8::/32"));
	struct nlattr *nest = mnl_attr_nest_start(messages.last, RTA_MULTIPATH);
	put_path(&messages, prefix_of("fe80::1"), 1, 0);
	put_path(&messages, prefix_of("fe80::2"), 2, 0);
	mnl_attr_nest_end(messages.last, nest);
	for (uint32_t size = sizeof(struct nlmsghdr); size <= messages.last->nlmsg_len; size += 4) {
		struct nlmsghdr *copy = guarded_alloc(size);
		for (int i = 0; i < 2000; i++) {
			memcpy(copy, messages.last, size);
			((uint16_t *)copy)[rng_below(&rng, size / 2)] =
				(uint16_t)rng_below(&rng, 64);
			copy->nlmsg_len = size;
			copy->nlmsg_type = i % 2 ? RTM_NEWROUTE : (uint16_t)rng_below(&rng, 128);
			malformed += fib__decode(&item, copy) == ITEM_MALFORMED;
			sound += item.kind == ITEM_ROUTE;
		}
		guarded_free(copy, size);
	}
	messages_clear(&messages);
	assert_true(sound > 0 && malformed > sound);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_unknown_selector_widens_its_rule),
		cmocka_unit_test(newer_selectors_are_read),
		cmocka_unit_test(weights_count_from_one_and_have_sixteen_bits),
		cmocka_unit_test(what_has_no_representation_is_marked),
		cmocka_unit_test(what_is_not_unicast_routing_is_ignored),
		cmocka_unit_test(a_vrf_needs_its_table_and_a_member_its_master),
		cmocka_unit_test(a_bucket_needs_its_index_and_its_member),
		cmocka_unit_test(rechecks_pause_for_two_hundred_times_their_cost),
		cmocka_unit_test(a_name_must_fit_and_end),
		cmocka_unit_test(no_damage_makes_it_read_past_the_end),
	};
	return RUN_TESTS(tests);
}
