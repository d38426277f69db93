/* SPDX-License-Identifier: MIT */
/* The fib6 radix tree as a tree; store/tree.h has the contracts. */
#ifndef FIB_STORE_RADIX_RADIX_H
#define FIB_STORE_RADIX_RADIX_H

#include "store/tree.h"

#define radix_ops FAMILY(radix_ops)
extern const struct tree_ops radix_ops;

#endif
