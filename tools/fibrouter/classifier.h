/* SPDX-License-Identifier: MIT */
/* The BPF program that turns transit packets away from the kernel, and the map that guides it. */
#ifndef FORWARD_CLASSIFIER_H
#define FORWARD_CLASSIFIER_H

#include <libfib/fib.h>

/* These return a descriptor or 0, or else a negative errno. */

/* A map of the destinations that the kernel must still get. */
int classifier_create_map(void);
int classifier_add(int map, const struct fib_prefix *prefix);
int classifier_remove(int map, const struct fib_prefix *prefix);

int classifier_load(int map);

/* A program that runs the first one in the program array @array, or does nothing if it is empty. */
int classifier_load_caller(int array);

#endif
