/* SPDX-License-Identifier: MIT */
/* The path of a batch of packets: parse all, look all up at once, act on each, send all at once. */
#include <errno.h>

#include "fibrouter/system.h"
#include "fibrouter/worker.h"

#define ASK_AGAIN (100 * MILLISECOND)
#define WAITING	  COUNTERS /* in place of a fate */

static enum counter refuse(struct worker *worker, const struct packet *packet, enum counter fate,
			   enum icmp_error error, uint32_t mtu)
{
	icmp_report(&worker->icmp, packet, error, mtu, &worker->counters);
	return fate;
}

static enum counter refuse_unrouted(struct worker *worker, const struct packet *packet, int error)
{
	switch (error) {
	case -ENETUNREACH:
		return refuse(worker, packet, NO_ROUTE, ERROR_NO_ROUTE, 0);
	case -EHOSTUNREACH: /* an unreachable route, reported as Linux does */
		return refuse(worker, packet, REJECTED,
			      packet_is_ip4(packet) ? ERROR_NO_HOST : ERROR_NO_ROUTE, 0);
	case -EACCES:
		return refuse(worker, packet, REJECTED, ERROR_PROHIBITED, 0);
	case -EOPNOTSUPP:
		return UNSUPPORTED;
	default: /* a blackhole */
		return REJECTED;
	}
}

static bool same_key(const struct neighbour_key *a, const struct neighbour_key *b)
{
	return a->port == b->port && a->family == b->family &&
	       IN6_ARE_ADDR_EQUAL(&a->address.v6, &b->address.v6);
}

static void ask_for(struct worker *worker, const struct neighbour_key *key)
{
	const size_t i = checksum((const uint8_t *)key, sizeof(*key)) % RECENT_ASKS;

	if (worker->now < worker->asked[i].until && same_key(&worker->asked[i].key, key))
		return;
	worker->asked[i].key = *key;
	worker->asked[i].until = worker->now + ASK_AGAIN;
	resolver_ask(&worker->plane->resolver, key);
}

static const struct neighbour *next_hop(struct worker *worker, const struct fib_flow *flow,
					const struct fib_decision *decision, int port)
{
	const union fib_address *address =
		decision->gateway_family ? &decision->gateway : &flow->dst;
	struct neighbour_key key = {
		.family = decision->gateway_family ? decision->gateway_family : flow->family,
		.port = (uint32_t)port,
	};

	if (key.family == AF_INET)
		key.address.v4 = address->v4;
	else
		key.address.v6 = address->v6;
	const struct neighbour *neighbour = neighbours_find(worker->plane->neighbours, &key);
	/* The kernel does not see our traffic, so it must be told which entries are in use. */
	if (!neighbour || neighbour->stale)
		ask_for(worker, &key);
	return neighbour;
}

static void flush(struct worker *worker)
{
	const unsigned int queued = worker->out.count, refused = send_queue_flush(&worker->out);

	count(&worker->counters, FORWARDED, queued - refused);
	count(&worker->counters, SEND_FAILED, refused);
}

static void send_fragments(struct worker *worker, struct packet *packet,
			   const struct fib_decision *decision)
{
	struct packet piece = {.frame = worker->fragment};
	size_t offset = 0;
	unsigned int refused = 0;

	flush(worker);
	while ((piece.size = packet_fragment(packet, decision->mtu, &offset, piece.frame))) {
		send_queue_add(&worker->out, &piece, decision->ifindex);
		refused += send_queue_flush(&worker->out);
	}
	count(&worker->counters, FRAGMENTED, 1);
	count(&worker->counters, refused ? SEND_FAILED : FORWARDED, 1);
}

/* Return: the packet's fate, or WAITING. FORWARDED is counted when the kernel has taken it. */
static enum counter send_on(struct worker *worker, struct packet *packet,
			    const struct fib_flow *flow, const struct fib_decision *decision)
{
	const int port = ports_find(&worker->plane->ports, decision->ifindex);
	uint8_t own_mac[MAC_SIZE];

	if (port < 0)
		return refuse(worker, packet, NO_PORT, ERROR_NO_ROUTE, 0);
	if (packet->wire_size > decision->mtu) {
		if (!packet_may_split(packet, decision->mtu))
			return refuse(worker, packet, TOO_BIG, ERROR_TOO_BIG, decision->mtu);
		if (packet->offload.gso_type && !packet_shrink_segments(packet, decision->mtu))
			return BAD_OFFLOAD;
	}
	const struct neighbour *neighbour = next_hop(worker, flow, decision, port);
	if (!neighbour)
		return WAITING;

	port_get_mac(&worker->plane->ports.port[port], own_mac);
	packet_hop(packet, own_mac, neighbour->mac);
	if (packet->wire_size > decision->mtu)
		send_fragments(worker, packet, decision);
	else
		send_queue_add(&worker->out, packet, decision->ifindex);
	return FORWARDED;
}

static bool claims_our_address(const struct plane *plane, const struct fib_flow *flow)
{
	const struct fib_locals *locals = fib_router_locals(plane->router);

	return flow->family == AF_INET && fib_locals_lookup4(locals, flow->src.v4);
}

static enum counter act(struct worker *worker, struct packet *packet, const struct fib_flow *flow,
			const struct fib_decision *decision)
{
	/* The kernel has its own copy of every packet. */
	if (!decision->error && decision->type != FIB_TYPE_UNICAST)
		return FOR_HOST;
	if (packet_is_martian(packet, flow) || claims_our_address(worker->plane, flow))
		return MARTIAN;
	if (decision->error)
		return refuse_unrouted(worker, packet, decision->error);
	if (packet_is_expiring(packet))
		return refuse(worker, packet, TTL_EXPIRED, ERROR_EXPIRED, 0);
	return send_on(worker, packet, flow, decision);
}

void forward(struct worker *worker, struct packet *packets, size_t n, uint32_t iif, bool *waiting)
{
	const struct fib_router *router = worker->plane->router;
	struct fib_flow flows[BATCH];
	struct fib_decision decisions[BATCH];
	size_t origin[BATCH], sound = 0;

	for (size_t i = 0; i < n; i++) {
		const enum counter fate = packet_parse(&packets[i], &flows[sound]);
		waiting[i] = false;
		if (fate != FORWARDED) {
			count(&worker->counters, fate, 1);
			continue;
		}
		flows[sound].iif = iif;
		origin[sound++] = i;
	}

	/* Decisions are copies. The section is for the neighbours, whose tables it covers too. */
	fib_router_read_lock(router);
	fib_router_lookup_batch(router, flows, decisions, sound);
	for (size_t i = 0; i < sound; i++) {
		const enum counter fate =
			act(worker, &packets[origin[i]], &flows[i], &decisions[i]);
		if (fate == WAITING)
			waiting[origin[i]] = true;
		else if (fate != FORWARDED)
			count(&worker->counters, fate, 1);
	}
	fib_router_read_unlock(router);
	flush(worker);
}
