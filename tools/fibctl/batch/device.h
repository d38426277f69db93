/* SPDX-License-Identifier: MIT */
/* The kernel's devices: what a router does not know of a link, and how links follow each other. */
#ifndef TOOLS_BATCH_DEVICE_H
#define TOOLS_BATCH_DEVICE_H

#include "fibctl/batch/script.h"

enum device_class {
	DEVICE_PLAIN,
	DEVICE_LOOPBACK,
	DEVICE_TUN,  /* has no carrier until a program opens it */
	DEVICE_VETH, /* has carrier while its peer is up */
	DEVICE_VRF,
	DEVICE_BRIDGE,	/* has carrier while one of its ports has, and their least MTU */
	DEVICE_BOND,	/* has carrier likewise, and takes its ports up as they join */
	DEVICE_VXLAN,	/* is deleted with its parent, if it has one */
	DEVICE_STACKED, /* needs a parent, and also has its carrier and at most its MTU */
	DEVICE_VLAN,	/* also goes up and down with it */
};

struct device_kind {
	const char *name; /* NULL ends the list */
	enum device_class class;
	uint32_t mtu;
	const char *flags; /* as `link show` prints them */
};

extern const struct device_kind device_kinds[];

/* Return: NULL if no kind has that name. */
const struct device_kind *device_kind_named(const char *name);

struct device {
	uint32_t ifindex;
	const struct device_kind *kind; /* NULL once it is deleted */
	uint32_t peer, parent, master;	/* indexes; the router knows the master that is a VRF */
	uint32_t children, ports;	/* how many have this as their parent, and their master */
	uint32_t vrf_table;		/* as the router has it; here it is quicker to search */
	struct conf conf;
	uint32_t own_conf; /* a bit for each IPv4 setting that no longer follows "default" */
	bool has_carrier, has_own_mtu;
	bool runs_ipv6; /* it has had carrier since it last came up */
	bool is_dormant, starts_dormant;
};

/* All that there is to a link. Of @link.flags, a caller sets only FIB_LINK_UP. */
struct link_state {
	struct fib_link link;
	struct fib_link_config config;
	struct device device;
};

static inline uint32_t link_master(const struct link_state *state)
{
	return state->device.master ? state->device.master : state->config.vrf;
}

/* Return: NULL if there is none. It lasts until a link is added. */
struct device *device_at(const struct script *s, uint32_t ifindex);

/* These take the index of a link that exists. */
struct link_state link_state(const struct script *s, uint32_t ifindex);
int link_conf(const struct script *s, uint32_t ifindex, enum conf_id id);

/* The index of the VRF that owns @table, which is not 0; or 0. */
uint32_t vrf_owning(const struct script *s, uint32_t table);

/* A link that is down, and has no name or index yet. */
struct link_state link_template(const struct script *s, const struct device_kind *kind);

/* These return 0 or the kernel's negative errno. The links that depend on this one follow it. */
int link_create(struct script *s, struct link_state *state);
int link_change(struct script *s, struct link_state *state);
int link_delete(struct script *s, uint32_t ifindex);
int link_leave(struct script *s, uint32_t ifindex); /* for another namespace */

/* Name @master, or none for 0, in @state, for one of the calls above. */
int link_enslave(const struct script *s, struct link_state *state, uint32_t master);

#endif
