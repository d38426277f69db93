/* SPDX-License-Identifier: MIT */
/* The interfaces that the router forwards between. Threads: only the hardware addresses change. */
#ifndef FORWARD_PORTS_H
#define FORWARD_PORTS_H

#include <stdatomic.h>

#include "fibrouter/wire.h"

enum { MAX_PORTS = 64 };

struct port {
	const char *name;
	uint32_t ifindex;
	_Atomic uint64_t mac; /* its first MAC_SIZE bytes */
};

struct ports {
	size_t count;
	struct port port[MAX_PORTS];
};

/* Add an Ethernet interface for which the kernel does not forward, or die saying what is wrong. */
void ports_add(struct ports *ports, const char *name);

/* Return: the interface's place in @ports, or -1. */
int ports_find(const struct ports *ports, uint32_t ifindex);

void port_set_mac(struct port *port, const void *mac);
void port_get_mac(const struct port *port, uint8_t mac[MAC_SIZE]);

#endif
