/* SPDX-License-Identifier: MIT */
/* The compiled classifier, against a scan of the rules. Each table's one route has its id as MTU.
 */
#include <errno.h>
#include <stdlib.h>

#include "router/fixture.h"

#define RULES  1600 /* enough for several blocks */
#define TABLES 64

struct model {
	struct fib_policy rules[RULES];
	size_t count;
	struct script *script;
	struct rng rng;
	uint8_t family;
};

static struct fib_prefix random_prefix(struct model *m, unsigned int len)
{
	const struct fib_prefix outer =
		prefix_of(m->family == AF_INET ? "198.18.0.0/20" : "2001:db8::/116");
	return prefix_random_in(&m->rng, &outer, family_width(m->family) - len);
}

static struct fib_range random_range(struct rng *rng)
{
	const uint32_t first = rng_between(rng, 1, 3000);
	return (struct fib_range){first, first + (rng_one_in(rng, 2) ? 0 : rng_below(rng, 400))};
}

static void add_selector(struct model *m, struct fib_policy *rule)
{
	struct rng *rng = &m->rng;
	const uint32_t kind = rng_below(rng, 9);
	if (kind < 2) {
		*(kind ? &rule->from : &rule->to) = random_prefix(m, rng_below(rng, 10));
	} else if (kind == 2) {
		rule->mark_mask = (uint32_t)rng_next(rng) & 0x80000f0f;
		rule->mark = (uint32_t)rng_next(rng) & rule->mark_mask;
	} else if (kind == 3) {
		snprintf(rng_one_in(rng, 2) ? rule->iif : rule->oif, FIB_NAME_SIZE, "eth%u",
			 rng_below(rng, 6));
	} else if (kind == 4) {
		rule->tos = (uint8_t)(4 * rng_below(rng, 8));
	} else if (kind == 5) {
		rule->ip_protocol = (uint8_t)rng_below(rng, 20);
	} else if (kind < 8) {
		*(kind == 6 ? &rule->sports : &rule->dports) = random_range(rng);
	} else {
		rule->uids = random_range(rng);
		rule->flags |= FIB_POLICY_UIDS;
	}
}

static struct fib_policy random_rule(struct model *m)
{
	struct rng *rng = &m->rng;
	struct fib_policy rule = {.family = m->family,
				  .flags = FIB_POLICY_PRIORITY,
				  .priority = rng_between(rng, 1, 2000),
				  .action = FIB_ACTION_LOOKUP,
				  .table = 1000 + rng_below(rng, TABLES + 8)};
	for (uint32_t n = rng_between(rng, 3, 5); n > 0; n--)
		add_selector(m, &rule);
	if (rng_one_in(rng, 10)) {
		rule.action = FIB_ACTION_GOTO;
		rule.target = rule.priority + rng_between(rng, 1, 30);
		rule.flags |= rng_one_in(rng, 4) ? FIB_POLICY_INVERT : 0;
		rule.table = 0;
	}
	return rule;
}

static bool in_range(uint32_t value, struct fib_range range)
{
	return !range.last || (value >= range.first && value <= range.last);
}

static bool in_prefix(const struct fib_prefix *prefix, const union fib_address *address)
{
	const struct fib_prefix host = {
		.addr.v6 = address->v6, (uint8_t)family_width(prefix->family), prefix->family};
	return !prefix->len || prefix_covers(prefix, &host);
}

static bool on_link(const char *name, uint32_t ifindex)
{
	return !*name || ifindex == ETH((uint32_t)(name[3] - '0'));
}

static bool model_matches(const struct fib_policy *rule, const struct fib_flow *flow)
{
	const bool all = in_prefix(&rule->from, &flow->src) && in_prefix(&rule->to, &flow->dst) &&
			 (flow->mark & rule->mark_mask) == rule->mark &&
			 on_link(rule->iif, flow->iif) && on_link(rule->oif, flow->oif) &&
			 (!rule->tos || rule->tos == (flow->tos & 0x1c)) &&
			 (!rule->ip_protocol || rule->ip_protocol == flow->ip_protocol) &&
			 in_range(flow->sport, rule->sports) &&
			 in_range(flow->dport, rule->dports) && in_range(flow->uid, rule->uids);
	return all != ((rule->flags & FIB_POLICY_INVERT) != 0);
}

/* The table that decides, or 0. */
static uint32_t model_lookup(const struct model *m, const struct fib_flow *flow)
{
	for (size_t i = 0; i < m->count; i++) {
		const struct fib_policy *rule = &m->rules[i];
		if (!model_matches(rule, flow))
			continue;
		if (rule->table && rule->table < 1000 + TABLES)
			return rule->table;
		for (size_t j = i;
		     rule->target && j < m->count && m->rules[j].priority <= rule->target; j++) {
			if (m->rules[j].priority == rule->target) {
				i = j - 1;
				break;
			}
		}
	}
	return 0;
}

static size_t check_flows(struct model *m)
{
	struct rng *rng = &m->rng;
	size_t decided = 0;
	for (int i = 0; i < 200; i++) {
		struct fib_flow flow = {.family = m->family};
		struct fib_decision way;
		flow.dst.v6 = random_prefix(m, 0).addr.v6;
		flow.src.v6 = random_prefix(m, 0).addr.v6;
		flow.mark = (uint32_t)rng_next(rng);
		flow.iif = ETH(rng_below(rng, 4));
		flow.oif = rng_one_in(rng, 2) ? ETH(0) : 0;
		flow.tos = (uint8_t)rng_below(rng, 32);
		flow.ip_protocol = (uint8_t)rng_below(rng, 20);
		flow.sport = (uint16_t)rng_below(rng, 3400);
		flow.dport = (uint16_t)rng_below(rng, 3400);
		flow.uid = rng_below(rng, 3400);
		fib_router_lookup_batch(m->script->router, &flow, &way, 1);
		assert_int_equal(way.mtu, model_lookup(m, &flow));
		decided += way.mtu != 0;
	}
	return decided;
}

static void add_random_rule(struct model *m)
{
	const struct fib_policy rule = random_rule(m);
	size_t at = m->count;
	const int error = fib_router_add_policy(m->script->router, &rule);
	if (error == -EEXIST)
		return;
	assert_int_equal(error, 0);
	for (m->count++; at > 0 && m->rules[at - 1].priority > rule.priority; at--)
		m->rules[at] = m->rules[at - 1];
	m->rules[at] = rule;
}

static void remove_random_rule(struct model *m)
{
	size_t at = rng_below(&m->rng, (uint32_t)m->count);
	const struct fib_policy first = {m->family, .flags = FIB_POLICY_PRIORITY,
					 m->rules[at].priority};
	while (at > 0 && m->rules[at - 1].priority == first.priority)
		at--;
	assert_int_equal(fib_router_remove_policy(m->script->router, &first), 0);
	memmove(&m->rules[at], &m->rules[at + 1], (--m->count - at) * sizeof(m->rules[0]));
}

static void run_model(struct script *s, uint8_t family, size_t rules)
{
	struct model *m = calloc(1, sizeof(*m));
	size_t decided = 0;
	assert_non_null(m);
	m->script = s;
	m->rng = rng_seeded(family);
	m->family = family;
	for (int id = 1000; id < 1000 + TABLES; id++)
		IP(s, "-%d route add default dev eth0 table %d mtu %d", family == AF_INET ? 4 : 6,
		   id, id);
	while (m->count < rules) {
		add_random_rule(m);
		decided += m->count % 100 == 1 ? check_flows(m) : 0;
	}
	for (size_t n = 0; n < 400; n++) {
		remove_random_rule(m);
		decided += n % 50 == 0 ? check_flows(m) : 0;
	}
	assert_true(decided > 500);
	free(m);
}

static void ipv4_rules_match_as_a_scan_does(void **state)
{
	run_model(*state, AF_INET, RULES);
}

static void ipv6_rules_match_as_a_scan_does(void **state)
{
	run_model(*state, AF_INET6, 600);
}

static void a_rule_follows_the_name_and_not_the_link(void **state)
{
	struct script *s = *state;
	struct fib_flow flow = flow_to("10.0.0.9");
	struct fib_decision way;
	flow.iif = ETH(1);
	IP(s, "rule add iif wan prohibit");
	assert_int_equal(fib_router_lookup(s->router, &flow, &way), 0);
	IP(s, "link set eth1 name wan");
	assert_int_equal(fib_router_lookup(s->router, &flow, &way), -EACCES);
	IP(s, "link del wan");
	assert_int_equal(fib_router_lookup(s->router, &flow, &way), 0);
}

static void deleting_a_default_rule_takes_effect_at_once(void **state)
{
	struct script *s = *state;
	IP(s, "rule del pref 32766");
	assert_int_equal(decide(s->router, "10.0.0.9").error, -ENETUNREACH);
	IP(s, "rule add pref 32766 lookup main");
	assert_int_equal(decide(s->router, "10.0.0.9").ifindex, ETH(0));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		FIXTURE_TEST(ipv4_rules_match_as_a_scan_does),
		FIXTURE_TEST(ipv6_rules_match_as_a_scan_does),
		FIXTURE_TEST(a_rule_follows_the_name_and_not_the_link),
		FIXTURE_TEST(deleting_a_default_rule_takes_effect_at_once),
	};
	return RUN_TESTS(tests);
}
