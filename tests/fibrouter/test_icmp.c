/* SPDX-License-Identifier: MIT */
/* The content of ICMP errors, the packets that get none, and the rate limit. */
#include <string.h>

#include "fibrouter/frames.h"
#include "fibrouter/icmp.h"
#include "fibrouter/system.h"
#include "support/random.h"
#include "support/test.h"

static uint8_t message[ICMP6_MAX];

static size_t error_about(struct packet packet, enum icmp_error error)
{
	struct fib_flow flow;

	assert_int_equal(packet_parse(&packet, &flow), FORWARDED);
	return icmp_build(message, &packet, error, 1300);
}

static void errors_have_the_numbers_of_the_rfcs(void **state)
{
	static const uint8_t expected[][4] = {
		[ERROR_NO_ROUTE] = {3, 0, 1, 0},    [ERROR_NO_HOST] = {3, 1, 1, 3},
		[ERROR_PROHIBITED] = {3, 13, 1, 1}, [ERROR_EXPIRED] = {11, 0, 3, 0},
		[ERROR_TOO_BIG] = {3, 4, 2, 0},
	};

	(void)state;
	for (enum icmp_error error = ERROR_NO_ROUTE; error < ARRAY_SIZE(expected); error++) {
		for (size_t ip6 = 0; ip6 < 2; ip6++) {
			const struct shape shape = {.family = ip6 ? AF_INET6 : AF_INET,
						    .protocol = IPPROTO_UDP};
			assert_int_not_equal(error_about(frame_build(shape), error), 0);
			assert_memory_equal(message, expected[error] + 2 * ip6, 2);
			assert_int_equal(get32(message + 4), error == ERROR_TOO_BIG ? 1300 : 0);
		}
	}
	const struct shape ip6 = {.family = AF_INET6, .protocol = IPPROTO_UDP};
	assert_int_not_equal(error_about(frame_build(ip6), ERROR_BEYOND_SCOPE), 0);
	assert_memory_equal(message, "\1\2", 2);
}

static void an_error_quotes_as_much_as_fits(void **state)
{
	(void)state;
	for (size_t payload = 0; payload < 1400; payload++) {
		struct shape shape = {
			.family = AF_INET, .protocol = IPPROTO_UDP, .payload = payload};
		struct packet packet = frame_build(shape);
		size_t size = error_about(packet, ERROR_EXPIRED);

		assert_int_equal(20 + size, payload < 528 ? 48 + payload : 576);
		assert_memory_equal(message + 8, packet.frame + 14, size - 8);
		assert_int_equal(model_sum(message, size, 0), 0xffff);

		shape.family = AF_INET6;
		packet = frame_build(shape);
		size = error_about(packet, ERROR_EXPIRED);
		assert_int_equal(40 + size, payload < 1192 ? 88 + payload : 1280);
		assert_memory_equal(message + 8, packet.frame + 14, size - 8);
	}
}

static bool answers_type(struct shape shape, int type)
{
	const struct packet packet = frame_build(shape);

	packet.frame[packet.size - shape.payload] = (uint8_t)type;
	return error_about(packet, ERROR_NO_ROUTE) != 0;
}

static void only_ipv4_queries_get_an_error(void **state)
{
	const struct shape shape = {.family = AF_INET, .protocol = IPPROTO_ICMP, .payload = 8};

	(void)state;
	for (int type = 0; type < 256; type++)
		assert_int_equal(answers_type(shape, type),
				 type == 0 || type == 8 || (type >= 13 && type <= 18));
}

/* ICMPv6 behind @count extension headers, of random kinds and sizes. Fragments are first ones. */
static struct shape behind_extensions(struct rng *rng, size_t count)
{
	static const uint8_t kinds[] = {IPPROTO_HOPOPTS, IPPROTO_ROUTING, IPPROTO_FRAGMENT,
					IPPROTO_DSTOPTS, IPPROTO_AH};
	static uint8_t chain[256];
	struct shape shape = {
		.family = AF_INET6, .protocol = IPPROTO_ICMPV6, .payload = 8, .extra = chain};
	uint8_t *next = &shape.first_extension;

	memset(chain, 0, sizeof(chain));
	while (count--) {
		const uint8_t kind = kinds[rng_below(rng, ARRAY_SIZE(kinds))];
		const uint8_t length = kind == IPPROTO_FRAGMENT ? 0 : (uint8_t)rng_below(rng, 5);

		*next = kind;
		next = chain + shape.extra_size;
		next[1] = length;
		shape.extra_size += 8U + length * (kind == IPPROTO_AH ? 4U : 8U);
	}
	*next = IPPROTO_ICMPV6;
	return shape;
}

static void no_chain_of_headers_hides_an_ipv6_error(void **state)
{
	struct rng rng = rng_seeded(1);

	(void)state;
	for (size_t round = 0; round < 100; round++) {
		const struct shape shape = behind_extensions(&rng, round % 5);
		for (int type = 0; type < 256; type++)
			assert_int_equal(answers_type(shape, type), type >= 128 && type != 137);
	}
}

static void what_is_cut_short_inside_ipsec_gets_no_error(void **state)
{
	static const uint8_t headers[21] = {IPPROTO_DSTOPTS, 1, [12] = IPPROTO_ICMPV6, [20] = 128};
	struct shape shape = {.family = AF_INET6, .extra = headers, .first_extension = IPPROTO_AH};

	(void)state;
	for (shape.extra_size = 1; shape.extra_size <= sizeof(headers); shape.extra_size++) {
		const struct packet packet = frame_build(shape);
		assert_int_equal(frame_fate(&packet), FORWARDED);
		assert_int_equal(error_about(packet, ERROR_EXPIRED) != 0,
				 shape.extra_size == sizeof(headers));
	}
}

static void only_the_first_ipv4_fragment_gets_an_error(void **state)
{
	struct shape shape = {
		.family = AF_INET, .protocol = IPPROTO_UDP, .payload = 8, .fragment = IP_MF};

	(void)state;
	assert_int_not_equal(error_about(frame_build(shape), ERROR_EXPIRED), 0);
	shape.fragment = 1;
	assert_int_equal(error_about(frame_build(shape), ERROR_EXPIRED), 0);
}

static int allowed_in(struct rate_limit *limit, uint64_t start, uint64_t step)
{
	int allowed = 0;

	for (uint64_t i = 0; i < 10000; i++)
		allowed += rate_limit_allows(limit, start + i * step);
	return allowed;
}

static void the_limit_allows_a_burst_and_then_its_rate(void **state)
{
	struct rate_limit limit = {.interval = MILLISECOND}, none = {0};

	(void)state;
	assert_int_equal(allowed_in(&limit, SECOND, 0), ICMP_BURST);
	assert_in_range(allowed_in(&limit, SECOND, SECOND / 10000), 999, 1001);
	assert_int_equal(allowed_in(&limit, 1000 * SECOND, 0), ICMP_BURST);
	assert_int_equal(allowed_in(&none, SECOND, SECOND), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(errors_have_the_numbers_of_the_rfcs),
		cmocka_unit_test(an_error_quotes_as_much_as_fits),
		cmocka_unit_test(only_ipv4_queries_get_an_error),
		cmocka_unit_test(no_chain_of_headers_hides_an_ipv6_error),
		cmocka_unit_test(what_is_cut_short_inside_ipsec_gets_no_error),
		cmocka_unit_test(only_the_first_ipv4_fragment_gets_an_error),
		cmocka_unit_test(the_limit_allows_a_burst_and_then_its_rate),
	};

	return RUN_TESTS(tests);
}
