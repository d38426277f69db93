/* SPDX-License-Identifier: MIT */
/* `ip link`, `ip tunnel` and `ip tuntap`. A command is read whole before any of it is done. */
#include <string.h>

#include "fibctl/batch/device.h"
#include "fibctl/batch/inert.h"
#include "fibctl/batch/link_show.h"

#define MIN_MTU	       68
#define MAX_MTU	       65575 /* a VRF's */
#define VXLAN_OVERHEAD 50

enum choice { AS_IT_IS, ON, OFF };

struct request {
	char device[FIB_NAME_SIZE], name[FIB_NAME_SIZE];
	const struct device_kind *kind;
	uint32_t ifindex, mtu, group, parent, master, table;
	enum choice up, carrier, dormant, starts_dormant;
	bool has_group, has_master, has_table, leaves;
	int error;
};

static enum choice take_choice(struct script *s, const char *on, const char *off)
{
	if (accept_word(s, on))
		return ON;
	if (!accept_word(s, off))
		refuse_word(s, "link");
	return OFF;
}

static bool read_setting(struct script *s, struct request *request)
{
	if (accept_word(s, "up")) {
		request->up = ON;
	} else if (accept_word(s, "down")) {
		request->up = OFF;
	} else if (accept_word(s, "name")) {
		take_name(s, request->name);
	} else if (accept_word(s, "index")) {
		request->ifindex = take_number(s, 1, FIB_MAX_IFINDEX);
	} else if (accept_word(s, "mtu")) {
		request->mtu = take_number(s, 1, INT32_MAX);
	} else if (accept_word(s, "group")) {
		request->group = take_named(s, group_names, INT32_MAX);
		request->has_group = true;
	} else if (accept_word(s, "link")) {
		request->parent = take_device(s, &request->error);
	} else if (accept_word(s, "master vrf")) {
		request->master = take_device(s, &request->error);
		request->has_master = true;
	} else if (accept_word(s, "nomaster")) {
		request->master = 0;
		request->has_master = true;
	} else if (accept_word(s, "carrier")) {
		request->carrier = take_choice(s, "on", "off");
	} else if (accept_word(s, "state")) {
		request->dormant = take_choice(s, "dormant", "up");
	} else if (accept_word(s, "mode")) {
		request->starts_dormant = take_choice(s, "dormant", "default");
	} else if (accept_word(s, "netns")) {
		request->leaves = *take_word(s);
	} else {
		return accept_inert(s, INERT_LINK);
	}
	return true;
}

/* Up to "type", or the end. Return: whether "type" was read. */
static bool read_settings(struct script *s, struct request *request, const char *command)
{
	while (more_words(s)) {
		if (accept_word(s, "type"))
			return true;
		if (read_setting(s, request))
			continue;
		if (request->device[0])
			refuse_word(s, command);
		accept_word(s, "dev");
		take_name(s, request->device);
	}
	return false;
}

/* What follows "type". @peer is NULL for a link that exists. */
static void read_type(struct script *s, struct request *request, struct request *peer)
{
	const struct device_kind *kind = device_kind_named(peek_word(s));

	if (!peer && accept_word(s, "bridge_slave bond_slave")) {
		while (accept_inert(s, INERT_PORT))
			continue;
		if (more_words(s))
			refuse_word(s, "link ... type");
		return;
	}
	if (kind && kind->class != DEVICE_LOOPBACK)
		take_word(s);
	else
		refuse_word(s, "link ... type");
	request->kind = kind;
	while (kind && more_words(s)) {
		if (kind->class == DEVICE_VETH && peer && accept_word(s, "peer")) {
			peer->mtu = 0;
			if (read_settings(s, peer, "link add ... peer"))
				complain(s, "'type' is given twice");
		} else if (kind->class == DEVICE_VRF && accept_word(s, "table")) {
			request->table = take_named(s, table_names, UINT32_MAX);
			request->has_table = true;
		} else if (accept_word(s, "dev")) {
			request->parent = take_device(s, &request->error);
		} else if (!accept_inert(s, INERT_LINK_TYPE)) {
			refuse_word(s, "link ... type");
		}
	}
}

static void choose(bool *setting, enum choice choice)
{
	if (choice != AS_IT_IS)
		*setting = choice == ON;
}

static int apply(const struct script *s, const struct request *request, struct link_state *state)
{
	const enum device_class class = state->device.kind->class;
	const uint32_t max_mtu = class == DEVICE_LOOPBACK || class == DEVICE_PLAIN ? INT32_MAX
				 : class == DEVICE_VRF				   ? MAX_MTU
										   : UINT16_MAX;

	if (request->mtu &&
	    ((request->mtu < MIN_MTU && class != DEVICE_PLAIN) || request->mtu > max_mtu))
		return -EINVAL;
	if (request->mtu) {
		state->link.mtu = request->mtu;
		state->device.has_own_mtu = true;
	}
	if (request->name[0])
		memcpy(state->link.name, request->name, FIB_NAME_SIZE);
	if (request->has_group)
		state->config.group = request->group;
	if (request->up != AS_IT_IS)
		state->link.flags = request->up == ON ? FIB_LINK_UP : 0;
	choose(&state->device.has_carrier, request->carrier);
	choose(&state->device.is_dormant, request->dormant);
	choose(&state->device.starts_dormant, request->starts_dormant);
	return request->has_master ? link_enslave(s, state, request->master) : 0;
}

static uint32_t index_named(const struct script *s, const char *name)
{
	struct fib_link link = {0};

	snprintf(link.name, sizeof(link.name), "%s", name);
	return fib_router_get_link(s->router, &link) ? 0 : link.ifindex;
}

static int set_link(struct script *s)
{
	struct request request = {0};

	if (read_settings(s, &request, "link set"))
		read_type(s, &request, NULL);
	if (!request.device[0])
		complain(s, "'link set' needs a device");
	if (request.ifindex || request.parent)
		complain(s, "'index', 'link' and 'dev' after 'type' are only for 'link add'");
	if (has_complaint(s) || request.error)
		return request.error;

	const uint32_t ifindex = index_named(s, request.device);
	if (!ifindex)
		return -ENODEV;
	if (request.has_table)
		return -EOPNOTSUPP;
	if (request.leaves)
		return link_leave(s, ifindex);

	struct link_state state = link_state(s, ifindex);
	const int error = apply(s, &request, &state);
	return error ? error : link_change(s, &state);
}

/* @peer is the index of a veth's other end, if that exists. */
static int create(struct script *s, struct request *request, uint32_t *peer)
{
	const struct device_kind *kind = request->kind;
	struct link_state state = link_template(s, kind);

	if (request->leaves)
		return 0;
	if (kind->class == DEVICE_VRF && !request->table)
		return -EINVAL;
	memcpy(state.link.name, request->device, FIB_NAME_SIZE);
	for (unsigned int n = 0; !state.link.name[0] && !request->name[0]; n++) {
		snprintf(state.link.name, FIB_NAME_SIZE, "%.8s%u", kind->name, n);
		if (index_named(s, state.link.name))
			state.link.name[0] = '\0';
	}
	state.link.ifindex = request->ifindex;
	state.config.vrf_table = request->table;
	state.device.peer = *peer;
	if (kind->class >= DEVICE_VXLAN)
		state.device.parent = request->parent;
	if (kind->class == DEVICE_VXLAN && request->parent)
		state.link.mtu = link_state(s, request->parent).link.mtu - VXLAN_OVERHEAD;

	int error = apply(s, request, &state);
	if (!error)
		error = link_create(s, &state);
	if (!error)
		*peer = state.link.ifindex;
	return error;
}

static int add_link(struct script *s)
{
	struct request request = {0}, peer = {0};
	uint32_t made = 0;

	if (!read_settings(s, &request, "link add"))
		return complain(s, "'link add' needs a 'type'");
	peer.mtu = request.mtu;
	read_type(s, &request, &peer);
	if (has_complaint(s) || !request.kind || request.error || peer.error)
		return request.error ? request.error : peer.error;
	if (index_named(s, request.name[0] ? request.name : request.device))
		return -EEXIST;

	/* As in Linux, the peer is made first. */
	const uint32_t next_ifindex = s->next_ifindex;
	peer.kind = request.kind;
	int error = request.kind->class == DEVICE_VETH ? create(s, &peer, &made) : 0;
	if (!error)
		error = create(s, &request, &made);
	if (error) {
		link_delete(s, made);
		s->next_ifindex = next_ifindex;
	}
	return error;
}

static int delete_link(struct script *s)
{
	struct request request = {0};

	accept_word(s, "dev name");

	const uint32_t ifindex = take_device(s, &request.error);
	if (accept_word(s, "type"))
		read_type(s, &request, NULL);
	if (more_words(s) || has_complaint(s))
		return refuse_word(s, "link del");
	return request.error ? request.error : link_delete(s, ifindex);
}

struct altnames {
	char at[FIB_MAX_ALTNAMES][FIB_NAME_SIZE];
	size_t count;
};

static int collect_altname(void *ctx, const char *name)
{
	struct altnames *names = ctx;

	if (names->count == FIB_MAX_ALTNAMES)
		return -ENOSPC;
	snprintf(names->at[names->count++], FIB_NAME_SIZE, "%s", name);
	return 0;
}

static int edit_altnames(const struct script *s, struct altnames *names, const char *name,
			 bool adds)
{
	size_t i = 0;

	/* A rule cannot give so long a name, and the router keeps none. */
	if (strlen(name) >= FIB_NAME_SIZE)
		return 0;
	while (i < names->count && strcmp(names->at[i], name) != 0)
		i++;
	if (adds)
		return i < names->count ? -EEXIST : collect_altname(names, name);
	if (i == names->count)
		return index_named(s, name) ? -EINVAL : -ENOENT;
	memmove(names->at[i], names->at[i + 1], (--names->count - i) * FIB_NAME_SIZE);
	return 0;
}

static int change_property(struct script *s)
{
	const bool adds = accept_word(s, "a/dd");
	const char *list[FIB_MAX_ALTNAMES];
	struct altnames names = {0};
	int error = 0;

	if (!adds && !accept_word(s, "d/elete"))
		return refuse_word(s, "link property");
	accept_word(s, "dev");

	const uint32_t ifindex = take_device(s, &error);
	if (!error)
		error = fib_router_each_altname(s->router, ifindex, collect_altname, &names);
	do {
		if (!accept_word(s, "altname"))
			return refuse_word(s, "link property");

		const char *name = take_word(s);
		error = error ? error : edit_altnames(s, &names, name, adds);
	} while (more_words(s));
	for (size_t i = 0; i < names.count; i++)
		list[i] = names.at[i];
	if (has_complaint(s) || error)
		return error;
	return fib_router_set_altnames(s->router, ifindex, list, names.count);
}

int link_command(struct script *s)
{
	if (accept_word(s, "a/dd"))
		return add_link(s);
	if (accept_word(s, "s/et c/hange"))
		return set_link(s);
	if (accept_word(s, "d/elete"))
		return delete_link(s);
	if (accept_word(s, "p/roperty"))
		return change_property(s);
	if (accept_word(s, "sh/ow l/ist ls/t") || !more_words(s))
		return show_links(s, NULL);
	return refuse_word(s, "link");
}

int tuntap_command(struct script *s)
{
	const bool adds = accept_word(s, "a/dd");
	struct request request = {0};

	if (!adds && !accept_word(s, "d/elete"))
		return refuse_word(s, "tuntap");
	while (more_words(s)) {
		if (accept_word(s, "mode"))
			request.kind = device_kind_named(
				take_choice(s, "tun", "tap") == ON ? "tun" : "tap");
		else if (accept_inert(s, INERT_TUNTAP))
			continue;
		else if (accept_word(s, "dev name") || !request.device[0])
			take_name(s, request.device);
		else
			refuse_word(s, "tuntap");
	}
	if (!request.kind || has_complaint(s))
		return complain(s, "'tuntap' needs 'mode tun' or 'mode tap'");
	if (adds)
		return create(s, &request, &(uint32_t){0});

	const struct device *device = device_at(s, index_named(s, request.device));
	if (!device)
		return 0;
	return device->kind == request.kind ? link_delete(s, device->ifindex) : -EINVAL;
}

int tunnel_command(struct script *s)
{
	struct request request = {0};

	if (accept_word(s, "d/elete"))
		return delete_link(s);
	if (!accept_word(s, "a/dd"))
		return refuse_word(s, "tunnel");
	while (more_words(s)) {
		if (accept_word(s, "mode")) {
			request.kind = device_kind_named(peek_word(s));
			if (!accept_word(s, "ipip gre sit vti ip6gre vti6"))
				refuse_word(s, "tunnel ... mode");
		} else if (accept_word(s, "dev")) {
			take_device(s, &request.error);
		} else if (accept_inert(s, INERT_LINK_TYPE)) {
			continue;
		} else if (accept_word(s, "name") || !request.device[0]) {
			take_name(s, request.device);
		} else {
			refuse_word(s, "tunnel");
		}
	}
	if (!request.kind || has_complaint(s))
		return complain(s, "'tunnel add' needs a 'mode'");
	return request.error ? request.error : create(s, &request, &(uint32_t){0});
}
