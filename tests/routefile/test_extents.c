/* SPDX-License-Identifier: MIT */
/* How far a bare address extends. */
#include <stdio.h>
#include <string.h>

#include <libfib/text.h>

#include "harness.h"
#include "support/prefix.h"

#define TEN_TO_TWENTY "192.0.2.10/31=a\n192.0.2.12/30=a\n192.0.2.16/30=a\n192.0.2.20/32=a\n"

static void a_range_is_its_exact_prefixes_however_it_is_written(void **state)
{
	static const char *const texts[] = {
		"192.0.2.10-192.0.2.20 a",
		"192.0.2.10 - 192.0.2.20,a",
		"192.0.2.10- 192.0.2.20\ta",
		"192.0.2.10 -192.0.2.20 a",
		"\"192.0.2.10 - 192.0.2.20\",\"a\"",
		"\"192.0.2.10\",\"192.0.2.20\",\"a\"",
		"192.0.2.10 192.0.2.20 a",
		"name,IP range\na,192.0.2.10 - 192.0.2.20",
		"site;Last IP;First IP\na;192.0.2.20;192.0.2.10",
		"name,from,to\na,192.0.2.10,192.0.2.20",
		"Start IP     End IP       Site\n192.0.2.10   192.0.2.20   a",
		"start,count,site\n192.0.2.10,11.0,a",
		"[{\"start\": \"192.0.2.10\", \"end\": \"192.0.2.20\", \"name\": \"a\"}]",
		"{\"name\": \"a\", \"ranges\": [\"192.0.2.10-192.0.2.20\"]}",
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		assert_routes(texts[i], TEN_TO_TWENTY);
	assert_routes("0.0.0.0-255.255.255.255\n::-ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff",
		      "0.0.0.0/0\n::/0\n");
	assert_routes("0.0.0.0 0.255.255.255\n1.2.3.4\n224.0.0.0 255.255.255.255",
		      "0.0.0.0/8\n1.2.3.4/32\n224.0.0.0/3\n");
	assert_routes("A 10.0.0.0-10.0.0.2\nW 10.0.0.0-10.0.0.1", "10.0.0.2/32\n");
	assert_refused("192.0.2.20-192.0.2.10", "f:1", "ends before it starts");
	assert_refused("192.0.2.20-::1", "f:1", "family");
	assert_refused("start,count\n255.255.255.0,257", "f:2", "past the last address");
	assert_refused("start,count\n10.0.0.0,0", "f:2", "from 1 to");
	assert_refused("start;count\n10.0.0.0;1.000", "f:2", "digits alone");
	assert_contains(WITH("10.0.0.0;1,024", .extent = ROUTEFILE_EXTENT_COUNT), "digits alone");
	assert_refused("start,site\n10.0.0.0,a", "f:2", "where the range");
}

static struct fib_prefix address_in(const struct fib_prefix *block, unsigned int number)
{
	struct fib_prefix address = *block;

	address.len += 8;
	for (unsigned int bit = 0; bit < 8; bit++) {
		if (number >> bit & 1)
			prefix_flip_bit(&address, address.len - 1U - bit);
	}
	return address;
}

/* Write the largest aligned parts of the @size addresses from @start that lie in the range. */
static char *write_parts(char *at, const struct fib_prefix *block, unsigned int start,
			 unsigned int size, unsigned int first, unsigned int last)
{
	struct fib_prefix part = address_in(block, start);

	if (start > last || start + size <= first)
		return at;
	if (start < first || start + size - 1 > last)
		return write_parts(write_parts(at, block, start, size / 2, first, last), block,
				   start + size / 2, size / 2, first, last);
	part.len = (uint8_t)(part.len - __builtin_ctz(size));
	return at + sprintf(at, "%s\n", prefix_text(&part).text);
}

static void random_ranges_and_counts_agree_with_a_model(void **state)
{
	static const char *const blocks[] = {"0.0.0.0/24", "255.255.255.0/24", "2001:db8::/120"};
	struct rng rng = rng_seeded(1);

	(void)state;
	for (size_t round = 0; round < 1000; round++) {
		const struct fib_prefix block = prefix_of(blocks[round % ARRAY_SIZE(blocks)]);
		const unsigned int first = rng_below(&rng, 256),
				   last = rng_between(&rng, first, 255);
		const struct fib_prefix ends[] = {address_in(&block, first),
						  address_in(&block, last)};
		char from[FIB_TEXT_SIZE], to[FIB_TEXT_SIZE], text[200], routes[1000];

		fib_format_address(from, &ends[0]);
		fib_format_address(to, &ends[1]);
		write_parts(routes, &block, 0, 256, first, last);
		sprintf(text, "%s-%s", from, to);
		assert_routes(text, routes);
		sprintf(text, "start,count\n%s,%u", from, last - first + 1);
		assert_routes(text, routes);
	}
}

static void a_length_may_have_a_fraction_of_zero(void **state)
{
	static const char *const texts[] = {
		"192.0.2.0/24.0 a",
		"192.0.2.0\t24.0\ta",
		"192.0.2.0;24,00;a",
		"net;len;label;metric\n192.0.2.0;24,0;a;0.0",
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		assert_routes(texts[i], "192.0.2.0/24=a\n");
	assert_refused("192.0.2.0/24.5", "f:1", "whole number");
}

static void an_address_is_a_host_if_nothing_could_give_its_extent(void **state)
{
	(void)state;
	assert_routes("192.0.2.0\n192.0.2.1 rack 12\n192.0.2.2 2026-05-11\n192.0.2.3 fe80::1\n"
		      "192.0.2.4 # 4 tries",
		      "192.0.2.0/32\n192.0.2.1/32=rack 12\n192.0.2.2/32=2026-05-11\n"
		      "192.0.2.3/32=fe80::1\n192.0.2.4/32\n");
	assert_routes("ip,asn\n192.0.2.0,24", "192.0.2.0/32=24\n");
	assert_routes("ip,gateway\n192.0.2.0,192.0.2.255", "192.0.2.0/32=192.0.2.255\n");
}

static void a_doubt_is_refused_and_the_option_settles_it(void **state)
{
	static const char *const texts[] = {
		"192.0.2.1 5",
		"192.0.2.2 64496",
		"10/8 1\n192.0.2.0 24",
		"192.0.2.0 0xffffff00",
		"192.0.2.0 office 24",
		"192.0.2.0 office 512",
		"192.0.2.0 mask 255.255.255.0",
		"192.0.2.0 to 192.0.2.9",
		"192.0.2.0 / 24",
		"192.0.2.0 (24)",
		"192.0.2.0 len=24",
		"192.0.2.0 office netmask=255.255.255.0",
		"192.0.2.0 [192.0.2.255]",
		"192.0.2.0 ffffff00",
		"2001:db8:: prefixlen:32",
		"192.0.2.1 - 20",
		"192.0.2.9 192.0.2.1",
		"10.0.0.5 192.0.2.1",
		"2001:db8::1 fe80::1",
		"192.0.2.5 192.0.2.254\n192.0.2.6 192.0.2.254",
		"10/8 192.0.2.254\n192.0.2.5 192.0.2.254",
		"192.0.2.5 192.0.2.254\n10/8 192.0.2.254",
		"192.0.2.1, 192.0.2.2, 192.0.2.3",
		"10.0.0.0 10.0.0.1 255.0.0.0 UG",
		"0.0.0.0 255.255.255.255",
		"10.0.0.0 10.0.0.255\n11.0.0.0 255.0.0.0",
		"ip,score\n10.0.0.0,8",
		"ip,count,name\n10.0.0.0,256,a",
		"width,ip,name\n8,10.0.0.0,a",
		"10/8 a\n\t192.0.2.1 b",
		"[{\"ip\": \"10.0.0.0\", \"width\": 8}]",
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		const char *result = WITH(texts[i], 0);

		if (!strstr(result, "--extent host"))
			fail_msg("'%s' gave '%s'", texts[i], result);
		result = WITH(texts[i], .extent = ROUTEFILE_EXTENT_HOST);
		if (!strstr(result, strchr(texts[i], ':') && *texts[i] != '[' ? "/128" : "/32") ||
		    strstr(result, "error"))
			fail_msg("'%s' as hosts gave '%s'", texts[i], result);
	}
	assert_string_equal(WITH("10.0.0.0 11.0.0.0", .extent = ROUTEFILE_EXTENT_RANGE),
			    "10.0.0.0/8\n11.0.0.0/32\n");
	assert_string_equal(WITH("ip,count,name\n10.0.0.0,256,a", .extent = ROUTEFILE_EXTENT_COUNT),
			    "10.0.0.0/24=a\n");
	assert_contains(WITH("10.0.0.0 0.255.0.255", .extent = ROUTEFILE_EXTENT_WILDCARD),
			"run of");
	assert_contains(WITH("10.0.0.1 0.0.0.255", .extent = ROUTEFILE_EXTENT_WILDCARD),
			"bits set");
}

static void blanks_may_set_a_headers_columns_apart(void **state)
{
	(void)state;
	assert_string_equal(WITH("Site  Subnet Mask  IP Address\nx y  255.0.0.0  10.0.0.0", 0),
			    "10.0.0.0/8=x y\n");
	assert_routes("Prefix   Site Name\n10/8   New York", "10.0.0.0/8=New York\n");
	assert_string_equal(WITH("Prefix  Site  Name\n10/8  New York  core", 0),
			    "10.0.0.0/8=core\n");
	assert_routes(
		"Destination Gateway Genmask Flags MSS Window irtt Iface\n"
		"default 192.0.2.1 0.0.0.0 UG 0 0 0 e0\n10.0.0.0 - 255.0.0.0 ! - - - -\n"
		"11.0.0.1 * 255.255.255.255 UH 0 0 0 *",
		"0.0.0.0/0=via 192.0.2.1 dev e0\n10.0.0.0/8=unreachable\n11.0.0.1/32=blackhole\n");
	assert_string_equal(WITH("IP route table\n10/8 192.0.2.1 a", 0),
			    "10.0.0.0/8=192.0.2.1 a\n");
	assert_string_equal(WITH("Route origin list\n10/8 a b c", 0), "10.0.0.0/8=a b c\n");
	assert_refused("Prefix  Site  Name  Owner\n10/8  a  b  c\n11/8  c", "f:3", "fewer columns");
}

static void a_delegation_file_gives_its_address_blocks(void **state)
{
	(void)state;
	assert_string_equal(WITH("2.3|arin|1|4|19700101|20260101|-0500\narin|*|ipv4|*|2|summary\n"
				 "arin|ZZ|asn|64496|1|20200101|assigned|x\n"
				 "arin||ipv4|198.18.0.0|32||reserved|\n"
				 "2|apnic|1|1|1|1|+1000\n"
				 "apnic|YY|ipv6|2001:db8::|32|20200101|allocated|x\n",
				 0),
			    "198.18.0.0/27\n2001:db8::/32=YY\n");
	assert_string_equal(warnings(), "f: skipped delegations of AS numbers: 1\n");
	assert_refused("arin|ZZ|ipv4|198.18.0.0|25", "f:1", "ends before");
	assert_refused("arin|ZZ|ipv6|198.18.0.0|16|1|assigned", "f:1", "not an ipv6 address");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_range_is_its_exact_prefixes_however_it_is_written),
		cmocka_unit_test(random_ranges_and_counts_agree_with_a_model),
		cmocka_unit_test(a_length_may_have_a_fraction_of_zero),
		cmocka_unit_test(an_address_is_a_host_if_nothing_could_give_its_extent),
		cmocka_unit_test(a_doubt_is_refused_and_the_option_settles_it),
		cmocka_unit_test(blanks_may_set_a_headers_columns_apart),
		cmocka_unit_test(a_delegation_file_gives_its_address_blocks),
	};

	return RUN_TESTS(tests);
}
