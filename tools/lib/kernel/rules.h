/* SPDX-License-Identifier: MIT */
/* Warnings that the kernel's rules keep table main from having the last word. */
#ifndef TOOLS_KERNEL_RULES_H
#define TOOLS_KERNEL_RULES_H

#include "kernel/routes.h"

/* Warn if @family, or for 0 either family, has rules beside Linux's own. */
void kernel_warn_of_rules(struct fib_mirror *mirror, int family);

/*
 * Warn if table main does not decide a packet that this host sends to @dst. @src has length 0 if
 * there is none. @in_main says whether main has a route for it. Return: whether it warned.
 */
bool kernel_warn_if_diverted(struct fib_mirror *mirror, const struct fib_prefix *dst,
			     const struct fib_prefix *src, bool in_main);

#endif
