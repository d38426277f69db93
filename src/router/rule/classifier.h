/* SPDX-License-Identifier: MIT */
/* Compiling rules for lookup/rule_scan.h. */
#ifndef FIB_ROUTER_RULE_CLASSIFIER_H
#define FIB_ROUTER_RULE_CLASSIFIER_H

#include "router/lookup/rule_scan.h"

/* A bit for each byte of the key that can rule @rule out. */
uint64_t fib__tested_bytes(const struct rule *rule);

/* Compile at most BLOCK_RULES rules. NULL if there is no memory. */
struct rule_block *fib__block_compile(struct fib_router *router, struct rule *const *rules,
				      size_t count);

#endif
