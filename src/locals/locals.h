/* SPDX-License-Identifier: MIT */
/* What a router needs of its local-address table beyond <libfib/local.h>. */
#ifndef FIB_LOCALS_LOCALS_H
#define FIB_LOCALS_LOCALS_H

#include <libfib/local.h>

/* As fib_reclaim() and fib_barrier(). */
size_t fib__locals_reclaim(struct fib_locals *locals);
int fib__locals_barrier(struct fib_locals *locals);

#endif
