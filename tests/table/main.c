/* SPDX-License-Identifier: MIT */
/*
 * One suite for every engine, family and vector path:
 *
 *   test_table flat|lpc|radix|portable|avx2|avx512 4|6 [PATTERN]
 *
 * An engine runs every group, flat on the best path that the CPU has. A path runs flat through the
 * groups in which the path matters. PATTERN picks tests by name, with * and ?.
 */
#include <stdio.h>
#include <string.h>

#include <libfib/text.h>

#include "table/suite.h"

static const struct {
	const struct group *group;
	bool on_every_path, ipv6_only;
} plan[] = {
	{&edges_group, true, false},	 {&arguments_group, false, false},
	{&queries_group, false, false},	 {&sources_group, true, true},
	{&lifetime_group, false, false}, {&inspect_group, false, false},
	{&churn_group, true, false},	 {&bulk_group, false, false},
	{&batch_group, true, false},	 {&no_memory_group, false, false},
	{&readers_group, false, false},	 {&hosts_group, true, false},
	{&inline_group, false, false},	 {&growth_group, false, false},
};

static struct fib_opts variant = {.size = sizeof(variant)};

int rig_setup(void **state)
{
	/* The paths share an engine, so each gets routes of its own. */
	uint32_t seed = variant.simd;
	for (const char *name = *state; *name; name++)
		seed = seed * 31 + (uint8_t)*name;
	*state = rig_create(&variant, seed);
	return 0;
}

int rig_teardown(void **state)
{
	rig_destroy(*state);
	return 0;
}

static bool parse_variant(const char *name, const char *family)
{
	variant.family = strcmp(family, "4") == 0 ? AF_INET : AF_INET6;
	variant.engine = FIB_ENGINE_FLAT;
	return (variant.family == AF_INET || strcmp(family, "6") == 0) &&
	       (fib_parse_engine(&variant.engine, name) == 0 ||
		fib_parse_simd(&variant.simd, name) == 0);
}

static bool cpu_lacks_path(void)
{
	struct fib_table *t = NULL;
	int error = fib_create(&t, &variant);
	fib_destroy(t);
	return error == -ENOTSUP && variant.simd > FIB_SIMD_PORTABLE;
}

int main(int argc, char **argv)
{
	if (argc < 3 || argc > 4 || !parse_variant(argv[1], argv[2])) {
		fprintf(stderr, "usage: %s ENGINE|PATH 4|6 [PATTERN]\n", argv[0]);
		return EXIT_FAILURE;
	}
	if (cpu_lacks_path()) {
		printf("skipped: this CPU lacks %s\n", argv[1]);
		return EXIT_SKIP;
	}
	if (argc == 4)
		cmocka_set_test_filter(argv[3]);
	printf("FIB_TEST_SEED=%llu\n", (unsigned long long)env_number("FIB_TEST_SEED", 0));

	bool has_failed = false;
	for (size_t i = 0; i < ARRAY_SIZE(plan); i++) {
		const struct group *g = plan[i].group;
		if ((variant.simd && !plan[i].on_every_path) ||
		    (variant.family == AF_INET && plan[i].ipv6_only))
			continue;
		has_failed |= _cmocka_run_group_tests(g->name, g->tests, g->count, NULL, NULL) != 0;
	}
	return has_failed;
}
