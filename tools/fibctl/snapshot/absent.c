/* SPDX-License-Identifier: MIT */
/* fibctl snapshot in a build without libfib-netlink. */
#include "common/cli.h"
#include "fibctl/commands.h"

int snapshot_main(int argc, char **argv)
{
	(void)argc, (void)argv;
	cli_die("snapshot needs a build with -Dnetlink=true");
}
