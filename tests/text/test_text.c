/* SPDX-License-Identifier: MIT */
/* Parsing and formatting, against fixed cases and the C library. */
#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <libfib/text.h>

#include "support/test.h"

static void assert_reads_as(const char *text, unsigned int flags, const char *expected)
{
	struct fib_prefix prefix;
	char printed[FIB_TEXT_SIZE];
	const char *cause;

	if (fib_parse_prefix(&prefix, text, strlen(text), flags, &cause) < 0)
		fail_msg("%s: %s", text, cause);
	assert_int_equal(fib_format_prefix(printed, &prefix), strlen(expected));
	assert_string_equal(printed, expected);
}

static void assert_refused(const char *text, const char *expected)
{
	struct fib_prefix prefix = {.len = 77};
	const char *cause = "accepted";

	if (fib_parse_prefix(&prefix, text, strlen(text), 0, &cause) != -EINVAL ||
	    !strstr(cause, expected))
		fail_msg("%s: %s", text, cause);
	assert_int_equal(prefix.len, 77);
}

static void octal_and_hex_octets_are_refused(void **state)
{
	(void)state;
	assert_refused("010.0.0.0/8", "octal");
	assert_refused("192.0.2.010", "octal");
	assert_refused("10.0.0.0/010", "octal");
	assert_refused("0x0a.0.0.0/8", "not an");
	assert_reads_as("2001:0DB8::/32", 0, "2001:db8::/32");
}

static void host_bits_are_masked_only_on_request(void **state)
{
	(void)state;
	assert_refused("192.0.2.77/24", "past the length");
	assert_refused("2001:db8::1/127", "past the length");
	assert_refused("128.0.0.0/0", "past the length");
	assert_reads_as("192.0.2.77/24", FIB_PARSE_MASK_HOST_BITS, "192.0.2.0/24");
	assert_reads_as("2001:db8:ffff::1/33", FIB_PARSE_MASK_HOST_BITS, "2001:db8:8000::/33");
}

static void short_forms_need_a_length(void **state)
{
	(void)state;
	assert_reads_as("10/8", 0, "10.0.0.0/8");
	assert_reads_as("172.16/12", 0, "172.16.0.0/12");
	assert_reads_as("0/0", 0, "0.0.0.0/0");
	assert_reads_as("192.0.2.1", 0, "192.0.2.1/32");
	assert_reads_as("::1", 0, "::1/128");
	assert_refused("10.1", "fewer than four");
	assert_refused("10./8", "not an");
	assert_refused("1.2.3.4.5", "more than four");
	assert_refused("1.2.3.256", "above 255");
	assert_refused("", "not an");
}

static void bad_lengths_are_refused(void **state)
{
	(void)state;
	assert_refused("192.0.2.0/33", "above 32");
	assert_refused("2001:db8::/129", "above 128");
	assert_refused("192.0.2.0/", "missing");
	assert_refused("192.0.2.0/-1", "not a number");
	assert_refused("192.0.2.0/24x", "not a number");
	assert_refused("192.0.2.0/4294967320", "above 32");
}

static void zones_are_refused(void **state)
{
	(void)state;
	assert_refused("2001:db8::1%eth0", "zone");
	assert_refused("2001:db8::%1/64", "zone");
}

static void mapped_addresses_stay_ipv6(void **state)
{
	(void)state;
	assert_reads_as("::ffff:192.0.2.0/120", 0, "::ffff:192.0.2.0/120");
	assert_reads_as("::ffff:c000:200/120", 0, "::ffff:192.0.2.0/120");
}

static void netmasks_must_be_contiguous(void **state)
{
	(void)state;
	assert_reads_as("192.0.2.0/255.255.255.0", 0, "192.0.2.0/24");
	assert_reads_as("0.0.0.0/0.0.0.0", 0, "0.0.0.0/0");
	assert_refused("192.0.2.0/255.0.255.0", "netmask");
	assert_refused("192.0.2.0/0.0.0.255", "netmask");
	assert_refused("192.0.0.0/255.255", "netmask");
}

static void an_address_is_exactly_the_given_bytes(void **state)
{
	struct fib_prefix address;

	(void)state;
	assert_int_equal(fib_parse_address(&address, "192.0.2.19", 9, NULL), 0);
	assert_int_equal(ntohl(address.addr.v4.s_addr), 0xc0000201);
	assert_int_equal(fib_parse_address(&address, "::1\0x", 5, NULL), -EINVAL);
	assert_int_equal(fib_parse_address(&address, "192.0.2.1/32", 12, NULL), -EINVAL);
	assert_int_equal(fib_parse_address(&address, NULL, 0, NULL), -EINVAL);
}

static void random_addresses_agree_with_the_c_library(void **state)
{
	unsigned short seed[3] = {1, 2, 3};

	(void)state;
	for (int round = 0; round < 100000; round++) {
		struct fib_prefix address = {.family = round % 2 ? AF_INET : AF_INET6}, parsed;
		char ours[FIB_TEXT_SIZE], theirs[FIB_TEXT_SIZE];

		for (int i = 0; i < (address.family == AF_INET ? 2 : 8); i++) {
			const long bits = nrand48(seed);
			if (nrand48(seed) % 2)
				address.addr.v6.s6_addr16[i] = htons((uint16_t)(bits >> bits % 31));
		}
		/* C libraries differ on this deprecated form. */
		if (address.family == AF_INET6 && IN6_IS_ADDR_V4COMPAT(&address.addr.v6))
			continue;
		assert_true(fib_format_address(ours, &address) > 0);
		assert_string_equal(
			ours, inet_ntop(address.family, &address.addr, theirs, sizeof(theirs)));
		assert_int_equal(fib_parse_address(&parsed, ours, strlen(ours), NULL), 0);
		assert_memory_equal(&parsed.addr, &address.addr, sizeof(address.addr));
	}
}

static void damaged_ipv4_text_is_judged_as_the_c_library_does(void **state)
{
	unsigned short seed[3] = {4, 5, 6};

	(void)state;
	for (int round = 0; round < 200000; round++) {
		char text[FIB_TEXT_SIZE];
		struct fib_prefix ours;
		struct in_addr theirs;
		const int length =
			sprintf(text, "%ld.%ld.%ld.%ld", nrand48(seed) % 300, nrand48(seed) % 30,
				nrand48(seed) % 300, nrand48(seed) % 120);

		text[nrand48(seed) % length] = "0123456789../ a\xb1"[nrand48(seed) % 16];
		const bool valid = inet_pton(AF_INET, text, &theirs) == 1;
		assert_int_equal(fib_parse_address(&ours, text, (size_t)length, NULL) == 0, valid);
		if (valid)
			assert_int_equal(ours.addr.v4.s_addr, theirs.s_addr);
	}
}

static void jumbled_ipv6_text_is_judged_as_the_c_library_does(void **state)
{
	static const char *const pieces[] = {"0:", "1:", "fE:", "a0b1:", "Db8:",      "ffff:",
					     ":",  "::", "7",	"c0de",	 "192.0.2.1", "g"};
	unsigned short seed[3] = {7, 8, 9};
	int valid_count = 0;

	(void)state;
	for (int round = 0; round < 200000; round++) {
		char text[128], *end = stpcpy(text, nrand48(seed) % 4 ? "2001:" : "::");
		struct fib_prefix ours;
		struct in6_addr theirs;

		for (long left = nrand48(seed) % 10; left > 0; left--)
			end = stpcpy(end, pieces[(size_t)nrand48(seed) % ARRAY_SIZE(pieces)]);

		const bool valid = inet_pton(AF_INET6, text, &theirs) == 1;
		if (valid != (fib_parse_address(&ours, text, (size_t)(end - text), NULL) == 0))
			fail_msg("%s", text);
		if (valid)
			assert_memory_equal(&ours.addr.v6, &theirs, sizeof(theirs));
		valid_count += valid;
	}
	assert_true(valid_count > 1000);
}

static void invalid_prefixes_are_not_formatted(void **state)
{
	char text[FIB_TEXT_SIZE];

	(void)state;
	assert_int_equal(fib_format_prefix(text, &(struct fib_prefix){0}), -EINVAL);
	assert_int_equal(
		fib_format_prefix(text, &(struct fib_prefix){.len = 33, .family = AF_INET}),
		-EINVAL);
}

static void names_round_trip_in_any_case(void **state)
{
	enum fib_engine engine;
	enum fib_simd simd;

	(void)state;
	assert_int_equal(fib_parse_engine(&engine, "Flat"), 0);
	assert_int_equal(engine, FIB_ENGINE_FLAT);
	assert_int_equal(fib_parse_engine(&engine, "flatter"), -EINVAL);
	assert_int_equal(fib_parse_simd(&simd, "AVX512"), 0);
	assert_string_equal(fib_simd_name(simd), "avx512");
	assert_string_equal(fib_engine_name(FIB_ENGINE_DEFAULT), "flat");
	assert_null(fib_engine_name((enum fib_engine)(FIB_ENGINE_RADIX + 1)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(octal_and_hex_octets_are_refused),
		cmocka_unit_test(host_bits_are_masked_only_on_request),
		cmocka_unit_test(short_forms_need_a_length),
		cmocka_unit_test(bad_lengths_are_refused),
		cmocka_unit_test(zones_are_refused),
		cmocka_unit_test(mapped_addresses_stay_ipv6),
		cmocka_unit_test(netmasks_must_be_contiguous),
		cmocka_unit_test(an_address_is_exactly_the_given_bytes),
		cmocka_unit_test(random_addresses_agree_with_the_c_library),
		cmocka_unit_test(damaged_ipv4_text_is_judged_as_the_c_library_does),
		cmocka_unit_test(jumbled_ipv6_text_is_judged_as_the_c_library_does),
		cmocka_unit_test(invalid_prefixes_are_not_formatted),
		cmocka_unit_test(names_round_trip_in_any_case),
	};

	return RUN_TESTS(tests);
}
