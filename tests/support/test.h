/* SPDX-License-Identifier: MIT */
/* cmocka with the headers that it needs, and what most test programs want beside it. */
#ifndef SUPPORT_TEST_H
#define SUPPORT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "support/tap.h"

/* With these a skip would pass unseen. RUN_TESTS() and skip_test() take their place. */
#undef cmocka_run_group_tests
#undef skip

/* cmocka does not declare that a failed assertion never returns, so tell the analyser. */
#ifdef __clang_analyzer__
#undef assert_true
#undef assert_non_null
#undef fail
#define assert_true(c)	   ((c) ? (void)0 : __builtin_trap())
#define assert_non_null(p) assert_true((p) != NULL)
#define fail()		   __builtin_trap()
#endif

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(a) (sizeof(a) / sizeof((a)[0]))
#endif

/* The path of @name in the folder of real routing data, to be freed. */
char *data_path_or_skip(const char *name);

/* The number in the environment variable @name, or @fallback if it is unset or empty. */
uint64_t env_number(const char *name, uint64_t fallback);

#endif
