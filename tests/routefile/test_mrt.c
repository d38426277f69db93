/* SPDX-License-Identifier: MIT */
/* MRT records, written out as RFC 6396 and RFC 8050 lay them out. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

/* Hexadecimal bytes. (...) and [...] put the length of what they hold first, in 1 or 2 bytes. */
#define RECORD(type, subtype, body) "00000000 00" type " 00" subtype " 0000[" body "]"

#define GLOBAL	   "20010db8 00000000 00000000 00000001"
#define LINK_LOCAL "fe800000 00000000 00000000 00000001"

/* Peer 0 is 192.0.2.1, of AS 64496, and peer 1 is 2001:db8::1, of AS 65551. */
#define PEERS                                                                                      \
	RECORD("0d", "01",                                                                         \
	       "00000000 [] 0002  00 00000000 c0000201 fbf0  03 00000000" GLOBAL "0001000f")

#define RIB(subtype, prefix, count, entries)                                                       \
	RECORD("0d", subtype, "00000000" prefix "00" count entries)
#define ENTRY(peer, attributes) "00" peer "00000000 [" attributes "]"
#define NEXT_HOP(last_octet)	"4003(c00002" last_octet ")"

#define IPV4_RIB RIB("02", "18 cb0071", "01", ENTRY("00", NEXT_HOP("09")))

static uint8_t bytes[32768];

static size_t assemble(const char *hex)
{
	size_t used = 0, opened[8] = {0}, depth = 0;

	for (; *hex; hex++) {
		if (isxdigit((unsigned char)*hex)) {
			bytes[used++] = (uint8_t)strtoul((char[]){hex[0], hex[1], 0}, NULL, 16);
			hex++;
		} else if (*hex == '(' || *hex == '[') {
			used += *hex == '(' ? 1 : 2;
			opened[depth++] = used;
		} else if (*hex == ')' || *hex == ']') {
			assert_true(depth > 0);
			const size_t start = opened[--depth];

			bytes[start - 1] = (uint8_t)(used - start);
			if (*hex == ']')
				bytes[start - 2] = (uint8_t)((used - start) >> 8);
		}
	}
	return used;
}

#define READ(hex, ...) outcome(bytes, assemble(hex), (struct routefile_opts){__VA_ARGS__})

static void mp_reach_loads_in_its_short_and_its_full_form(void **state)
{
	static const char *const dumps[] = {
		PEERS RIB("04", "20 20010db8", "01", ENTRY("01", "800e((" GLOBAL "))")),
		PEERS RIB("04", "20 20010db8", "01", ENTRY("01", "800e((" GLOBAL LINK_LOCAL "))")),
		PEERS RIB("04", "20 20010db8", "01",
			  ENTRY("01", NEXT_HOP("09") "900e[0002 01 (" GLOBAL ") 00 20 20010db8]")),
		PEERS RIB("06", "0002 01 20 20010db8", "01", ENTRY("01", "800e((" GLOBAL "))")),
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(dumps); i++)
		assert_string_equal(READ(dumps[i], 0), "2001:db8::/32=2001:db8::1\n");
}

static void add_path_entries_make_one_prefix(void **state)
{
	(void)state;
	assert_string_equal(
		READ(PEERS RIB("08", "18 c63364", "02",
			       "0000 00000000 00000001 [" NEXT_HOP(
				       "07") "]"
					     "0000 00000000 00000002 [" NEXT_HOP("08") "]"),
		     0),
		"198.51.100.0/24=192.0.2.7\n");
	assert_contains(warnings(), "differing labels (the first is kept): 1");
}

static void table_dump_takes_its_family_from_the_subtype_and_unknown_types_are_counted(void **state)
{
	static const char dump[] = RECORD(
		"0c", "01", "00000000 c0000200 18 01 00000000 c0000201 fbf0 [" NEXT_HOP("01") "]")
		RECORD("0c", "02",
		       "00000000 20010db8 00000000 00000000 00000000 20 01 00000000" GLOBAL
		       "fbf0 []") RECORD("63", "01", "0102") RECORD("0d", "03", "00");

	(void)state;
	assert_string_equal(READ(dump, 0), "192.0.2.0/24=192.0.2.1\n2001:db8::/32\n");
	assert_contains(warnings(), "no unicast RIB: 2");
}

static void a_peer_is_chosen_by_address_or_as(void **state)
{
	static const char dump[] = PEERS RIB(
		"02", "08 0a", "02", ENTRY("00", NEXT_HOP("01")) ENTRY("01", NEXT_HOP("02")));

	(void)state;
	assert_string_equal(READ(dump, 0), "10.0.0.0/8=192.0.2.1\n");
	assert_contains(warnings(), "192.0.2.1 (AS64496), 2001:db8::1 (AS65551)");
	assert_string_equal(READ(dump, .peer = "2001:DB8::1"), "10.0.0.0/8=192.0.2.2\n");
	assert_string_equal(READ(dump, .peer = "65551"), "10.0.0.0/8=192.0.2.2\n");
	assert_string_equal(warnings(), "");
	assert_contains(READ(dump, .peer = "192.0.2.2"), "error: f: no route is from the peer");
}

static void the_origin_is_the_last_as_or_set(void **state)
{
	static const char dump[] = PEERS RIB("02", "08 0a", "01",
					     ENTRY("00", "4002(0202 0000fbf0 00010000)"))
		RIB("02", "08 0b", "01", ENTRY("00", "4002(0201 0000fbf0 0102 00000001 00000002)"))
			RIB("02", "08 0c", "01", ENTRY("00", "4002()"))
				RECORD("0c", "01",
				       "00000000 0d000000 08 01 00000000 c0000201 fbf0"
				       "[4002(0202 fbf0 5ba0) c011(0201 00010001)]");

	(void)state;
	assert_string_equal(
		READ(dump, .label = ROUTEFILE_ORIGIN_AS),
		"10.0.0.0/8=65536\n11.0.0.0/8={1,2}\n12.0.0.0/8=64496\n13.0.0.0/8=65537\n");
}

static void a_cut_anywhere_in_a_record_is_an_error_with_its_offset(void **state)
{
	const size_t start = assemble(PEERS IPV4_RIB), size = assemble(PEERS IPV4_RIB IPV4_RIB);

	(void)state;
	assert_int_equal(start, 93);
	for (size_t cut = start + 1; cut < size; cut++) {
		assert_contains(outcome(bytes, cut, DEFAULTS),
				"error: f: offset 93: the last record is cut off");
		assert_string_equal(
			outcome(bytes, cut, (struct routefile_opts){.allow_truncated = true}),
			"203.0.113.0/24=192.0.2.9\n");
		assert_contains(warnings(), "cut off");
	}
}

static void damaged_records_are_refused_with_the_cause(void **state)
{
	(void)state;
	assert_contains(READ(PEERS RIB("02", "08 0a", "01", ENTRY("00", "4003 05 c0000201")), 0),
			"offset 56: an attribute is longer than its entry");
	assert_contains(READ(PEERS RIB("02", "21 0a00000000", "00", ""), 0), "length 33");
	assert_contains(READ(PEERS RIB("02", "08 0a", "02", ENTRY("00", "")), 0), "too short");
	assert_contains(READ(PEERS RIB("02", "08 0a", "00", ENTRY("00", "")), 0), "stray bytes");
	assert_contains(READ(PEERS RIB("02", "08 0a", "01", ENTRY("02", "")), 0), "peer 2");
	assert_contains(READ(IPV4_RIB, 0), "PEER_INDEX_TABLE");
	assert_contains(READ(PEERS "00000000 000d 0002 ffffffff", 0), "limit of 16 MiB");
	assert_contains(READ(RECORD("10", "04", "00"), 0), "bgpdump -m");
	assert_contains(READ(RECORD("30", "00", "00"), 0), "no TABLE_DUMP");
}

static void a_10000_byte_attribute_block_loads(void **state)
{
	static char dump[30000];
	char *at = stpcpy(dump,
			  PEERS "00000000 000d 0002 0000[00000000 08 0a 0001 0000 00000000 [d008[");

	(void)state;
	memset(at, '7', 20000);
	stpcpy(at + 20000, "]" NEXT_HOP("01") "]]");
	assert_string_equal(READ(dump, 0), "10.0.0.0/8=192.0.2.1\n");
}

static void bits_past_the_length_mean_nothing(void **state)
{
	(void)state;
	assert_string_equal(READ(PEERS RIB("02", "09 0aff", "01", ENTRY("00", "")), 0),
			    "10.128.0.0/9\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(mp_reach_loads_in_its_short_and_its_full_form),
		cmocka_unit_test(add_path_entries_make_one_prefix),
		cmocka_unit_test(
			table_dump_takes_its_family_from_the_subtype_and_unknown_types_are_counted),
		cmocka_unit_test(a_peer_is_chosen_by_address_or_as),
		cmocka_unit_test(the_origin_is_the_last_as_or_set),
		cmocka_unit_test(a_cut_anywhere_in_a_record_is_an_error_with_its_offset),
		cmocka_unit_test(damaged_records_are_refused_with_the_cause),
		cmocka_unit_test(a_10000_byte_attribute_block_loads),
		cmocka_unit_test(bits_past_the_length_mean_nothing),
	};

	return RUN_TESTS(tests);
}
