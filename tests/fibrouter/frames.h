/* SPDX-License-Identifier: MIT */
/* Sound packets for tests to bend, built without the code under test. */
#ifndef FIBROUTER_FRAMES_H
#define FIBROUTER_FRAMES_H

#include "fibrouter/packet.h"

struct shape {
	int family;
	uint8_t protocol;
	size_t payload; /* bytes after the IP headers */
	/* IPv4 options, or IPv6 extension headers of which the first is @first_extension. */
	const uint8_t *extra;
	size_t extra_size;
	uint8_t first_extension;
	uint16_t fragment; /* IPv4's flags and offset */
};

/*
 * From 192.0.2.1 or 2001:db8::1, port 1000, to 198.51.100.2 or 2001:db8::2, port 2000, with TTL 64
 * and TOS 0xb8. Each call reuses the same buffer.
 */
struct packet frame_build(struct shape shape);

/* Put right the IPv4 header's checksum, after a change. */
void frame_mend(const struct packet *packet);

/* The ones' complement sum, which is 0xffff over bytes that include their checksum. */
uint16_t model_sum(const uint8_t *bytes, size_t size, uint16_t start);

/* Parse a copy that ends where its allocation does, so that a sanitizer sees any overrun. */
enum counter frame_fate(const struct packet *packet);

#endif
