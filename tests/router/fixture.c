/* SPDX-License-Identifier: MIT */
/* Routers for tests, built and read through scripts in ip's syntax. */
#include "router/fixture.h"

#include <stdlib.h>

char *fixture_read(const char *name)
{
	char *path, *text = NULL;
	size_t size = 0;
	assert_true(asprintf(&path, "%s/%s", CASES_DIR, name) > 0);
	FILE *file = fopen(path, "re");
	assert_non_null(file);
	assert_true(getdelim(&text, &size, '\0', file) > 0);
	fclose(file);
	free(path);
	return text;
}

char *fixture_annotate(struct script *s, uint8_t family, const char *text)
{
	char *output;
	size_t size;
	struct input in;
	const struct run_opts opts = {
		"script", open_memstream(&output, &size), stderr, family, true, false};
	assert_int_equal(input_open_memory(&in, text, strlen(text)), 0);
	if (run_input(s, &in, &opts) == RUN_UNREADABLE)
		fprintf(opts.out, "#! %s\n", s->complaint);
	input_close(&in);
	fclose(opts.out);
	s->out = stdout;
	return output;
}

struct script *fixture_open(struct fib_router_opts opts)
{
	struct script *s;
	opts.size = sizeof(opts);
	assert_int_equal(script_open(&s, &opts), 0);
	char *setup = fixture_read("setup.txt"), *output = fixture_annotate(s, 0, setup);
	assert_string_equal(output, setup);
	free(setup);
	free(output);
	return s;
}

int ip_try(struct script *s, const char *format, ...)
{
	char *line;
	va_list arguments;
	va_start(arguments, format);
	assert_true(vasprintf(&line, format, arguments) >= 0);
	va_end(arguments);
	const int error = script_run(s, 0, line);
	assert_string_equal(s->complaint, "");
	free(line);
	return error;
}

char *fixture_dump(struct script *s)
{
	return fixture_annotate(s, 0, "addr\nnexthop\nroute show table all\nrule\n-6 rule\n");
}

static struct fib_link nth_link(uint32_t ifindex)
{
	struct fib_link link = {.ifindex = ifindex, .flags = FIB_LINK_UP | FIB_LINK_CARRIER};
	snprintf(link.name, sizeof(link.name), "v%u", ifindex);
	return link;
}

void add_link(struct fib_router *router, uint32_t ifindex)
{
	const struct fib_link link = nth_link(ifindex);
	assert_int_equal(fib_router_set_link(router, &link), 0);
}

int configure_link(struct fib_router *router, uint32_t ifindex, struct fib_link_config config)
{
	const struct fib_link link = nth_link(ifindex);
	return fib_router_configure_link(router, &link, &config);
}

struct fib_router *bare_router(struct fib_router_opts opts)
{
	struct fib_router *router;
	opts.size = sizeof(opts);
	assert_int_equal(fib_router_create(&router, &opts), 0);
	return router;
}

struct fib_prefix nth_host(uint8_t family, uint32_t n)
{
	struct fib_prefix host = prefix_of(family == AF_INET ? "100.0.0.0" : "2001:db8::");
	host.addr.v6.s6_addr32[family == AF_INET ? 0 : 3] |= htonl(n);
	return host;
}

struct fib_flow flow_to(const char *dst)
{
	const struct fib_prefix address = prefix_of(dst);
	return (struct fib_flow){.family = address.family, .dst.v6 = address.addr.v6};
}

struct fib_decision decide(const struct fib_router *router, const char *dst)
{
	const struct fib_flow flow = flow_to(dst);
	struct fib_decision decision;
	const int error = fib_router_lookup(router, &flow, &decision);
	assert_int_equal(error, decision.error);
	return decision;
}

struct fib_router_stats stats_of(const struct fib_router *router)
{
	struct fib_router_stats stats = {.size = sizeof(stats)};
	assert_int_equal(fib_router_read_stats(router, &stats), 0);
	return stats;
}

bool same_decision(const struct fib_decision *a, const struct fib_decision *b)
{
	return a->error == b->error && a->type == b->type && a->table == b->table &&
	       a->ifindex == b->ifindex && a->mtu == b->mtu && a->nexthop_id == b->nexthop_id &&
	       a->user == b->user && a->flags == b->flags && !a->encap == !b->encap &&
	       a->gateway_family == b->gateway_family && a->source_family == b->source_family &&
	       IN6_ARE_ADDR_EQUAL(&a->gateway.v6, &b->gateway.v6) &&
	       IN6_ARE_ADDR_EQUAL(&a->source.v6, &b->source.v6);
}

int fixture_set_up(void **state)
{
	*state = fixture_open((struct fib_router_opts){0});
	return 0;
}

int fixture_tear_down(void **state)
{
	script_close(*state);
	return 0;
}
