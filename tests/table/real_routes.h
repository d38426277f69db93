/* SPDX-License-Identifier: MIT */
/* Real tables and updates, for the tests that can do without them. */
#ifndef TABLE_REAL_ROUTES_H
#define TABLE_REAL_ROUTES_H

#include <stdlib.h>

#include "routefile/routefile.h"
#include "support/test.h"

/* Read the file @name of the data folder, or skip the running test. */
static inline void real_routes_or_skip(struct routefile *file, const char *name, bool keep_changes)
{
	char error[ROUTEFILE_ERROR_SIZE];
	char *path = data_path_or_skip(name);
	int result = routefile_read(file, path,
				    &(struct routefile_opts){.keep_changes = keep_changes}, error);
	free(path);
	if (result)
		fail_msg("%s", error);
}

#endif
