/* SPDX-License-Identifier: MIT */
/* `ip link`, with the kernel's loopback, dummy and veth devices. */
#include "fibctl/batch/link.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_MTU 1500
#define MIN_MTU	    68
#define MAX_MTU	    65535
#define MIN_MTU6    1280

static struct fib_link link_at(const struct script *s, uint32_t ifindex)
{
	struct fib_link link = {.ifindex = ifindex};

	fib_router_get_link(s->router, &link);
	return link;
}

static int store_link(struct script *s, struct fib_link link)
{
	const struct device *device = &s->devices[link.ifindex];
	/* For IPv4, the setting of "all" counts beside the device's own. */
	const uint32_t conf = device->conf | (s->conf_all & FIB_LINK_IGNORE_LINKDOWN4);

	link.flags = (link.flags & FIB_LINK_UP) | (conf & ~(uint32_t)CONF_FORWARDING4);
	if (device->peer ? link_at(s, device->peer).flags & FIB_LINK_UP : !device->carrier_off)
		link.flags |= FIB_LINK_CARRIER;
	return fib_router_set_link(s->router, &link);
}

int refresh_link(struct script *s, uint32_t ifindex)
{
	return s->devices[ifindex].kind ? store_link(s, link_at(s, ifindex)) : 0;
}

/* The addresses go first: they can be taken back, but going down again would delete routes. */
static int bring_loopback_up(struct script *s, struct fib_link link)
{
	const struct fib_ifaddr addresses[] = {
		{.local = {.addr.v4.s_addr = htonl(INADDR_LOOPBACK), 8, AF_INET},
		 .ifindex = FIB_LOOPBACK,
		 .scope = FIB_RT_HOST},
		{.local = {.addr.v6 = IN6ADDR_LOOPBACK_INIT, 128, AF_INET6},
		 .ifindex = FIB_LOOPBACK,
		 .scope = FIB_RT_HOST},
	};
	bool is_new[2] = {false, false};
	int error = 0;

	for (size_t i = 0; i < 2 && !error; i++) {
		error = fib_router_add_address(s->router, &addresses[i]);
		is_new[i] = !error;
		error = error == -EEXIST ? 0 : error;
	}
	if (!error)
		error = store_link(s, link);
	for (size_t i = 0; i < 2 && error; i++)
		if (is_new[i])
			fib_router_remove_address(s->router, &addresses[i]);
	return error;
}

static bool read_setting(struct script *s, struct fib_link *link)
{
	if (accept_word(s, "up")) {
		link->flags |= FIB_LINK_UP;
	} else if (accept_word(s, "down")) {
		link->flags &= ~(uint32_t)FIB_LINK_UP;
	} else if (accept_word(s, "name")) {
		take_name(s, link->name);
	} else if (accept_word(s, "mtu")) {
		link->mtu = take_number(s, MIN_MTU, MAX_MTU + (link->ifindex == FIB_LOOPBACK));
		if (link->mtu < MIN_MTU6)
			complain(s, "an mtu below %d, which turns IPv6 off, is not supported",
				 MIN_MTU6);
	} else {
		return false;
	}
	return true;
}

static int set_link(struct script *s)
{
	int error = 0;

	accept_word(s, "dev");

	const uint32_t ifindex = take_device(s, &error);
	if (error)
		return error;

	struct fib_link link = link_at(s, ifindex);
	struct device device = s->devices[ifindex];
	const bool was_up = link.flags & FIB_LINK_UP;
	while (more_words(s)) {
		if (device.kind == DEVICE_DUMMY && accept_word(s, "carrier")) {
			device.carrier_off = accept_word(s, "off");
			if (!device.carrier_off && !accept_word(s, "on"))
				refuse_word(s, "link set carrier");
		} else if (accept_word(s, "addrgenmode")) {
			if (!accept_word(s, "none"))
				refuse_word(s, "link set addrgenmode");
		} else if (!read_setting(s, &link)) {
			refuse_word(s, "link set");
		}
	}
	if (has_complaint(s))
		return -EINVAL;

	const struct device before = s->devices[ifindex];
	const bool is_loopback_up =
		ifindex == FIB_LOOPBACK && !was_up && (link.flags & FIB_LINK_UP);
	s->devices[ifindex] = device;
	error = is_loopback_up ? bring_loopback_up(s, link) : store_link(s, link);
	if (error) {
		s->devices[ifindex] = before;
		return error;
	}
	return refresh_link(s, device.peer);
}

static bool is_taken(const struct script *s, struct fib_link link)
{
	link.ifindex = 0;
	return fib_router_get_link(s->router, &link) == 0;
}

static int create_link(struct script *s, struct fib_link link, enum device_kind kind, uint32_t peer)
{
	for (unsigned int n = 0; !link.name[0]; n++) {
		snprintf(link.name, sizeof(link.name), "%s%u",
			 kind == DEVICE_VETH ? "veth" : "dummy", n);
		if (is_taken(s, link))
			link.name[0] = '\0';
	}
	if ((s->device_count & (s->device_count - 1)) == 0)
		s->devices = cli_need(
			reallocarray(s->devices, 2 * s->device_count, sizeof(*s->devices)));
	link.ifindex = (uint32_t)s->device_count;
	s->devices[link.ifindex] = (struct device){kind, peer, s->conf_default, false};

	const int error = store_link(s, link);
	s->device_count += !error;
	return error;
}

/* As in Linux, the peer is made first. */
static int create_pair(struct script *s, struct fib_link link, struct fib_link peer)
{
	const uint32_t first = (uint32_t)s->device_count;
	int error = create_link(s, peer, DEVICE_VETH, first + 1);

	if (error)
		return error;
	error = create_link(s, link, DEVICE_VETH, first);
	if (error) {
		fib_router_remove_link(s->router, first);
		s->devices[first] = (struct device){0};
	}
	return error;
}

static void read_new_link(struct script *s, struct fib_link *link, const char *until)
{
	while (more_words(s) && !accept_word(s, until)) {
		if (read_setting(s, link))
			continue;
		if (link->name[0])
			refuse_word(s, "link add");
		accept_word(s, "dev");
		take_name(s, link->name);
	}
}

static int add_link(struct script *s)
{
	struct fib_link link = {.mtu = DEFAULT_MTU};

	read_new_link(s, &link, "type");

	struct fib_link peer = {.mtu = link.mtu};
	const bool is_veth = accept_word(s, "veth");
	if (!is_veth && !accept_word(s, "dummy"))
		return refuse_word(s, "link add ... type");
	if (is_veth && accept_word(s, "peer")) {
		peer.mtu = DEFAULT_MTU;
		read_new_link(s, &peer, "");
	}
	if (more_words(s) || has_complaint(s))
		return refuse_word(s, "link add");
	if (is_taken(s, link))
		return -EEXIST;
	return is_veth ? create_pair(s, link, peer) : create_link(s, link, DEVICE_DUMMY, 0);
}

static int delete_link(struct script *s)
{
	int error = 0;

	accept_word(s, "dev");

	const uint32_t ifindex = take_device(s, &error);
	if (more_words(s) || has_complaint(s))
		return refuse_word(s, "link del");
	if (!error)
		error = fib_router_remove_link(s->router, ifindex);
	if (error)
		return error;

	const uint32_t peer = s->devices[ifindex].peer;
	s->devices[ifindex] = s->devices[peer] = (struct device){0};
	return peer ? fib_router_remove_link(s->router, peer) : 0;
}

/* ip's first line, up to where it turns to queues and hardware, which a router does not have. */
static void print_link(const struct script *s, const struct fib_link *link)
{
	static const char *const kinds[] = {[DEVICE_LOOPBACK] = "LOOPBACK",
					    [DEVICE_DUMMY] = "BROADCAST,NOARP",
					    [DEVICE_VETH] = "BROADCAST,MULTICAST"};
	const struct device *device = &s->devices[link->ifindex];
	const bool up = link->flags & FIB_LINK_UP, carrier = link->flags & FIB_LINK_CARRIER;
	const bool peer_down = device->peer && !(link_at(s, device->peer).flags & FIB_LINK_UP);

	fprintf(s->out, "%u: %s%s%s: <%s%s%s%s%s> mtu %u\n", link->ifindex, link->name,
		device->peer ? "@" : "", device->peer ? device_word(s, device->peer).text : "",
		up && !carrier ? "NO-CARRIER," : "", kinds[device->kind], up ? ",UP" : "",
		carrier ? ",LOWER_UP" : "", peer_down ? ",M-DOWN" : "", link->mtu);
}

int show_links(struct script *s, int (*more)(struct script *s, uint32_t ifindex))
{
	uint32_t only = 0;
	int error = 0;

	if (accept_word(s, "dev") || more_words(s))
		only = take_device(s, &error);
	if (more_words(s) || has_complaint(s))
		return refuse_word(s, "show");
	for (uint32_t i = only ? only : 1; i < (only ? only + 1 : s->device_count) && !error; i++) {
		if (!s->devices[i].kind)
			continue;

		const struct fib_link link = link_at(s, i);
		print_link(s, &link);
		error = more ? more(s, i) : 0;
	}
	return error;
}

int link_command(struct script *s)
{
	if (accept_word(s, "a/dd"))
		return add_link(s);
	if (accept_word(s, "s/et"))
		return set_link(s);
	if (accept_word(s, "d/elete"))
		return delete_link(s);
	if (accept_word(s, "sh/ow l/ist ls/t") || !more_words(s))
		return show_links(s, NULL);
	return refuse_word(s, "link");
}
