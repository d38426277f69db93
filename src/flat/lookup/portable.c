/* SPDX-License-Identifier: MIT */
/* Batch lookups in plain C. */
#define PATH fib__path_portable

#include "flat/lookup/batch.h"
