/* SPDX-License-Identifier: MIT */
/* The rtnetlink side of neighbours: events, listings after an overrun, and NTF_USE requests. */
#include "fibrouter/resolver.h"

#include <errno.h>
#include <fcntl.h>
#include <libmnl/libmnl.h>
#include <linux/rtnetlink.h>
#include <stdalign.h>
#include <string.h>
#include <unistd.h>

#include "common/cli.h"
#include "fibrouter/system.h"

enum {
	BUFFER_SIZE = 32768, /* the most that the kernel puts in one part of a listing */
	EVENT_BUFFER = 4 << 20,
	TURN = 256, /* events or asks at a time, so that routes get their turn */
	NUD_USABLE = NUD_PERMANENT | NUD_NOARP | NUD_REACHABLE | NUD_STALE | NUD_DELAY | NUD_PROBE,
};

static size_t address_size(uint32_t family)
{
	return family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr);
}

/* Copy the attribute of @type to @out, if it is there and has @size bytes. */
static bool read_attribute(const struct nlmsghdr *message, size_t header, uint16_t type, void *out,
			   size_t size)
{
	const char *end = mnl_nlmsg_get_payload_tail(message);

	for (const struct nlattr *attr = mnl_nlmsg_get_payload_offset(message, header);
	     mnl_attr_ok(attr, (int)(end - (const char *)attr)); attr = mnl_attr_next(attr)) {
		if (mnl_attr_get_type(attr) == type && mnl_attr_get_payload_len(attr) == size) {
			memcpy(out, mnl_attr_get_payload(attr), size);
			return true;
		}
	}
	return false;
}

static void on_neighbour(struct resolver *resolver, const struct nlmsghdr *message)
{
	const struct ndmsg *header = mnl_nlmsg_get_payload(message);
	const int port = ports_find(resolver->ports, (uint32_t)header->ndm_ifindex);
	struct neighbour_key key = {.family = header->ndm_family, .port = (uint32_t)port};
	struct neighbour value = {.stale = header->ndm_state == NUD_STALE};

	if (port < 0 || (key.family != AF_INET && key.family != AF_INET6) ||
	    (header->ndm_flags & NTF_PROXY) ||
	    !read_attribute(message, sizeof(*header), NDA_DST, &key.address,
			    address_size(key.family)))
		return;
	if (message->nlmsg_type == RTM_DELNEIGH || !(header->ndm_state & NUD_USABLE) ||
	    !read_attribute(message, sizeof(*header), NDA_LLADDR, value.mac, MAC_SIZE)) {
		neighbours_remove(resolver->neighbours, &key);
		return;
	}
	const int error = neighbours_set(resolver->neighbours, &key, &value);
	if (error)
		cli_warn("cannot keep a neighbour of %s: %s", resolver->ports->port[port].name,
			 strerror(-error));
}

static void on_link(struct resolver *resolver, const struct nlmsghdr *message)
{
	const struct ifinfomsg *header = mnl_nlmsg_get_payload(message);
	const int port = ports_find(resolver->ports, (uint32_t)header->ifi_index);
	uint8_t mac[MAC_SIZE];

	if (port < 0 || header->ifi_family != AF_UNSPEC)
		return;
	if (message->nlmsg_type == RTM_DELLINK)
		cli_warn("%s is gone; restart to use a new interface of that name",
			 resolver->ports->port[port].name);
	else if (read_attribute(message, sizeof(*header), IFLA_ADDRESS, mac, MAC_SIZE))
		port_set_mac(&resolver->ports->port[port], mac);
}

static int on_message(const struct nlmsghdr *message, void *ctx)
{
	const uint16_t type = message->nlmsg_type;
	const size_t size = mnl_nlmsg_get_payload_len(message);

	if ((type == RTM_NEWNEIGH || type == RTM_DELNEIGH) && size >= sizeof(struct ndmsg))
		on_neighbour(ctx, message);
	if ((type == RTM_NEWLINK || type == RTM_DELLINK) && size >= sizeof(struct ifinfomsg))
		on_link(ctx, message);
	return MNL_CB_OK;
}

/* Send @request, and take in the answer up to its end. Return: 0, or -1 with errno set. */
static int talk(struct resolver *resolver, struct mnl_socket *socket,
		const struct nlmsghdr *request)
{
	alignas(struct nlmsghdr) char buffer[BUFFER_SIZE];
	int status = mnl_socket_sendto(socket, request, request->nlmsg_len) < 0 ? -1 : MNL_CB_OK;

	while (status == MNL_CB_OK) {
		const ssize_t size = mnl_socket_recvfrom(socket, buffer, sizeof(buffer));
		status = size < 0 ? -1
				  : mnl_cb_run(buffer, (size_t)size, 0, 0, on_message, resolver);
	}
	return status;
}

static struct mnl_socket *open_socket(int flags, unsigned int groups)
{
	struct mnl_socket *socket = mnl_socket_open2(NETLINK_ROUTE, SOCK_CLOEXEC | flags);

	must(socket ? mnl_socket_bind(socket, groups, MNL_SOCKET_AUTOPID) : -1, "open rtnetlink");
	return socket;
}

/* On a socket of its own, so that the rest of an interrupted listing goes away with it. */
static int list(struct resolver *resolver, uint16_t type, size_t header)
{
	alignas(struct nlmsghdr) char buffer[64];
	struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);
	struct mnl_socket *socket = open_socket(0, 0);

	request->nlmsg_type = type;
	request->nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP;
	mnl_nlmsg_put_extra_header(request, header);
	const int status = talk(resolver, socket, request);
	if (errno != EINTR)
		must(status, "list the kernel's links and neighbours");
	mnl_socket_close(socket);
	return status;
}

static void synchronise(struct resolver *resolver)
{
	do
		neighbours_mark(resolver->neighbours);
	while (list(resolver, RTM_GETLINK, sizeof(struct ifinfomsg)) < 0 ||
	       list(resolver, RTM_GETNEIGH, sizeof(struct ndmsg)) < 0);
	neighbours_sweep(resolver->neighbours);
	resolver->out_of_step = false;
}

/* Return: whether none is left. Those from before an overrun must go ahead of the new listing. */
static bool read_events(struct resolver *resolver)
{
	alignas(struct nlmsghdr) char buffer[BUFFER_SIZE];

	for (int i = 0; i < TURN || resolver->out_of_step; i++) {
		const ssize_t size = mnl_socket_recvfrom(resolver->events, buffer, sizeof(buffer));
		if (size < 0 && errno == EAGAIN)
			return true;
		if (size < 0)
			resolver->out_of_step = true;
		else
			mnl_cb_run(buffer, (size_t)size, 0, 0, on_message, resolver);
	}
	return false;
}

/* NTF_USE acts as a packet of the kernel's own would. Return: as talk(). */
static int use_neighbour(struct resolver *resolver, const struct neighbour_key *key)
{
	alignas(struct nlmsghdr) char buffer[64];
	struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);
	struct ndmsg *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	request->nlmsg_type = RTM_NEWNEIGH;
	request->nlmsg_flags = NLM_F_REQUEST | NLM_F_CREATE | NLM_F_ACK;
	header->ndm_family = (uint8_t)key->family;
	header->ndm_ifindex = (int)resolver->ports->port[key->port].ifindex;
	header->ndm_flags = NTF_USE;
	mnl_attr_put(request, NDA_DST, address_size(key->family), &key->address);
	return talk(resolver, resolver->requests, request);
}

void resolver_process(struct resolver *resolver)
{
	struct neighbour_key key;

	/* Events go first, because NTF_USE would turn a new permanent entry into a dynamic one. */
	for (int i = 0; i < TURN && read_events(resolver); i++) {
		if (resolver->out_of_step)
			synchronise(resolver);
		if (read(resolver->pipe[0], &key, sizeof(key)) != sizeof(key))
			break;
		if (neighbours_need(resolver->neighbours, &key))
			use_neighbour(resolver, &key); /* if it fails, the worker asks again */
	}
}

void resolver_ask(const struct resolver *resolver, const struct neighbour_key *key)
{
	if (write(resolver->pipe[1], key, sizeof(*key)) < 0 && errno != EAGAIN)
		must(-1, "ask for a neighbour");
}

void resolver_open(struct resolver *resolver, struct ports *ports, struct neighbours *neighbours)
{
	*resolver = (struct resolver){
		.ports = ports,
		.neighbours = neighbours,
		.events = open_socket(SOCK_NONBLOCK, RTMGRP_LINK | RTMGRP_NEIGH),
		.requests = open_socket(0, 0),
	};
	enlarge_buffers(resolver_events_fd(resolver), EVENT_BUFFER);
	must(pipe2(resolver->pipe, O_NONBLOCK | O_CLOEXEC), "make a pipe");
	/* A request of no family changes nothing, but shows now whether real ones are allowed. */
	if (use_neighbour(resolver, &(struct neighbour_key){0}) < 0 && errno == EPERM)
		must(-1, "have the kernel find neighbours");
	synchronise(resolver);
}

void resolver_close(struct resolver *resolver)
{
	mnl_socket_close(resolver->events);
	mnl_socket_close(resolver->requests);
	close(resolver->pipe[0]);
	close(resolver->pipe[1]);
}

int resolver_events_fd(const struct resolver *resolver)
{
	return mnl_socket_get_fd(resolver->events);
}

int resolver_asks_fd(const struct resolver *resolver)
{
	return resolver->pipe[0];
}
