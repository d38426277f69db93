/* SPDX-License-Identifier: MIT */
/*
 * The FPM listener against FRR's own zebra and staticd. They run in the test's network namespace,
 * and in a mount namespace whose folders of FRR's are empty, so they read nothing of the machine's
 * and leave nothing behind.
 */
#include <pwd.h>
#include <sched.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <linux/lwtunnel.h>

#include "fixture.h"

#define FRR    "/usr/lib/frr"
#define FOLDER "/run/frr"

static pid_t mgmtd, zebra, staticd;

static void write_file(const char *path, const char *text)
{
	FILE *file = fopen(path, "we");
	assert_non_null(file);
	fputs(text, file);
	assert_int_equal(fclose(file), 0);
}

/* The daemon changes user, which would cancel a death signal, so timeout ends a stray one. */
static pid_t start(const char *command)
{
	const pid_t child = fork();
	assert_true(child >= 0);
	if (child == 0) {
		execlp("timeout", "timeout", "300", "sh", "-c", command, (char *)NULL);
		_exit(EXIT_FAILURE);
	}
	return child;
}

static void stop(pid_t *daemon)
{
	if (*daemon && kill(*daemon, SIGTERM) == 0)
		waitpid(*daemon, NULL, 0);
	*daemon = 0;
}

static void load_config(const char *text)
{
	write_file(FOLDER "/lines", text);
	free(output_of("vtysh -f " FOLDER "/lines"));
}

/* From FRR 9 on, mgmtd holds the configuration, and the daemons read no files of their own. */
static void start_frr(struct fixture *f, const char *zebra_config, const char *routes)
{
	write_file("/etc/frr/vtysh.conf", "");
	unlink(FOLDER "/mgmtd.vty");
	unlink(FOLDER "/zebra.vty");
	unlink(FOLDER "/staticd.vty");
	if (access(FRR "/mgmtd", X_OK) == 0) {
		mgmtd = start("exec " FRR "/mgmtd -P 0");
		TURN_UNTIL(f, access(FOLDER "/mgmtd.vty", F_OK) == 0);
	}
	zebra = start("exec " FRR "/zebra -P 0 -M dplane_fpm_nl");
	TURN_UNTIL(f, access(FOLDER "/zebra.vty", F_OK) == 0);
	load_config(zebra_config);
	staticd = start("exec " FRR "/staticd -P 0");
	TURN_UNTIL(f, access(FOLDER "/staticd.vty", F_OK) == 0);
	load_config(routes);
}

static int stop_frr(void **state)
{
	stop(&staticd);
	stop(&zebra);
	stop(&mgmtd);
	return fixture_tear_down(state);
}

static void configure(const char *line)
{
	char command[256];
	snprintf(command, sizeof(command), "vtysh -c 'configure terminal' -c '%s'", line);
	free(output_of(command));
}

static bool goes(const struct fixture *f, const char *address, const char *way)
{
	return strcmp(decide(f, address), way) == 0;
}

static bool shares(const struct fixture *f, const char *address, const char *one, const char *other)
{
	struct fib_flow flow = flow_to(prefix_of(address));
	bool has_one = false, has_other = false;
	for (flow.src.v6.s6_addr[3] = 1; flow.src.v6.s6_addr[3] < 64; flow.src.v6.s6_addr[3]++) {
		flow.src.v6.s6_addr[0] = 32;
		has_one |= strcmp(decide_flow(f, &flow), one) == 0;
		has_other |= strcmp(decide_flow(f, &flow), other) == 0;
	}
	return has_one && has_other;
}

static void follow_zebra(struct fixture *f, const char *zebra_config)
{
	f->opts.flags = FIB_MIRROR_FPM;
	f->opts.fpm_settle_ms = 200;
	ip("route add 14.0.0.0/8 via 192.0.2.4");
	start_frr(open_mirror(f), zebra_config,
		  "ip route 10.0.0.0/8 192.0.2.1\nip route 10.0.0.0/8 192.0.3.1\n"
		  "ip route 15.0.0.0/8 192.0.3.1\nip route 15.0.0.0/8 192.0.2.5 200\n"
		  "ip route 11.0.0.0/8 blackhole\nip route 12.0.0.0/8 v2\n"
		  "ipv6 route 2001:db8:1::/48 2001:db8::1\nipv6 route 2001:db8:2::/48 reject\n");
	ip("rule add to 13.0.0.0/8 lookup 1000");
	TURN_UNTIL(f, shares(f, "10.0.0.1", "via 192.0.2.1 dev 10", "via 192.0.3.1 dev 11"));
	TURN_UNTIL(f, goes(f, "11.0.0.1", "EINVAL") && goes(f, "12.0.0.1", "dev 12"));
	TURN_UNTIL(f, goes(f, "14.0.0.1", "via 192.0.2.4 dev 10"));
	TURN_UNTIL(f, goes(f, "2001:db8:1::1", "via 2001:db8::1 dev 10"));
	TURN_UNTIL(f, goes(f, "2001:db8:2::1", "EHOSTUNREACH"));

	configure("ipv6 route 2001:db8:1::/48 2001:db8:0:2::1");
	TURN_UNTIL(f, shares(f, "2001:db8:1::1", "via 2001:db8::1 dev 10",
			     "via 2001:db8:0:2::1 dev 12"));
	configure("ip route 13.0.0.0/8 192.0.2.1 table 1000");
	TURN_UNTIL(f, goes(f, "13.0.0.1", "via 192.0.2.1 dev 10"));
	configure("no ip route 12.0.0.0/8 v2");
	TURN_UNTIL(f, goes(f, "12.0.0.1", "ENETUNREACH"));
	ip("link set v1 down");
	TURN_UNTIL(f, !shares(f, "10.0.0.1", "via 192.0.2.1 dev 10", "via 192.0.3.1 dev 11"));
	/* Objects also survive a flap that is too quick for zebra. Plain routes go, as in Linux. */
	if (strstr(zebra_config, "no fpm use-next-hop-groups")) {
		/* FRR 10.3 does not turn to the backup until the dead route is removed. */
		configure("no ip route 15.0.0.0/8 192.0.3.1");
		TURN_UNTIL(f, goes(f, "15.0.0.1", "via 192.0.2.5 dev 10"));
	}
	ip("link set v1 up");
	TURN_UNTIL(f, shares(f, "10.0.0.1", "via 192.0.2.1 dev 10", "via 192.0.3.1 dev 11"));
	assert_int_equal(stats_of(f).malformed + stats_of(f).unsupported, 0);
}

static void zebra_is_followed_with_objects(void **state)
{
	follow_zebra(*state, "fpm address 127.0.0.1\n");
}

static void zebra_is_followed_with_plain_paths(void **state)
{
	follow_zebra(*state, "no fpm use-next-hop-groups\nfpm address 127.0.0.1\n");
}

static void objects_that_zebra_withholds_are_reported_with_the_cure(void **state)
{
	struct fixture *f = *state;
	f->opts.flags = FIB_MIRROR_FPM;
	f->opts.fpm_settle_ms = 200;
	start_frr(open_mirror(f), "zebra nexthop proto only\nfpm address 127.0.0.1\n",
		  "ip route 10.0.0.0/8 192.0.2.1\n");
	TURN_UNTIL(f, goes(f, "10.0.0.1", "EOPNOTSUPP"));
	assert_false(stats_of(f).synced);
	assert_reported(f, FIB_MIRROR_UNSUPPORTED, "\"no fpm use-next-hop-groups\"");
	free(output_of("vtysh -d zebra -c 'configure terminal' -c 'no fpm use-next-hop-groups'"));
	TURN_UNTIL(f, stats_of(f).synced);
	assert_string_equal(decide(f, "10.0.0.1"), "via 192.0.2.1 dev 10");
}

static void zebra_is_followed_in_vrfs_and_with_labels(void **state)
{
	struct fixture *f = *state;
	f->opts.flags = FIB_MIRROR_FPM;
	f->opts.fpm_settle_ms = 200;
	f->router_opts.flags = FIB_ROUTER_ENCAP;
	ip("link add red up type vrf table 10\nlink add blue up type vrf table 1000\n"
	   "link set v0 master red\nlink set v1 master blue");
	start_frr(open_mirror(f), "fpm address 127.0.0.1\n",
		  "ip route 10.0.0.0/8 192.0.2.1 vrf red\n"
		  "ip route 11.0.0.0/8 192.0.2.1 vrf blue nexthop-vrf red\n");
	TURN_UNTIL(f, strcmp(forward(f, V0, "10.0.0.1"), "via 192.0.2.1 dev 10") == 0);
	TURN_UNTIL(f, strcmp(forward(f, V1, "11.0.0.1"), "via 192.0.2.1 dev 10") == 0);
	/* staticd takes labels only once zebra has told it that the kernel has MPLS. */
	configure("ip route 10.0.0.0/8 192.0.3.1 label 100 vrf blue");
	TURN_UNTIL(f, strcmp(forward(f, V1, "10.0.0.1"), "via 192.0.3.1 dev 11") == 0);
	TURN_UNTIL(f, stats_of(f).synced);
	assert_string_equal(forward(f, V2, "10.0.0.1"), "ENETUNREACH");
	const struct fib_flow flow = flow_in(V1, "192.0.3.7", "10.0.0.1");
	struct fib_decision decision;
	assert_int_equal(fib_router_lookup(f->router, &flow, &decision), 0);
	assert_true(decision.table == 1000 && decision.encap &&
		    decision.encap->type == LWTUNNEL_ENCAP_MPLS);
	assert_int_equal(stats_of(f).malformed + stats_of(f).unsupported, 0);
}

static bool hide(const char *folder)
{
	return access(folder, F_OK) != 0 || mount("none", folder, "tmpfs", 0, NULL) == 0;
}

static bool make_private_folders(void)
{
	const struct passwd *user = getpwnam("frr");
	return user && access(FRR "/zebra", X_OK) == 0 && unshare(CLONE_NEWNS) == 0 &&
	       mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL) == 0 && hide("/etc/frr") &&
	       hide("/var/lib/frr") && hide("/var/tmp") && hide("/run") &&
	       mkdir(FOLDER, 0755) == 0 && chown(FOLDER, user->pw_uid, user->pw_gid) == 0;
}

#define ZEBRA_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_set_up, stop_frr)

/* With an argument, it runs the tests that need the guest's kernel. */
int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		ZEBRA_TEST(zebra_is_followed_with_objects),
		ZEBRA_TEST(zebra_is_followed_with_plain_paths),
		ZEBRA_TEST(objects_that_zebra_withholds_are_reported_with_the_cure),
	};
	const struct CMUnitTest guest_tests[] = {
		ZEBRA_TEST(zebra_is_followed_in_vrfs_and_with_labels)};
	network_require();
	if (!make_private_folders())
		skip_program("it needs FRR in " FRR ", and root to run it as its own user");
	(void)argv;
	return argc > 1 ? RUN_TESTS(guest_tests) : RUN_TESTS(tests);
}
