/* SPDX-License-Identifier: MIT */
/* Reading a file from memory, and checking the outcome as text. */
#ifndef TESTS_ROUTEFILE_HARNESS_H
#define TESTS_ROUTEFILE_HARNESS_H

#include "routefile/routefile.h"
#include "support/test.h"

#define DEFAULTS	((struct routefile_opts){0})
#define WITH(text, ...) outcome(text, strlen(text), (struct routefile_opts){__VA_ARGS__})

/*
 * The routes of a file named "f", as "prefix[ from source][ metric n][=label]\n" in order, or
 * "error: " and the message. The text lasts until the next call.
 */
const char *outcome(const void *data, size_t size, struct routefile_opts opts);

/* What the last outcome() warned of, a line each. */
const char *warnings(void);

void assert_contains(const char *text, const char *part);

/* @text gives exactly @routes, with no warning. */
void assert_routes(const char *text, const char *routes);

/* @text is refused, and the message starts with @place and holds @cause. */
void assert_refused(const char *text, const char *place, const char *cause);

#endif
