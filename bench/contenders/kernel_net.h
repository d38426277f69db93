/* SPDX-License-Identifier: MIT */
/*
 * A network namespace for the kernel's routes, with one link that they all use. The calling thread,
 * and those that it starts, are in it from kernel_net_open() to kernel_net_close().
 */
#ifndef BENCH_KERNEL_NET_H
#define BENCH_KERNEL_NET_H

#include <libfib/router_types.h>

/* Forwarding is on for the first, and off for the second. */
enum { FORWARDING_LINK = 100, CLOSED_LINK = 1 };

/* A next hop is told by the last 32 bits of its gateway, which count from here (100.64.0.0/10). */
#define FIRST_GATEWAY 0x64400000U
#define MAX_GATEWAYS  (1U << 22)

struct kernel_net {
	int home; /* the namespace to go back to */
	struct mnl_socket *socket;
};

/* These return 0 or a negative errno. */
int kernel_net_open(struct kernel_net *net);
int kernel_net_change(struct kernel_net *net, uint32_t table, const struct fib_change *change);

/* Add or remove a rule that selects by source or mark, and may suppress. */
int kernel_net_rule(struct kernel_net *net, const struct fib_policy *rule, bool adds);

void kernel_net_close(struct kernel_net *net);

#endif
