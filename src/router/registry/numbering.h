/* SPDX-License-Identifier: MIT */
/*
 * Small numbers for objects that lookups name. Give one back only after a grace period, because a
 * reader may have the number and not yet have followed it.
 */
#ifndef FIB_ROUTER_REGISTRY_NUMBERING_H
#define FIB_ROUTER_REGISTRY_NUMBERING_H

#include "router/lookup/types.h"

/* Make sure that there is a number below @limit to take. Return: 0, -ENOSPC or -ENOMEM. */
int fib__number_reserve(struct fib_router *router, struct numbering *numbering, size_t limit);

/* Take that number for @object. */
uint32_t fib__number_take(struct numbering *numbering, void *object);

/* It does nothing once the numbering is destroyed. */
void fib__number_give_back(struct numbering *numbering, uint32_t number);

/* The next object from *@position, which starts at 0; NULL at the end. */
void *fib__number_next(const struct numbering *numbering, size_t *position);

void fib__numbering_destroy(struct fib_router *router, struct numbering *numbering);

#endif
