/* SPDX-License-Identifier: MIT */
/* What tests take from their environment. */
#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

char *data_path_or_skip(const char *name)
{
	const char *folder = getenv("FIB_DATA_DIR");
	char *path = NULL;
	if (!folder || !*folder)
		skip_test("FIB_DATA_DIR is not set");
	if (asprintf(&path, "%s/%s", folder, name) < 0)
		abort();
	if (access(path, R_OK) == 0)
		return path;
	free(path);
	skip_test("%s is not in FIB_DATA_DIR", name);
}

uint64_t env_number(const char *name, uint64_t fallback)
{
	const char *text = getenv(name);
	char *end = NULL;
	if (!text || !*text)
		return fallback;
	uint64_t value = strtoull(text, &end, 0);
	if (*end) {
		fprintf(stderr, "%s=%s is not a number\n", name, text);
		exit(EXIT_FAILURE);
	}
	return value;
}
