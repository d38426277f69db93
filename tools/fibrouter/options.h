/* SPDX-License-Identifier: MIT */
/* fibrouter's command line. */
#ifndef FORWARD_OPTIONS_H
#define FORWARD_OPTIONS_H

#include <libfib/netlink.h>

enum { MAX_THREADS = 64 };

struct options {
	struct fib_router_opts router;
	struct fib_mirror_opts mirror;
	size_t threads, ring_slots;
	bool bypass;
	uint64_t icmp_rate;
	uint64_t interval; /* seconds between lines of counters; 0 for none */
	char **interfaces; /* ends with NULL */
};

/* It exits after --help, --version or a mistake. */
void options_parse(struct options *options, int argc, char **argv);

#endif
