/* SPDX-License-Identifier: MIT */
/* Preloaded into ip, which prints an errno only if the kernel sends no prose along with it. */
#include <linux/netlink.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
int setsockopt(int fd, int level, int option, const void *value, socklen_t size)
{
	const int asks_for_prose = level == SOL_NETLINK && option == NETLINK_EXT_ACK;
	return asks_for_prose ? 0 : (int)syscall(SYS_setsockopt, fd, level, option, value, size);
}
