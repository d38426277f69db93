/* SPDX-License-Identifier: MIT */
/* Fatal errors, the clock, hardware addresses and socket options. */
#include "fibrouter/system.h"

#include <errno.h>
#include <linux/filter.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <time.h>

#include "common/cli.h"

int must(int result, const char *action)
{
	if (result < 0)
		cli_die("cannot %s: %s%s", action, strerror(errno),
			errno == EPERM ? " (it takes CAP_NET_RAW and CAP_NET_ADMIN)" : "");
	return result;
}

uint64_t clock_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

int read_ethernet_address(int fd, uint32_t ifindex, uint8_t mac[MAC_SIZE])
{
	struct ifreq request = {.ifr_ifindex = (int)ifindex};

	if (ioctl(fd, SIOCGIFNAME, &request) < 0 || ioctl(fd, SIOCGIFHWADDR, &request) < 0)
		return -1;
	if (request.ifr_hwaddr.sa_family != ARPHRD_ETHER) {
		errno = EMEDIUMTYPE;
		return -1;
	}
	memcpy(mac, request.ifr_hwaddr.sa_data, MAC_SIZE);
	return 0;
}

void receive_nothing(int fd)
{
	struct sock_filter refuse = BPF_STMT(BPF_RET | BPF_K, 0);
	const struct sock_fprog program = {.len = 1, .filter = &refuse};

	must(setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof(program)),
	     "attach a socket filter");
}

void enlarge_buffers(int fd, int bytes)
{
	/* In a user namespace only the plain options work, and net.core.rmem_max caps them. */
	if (setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &bytes, sizeof(bytes)) < 0)
		setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &bytes, sizeof(bytes));
	if (setsockopt(fd, SOL_SOCKET, SO_SNDBUFFORCE, &bytes, sizeof(bytes)) < 0)
		setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &bytes, sizeof(bytes));
}
