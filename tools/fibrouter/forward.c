/* SPDX-License-Identifier: MIT */
/* The path of a batch of packets: parse all, look all up at once, act on each, send all at once. */
#include "fibrouter/decide.h"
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

/* Even with forwarding off, a kernel that sees an IPv6 packet reports its own lookup's failure. */
static bool kernel_reports(const struct worker *worker, const struct packet *packet,
			   const struct fib_flow *flow)
{
	return flow->family == AF_INET6 &&
	       (packet->stacked_tags || !bypass_hides(&worker->plane->bypass, &flow->dst.v6));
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

static const struct neighbour *next_hop(struct worker *worker, const struct verdict *verdict,
					int port)
{
	const struct neighbour_key key = {.address = verdict->next_hop,
					  .family = verdict->next_family,
					  .port = (uint32_t)port};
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
			   const struct verdict *verdict)
{
	struct packet piece = {.frame = worker->fragment};
	size_t offset = 0;
	unsigned int refused = 0;

	flush(worker);
	while ((piece.size = packet_fragment(packet, verdict->mtu, &offset, piece.frame))) {
		send_queue_add(&worker->out, &piece, verdict->ifindex);
		refused += send_queue_flush(&worker->out);
	}
	count(&worker->counters, FRAGMENTED, 1);
	count(&worker->counters, refused ? SEND_FAILED : FORWARDED, 1);
}

/* Return: the packet's fate, or WAITING. FORWARDED is counted when the kernel has taken it. */
static enum counter send_on(struct worker *worker, struct packet *packet,
			    const struct verdict *verdict)
{
	const int port = ports_find(&worker->plane->ports, verdict->ifindex);
	uint8_t own_mac[MAC_SIZE];

	if (port < 0)
		return refuse(worker, packet, NO_PORT, ERROR_NO_ROUTE, 0);
	if (packet->wire_size > verdict->mtu) {
		if (!packet_may_split(packet, verdict->mtu))
			return refuse(worker, packet, TOO_BIG, ERROR_TOO_BIG, verdict->mtu);
		if (packet->offload.gso_type && !packet_shrink_segments(packet, verdict->mtu))
			return BAD_OFFLOAD;
	}
	const struct neighbour *neighbour = next_hop(worker, verdict, port);
	if (!neighbour)
		return WAITING;

	port_get_mac(&worker->plane->ports.port[port], own_mac);
	packet_hop(packet, own_mac, neighbour->mac);
	if (packet->wire_size > verdict->mtu)
		send_fragments(worker, packet, verdict);
	else
		send_queue_add(&worker->out, packet, verdict->ifindex);
	return FORWARDED;
}

/*
 * A route leaked the packet to a VRF that has its destination. The kernel's own copy got no further
 * than the first VRF, so the packet goes to the second one's device, as when the kernel forwards.
 */
static enum counter send_to_vrf(struct worker *worker, struct packet *packet, uint32_t vrf)
{
	uint8_t mac[MAC_SIZE];

	if (read_ethernet_address(worker->out.fd, vrf, mac) < 0)
		return SEND_FAILED;
	packet_hop(packet, mac, mac);
	send_queue_add(&worker->out, packet, vrf);
	return FORWARDED;
}

static bool leaves_scope(const struct fib_flow *flow, const struct verdict *verdict)
{
	return flow->family == AF_INET6 && IN6_IS_ADDR_LINKLOCAL(&flow->src.v6) &&
	       (verdict->leaked || verdict->ifindex != flow->iif);
}

/* A leak counts as a hop, so the checks of a hop come before the result of the second lookup. */
static enum counter act(struct worker *worker, struct packet *packet, const struct fib_flow *flow,
			const struct verdict *verdict)
{
	if (verdict->fate == FOR_HOST && !verdict->leaked)
		return FOR_HOST; /* the kernel has its own copy */
	if (packet_is_martian(packet, flow))
		return MARTIAN;
	if (verdict->fate == FORWARDED || verdict->leaked) {
		if (packet_is_expiring(packet))
			return refuse(worker, packet, TTL_EXPIRED, ERROR_EXPIRED, 0);
		if (leaves_scope(flow, verdict))
			return refuse(worker, packet, BEYOND_SCOPE, ERROR_BEYOND_SCOPE, 0);
	}
	if (verdict->fate == FORWARDED)
		return send_on(worker, packet, verdict);
	if (verdict->fate == FOR_HOST)
		return send_to_vrf(worker, packet, verdict->ifindex);
	if (verdict->error == ERROR_NONE || kernel_reports(worker, packet, flow))
		return verdict->fate;
	return refuse(worker, packet, verdict->fate, verdict->error, 0);
}

void forward(struct worker *worker, struct packet *packets, size_t n, bool *waiting)
{
	const struct fib_router *router = worker->plane->router;
	struct fib_flow flows[BATCH];
	struct verdict verdicts[BATCH];
	size_t origin[BATCH], sound = 0;

	for (size_t i = 0; i < n; i++) {
		const enum counter fate = packet_parse(&packets[i], &flows[sound]);
		waiting[i] = false;
		if (fate != FORWARDED) {
			count(&worker->counters, fate, 1);
			continue;
		}
		origin[sound++] = i;
	}

	/* The section keeps the adjacencies, and the neighbours, whose tables it covers too. */
	fib_router_read_lock(router);
	decide(router, worker->plane->adjacencies, flows, verdicts, sound);
	for (size_t i = 0; i < sound; i++) {
		const enum counter fate = act(worker, &packets[origin[i]], &flows[i], &verdicts[i]);
		if (fate == WAITING)
			waiting[origin[i]] = true;
		else if (fate != FORWARDED)
			count(&worker->counters, fate, 1);
	}
	fib_router_read_unlock(router);
	flush(worker);
}
