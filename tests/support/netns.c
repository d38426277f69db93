/* SPDX-License-Identifier: MIT */
/* Entering a new network namespace, with or without privileges. */
#include "support/netns.h"

#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/test.h"

static int write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	int error = write(fd, text, strlen(text)) < 0 ? -errno : 0;
	close(fd);
	return error;
}

/* Being root there lets the programs that the test starts, such as ip, keep their privileges. */
static int enter_as_mapped_root(void)
{
	char uid_map[32], gid_map[32];
	snprintf(uid_map, sizeof(uid_map), "0 %u 1", geteuid());
	snprintf(gid_map, sizeof(gid_map), "0 %u 1", getegid());
	if (unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0)
		return -errno;
	int error = write_file("/proc/self/setgroups", "deny");
	if (!error)
		error = write_file("/proc/self/uid_map", uid_map);
	return error ? error : write_file("/proc/self/gid_map", gid_map);
}

static int raise_loopback(void)
{
	struct ifreq request = {.ifr_name = "lo", .ifr_flags = IFF_UP};
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	if (fd < 0)
		return -errno;
	int error = ioctl(fd, SIOCSIFFLAGS, &request) < 0 ? -errno : 0;
	close(fd);
	return error;
}

int netns_enter(void)
{
	int error = unshare(CLONE_NEWNET) == 0 ? 0 : enter_as_mapped_root();
	return error ? error : raise_loopback();
}

void netns_enter_or_skip(void)
{
	int error = netns_enter();
	if (!error)
		return;
	skip_program("cannot make a network namespace: %s", strerror(-error));
}
