/* SPDX-License-Identifier: MIT */
/* The programs that read the kernel, whose paths are in FIBCTL, FIBBENCH and MEASURE_MIRROR. */
#include "fixture.h"

static void need(const char *program)
{
	const char *path = getenv(program);
	if (!path || !*path)
		skip_test("the build leaves out %s", program);
}

static void assert_prints(const char *command, const char *expected)
{
	char *output = output_of(command);
	assert_string_equal(output, expected);
	free(output);
}

static void assert_mentions(const char *command, const char *expected)
{
	char *output = output_of(command);
	if (!strstr(output, expected))
		fail_msg("no '%s' in:\n%s", expected, output);
	free(output);
}

static void add_routes(void)
{
	ip("nexthop add id 1 blackhole\nnexthop add id 2 via 192.0.3.1 dev v1\n"
	   "route add default via 192.0.2.1 metric 100\nroute add 10.0.0.0/8 nhid 1\n"
	   "route add 10.1.0.0/16 nhid 2\nroute append 10.1.0.0/16 dev v2\n"
	   "route add 10.1.0.0/16 tos 0x10 dev v0\nroute add unreachable 10.2.0.0/16\n"
	   "route add 10.3.0.0/16 nexthop via 192.0.2.1 nexthop via inet6 fe80::1 dev v1 weight 3\n"
	   "route add 10.4.0.0/16 dev v2 table 1000\n"
	   "route add 2001:db8:a::/48 dev v0\nroute append 2001:db8:a::/48 dev v1 pref high\n"
	   "route add 2001:db8:b::/48 dev v0\n"
	   "route add 2001:db8:b::/48 from 2001:db8:f::/48 via 2001:db8::1");
}

static void fibctl_reads_the_kernel(void **state)
{
	(void)state;
	need("FIBCTL");
	add_routes();
	assert_prints("\"$FIBCTL\" dump --kernel -4 --inside 10.0.0.0/8 2>&1",
		      "fibctl: left out 3 of the kernel's routes: dead, for one tos, or behind "
		      "another of the same metric\n"
		      "10.0.0.0/8\tblackhole\n"
		      "10.1.0.0/16\tvia 192.0.3.1 dev v1\n"
		      "10.2.0.0/16\tunreachable\n"
		      "10.3.0.0/16\tnexthop via 192.0.2.1 dev v0 weight 1 "
		      "nexthop via inet6 fe80::1 dev v1 weight 3\n");
	assert_prints("\"$FIBCTL\" lookup -q --kernel 203.0.113.1 2001:db8:a::1 2001:db8:b::1",
		      "203.0.113.1\t0.0.0.0/0\tvia 192.0.2.1 dev v0\n"
		      "2001:db8:a::1\t2001:db8:a::/48\tdev v1\n"
		      "2001:db8:b::1\t-\t-\n");
	assert_prints("echo 2001:db8:b::1 from 2001:db8:f::1 | \"$FIBCTL\" lookup -q --kernel",
		      "2001:db8:b::1\t2001:db8:b::/48\tvia 2001:db8::1 dev v0\n");
	assert_prints("\"$FIBCTL\" dump --kernel --table 1000", "10.4.0.0/16\tdev v2\n");
	assert_mentions("\"$FIBCTL\" dump --kernel --table local", "192.0.2.9/32\tlocal dev v0\n");
	assert_mentions("\"$FIBCTL\" stats -q -4 --engine lpc --kernel", "Prefixes:       8\n");
}

static void fibctl_refuses_what_does_not_go_with_it(void **state)
{
	(void)state;
	need("FIBCTL");
	assert_mentions("! \"$FIBCTL\" dump --kernel routes.txt 2>&1", "one argument too many");
	assert_mentions("! \"$FIBCTL\" dump --kernel --peer AS1 2>&1", "do not go with --kernel");
	assert_mentions("! \"$FIBCTL\" dump --kernel --table isp 2>&1", "or a number, not 'isp'");
}

static void fibbench_times_the_kernels_routes_and_leaves_them(void **state)
{
	(void)state;
	need("FIBBENCH");
	network_apply_range(AF_INET, FIB_OP_ADD, 0, 500, 3);
	char *before = list_kernel_routes(false);
	assert_mentions(
		"\"$FIBBENCH\" lookups --kernel --quick -4 --engine flat --peers none --csv",
		"kernel");
	char *after = list_kernel_routes(false);
	assert_true(listings_agree(after, before, true));
	free(before);
	free(after);
}

static void the_measurement_runs(void **state)
{
	(void)state;
	need("MEASURE_MIRROR");
	assert_mentions(
		"seq 200 | sed 's|.*|10.&.0.0/16|' | { seq 3000 | awk '{ print ($1 % 3 ? \"A\" : "
		"\"W\"), \"10.\" $1 % 250 \".0.0/16\" }' | "
		"\"$MEASURE_MIRROR\" /dev/fd/3 -; } 3<&0",
		"equal to the kernel");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		MIRROR_TEST(fibctl_reads_the_kernel),
		MIRROR_TEST(fibctl_refuses_what_does_not_go_with_it),
		MIRROR_TEST(fibbench_times_the_kernels_routes_and_leaves_them),
		MIRROR_TEST(the_measurement_runs),
	};
	network_require();
	return RUN_TESTS(tests);
}
