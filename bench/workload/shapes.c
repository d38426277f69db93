/* SPDX-License-Identifier: MIT */
/* Made-up shapes. */
#include "workload/shapes.h"

#include <math.h>

static void scatter(struct workload *shape, const struct fib_prefix *space, unsigned int len,
		    size_t count)
{
	struct prefix_set seen = prefix_set_new(count);

	while (shape->count < count) {
		struct fib_prefix prefix = prefix_inside(space, len, &shape->random);

		workload_offer(shape, &seen, &prefix, 0);
	}
	prefix_set_free(&seen);
}

struct workload shape_scattered(int family, unsigned int len, size_t count)
{
	struct workload shape = workload_new(family, count, "scattered /%us", len);
	struct fib_prefix space = prefix_of_internet(family);

	scatter(&shape, &space, len, count);
	return shape;
}

struct workload shape_four_subnets(double density, size_t count)
{
	struct workload shape =
		workload_new(AF_INET, count, "/32s in four subnets at density %g", density);
	uint64_t step = (uint64_t)lround(1 / density);

	for (uint64_t i = 0; i < count; i++) {
		uint64_t subnet = (i % 4) << 30 | 1 << 24;
		uint64_t host = subnet + i / 4 * step + random_below(&shape.random, step);
		struct fib_prefix prefix = prefix_from_top(AF_INET, host << 32, 32);

		workload_offer(&shape, NULL, &prefix, 0);
	}
	return shape;
}

struct workload shape_linear_48s(double density, size_t count)
{
	struct workload shape = workload_new(AF_INET6, count, "linear /48s at density %g", density);
	uint64_t step = (uint64_t)lround(1 / density);

	for (uint64_t i = 0; i < count; i++) {
		struct fib_prefix prefix =
			prefix_from_top(AF_INET6, (0x200100000000 + i * step) << 16, 48);

		workload_offer(&shape, NULL, &prefix, 0);
	}
	return shape;
}

struct workload shape_subnet_hosts(size_t count)
{
	struct workload shape = workload_new(AF_INET6, count, "/128s in /64s");
	const struct fib_prefix site = prefix_from_top(AF_INET6, 0x20010db800000000, 32);
	struct fib_prefix subnet = site;

	for (size_t i = 0; i < count; i++) {
		if (i % 25 == 0)
			subnet = prefix_inside(&site, 64, &shape.random);

		const struct fib_prefix host = prefix_inside(&subnet, 128, &shape.random);
		workload_offer(&shape, NULL, &host, 0);
	}
	return shape;
}

struct workload shape_subscribers(int family, size_t count)
{
	struct workload shape = workload_new(family, count, "subscribers");
	/* In 10.0.0.0/8 or fd00::/104, which no view has. */
	struct fib_prefix host =
		prefix_from_top(family, (family == AF_INET ? UINT64_C(10) : 0xfd) << 56, 8);
	uint32_t *last = &host.addr.v6.s6_addr32[family == AF_INET ? 0 : 3];
	const uint32_t first = ntohl(*last);

	host.len = (uint8_t)family_bits(family);
	for (uint32_t i = 0; i < count; i++) {
		*last = htonl(first + i);
		workload_offer(&shape, NULL, &host, 0);
	}
	return shape;
}

struct workload shape_crowded_128s(size_t count)
{
	struct workload shape = workload_new(AF_INET6, count, "/128s in one /108");
	struct fib_prefix space = prefix_from_top(AF_INET6, 0x20010db800000000, 32);

	space.len = 108;
	scatter(&shape, &space, 128, count);
	return shape;
}
