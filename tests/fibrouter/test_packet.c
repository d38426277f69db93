/* SPDX-License-Identifier: MIT */
/* Header checks, flows, offloads, the hop and fragmentation. */
#include <arpa/inet.h>
#include <string.h>

#include "fibrouter/frames.h"
#include "support/random.h"
#include "support/test.h"

static const int families[] = {AF_INET, AF_INET6};

static struct packet udp(int family, size_t payload)
{
	return frame_build(
		(struct shape){.family = family, .protocol = IPPROTO_UDP, .payload = payload});
}

static struct packet with_extra(int family, uint8_t first, const uint8_t *extra, size_t size)
{
	return frame_build((struct shape){.family = family,
					  .protocol = IPPROTO_UDP,
					  .payload = 8,
					  .extra = extra,
					  .extra_size = size,
					  .first_extension = first});
}

static struct fib_flow parse(struct packet *packet)
{
	struct fib_flow flow;

	assert_int_equal(packet_parse(packet, &flow), FORWARDED);
	return flow;
}

static void a_flow_has_the_fields_of_its_packet(void **state)
{
	char text[INET6_ADDRSTRLEN];

	(void)state;
	for (size_t i = 0; i < 2; i++) {
		struct packet packet = udp(families[i], 8);
		const size_t size = packet.size;
		packet.size += 10; /* the link's padding */
		const struct fib_flow flow = parse(&packet);

		assert_int_equal(packet.size, size);
		assert_int_equal(packet.wire_size, size - 14);
		assert_int_equal(flow.family, families[i]);
		assert_string_equal(inet_ntop(flow.family, &flow.src, text, sizeof(text)),
				    i ? "2001:db8::1" : "192.0.2.1");
		assert_string_equal(inet_ntop(flow.family, &flow.dst, text, sizeof(text)),
				    i ? "2001:db8::2" : "198.51.100.2");
		assert_int_equal(flow.tos, 0xb8);
		assert_int_equal(flow.label, i ? 0x12345 : 0);
		assert_int_equal(flow.ip_protocol, IPPROTO_UDP);
		assert_int_equal(flow.sport, 1000);
		assert_int_equal(flow.dport, 2000);
	}
}

static void a_packet_cut_anywhere_is_malformed(void **state)
{
	(void)state;
	for (size_t i = 0; i < 2; i++) {
		struct packet packet = udp(families[i], 30);
		while (packet.size--)
			assert_int_equal(frame_fate(&packet), MALFORMED);
	}
}

static void any_wrong_bit_in_an_ipv4_header_is_caught(void **state)
{
	(void)state;
	for (size_t bit = 12 * 8; bit < (14 + 20) * 8; bit++) {
		const struct packet packet = udp(AF_INET, 50);
		packet.frame[bit / 8] ^= (uint8_t)(1 << bit % 8);
		assert_int_equal(frame_fate(&packet), MALFORMED);
	}
}

static void impossible_fields_are_malformed_despite_a_good_checksum(void **state)
{
	static const struct {
		size_t at;
		uint8_t bytes[2];
	} faults[] = {{0, {0x65}},  {0, {0x44}},  {0, {0x4f}},
		      {2, {0, 19}}, {2, {0, 29}}, {6, {0x1f, 0xff}}};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		const struct packet packet = udp(AF_INET, 8);
		memcpy(packet_ip(&packet) + faults[i].at, faults[i].bytes, 2);
		frame_mend(&packet);
		assert_int_equal(frame_fate(&packet), MALFORMED);
	}
	const struct packet packet = udp(AF_INET6, 8);
	packet_ip(&packet)[0] = 0x40;
	assert_int_equal(frame_fate(&packet), MALFORMED);
}

static void options_must_fit_their_header(void **state)
{
	static const uint8_t good[][4] = {
		{1, 1, 1, 1}, {0, 7, 0, 9}, {148, 4, 0, 0}, {1, 30, 2, 0}};
	static const uint8_t bad[][4] = {{7, 0, 0, 0}, {7, 1, 0, 0}, {7, 5, 0, 0}, {1, 1, 1, 7}};

	(void)state;
	for (size_t i = 0; i < 4; i++) {
		struct packet packet = with_extra(AF_INET, 0, good[i], 4);
		assert_int_equal(parse(&packet).dport, 2000);
		packet = with_extra(AF_INET, 0, bad[i], 4);
		assert_int_equal(frame_fate(&packet), MALFORMED);
	}
}

static void ports_are_found_behind_extension_headers(void **state)
{
	uint8_t chain[24] = {IPPROTO_DSTOPTS, 0, [8] = IPPROTO_UDP, 1};
	struct packet packet = with_extra(AF_INET6, IPPROTO_HOPOPTS, chain, sizeof(chain));

	(void)state;
	assert_int_equal(parse(&packet).dport, 2000);
	chain[9] = 3;
	packet = with_extra(AF_INET6, IPPROTO_HOPOPTS, chain, sizeof(chain));
	assert_int_equal(frame_fate(&packet), MALFORMED);
}

static void a_flow_ends_at_an_authentication_header(void **state)
{
	static const uint8_t chain[20] = {IPPROTO_AH, 0, [8] = IPPROTO_UDP, 1};
	struct packet packet = with_extra(AF_INET6, IPPROTO_HOPOPTS, chain, sizeof(chain));
	const struct fib_flow flow = parse(&packet);

	(void)state;
	assert_int_equal(flow.ip_protocol, IPPROTO_AH);
	assert_int_equal(flow.dport, 0);
	assert_int_equal(packet.transport, 14 + 40 + sizeof(chain));
}

static void fragments_of_a_packet_are_one_flow(void **state)
{
	struct fib_flow flows[2];

	(void)state;
	for (uint8_t later = 0; later < 2; later++) {
		struct packet packet = frame_build((struct shape){.family = AF_INET,
								  .protocol = IPPROTO_UDP,
								  .payload = 8,
								  .fragment = later ? 1 : IP_MF});
		flows[later] = parse(&packet);
	}
	assert_memory_equal(&flows[0], &flows[1], sizeof(flows[0]));
	for (uint8_t later = 0; later < 2; later++) {
		const uint8_t header[8] = {IPPROTO_UDP, 0, 0, later ? 8 : 1};
		struct packet packet = with_extra(AF_INET6, IPPROTO_FRAGMENT, header, 8);
		flows[later] = parse(&packet);
	}
	assert_memory_equal(&flows[0], &flows[1], sizeof(flows[0]));
}

static bool martian_with(const char *address, bool as_source)
{
	struct packet packet = udp(strchr(address, ':') ? AF_INET6 : AF_INET, 8);
	struct fib_flow flow = parse(&packet);

	assert_int_equal(inet_pton(flow.family, address, as_source ? &flow.src : &flow.dst), 1);
	return packet_is_martian(&packet, &flow);
}

static void addresses_that_stay_on_a_link_are_martian(void **state)
{
	static const char *const martian[] = {
		"0.0.0.0",	   "127.1.2.3", "169.254.0.1", "224.0.0.1", "239.255.255.255",
		"255.255.255.255", "::",	"::1",	       "ff0e::1"};
	static const char *const sound[] = {"10.0.0.255",  "126.255.255.255", "128.0.0.0",
					    "169.255.0.0", "223.255.255.255", "240.0.0.1",
					    "fd00::1",	   "64:ff9b::1"};

	(void)state;
	for (int as_source = 0; as_source < 2; as_source++) {
		for (size_t i = 0; i < ARRAY_SIZE(martian); i++)
			assert_true(martian_with(martian[i], as_source));
		for (size_t i = 0; i < ARRAY_SIZE(sound); i++)
			assert_false(martian_with(sound[i], as_source));
		/* A link-local source may stay on its link, and gets an error otherwise. */
		assert_int_equal(martian_with("fe80::1", as_source), !as_source);
	}
	struct packet packet = with_extra(AF_INET, 0, (uint8_t[8]){1, IPOPT_LSRR, 7, 4}, 8);
	const struct fib_flow flow = parse(&packet);
	assert_true(packet_is_martian(&packet, &flow));
}

static void a_hop_changes_only_the_link_addresses_and_the_ttl(void **state)
{
	uint8_t expected[100];

	(void)state;
	for (size_t i = 0; i < 2; i++) {
		struct packet packet = udp(families[i], 8);
		const size_t ttl_at = i ? 14 + 7 : 14 + 8;
		const struct packet model = {.frame = memcpy(expected, packet.frame, packet.size)};

		memcpy(expected, (uint8_t[12]){2, [5] = 2, 2, [11] = 1}, 12);
		for (uint8_t ttl = 63; ttl >= 1; ttl--) {
			parse(&packet);
			assert_false(packet_is_expiring(&packet));
			packet_hop(&packet, (uint8_t[6]){2, [5] = 1}, (uint8_t[6]){2, [5] = 2});
			expected[ttl_at] = ttl;
			if (i == 0)
				frame_mend(&model);
			assert_memory_equal(packet.frame, expected, packet.size);
		}
		assert_true(packet_is_expiring(&packet));
	}
}

static struct packet tcp_run(int family)
{
	struct packet packet = frame_build(
		(struct shape){.family = family, .protocol = IPPROTO_TCP, .payload = 30000});

	packet.offload = (struct virtio_net_hdr){
		.flags = VIRTIO_NET_HDR_F_NEEDS_CSUM,
		.gso_type = family == AF_INET ? VIRTIO_NET_HDR_GSO_TCPV4 : VIRTIO_NET_HDR_GSO_TCPV6,
		.gso_size = 1000,
		.csum_start = family == AF_INET ? 34 : 54,
		.csum_offset = 16,
	};
	return packet;
}

static void a_run_of_segments_is_as_big_as_one_segment(void **state)
{
	struct packet packet = tcp_run(AF_INET6);

	(void)state;
	parse(&packet);
	assert_int_equal(packet.wire_size, 40 + 20 + 1000);
	assert_false(packet_may_split(&packet, 1000));

	packet = tcp_run(AF_INET);
	packet.offload.gso_type |= VIRTIO_NET_HDR_GSO_ECN;
	parse(&packet);
	assert_int_equal(packet.wire_size, 20 + 20 + 1000);
	assert_true(packet_shrink_segments(&packet, 576));
	assert_int_equal(packet.offload.gso_size, 536);

	packet = udp(AF_INET, 5000);
	packet.offload = (struct virtio_net_hdr){.gso_type = 5, .gso_size = 1200};
	parse(&packet);
	assert_int_equal(packet.wire_size, 20 + 8 + 1200);
	assert_false(packet_shrink_segments(&packet, 576)); /* it would change the datagrams */
}

static struct packet with_tag(struct packet packet, uint16_t type, uint16_t control)
{
	memmove(packet.frame + 16, packet.frame + 12, packet.size - 12);
	put16(packet.frame + 12, type);
	put16(packet.frame + 14, control);
	packet.size += 4;
	packet.offload.csum_start += 4;
	return packet;
}

static void priority_tags_are_taken_off(void **state)
{
	(void)state;
	for (size_t i = 0; i < 2; i++) {
		struct packet plain = tcp_run(families[i]);
		const struct fib_flow expected = parse(&plain);
		struct packet packet =
			with_tag(with_tag(tcp_run(families[i]), 0x8100, 0xf000), 0x88a8, 0);
		const struct fib_flow flow = parse(&packet);

		assert_memory_equal(&flow, &expected, sizeof(flow));
		assert_int_equal(packet.size, plain.size);
		assert_int_equal(get16(packet.frame + 12), i ? 0x86dd : 0x0800);
		assert_memory_equal(&packet.offload, &plain.offload, sizeof(plain.offload));
		assert_true(packet.stacked_tags && !plain.stacked_tags);
	}
}

static void a_vlan_behind_a_priority_tag_is_the_kernels(void **state)
{
	struct packet packet = with_tag(with_tag(udp(AF_INET, 8), 0x8100, 5), 0x8100, 0);

	(void)state;
	for (; packet.size >= 18; packet.size--)
		assert_int_equal(frame_fate(&packet), FOR_HOST);
	assert_int_equal(frame_fate(&packet), MALFORMED);
}

static void an_offload_that_does_not_fit_its_packet_is_refused(void **state)
{
	(void)state;
	for (int fault = 0; fault < 6; fault++) {
		struct packet packet = tcp_run(AF_INET);
		if (fault == 0)
			packet.offload.gso_type = VIRTIO_NET_HDR_GSO_TCPV6;
		if (fault == 1)
			packet.offload.gso_size = 0;
		if (fault == 2)
			packet.offload.csum_start = 14;
		if (fault == 3)
			packet.offload.csum_start = 84; /* as inside a tunnel */
		if (fault == 4)
			packet.offload.csum_offset = 29999;
		if (fault == 5)
			packet.frame[34 + 12] = 0x40;
		assert_int_equal(frame_fate(&packet), BAD_OFFLOAD);
	}
}

/* Return: the payload's size. */
static size_t reassemble(struct packet *packet, size_t mtu, uint8_t *payload)
{
	static uint8_t frame[FRAME_MAX];
	const size_t header = ip4_header_size(packet_ip(packet));
	const size_t first = get16(packet_ip(packet) + 6);
	struct packet piece = {.frame = frame};
	size_t offset = 0, done = 0;

	while ((piece.size = packet_fragment(packet, mtu, &offset, frame))) {
		const size_t size = piece.size - 14 - header;
		const bool last = done + size == packet->size - 14 - header;

		assert_int_equal(frame_fate(&piece), FORWARDED);
		assert_in_range(piece.size - 14, last ? header + 1 : mtu - 7, mtu);
		assert_int_equal(get16(frame + 14 + 2), piece.size - 14);
		assert_int_equal(get16(frame + 14 + 6), (first + done / 8) | (last ? 0 : IP_MF));
		assert_true(last || size % 8 == 0);
		if (header > 20)
			assert_memory_equal(frame + 34,
					    done ? "\x94\4\0\0\1\1\1\0" : "\x94\4\0\0\7\3\4\0", 8);
		memcpy(payload + done, frame + 14 + header, size);
		done += size;
	}
	return done;
}

static void fragments_fit_and_reassemble(void **state)
{
	static const uint8_t options[8] = {148, 4, 0, 0, 7, 3, 4, 0}; /* one copied, one not */
	static uint8_t payload[FRAME_MAX];
	struct rng rng = rng_seeded(1);

	(void)state;
	for (int round = 0; round < 300; round++) {
		const size_t mtu = rng_between(&rng, 68, 1500);
		const struct shape shape = {
			.family = AF_INET,
			.payload = mtu + rng_below(&rng, 9000),
			.extra = options,
			.extra_size = rng_below(&rng, 2) * 8,
			.fragment =
				(uint16_t)(rng_below(&rng, 2) * IP_MF + rng_below(&rng, 2) * 100),
		};
		struct packet packet = frame_build(shape);

		parse(&packet);
		assert_true(packet_may_split(&packet, mtu));
		assert_int_equal(reassemble(&packet, mtu, payload), shape.payload);
		assert_memory_equal(payload, packet.frame + 34 + shape.extra_size, shape.payload);
	}
	struct packet packet = frame_build((struct shape){.family = AF_INET, .fragment = IP_DF});
	assert_false(packet_may_split(&packet, 1500));
}

static void an_offloaded_checksum_is_done_before_fragmenting(void **state)
{
	const uint16_t pseudo_header = 0x1234;
	struct packet packet = udp(AF_INET, 2001);
	uint8_t payload[2001];

	(void)state;
	put16(packet.frame + 34 + 6, pseudo_header);
	packet.offload = (struct virtio_net_hdr){
		.flags = VIRTIO_NET_HDR_F_NEEDS_CSUM, .csum_start = 34, .csum_offset = 6};
	parse(&packet);
	assert_int_equal(reassemble(&packet, 576, payload), sizeof(payload));
	assert_int_equal(model_sum(payload, sizeof(payload), pseudo_header), 0xffff);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_flow_has_the_fields_of_its_packet),
		cmocka_unit_test(a_packet_cut_anywhere_is_malformed),
		cmocka_unit_test(any_wrong_bit_in_an_ipv4_header_is_caught),
		cmocka_unit_test(impossible_fields_are_malformed_despite_a_good_checksum),
		cmocka_unit_test(options_must_fit_their_header),
		cmocka_unit_test(ports_are_found_behind_extension_headers),
		cmocka_unit_test(a_flow_ends_at_an_authentication_header),
		cmocka_unit_test(fragments_of_a_packet_are_one_flow),
		cmocka_unit_test(addresses_that_stay_on_a_link_are_martian),
		cmocka_unit_test(a_hop_changes_only_the_link_addresses_and_the_ttl),
		cmocka_unit_test(a_run_of_segments_is_as_big_as_one_segment),
		cmocka_unit_test(priority_tags_are_taken_off),
		cmocka_unit_test(a_vlan_behind_a_priority_tag_is_the_kernels),
		cmocka_unit_test(an_offload_that_does_not_fit_its_packet_is_refused),
		cmocka_unit_test(fragments_fit_and_reassemble),
		cmocka_unit_test(an_offloaded_checksum_is_done_before_fragmenting),
	};

	return RUN_TESTS(tests);
}
