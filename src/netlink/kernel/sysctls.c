/* SPDX-License-Identifier: MIT */
/* Reading sysctls as link flags. */
#include "netlink/kernel/sysctls.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include <libfib/router_types.h>

static const struct {
	const char *path;
	uint32_t flag;
} files[SYSCTLS] = {
	[SYSCTL_ACCEPT_LOCAL] = {"/proc/sys/net/ipv4/conf/all/accept_local", FIB_LINK_ACCEPT_LOCAL},
	[SYSCTL_SRC_VALID_MARK] = {"/proc/sys/net/ipv4/conf/all/src_valid_mark",
				   FIB_LINK_SRC_VALID_MARK},
	[SYSCTL_KEEP_ADDRESSES6] = {"/proc/sys/net/ipv6/conf/all/keep_addr_on_down",
				    FIB_LINK_KEEP_ADDRESSES6},
};

int fib__sysctls_open(struct sysctls *sysctls)
{
	int error = 0;
	for (size_t i = 0; i < SYSCTLS; i++) {
		sysctls->fds[i] = open(files[i].path, O_RDONLY | O_CLOEXEC);
		if (sysctls->fds[i] < 0 && (errno == EMFILE || errno == ENFILE || errno == ENOMEM))
			error = -errno;
	}
	return error;
}

void fib__sysctls_close(struct sysctls *sysctls)
{
	for (size_t i = 0; i < SYSCTLS; i++)
		if (sysctls->fds[i] >= 0)
			close(sysctls->fds[i]);
}

void fib__sysctls_read(struct sysctls *sysctls)
{
	sysctls->set = sysctls->cleared = 0;
	for (size_t i = 0; i < SYSCTLS; i++) {
		char text[16] = "";
		if (sysctls->fds[i] < 0 || pread(sysctls->fds[i], text, sizeof(text) - 1, 0) < 0)
			continue;
		const long value = strtol(text, NULL, 10);
		if (value < 0 && i == SYSCTL_KEEP_ADDRESSES6)
			sysctls->cleared |= files[i].flag;
		else if (value)
			sysctls->set |= files[i].flag;
	}
}
