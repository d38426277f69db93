/* SPDX-License-Identifier: MIT */
/*
 * Seeded random changes leave the mirror equal to the kernel. They crowd into a few prefixes, so
 * that peers are common, and the kernel refuses many. FIB_TEST_ROUNDS makes the run longer.
 */
#include <net/if.h>

#include "fixture.h"

#define PICK(rng, ...)                                                                             \
	((const char *[]){__VA_ARGS__})[rng_below(rng, ARRAY_SIZE(((const char *[]){__VA_ARGS__})))]

struct script {
	FILE *out;
	struct rng *rng;
	bool is_ipv6;
};

static void put_path(const struct script *s)
{
	const uint32_t n = rng_below(s->rng, LINKS), host = rng_between(s->rng, 1, 3);
	if (s->is_ipv6)
		fprintf(s->out, " via 2001:db8:0:%u::%u", n, host);
	else if (rng_one_in(s->rng, 8))
		fprintf(s->out, " via inet6 2001:db8:0:%u::%u", n, host);
	else
		fprintf(s->out, " via 192.0.%u.%u", 2 + n, host);
	fprintf(s->out, " dev v%u%s", n, rng_one_in(s->rng, 6) ? " onlink" : "");
}

static void put_key(const struct script *s)
{
	if (s->is_ipv6)
		fprintf(s->out, " %s%s", PICK(s->rng, "::/0", "2001:db8:a::/48", "2001:db8:a::/64"),
			rng_one_in(s->rng, 5) ? " from 2001:db8:f::/48" : "");
	else
		fprintf(s->out, " %s%s", PICK(s->rng, "0.0.0.0/0", "10.0.0.0/8", "10.0.0.0/24"),
			rng_one_in(s->rng, 8) ? " tos 0x10" : "");
	fputs(PICK(s->rng, "", "", "", "", " metric 7", " table 1000"), s->out);
}

/* The paths of an IPv6 set have attributes each, but Linux lists only those of the first. */
static void put_attributes(const struct script *s, bool may_join)
{
	if (s->is_ipv6 && may_join)
		return;
	fputs(PICK(s->rng, "", "", "", " proto 77", " mtu 1300"), s->out);
	if (rng_one_in(s->rng, 6))
		fputs(s->is_ipv6 ? PICK(s->rng, " src 2001:db8:0:1::9", " pref high")
				 : PICK(s->rng, " src 192.0.3.9", " src 192.0.2.8"),
		      s->out);
}

static void put_route(const struct script *s)
{
	const char *verb = PICK(s->rng, "add", "append", "append", "prepend", "replace", "del");
	const uint32_t shape = rng_below(s->rng, 10);
	fprintf(s->out, "route %s %s", verb,
		shape ? "" : PICK(s->rng, "blackhole", "unreachable", "throw"));
	put_key(s);
	/* Such a replacement may make twins, which ip lists twice and the mirror holds once. */
	if (s->is_ipv6 && shape <= 4 && strcmp(verb, "replace") == 0)
		fputs(" metric 8", s->out);
	if (strcmp(verb, "del") == 0 && rng_one_in(s->rng, 2))
		return;
	put_attributes(s, shape > 4);
	if (shape == 1 || shape == 2)
		fprintf(s->out, " dev v%u", rng_below(s->rng, LINKS));
	else if (shape == 3 || shape == 4)
		fprintf(s->out, " nhid %u", rng_between(s->rng, 1, 6));
	else if (shape > 6)
		put_path(s);
	for (uint32_t i = shape == 5 || shape == 6 ? rng_between(s->rng, 2, 3) : 0; i > 0; i--) {
		fputs(" nexthop", s->out);
		put_path(s);
		fprintf(s->out, " weight %s", PICK(s->rng, "1", "2", "256"));
	}
}

static void put_nexthop(const struct script *s)
{
	const uint32_t id = rng_between(s->rng, 1, 6), shape = rng_below(s->rng, 10);
	const uint32_t n = rng_below(s->rng, LINKS);
	fprintf(s->out, "nexthop %s id %u", shape ? "replace" : "del", id);
	if (shape == 1)
		fputs(" blackhole", s->out);
	else if (shape > 6)
		fprintf(s->out, " group %u/%u,5", rng_between(s->rng, 1, 3),
			rng_between(s->rng, 4, 6));
	else if (shape && s->is_ipv6)
		fprintf(s->out, " via 2001:db8:0:%u::1 dev v%u", n, n);
	else if (shape)
		fprintf(s->out, " via 192.0.%u.1 dev v%u", 2 + n, n);
}

static void put_address(const struct script *s)
{
	const uint32_t n = rng_below(s->rng, LINKS), host = rng_between(s->rng, 8, 9);
	const char *verb = PICK(s->rng, "add", "add", "replace", "del");
	if (s->is_ipv6)
		fprintf(s->out, "address %s 2001:db8:0:%u::%u/64 dev v%u nodad", verb, n, host, n);
	else
		fprintf(s->out, "address %s 192.0.%u.%u/24 dev v%u", verb, 2 + n, host, n);
	fputs(PICK(s->rng, "", "", " metric 9"), s->out);
}

static void put_link(const struct script *s)
{
	const uint32_t n = rng_below(s->rng, LINKS);
	if (rng_one_in(s->rng, 16))
		fprintf(s->out, "link del v%u", n);
	else
		fprintf(s->out, "link set %s%u %s", PICK(s->rng, "v", "p"), n,
			PICK(s->rng, "up", "up", "up", "up", "down", "mtu 1400", "mtu 1500"));
}

static void put_rule(const struct script *s)
{
	fprintf(s->out, "rule %s pref %u%s%s", PICK(s->rng, "add", "del"),
		rng_between(s->rng, 1, 3),
		PICK(s->rng, "", " iif v0", " fwmark 1", " not fwmark 1", " dport 53"),
		PICK(s->rng, " lookup 1000", " lookup main", " goto 3", " prohibit"));
}

static void flip_sysctl(struct rng *rng)
{
	char path[64];
	const char *link = PICK(rng, "v0", "v1", "all", "default");
	if (rng_one_in(rng, 3))
		snprintf(path, sizeof(path), "ipv4/conf/%s/promote_secondaries", link);
	else
		snprintf(path, sizeof(path), "ipv%s/conf/%s/ignore_routes_with_linkdown",
			 PICK(rng, "4", "6"), link);
	const int value = rng_one_in(rng, 2);
	if (getenv("FIB_TEST_VERBOSE"))
		fprintf(stderr, "# %s = %d\n", path, value);
	set_sysctl(path, value);
}

static void change_kernel(struct rng *rng)
{
	static void (*const writers[])(const struct script *) = {
		put_route, put_route,	put_route,   put_route,	  put_route, put_route,
		put_route, put_nexthop, put_nexthop, put_address, put_link,  put_rule,
	};
	char *lines, name[IF_NAMESIZE];
	size_t size;
	const struct script s = {open_memstream(&lines, &size), rng, rng_one_in(rng, 2)};
	for (unsigned int n = 0; n < LINKS; n++)
		if (!if_indextoname(V0 + n, name))
			network_add_link(n);
	if (rng_one_in(rng, 8))
		flip_sysctl(rng);
	for (uint32_t i = rng_between(rng, 1, 24); i > 0; i--) {
		writers[rng_below(rng, ARRAY_SIZE(writers))](&s);
		fputc('\n', s.out);
	}
	fclose(s.out);
	if (getenv("FIB_TEST_VERBOSE"))
		fprintf(stderr, "# IPv%d\n%s", s.is_ipv6 ? 6 : 4, lines);
	ip_try(s.is_ipv6 ? AF_INET6 : AF_INET, lines);
	free(lines);
}

static void notifications_keep_it_equal(void **state)
{
	struct fixture *f = open_mirror(*state);
	struct rng rng = rng_seeded(1);
	const uint64_t rounds = env_number("FIB_TEST_ROUNDS", 100);
	for (uint64_t i = 0; i < rounds; i++) {
		change_kernel(&rng);
		assert_equals_kernel(f);
	}
	const struct fib_mirror_stats stats = stats_of(f);
	assert_int_equal(stats.refused + stats.malformed + stats.overruns, 0);
	/* Otherwise dumps, not notifications, would be what is tested. */
	assert_in_range(stats.dumps, 1, rounds * 3 / 4);
}

static void repairs_amid_changes_leave_it_equal(void **state)
{
	struct fixture *f = *state;
	struct rng rng = rng_seeded(2);
	f->opts.receive_buffer = TINY_BUFFER;
	open_mirror(f);
	for (uint64_t i = env_number("FIB_TEST_ROUNDS", 100) / 3; i > 0; i--) {
		for (uint32_t bursts = rng_between(&rng, 1, 4); bursts > 0; bursts--) {
			change_kernel(&rng);
			for (uint32_t turns = rng_below(&rng, 8); turns > 0; turns--)
				turn(f, 0);
		}
		assert_equals_kernel(f);
	}
	assert_true(stats_of(f).overruns > 0 && stats_of(f).interrupted > 0);
	assert_int_equal(stats_of(f).malformed, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		MIRROR_TEST(notifications_keep_it_equal),
		MIRROR_TEST(repairs_amid_changes_leave_it_equal),
	};
	network_require();
	return RUN_TESTS(tests);
}
