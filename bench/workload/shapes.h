/* SPDX-License-Identifier: MIT */
/* Tables that look nothing like the Internet's. Their next hops are all 0. */
#ifndef BENCH_SHAPES_H
#define BENCH_SHAPES_H

#include "workload/workload.h"

/* @count prefixes of length @len, at random all over IPv4 or 2000::/3. */
struct workload shape_scattered(int family, unsigned int len, size_t count);

/* /32s that take @density of the addresses of four subnets: at most @density * 2^32 of them. */
struct workload shape_four_subnets(double density, size_t count);

/* /48s at even steps, that take @density of the space which they span. */
struct workload shape_linear_48s(double density, size_t count);

/* /128s at random in /64s, 25 in each. The /64s are scattered over one /32. */
struct workload shape_subnet_hosts(size_t count);

/* Host routes one after another, in ascending order: at most 2^SUBSCRIBER_BITS of them. */
#define SUBSCRIBER_BITS 24
struct workload shape_subscribers(int family, size_t count);

/* /128s at random in one /108: at most CROWDED_128S of them. */
#define CROWDED_128S 500000
struct workload shape_crowded_128s(size_t count);

#endif
