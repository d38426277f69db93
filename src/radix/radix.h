/* SPDX-License-Identifier: MIT */
/* The fib6 radix tree as a tree; base/tree.h has the contracts. */
#ifndef FIB_RADIX_RADIX_H
#define FIB_RADIX_RADIX_H

#include "base/tree.h"

#define radix_ops FAMILY(radix_ops)
extern const struct tree_ops radix_ops;

#endif
