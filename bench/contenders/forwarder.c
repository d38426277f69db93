/* SPDX-License-Identifier: MIT */
/* A router's forwarding call and its flow lookups as contenders, and DPDK's counterpart. */
#include "contenders/forwarder.h"

#include "contenders/router.h"

#include <stdio.h>
#include <stdlib.h>

enum { FIRST_GROUP = FIB_MAX_NEXTHOPS / 2, FLOWS = 64, SPARE_ADJACENCIES = 4096 };

static bool is_shared(uint32_t nexthop)
{
	return nexthop % 2;
}

static void note_adjacency(void *ctx, uint32_t index, const struct fib_adjacency *now)
{
	uint32_t *nexthops = ctx;

	nexthops[index] = now ? (uint32_t)now->user : FIB_MISS;
}

void forwarder_add_link(const struct forwarder *forwarder, uint32_t ifindex, const char *name,
			const struct fib_link_config *config)
{
	struct fib_link link = {ifindex, FIB_LINK_UP | FIB_LINK_CARRIER, .mtu = 1500};

	snprintf(link.name, sizeof(link.name), "%s", name);
	must(fib_router_configure_link(forwarder->router, &link,
				       config ? config : &(struct fib_link_config){0}),
	     "cannot add a link");
}

/* Its address is in 198.18.0.0/15 or 2001:2::/48, which are for benchmarks. */
static void add_uplink(const struct forwarder *forwarder, int family, uint32_t number)
{
	struct fib_ifaddr address = {
		.local = family == AF_INET
				 ? prefix_from_top(family, (0xc61200ULL + number) << 40, 24)
				 : prefix_from_top(family, 0x2001000200000000ULL + number, 64),
		.ifindex = FIRST_UPLINK + number,
		.flags = FIB_IFADDR_NO_PREFIX_ROUTE,
	};
	char name[FIB_NAME_SIZE];

	snprintf(name, sizeof(name), "eth%u", number);
	forwarder_add_link(forwarder, address.ifindex, name, NULL);
	address.local.addr.v6.s6_addr[family_bits(family) / 8 - 1] = 1;
	must(fib_router_add_address(forwarder->router, &address), "cannot add an address");
}

static void add_group(const struct forwarder *forwarder, uint32_t first)
{
	struct fib_member members[ECMP_WAYS];
	const struct fib_nexthop group = {.id = FIRST_GROUP + first,
					  .kind = FIB_NEXTHOP_GROUP,
					  .members = members,
					  .member_count = ECMP_WAYS};

	for (uint32_t i = 0; i < ECMP_WAYS; i++)
		members[i] = (struct fib_member){.id = router_object_of(first + i)};
	must(fib_router_add_nexthop(forwarder->router, &group), "cannot add a group");
}

struct forwarder forwarder_open(const struct workload *workload, enum fib_engine engine,
				enum fib_simd simd)
{
	const uint32_t objects = workload->nexthops + ECMP_WAYS;
	const uint32_t room = FIB_FIRST_ADJACENCY + objects + SPARE_ADJACENCIES;
	struct forwarder forwarder = {.nexthops = cli_need(calloc(room, sizeof(uint32_t)))};
	const struct fib_router_opts opts = {.size = sizeof(opts),
					     .engine = engine,
					     .simd = simd,
					     .adjacency_changed = note_adjacency,
					     .changed_ctx = forwarder.nexthops,
					     .adjacency_limit = room};

	if (objects > FIRST_GROUP)
		cli_die("a router takes at most %d next hops here", FIRST_GROUP - ECMP_WAYS);
	for (uint32_t i = 0; i < FIB_FIRST_ADJACENCY; i++)
		forwarder.nexthops[i] = FIB_MISS;
	must(fib_router_create(&forwarder.router, &opts), "cannot make a router");
	for (uint32_t i = 0; i < UPLINKS; i++)
		add_uplink(&forwarder, workload->family, i);
	for (uint32_t i = 0; i < objects; i++) {
		struct fib_nexthop object = router_nexthop(workload->family, i, 0);

		object.path.ifindex = FIRST_UPLINK + i % UPLINKS;
		must(fib_router_add_nexthop(forwarder.router, &object), "cannot add a next hop");
	}
	for (uint32_t i = 0; i < workload->nexthops; i++)
		if (is_shared(i))
			add_group(&forwarder, i);
	return forwarder;
}

void forwarder_close(struct forwarder *forwarder)
{
	fib_router_destroy(forwarder->router);
	free(forwarder->nexthops);
}

static uint32_t object_of(uint32_t nexthop)
{
	return is_shared(nexthop) ? FIRST_GROUP + nexthop : router_object_of(nexthop);
}

void forwarder_add_routes(const struct forwarder *forwarder, uint32_t table,
			  const struct fib_route *routes, size_t count)
{
	must(router_add_routes(forwarder->router, table, routes, count, object_of),
	     "cannot add routes");
}

void forwarder_add_policy(const struct forwarder *forwarder, const struct policy *policy)
{
	for (size_t i = 0; i < policy->route_count; i++)
		forwarder_add_routes(forwarder, policy->routes[i].table, &policy->routes[i].route,
				     1);
	for (size_t i = 0; i < policy->rule_count; i++)
		must(fib_router_add_policy(forwarder->router, &policy->rules[i]),
		     "cannot add a rule");
}

/* @items may be NULL. Past their end this is harmless. */
static void fetch_items(const void *items, size_t size, size_t first, size_t count)
{
	enum { AHEAD = 128, LINE = 64 };

	for (size_t at = 0; items && at < count * size; at += LINE)
		__builtin_prefetch((const void *)((uintptr_t)items + (first + AHEAD) * size + at));
}

/* A router has just read these from its packets, so they must be in the cache when asked for. */
static void fetch_ahead(const struct packets *packets, size_t first, size_t count)
{
	const struct traffic *src = packets->src;

	fetch_items(packets->hashes, sizeof(uint32_t), first, count);
	fetch_items(packets->iifs, sizeof(uint32_t), first, count);
	if (src && src->v4)
		fetch_items(src->v4, sizeof(*src->v4), first, count);
	else if (src)
		fetch_items(src->v6, sizeof(*src->v6), first, count);
}

static double forward(const struct contender *self, const struct burst *burst)
{
	const struct forwarder *forwarder = self->state;
	const struct packets *packets = &forwarder->packets;
	const struct traffic *dst = burst->traffic, *src = packets->src;
	struct fib_burst details = {.flags = packets->checks_source ? FIB_BURST_CHECK_SOURCE : 0,
				    .rpf = FIB_RPF_STRICT,
				    .iif = FIRST_UPLINK};
	uint32_t *out = burst->answers;

	for (size_t i = burst->first; i < burst->first + burst->count; i += burst->batch) {
		fetch_ahead(packets, i, burst->batch);
		details.hashes = packets->hashes + i;
		details.iifs = packets->iifs ? packets->iifs + i : NULL;
		if (dst->v4)
			fib_router_forward4(forwarder->router, dst->v4 + i,
					    src ? src->v4 + i : NULL, &details, out, burst->batch);
		else
			fib_router_forward6(forwarder->router, dst->v6 + i,
					    src ? src->v6 + i : NULL, &details, out, burst->batch);
		out += burst->batch;
	}
	return 0;
}

static uint32_t forward_answer(const struct contender *self, const void *answers, size_t index)
{
	const struct forwarder *forwarder = self->state;

	return forwarder->nexthops[((const uint32_t *)answers)[index]];
}

const struct contender_ops forward_ops = {
	.calls = 1U << CALL_BATCH, .lookup = forward, .answer = forward_answer};

static void put_address(union fib_address *to, const struct traffic *traffic, size_t index)
{
	if (traffic->v4)
		to->v4 = traffic->v4[index];
	else
		to->v6 = traffic->v6[index];
}

/* Single calls take no shortcut of the batches, so they can judge them. */
static double look_flows_up(const struct contender *self, const struct burst *burst)
{
	const struct forwarder *forwarder = self->state;
	const struct packets *packets = &forwarder->packets;
	const size_t batch = burst->batch < FLOWS ? burst->batch : FLOWS;
	struct fib_flow flows[FLOWS];
	struct fib_decision decisions[FLOWS];
	uint32_t *out = burst->answers;

	for (size_t i = 0; i < batch; i++)
		flows[i] = (struct fib_flow){.family = (uint8_t)burst->traffic->family,
					     .flags = FIB_FLOW_HASHED};
	for (size_t at = burst->first, end = at + burst->count, n; at < end; at += n) {
		n = end - at < batch ? end - at : batch;
		fetch_ahead(packets, at, n);
		for (size_t i = 0; i < n; i++) {
			put_address(&flows[i].dst, burst->traffic, at + i);
			if (packets->src)
				put_address(&flows[i].src, packets->src, at + i);
			flows[i].hash = packets->hashes[at + i];
			flows[i].iif = packets->iifs ? packets->iifs[at + i] : FIRST_UPLINK;
		}
		if (burst->call == CALL_BATCH)
			fib_router_lookup_batch(forwarder->router, flows, decisions, n);
		for (size_t i = 0; burst->call != CALL_BATCH && i < n; i++)
			fib_router_lookup(forwarder->router, &flows[i], &decisions[i]);
		for (size_t i = 0; i < n; i++)
			*out++ = decisions[i].type == FIB_TYPE_UNICAST ? (uint32_t)decisions[i].user
								       : FIB_MISS;
	}
	return 0;
}

const struct contender_ops flows_ops = {.calls = 1U << CALL_BATCH, .lookup = look_flows_up};
const struct contender_ops single_flows_ops = {.calls = 1U << CALL_SINGLE, .lookup = look_flows_up};

struct nexthop_array nexthop_array_new(const struct contender *dpdk, uint32_t nexthops,
				       const uint32_t *hashes)
{
	struct nexthop_entry *entries = cli_need(calloc(nexthops, sizeof(*entries)));

	for (uint32_t i = 0; i < nexthops; i++)
		entries[i] = (struct nexthop_entry){is_shared(i) ? ECMP_WAYS : 1,
						    {i, i + 1, i + 2, i + 3}};
	return (struct nexthop_array){dpdk, hashes, entries};
}

/* The traffic is routed, so DPDK never misses. The choice has no branch. */
static double look_up_and_choose(const struct contender *self, const struct burst *burst)
{
	const struct nexthop_array *array = self->state;
	const struct nexthop_entry *entries = array->entries;
	struct burst part = *burst;

	for (part.count = burst->batch; part.first < burst->first + burst->count;
	     part.first += part.count) {
		const uint32_t *hashes = array->hashes + part.first;
		uint64_t *answers = part.answers;

		fetch_items(array->hashes, sizeof(uint32_t), part.first, part.count);
		array->table->ops->lookup(array->table, &part);
		for (size_t i = 0, count = part.count; i < count; i++) {
			const struct nexthop_entry *entry = &entries[answers[i]];

			answers[i] = entry->members[(uint64_t)hashes[i] * entry->count >> 32];
		}
		part.answers = answers + part.count;
	}
	return 0;
}

static uint32_t chosen(const struct contender *self, const void *answers, size_t index)
{
	(void)self;
	return (uint32_t)((const uint64_t *)answers)[index];
}

static const char *select_variant(const struct contender *self, unsigned int variant)
{
	const struct contender *table = ((const struct nexthop_array *)self->state)->table;

	return table->ops->select(table, variant);
}

struct contender_ops nexthop_array_ops(void)
{
	return (struct contender_ops){.calls = 1U << CALL_BATCH,
				      .lookup = look_up_and_choose,
				      .answer = chosen,
				      .select = select_variant,
				      .variants = dpdk_ops.variants};
}
