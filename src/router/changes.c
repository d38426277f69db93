/* SPDX-License-Identifier: MIT */
/* The public calls that change a router. All input passes the router's intake here. */
#include "router/changes.h"

#include "base/options.h"
#include "router/check/intake.h"
#include "router/link/address.h"
#include "router/link/link.h"
#include "router/link/naming.h"
#include "router/nexthop/object.h"
#include "router/route/attrs.h"
#include "router/route/install.h"
#include "router/route/load.h"
#include "router/route/verbs.h"
#include "router/rule/list.h"
#include "router/rule/policy.h"

static void begin_route_change(struct fib_router *router)
{
	fib__load_commit(router_lock(router));
}

void fib__change_begin(struct fib_router *router)
{
	begin_route_change(router);
	advance_epoch(router);
}

int fib__change_end(struct fib_router *router, int result)
{
	advance_epoch(router);
	fib__routes_uninstall_orphans(router);
	return fib__txn_end(router, result);
}

/* A feed repeats its links often. One that is unchanged makes no lookup start again. */
static int set_link(struct fib_router *router, const struct fib_link *link,
		    const struct fib_link_config *config)
{
	if (!router || !link || !fib__link_is_valid(link, config))
		return -EINVAL;
	begin_route_change(router);
	const struct link_spec spec = fib__link_spec(router, link, config);
	if (fib__link_refresh(router, &spec))
		return fib__txn_end(router, 0);
	advance_epoch(router);
	return fib__change_end(router, fib__link_set(router, &spec, !router->intake->is_report));
}

int fib_router_set_link(struct fib_router *router, const struct fib_link *link)
{
	return set_link(router, link, NULL);
}

int fib_router_configure_link(struct fib_router *router, const struct fib_link *link,
			      const struct fib_link_config *config)
{
	return config ? set_link(router, link, config) : -EINVAL;
}

int fib_router_set_altnames(struct fib_router *router, uint32_t ifindex, const char *const *names,
			    size_t n)
{
	if (!router || (n && !names))
		return -EINVAL;
	for (size_t i = 0; i < n; i++)
		if (!names[i] || !names[i][0])
			return -EINVAL;
	begin_route_change(router);
	struct link *link = link_find(router, ifindex);
	if (!link || fib__link_has_altnames(link, names, n))
		return fib__txn_end(router, link ? 0 : -ENODEV);
	const struct fib_link old = fib__link_read(link).link;
	advance_epoch(router);
	const int error = fib__link_set_altnames(router, link, names, n);
	if (!error)
		fib__link_notify(router, &old, link);
	return fib__change_end(router, error);
}

int fib_router_remove_link(struct fib_router *router, uint32_t ifindex)
{
	if (!router)
		return -EINVAL;
	if (ifindex == FIB_LOOPBACK)
		return -EOPNOTSUPP;
	fib__change_begin(router);
	struct link *link = link_find(router, ifindex);
	return fib__change_end(router, link ? fib__link_remove(router, link) : -ENODEV);
}

static int change_address(struct fib_router *router, const struct fib_ifaddr *given,
			  int (*apply)(struct fib_router *, struct link *, struct fib_ifaddr))
{
	struct fib_ifaddr info = *given;
	if (fib__address_normalise(&info))
		return -EINVAL;
	fib__change_begin(router);
	struct link *link = link_find(router, info.ifindex);
	return fib__change_end(router, link ? apply(router, link, info) : -ENODEV);
}

int fib_router_add_address(struct fib_router *router, const struct fib_ifaddr *address)
{
	return router && address ? change_address(router, address, router->intake->add_address)
				 : -EINVAL;
}

int fib_router_replace_address(struct fib_router *router, const struct fib_ifaddr *address)
{
	return router && address ? change_address(router, address, router->intake->replace_address)
				 : -EINVAL;
}

int fib_router_remove_address(struct fib_router *router, const struct fib_ifaddr *address)
{
	return router && address ? change_address(router, address, fib__address_remove) : -EINVAL;
}

static int put_object(struct fib_router *router, const struct fib_nexthop *given,
		      unsigned int flags)
{
	if (!router || !given || !given->id ||
	    (unsigned int)given->kind > FIB_NEXTHOP_UNSUPPORTED || !RESERVED_IS_ZERO(given))
		return -EINVAL;
	struct fib_nexthop spec = *given;
	fib__change_begin(router);
	const int error = router->intake->check_object(router, &spec);
	if (!error && !router->intake->suits_routes(router, &spec))
		flags |= OBJECT_UNSUITED;
	return fib__change_end(router, error ? error : fib__object_put(router, &spec, flags));
}

int fib_router_add_nexthop(struct fib_router *router, const struct fib_nexthop *nexthop)
{
	return put_object(router, nexthop, 0);
}

int fib_router_replace_nexthop(struct fib_router *router, const struct fib_nexthop *nexthop)
{
	return put_object(router, nexthop, OBJECT_MAY_REPLACE);
}

int fib_router_remove_nexthop(struct fib_router *router, uint32_t id)
{
	if (!router || !id)
		return -EINVAL;
	fib__change_begin(router);
	struct nexthop *object = object_find(router, id);
	if (object)
		fib__object_remove(router, object);
	return fib__change_end(router, object ? 0 : -ENOENT);
}

/* A lookup reads one bucket once, so this is no reason to start again. */
int fib_router_set_buckets(struct fib_router *router, uint32_t id, uint32_t first,
			   const uint32_t *members, size_t n)
{
	if (!router || (n && !members))
		return -EINVAL;
	begin_route_change(router);
	return fib__txn_end(router, fib__object_set_buckets(router, id, first, members, n));
}

static int change_rules(struct fib_router *router, const struct fib_policy *given,
			int (*apply)(struct fib_router *, struct fib_policy))
{
	if (!router || !given)
		return -EINVAL;
	struct fib_policy policy = *given;
	if (fib__policy_normalise(&policy))
		return -EINVAL;
	fib__change_begin(router);
	return fib__change_end(router, apply(router, policy));
}

int fib_router_add_policy(struct fib_router *router, const struct fib_policy *policy)
{
	return change_rules(router, policy, fib__rules_add);
}

int fib_router_remove_policy(struct fib_router *router, const struct fib_policy *policy)
{
	return change_rules(router, policy, fib__rules_remove);
}

/* After an error, too, @request is to be closed. */
static int admit(struct fib_router *router, const struct fib_rt *route,
		 struct route_request *request)
{
	int error = fib__request_open(router, route, request);
	if (!error)
		error = router->intake->check_route(router, request);
	return error ? error : fib__request_bind(router, request);
}

/* @old, unless NULL, describes the route that this one is to replace. */
static int add_route(struct fib_router *router, enum fib_verb verb, const struct fib_rt *route,
		     const struct fib_rt *old)
{
	struct route_request request;
	struct route_change change;
	int error = admit(router, route, &request);
	if (!error) {
		fib__change_open(&change, router, &request.prefix, router->intake->is_report);
		error = old ? fib__route_swap(&change, old, &request.attrs)
			    : fib__route_add(&change, verb, &request.attrs);
	}
	return fib__request_close(router, &request, error);
}

static int change_route(struct fib_router *router, enum fib_verb verb, const struct fib_rt *route)
{
	if (verb != FIB_VERB_DELETE)
		return (unsigned int)verb < FIB_VERB_DELETE ? add_route(router, verb, route, NULL)
							    : -EINVAL;
	const int error = router->intake->check_delete(router, route);
	return error ? error : fib__route_delete(router, route, router->intake->is_report);
}

int fib_router_route(struct fib_router *router, enum fib_verb verb, const struct fib_rt *route)
{
	if (!router || !route)
		return -EINVAL;
	begin_route_change(router);
	return fib__txn_end(router, change_route(router, verb, route));
}

int fib_router_swap_route(struct fib_router *router, const struct fib_rt *old,
			  const struct fib_rt *route)
{
	struct prefix_ref from, to;
	if (!router || !old || !route)
		return -EINVAL;
	int error = fib__route_read_prefix(old, &from);
	if (!error)
		error = fib__route_read_prefix(route, &to);
	if (error)
		return error;
	if (table_id_of(old) != table_id_of(route) || from.dst.family != to.dst.family ||
	    !prefix_equal(&from.dst, &to.dst) || !prefix_equal(&from.src, &to.src))
		return -EINVAL;
	begin_route_change(router);
	return fib__txn_end(router, add_route(router, FIB_VERB_REPLACE, route, old));
}

uint64_t fib_router_expire(struct fib_router *router, uint64_t now)
{
	struct route_attrs *first;
	if (!router)
		return 0;
	begin_route_change(router);
	while ((first = fib__attrs_first_to_expire(router)) && first->extras->expires <= now)
		fib__routes_uninstall(router, first);
	const uint64_t next = first ? first->extras->expires : 0;
	fib__txn_end(router, 0);
	return next;
}

/* The caller has locked the router, and this unlocks it. Return: how many changes failed. */
static ssize_t apply_each(struct fib_router *router, struct fib_rt_change *changes, size_t n,
			  int (*apply)(struct fib_router *, enum fib_verb, const struct fib_rt *))
{
	ssize_t failed = 0;
	for (struct fib_rt_change *change = changes; n--; change++) {
		change->result = apply(router, change->verb, &change->route);
		failed += change->result != 0;
		fib__txn_reclaim(router);
	}
	fib__txn_end(router, 0);
	return failed;
}

ssize_t fib_router_apply(struct fib_router *router, struct fib_rt_change *changes, size_t n)
{
	if (!router || (n && !changes))
		return -EINVAL;
	begin_route_change(router);
	return apply_each(router, changes, n, change_route);
}

static int load_route(struct fib_router *router, enum fib_verb verb, const struct fib_rt *route)
{
	struct route_request request;
	if ((unsigned int)verb > FIB_VERB_REPLACE)
		return -EINVAL;
	int error = admit(router, route, &request);
	if (!error)
		error = fib__load_add(router, verb, &request.prefix, &request.attrs);
	return fib__request_close(router, &request, error);
}

ssize_t fib_router_load(struct fib_router *router, struct fib_rt_change *changes, size_t n)
{
	if (!router || !router->intake->is_report || (n && !changes))
		return -EINVAL;
	return apply_each(router_lock(router), changes, n, load_route);
}

int fib_router_end_load(struct fib_router *router)
{
	if (!router)
		return -EINVAL;
	fib__change_begin(router);
	const int error = router->load.error;
	router->load.error = 0;
	return fib__change_end(router, error);
}
