/* SPDX-License-Identifier: MIT */
/* A router with one link, as a contender. */
#include "contenders/router.h"

#include <errno.h>
#include <stdlib.h>

#define ROUTES_PER_APPLY 16384

struct router {
	struct fib_router *router;
	struct fib_flow flows[MAX_BATCH];
	struct fib_decision decisions[MAX_BATCH];
};

struct fib_router *router_of(const struct contender *self)
{
	return ((struct router *)self->state)->router;
}

struct fib_flow *router_flows(const struct contender *self)
{
	return ((struct router *)self->state)->flows;
}

struct fib_nexthop router_nexthop(int family, uint32_t nexthop, uint32_t variant)
{
	uint64_t number = (uint64_t)(variant % 2) << 20 | nexthop;
	struct fib_nexthop object = {
		.id = router_object_of(nexthop),
		.path = {.ifindex = ROUTER_LINK, .flags = FIB_PATH_ONLINK, .user = nexthop},
	};

	/* In 100.64.0.0/10 or fe80::/64. */
	object.path.gateway = prefix_from_top(family, (0x64400000 + number) << 32, 32);
	if (family == AF_INET6) {
		object.path.gateway.addr.v6.s6_addr32[3] = object.path.gateway.addr.v4.s_addr;
		object.path.gateway.addr.v6.s6_addr32[0] = htonl(0xfe800000);
		object.path.flags = 0;
	}
	return object;
}

static bool create_with(struct contender *self, const struct workload *workload, uint32_t flags)
{
	const struct fib_link link = {ROUTER_LINK, FIB_LINK_UP | FIB_LINK_CARRIER, 1500,
				      .name = "eth0"};
	struct fib_router_opts opts = {sizeof(opts), flags, self->engine, .simd = self->simd};

	if (workload->nexthops > FIB_MAX_NEXTHOPS)
		return contender_decline(self, "there are more than %d next hops",
					 FIB_MAX_NEXTHOPS);

	struct router *state = cli_need(calloc(1, sizeof(*state)));

	self->state = state;
	must(fib_router_create(&state->router, &opts), "cannot make a router");
	must(fib_router_set_link(state->router, &link), "cannot add a link");
	for (uint32_t i = 0; i < workload->nexthops; i++) {
		struct fib_nexthop nexthop = router_nexthop(workload->family, i, 0);

		must(fib_router_add_nexthop(state->router, &nexthop), "cannot add a next hop");
	}
	for (size_t i = 0; i < MAX_BATCH; i++)
		state->flows[i] =
			(struct fib_flow){.family = (uint8_t)workload->family, .iif = ROUTER_LINK};
	return true;
}

static bool create(struct contender *self, const struct workload *workload)
{
	return create_with(self, workload, 0);
}

static bool create_without_shortcut(struct contender *self, const struct workload *workload)
{
	return create_with(self, workload, FIB_ROUTER_NO_SHORTCUT);
}

static void destroy(struct contender *self)
{
	fib_router_destroy(router_of(self));
	free(self->state);
	self->state = NULL;
}

static int apply(struct fib_router *router, struct fib_rt_change *changes, size_t count)
{
	if (fib_router_apply(router, changes, count) < 0)
		return -EINVAL;
	for (size_t i = 0; i < count; i++)
		if (changes[i].result)
			return changes[i].result;
	return 0;
}

int router_add_routes(struct fib_router *router, uint32_t table, const struct fib_route *routes,
		      size_t count, uint32_t (*object_of)(uint32_t nexthop))
{
	struct fib_rt_change *changes = cli_need(
		calloc(count < ROUTES_PER_APPLY ? count + 1 : ROUTES_PER_APPLY, sizeof(*changes)));
	size_t ready = 0;
	int error = 0;

	for (size_t i = 0; i < count && !error; i++) {
		changes[ready++] = (struct fib_rt_change){
			.route = {.dst = routes[i].dst,
				  .table = table,
				  .nexthop_id = object_of(routes[i].nexthop)},
			.verb = FIB_VERB_ADD,
		};
		if (ready == ROUTES_PER_APPLY || i + 1 == count) {
			error = apply(router, changes, ready);
			ready = 0;
		}
	}
	free(changes);
	return error;
}

static int load(struct contender *self, const struct fib_route *routes, size_t count)
{
	return router_add_routes(router_of(self), FIB_RT_MAIN, routes, count, router_object_of);
}

static double lookup(const struct contender *self, const struct burst *burst)
{
	struct router *state = self->state;
	const struct traffic *traffic = burst->traffic;
	size_t batch = burst->batch;
	uint32_t *out = burst->answers;

	for (size_t first = burst->first; first < burst->first + burst->count; first += batch) {
		for (size_t i = 0; traffic->v4 && i < batch; i++)
			state->flows[i].dst.v4 = traffic->v4[first + i];
		for (size_t i = 0; traffic->v6 && i < batch; i++)
			state->flows[i].dst.v6 = traffic->v6[first + i];
		if (burst->call == CALL_BATCH)
			fib_router_lookup_batch(state->router, state->flows, state->decisions,
						batch);
		for (size_t i = 0; burst->call != CALL_BATCH && i < batch; i++)
			fib_router_lookup(state->router, &state->flows[i], &state->decisions[i]);
		for (const struct fib_decision *it = state->decisions;
		     it < state->decisions + batch; it++)
			*out++ = it->error ? FIB_MISS : (uint32_t)it->user;
	}
	return 0;
}

static double bytes(const struct contender *self)
{
	struct fib_router_stats stats = {.size = sizeof(stats)};

	must(fib_router_barrier(router_of(self)), "fib_router_barrier");
	must(fib_router_read_stats(router_of(self), &stats), "fib_router_read_stats");
	return (double)stats.bytes;
}

#define ROUTER_OPS                                                                                 \
	.calls = 1U << CALL_BATCH | 1U << CALL_LOCKING, .destroy = destroy, .lookup = lookup,      \
	.load = load, .bytes = bytes

const struct contender_ops router_ops = {ROUTER_OPS, .create = create};
const struct contender_ops router_without_shortcut_ops = {ROUTER_OPS,
							  .create = create_without_shortcut};
