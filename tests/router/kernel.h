/* SPDX-License-Identifier: MIT */
/* The running kernel, in a network namespace of the test's own, driven through ip. */
#ifndef ROUTER_KERNEL_H
#define ROUTER_KERNEL_H

#include <stdint.h>

/* The paths of ip, and of the library that makes it print errnos. */
void kernel_use(const char *ip, const char *preload);

/* Enter a new namespace, and build cases/setup.txt in it. */
void kernel_start(void);

/* Run one command. Return: what ip printed, errors included, to be freed. */
char *kernel_run(uint8_t family, const char *command);

/* End the processes that those commands have left running. */
void kernel_stop(void);

#endif
