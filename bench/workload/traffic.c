/* SPDX-License-Identifier: MIT */
/* Making traffic. It lies on huge pages, so that reading it costs a lookup as little as can be. */
#include "workload/traffic.h"

#include "measure/memory.h"

#include <stdlib.h>

#define HOT_ADDRESSES 10000

const char *const traffic_names[TRAFFIC_KINDS + 1] = {"random", "routed", "hot"};

/* IPv4's two byte orders share one block. */
static size_t traffic_bytes(const struct traffic *traffic)
{
	return traffic->count * (traffic->family == AF_INET ? 8 : 16);
}

static void store(struct traffic *traffic, size_t index, const struct fib_prefix *address)
{
	if (traffic->family != AF_INET) {
		traffic->v6[index] = address->addr.v6;
		return;
	}
	traffic->v4[index] = address->addr.v4;
	traffic->v4_host_order[index] = ntohl(address->addr.v4.s_addr);
}

struct fib_prefix traffic_address(const struct traffic *traffic, size_t index)
{
	struct fib_prefix address = {
		.len = (uint8_t)family_bits(traffic->family),
		.family = (uint8_t)traffic->family,
	};

	if (traffic->family == AF_INET)
		address.addr.v4 = traffic->v4[index];
	else
		address.addr.v6 = traffic->v6[index];
	return address;
}

static struct fib_prefix draw_address(const struct workload *workload,
				      const struct traffic *traffic, size_t made, size_t turns,
				      struct random *random)
{
	struct fib_prefix space = prefix_of_internet(workload->family);
	const size_t hot_turns = (HOT_ADDRESSES + turns - 1) / turns;

	if (traffic->kind == TRAFFIC_HOT && made >= hot_turns * turns)
		return traffic_address(traffic,
				       random_below(random, hot_turns) * turns + made % turns);
	if (traffic->kind != TRAFFIC_RANDOM && workload->count) {
		const struct fib_route *route =
			&workload->routes[random_below(random, workload->count)];

		/* The default route's traffic is the Internet's. */
		if (route->dst.len)
			space = route->dst;
	}
	return prefix_inside(&space, family_bits(workload->family), random);
}

struct traffic traffic_new(const struct workload *workload, enum traffic_kind kind, size_t count)
{
	return traffic_in_turns(&workload, 1, kind, count);
}

struct traffic traffic_in_turns(const struct workload *const *workloads, size_t turns,
				enum traffic_kind kind, size_t count)
{
	struct traffic traffic = {.kind = kind, .family = (*workloads)->family, .count = count};
	struct random random = {scramble(kind + 1U)};
	void *block = cli_need(huge_alloc(traffic_bytes(&traffic)));

	if (traffic.family == AF_INET) {
		traffic.v4 = block;
		traffic.v4_host_order = (uint32_t *)block + count;
	} else {
		traffic.v6 = block;
	}
	for (size_t i = 0; i < count; i++) {
		struct fib_prefix address =
			draw_address(workloads[i % turns], &traffic, i, turns, &random);

		store(&traffic, i, &address);
	}
	return traffic;
}

void traffic_free(struct traffic *traffic)
{
	huge_free(traffic->v4 ? (void *)traffic->v4 : traffic->v6, traffic_bytes(traffic));
	*traffic = (struct traffic){0};
}
