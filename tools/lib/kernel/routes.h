/* SPDX-License-Identifier: MIT */
/* The route source behind --kernel: one table of the current network namespace, read only. */
#ifndef TOOLS_KERNEL_ROUTES_H
#define TOOLS_KERNEL_ROUTES_H

#include "routefile/routefile.h"

/*
 * Fill @file as if it had been read, or die. Labels are in ip's words. @table is main, local,
 * default or a number, and NULL means main. Unless @quiet, a warning counts what is left out.
 */
void kernel_routes_load(struct routefile *file, const char *table, bool quiet);

#endif
