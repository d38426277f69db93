/* SPDX-License-Identifier: MIT */
/* The devices of a script, in an array by ascending index, and the changes that pass among them. */
#include "fibctl/batch/device.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_MTU 1500
#define MIN_MTU6    1280
#define MAX_NESTING 8 /* links on top of each other, as in Linux */

#define ETHERNET "BROADCAST,MULTICAST"
#define TUNNEL	 "POINTOPOINT,NOARP"

/* clang-format off */
const struct device_kind device_kinds[] = {
	{"loopback", DEVICE_LOOPBACK, 65536, "LOOPBACK"},
	{"dummy", DEVICE_PLAIN, 1500, "BROADCAST,NOARP"},
	{"veth", DEVICE_VETH, 1500, ETHERNET},
	{"vrf", DEVICE_VRF, 65575, "NOARP,MASTER"},
	{"bridge", DEVICE_BRIDGE, 1500, ETHERNET},
	{"bond", DEVICE_BOND, 1500, ETHERNET ",MASTER"},
	{"team", DEVICE_BOND, 1500, ETHERNET},
	{"vlan", DEVICE_VLAN, 1500, ETHERNET},
	{"macvlan", DEVICE_STACKED, 1500, ETHERNET},
	{"macvtap", DEVICE_STACKED, 1500, ETHERNET},
	{"ipvlan", DEVICE_STACKED, 1500, ETHERNET ",NOARP"},
	{"ipvtap", DEVICE_STACKED, 1500, ETHERNET ",NOARP"},
	{"macsec", DEVICE_STACKED, 1468, ETHERNET},
	{"virt_wifi", DEVICE_STACKED, 1500, ETHERNET},
	{"rmnet", DEVICE_STACKED, 1500, ""},
	{"vxlan", DEVICE_VXLAN, 1500, ETHERNET},
	{"tun", DEVICE_TUN, 1500, "POINTOPOINT,MULTICAST,NOARP"},
	{"tap", DEVICE_TUN, 1500, ETHERNET},
	{"wireguard", DEVICE_PLAIN, 1420, TUNNEL},
	{"ovpn", DEVICE_PLAIN, 1500, TUNNEL},
	{"ppp", DEVICE_PLAIN, 1500, "POINTOPOINT,MULTICAST,NOARP"},
	{"ipip", DEVICE_PLAIN, 1480, TUNNEL},
	{"sit", DEVICE_PLAIN, 1480, TUNNEL},
	{"vti", DEVICE_PLAIN, 1480, TUNNEL},
	{"gre", DEVICE_PLAIN, 1476, TUNNEL},
	{"gtp", DEVICE_PLAIN, 1464, TUNNEL},
	{"bareudp", DEVICE_PLAIN, 1500, TUNNEL},
	{"gretap", DEVICE_PLAIN, 1462, ETHERNET},
	{"erspan", DEVICE_PLAIN, 1450, ETHERNET},
	{"ip6tnl", DEVICE_PLAIN, 1452, "NOARP"},
	{"ip6gre", DEVICE_PLAIN, 1448, "NOARP"},
	{"vti6", DEVICE_PLAIN, 1460, "NOARP"},
	{"xfrm", DEVICE_PLAIN, 1500, "NOARP"},
	{"nlmon", DEVICE_PLAIN, 1500, "NOARP"},
	{"vcan", DEVICE_PLAIN, 72, "NOARP"},
	{"vxcan", DEVICE_PLAIN, 72, "NOARP"},
	{"ip6gretap", DEVICE_PLAIN, 1434, ETHERNET},
	{"ip6erspan", DEVICE_PLAIN, 1422, ETHERNET},
	{"geneve", DEVICE_PLAIN, 1500, ETHERNET},
	{"amt", DEVICE_PLAIN, 1450, ETHERNET},
	{"ifb", DEVICE_PLAIN, 1500, "BROADCAST,NOARP"},
	{"netkit", DEVICE_PLAIN, 1500, ETHERNET ",NOARP"},
	{"openvswitch", DEVICE_PLAIN, 1500, ETHERNET},
	{"batadv", DEVICE_PLAIN, 1500, ETHERNET},
	{"netdevsim", DEVICE_PLAIN, 1500, ETHERNET},
	{"dsa", DEVICE_PLAIN, 1500, ETHERNET},
	{"hsr", DEVICE_PLAIN, 1494, ETHERNET},
	{"ipoib", DEVICE_PLAIN, 2044, ETHERNET},
	{"wwan", DEVICE_PLAIN, 1500, TUNNEL},
	{0},
};
/* clang-format on */

const struct device_kind *device_kind_named(const char *name)
{
	for (const struct device_kind *kind = device_kinds; kind->name; kind++)
		if (strcasecmp(kind->name, name) == 0)
			return kind;
	return NULL;
}

/* Where the device is, or belongs. */
static size_t place_of(const struct script *s, uint32_t ifindex)
{
	size_t low = 0, high = s->device_count;

	while (low < high) {
		const size_t middle = (low + high) / 2;

		if (s->devices[middle].ifindex < ifindex)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct device *device_at(const struct script *s, uint32_t ifindex)
{
	const size_t place = place_of(s, ifindex);

	if (place == s->device_count || s->devices[place].ifindex != ifindex)
		return NULL;
	return s->devices[place].kind ? &s->devices[place] : NULL;
}

/* The slot for @ifindex. A deleted device keeps its own, so that deleting moves no others. */
static struct device *make_slot(struct script *s, uint32_t ifindex)
{
	const size_t place = place_of(s, ifindex);

	if (place == s->device_count || s->devices[place].ifindex != ifindex) {
		s->devices = cli_grow(s->devices, s->device_count, sizeof(*s->devices));
		memmove(&s->devices[place + 1], &s->devices[place],
			(s->device_count++ - place) * sizeof(*s->devices));
	}
	s->devices[place] = (struct device){.ifindex = ifindex};
	return &s->devices[place];
}

struct link_state link_state(const struct script *s, uint32_t ifindex)
{
	const struct device *device = device_at(s, ifindex);
	struct link_state state = {.link.ifindex = ifindex};

	fib_router_get_link(s->router, &state.link);
	fib_router_get_link_config(s->router, ifindex, &state.config);
	if (device)
		state.device = *device;
	return state;
}

int link_conf(const struct script *s, uint32_t ifindex, enum conf_id id)
{
	const struct device *device = device_at(s, ifindex);

	return conf_value(device ? &device->conf : &s->conf_default, &s->conf_all, id);
}

uint32_t vrf_owning(const struct script *s, uint32_t table)
{
	for (size_t i = 0; i < s->device_count; i++)
		if (s->devices[i].vrf_table == table)
			return s->devices[i].ifindex;
	return 0;
}

static bool is_up(const struct link_state *state)
{
	return state->link.flags & FIB_LINK_UP;
}

static bool is_running(const struct link_state *state)
{
	return is_up(state) && state->device.has_carrier;
}

static void set_up(struct link_state *state, bool up)
{
	state->link.flags = (state->link.flags & ~(uint32_t)FIB_LINK_UP) | (up ? FIB_LINK_UP : 0);
}

static bool follows_parent(const struct device *device)
{
	return device->kind->class == DEVICE_STACKED || device->kind->class == DEVICE_VLAN;
}

static bool is_bond(const struct script *s, uint32_t ifindex)
{
	const struct device *device = device_at(s, ifindex);

	return device && device->kind->class == DEVICE_BOND;
}

static const struct fib_ifaddr loopback_addresses[] = {
	{.local = {.addr.v6.s6_addr = {127, 0, 0, 1}, 8, AF_INET},
	 .ifindex = FIB_LOOPBACK,
	 .scope = FIB_RT_HOST},
	{.local = {.addr.v6 = IN6ADDR_LOOPBACK_INIT, 128, AF_INET6},
	 .ifindex = FIB_LOOPBACK,
	 .scope = FIB_RT_HOST},
};

/* The addresses go first: they can be taken back, but going down again would delete routes. */
static int bring_loopback_up(struct script *s, struct link_state *state)
{
	bool is_new[2] = {false, false};
	int error = 0;

	for (size_t i = 0; i < 2 && !error; i++) {
		error = fib_router_add_address(s->router, &loopback_addresses[i]);
		is_new[i] = !error;
		error = error == -EEXIST || error == -EACCES ? 0 : error;
	}
	if (!error)
		error = fib_router_configure_link(s->router, &state->link, &state->config);
	for (size_t i = 0; i < 2 && error; i++)
		if (is_new[i])
			fib_router_remove_address(s->router, &loopback_addresses[i]);
	state->device.own_conf = UINT32_MAX;
	return error;
}

/* The IPv6 MTU is reset by a new MTU, and whenever IPv6 starts on the link. */
static void follow_mtu6(const struct link_state *old, struct link_state *now)
{
	const bool may_run = is_up(now) && !(now->link.flags & FIB_LINK_NO_IPV6);
	const bool goes_on = old->device.runs_ipv6 && may_run && old->config.vrf == now->config.vrf;

	now->device.runs_ipv6 = goes_on || (may_run && now->device.has_carrier);
	if (now->link.mtu != old->link.mtu || (now->device.runs_ipv6 && !goes_on))
		now->config.mtu6 = 0;
}

static int tell_router(struct script *s, const struct link_state *old, struct link_state *now)
{
	struct device *device = &now->device;
	const bool is_loopback_up = now->link.ifindex == FIB_LOOPBACK && is_up(now);

	if (is_running(now) != is_running(old))
		device->is_dormant = is_running(now) && device->starts_dormant;
	now->link.flags = (now->link.flags & FIB_LINK_UP) |
			  conf_link_flags(&device->conf, &s->conf_all) |
			  (device->has_carrier ? FIB_LINK_CARRIER : 0) |
			  (device->is_dormant ? FIB_LINK_DORMANT : 0) |
			  (now->link.mtu < MIN_MTU6 ? FIB_LINK_NO_IPV6 : 0);
	follow_mtu6(old, now);
	if (is_loopback_up && !is_up(old))
		return bring_loopback_up(s, now);

	const int error = fib_router_configure_link(s->router, &now->link, &now->config);
	if (!error && is_loopback_up && (old->link.flags & ~now->link.flags & FIB_LINK_NO_IPV6))
		return fib_router_add_address(s->router, &loopback_addresses[1]);
	return error;
}

static int take_if_tentative(void *found, const struct fib_ifaddr *address)
{
	*(struct fib_ifaddr *)found = *address;
	return (address->flags & FIB_IFADDR_TENTATIVE) != 0;
}

/* With carrier, Linux looks for another holder of each tentative address. Here there is none. */
static int confirm_addresses(struct script *s, uint32_t ifindex)
{
	struct fib_ifaddr address;
	int error = 0;

	while (!error &&
	       fib_router_each_address(s->router, ifindex, take_if_tentative, &address) > 0) {
		address.flags &= ~(uint32_t)FIB_IFADDR_TENTATIVE;
		error = fib_router_replace_address(s->router, &address);
	}
	return error;
}

static void heed_ports(const struct script *s, struct link_state *master)
{
	uint32_t mtu = UINT32_MAX;

	master->device.has_carrier = false;
	for (size_t i = 0; master->device.ports && i < s->device_count; i++) {
		if (s->devices[i].master != master->link.ifindex)
			continue;

		const struct link_state port = link_state(s, s->devices[i].ifindex);
		master->device.has_carrier |= is_running(&port);
		mtu = port.link.mtu < mtu ? port.link.mtu : mtu;
	}
	if (master->device.kind->class == DEVICE_BRIDGE && !master->device.has_own_mtu)
		master->link.mtu = master->device.ports ? mtu : DEFAULT_MTU;
}

static int update_master(struct script *s, uint32_t ifindex)
{
	if (!device_at(s, ifindex))
		return 0;

	struct link_state master = link_state(s, ifindex);
	heed_ports(s, &master);
	return link_change(s, &master);
}

static int update_peer(struct script *s, uint32_t ifindex, bool has_carrier)
{
	if (!device_at(s, ifindex))
		return 0;

	struct link_state peer = link_state(s, ifindex);
	peer.device.has_carrier = has_carrier;
	return link_change(s, &peer);
}

static int update_children(struct script *s, const struct link_state *old,
			   const struct link_state *now)
{
	int error = 0;

	for (size_t i = 0; now->device.children && i < s->device_count && !error; i++) {
		if (s->devices[i].parent != now->link.ifindex || !follows_parent(&s->devices[i]))
			continue;

		struct link_state child = link_state(s, s->devices[i].ifindex);
		child.device.has_carrier = is_running(now);
		if (child.link.mtu > now->link.mtu)
			child.link.mtu = now->link.mtu;
		if (child.device.kind->class == DEVICE_VLAN && is_up(old) != is_up(now))
			set_up(&child, is_up(now));
		error = link_change(s, &child);
	}
	return error;
}

/* Each of them is told only of a change that concerns it, so the changes come to an end. */
static int update_dependents(struct script *s, struct link_state old, const struct link_state *now)
{
	int error = 0;

	if (is_running(now) && !is_running(&old))
		error = confirm_addresses(s, now->link.ifindex);
	if (!error && is_up(&old) != is_up(now))
		error = update_peer(s, now->device.peer, is_up(now));
	/* A link goes down for a moment as it changes VRF. */
	if (!error && is_up(&old) && old.config.vrf != now->config.vrf) {
		const struct link_state before = old;

		set_up(&old, false);
		error = update_children(s, &before, &old);
	}

	const bool differs = is_up(&old) != is_up(now) || is_running(&old) != is_running(now) ||
			     old.link.mtu != now->link.mtu;
	const bool has_moved = old.device.master != now->device.master;
	if (!error && differs)
		error = update_children(s, &old, now);
	if (!error && has_moved)
		error = update_master(s, old.device.master);
	return !error && (differs || has_moved) ? update_master(s, now->device.master) : error;
}

/* Tell the parent, master and peer of @device that it comes (+1) or goes (-1). */
static void count_ties(const struct script *s, const struct device *device, int step)
{
	struct device *parent = device_at(s, device->parent),
		      *master = device_at(s, device->master);
	struct device *peer = device_at(s, device->peer);

	if (parent)
		parent->children += (uint32_t)step;
	if (master)
		master->ports += (uint32_t)step;
	if (peer)
		peer->peer = step > 0 ? device->ifindex : 0;
}

int link_change(struct script *s, struct link_state *state)
{
	const struct link_state old = link_state(s, state->link.ifindex);
	const struct link_state parent = link_state(s, state->device.parent);
	const bool is_vlan = state->device.kind->class == DEVICE_VLAN;

	if (parent.device.kind && follows_parent(&state->device)) {
		if (state->link.mtu != old.link.mtu && state->link.mtu > parent.link.mtu)
			return is_vlan ? -ERANGE : -EINVAL;
		if (is_vlan && is_up(state) && !is_up(&old) && !is_up(&parent))
			return -ENETDOWN;
	}

	const int error = tell_router(s, &old, state);
	if (error)
		return error;
	count_ties(s, &old.device, -1);
	*make_slot(s, state->link.ifindex) = state->device;
	count_ties(s, &state->device, 1);
	return update_dependents(s, old, state);
}

/* The most links in a chain from @device up, or down. One that meets @stop counts as too long. */
static unsigned int chain_length(const struct script *s, const struct device *device, bool upward,
				 uint32_t stop)
{
	if (!device)
		return 0;
	if (device->ifindex == stop)
		return 2 * MAX_NESTING;

	unsigned int longest = chain_length(
		s, device_at(s, upward ? device->master : device->parent), upward, stop);
	for (size_t i = 0; (upward ? device->children : device->ports) && i < s->device_count;
	     i++) {
		const struct device *next = &s->devices[i];
		const unsigned int length =
			(upward ? next->parent : next->master) == device->ifindex
				? chain_length(s, next, upward, stop)
				: 0;

		longest = length > longest ? length : longest;
	}
	return 1 + longest;
}

static int check_stacking(const struct script *s, const struct device *lower,
			  const struct device *upper)
{
	const unsigned int above = chain_length(s, upper, true, lower->ifindex);

	if (above >= 2 * MAX_NESTING)
		return -EBUSY;
	return above + chain_length(s, lower, false, UINT32_MAX) > MAX_NESTING ? -EMLINK : 0;
}

static int check_port(const struct script *s, const struct link_state *port,
		      const struct device *master)
{
	const enum device_class class = port->device.kind->class, over = master->kind->class;

	if (over != DEVICE_BRIDGE && over != DEVICE_BOND)
		return -EOPNOTSUPP;
	if (class == DEVICE_LOOPBACK || class == DEVICE_VRF)
		return -EINVAL;
	if (class == DEVICE_BRIDGE && over == DEVICE_BRIDGE)
		return -ELOOP;
	if (over == DEVICE_BOND && is_up(port))
		return -EPERM;
	return check_stacking(s, &port->device, master);
}

int link_enslave(const struct script *s, struct link_state *state, uint32_t master)
{
	const struct device *device = device_at(s, master);
	const bool is_vrf = device && device->kind->class == DEVICE_VRF;

	if (master == link_master(state))
		return 0;
	if (is_bond(s, state->device.master))
		set_up(state, false);

	const int error = device && !is_vrf ? check_port(s, state, device) : 0;
	if (is_bond(s, master))
		set_up(state, true);
	state->config.vrf = is_vrf ? master : 0;
	state->device.master = is_vrf ? 0 : master;
	return error;
}

struct link_state link_template(const struct script *s, const struct device_kind *kind)
{
	const enum device_class class = kind->class;

	return (struct link_state){.link.mtu = kind->mtu,
				   .device = {.kind = kind,
					      .conf = s->conf_default,
					      .has_carrier = class != DEVICE_TUN &&
							     class != DEVICE_BOND &&
							     class != DEVICE_VETH}};
}

int link_create(struct script *s, struct link_state *state)
{
	const struct link_state parent = link_state(s, state->device.parent);
	struct device *device = &state->device;

	if (device_at(s, state->link.ifindex))
		return -EEXIST;
	if (follows_parent(device) && !device->parent)
		return -EINVAL;
	if (s->has_strict_vrfs && state->config.vrf_table && vrf_owning(s, state->config.vrf_table))
		return -EBUSY;
	if (!state->link.ifindex) {
		while (device_at(s, s->next_ifindex))
			s->next_ifindex++;
		state->link.ifindex = s->next_ifindex++;
	}
	device->ifindex = state->link.ifindex;
	device->vrf_table = state->config.vrf_table;
	if (follows_parent(device)) {
		device->has_carrier = is_running(&parent);
		if (!device->has_own_mtu)
			state->link.mtu = parent.link.mtu - (DEFAULT_MTU - device->kind->mtu);
	}
	if (device->peer)
		device->has_carrier = link_state(s, device->peer).link.flags & FIB_LINK_UP;

	int error = device->parent ? check_stacking(s, &parent.device, device) : 0;
	if (!error && device->parent && device->master)
		error = check_stacking(s, &parent.device, device_at(s, device->master));
	return error ? error : link_change(s, state);
}

int link_delete(struct script *s, uint32_t ifindex)
{
	const struct device *slot = device_at(s, ifindex);

	if (!slot)
		return 0;

	const struct device device = *slot;
	int error = fib_router_remove_link(s->router, ifindex);
	if (error)
		return error;
	make_slot(s, ifindex);
	count_ties(s, &device, -1);
	for (size_t i = 0; (device.children || device.ports) && i < s->device_count && !error;
	     i++) {
		if (s->devices[i].parent == ifindex) {
			error = link_delete(s, s->devices[i].ifindex);
		} else if (s->devices[i].master == ifindex) {
			struct link_state port = link_state(s, s->devices[i].ifindex);

			port.device.master = 0;
			set_up(&port, is_up(&port) && device.kind->class != DEVICE_BOND);
			error = link_change(s, &port);
		}
	}
	if (!error)
		error = update_master(s, device.master);
	return error ? error : link_delete(s, device.peer);
}

int link_leave(struct script *s, uint32_t ifindex)
{
	struct link_state state = link_state(s, ifindex);

	if (ifindex == FIB_LOOPBACK)
		return -EINVAL;
	set_up(&state, false);

	int error = link_change(s, &state);
	if (error)
		return error;

	/* Its peer and its children stay, tied to no link of this namespace. */
	state.device.peer = 0;
	for (size_t i = 0; i < s->device_count; i++)
		if (s->devices[i].parent == ifindex)
			s->devices[i].parent = 0;
	error = link_change(s, &state);
	return error ? error : link_delete(s, ifindex);
}
