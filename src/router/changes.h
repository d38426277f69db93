/* SPDX-License-Identifier: MIT */
/* The bracket around a change to anything but routes alone. */
#ifndef FIB_ROUTER_CHANGES_H
#define FIB_ROUTER_CHANGES_H

#include "router/state.h"

void fib__change_begin(struct fib_router *router);

/* Remove the routes that have lost their next hops, and unlock. Return: @result. */
int fib__change_end(struct fib_router *router, int result);

#endif
