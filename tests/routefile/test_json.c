/* SPDX-License-Identifier: MIT */
/* JSON. The texts here write ' for ". */
#include <stdlib.h>
#include <string.h>

#include "harness.h"

static const char *json(const char *text)
{
	static char quoted[2048];

	assert_true(strlen(text) < sizeof(quoted));
	for (size_t i = 0; i <= strlen(text); i++)
		quoted[i] = (char)(text[i] == '\'' ? '"' : text[i]);
	return quoted;
}

static void providers_lists_give_their_prefixes(void **state)
{
	static const char *const texts[] = {
		"{'syncToken':'1','prefixes':[{'ip_prefix':'10.0.0.0/"
		"8','region':'r','service':'a'}],"
		"'ipv6_prefixes':[{'ipv6_prefix':'::/1','region':'r','service':'a'}]}",
		"{'prefixes':[{'ipv4Prefix':'10.0.0.0/8','ipv6Prefix':'::/1','service':'a'}]}",
		"{'values':[{'name':'a','properties':{'region':'r','changeNumber':8,"
		"'addressPrefixes':['10.0.0.0/8','::/1']}}]}",
		"{'regions':[{'region':'a','cidrs':[{'cidr':'10.0.0.0/8','tags':['x']},"
		"{'cidr':'::/1'}]}]}",
		"{'verified':true,'keys':['x/y'],'a':['10.0.0.0/8','::/1']}",
		"{'10.0.0.0/8':'a','::/1':'a'}",
		"{'net':'10.0.0.0','len':8.0,'site':'a'}\n{'prefix':'::/"
		"1','from':null,'label':'a'}",
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		assert_routes(json(texts[i]), "10.0.0.0/8=a\n::/1=a\n");
	assert_routes(json("{'ipv4_cidrs':['10.0.0.0/8','192.0.2.1']}"),
		      "10.0.0.0/8\n192.0.2.1/32\n");
	assert_string_equal(WITH(json(texts[0]), .column = "region"), "10.0.0.0/8=r\n::/1=r\n");
	assert_string_equal(WITH(json(texts[2]), .column = "changeNumber"),
			    "10.0.0.0/8=8\n::/1=8\n");
	assert_contains(WITH(json(texts[0]), .column = "city"), "no header names a column");
}

static void other_addresses_are_no_routes(void **state)
{
	(void)state;
	assert_string_equal(WITH(json("{'cidr':'10.0.0.0/8','hops':[{'ip':'192.0.2.1'}],"
				      "'dns':['192.0.2.2'],'range':['10.0.0.1','10.0.0.9']}"),
				 0),
			    "10.0.0.0/8\n");
	assert_contains(warnings(), "name no prefix: 4");
}

static void ips_json_reads_as_its_text_does(void **state)
{
	static const char text[] =
		"[{'type':'blackhole','dst':'10.3.0.0/16','flags':[]},"
		"{'dst':'10.6.0.0/16','dev':'e0','table':'7','flags':[]},"
		"{'dst':'10.7.0.0/16','dev':'e0','flags':['dead','linkdown']},"
		"{'dst':'10.2.0.1','protocol':'bgp','metric':5,'flags':[],'metrics':[{'mtu':1400}],"
		"'nexthops':[{'gateway':'192.0.2.1','flags':['dead']},"
		"{'via':{'family':'inet6','host':'fe80::1'},'dev':'e1','flags':[]}]}]\n"
		"[{'dst':'default','from':'::/1','pref':'high','flags':[],'expires':9,'dev':'e0'}]";

	(void)state;
	assert_string_equal(
		WITH(json(text), 0),
		"10.3.0.0/16=blackhole\n10.2.0.1/32 metric 5=proto bgp mtu 1400 nexthop "
		"via 192.0.2.1 dead nexthop via inet6 fe80::1 dev e1\n"
		"::/0 from ::/1=dev e0 expires 9sec pref high\n");
	assert_string_equal(WITH(json(text), .table = "7"), "10.6.0.0/16=dev e0\n");
}

static void frrs_json_gives_the_selected_routes(void **state)
{
	static const char text[] =
		"{'default':{'10.0.0.0/8':[{'prefix':'10.0.0.0/"
		"8','protocol':'ospf','distance':110},"
		"{'prefix':'10.0.0.0/8','protocol':'bgp','distance':20,'selected':true,'table':254,"
		"'nexthops':[{'flags':5,'ip':'11.0.0.1','active':true,'recursive':true},"
		"{'flags':0,'ip':'192.0.2.9'},"
		"{'flags':3,'ip':'192.0.2.1','interfaceName':'e0','active':true}]}]},"
		"'red':{'::/0':[{'prefix':'::/0','protocol':'static','vrfName':'red','table':10,"
		"'nexthops':[{'unreachable':true,'blackhole':true}]}]}}";

	(void)state;
	assert_string_equal(WITH(json(text), 0), "10.0.0.0/8=via 192.0.2.1 dev e0\n");
	assert_string_equal(WITH(json(text), .table = "10"), "::/0=blackhole\n");
}

static void bad_json_is_refused(void **state)
{
	(void)state;
	assert_refused(json("\r\n['10/8']\r\n[\r\n'11/8',]"), "f:4", "bad JSON");
	assert_refused(json("['10/8'"), "f:1", "bad JSON");
	assert_refused(json("['10/8']\n11/8"), "f:2", "bad JSON");
	assert_refused(json("['10/8','10/33']"), "f:1", "above 32");
	assert_refused(json("['10/8',7]"), "f:1", "mixes");
	assert_refused(json("{'a':1}"), "f:1", "no array of prefixes");
	assert_refused(json("{'cidr':'10/8','name':'a\\nb'}"), "f:1", "span lines");
	assert_refused(json("[{'dst':'10/8','encap':'ip','dst':'192.0.2.1','flags':[]}]"), "f:1",
		       "duplicate");
}

static void one_line_of_json_may_be_longer_than_one_of_text(void **state)
{
	const size_t size = 1000000;
	char *text = malloc(size);

	(void)state;
	assert_non_null(text);
	memset(text, ' ', size);
	stpcpy(text, "[\"10/8\"")[0] = ' ';
	text[size - 1] = ']';
	assert_string_equal(outcome(text, size, DEFAULTS), "10.0.0.0/8\n");
	free(text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(providers_lists_give_their_prefixes),
		cmocka_unit_test(other_addresses_are_no_routes),
		cmocka_unit_test(ips_json_reads_as_its_text_does),
		cmocka_unit_test(frrs_json_gives_the_selected_routes),
		cmocka_unit_test(bad_json_is_refused),
		cmocka_unit_test(one_line_of_json_may_be_longer_than_one_of_text),
	};

	return RUN_TESTS(tests);
}
