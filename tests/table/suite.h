/* SPDX-License-Identifier: MIT */
/* The groups of the table suite. Each test gets a new rig, of the variant under test, as state. */
#ifndef TABLE_SUITE_H
#define TABLE_SUITE_H

#include "table/draw.h"

struct group {
	const struct CMUnitTest *tests;
	size_t count;
};

int rig_setup(void **state);
int rig_teardown(void **state);

/* The name is the initial state, from which rig_setup() takes the seed. */
#define RIG_TEST(f)                                                                                \
	{                                                                                          \
#f, f, rig_setup, rig_teardown, (void *)#f                                         \
	}

#define DEFINE_GROUP(name, ...)                                                                    \
	static const struct CMUnitTest tests[] = {__VA_ARGS__};                                    \
	const struct group name##_group = {tests, ARRAY_SIZE(tests)}

extern const struct group arguments_group, batch_group, bulk_group, churn_group, edges_group,
	growth_group, hosts_group, inline_group, inspect_group, lifetime_group, no_memory_group,
	queries_group, readers_group, renewal_group, sources_group;

#endif
