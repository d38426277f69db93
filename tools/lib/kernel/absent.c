/* SPDX-License-Identifier: MIT */
/* What --kernel does in a build without libfib-netlink. */
#include "common/cli.h"
#include "kernel/routes.h"

void kernel_routes_load(struct routefile *file, const char *table, bool quiet)
{
	(void)file;
	(void)table;
	(void)quiet;
	cli_die("--kernel needs a build with -Dnetlink=true");
}
