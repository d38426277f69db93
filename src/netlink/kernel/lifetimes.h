/* SPDX-License-Identifier: MIT */
/*
 * IPv6 routes that expire. Linux stops using one at once, but announces that only when it collects
 * it, up to 30 seconds later. Until then a router advertisement, or a duplicate add that fails, may
 * give the route another lifetime or MTU, without a message.
 *
 * So the mirror keeps no clock for each route. It reads these routes again when the first of them
 * should expire, and with every periodic recheck, and drops those that the kernel calls expired.
 */
#ifndef FIB_NETLINK_KERNEL_LIFETIMES_H
#define FIB_NETLINK_KERNEL_LIFETIMES_H

#include "netlink/kernel/follower_state.h"

/* The calls that take a route want that of the item at hand. */

/* Note a notification about an IPv6 route, which is to be applied with @verb. */
void fib__lifetimes_hear(struct follower *follower, const struct fib_rt *route, enum fib_verb verb);

/* Note a dumped route. Return: whether it has expired, and so has left the router. */
bool fib__lifetimes_drop_if_expired(struct follower *follower, const struct fib_rt *route);

/* Have rechecks read the routes of @protocol, until after @lifetime_ms and while any expire. */
void fib__lifetimes_watch(struct lifetimes *lifetimes, uint8_t protocol, int64_t lifetime_ms);

/* The first protocol from @protocol upward that is watched, or PROTOCOLS. */
unsigned int fib__lifetimes_next_protocol(const struct lifetimes *lifetimes, unsigned int protocol);

/* A recheck: start, compare each route, replay the notifications that waited, and end. */
void fib__lifetimes_start(struct lifetimes *lifetimes);
void fib__lifetimes_compare(struct follower *follower, const struct fib_rt *route);
void fib__lifetimes_end(struct follower *follower, int64_t started, bool saw_every_route);

#endif
