/* SPDX-License-Identifier: MIT */
/*
 * Keeps the neighbours and the ports' addresses equal to the kernel's, and has the kernel do ARP
 * and neighbour discovery for the workers. A netlink request can wait seconds for the kernel's
 * configuration lock, so workers never make one: they write to a pipe.
 *
 * Threads: resolver_ask() from any; the rest from one.
 */
#ifndef FORWARD_RESOLVER_H
#define FORWARD_RESOLVER_H

#include "fibrouter/neighbours.h"
#include "fibrouter/ports.h"

struct resolver {
	struct ports *ports;
	struct neighbours *neighbours;
	struct mnl_socket *events, *requests;
	int pipe[2];
	bool out_of_step; /* events were lost */
};

/* Fill @neighbours from the kernel. */
void resolver_open(struct resolver *resolver, struct ports *ports, struct neighbours *neighbours);
void resolver_close(struct resolver *resolver);

/* Call resolver_process() when either descriptor is readable. */
int resolver_events_fd(const struct resolver *resolver);
int resolver_asks_fd(const struct resolver *resolver);
void resolver_process(struct resolver *resolver);

/* Ask for a neighbour to be found or checked. It never waits, and under a flood is forgotten. */
void resolver_ask(const struct resolver *resolver, const struct neighbour_key *key);

#endif
