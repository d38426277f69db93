/* SPDX-License-Identifier: MIT */
/* The loop of a caller of <libfib/reader.h>. */
#ifndef BENCH_READER_H
#define BENCH_READER_H

#include "contenders/contender.h"

void reader_look_up(const struct fib_table *table, const struct burst *burst);

#endif
