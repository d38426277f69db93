/* SPDX-License-Identifier: MIT */
/* Many routes on one prefix, against a plain array in Linux's order. */
#include <errno.h>

#include "router/fixture.h"

#define FIRST_LINK 100
#define LINKS	   40
#define MAX_ROUTES 4000

struct model_route {
	uint32_t metric, ifindex;
	enum fib_preference preference;
	uint8_t tos;
	bool stale;
};

struct model {
	struct fib_router *router;
	bool v6;
	size_t count, listed;
	struct model_route at[MAX_ROUTES];
};

static bool are_peers(const struct model_route *a, const struct model_route *b)
{
	return a->tos == b->tos && a->metric == b->metric;
}

static bool precedes(const struct model_route *a, const struct model_route *b)
{
	return a->tos != b->tos ? a->tos > b->tos : a->metric < b->metric;
}

static void erase(struct model *m, size_t i)
{
	memmove(&m->at[i], &m->at[i + 1], (--m->count - i) * sizeof(*m->at));
}

static int model_delete(struct model *m, const struct model_route *route)
{
	for (size_t i = 0; i < m->count; i++) {
		if (m->at[i].tos == route->tos &&
		    (!route->metric || m->at[i].metric == route->metric) &&
		    (!route->ifindex || m->at[i].ifindex == route->ifindex)) {
			erase(m, i);
			return 0;
		}
	}
	return -ESRCH;
}

static int model_add(struct model *m, enum fib_verb verb, const struct model_route *route)
{
	const bool prepends = verb == FIB_VERB_PREPEND && !m->v6;
	struct model_route *stale = NULL;
	size_t first = 0, end;
	while (first < m->count && precedes(&m->at[first], route))
		first++;
	for (end = first; end < m->count && are_peers(&m->at[end], route); end++) {
		if (m->at[end].stale)
			stale = stale ? stale : &m->at[end];
		else if (verb == FIB_VERB_ADD || m->at[end].ifindex == route->ifindex)
			return -EEXIST;
	}
	if (stale && !prepends) {
		*stale = *route;
		return 0;
	}
	const size_t place = prepends ? first : end;
	assert_true(m->count < MAX_ROUTES);
	memmove(&m->at[place + 1], &m->at[place], (m->count++ - place) * sizeof(*m->at));
	m->at[place] = *route;
	return 0;
}

static void change(struct model *m, enum fib_verb verb, struct model_route route)
{
	const struct fib_path path = {.ifindex = route.ifindex};
	const struct fib_rt given = {.dst = nth_host(m->v6 ? AF_INET6 : AF_INET, 1),
				     .metric = route.metric,
				     .preference = route.preference,
				     .tos = route.tos,
				     .paths = &path,
				     .path_count = route.ifindex != 0};
	assert_int_equal(fib_router_route(m->router, verb, &given),
			 verb == FIB_VERB_DELETE ? model_delete(m, &route)
						 : model_add(m, verb, &route));
}

static int is_next(void *ctx, const struct fib_rt *route)
{
	struct model *m = ctx;
	const struct model_route *wanted = &m->at[m->listed];
	return m->listed++ == m->count || route->metric != wanted->metric ||
	       route->tos != wanted->tos || route->preference != wanted->preference ||
	       route->paths[0].ifindex != wanted->ifindex;
}

static void check(struct model *m)
{
	const struct model_route *best = NULL;
	m->listed = 0;
	assert_int_equal(fib_router_each_route(m->router, 0, 0, is_next, m), 0);
	assert_int_equal(m->listed, m->count);
	for (const struct model_route *at = m->at; at < m->at + m->count; at++)
		if (!at->tos &&
		    (!best || (at->metric == best->metric && at->preference > best->preference)))
			best = at;
	assert_int_equal(decide(m->router, m->v6 ? "2001:db8::1" : "100.0.0.1").ifindex,
			 best ? best->ifindex : 0);
}

/* Remove the routes of @ifindex or, if that is 0, the stale ones. */
static void remove_many(struct model *m, uint32_t ifindex)
{
	for (size_t i = m->count; i-- > 0;)
		if (ifindex ? m->at[i].ifindex == ifindex : m->at[i].stale)
			erase(m, i);
	if (!ifindex) {
		fib_router_sweep(m->router, FIB_KIND_ROUTES);
		return;
	}
	assert_int_equal(fib_router_remove_link(m->router, ifindex), 0);
	add_link(m->router, ifindex);
}

static void step(struct model *m, struct rng *rng, uint32_t metrics, uint32_t number)
{
	/* Metrics that keep falling towards the others use up the ranks between them. */
	struct model_route route = {.metric = rng_one_in(rng, 3) ? 100000 - number
								 : rng_between(rng, 1, metrics),
				    .ifindex = FIRST_LINK + rng_below(rng, LINKS)};
	if (m->v6)
		route.preference = (enum fib_preference)((int)rng_below(rng, 3) - 1);
	else
		route.tos = rng_one_in(rng, 4) ? 0x10 : 0;
	if (rng_one_in(rng, 300)) {
		fib_router_mark_stale(m->router, FIB_KIND_ROUTES);
		for (size_t i = 0; i < m->count; i++)
			m->at[i].stale = true;
	} else if (rng_one_in(rng, 80)) {
		remove_many(m, rng_one_in(rng, 4) ? 0 : route.ifindex);
	} else if (rng_one_in(rng, 4)) {
		route.metric = rng_one_in(rng, 2) ? 0 : route.metric;
		route.ifindex = rng_one_in(rng, 4) ? 0 : route.ifindex;
		change(m, FIB_VERB_DELETE, route);
	} else {
		change(m, rng_below(rng, FIB_VERB_REPLACE), route);
	}
}

static void the_routes_of_one_prefix_match_the_model(void **state)
{
	static struct model m;
	(void)state;
	for (uint32_t seed = 0; seed < env_number("FIB_PEER_SCRIPTS", 6); seed++) {
		const struct fib_router_opts opts = {sizeof(opts),
						     .engine = FIB_ENGINE_FLAT + seed % 3};
		struct rng rng = rng_seeded(seed);
		m = (struct model){.v6 = seed % 2};
		assert_int_equal(fib_router_create(&m.router, &opts), 0);
		for (uint32_t i = 0; i < LINKS; i++)
			add_link(m.router, FIRST_LINK + i);
		for (uint32_t number = 0; number < 2500; number++) {
			step(&m, &rng, seed / 2 % 2 ? 200 : 3, number);
			check(&m);
		}
		fib_router_destroy(m.router);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_routes_of_one_prefix_match_the_model),
	};
	return RUN_TESTS(tests);
}
