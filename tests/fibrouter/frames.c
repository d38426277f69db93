/* SPDX-License-Identifier: MIT */
/* Builds packets from the C library's header structures. */
#include "fibrouter/frames.h"

#include <arpa/inet.h>
#include <netinet/ip6.h>
#include <stdlib.h>
#include <string.h>

#include "support/test.h"

uint16_t model_sum(const uint8_t *bytes, size_t size, uint16_t start)
{
	uint32_t sum = start;

	for (size_t i = 0; i < size; i++) {
		sum += i % 2 ? bytes[i] : bytes[i] * 256U;
		if (sum > 0xffff)
			sum -= 0xffff;
	}
	return (uint16_t)sum;
}

void frame_mend(const struct packet *packet)
{
	uint8_t *ip = packet->frame + 14;

	ip[10] = ip[11] = 0;
	const uint16_t sum = htons((uint16_t)~model_sum(ip, (ip[0] & 15U) * 4, 0));
	memcpy(ip + 10, &sum, 2);
}

static size_t put_ip4(uint8_t *at, const struct shape *shape)
{
	struct ip header = {.ip_v = 4,
			    .ip_hl = (5 + shape->extra_size / 4) & 15,
			    .ip_tos = 0xb8,
			    .ip_len = htons((uint16_t)(20 + shape->extra_size + shape->payload)),
			    .ip_id = htons(77),
			    .ip_off = htons(shape->fragment),
			    .ip_ttl = 64,
			    .ip_p = shape->protocol};

	inet_pton(AF_INET, "192.0.2.1", &header.ip_src);
	inet_pton(AF_INET, "198.51.100.2", &header.ip_dst);
	memcpy(at, &header, sizeof(header));
	return sizeof(header);
}

static size_t put_ip6(uint8_t *at, const struct shape *shape)
{
	struct ip6_hdr header;

	header.ip6_flow = htonl(0x6b812345);
	header.ip6_plen = htons((uint16_t)(shape->extra_size + shape->payload));
	header.ip6_nxt = shape->extra_size ? shape->first_extension : shape->protocol;
	header.ip6_hlim = 64;
	inet_pton(AF_INET6, "2001:db8::1", &header.ip6_src);
	inet_pton(AF_INET6, "2001:db8::2", &header.ip6_dst);
	memcpy(at, &header, sizeof(header));
	return sizeof(header);
}

struct packet frame_build(struct shape shape)
{
	static const uint8_t transport[] = {1000 >> 8, 1000 & 255, 2000 >> 8,
					    2000 & 255, [12] = 0x50};
	static uint8_t frame[FRAME_MAX];
	const bool ip4 = shape.family == AF_INET;
	size_t at = 14;

	memset(frame, 0xee, 12);
	frame[12] = ip4 ? 0x08 : 0x86;
	frame[13] = ip4 ? 0x00 : 0xdd;
	at += ip4 ? put_ip4(frame + at, &shape) : put_ip6(frame + at, &shape);
	for (size_t i = 0; i < shape.extra_size; i++)
		frame[at++] = shape.extra[i];
	for (size_t i = 0; i < shape.payload; i++)
		frame[at++] = i < sizeof(transport) ? transport[i] : (uint8_t)(i % 251);

	const struct packet packet = {.frame = frame, .size = at};
	if (ip4)
		frame_mend(&packet);
	return packet;
}

enum counter frame_fate(const struct packet *packet)
{
	uint8_t *block = malloc(packet->size + 1);
	struct packet copy = *packet;
	struct fib_flow flow;

	assert_non_null(block);
	copy.frame = memcpy(block + 1, packet->frame, packet->size);
	const enum counter fate = packet_parse(&copy, &flow);
	free(block);
	return fate;
}
