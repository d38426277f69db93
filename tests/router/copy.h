/* SPDX-License-Identifier: MIT */
/* Resynchronising a mirror with another router, as a feed does from the kernel's dumps. */
#ifndef ROUTER_COPY_H
#define ROUTER_COPY_H

#include <libfib/router.h>

/* Return: 0, or the first error. */
int copy_router(struct fib_router *mirror, const struct fib_router *source);

#endif
