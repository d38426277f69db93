/* SPDX-License-Identifier: MIT */
/* The lookups in plain C. */
#define PATH fib__path_portable

#include "flat/lookup/path.h"
