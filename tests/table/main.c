/* SPDX-License-Identifier: MIT */
/*
 * One suite for every engine, family and vector path:
 *
 *   test_table flat|lpc|radix|portable|avx2|avx512 4|6 [PATTERN]
 *
 * An engine runs its groups, flat on the best path that the CPU has. A path runs flat through the
 * groups in which the path matters. PATTERN picks tests by name, with * and ?.
 */
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include <libfib/text.h>

#include "table/suite.h"

static const struct {
	const struct group *group;
	enum { EVERY_PATH, EVERY_ENGINE, FLAT_ONLY } runs_on;
	bool ipv6_only;
} plan[] = {
	{&edges_group, EVERY_PATH, false},	{&arguments_group, EVERY_ENGINE, false},
	{&queries_group, EVERY_ENGINE, false},	{&sources_group, EVERY_PATH, true},
	{&lifetime_group, EVERY_ENGINE, false}, {&inspect_group, EVERY_ENGINE, false},
	{&churn_group, EVERY_PATH, false},	{&bulk_group, EVERY_ENGINE, false},
	{&batch_group, EVERY_PATH, false},	{&no_memory_group, EVERY_ENGINE, false},
	{&readers_group, EVERY_ENGINE, false},	{&hosts_group, EVERY_PATH, false},
	{&inline_group, EVERY_ENGINE, false},	{&growth_group, EVERY_ENGINE, false},
	{&renewal_group, FLAT_ONLY, false},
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

/* Return: how many of the variant's tests match @pattern. They go to @chosen, unless it is NULL. */
static size_t choose_tests(const char *pattern, struct CMUnitTest *chosen)
{
	size_t count = 0;
	for (size_t i = 0; i < ARRAY_SIZE(plan); i++) {
		const struct group *g = plan[i].group;
		if ((variant.simd && plan[i].runs_on != EVERY_PATH) ||
		    (variant.engine != FIB_ENGINE_FLAT && plan[i].runs_on == FLAT_ONLY) ||
		    (variant.family == AF_INET && plan[i].ipv6_only))
			continue;
		for (size_t t = 0; t < g->count; t++) {
			if (fnmatch(pattern, g->tests[t].name, 0) != 0)
				continue;
			if (chosen)
				chosen[count] = g->tests[t];
			count++;
		}
	}
	return count;
}

int main(int argc, char **argv)
{
	if (argc < 3 || argc > 4 || !parse_variant(argv[1], argv[2])) {
		fprintf(stderr, "usage: %s ENGINE|PATH 4|6 [PATTERN]\n", argv[0]);
		return EXIT_FAILURE;
	}
	if (cpu_lacks_path())
		skip_program("this CPU lacks %s", argv[1]);

	const char *pattern = argc == 4 ? argv[3] : "*";
	const size_t count = choose_tests(pattern, NULL);
	if (!count) {
		fprintf(stderr, "no test matches %s\n", pattern);
		return EXIT_FAILURE;
	}
	fprintf(stderr, "FIB_TEST_SEED=%llu\n", (unsigned long long)env_number("FIB_TEST_SEED", 0));

	struct CMUnitTest *tests = calloc(count, sizeof(*tests));
	assert_non_null(tests);
	const int status = tap_run_all(tests, choose_tests(pattern, tests));
	free(tests);
	return status;
}
