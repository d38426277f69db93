/* SPDX-License-Identifier: MIT */
/* What a mirror does not hold of the current network namespace. These only read, and die on
 * failure. */
#ifndef TOOLS_KERNEL_HOST_H
#define TOOLS_KERNEL_HOST_H

#include <libfib/router.h>

struct kernel_link {
	uint32_t ifindex, master;
	uint32_t lower; /* its parent or peer, if that is in this namespace */
	bool starts_dormant;
	char kind[FIB_NAME_SIZE];	 /* "" for hardware */
	char (*altnames)[FIB_NAME_SIZE]; /* but for longer ones */
	size_t altname_count;
};

struct kernel_links {
	struct kernel_link *at;
	size_t count;
};

struct kernel_links kernel_links_read(void);
void kernel_links_free(struct kernel_links *links);

/* The number in /proc/sys/@path, or @fallback if there is no such setting. */
int kernel_setting(const char *path, int fallback);

/*
 * Whether IPv4's tables local and main are still searched as one. @own is an IPv4 address that has
 * a route in table local.
 */
bool kernel_tables_are_merged(struct in_addr own);

#endif
