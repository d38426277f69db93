/* SPDX-License-Identifier: MIT */
/* The route source behind --kernel: one table of the current network namespace, read only. */
#ifndef TOOLS_KERNEL_ROUTES_H
#define TOOLS_KERNEL_ROUTES_H

#include "routefile/routefile.h"

/* The namespace's routing state, with its rules and its other tables. */
struct fib_mirror;

/* Read all of it, or die. @router_flags are enum fib_router_flags. */
struct fib_mirror *kernel_read(uint32_t router_flags);

/*
 * Fill @file as if it had been read, or die. Labels are in ip's words. @table is main, local,
 * default or a number, and NULL means main. Unless @quiet, a warning counts what is left out.
 * Return: what the routes came from, for kernel_close().
 */
struct fib_mirror *kernel_open(struct routefile *file, const char *table, bool quiet);

/* @mirror may be NULL. */
void kernel_close(struct fib_mirror *mirror);

/* For a caller that wants the routes alone. */
static inline void kernel_routes_load(struct routefile *file, const char *table, bool quiet)
{
	kernel_close(kernel_open(file, table, quiet));
}

#endif
