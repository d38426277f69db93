/* SPDX-License-Identifier: MIT */
/* A forwarding thread. It has a ring on every port, and writes to nothing that another one does. */
#ifndef FORWARD_WORKER_H
#define FORWARD_WORKER_H

#include <pthread.h>

#include <libfib/router.h>

#include "fibrouter/adjacencies.h"
#include "fibrouter/bypass.h"
#include "fibrouter/icmp.h"
#include "fibrouter/resolver.h"
#include "fibrouter/ring.h"

enum { MAX_HELD = 256, RECENT_ASKS = 509 /* a prime */ };

/* What all workers read. */
struct plane {
	const struct fib_router *router;
	struct adjacency *adjacencies;
	struct ports ports;
	struct neighbours *neighbours;
	struct resolver resolver;
	struct bypass bypass;
	int stop_fd; /* readable once @stopping is set */
	atomic_bool stopping;
};

/* A copy of a packet that waits for its neighbour's address. */
struct held {
	struct packet packet;
	uint64_t deadline;
};

struct worker {
	const struct plane *plane;
	pthread_t thread;
	uint64_t now;
	struct counters counters;
	struct ring rings[MAX_PORTS];
	struct send_queue out;
	struct icmp_sender icmp;

	struct held held[MAX_HELD]; /* oldest first */
	size_t held_count;
	struct {
		struct neighbour_key key;
		uint64_t until;
	} asked[RECENT_ASKS];

	uint8_t fragment[FRAME_MAX];
	struct large_frames large;
};

/* @groups has an element for each port, or is NULL, as for ring_open(). */
struct worker *worker_create(const struct plane *plane, size_t ring_slots, int *groups,
			     uint64_t icmp_interval);

/* The thread's function. It returns when the plane is stopping. */
void *worker_run(void *arg);
void worker_destroy(struct worker *worker);

/*
 * Send, drop or answer each of @n packets, and count it. Those that must wait
 * for a neighbour are left as they were, and marked in @waiting.
 */
void forward(struct worker *worker, struct packet *packets, size_t n, bool *waiting);

#endif
