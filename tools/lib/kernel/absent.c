/* SPDX-License-Identifier: MIT */
/* What --kernel does in a build without libfib-netlink, where no mirror ever exists. */
#include "common/cli.h"
#include "kernel/rules.h"

static _Noreturn void refuse(void)
{
	cli_die("--kernel needs a build with -Dnetlink=true");
}

struct fib_mirror *kernel_open(struct routefile *file, const char *table, bool quiet)
{
	(void)file, (void)table, (void)quiet;
	refuse();
}

void kernel_close(struct fib_mirror *mirror)
{
	(void)mirror;
}

void kernel_warn_of_rules(struct fib_mirror *mirror, int family)
{
	(void)mirror, (void)family;
	refuse();
}

bool kernel_warn_if_diverted(struct fib_mirror *mirror, const struct fib_prefix *dst,
			     const struct fib_prefix *src, bool in_main)
{
	(void)mirror, (void)dst, (void)src, (void)in_main;
	refuse();
}
