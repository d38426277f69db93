/* SPDX-License-Identifier: MIT */
/* A worker's loop: a batch from each ring in turn, the packets that wait, and sleep when idle. */
#include "fibrouter/worker.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli.h"
#include "fibrouter/system.h"

#define HOLD_TIME (3 * SECOND) /* as long as the kernel tries to find a neighbour */
#define RETRY_MS  1

struct worker *worker_create(const struct plane *plane, size_t ring_slots, int *groups,
			     uint64_t icmp_interval)
{
	struct worker *worker = cli_need(calloc(1, sizeof(*worker)));

	worker->plane = plane;
	for (size_t i = 0; i < plane->ports.count; i++)
		ring_open(&worker->rings[i], plane->ports.port[i].ifindex, ring_slots,
			  groups ? &groups[i] : NULL);
	send_queue_open(&worker->out);
	icmp_open(&worker->icmp, plane->router, icmp_interval);
	return worker;
}

void worker_destroy(struct worker *worker)
{
	for (size_t i = 0; i < worker->plane->ports.count; i++)
		ring_close(&worker->rings[i]);
	send_queue_close(&worker->out);
	icmp_close(&worker->icmp);
	free(worker);
}

static void drop_oldest_held(struct worker *worker)
{
	count(&worker->counters, NO_NEIGHBOUR, 1);
	free(worker->held[0].packet.frame);
	memmove(worker->held, worker->held + 1, --worker->held_count * sizeof(worker->held[0]));
}

/* The oldest makes room: a live neighbour answers long before its packet gets that old. */
static void hold(struct worker *worker, const struct packet *packet)
{
	struct held held = {.packet = *packet, .deadline = worker->now + HOLD_TIME};

	held.packet.frame = malloc(packet->size);
	if (!held.packet.frame) {
		count(&worker->counters, NO_NEIGHBOUR, 1);
		return;
	}
	memcpy(held.packet.frame, packet->frame, packet->size);
	if (worker->held_count == MAX_HELD)
		drop_oldest_held(worker);
	worker->held[worker->held_count++] = held;
}

/* Each is routed afresh, since its route may have changed too. */
static void retry_held(struct worker *worker)
{
	size_t kept = 0;

	for (size_t i = 0; i < worker->held_count; i++) {
		struct held *held = &worker->held[i];
		bool waiting;

		forward(worker, &held->packet, 1, &waiting);
		if (waiting && worker->now < held->deadline) {
			worker->held[kept++] = *held;
			continue;
		}
		if (waiting) {
			icmp_report(&worker->icmp, &held->packet, ERROR_NO_HOST, 0,
				    &worker->counters);
			count(&worker->counters, NO_NEIGHBOUR, 1);
		}
		free(held->packet.frame);
	}
	worker->held_count = kept;
}

/* Return: whether there was anything to do. */
static bool serve_ring(struct worker *worker, struct ring *ring)
{
	struct packet packets[BATCH];
	bool waiting[BATCH];
	const size_t n = ring_take(ring, packets, &worker->large, &worker->counters);

	if (n)
		forward(worker, packets, n, waiting);
	for (size_t i = 0; i < n; i++) {
		if (waiting[i])
			hold(worker, &packets[i]);
	}
	ring_release(ring);
	return n != 0;
}

static void sleep_until_work(const struct worker *worker)
{
	const size_t n = worker->plane->ports.count;
	struct pollfd fds[MAX_PORTS + 1];

	for (size_t i = 0; i < n; i++)
		fds[i] = (struct pollfd){.fd = worker->rings[i].fd, .events = POLLIN};
	fds[n] = (struct pollfd){.fd = worker->plane->stop_fd, .events = POLLIN};
	poll(fds, n + 1, worker->held_count ? RETRY_MS : -1);
	for (size_t i = 0; i < n; i++) {
		if (fds[i].revents & POLLERR)
			ring_clear_error(&worker->rings[i]);
	}
}

void *worker_run(void *arg)
{
	struct worker *worker = arg;
	uint64_t next_retry = 0;

	while (!atomic_load(&worker->plane->stopping)) {
		bool busy = false;

		worker->now = clock_ns();
		if (worker->held_count && worker->now >= next_retry) {
			retry_held(worker);
			next_retry = worker->now + RETRY_MS * MILLISECOND;
		}
		for (size_t i = 0; i < worker->plane->ports.count; i++)
			busy |= serve_ring(worker, &worker->rings[i]);
		if (!busy)
			sleep_until_work(worker);
	}
	while (worker->held_count)
		drop_oldest_held(worker);
	return NULL;
}
