/* SPDX-License-Identifier: MIT */
/*
 * Usage: test_random_vrf PRINT_SCRIPT, in the guest. The router's random scripts, with VRFs, run in
 * the kernel. After every few lines a live mirror must list what the kernel lists, and match the
 * routes that the kernel matches. FIB_KERNEL_SCRIPTS sets how many there are for each family.
 */
#include "fixture.h"
#include "message.h"
#include "session.h"
#include "support/netns.h"

#define LINES	  160
#define BURST	  8 /* lines between comparisons, on average */
#define QUESTIONS 100

struct run {
	struct fixture *f;
	struct rng rng;
	uint8_t family;
	struct mnl_socket *socket;
	size_t vrf_answers; /* questions that a VRF's table answered */
};

/* What a flow matches. */
struct answer {
	int error;
	uint32_t type, length, metric, nexthop_id;
	bool has_many_paths;
};

/* "NAME=VALUE", where the link that NAME has may be gone. */
static void apply_sysctl(char *setting)
{
	char *value = strchr(setting, '=');
	*value++ = '\0';
	for (char *dot; (dot = strchr(setting, '.'));)
		*dot = '/';
	set_sysctl(setting + strlen("net/"), (int)strtol(value, NULL, 10));
}

static void run_command(int family, char *command)
{
	if (getenv("FIB_TEST_VERBOSE"))
		fprintf(stderr, "%s\n", command);
	if (strncmp(command, "sysctl ", 7) == 0)
		apply_sysctl(command + 7);
	else
		session_run(family, command);
}

static int read_attribute(const struct nlattr *attr, void *answer)
{
	if (mnl_attr_get_type(attr) == RTA_PRIORITY)
		((struct answer *)answer)->metric = mnl_attr_get_u32(attr);
	if (mnl_attr_get_type(attr) == RTA_NH_ID)
		((struct answer *)answer)->nexthop_id = mnl_attr_get_u32(attr);
	return MNL_CB_OK;
}

static struct answer ask_kernel(const struct run *run, const struct fib_flow *flow)
{
	static struct messages messages;
	const uint8_t bits = run->family == AF_INET ? 32 : 128;
	messages_clear(&messages);
	struct rtmsg *header = put_message(&messages, RTM_GETROUTE, sizeof(*header));
	*header = (struct rtmsg){
		.rtm_family = run->family, .rtm_dst_len = bits, .rtm_flags = RTM_F_FIB_MATCH};
	mnl_attr_put(messages.last, RTA_DST, bits / 8, &flow->dst);
	put_u32(&messages, RTA_MARK, flow->mark);
	put_u32(&messages, RTA_UID, flow->uid);
	mnl_attr_put_u8(messages.last, RTA_IP_PROTO, flow->ip_protocol);
	if (flow->iif) {
		header->rtm_src_len = bits;
		mnl_attr_put(messages.last, RTA_SRC, bits / 8, &flow->src);
		put_u32(&messages, RTA_IIF, flow->iif);
	} else {
		put_u32(&messages, RTA_OIF, flow->oif);
	}
	assert_true(mnl_socket_sendto(run->socket, messages.words, messages_size(&messages)) > 0);
	assert_true(mnl_socket_recvfrom(run->socket, messages.words, sizeof(messages.words)) > 0);
	if (messages.last->nlmsg_type == NLMSG_ERROR)
		return (struct answer){.error = ((const struct nlmsgerr *)(void *)header)->error};
	struct answer answer = {.type = header->rtm_type, .length = header->rtm_dst_len};
	mnl_attr_parse(messages.last, sizeof(*header), read_attribute, &answer);
	return answer;
}

static int take_match(void *answer, const struct fib_rt *route)
{
	*(struct answer *)answer = (struct answer){0,
						   route->type,
						   route->dst.len,
						   route->metric,
						   route->nexthop_id,
						   route->path_count > 1};
	return 0;
}

static struct answer ask_mirror(struct run *run, const struct fib_flow *flow)
{
	const struct fib_router *router = run->f->router;
	struct fib_decision decision;
	struct answer answer = {.error = fib_router_lookup(router, flow, &decision)};
	if (answer.error)
		return answer;
	assert_int_equal(fib_router_match(router, flow, take_match, &answer), 0);
	if (flow->iif)
		answer.error = fib_router_check_source(router, flow, &decision, FIB_RPF_LINK);
	run->vrf_answers += !answer.error && (decision.table == 10 || decision.table == 20);
	return answer;
}

static bool is_refused_source(int error)
{
	return error == -EXDEV || error == -EINVAL;
}

static bool answers_agree(uint8_t family, struct answer ours, struct answer theirs)
{
	/* The reverse lookup starts from the chosen path's link, and the two hashes differ. */
	if (ours.has_many_paths &&
	    (is_refused_source(ours.error) || is_refused_source(theirs.error)))
		return true;
	if (ours.error || theirs.error)
		return ours.error == theirs.error;
	/* For IPv6, Linux may name any route that has the object. */
	if (family == AF_INET6 && ours.nexthop_id)
		return ours.nexthop_id == theirs.nexthop_id;
	return ours.type == theirs.type && ours.length == theirs.length &&
	       ours.metric == theirs.metric && ours.nexthop_id == theirs.nexthop_id;
}

static struct fib_flow random_question(struct run *run)
{
	static const char *const addresses[][8] = {
		{"172.16.0.7", "172.17.0.1", "172.17.0.7", "172.20.0.7", "198.51.100.7", "10.0.1.7",
		 "10.0.2.7", "10.0.1.1"},
		{"2001:db8::7", "2001:db8:1::1", "2001:db8:1::7", "2001:db8:9::7", "2003::7",
		 "fd00:1::7", "fd00:2::7", "fd00:1::1"}};
	static const char *const links[] = {"eth0", "eth1", "eth2", "eth3", "red", "blue"};
	const char *const *ours = addresses[run->family == AF_INET6];
	const uint32_t link = rng_below(&run->rng, ARRAY_SIZE(links));
	const char *src = ours[rng_below(&run->rng, 7)], *dst = ours[rng_below(&run->rng, 8)];
	struct fib_link known = {0};
	snprintf(known.name, sizeof(known.name), "%s", links[link]);
	/* A VRF that is not there leaves the index 0, and so a flow in none. */
	fib_router_get_link(run->f->router, &known);
	struct fib_flow flow = flow_in(known.ifindex, src, dst);
	if (link >= 4) {
		/* Linux refuses to send through a link that is down, before any lookup. */
		flow.oif = known.flags & FIB_LINK_UP ? flow.iif : 0;
		flow.iif = 0;
		flow.src = (union fib_address){.v6 = IN6ADDR_ANY_INIT};
	}
	flow.ip_protocol = rng_one_in(&run->rng, 2) ? IPPROTO_TCP : IPPROTO_UDP;
	flow.mark = rng_below(&run->rng, 4);
	return flow;
}

static void compare_lookups(struct run *run)
{
	for (int i = 0; i < QUESTIONS; i++) {
		const struct fib_flow flow = random_question(run);
		const struct answer theirs = ask_kernel(run, &flow), ours = ask_mirror(run, &flow);
		if (answers_agree(run->family, ours, theirs))
			continue;
		const struct fib_prefix dst = {.addr.v6 = flow.dst.v6, .family = run->family},
					src = {.addr.v6 = flow.src.v6, .family = run->family};
		print_router(run->f);
		fail_msg("to %s from %s iif %u oif %u mark %u: error %d type %u length %u metric "
			 "%u, "
			 "but Linux says %d, %u, %u and %u",
			 prefix_text(&dst).text, prefix_text(&src).text, flow.iif, flow.oif,
			 flow.mark, ours.error, ours.type, ours.length, ours.metric, theirs.error,
			 theirs.type, theirs.length, theirs.metric);
	}
}

static void run_script(struct run *run, uint64_t seed)
{
	char command[64];
	snprintf(command, sizeof(command), "exec \"$PRINT_SCRIPT\" %llu %d %d",
		 (unsigned long long)seed, run->family == AF_INET ? 4 : 6, LINES);
	char *script = output_of(command), *rest = script;
	assert_int_equal(netns_enter(), 0);
	assert_true(set_sysctl("ipv6/conf/default/addr_gen_mode", 1) &&
		    set_sysctl("ipv6/conf/default/accept_dad", 0));
	run->socket = mnl_socket_open(NETLINK_ROUTE);
	run->f->router_opts.engine = FIB_ENGINE_FLAT + seed % 3;
	open_mirror(run->f);
	sessions_open();
	for (char *line; *(line = strsep(&rest, "\n"));)
		run_command(AF_UNSPEC, line);
	for (char *line; *(line = strsep(&rest, "\n"));) {
		run_command(line[0] == '0' ? AF_UNSPEC : run->family, line + 2);
		if (*rest && !rng_one_in(&run->rng, BURST))
			continue;
		assert_equals_kernel(run->f);
		compare_lookups(run);
	}
	const struct fib_mirror_stats stats = stats_of(run->f);
	assert_int_equal(stats.refused + stats.malformed + stats.unsupported + stats.overruns, 0);
	sessions_close();
	mnl_socket_close(run->socket);
	free(script);
}

static void run_scripts(uint8_t family)
{
	struct fixture fixture = {.router_opts.size = sizeof(struct fib_router_opts)},
		       *f = &fixture;
	f->opts = (struct fib_mirror_opts){.size = sizeof(f->opts), .router = &f->router_opts};
	struct run run = {.f = f, .rng = rng_seeded(family), .family = family};
	f->router_opts.flags = FIB_ROUTER_ENCAP;
	for (uint64_t seed = 0; seed < env_number("FIB_KERNEL_SCRIPTS", 3); seed++)
		run_script(&run, seed);
	fib_mirror_close(f->mirror);
	assert_true(run.vrf_answers > QUESTIONS);
}

static void random_ipv4_scripts_agree_with_the_kernel(void **state)
{
	(void)state;
	run_scripts(AF_INET);
}

static void random_ipv6_scripts_agree_with_the_kernel(void **state)
{
	(void)state;
	run_scripts(AF_INET6);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_ipv4_scripts_agree_with_the_kernel),
		cmocka_unit_test(random_ipv6_scripts_agree_with_the_kernel),
	};
	if (argc != 2 || setenv("PRINT_SCRIPT", argv[1], 1))
		return EXIT_FAILURE;
	network_require();
	return RUN_TESTS(tests);
}
