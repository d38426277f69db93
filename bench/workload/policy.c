/* SPDX-License-Identifier: MIT */
/* Making sets of rules. */
#include "workload/policy.h"

#include <stdio.h>
#include <stdlib.h>

enum { FIRST_PRIORITY = 2000, TUNNEL_MARK = 51820, SIDE_ROUTES = 10 };

struct fib_prefix customer_subnet(int family, uint64_t customer)
{
	if (family == AF_INET)
		return prefix_from_top(family, (0x0a0000 + customer) << 40, 24);
	return prefix_from_top(family, (0xfd0000000000 + customer) << 16, 48);
}

void customer_link(char name[FIB_NAME_SIZE], uint32_t customer)
{
	snprintf(name, FIB_NAME_SIZE, "vlan%u", customer);
}

/* Rule i looks up side table i, and selects nothing yet. */
static struct policy policy_new(int family, uint32_t rule_count, size_t most_routes)
{
	struct policy policy = {
		.rules = cli_need(calloc(rule_count, sizeof(*policy.rules))),
		.routes = cli_need(calloc(most_routes, sizeof(*policy.routes))),
		.rule_count = rule_count,
	};

	for (uint32_t i = 0; i < rule_count; i++)
		policy.rules[i] = (struct fib_policy){.family = (uint8_t)family,
						      .flags = FIB_POLICY_PRIORITY,
						      .priority = FIRST_PRIORITY + i,
						      .table = FIRST_SIDE_TABLE + i};
	return policy;
}

struct policy policy_of_vpn(const struct workload *view)
{
	struct policy policy = policy_new(view->family, 2, 1);

	policy.rules[0].table = FIB_RT_MAIN;
	policy.rules[0].flags |= FIB_POLICY_SUPPRESS;
	policy.rules[1].mark = TUNNEL_MARK;
	policy.rules[1].flags |= FIB_POLICY_INVERT;
	policy.routes[policy.route_count++] = (struct side_route){
		{.dst = prefix_from_top(view->family, 0, 0)}, policy.rules[1].table};
	return policy;
}

static struct policy policy_of_customers(const struct workload *view, uint32_t count)
{
	struct policy policy = policy_new(view->family, count, (size_t)count * SIDE_ROUTES);

	for (size_t customer = 0; customer < count; customer++)
		for (size_t i = 0; i < SIDE_ROUTES && i < view->count; i++)
			policy.routes[policy.route_count++] = (struct side_route){
				view->routes[(customer * SIDE_ROUTES + i) % view->count],
				policy.rules[customer].table};
	return policy;
}

struct policy policy_by_source(const struct workload *view, uint32_t count)
{
	struct policy policy = policy_of_customers(view, count);

	for (uint32_t i = 0; i < count; i++)
		policy.rules[i].from = customer_subnet(view->family, i);
	return policy;
}

struct policy policy_by_link(const struct workload *view, uint32_t count)
{
	struct policy policy = policy_of_customers(view, count);

	for (uint32_t i = 0; i < count; i++)
		customer_link(policy.rules[i].iif, i);
	return policy;
}

void policy_free(struct policy *policy)
{
	free(policy->rules);
	free(policy->routes);
}
