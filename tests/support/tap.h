/* SPDX-License-Identifier: MIT */
/*
 * Running cmocka's tests with results in the Test Anything Protocol. cmocka's own TAP has no place
 * for the reason of a skip, and its version 1.1.5 reports a skip as a failure.
 */
#ifndef SUPPORT_TAP_H
#define SUPPORT_TAP_H

#include <stdbool.h>
#include <stddef.h>

struct CMUnitTest;

/* The end of most main()s. Return: the exit status. */
#define RUN_TESTS(tests) tap_run_all(tests, sizeof(tests) / sizeof((tests)[0]))
int tap_run_all(const struct CMUnitTest *tests, size_t count);

/* Announce @count tests. From here on, all other output goes to standard error. */
void tap_plan(size_t count);

/* Return: false if it failed. */
bool tap_run(const struct CMUnitTest *test);

/* End the running test as skipped. CI accepts only the reasons in .ci/allowed-skips. */
__attribute__((format(printf, 1, 2))) _Noreturn void skip_test(const char *reason, ...);

/* The same for the whole program, before any test runs. */
__attribute__((format(printf, 1, 2))) _Noreturn void skip_program(const char *reason, ...);

#endif
