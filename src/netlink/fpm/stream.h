/* SPDX-License-Identifier: MIT */
/*
 * FRR's FPM stream, from bytes to the router. A frame is applied whole or not at all.
 *
 *   | version: 1 | type: 1 (netlink) | length, header included, big-endian | netlink messages |
 *
 * zebra sends only the route that it has selected, so a table, a destination and a source identify
 * one, and every add replaces.
 */
#ifndef FIB_NETLINK_FPM_STREAM_H
#define FIB_NETLINK_FPM_STREAM_H

#include "netlink/target.h"

#define FPM_MAX_FRAME 65536
#define FPM_KINDS     (FIB_KIND_NEXTHOPS | FIB_KIND_ROUTES)

struct fpm_stream {
	struct target *target;
	bool has_spoken; /* a good frame has come, and what was there before it is stale */
	bool hit_limit;	 /* the router refused something for want of room */
	size_t size;	 /* of what waits in @bytes, where the owner appends */
	uint8_t bytes[2 * FPM_MAX_FRAME];
	uint32_t frame[FPM_MAX_FRAME / sizeof(uint32_t)]; /* a frame's body, aligned */
};

/* Forget the bytes of the last connection. */
void fib__fpm_restart(struct fpm_stream *stream);

/*
 * Apply the whole frames that wait, and keep the rest, which is shorter than a frame can be.
 * Return: 0, or why the connection must end: -EPROTO if frames cannot be told apart any more, or a
 * shortage that lost a change, which zebra will send again when it reconnects.
 */
int fib__fpm_consume(struct fpm_stream *stream);

#endif
