/* SPDX-License-Identifier: MIT */
/* The rules for text lines, one by one. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

static void a_mistyped_first_route_is_no_title(void **state)
{
	static const char *const lines[] = {
		"192.0.2.0/33",
		"192.0.2/24x",
		"l92.0.2.0/24 a",
		"192.0.2.O/24",
		"192,0.2.0/24",
		"10.1",
		"2001:db8:::/32",
		"2001:db8:/32",
		"2001:dg8::/32",
		"fe80;:/10",
		"x192.0.2.1",
		"X 192.0.2.0/24",
		"A 192.0.2.0/",
		"defualt dev eth0",
		"blackhol 192.0.2.0/24",
		"1.0.0.0\t33\t1",
		"1.0.0.0\t24.5\t1",
		"010.0.0.0/8",
		"10/33",
		"::/129",
		"TABLE_DUMP2|1|B|192.0.2.1|1",
		"192.0.2.0//24",
		"192.0.2.0-24",
		"TABEL_DUMP2|1|B|192.0.2.1|1|10.0.0.0/8|1",
		"192 .0.2.0/24",
		"office,192.0.2.0/24",
		"192.0.2.0 /33",
		"1O.O.O.O/8",
		"1O.O.O.1",
		"foo/24",
	};
	char text[200];

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		snprintf(text, sizeof(text), "%s\n198.51.100.0/24\n", lines[i]);
		assert_contains(outcome(text, strlen(text), DEFAULTS), "error: f:1: ");
		snprintf(text, sizeof(text), "Routes\nprefix\n%s\n198.51.100.0/24\n", lines[i]);
		assert_contains(outcome(text, strlen(text), DEFAULTS), "error: f:3: ");
	}
}

static void errors_name_the_line_and_the_cause(void **state)
{
	(void)state;
	assert_refused("10/8\r\n\r\n192.0.2.77/24\r\n", "f:3", "write 192.0.2.0/24");
	assert_refused("10/8\nTotal: 1\n", "f:2", "'Total:'");
	assert_refused("2001:db8::%1/64\n", "f:1", "zone");
	assert_refused("10/8,\"two\nlines\"\n", "f:1", "quote");
	assert_refused("10/8\n\033[35m192.0.2.0/24 \033[0mdev eth0\n", "f:2", "colour");
	assert_refused("Dear reader,\nthis is prose.\n", "f:1", "not a route");
	assert_refused("PK\3\4", "f", "zip");
	assert_contains(outcome("10/8\n1\0", 7, DEFAULTS), "error: f:2: a NUL");
}

static void host_bits_are_masked_on_request(void **state)
{
	(void)state;
	assert_string_equal(WITH("192.0.2.77/24 a", .mask_host_bits = true), "192.0.2.0/24=a\n");
}

static void a_label_is_any_text(void **state)
{
	static const char *const labels[] = {
		"0",
		"24",
		"a  b\tc",
		"from Bob",
		"via satellite",
		"table tennis",
		"dev team",
		"metric system",
		"\"a\"",
		"x # y",
		"a,b;c|d",
		"\xe9t\xe9",
		"-",
		"%s%n",
		"local",
		"#1",
		"FE80::1",
	};
	char text[100], routes[100];

	(void)state;
	for (size_t i = 0; i < 2 * ARRAY_SIZE(labels); i++) {
		snprintf(text, sizeof(text), "10.0.0.0/8%c%s\n", " \t"[i % 2], labels[i / 2]);
		snprintf(routes, sizeof(routes), "10.0.0.0/8=%s\n", labels[i / 2]);
		assert_routes(text, routes);
	}
	assert_routes("10/8\t10.0.0.0/16\n", "10.0.0.0/8=10.0.0.0/16\n");
	assert_refused("10/8 10.0.0.0/16\n", "f:1", "several prefixes");
	assert_refused("10.0.0.1-10.0.0.2, 11.0.0.1-11.0.0.2\n", "f:1", "several prefixes");
	assert_routes("10/8 # a comment\n", "10.0.0.0/8\n");
	assert_routes("10/8,Acme, Inc.,,\n", "10.0.0.0/8=Acme, Inc.\n");
	assert_routes("\"10/8\" \"a b\"\n", "10.0.0.0/8=a b\n");
}

static void a_number_after_an_address_is_a_length_only_where_it_can_be(void **state)
{
	(void)state;
	assert_routes("10.0.0.0 8\n192.0.2.0 24\n", "10.0.0.0/8\n192.0.2.0/24\n");
	assert_routes("10.0.0.0 255.0.0.0 a\n", "10.0.0.0/8=a\n");
	assert_routes("ip,label\n192.0.2.0,24\n", "192.0.2.0/32=24\n");
	assert_refused("10.0.0.0\tx\t1\n192.0.2.0\t24\t2\n", "f:1", "no prefix length");
	assert_refused("10.0.0.0\t8\t1\n192.0.2.0\n", "f:2", "missing");
}

static void a_header_names_the_columns(void **state)
{
	static const char wide[] = ",Country,IP Prefix,ASN\n0,NL,10.0.0.0/8,64496\n";

	(void)state;
	assert_string_equal(outcome(wide, strlen(wide), DEFAULTS), "10.0.0.0/8=64496\n");
	assert_contains(warnings(), "the column ASN");
	assert_string_equal(WITH(wide, .column = "country"), "10.0.0.0/8=NL\n");
	assert_contains(WITH(wide, .column = "city"), "no header names a column 'city'");
	assert_routes("label,prefix\nA,10/8\nW,11/8\n", "10.0.0.0/8=A\n11.0.0.0/8=W\n");
	assert_routes("action,prefix\nA,10/8\nA,11/8\nW,10/8\n", "11.0.0.0/8\n");
	assert_routes("prefix,label\n10/8,a\nprefix,label\n11/8,b\n",
		      "10.0.0.0/8=a\n11.0.0.0/8=b\n");
	assert_routes("Destination  Netmask  Gateway\n10.0.0.0  255.0.0.0  a\n", "10.0.0.0/8=a\n");
	assert_routes("network,prefix,label\n10.0.0.0,8,a\n", "10.0.0.0/8=a\n");
	assert_routes("label\tprefix\n\t10/8\n\"#1\"\t11/8\n", "10.0.0.0/8\n11.0.0.0/8=#1\n");
	assert_string_equal(WITH("label,prefix\na,10/8\n#1,11/8\n", 0), "10.0.0.0/8=a\n");
	assert_contains(warnings(), "rows that start as comments do");
	assert_routes("label;prefix\n;10/8\n", "10.0.0.0/8\n");
	assert_refused("label,prefix\na,10/8\nb,11/8,c\n", "f:3", "more columns");
	assert_refused("label,prefix\na,10/33\n", "f:2", "above 32");
	assert_refused("label,prefix\na,none\nb,10/8\n", "f:2", "not a route");
}

static void the_first_of_two_routes_stays_and_a_differing_label_is_reported(void **state)
{
	static const char text[] = "10/8 a\n11/8 b\n10.0.0.0/8 c\n";

	(void)state;
	assert_routes("10/8 a\n10/8 a\n::/0 from ::/0 dev a\n::/0 dev a\n",
		      "10.0.0.0/8=a\n::/0=dev a\n");
	assert_string_equal(outcome(text, strlen(text), DEFAULTS), "10.0.0.0/8=a\n11.0.0.0/8=b\n");
	assert_contains(warnings(), "f:3: 10.0.0.0/8 is given again with the label 'c'");
}

static void repeats_that_were_allowed_do_not_outlive_a_withdrawal(void **state)
{
	(void)state;
	assert_string_equal(
		WITH("10/8\n11/8\n10/8\n11/8\nW 10/8\n11/8 a\n12/8\n12/8", .allow_repeats = true),
		"11.0.0.0/8\n12.0.0.0/8\n");
}

static void default_takes_its_family_from_its_line(void **state)
{
	(void)state;
	assert_routes("default via inet6 fe80::1 dev a\n", "0.0.0.0/0=via inet6 fe80::1 dev a\n");
	assert_routes("default via fe80::1 dev a\n", "::/0=via fe80::1 dev a\n");
	assert_routes("blackhole default\n", "0.0.0.0/0=blackhole\n");
	assert_routes("default dev a scope global pref low\n",
		      "::/0=dev a scope global pref low\n");
	assert_routes("fe80::/64 dev a\ndefault dev a metric 1\n",
		      "fe80::/64=dev a\n::/0 metric 1=dev a\n");
	assert_routes("default,2001:db8::1\n", "::/0=2001:db8::1\n");
}

static void only_one_of_ips_tables_is_taken(void **state)
{
	static const char text[] = "10.0.0.0/8 dev a table 7\n"
				   "11.0.0.0/8 tos 0x10 dev a\n"
				   "11.1.0.0/16 encap ip id 1 tos 0 tos 0x10 dev a\n"
				   "11.2.0.0/16 encap mpls 100 tos AF11 dev a\n"
				   "12.0.0.0/8 encap ip id 1 tos 4 dev table\n"
				   "13.0.0.0/8\n\tnexthop dev a\n"
				   "14.0.0.0/8 \\\tnexthop dev a \\\tnexthop dev b\n";

	(void)state;
	assert_string_equal(outcome(text, strlen(text), DEFAULTS),
			    "12.0.0.0/8=encap ip id 1 tos 4 dev table\n13.0.0.0/8=nexthop dev a\n"
			    "14.0.0.0/8=nexthop dev a nexthop dev b\n");
	assert_contains(warnings(), "other tables (fibctl --table picks one): 1");
	assert_contains(warnings(), "type of service: 3");
	assert_string_equal(WITH(text, .table = "7"), "10.0.0.0/8=dev a\n");
	assert_refused("10/8 dev a metric -1\n", "f:1", "metric");
	assert_refused("10/8 from 11/8 dev a\n12/8\n", "f:1", "only an IPv6 route");
}

static void routes_without_a_table_are_mains_unless_none_has_one(void **state)
{
	(void)state;
	assert_string_equal(WITH("10/8 dev a\n11/8\n\tnexthop dev b\n", .table = "7"),
			    "10.0.0.0/8=dev a\n11.0.0.0/8=nexthop dev b\n");
	assert_contains(warnings(), "no route names its table");
	assert_string_equal(WITH("10/8 dev a\n11/8 dev b table 8\n", .table = "7"), "");
	assert_contains(warnings(), "picks one): 2");
}

static void a_route_is_dead_if_all_its_paths_are(void **state)
{
	(void)state;
	assert_string_equal(WITH("10/8\n\tnexthop dev a dead\n\tnexthop dev b\n"
				 "11/8\n\tnexthop dev a dead\n\tnexthop dev b dead\n"
				 "12/8 dev dead linkdown\n13/8 dev a dead\n",
				 0),
			    "10.0.0.0/8=nexthop dev a dead nexthop dev b\n"
			    "12.0.0.0/8=dev dead linkdown\n");
	assert_contains(warnings(), "dead routes: 2");
	assert_routes("10/8\tdev a dead linkdown\tmetric 5\n",
		      "10.0.0.0/8 metric 5=dev a dead linkdown\n");
}

static void console_listings_are_refused_by_name(void **state)
{
	(void)state;
	assert_refused("10.1.0.0/16 unicast [s4 12:00:00] * (200)\n", "f:1", "BIRD");
	assert_refused("Codes: L - local\nS* 0.0.0.0/0 [1/0] via 192.0.2.1\n", "f:1", "Cisco");
	assert_refused("10.0.0.0/8   *[Static/5] 1d\n", "f:1", "Junos");
}

static void bgpdump_lines_offer_a_peer_and_an_origin(void **state)
{
	static const char text[] =
		"BGP4MP|1|A|192.0.2.1|1|10.0.0.0/8|1 {2,3}|IGP|192.0.2.1|0|0||NAG||\n"
		"BGP4MP|1|STATE|192.0.2.1|1|3|2\n"
		"BGP4MP|1|A|192.0.2.2|5|11.0.0.0/8||IGP|192.0.2.2|0|0||NAG||\n";

	(void)state;
	assert_string_equal(WITH(text, .label = ROUTEFILE_ORIGIN_AS),
			    "10.0.0.0/8={2,3}\n11.0.0.0/8=5\n");
	assert_contains(warnings(), "state changes: 1");
	assert_string_equal(WITH(text, .peer = "AS5"), "11.0.0.0/8=192.0.2.2\n");
	assert_string_equal(WITH(text, .peer = "192.0.2.1"), "10.0.0.0/8=192.0.2.1\n");
	assert_contains(WITH(text, .peer = "7"), "peers: 192.0.2.1 (AS1), 192.0.2.2 (AS5)");
	assert_routes("TABLE_DUMP2|1|B|::|0|::/0||IGP|255.255.255.255|0|0||NAG||", "::/0\n");
	assert_refused("BGP4MP|1|A|192.0.2.1|1|10.0.0.0/8|1|IGP|192.0.2.1", "f:1", "cut off");
}

static void a_line_may_be_256_kib_long_and_no_longer(void **state)
{
	const size_t limit = (size_t)256 * 1024;
	char *text = malloc(limit + 2);

	(void)state;
	assert_non_null(text);
	memset(stpcpy(text, "::/0 "), 'x', limit - 3);
	assert_int_equal(strlen(outcome(text, limit, DEFAULTS)), limit + 1);
	assert_contains(outcome(text, limit + 1, DEFAULTS), "f:1: the line is longer than 256 KiB");
	free(text);
}

static void an_empty_file_is_an_empty_table_with_a_warning(void **state)
{
	(void)state;
	assert_string_equal(outcome("", 0, DEFAULTS), "");
	assert_contains(warnings(), "no routes");
	assert_string_equal(outcome("prefix,label\n", 13, DEFAULTS), "");
	assert_contains(warnings(), "no routes");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_mistyped_first_route_is_no_title),
		cmocka_unit_test(errors_name_the_line_and_the_cause),
		cmocka_unit_test(host_bits_are_masked_on_request),
		cmocka_unit_test(a_label_is_any_text),
		cmocka_unit_test(a_number_after_an_address_is_a_length_only_where_it_can_be),
		cmocka_unit_test(a_header_names_the_columns),
		cmocka_unit_test(the_first_of_two_routes_stays_and_a_differing_label_is_reported),
		cmocka_unit_test(repeats_that_were_allowed_do_not_outlive_a_withdrawal),
		cmocka_unit_test(default_takes_its_family_from_its_line),
		cmocka_unit_test(only_one_of_ips_tables_is_taken),
		cmocka_unit_test(routes_without_a_table_are_mains_unless_none_has_one),
		cmocka_unit_test(a_route_is_dead_if_all_its_paths_are),
		cmocka_unit_test(console_listings_are_refused_by_name),
		cmocka_unit_test(bgpdump_lines_offer_a_peer_and_an_origin),
		cmocka_unit_test(a_line_may_be_256_kib_long_and_no_longer),
		cmocka_unit_test(an_empty_file_is_an_empty_table_with_a_warning),
	};

	return RUN_TESTS(tests);
}
