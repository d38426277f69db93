/* SPDX-License-Identifier: MIT */
/* The mirror that a test works on, and the checks on it. */
#include "fixture.h"

#include <poll.h>
#include <time.h>

#include <libfib/text.h>

#define SETTLE_MS 3000 /* Linux acts on a change of carrier up to a second later */

static void keep_report(void *ctx, const struct fib_mirror_report *report)
{
	struct fixture *f = ctx;
	snprintf(f->reports[report->event], sizeof(f->reports[0]), "%s", report->text);
	if (getenv("FIB_TEST_VERBOSE"))
		fprintf(stderr, "%s\n", report->text);
}

int fixture_set_up(void **state)
{
	struct fixture *f = calloc(1, sizeof(*f));
	if (!f)
		return -1;
	network_enter();
	test_allocator_init(&f->memory);
	f->router_opts = (struct fib_router_opts){.size = sizeof(f->router_opts),
						  .allocator = &f->memory.allocator};
	f->opts = (struct fib_mirror_opts){.size = sizeof(f->opts),
					   .router = &f->router_opts,
					   .report = keep_report,
					   .report_ctx = f};
	*state = f;
	return 0;
}

int fixture_tear_down(void **state)
{
	struct fixture *f = *state;
	fib_mirror_close(f->mirror);
	const bool leaked = f->memory.live_blocks != 0;
	free(f);
	return leaked ? -1 : 0;
}

struct fixture *open_mirror(struct fixture *f)
{
	fib_mirror_close(f->mirror);
	f->mirror = NULL;
	assert_int_equal(fib_mirror_open(&f->mirror, &f->opts), 0);
	f->router = fib_mirror_router(f->mirror);
	return f;
}

struct fib_mirror_stats stats_of(const struct fixture *f)
{
	struct fib_mirror_stats stats = {.size = sizeof(stats)};
	assert_int_equal(fib_mirror_read_stats(f->mirror, &stats), 0);
	return stats;
}

int64_t now_ms(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

bool turn(struct fixture *f, int timeout_ms)
{
	struct pollfd watched = {.fd = fib_mirror_fd(f->mirror), .events = POLLIN};
	if (poll(&watched, 1, timeout_ms) <= 0)
		return false;
	assert_int_equal(fib_mirror_process(f->mirror), 0);
	return true;
}

struct fib_flow flow_to(struct fib_prefix address)
{
	return (struct fib_flow){.dst.v6 = address.addr.v6, .family = address.family};
}

static const char *error_name(int error)
{
	switch (error) {
	case -ENETUNREACH:
		return "ENETUNREACH";
	case -EHOSTUNREACH:
		return "EHOSTUNREACH";
	case -EOPNOTSUPP:
		return "EOPNOTSUPP";
	case -EACCES:
		return "EACCES";
	case -EINVAL:
		return "EINVAL";
	default:
		return strerror(-error);
	}
}

const char *decide_flow(const struct fixture *f, const struct fib_flow *flow)
{
	static char text[128];
	char address[FIB_TEXT_SIZE];
	struct fib_decision decision;
	if (fib_router_lookup(f->router, flow, &decision))
		return error_name(decision.error);
	const struct fib_prefix gateway = {.addr.v6 = decision.gateway.v6,
					   .family = decision.gateway_family};
	if (fib_format_address(address, &gateway) > 0)
		snprintf(text, sizeof(text), "via %s dev %u", address, decision.ifindex);
	else
		snprintf(text, sizeof(text), "dev %u", decision.ifindex);
	return text;
}

const char *decide(const struct fixture *f, const char *address)
{
	const struct fib_flow flow = flow_to(prefix_of(address));
	return decide_flow(f, &flow);
}

struct fib_flow flow_in(uint32_t iif, const char *src, const char *dst)
{
	struct fib_flow flow = flow_to(prefix_of(dst));
	flow.iif = iif;
	flow.src.v6 = prefix_of(src).addr.v6;
	return flow;
}

const char *forward(const struct fixture *f, uint32_t iif, const char *dst)
{
	const struct fib_flow flow = flow_in(iif, strchr(dst, ':') ? "3fff::1" : "198.18.0.1", dst);
	return decide_flow(f, &flow);
}

bool has_line(const struct fixture *f, const char *line)
{
	char *text = list_router(f->router, FIB_KIND_ALL), *rest = text;
	bool found = false;
	while (rest && !found)
		found = strcmp(strsep(&rest, "\n"), line) == 0;
	free(text);
	return found;
}

bool print_router(const struct fixture *f)
{
	char *text = list_router(f->router, FIB_KIND_ALL);
	fprintf(stderr, "%.8000s", text);
	free(text);
	return false;
}

/* It frees @expected. */
static bool lists_as(const struct fixture *f, unsigned int kinds, char *expected, bool says_why)
{
	char *mirrored = list_router(f->router, kinds);
	const bool agree = listings_agree(mirrored, expected, says_why);
	free(mirrored);
	free(expected);
	return agree;
}

bool equals_kernel(const struct fixture *f, bool says_why)
{
	struct fib_mirror *fresh;
	const uint32_t flags = f->router_opts.flags & FIB_ROUTER_ENCAP;
	const struct fib_router_opts router = {.size = sizeof(router), .flags = flags};
	const struct fib_mirror_opts opts = {.size = sizeof(opts), .router = &router};
	assert_int_equal(fib_mirror_open(&fresh, &opts), 0);
	const unsigned int others = FIB_KIND_ALL & ~(unsigned int)FIB_KIND_ROUTES;
	char *dumped = list_router(fib_mirror_router(fresh), others);
	fib_mirror_close(fresh);
	return lists_as(f, others, dumped, says_why) &&
	       lists_as(f, FIB_KIND_ROUTES, list_kernel_routes(flags != 0), says_why);
}

void assert_equals_kernel(struct fixture *f)
{
	const int64_t until = now_ms() + SETTLE_MS;
	for (bool is_last = false;; is_last = now_ms() >= until) {
		sync_mirror(f);
		if (equals_kernel(f, is_last))
			return;
		assert_false(is_last);
		poll(NULL, 0, 10);
	}
}

void sync_mirror(struct fixture *f)
{
	assert_int_equal(fib_mirror_sync(f->mirror, PATIENCE_MS), 0);
}

void follow(struct fixture *f, const char *lines)
{
	const uint64_t dumps = stats_of(f).dumps;
	ip("%s", lines);
	assert_equals_kernel(f);
	assert_int_equal(stats_of(f).dumps, dumps);
	assert_int_equal(stats_of(f).refused + stats_of(f).malformed, 0);
}
