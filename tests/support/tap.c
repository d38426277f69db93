/* SPDX-License-Identifier: MIT */
/* Results are written without a buffer, so that a test that forks or crashes leaves them whole. */
#include "support/tap.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/test.h"

static int results = STDOUT_FILENO;
static char skip_reason[256];

void tap_plan(size_t count)
{
	results = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (results < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
		perror("cannot set standard output aside");
		exit(EXIT_FAILURE);
	}
	/* It is the briefest of the forms that say why a test failed. */
	cmocka_set_message_output(CM_OUTPUT_SUBUNIT);
	dprintf(results, "1..%zu\n", count);
}

bool tap_run(const struct CMUnitTest *test)
{
	*skip_reason = '\0';
	const bool passed = _cmocka_run_group_tests(test->name, test, 1, NULL, NULL) == 0;
	if (passed && *skip_reason)
		dprintf(results, "ok - %s # SKIP %s\n", test->name, skip_reason);
	else
		dprintf(results, "%s - %s\n", passed ? "ok" : "not ok", test->name);
	return passed;
}

int tap_run_all(const struct CMUnitTest *tests, size_t count)
{
	bool passed = true;
	tap_plan(count);
	for (size_t i = 0; i < count; i++)
		passed &= tap_run(&tests[i]);
	return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

void skip_test(const char *reason, ...)
{
	va_list args;
	va_start(args, reason);
	vsnprintf(skip_reason, sizeof(skip_reason), reason, args);
	va_end(args);
	_skip(__FILE__, __LINE__);
	abort(); /* cmocka does not declare that it never returns. */
}

void skip_program(const char *reason, ...)
{
	va_list args;
	va_start(args, reason);
	vsnprintf(skip_reason, sizeof(skip_reason), reason, args);
	va_end(args);
	dprintf(results, "1..0 # SKIP %s\n", skip_reason);
	exit(EXIT_SUCCESS);
}
