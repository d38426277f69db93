/* SPDX-License-Identifier: MIT */
/* The scripts of cases/, which hold the answers of Linux, and how scripts are read. */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

#include "router/fixture.h"

static void run_case(const char *name, struct fib_router_opts opts)
{
	struct script *s = fixture_open(opts);
	char *recorded = fixture_read(name);
	char *output = fixture_annotate(s, strstr(name, ".v4.") ? AF_INET : AF_INET6, recorded);
	if (strcmp(output, recorded) != 0)
		fail_msg("%s on engine %d gave:\n%s", name, opts.engine, output);
	free(recorded);
	free(output);
	script_close(s);
}

static void run_all(uint32_t flags, enum fib_engine engine)
{
	DIR *folder = opendir(CASES_DIR);
	int count = 0;
	assert_non_null(folder);
	for (const struct dirent *entry; (entry = readdir(folder));) {
		if (!strstr(entry->d_name, ".v4.txt") && !strstr(entry->d_name, ".v6.txt"))
			continue;
		run_case(entry->d_name, (struct fib_router_opts){.flags = flags,
								 .engine = engine,
								 .sources = FIB_SOURCES_LINUX});
		count++;
	}
	closedir(folder);
	assert_true(count >= 101);
}

static void every_case_gives_the_kernels_answers_on_every_engine(void **state)
{
	(void)state;
	for (enum fib_engine engine = FIB_ENGINE_FLAT; engine <= FIB_ENGINE_RADIX; engine++)
		run_all(0, engine);
}

static void the_shortcut_changes_no_answer(void **state)
{
	(void)state;
	run_all(FIB_ROUTER_NO_SHORTCUT, FIB_ENGINE_DEFAULT);
}

static void assert_output_has(const char *script, const char *wanted)
{
	struct script *s = fixture_open((struct fib_router_opts){0});
	char *before = fixture_dump(s), *output = fixture_annotate(s, 0, script);
	char *after = fixture_dump(s);
	if (!strstr(output, wanted))
		fail_msg("no \"%s\" in:\n%s", wanted, output);
	if (strstr(output, "#! "))
		assert_string_equal(before, after);
	free(before);
	free(output);
	free(after);
	script_close(s);
}

static void what_is_not_understood_is_named_and_changes_nothing(void **state)
{
	static const char *const refusals[][2] = {
		{"route add 192.0.2.0/24 encap bpf in obj x dev eth0", "#! 'bpf' is not supported"},
		{"route add 192.0.2.0/24 encap mpls 1048576 dev eth0", "#! 'mpls' takes a number"},
		{"route add fd09::/64 encap seg6 dev eth0", "#! 'encap seg6' needs 'mode'"},
		{"route add fd09::/64 encap seg6 mode encap segs ::1, dev eth0",
		 "not an IPv6 address"},
		{"route add fd09::/64 encap type 6 bytes 0g dev eth0", "#! 'bytes' takes pairs"},
		{"route add 192.0.2.0/24 dev eth0 mtu lock big", "#! 'mtu' takes a number"},
		{"route add 192.0.2.0/24 from 10.0.0.0/8 dev eth0", "#! 'from' is not supported"},
		{"route add 192.0.2.0/24 nexthop dev eth0 mtu 1400", "#! 'mtu' is not supported"},
		{"route add 192.0.2.0/24 dev eth0 metric", "#! 'metric' needs a value"},
		{"route add 192.0.2.0/24 dev eth0 metric 4294967296", "#! 'metric' takes a number"},
		{"route add 192.0.2.0/24 dev eth0 metric 010", "octal"},
		{"route add 192.0.2.0/33 dev eth0", "#! '192.0.2.0/33' is not a prefix"},
		{"route add fd09::/64 via 10.0.0.2", "#! '10.0.0.2' is not IPv6"},
		{"route add dev eth0", "#! the route has no destination"},
		{"route show cached", "#! 'cached' is not supported"},
		{"route flush table main cloned", "#! 'cloned' is not supported"},
		{"route get 192.0.2.1 connected", "#! 'connected' is not supported"},
		{"route get 224.0.0.5", "it is multicast"},
		{"rule add tun_id 5", "#! 'tun_id' is not supported"},
		{"rule add l3mdev lookup 5", "#! a rule has a table or 'l3mdev'"},
		{"rule flush prohibit", "#! rules are selected by"},
		{"nexthop add id 1 via 10.0.0.2 dev eth0 fdb", "#! 'fdb' is not supported"},
		{"nexthop del id 1 now", "#! 'now' is not supported"},
		{"addr add fd09::1/64 dev eth0 home", "#! 'home' is not supported"},
		{"addr flush dev eth0 secondary", "#! 'secondary' is not supported"},
		{"link add br0 type brigde", "#! 'brigde' is not supported"},
		{"link add br0 type bridge stp_stat 1", "#! 'stp_stat' is not supported"},
		{"link add link eth0 name v type vlan id", "#! 'id' needs a value"},
		{"link set eth0 down protodown on", "#! 'protodown' is not supported"},
		{"link property add dev eth0 altname a alias b", "#! 'alias' is not supported"},
		{"sysctl net.ipv4.conf.all.rp_fitler=1", "rp_fitler' is not supported"},
		{"sysctl net.ipv4.conf.all.rp_filter=on", "rp_filter' takes a number"},
		{"neigh show", "#! 'show' is not supported"},
		{"tunnel add t mode isatap", "#! 'isatap' is not supported"},
		{"netns add a", "#! 'netns' is not route"},
		{"route add default via 10.0.0.2 \\", "#! the last line ends in a backslash"},
	};
	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(refusals); i++)
		assert_output_has(refusals[i][0], refusals[i][1]);
}

static void commands_may_be_typed_as_people_type_them(void **state)
{
	static const char *const scripts[] = {
		"route add 192.0.2.0/24 via 10.0.0.2\r\n\r\nroute show 192.0.2.0/24\r\n",
		"\xef\xbb\xbfroute add 192.0.2.0/24 via 10.0.0.2\nroute show 192.0.2.0/24",
		"ip -4 r a 192.0.2.0/24 via 10.0.0.2 # pasted\nip ro ls 192.0.2.0/24\n",
		("ROUTE Add\t192.0.2.0/24 \\\n  VIA 10.0.0.2 dev \"eth0\"\nroute list to "
		 "192.0.2/24\n"),
		"route add 192.0.2.0/255.255.255.0\xc2\xa0via 10.0.0.2\nroute show root 192/8\n",
	};
	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(scripts); i++)
		assert_output_has(scripts[i], "\n#= 192.0.2.0/24 via 10.0.0.2 dev eth0\n");
}

static void links_of_any_type_take_addresses_and_routes(void **state)
{
	static const char *const commands[] = {
		"link add dev x type wireguard",
		"link add x type gre local 10.0.0.1 remote 192.0.2.1 ttl 255 key 5",
		"link add x type xfrm dev eth0 if_id 7",
		"link add link eth0 x type ipvlan mode l3",
		"link add link eth0 name x type vlan protocol 802.1ad id 100",
		"link add x type veth peer name eth0 netns container",
		"link add x type bridge\nlink set x type bridge_slave hairpin on learning off",
		"tunnel add x mode sit remote 192.0.2.1 local 10.0.0.1 ttl 255",
		"tuntap add dev x mode tap user nobody",
	};
	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		char script[256];
		snprintf(script, sizeof(script),
			 "%s\nlink set x up\naddr add 192.0.2.1/24 dev x\nroute get 192.0.2.9",
			 commands[i]);
		assert_output_has(script, "\n#= 192.0.2.9 dev x src 192.0.2.1 uid 0\n");
	}
}

static void a_tentative_address_waits_for_carrier(void **state)
{
	(void)state;
	assert_output_has("link set peer1 down\naddr add fd09::1/64 dev eth1 tentative\n"
			  "route get fd09::1\nlink set peer1 up\nroute get fibmatch fd09::1",
			  " src fd00:1::1 metric 256 pref medium\nlink set peer1 up\n"
			  "route get fibmatch fd09::1\n#= local fd09::1 dev eth1 table local ");
}

static void assert_explains(const char *script, const char *wanted)
{
	struct script *s = fixture_open((struct fib_router_opts){.sources = FIB_SOURCES_LINUX});
	s->explains = true;
	char *output = fixture_annotate(s, 0, script);
	if (!strstr(output, wanted))
		fail_msg("no \"%s\" in:\n%s", wanted, output);
	free(output);
	script_close(s);
}

static void an_explanation_says_why_each_route_lost(void **state)
{
	static const char *const explanations[][2] = {
		{"route add default dev eth0\nroute get 10.0.1.9",
		 "shorter prefix: default dev eth0"},
		{"route add 10.0.1.9 tos 4 dev eth0\nroute get 10.0.1.9",
		 "for another tos: 10.0.1.9"},
		{"route add 10.0.1.9 dev eth0\nroute get 10.0.1.9 oif eth1",
		 "on another link: 10.0.1.9"},
		{"link set peer3 down\nroute get 10.0.3.9",
		 "no live path: 10.0.3.0/24 dev eth3 proto kernel scope link src 10.0.3.1 dead "
		 "linkdown\n"},
		{"route add fd09::/64 dev eth0 pref low\nroute append fd09::/64 dev eth1\nroute "
		 "get fd09::1",
		 "lower preference: fd09::/64 dev eth0"},
		{"route add fd00::/64 from fd09::/64 dev eth1\nroute get fd00::9",
		 "hidden by source-specific routes: fd00::/64 dev eth0"},
		{"rule add pref 5 goto 32766\nrule add pref 6 prohibit\nroute get 10.0.1.9",
		 "rule 6 is jumped over: from all prohibit\n"},
		{"rule add pref 6 prohibit\nroute get 10.0.1.9",
		 "rule 6 matches: from all prohibit\n#= error EACCES\n"},
		{"sysctl net.ipv4.conf.eth0.rp_filter=1\nroute get 10.0.1.9 from 10.0.2.9 iif eth0",
		 "note: rp_filter finds no fitting route back to the source\n#= error EINVAL\n"},
	};
	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(explanations); i++)
		assert_explains(explanations[i][0], explanations[i][1]);
}

/* A snapshot depends on this: what is printed as a command reads back as the same route. */
static void routes_print_as_the_commands_that_added_them(void **state)
{
	static const char *const routes[] = {
		"fd09::/64 encap seg6 mode inline segs fd0a::1,fd0a::2 dev eth0 metric 5 pref low",
		"fd09::/64 encap seg6 mode encap.red segs fd0a::1 dev eth0 metric 5 expires 9 pref "
		"low",
		("fd09::/64 encap seg6local action End.B6 srh segs fd0a::1,fd0a::2 dev eth0 metric "
		 "5 "
		 "pref low"),
		"fd09::/64 encap seg6local action End.DT46 vrftable 7 dev eth0 table 8 metric 5 "
		"pref low",
		"fd09::/64 encap seg6local action End.DX2 oif eth1 dev eth0 metric 5 pref low",
		"fd09::/64 encap type 6 bytes 0800010001020304 dev eth0 metric 5 pref low",
		"192.0.2.0/24 encap type 1 bytes 05000100ff dev eth0 scope link",
		("192.0.2.0/24 encap ip id 1 src 0.0.0.0 dst 192.0.2.1 ttl 2 tos 0x3 key seq tos "
		 "0x10 "
		 "dev eth0 scope global"),
		"192.0.2.0/24 via 10.0.0.2 dev eth0 realms 1/2 mtu lock 1400 rtt 101 congctl lock "
		"reno",
		"192.0.2.0/24 dev \"a#\"b\\\" scope link",
	};
	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(routes); i++) {
		struct script *s = fixture_open((struct fib_router_opts){0});
		char *wanted;
		assert_true(asprintf(&wanted, "\n#= %s\n", routes[i]) > 0);
		IP(s, "link add name \"a#\"b\\\" up type dummy");
		IP(s, "route add %s", routes[i]);
		s->prints_commands = true;
		char *output = fixture_annotate(s, 0, "route show table all");
		if (!strstr(output, wanted))
			fail_msg("no%sin:\n%s", wanted, output);
		free(wanted);
		free(output);
		script_close(s);
	}
}

static void links_stack_only_so_high_and_never_in_a_ring(void **state)
{
	struct script *s = fixture_open((struct fib_router_opts){0});
	(void)state;
	IP(s, "link add v0 type bridge");
	for (int i = 1; i < 8; i++)
		IP(s, "link add link v%d name v%d type vlan id 1", i - 1, i);
	assert_int_equal(ip_try(s, "link add link v7 name v8 type vlan id 1"), -EMLINK);
	assert_int_equal(ip_try(s, "link set eth0 master v0"), -EMLINK);
	assert_int_equal(ip_try(s, "link set v3 master v0"), -EBUSY);
	IP(s, "link del v0");
	assert_int_equal(ip_try(s, "link set v7 up"), -ENODEV);
	assert_int_equal(stats_of(s->router).links, 9);
	script_close(s);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_case_gives_the_kernels_answers_on_every_engine),
		cmocka_unit_test(the_shortcut_changes_no_answer),
		cmocka_unit_test(what_is_not_understood_is_named_and_changes_nothing),
		cmocka_unit_test(commands_may_be_typed_as_people_type_them),
		cmocka_unit_test(links_of_any_type_take_addresses_and_routes),
		cmocka_unit_test(a_tentative_address_waits_for_carrier),
		cmocka_unit_test(an_explanation_says_why_each_route_lost),
		cmocka_unit_test(routes_print_as_the_commands_that_added_them),
		cmocka_unit_test(links_stack_only_so_high_and_never_in_a_ring),
	};
	return RUN_TESTS(tests);
}
