/* SPDX-License-Identifier: MIT */
/* A network namespace of the test's own, so that no test touches the machine's network. */
#ifndef SUPPORT_NETNS_H
#define SUPPORT_NETNS_H

/*
 * Move the calling thread, and what it starts later, to a new namespace with only lo, which is up.
 * Without privileges that takes a user namespace, so the first call must come before any thread
 * starts, and fib_create() starts one. Return: 0 or a negative errno.
 */
int netns_enter(void);

/* For the start of main(): the same, or say why not and exit as a skipped test. */
void netns_enter_or_skip(void);

#endif
