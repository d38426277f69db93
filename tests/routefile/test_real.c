/* SPDX-License-Identifier: MIT */
/* Files from real collectors and routers, against their published counts and bgpdump's prefixes. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

static char error[ROUTEFILE_ERROR_SIZE];

static int read_data(struct routefile *file, const char *name, struct routefile_opts opts)
{
	char *path = data_path_or_skip(name);

	const int result = routefile_read(file, path, &opts, error);
	free(path);
	return result;
}

/* Return: how many of the prefixes that @name.expected lists are missing from the dump. */
static size_t compare_with_expected(const char *name, const char *suffix, bool truncated)
{
	struct routefile dump, expected, both = {0};
	char path[200];

	snprintf(path, sizeof(path), "formats/%s%s", name, suffix);
	assert_int_equal(
		read_data(&dump, path, (struct routefile_opts){.allow_truncated = truncated}), 0);
	snprintf(path, sizeof(path), "formats/%s.expected", name);
	assert_int_equal(read_data(&expected, path, DEFAULTS), 0);
	for (size_t i = 0; i < expected.route_count; i++)
		assert_int_equal(routefile_add(&both, &expected.routes[i], ""), 0);
	for (size_t i = 0; i < dump.route_count; i++)
		assert_int_equal(routefile_add(&both, &dump.routes[i], ""), -EEXIST);

	const size_t missing = expected.route_count - dump.route_count;
	routefile_free(&dump);
	routefile_free(&expected);
	routefile_free(&both);
	return missing;
}

static void rib_dumps_hold_the_prefixes_that_bgpdump_finds(void **state)
{
	static const char *const names[] = {"bird-addpath-v4", "bird-addpath-v6", "openbgpd-v1",
					    "openbgpd-v2", "quagga-v2"};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_int_equal(compare_with_expected(names[i], ".mrt", false), 0);
	assert_int_equal(compare_with_expected("ris-bview-20020722", ".mrt.gz", false), 0);
}

static void a_cut_off_dump_loads_only_on_request(void **state)
{
	struct routefile file;

	(void)state;
	assert_true(read_data(&file, "formats/routeviews-20140523-truncated.mrt.bz2", DEFAULTS) <
		    0);
	assert_contains(error, "offset");
	assert_contains(error, "cut off");
	assert_int_equal(compare_with_expected("routeviews6-20151101-truncated", ".mrt.bz2", true),
			 0);
}

static void an_updates_file_points_to_bgpdump(void **state)
{
	struct routefile file;

	(void)state;
	assert_true(read_data(&file, "formats/ris-updates-20100722.mrt.gz", DEFAULTS) < 0);
	assert_contains(error, "bgpdump -m");
}

static void text_files_have_their_published_counts(void **state)
{
	static const struct {
		const char *name;
		size_t routes;
	} files[] = {
		{"formats/amazon-v4.txt", 7904},
		{"formats/amazon-v6.txt", 3108},
		{"formats/caida-v4.pfx2as", 22115},
		{"formats/caida-v6.pfx2as.gz", 83125},
		{"formats/ip-route.txt", 4},
		{"formats/pyasn-20151101-excerpt.dat", 10000},
		{"tables/ris-20260511-v6.txt.xz", 246175},
	};
	struct routefile file;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		assert_int_equal(read_data(&file, files[i].name, DEFAULTS), 0);
		assert_int_equal(file.route_count, files[i].routes);
		routefile_free(&file);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rib_dumps_hold_the_prefixes_that_bgpdump_finds),
		cmocka_unit_test(a_cut_off_dump_loads_only_on_request),
		cmocka_unit_test(an_updates_file_points_to_bgpdump),
		cmocka_unit_test(text_files_have_their_published_counts),
	};
	return RUN_TESTS(tests);
}
