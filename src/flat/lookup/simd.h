/* SPDX-License-Identifier: MIT */
/* What path.h makes for each instruction set: a choice of the functions that suit an index. */
#ifndef FIB_FLAT_LOOKUP_SIMD_H
#define FIB_FLAT_LOOKUP_SIMD_H

#include "flat/lookup/view.h"

typedef struct view_fns path_fn(const struct fib_index *index);
path_fn fib__path_portable, fib__path_avx2, fib__path_avx512;

#endif
