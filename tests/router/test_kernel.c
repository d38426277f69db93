/* SPDX-License-Identifier: MIT */
/*
 * Random scripts, run on a router and on the running kernel, must print the same to the last blank.
 * With a third argument they use VRFs and MPLS too, and allow for the older kernel of the guest.
 * FIB_KERNEL_SCRIPTS sets how many there are for each family, and FIB_KERNEL_SEED the first.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "router/fixture.h"
#include "router/generate.h"
#include "router/kernel.h"
#include "support/netns.h"

#define STEPS	     100
#define QUESTIONS    2
#define SETTLE_TRIES ((int)env_number("FIB_KERNEL_TRIES", 2500))

static unsigned int features;
static bool is_guest; /* whose kernel is Linux 6.1 */

struct pair {
	struct script *script;
	uint8_t family;
	FILE *log;
	char *log_text;
	size_t log_size;
	bool may_reorder; /* the last change may have taken the first path out of an IPv6 route */
	bool may_keep_source; /* in the guest, routes of other links keep a source that has gone */
	bool has_failed, has_ended;
	int error; /* of the last command that was compared */
};

static char *router_run(struct script *s, uint8_t family, const char *command)
{
	char *line = strdup(command), *output;
	size_t size;
	s->out = open_memstream(&output, &size);
	const int error = script_run(s, family, line);
	if (error)
		fprintf(s->out, "RTNETLINK answers: %s%s\n", strerror(-error), s->complaint);
	fclose(s->out);
	free(line);
	return output;
}

static void cut(char *from, const char *to)
{
	memmove(from, to, strlen(to) + 1);
}

/* ip finds a missing link by itself, and the guest has another errno for the reverse path. */
static char *with_plain_error(char *text)
{
	const bool is_filtered = is_guest && strstr(text, strerror(EXDEV));
	if (!is_filtered && !strstr(text, "Cannot find device") && !strstr(text, "does not exist"))
		return text;
	free(text);
	assert_true(asprintf(&text, "RTNETLINK answers: %s\n",
			     strerror(is_filtered ? EINVAL : ENODEV)) > 0);
	return text;
}

/* Versions of ip differ on whether the filter "dev" takes routes with many paths, or with none. */
static void cut_routes_without_dev(char *text)
{
	static const char *const rejects[] = {"blackhole ", "unreachable ", "prohibit ", "throw "};
	for (char *at; (at = strstr(text, "\n\tnexthop"));) {
		char *start = memrchr(text, '\n', (size_t)(at - text));
		do
			at = strchr(at + 1, '\n');
		while (at[1] == '\t');
		cut(start ? start + 1 : text, at + 1);
	}
	for (size_t i = 0; i < ARRAY_SIZE(rejects); i++)
		for (char *at; (at = strstr(text, rejects[i]));)
			cut(at, strchr(at, '\n') + 1);
}

/* Take out of an output what docs/linux-differences.md lists. */
static char *without_differences(const char *command, char *text)
{
	text = with_plain_error(text);
	if (strncmp(command, "route show", 10) == 0 && strstr(command, " dev "))
		cut_routes_without_dev(text);
	for (char *at; (at = strstr(text, "multicast ff00::/8 "));)
		cut(at, strchr(at, '\n') + 1);
	for (char *at; is_guest && (at = strstr(text, "<redirect> "));)
		cut(at, at + strlen("<redirect> "));
	for (char *at = text; (at = strstr(at, "dead linkdown "));)
		cut(at + strlen("dead "), at + strlen("dead linkdown "));
	for (char *at = text; (at = strstr(at, "dead onlink linkdown "));)
		cut(at + strlen("dead onlink "), at + strlen("dead onlink linkdown "));
	for (char *at = text; (at = strstr(at, "linkdown ")); at++) {
		const char *start = memrchr(text, '\n', (size_t)(at - text));
		if ((!start || start[1] != '\t') && strchr(at, '\n')[1] == '\t')
			cut(at, at + strlen("linkdown "));
	}
	if (strncmp(command, "route del", 9) == 0 && strstr(text, strerror(ENOENT)))
		snprintf(text, strlen(text), "RTNETLINK answers: %s\n", strerror(ESRCH));
	return text;
}

static bool has_same_lines(const char *a, const char *b)
{
	for (const char *end; (end = strchr(a, '\n')); a = end + 1)
		if (!memmem(b, strlen(b), a, (size_t)(end + 1 - a)))
			return false;
	return true;
}

static bool mentions(const struct pair *p, const char *listing, const char *word)
{
	char *text = router_run(p->script, p->family, listing);
	const bool found = strstr(text, word);
	free(text);
	return found;
}

static bool routes_mention(const struct pair *p, const char *word)
{
	return mentions(p, "route show table all", word);
}

/* Linux may take a rule for a duplicate of one that has more selectors. */
static bool is_false_duplicate(const char *command, const char *theirs)
{
	return strncmp(command, "rule add", 8) == 0 && theirs && strstr(theirs, strerror(EEXIST));
}

static size_t count_sources(const char *routes)
{
	size_t count = 0;
	for (; routes && (routes = strstr(routes, " src ")); routes++)
		count++;
	return count;
}

/* Where no IPv6 route agrees, Linux may delete one without a source or with an object. */
static bool may_delete_another(const struct pair *p, const char *command)
{
	return p->family == AF_INET6 && strncmp(command, "route del", 9) == 0 &&
	       (strstr(command, " from ") || routes_mention(p, "nhid"));
}

/* The kernel acts on carrier and on IPv6 addresses a moment later, so it may get @tries. */
static void compare(struct pair *p, uint8_t family, const char *command, int tries)
{
	p->error = 0;
	if (p->has_ended)
		return;
	char *ours = without_differences(command, router_run(p->script, family, command));
	p->error = strstr(ours, "RTNETLINK") != NULL;
	const bool is_unsafe = *ours && may_delete_another(p, command);
	char *theirs = is_unsafe ? strdup(ours) : NULL;
	for (int i = 0; i < tries && (!theirs || strcmp(ours, theirs) != 0); i++) {
		if (theirs)
			usleep(4000);
		free(theirs);
		theirs = without_differences(command, kernel_run(family, command));
	}
	p->has_ended = !theirs || strcmp(ours, theirs) != 0;
	p->has_failed = p->has_ended && !is_false_duplicate(command, theirs) &&
			!(p->may_keep_source && count_sources(ours) < count_sources(theirs)) &&
			!(theirs && p->may_reorder && strlen(ours) == strlen(theirs) &&
			  has_same_lines(ours, theirs));
	if (!is_unsafe && !strstr(command, " show") && !strstr(command, " get")) {
		fprintf(p->log, "%s\n", command);
		p->may_reorder = family == AF_INET6 && strstr(command, " del ") &&
				 (strstr(command, " via ") || command[0] == 'l');
		p->may_keep_source = is_guest && family == AF_INET6 && strstr(command, "addr del");
	}
	if (p->has_failed) {
		fflush(p->log);
		printf("%s=== %s\n--- libfib\n%s--- Linux\n%s===\n", p->log_text, command, ours,
		       theirs);
		fflush(stdout);
	}
	free(ours);
	free(theirs);
}

static void settle(struct pair *p)
{
	for (int i = 0; i < 4; i++) {
		char command[32];
		snprintf(command, sizeof(command), "link show dev eth%d", i);
		free(kernel_run(0, command));
	}
	compare(p, p->family, "route show table all", SETTLE_TRIES);
}

/* Whether exactly one path of @route is live and on the link of the flow's own IPv4 source. */
static bool source_picks_path(const char *question, const char *route)
{
	const char *from = strstr(question, "from 10.0.");
	char device[] = "dev eth0 weight";
	if (!from || strstr(question, "if eth") || strstr(route, "nhid") || strstr(route, "dead"))
		return false;
	device[strlen("dev eth")] = from[strlen("from 10.0.")];
	size_t count = 0;
	for (; *route; route++)
		count += strncmp(route, device, strlen(device)) == 0;
	return count == 1;
}

/* The path that the hash picks counts in an IPv4 source check, and in an IPv6 suppress_ifgroup. */
static bool may_depend_on_hash(const struct pair *p, const char *question)
{
	char listing[128];
	snprintf(listing, sizeof(listing), "route show table all match %.*s",
		 (int)strcspn(question, " "), question);
	return (p->family == AF_INET ? strstr(question, "iif") != NULL
				     : mentions(p, "rule show", "ifgroup")) &&
	       mentions(p, listing, "nexthop");
}

static void ask(struct pair *p, const char *question)
{
	char command[sizeof(struct command) + 32];
	if (may_depend_on_hash(p, question))
		return;
	/* In Linux, an object on another link hides the IPv4 routes that follow it. */
	if (p->family == AF_INET && strstr(question, "oif") && routes_mention(p, "nhid"))
		return;
	/* And behind a dead IPv6 route, it puts the interface before the metric. */
	if (p->family == AF_INET6 && strstr(question, "if eth") && routes_mention(p, "dead"))
		return;
	/* And a blackhole object wins every tie of IPv6 routes. */
	if (p->family == AF_INET6 && routes_mention(p, "nhid") &&
	    mentions(p, "nexthop show", "blackhole"))
		return;
	snprintf(command, sizeof(command), "route get fibmatch %s", question);
	char *match = router_run(p->script, p->family, command);
	const bool has_many_paths = strstr(match, "nexthop");
	/* Linux starts an IPv6 set where the hash fell, and mixes up the routes of an object. */
	if (p->family == AF_INET || !(has_many_paths || strstr(match, "nhid")))
		compare(p, p->family, command, 1);
	snprintf(command, sizeof(command), "route get %s", question);
	/* The guest picks no path by its source, and chooses an IPv6 source even if it has one. */
	if (is_guest && strstr(question, "from") && (has_many_paths || p->family == AF_INET6)) {
		free(match);
		return;
	}
	if ((!has_many_paths || source_picks_path(question, match)) &&
	    (p->family == AF_INET || !strstr(match, "nhid")))
		compare(p, p->family, command, 1);
	free(match);
}

static void step(struct pair *p, struct rng *rng)
{
	const struct command change = random_change_with(rng, p->family, features);
	struct answers before;
	/* It could fail and yet change the router, while being unsafe to give to Linux. */
	if (is_compound(&change) && may_delete_another(p, change.text))
		return;
	answers_take(p->script, &before);
	compare(p, change.family, change.text, 1);
	answers_check(p->script, &before, p->error && !is_compound(&change));
	if (strchr("las", change.text[0]))
		settle(p);
	else if (strncmp(change.text, "rule", 4) == 0)
		compare(p, p->family, "rule show", 1);
	else
		compare(p, p->family, "route show table all", 1);
	if (change.text[0] == 'l' || change.text[0] == 'n')
		compare(p, 0, "nexthop show", 1);
	if (rng_one_in(rng, 3))
		compare(p, p->family, random_listing(rng, p->family).text, 1);
	for (int i = 0; i < QUESTIONS; i++)
		ask(p, random_question_with(rng, p->family, features).text);
}

static bool script_agrees(uint8_t family, uint64_t seed)
{
	const struct fib_router_opts opts = {.engine = FIB_ENGINE_FLAT + seed % 3,
					     .sources = FIB_SOURCES_LINUX};
	struct pair p = {.script = fixture_open(opts), .family = family};
	struct rng rng = rng_seeded(seed);
	p.log = open_memstream(&p.log_text, &p.log_size);
	kernel_start();
	settle(&p);
	for (int i = 0; i < STEPS && !p.has_ended; i++)
		step(&p, &rng);
	compare(&p, family, "link del eth2", 1);
	compare(&p, family, "route show table all", 1);
	compare(&p, family, "route flush dev eth0 proto kernel", 1);
	compare(&p, family, "rule flush", 1);
	compare(&p, family, "route show table all", 1);
	compare(&p, family, "rule show", 1);
	kernel_stop();
	fclose(p.log);
	free(p.log_text);
	script_close(p.script);
	return !p.has_failed;
}

static void run_scripts(uint8_t family)
{
	int failures = 0;
	const uint64_t first = env_number("FIB_KERNEL_SEED", 0);
	for (uint64_t i = 0; i < env_number("FIB_KERNEL_SCRIPTS", is_guest ? 2 : 6); i++)
		failures += !script_agrees(family, first + i);
	assert_int_equal(failures, 0);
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
	struct utsname system;
	if (argc < 3 || uname(&system) != 0)
		return EXIT_FAILURE;
	is_guest = argc == 4;
	features = WITH_TUNNELS | WITH_RESILIENT | WITH_SETTINGS |
		   (is_guest ? WITH_VRFS | WITH_MPLS : 0);
	if (!is_guest && strtol(system.release, NULL, 10) < 7)
		skip_program("the router follows Linux 7, and this is %s", system.release);
	if (!*argv[1])
		skip_program("ip is not installed");
	netns_enter_or_skip();
	kernel_use(argv[1], argv[2]);
	return RUN_TESTS(tests);
}
