/* SPDX-License-Identifier: MIT */
/* Random commands and flows. */
#include "router/generate.h"

#include <stdlib.h>

#include "router/fixture.h"

struct writer {
	struct rng *rng;
	struct command command;
	bool v6;
	unsigned int features;
};

static const char *pick(struct rng *rng, const char *const *words, size_t count)
{
	return words[rng_below(rng, (uint32_t)count)];
}

#define ONE_OF(w, ...)                                                                             \
	pick((w)->rng, (const char *const[]){__VA_ARGS__},                                         \
	     ARRAY_SIZE(((const char *const[]){__VA_ARGS__})))

CLI_PRINTF(2) static void say(struct writer *w, const char *format, ...)
{
	char *text = w->command.text;
	const size_t length = strlen(text);
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(text + length, sizeof(w->command.text) - length, format, arguments);
	va_end(arguments);
}

static bool one_in(const struct writer *w, uint32_t n)
{
	return rng_one_in(w->rng, n);
}

static void maybe(struct writer *w, uint32_t n, const char *keyword, const char *value)
{
	if (one_in(w, n))
		say(w, " %s %s", keyword, value);
}

static bool uses(const struct writer *w, enum feature feature, uint32_t n)
{
	return (w->features & feature) && one_in(w, n);
}

static const char *vrf(const struct writer *w)
{
	return ONE_OF(w, "red", "red", "blue");
}

static const char *port(const struct writer *w)
{
	return ONE_OF(w, "eth0", "eth1", "eth2", "eth3");
}

static const char *device(const struct writer *w)
{
	return uses(w, WITH_VRFS, 5) ? vrf(w) : port(w);
}

static const char *prefix(const struct writer *w)
{
	if (w->v6)
		return ONE_OF(w, "default", "2001:db8::/32", "2001:db8::/48", "2001:db8:1::/48",
			      "2001:db8:1::/64", "2001:db8:1::1");
	return ONE_OF(w, "default", "172.16.0.0/12", "172.16.0.0/16", "172.17.0.0/16",
		      "172.17.0.0/24", "172.17.0.1");
}

static const char *source_prefix(const struct writer *w)
{
	return w->v6 ? ONE_OF(w, "3fff::/20", "3fff:0:a::/48", "fd00::/16")
		     : ONE_OF(w, "192.0.2.0/24", "192.0.2.0/26", "10.0.0.0/23");
}

static const char *own_address(const struct writer *w)
{
	return w->v6 ? ONE_OF(w, "fd00::1", "fd00:1::1", "fd00:8::1")
		     : ONE_OF(w, "10.0.0.1", "10.0.1.1", "10.8.0.1");
}

static const char *destination(const struct writer *w)
{
	if (w->v6)
		return ONE_OF(w, "2001:db8::7", "2001:db8:1::1", "2001:db8:1::7", "2001:db8:1:5::7",
			      "2001:db8:9::7", "2003::7", "fd00:1::7", "fd00:8::7", "fd00:1::1");
	return ONE_OF(w, "172.16.0.7", "172.17.0.1", "172.17.0.7", "172.17.5.7", "172.20.0.7",
		      "198.51.100.7", "10.0.1.7", "10.8.0.7", "10.0.1.1", "10.0.2.255");
}

static const char *foreign_source(const struct writer *w)
{
	/* Those that a reverse-path check can find. */
	if (uses(w, WITH_SETTINGS, 2))
		return destination(w);
	return w->v6 ? ONE_OF(w, "3fff::9", "3fff:0:a::9", "2003::9")
		     : ONE_OF(w, "192.0.2.9", "192.0.2.99", "203.0.113.9");
}

static void say_encap(struct writer *w)
{
	if (uses(w, WITH_MPLS, 5))
		say(w, " encap mpls %s", ONE_OF(w, "100", "100/200"));
	else if (uses(w, WITH_TUNNELS, 6))
		say(w, " encap ip id %s dst 192.0.2.9", ONE_OF(w, "1", "2"));
}

static void say_gateway(struct writer *w, bool with_device)
{
	say_encap(w);
	const unsigned int n = rng_below(w->rng, 4),
			   host = one_in(w, 10) ? 1 : rng_between(w->rng, 2, 3);
	const bool is_own = host == 1;
	const bool elsewhere = one_in(w, 12);
	say(w, w->v6 ? " via fd00:%u::%u" : " via 10.0.%u.%u", elsewhere ? 9 : n, host);
	if (with_device || elsewhere || one_in(w, is_own ? 2 : 4))
		say(w, " dev eth%u%s", one_in(w, 12) ? 0 : n,
		    (elsewhere || is_own) && one_in(w, 2) ? " onlink" : "");
}

static void say_repeated_path(struct writer *w)
{
	struct writer path = {.rng = w->rng, .v6 = w->v6, .features = w->features};
	say_gateway(&path, false);
	say(w, " nexthop%s nexthop%s", path.command.text, path.command.text);
}

static void say_paths(struct writer *w, bool is_delete, bool has_source)
{
	const uint32_t kind = rng_below(w->rng, 10);
	if (kind < 4) {
		say_gateway(w, false);
	} else if (kind < 6) {
		say(w, " dev %s", device(w));
	} else if (kind < 8 && !has_source && (w->v6 || !strstr(w->command.text, " mtu "))) {
		say(w, " nhid %u", rng_between(w->rng, 1, 6));
	} else if (kind == 8 && one_in(w, 2)) {
		say(w, " via inet6 fe80::2 dev %s", w->v6 ? device(w) : "eth0");
	} else if (one_in(w, is_delete && w->v6 ? 2 : 6)) {
		say_repeated_path(w);
	} else {
		for (uint32_t n = rng_between(w->rng, 2, 3); n > 0; n--) {
			say(w, " nexthop");
			say_gateway(w, false);
			maybe(w, 3, "weight", ONE_OF(w, "2", "256"));
		}
	}
}

static void say_route(struct writer *w)
{
	const char *verb = ONE_OF(w, "add", "add", "append", "append", "prepend", "replace",
				  "change", "del", "del", "del");
	const bool is_delete = verb[0] == 'd', rejects = one_in(w, 7) && !(is_delete && w->v6);
	const bool has_source = w->v6 && one_in(w, 6);
	say(w, "route %s %s %s", verb,
	    rejects ? ONE_OF(w, "blackhole", "unreachable", "prohibit", "throw") : "",
	    has_source ? ONE_OF(w, "default", "2001:db8::/48", "2001:db8:1::1") : prefix(w));
	if (has_source)
		say(w, " from %s", source_prefix(w));
	if (uses(w, WITH_VRFS, 2))
		say(w, " table %s", ONE_OF(w, "10", "10", "20"));
	else
		maybe(w, 3, "table", ONE_OF(w, "101", "101", "102", "default"));
	if (!is_delete && !rejects && uses(w, WITH_SETTINGS, 4))
		say(w, " mtu %s", ONE_OF(w, "1400", "1500", "lock 1400"));
	maybe(w, 3, "metric", ONE_OF(w, "5", "2000"));
	if (!w->v6) {
		maybe(w, 8, "tos", ONE_OF(w, "0x04", "0x10"));
		maybe(w, 8, "proto", "static");
		maybe(w, 8, "src", own_address(w));
		if (!strstr(w->command.text, " mtu "))
			maybe(w, 12, "mtu", "1400");
	}
	/* At the lowest metric, and on routes that join no others. */
	if (w->v6 && !is_delete && !rejects && one_in(w, 6)) {
		say(w, " metric 1 dev %s", device(w));
		maybe(w, 2, "pref", ONE_OF(w, "low", "high"));
		maybe(w, 3, "src", own_address(w));
	} else if (!rejects && !(is_delete && one_in(w, 2))) {
		say_paths(w, is_delete, has_source);
	}
}

static void say_rule(struct writer *w)
{
	if (one_in(w, 3)) {
		say(w, "rule del pref %u", 10 * rng_between(w->rng, 1, 6));
		return;
	}
	say(w, "rule add pref %u%s", 10 * rng_between(w->rng, 1, 6),
	    one_in(w, 10) ? " proto static not" : "");
	maybe(w, 3, "from", source_prefix(w));
	maybe(w, 4, "to", prefix(w));
	maybe(w, 4, "fwmark", ONE_OF(w, "1", "2/2", "0x100/0x101"));
	maybe(w, 8, "tos", ONE_OF(w, "0x04", "0x10"));
	maybe(w, 6, "iif", ONE_OF(w, "lo", "eth0", "eth1", "gone"));
	maybe(w, 8, "oif", port(w));
	maybe(w, 8, "uidrange", ONE_OF(w, "0-99", "200-1999"));
	maybe(w, 8, "ipproto", ONE_OF(w, "tcp", "udp"));
	maybe(w, 8, "sport", ONE_OF(w, "53", "50-500"));
	maybe(w, 8, "dport", ONE_OF(w, "53", "50-500"));
	if (uses(w, WITH_VRFS, 6) && !strstr(w->command.text, " not")) {
		say(w, " l3mdev%s", ONE_OF(w, "", "", " unreachable", " suppress_prefixlength 0"));
		return;
	}
	if (one_in(w, 4)) {
		say(w, " %s",
		    ONE_OF(w, "goto 40", "goto 60", "goto 32766", "nop", "blackhole", "unreachable",
			   "prohibit"));
		return;
	}
	say(w, " lookup %s", ONE_OF(w, "101", "102", "main"));
	maybe(w, 4, "suppress_prefixlength", ONE_OF(w, "0", "16", "48"));
	if (uses(w, WITH_SETTINGS, 4))
		say(w, " suppress_ifgroup 5");
}

static void say_nexthop(struct writer *w)
{
	const uint32_t id = rng_between(w->rng, 1, 6);
	if (one_in(w, 6)) {
		say(w, "nexthop del id %u", id);
		return;
	}
	say(w, "nexthop %s id %u", ONE_OF(w, "add", "replace", "replace"), id);
	if (id > 4 || one_in(w, 12)) {
		say(w, " group %s", ONE_OF(w, "1/2", "2,3/3", "1/3/4,7", "4", "1/1", "2/5"));
		if (uses(w, WITH_RESILIENT, 2))
			say(w, " type resilient buckets %s", ONE_OF(w, "8", "8", "8", "32"));
		w->command.family = 0;
	} else if (one_in(w, 10)) {
		say(w, " blackhole");
	} else if (one_in(w, 5)) {
		say(w, " dev %s", device(w));
	} else {
		say_gateway(w, true);
	}
}

static void say_address(struct writer *w)
{
	const unsigned int n = rng_below(w->rng, 4);
	const bool adds = !one_in(w, 3);
	say(w, "addr %s", !adds ? "del" : uses(w, WITH_SETTINGS, 3) ? "replace" : "add");
	if (one_in(w, 3))
		say(w, " %s", w->v6 ? "fd00:8::1/64" : ONE_OF(w, "10.8.0.1/24", "10.8.0.1/31"));
	else
		say(w, w->v6 ? " fd00:%u::%u/64" : " 10.0.%u.%u/24", n, one_in(w, 4) ? 5 : 1);
	if (uses(w, WITH_VRFS, 8))
		say(w, " dev %s", vrf(w));
	else
		say(w, " dev eth%u", uses(w, WITH_VRFS, 6) ? 0 : n);
	say(w, "%s", adds && w->v6 ? " nodad" : "");
	if (adds && !w->v6) {
		maybe(w, 6, "metric", "7");
		maybe(w, 6, "noprefixroute", "");
		maybe(w, 6, "brd", "+");
	}
}

static void say_vrf(struct writer *w)
{
	const char *name = vrf(w);
	const uint32_t kind = rng_below(w->rng, 16);
	if (kind < 5)
		say(w, "link add %s up type vrf table %s", name, name[0] == 'r' ? "10" : "20");
	else if (kind < 12)
		say(w, "link set %s master %s", port(w), name);
	else if (kind < 14)
		say(w, "link set %s nomaster", port(w));
	else if (kind < 15)
		say(w, "link set %s %s", name, ONE_OF(w, "up", "up", "down"));
	else
		say(w, "link del %s", name);
}

static void say_setting(struct writer *w)
{
	const char *link = port(w);
	if (one_in(w, 4)) {
		say(w, "link set %s %s", link,
		    ONE_OF(w, "mtu 1300", "mtu 1500", "mtu 9000", "group 5", "group 0"));
	} else if (w->v6) {
		say(w, "sysctl net.ipv6.conf.%s.%s", link,
		    ONE_OF(w, "keep_addr_on_down=1", "keep_addr_on_down=1", "keep_addr_on_down=0",
			   "disable_ipv6=1", "disable_ipv6=0", "disable_ipv6=0", "mtu=1290"));
	} else {
		say(w, "sysctl net.ipv4.conf.%s.", one_in(w, 4) ? "all" : link);
		say(w, "%s",
		    ONE_OF(w, "rp_filter=0", "rp_filter=1", "rp_filter=1", "rp_filter=2",
			   "accept_local=1", "src_valid_mark=1", "promote_secondaries=1"));
	}
}

struct command random_change(struct rng *rng, uint8_t family)
{
	return random_change_with(rng, family, 0);
}

struct command random_change_with(struct rng *rng, uint8_t family, unsigned int features)
{
	struct writer w = {rng, {.family = family}, family == AF_INET6, features};
	/* A link loses its IPv6 addresses with each change of VRF, so it needs them more often. */
	const uint32_t kind = uses(&w, WITH_VRFS, 12) ? 36 : rng_below(rng, 40);
	if (uses(&w, WITH_VRFS, 7)) {
		say_vrf(&w);
	} else if (uses(&w, WITH_SETTINGS, 8)) {
		say_setting(&w);
	} else if (kind < 23) {
		say_route(&w);
	} else if (kind < 27) {
		say_rule(&w);
	} else if (kind < 33) {
		say_nexthop(&w);
	} else if (kind < 37) {
		say_address(&w);
	} else if (one_in(&w, 5)) {
		say(&w, "link set lo %s", ONE_OF(&w, "up", "up", "down"));
	} else {
		say(&w, "link set %s", ONE_OF(&w, "eth", "peer"));
		say(&w, "%u", rng_between(rng, 1, 3));
		say(&w, " %s", ONE_OF(&w, "up", "up", "down"));
	}
	return w.command;
}

struct command random_listing(struct rng *rng, uint8_t family)
{
	struct writer w = {rng, {"route show", family}, family == AF_INET6, 0};
	maybe(&w, 3, "table", ONE_OF(&w, "all", "local"));
	maybe(&w, 2, ONE_OF(&w, "root", "match", "exact"), prefix(&w));
	maybe(&w, 4, "dev", device(&w));
	maybe(&w, 6, "via", w.v6 ? "fd00:1::2" : "10.0.1.2");
	maybe(&w, 6, "proto", ONE_OF(&w, "boot", "kernel"));
	maybe(&w, 6, "metric", "5");
	maybe(&w, 6, "type", ONE_OF(&w, "unicast", "prohibit"));
	if (!w.v6)
		maybe(&w, 6, "scope", "link");
	return w.command;
}

struct command random_question(struct rng *rng, uint8_t family)
{
	return random_question_with(rng, family, 0);
}

struct command random_question_with(struct rng *rng, uint8_t family, unsigned int features)
{
	struct writer w = {rng, {.family = family}, family == AF_INET6, features};
	say(&w, "%s", destination(&w));
	if (one_in(&w, features ? 2 : 3)) {
		say(&w, " from %s", foreign_source(&w));
		say(&w, " iif %s", device(&w));
	} else {
		maybe(&w, 2, "from", own_address(&w));
		maybe(&w, 4, "oif", device(&w));
		maybe(&w, 6, "uid", ONE_OF(&w, "150", "1999"));
	}
	maybe(&w, 4, "mark", ONE_OF(&w, "1", "3", "0x100"));
	if (!w.v6)
		maybe(&w, 4, "tos", ONE_OF(&w, "0x04", "0x10"));
	if (one_in(&w, 3)) {
		say(&w, " ipproto %s", ONE_OF(&w, "tcp", "udp"));
		say(&w, " sport %s", ONE_OF(&w, "53", "300", "501"));
		say(&w, " dport %s", ONE_OF(&w, "53", "300", "501"));
	}
	return w.command;
}

struct fib_flow random_flow(struct rng *rng, uint8_t family)
{
	const struct writer w = {.rng = rng, .v6 = family == AF_INET6};
	struct fib_flow flow = flow_to(destination(&w));
	if (one_in(&w, 2))
		flow.src = flow_to(one_in(&w, 3) ? own_address(&w) : foreign_source(&w)).dst;
	flow.iif = one_in(&w, 2) ? ETH(rng_below(rng, 4)) : 0;
	flow.oif = one_in(&w, 6) ? ETH(rng_below(rng, 4)) : 0;
	flow.mark = rng_below(rng, 4);
	flow.tos = one_in(&w, 4) ? 0x10 : 0;
	flow.ip_protocol = IPPROTO_TCP;
	flow.dport = (uint16_t)rng_below(rng, 600);
	return flow;
}

static void decide_flows(const struct fib_router *router,
			 struct fib_decision decisions[CHECKED_FLOWS])
{
	struct rng rng = rng_seeded(1);
	struct fib_flow flows[CHECKED_FLOWS];
	for (size_t i = 0; i < CHECKED_FLOWS; i++)
		flows[i] = random_flow(&rng, i % 2 ? AF_INET : AF_INET6);
	fib_router_lookup_batch(router, flows, decisions, CHECKED_FLOWS);
}

void answers_take(struct script *s, struct answers *answers)
{
	decide_flows(s->router, answers->decisions);
	answers->listing = fixture_dump(s);
}

void answers_check(struct script *s, struct answers *before, int error)
{
	struct answers now = {0};
	if (error) {
		answers_take(s, &now);
		assert_string_equal(now.listing, before->listing);
		for (size_t i = 0; i < CHECKED_FLOWS; i++)
			assert_true(same_decision(&now.decisions[i], &before->decisions[i]));
	}
	free(now.listing);
	free(before->listing);
}

bool is_compound(const struct command *command)
{
	return command->family == AF_INET6 && strncmp(command->text, "route del", 9) == 0 &&
	       strstr(command->text, "nexthop");
}

int run_checked(struct script *s, const struct command *command)
{
	struct answers before;
	answers_take(s, &before);
	const int error = run_command(s, command);
	answers_check(s, &before, error && !is_compound(command));
	return error;
}

int run_command(struct script *s, const struct command *command)
{
	struct command copy = *command;
	static FILE *sink;
	if (!sink)
		sink = fopen("/dev/null", "we");
	s->out = sink;
	const int error = script_run(s, copy.family, copy.text);
	assert_string_equal(s->complaint, "");
	return error;
}
