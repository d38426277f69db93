/* SPDX-License-Identifier: MIT */
/* The reverse-path check of a burst. */
#ifndef FIB_ROUTER_LOOKUP_BURST_SOURCES_H
#define FIB_ROUTER_LOOKUP_BURST_SOURCES_H

#include "router/lookup/burst.h"

/* The packets whose sources do not plainly pass. Only fib_router_check_source() can fail them. */
uint64_t fib__burst_doubtful_sources(const struct burst *burst, bool v6, enum fib_rpf mode);

#endif
