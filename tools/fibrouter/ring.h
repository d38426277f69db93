/* SPDX-License-Identifier: MIT */
/* Frames in and out over AF_PACKET, in batches. Threads: each object belongs to one worker. */
#ifndef FORWARD_RING_H
#define FORWARD_RING_H

#include <linux/if_packet.h>
#include <sys/uio.h>

#include "fibrouter/packet.h"

/* The IPv4 and IPv6 frames that come to one interface's own address. */
struct ring {
	int fd;
	uint32_t ifindex;
	uint8_t *slots;
	size_t slot_count;
	size_t next;  /* the first slot that the kernel does not own */
	size_t taken; /* slots from @next on, whose frames are in use */
};

/* Where the frames of a batch go that are too big for a slot. Untouched pages cost nothing. */
struct large_frames {
	uint8_t frame[BATCH][FRAME_MAX];
};

/* Frames that wait for one system call. They are not copied, so they must last until it. */
struct send_queue {
	int fd;
	unsigned int count;
	struct mmsghdr messages[BATCH];
	struct iovec parts[BATCH][2];
	struct sockaddr_ll links[BATCH];
};

/*
 * Open a ring of at least @slot_count slots. Rings that are given the same @group share the
 * interface's flows among them; set it to -1 for the first. NULL makes a ring that gets them all.
 */
void ring_open(struct ring *ring, uint32_t ifindex, size_t slot_count, int *group);
void ring_close(struct ring *ring);

/* Take the frames that have come. They may be changed, and last until ring_release(). */
size_t ring_take(struct ring *ring, struct packet packets[BATCH], struct large_frames *large,
		 struct counters *counters);
void ring_release(struct ring *ring);

/* After POLLERR, which an interface's going down causes. The ring resumes when it is up again. */
void ring_clear_error(const struct ring *ring);

void send_queue_open(struct send_queue *queue);
void send_queue_close(struct send_queue *queue);

/* At most BATCH between flushes. */
void send_queue_add(struct send_queue *queue, struct packet *packet, uint32_t ifindex);

/* Send without waiting. Return: how many frames the kernel refused. */
unsigned int send_queue_flush(struct send_queue *queue);

#endif
