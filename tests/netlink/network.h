/* SPDX-License-Identifier: MIT */
/*
 * The kernel's side of the tests: a fresh namespace, and changes to it. It has the links v0, v1
 * and v2, with the peers p0, p1 and p2. Link vN has the index V0 + N, 192.0.(2 + N).9/24 and
 * 2001:db8:0:N::9/64. What cannot be done aborts.
 */
#ifndef NETLINK_TEST_NETWORK_H
#define NETLINK_TEST_NETWORK_H

#include <libfib/fib.h>

enum { V0 = 10, V1, V2, LINKS = 3 };

/* For the start of main(): exit as a skipped test without namespaces, ip or veth. */
void network_require(void);

/* Move to a new namespace, as described above. */
void network_enter(void);

/* Make the pair vN and pN. */
void network_add_link(unsigned int n);

/* Run lines of `ip -batch`, all of which must succeed. */
__attribute__((format(printf, 1, 2))) void ip(const char *format, ...);

/* As ip(), for @family, but silently and past any failure. Return: whether none failed. */
bool ip_try(int family, const char *lines);

/* The output of a shell command, to be freed. */
char *output_of(const char *command);

/* Set /proc/sys/net/@path. Return: whether it is there. */
bool set_sysctl(const char *path, int value);

/*
 * Replace or remove routes as fast as the kernel takes them, through gateway 10 + nexthop % 200
 * on v0. A removal may find no route.
 */
void network_apply(const struct fib_change *changes, size_t count);

/* Do so for the routes numbered from @first: /24s of 16.0.0.0/4, or /48s of 2400::/16. */
void network_apply_range(int family, enum fib_op op, uint32_t first, uint32_t count, uint32_t step);
struct fib_prefix numbered_prefix(int family, uint32_t number);

#endif
