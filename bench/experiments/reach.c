/* SPDX-License-Identifier: MIT */
/* Whether a change to a router costs what it touches, however much else the router holds. */
#include "contenders/router.h"
#include "experiments/experiments.h"
#include "measure/clock.h"
#include "measure/team.h"

#include <stdatomic.h>

enum {
	FIRST_LINK = 10,
	REMOVALS = 50,
	RULES = 200,
	SIDE_TABLE = 100,
	UNUSED_TABLE = 99,
	BURST = 64
};

/* Routes of this protocol stay through a sweep of FIB_KIND_ROUTES. */
enum { PROTOCOL_KERNEL = 2 };

static void add_link(struct fib_router *router, uint32_t ifindex)
{
	struct fib_link link = {.ifindex = ifindex, .flags = FIB_LINK_UP | FIB_LINK_CARRIER};

	snprintf(link.name, sizeof(link.name), "v%u", ifindex);
	must(fib_router_set_link(router, &link), "cannot add a link");
}

static struct fib_router *new_router(const struct bench *bench, uint32_t links)
{
	const struct fib_router_opts opts = {sizeof(opts), .engine = bench_first_engine(bench)};
	struct fib_router *router;

	must(fib_router_create(&router, &opts), "cannot make a router");
	for (uint32_t i = 0; i < links; i++)
		add_link(router, FIRST_LINK + i);
	return router;
}

/* The @n-th /32 of 10.0.0.0/8, or /56 of fd00::/32. */
static struct fib_prefix subscriber(int family, uint64_t n)
{
	if (family == AF_INET)
		return prefix_from_top(family, (0x0a000000 + n) << 32, 32);
	return prefix_from_top(family, (0xfd000000000000 + n) << 8, 56);
}

static void change(struct fib_router *router, enum fib_verb verb, struct fib_rt route,
		   uint32_t ifindex)
{
	const struct fib_path path = {.ifindex = ifindex};

	route.paths = &path;
	route.path_count = !route.nexthop_id;
	must(fib_router_route(router, verb, &route), "cannot change a route");
}

/* Each of these returns nanoseconds, for a router that holds @count of something. */
typedef double trial_fn(const struct bench *bench, int family, uint32_t count);

static double fill_one_prefix(const struct bench *bench, int family, uint32_t count)
{
	struct fib_router *router = new_router(bench, count);
	const struct fib_rt route = {.dst = subscriber(family, 0)};
	const uint64_t start = clock_ticks();

	for (uint32_t i = 0; i < count; i++)
		change(router, FIB_VERB_APPEND, route, FIRST_LINK + i);
	for (uint32_t i = count; i-- > 0;)
		change(router, FIB_VERB_DELETE, route, FIRST_LINK + i);

	const double ns = clock_since_ns(start);
	fib_router_destroy(router);
	return ns;
}

/* Each subscriber has a link, an object on it, and two routes that are far apart. */
static double remove_subscribers(const struct bench *bench, int family, uint32_t count, bool links)
{
	struct fib_router *router = new_router(bench, count);
	const uint32_t removals = count < REMOVALS ? count : REMOVALS;

	for (uint32_t i = 0; i < count; i++) {
		const struct fib_nexthop object = {
			.id = i + 1, .family = (uint8_t)family, .path.ifindex = FIRST_LINK + i};

		must(fib_router_add_nexthop(router, &object), "cannot add a next hop");
		for (uint32_t n = i; n < 2 * count; n += count)
			change(router, FIB_VERB_ADD,
			       (struct fib_rt){.dst = subscriber(family, n),
					       .nexthop_id = object.id},
			       0);
	}

	const uint64_t start = clock_ticks();
	for (uint32_t n = 0, i = 0; n < removals; n++, i += count / removals)
		must(links ? fib_router_remove_link(router, FIRST_LINK + i)
			   : fib_router_remove_nexthop(router, i + 1),
		     "cannot remove a subscriber");

	const double ns = clock_since_ns(start) / removals;
	fib_router_destroy(router);
	return ns;
}

static double remove_links(const struct bench *bench, int family, uint32_t count)
{
	return remove_subscribers(bench, family, count, true);
}

static double remove_objects(const struct bench *bench, int family, uint32_t count)
{
	return remove_subscribers(bench, family, count, false);
}

static double remove_addresses(const struct bench *bench, int family, uint32_t count)
{
	struct fib_router *router = new_router(bench, 1);

	for (uint32_t i = 0; i < count; i++) {
		struct fib_ifaddr address = {.local = subscriber(family, 4 * i + 1),
					     .ifindex = FIRST_LINK};

		address.local.len = family == AF_INET ? 30 : 64;
		must(fib_router_add_address(router, &address), "cannot add an address");
	}

	const uint64_t start = clock_ticks();
	must(fib_router_remove_link(router, FIRST_LINK), "cannot remove a link");

	const double ns = clock_since_ns(start);
	fib_router_destroy(router);
	return ns;
}

struct trial {
	const char *title, *axis;
	trial_fn *run;
	uint32_t large, factor;
	double most; /* of the large one's time over the small one's; 0 for no target */
};

static void compare_sizes(struct bench *bench, int family, const struct trial *trial)
{
	const size_t limit = bench->options.max_routes;
	const uint32_t small =
		(uint32_t)((trial->large < limit ? trial->large : limit) + trial->factor - 1) /
		trial->factor;
	const uint32_t sizes[] = {small, small * trial->factor};
	struct sheet *sheet =
		bench_sheet(bench, trial->title, family == AF_INET ? "IPv4" : "IPv6", "");
	struct samples ns[2] = {{0}, {0}};

	for (size_t round = 0; round < bench_rounds(bench, 5); round++)
		for (size_t i = 0; i < 2; i++)
			samples_add(&ns[i], trial->run(bench, family, sizes[i]));
	for (size_t i = 0; i < 2; i++) {
		sheet_label(sheet, "%u %s", sizes[i], trial->axis);
		sheet_put(sheet, "router", UNIT_NS, samples_median(&ns[i]), NO_TARGET);
	}
	sheet_label(sheet, "large over small");
	sheet_put(sheet, "router", UNIT_RATIO, median_ratio(&ns[1], &ns[0]),
		  target_if(trial->most > 0, at_most(trial->most)));
}

void run_reach(struct bench *bench, int family)
{
	static const struct trial trials[] = {
		{"Adding and deleting the routes of one prefix", "routes", fill_one_prefix, 65530,
		 10, 20},
		{"Removing one subscriber's link", "subscribers", remove_links, 100000, 100, 0},
		{"Removing one subscriber's next hop", "subscribers", remove_objects, 100000, 100,
		 0},
		{"Removing a link with its addresses", "addresses", remove_addresses, 8000, 10, 20},
	};

	for (size_t i = 0; i < sizeof(trials) / sizeof(*trials); i++)
		compare_sizes(bench, family, &trials[i]);
}

static void change_view(struct fib_router *router, enum fib_verb verb, const struct workload *view,
			uint32_t table)
{
	for (size_t i = 0; i < view->count; i++)
		change(router, verb, (struct fib_rt){.dst = view->routes[i].dst, .table = table},
		       FIRST_LINK);
}

static void remove_beside_view(struct bench *bench, const struct workload *view)
{
	struct sheet *sheet = bench_sheet_on(bench, "Removing a link beside a view", view);
	struct fib_router *router = new_router(bench, 1);
	struct samples ns = {0};

	change_view(router, FIB_VERB_REPLACE, view, FIB_RT_MAIN);
	for (uint32_t round = 0; round < bench_rounds(bench, REMOVALS); round++) {
		const struct fib_prefix ends[] = {
			view->routes[round % view->count].dst,
			view->routes[view->count - 1 - round % view->count].dst};

		add_link(router, FIRST_LINK + 1);
		for (uint32_t i = 0; i < 2; i++)
			change(router, FIB_VERB_REPLACE,
			       (struct fib_rt){.dst = ends[i], .metric = 7}, FIRST_LINK + 1);

		const uint64_t start = clock_ticks();
		must(fib_router_remove_link(router, FIRST_LINK + 1), "cannot remove a link");
		samples_add(&ns, clock_since_ns(start));
	}
	sheet_label(sheet, "a link with two routes");
	sheet_put(sheet, "router", UNIT_NS, samples_median(&ns), NO_TARGET);
	fib_router_destroy(router);
}

/* A reader of @read, while the writer withdraws the view from @written. */
struct withdrawal {
	struct fib_router *read, *written;
	struct fib_flow flows[BURST];
	atomic_bool done;
	double ns_per_burst;
};

static void read_or_withdraw(struct team *team, unsigned int member, void *ctx)
{
	struct withdrawal *run = ctx;
	struct fib_decision decisions[BURST];
	double bursts = 0;

	team_line_up(team);
	if (member) {
		fib_router_sweep(run->written, FIB_KIND_ROUTES);
		run->done = true;
		return;
	}

	const uint64_t start = clock_ticks();
	do {
		fib_router_lookup_batch(run->read, run->flows, decisions, BURST);
		bursts++;
	} while (!run->done);
	run->ns_per_burst = clock_since_ns(start) / bursts;
}

/* Every flow consults the table of every rule, and then main. */
static struct fib_router *router_with_rules(const struct bench *bench, int family)
{
	struct fib_router *router = new_router(bench, 1);

	for (uint32_t i = 0; i < RULES; i++) {
		const struct fib_policy rule = {.family = (uint8_t)family,
						.flags = FIB_POLICY_PRIORITY,
						.priority = 1 + i,
						.table = SIDE_TABLE + i};

		must(fib_router_add_policy(router, &rule), "cannot add a rule");
		change(router, FIB_VERB_ADD,
		       (struct fib_rt){.dst = subscriber(family, BURST),
				       .table = rule.table,
				       .protocol = PROTOCOL_KERNEL},
		       FIRST_LINK);
	}
	return router;
}

/* To compare with, the same writer works on another router: it loads the machine as much. */
static void withdraw_beside_reader(struct bench *bench, const struct workload *view)
{
	struct sheet *sheet = bench_sheet_on(
		bench, "A reader under 200 rules, while a view leaves a table", view);
	struct fib_router *routers[] = {router_with_rules(bench, view->family),
					new_router(bench, 1)};
	struct withdrawal run = {.read = routers[0]};
	struct samples ns[2] = {{0}, {0}};

	for (size_t i = 0; i < BURST; i++)
		run.flows[i] = (struct fib_flow){.family = (uint8_t)view->family,
						 .dst.v6 = subscriber(view->family, i).addr.v6};
	for (size_t round = 0; round < bench_rounds(bench, 3); round++) {
		for (size_t turn = 0; turn < 2; turn++) {
			const size_t i = whose_turn(round, turn, 2);

			run.written = routers[i];
			run.done = false;
			change_view(run.written, FIB_VERB_REPLACE, view, UNUSED_TABLE);
			fib_router_mark_stale(run.written, FIB_KIND_ROUTES);
			team_run(2, read_or_withdraw, &run);
			samples_add(&ns[i], run.ns_per_burst);
		}
	}
	for (size_t i = 0; i < 2; i++) {
		sheet_label(sheet, "a burst, with the table in %s router", i ? "another" : "its");
		sheet_put(sheet, "router", UNIT_NS, samples_median(&ns[i]), NO_TARGET);
		fib_router_destroy(routers[i]);
	}
	sheet_label(sheet, "speed kept");
	sheet_put(sheet, "router", UNIT_RATIO, median_ratio(&ns[1], &ns[0]), at_least(0.85));
}

void run_reach_of_view(struct bench *bench, const struct workload *input)
{
	remove_beside_view(bench, input);
	withdraw_beside_reader(bench, input);
}
