/* SPDX-License-Identifier: MIT */
/* The settings for "all" links that only /proc/sys shows. */
#ifndef FIB_NETLINK_KERNEL_SYSCTLS_H
#define FIB_NETLINK_KERNEL_SYSCTLS_H

#include <stdint.h>

enum sysctl { SYSCTL_ACCEPT_LOCAL, SYSCTL_SRC_VALID_MARK, SYSCTL_KEEP_ADDRESSES6, SYSCTLS };

struct sysctls {
	int fds[SYSCTLS];
	uint32_t set, cleared; /* link flags, as last read */
};

/*
 * The files stay open, which ties them to the caller's namespace, whichever thread reads them
 * later. One that is not there counts as 0, its default.
 * Return: 0 or the error of open(). On an error, too, they are to be closed.
 */
int fib__sysctls_open(struct sysctls *sysctls);
void fib__sysctls_close(struct sysctls *sysctls);

void fib__sysctls_read(struct sysctls *sysctls);

#endif
