/* SPDX-License-Identifier: MIT */
/* A router's tables. Each lasts while a route or a rule needs it. */
#ifndef FIB_ROUTER_REGISTRY_TABLES_H
#define FIB_ROUTER_REGISTRY_TABLES_H

#include "router/lookup/types.h"

/* Find or make a table, and take a reference. Return: 0, -ENOMEM or -ENOSPC. */
int fib__table_get(struct fib_router *router, uint8_t family, uint32_t id,
		   struct router_table **out);
void fib__table_put(struct fib_router *router, struct router_table *table);

/* Make a store with the router's options. Return: as fib_create(). */
int fib__store_create(const struct fib_router *router, int family, struct fib_table **out);

/* Give @table a store, unless it has one. Return: as fib_create(). */
int fib__table_open(const struct fib_router *router, struct router_table *table);

/* To follow each change to the store, before any other: see lookup/table_reads.h. */
void fib__table_changed(struct fib_router *router, struct router_table *table);

size_t fib__table_bytes(const struct router_table *table);

#endif
