/* SPDX-License-Identifier: MIT */
/* A test program that ends in the way that its argument names, for test_skips. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/test.h"

static const char *outcome;

static void first(void **state)
{
	(void)state;
	puts("not ok - this is no result");
	if (strcmp(outcome, "skip") == 0)
		skip_test("there are %d cores", 0);
	if (strcmp(outcome, "data") == 0)
		free(data_path_or_skip("absent"));
	assert_string_not_equal(outcome, "fail");
}

static void second(void **state)
{
	(void)state;
	if (strcmp(outcome, "exit") == 0)
		exit(EXIT_SUCCESS);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(first), cmocka_unit_test(second)};
	outcome = argv[argc - 1];
	if (strcmp(outcome, "skip_all") == 0)
		skip_program("this CPU lacks %s", "avx9");
	return RUN_TESTS(tests);
}
