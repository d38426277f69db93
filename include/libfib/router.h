/* SPDX-License-Identifier: MIT */
/*
 * A routing domain: links, addresses, next hops, tables of routes, and rules. Its lookup takes a
 * flow and returns the decision, as `ip route get` does. Routers share no state and no lock.
 *
 * Errors are negative errno values, those of Linux where it has the call, and a call that fails
 * changes nothing. Every call gives -EINVAL for a malformed argument. Those that add also give
 * -ENOMEM, -ENOSPC past a limit, and -EAGAIN while a stalled reader holds back too much memory.
 * Removals need no memory, unless they say so. Arguments are copied.
 *
 * Threads: every call but fib_router_destroy() is safe from any thread, with no set-up. Writers
 * take turns and never wait for readers. Lookups take no lock that a writer holds.
 */
#ifndef LIBFIB_ROUTER_H
#define LIBFIB_ROUTER_H

#include <libfib/fib.h>
#include <libfib/local.h>
#include <libfib/router_types.h>

#ifdef __cplusplus
extern "C" {
#endif

struct fib_router;

enum fib_router_flags {
	/*
	 * The router copies another's state, such as the kernel's. Addresses bring no routes,
	 * metrics are taken as given, and a path needs only a link that exists: neither its state,
	 * the gateway nor the preferred source is checked. What Linux deletes without a message is
	 * still deleted.
	 */
	FIB_ROUTER_MIRROR = 1,
	FIB_ROUTER_NO_SHORTCUT = 2, /* evaluate even the default rules, to measure their cost */
	FIB_ROUTER_HASH_PORTS = 4,  /* the router's own flow hash is FIB_HASH_L4 */
	/* Next-hop objects are not deleted when their link loses carrier, but dead until it is
	   back. */
	FIB_ROUTER_KEEP_NEXTHOPS = 8,
	/*
	 * The caller reads the @encap of decisions and paths. Without this flag a flow that takes
	 * an encapsulated path fails with -EOPNOTSUPP, and its route or object reads back as
	 * unsupported.
	 */
	FIB_ROUTER_ENCAP = 16,
};

/** Zero means the default in every field after @size. */
struct fib_router_opts {
	size_t size; /* sizeof(struct fib_router_opts), so that fields can be appended */
	uint32_t flags;
	enum fib_engine engine;
	enum fib_simd simd;
	enum fib_sources sources;
	size_t max_routes;	 /* over all tables; no limit by default */
	uint32_t max_exceptions; /* path MTU exceptions: 4,096 by default, and at most 2^20 */
	uint32_t hash_seed;	 /* of the router's own flow hash; random by default */
	const struct fib_allocator *allocator;
	const struct rcu_flavor_struct *rcu_flavor;
	/*
	 * Called with the user word of each next-hop object, other than a group, that was removed,
	 * replaced or destroyed, when no read section can still hold it. It runs inside a writing
	 * call on this router, so it must not make another.
	 */
	void (*release)(void *ctx, uint64_t user);
	void *release_ctx;
	/*
	 * Gives the user word of each new path that has none, such as those of a mirror. Routes
	 * with the same paths share them. Each word goes to @release in the end, even if the change
	 * fails. @nexthop_id is 0 for an inline path. It gets @release_ctx, and must not call the
	 * router.
	 */
	uint64_t (*attach)(void *ctx, const struct fib_path *path, uint32_t nexthop_id);
	/*
	 * Called for each change, also for those that follow from another, once lookups see it.
	 * @old is NULL for an addition, and @now for a removal. They run inside the writing call,
	 * and may look up and read back, but not change the router. A route that names an object
	 * comes without paths, and a group without @buckets.
	 */
	void (*route_changed)(void *ctx, const struct fib_rt *old, const struct fib_rt *now);
	void (*nexthop_changed)(void *ctx, const struct fib_nexthop *old,
				const struct fib_nexthop *now);
	void (*link_changed)(void *ctx, const struct fib_link *old, const struct fib_link *now);
	void *changed_ctx;
	/*
	 * Called before a lookup can give @index, when its MTUs change, and with NULL once no read
	 * section can still hold it. Then the index may be used again. It gets @changed_ctx, runs
	 * inside a writing call, and must not call the router.
	 */
	void (*adjacency_changed)(void *ctx, uint32_t index, const struct fib_adjacency *now);
	/* Indexes stay below this, and a change that needs more gives -ENOSPC. None by default. */
	size_t adjacency_limit;
};

/**
 * Make a router like a new network namespace: it has the default rules and "lo", which is down.
 * @opts may be NULL. Return: as fib_create().
 */
FIB_API int fib_router_create(struct fib_router **out, const struct fib_router_opts *opts);

/**
 * Free a router. NULL is ignored.
 * Threads: no other call may be using @router. With @release or @adjacency_changed it waits
 * for readers, and so must be outside any read section.
 */
FIB_API void fib_router_destroy(struct fib_router *router);

/* Lookups. For speed they do not check their pointers. */

/**
 * Forward a burst of @n packets. @src and @burst may be NULL, and @out overlaps no other argument.
 * Each result is the index of an adjacency, from FIB_FIRST_ADJACENCY up, or else the type of the
 * packet's route: FIB_TYPE_LOCAL, say, or FIB_TYPE_NONE without one. It is what fib_router_lookup()
 * and fib_router_follow_leaks() would decide. An index keeps its meaning within a read section.
 */
FIB_API void fib_router_forward4(const struct fib_router *router, const struct in_addr *dst,
				 const struct in_addr *src, const struct fib_burst *burst,
				 uint32_t *out, size_t n);
FIB_API void fib_router_forward6(const struct fib_router *router, const struct in6_addr *dst,
				 const struct in6_addr *src, const struct fib_burst *burst,
				 uint32_t *out, size_t n);

/** Decide one flow. Return: @out->error. */
FIB_API int fib_router_lookup(const struct fib_router *router, const struct fib_flow *flow,
			      struct fib_decision *out);

/** Decide @n flows, of either family or both. */
FIB_API void fib_router_lookup_batch(const struct fib_router *router, const struct fib_flow *flows,
				     struct fib_decision *out, size_t n);

/**
 * While @decision, which is that of @flow, has FIB_DECISION_TO_VRF, send @flow to that VRF
 * and decide it again. Both are changed. Return: the error, which is -ELOOP after eight such steps.
 */
FIB_API int fib_router_follow_leaks(const struct fib_router *router, struct fib_flow *flow,
				    struct fib_decision *decision);

/**
 * The reverse-path check (RFC 3704) of a flow that came in by @flow->iif, in that link's VRF.
 * @forward is the flow's decision, whose link rules see as "iif"; with NULL they see "lo".
 * Return: 0, -EXDEV if the path back fails the check, -EINVAL if the source is a local or broadcast
 * address, -ENODEV if there is no such input link or VRF, or -EAFNOSUPPORT.
 */
FIB_API int fib_router_check_source(const struct fib_router *router, const struct fib_flow *flow,
				    const struct fib_decision *forward, enum fib_rpf mode);

/** Check @n flows. @forward is NULL or has @n decisions. */
FIB_API void fib_router_check_source_batch(const struct fib_router *router,
					   const struct fib_flow *flows,
					   const struct fib_decision *forward, enum fib_rpf mode,
					   int *out, size_t n);

/** The index of the VRF that a link is, or is a member of; 0 if none. */
FIB_API uint32_t fib_router_vrf_of(const struct fib_router *router, uint32_t ifindex);

/** A read section, as fib_read_lock(). No user word or encapsulation of a decision goes in it. */
FIB_API void fib_router_read_lock(const struct fib_router *router);
FIB_API void fib_router_read_unlock(const struct fib_router *router);

/** The addresses of all VRFs, for fib_locals_lookup4() and its kin. It lasts as long as @router. */
FIB_API const struct fib_locals *fib_router_locals(const struct fib_router *router);

enum fib_hash_fields {
	FIB_HASH_L3, /* the addresses and, for IPv6, the flow label and protocol */
	FIB_HASH_L4, /* the addresses, protocol and ports */
};

/** A hash for @flow->hash. Live paths own consecutive ranges of it, in proportion to weight. */
FIB_API uint32_t fib_hash_flow(const struct fib_flow *flow, enum fib_hash_fields fields,
			       uint32_t seed);

/*
 * Links and addresses. When a link goes down or away, lookups avoid it at once. The call then
 * deletes what Linux would: next-hop objects (on loss of carrier too), routes with no path left,
 * and IPv6 addresses.
 */

/**
 * Add a link, or change the one that has its index. That keeps its configuration, but a new MTU
 * resets the one for IPv6. Return: 0, or -EEXIST if the name is taken.
 */
FIB_API int fib_router_set_link(struct fib_router *router, const struct fib_link *link);

/**
 * The same, with its configuration. A router's first VRF adds the rule "l3mdev" at priority 1000,
 * except in a mirror. A link that changes VRF loses what it would by going down and up, and the
 * routes of its addresses move to the new table.
 * Return: also -ENODEV if @config->vrf is no VRF, -EINVAL for a VRF in a VRF, or -EOPNOTSUPP for a
 * change of @config->vrf_table or for the loopback in a VRF.
 */
FIB_API int fib_router_configure_link(struct fib_router *router, const struct fib_link *link,
				      const struct fib_link_config *config);

/**
 * Set all the alternative names of a link, which rules and fib_router_get_link() go by too. Those
 * too long for FIB_NAME_SIZE are left out. Return: 0, -ENODEV, or -EEXIST if a name is taken.
 */
FIB_API int fib_router_set_altnames(struct fib_router *router, uint32_t ifindex,
				    const char *const *names, size_t n);

/**
 * Remove a link. The members of a VRF leave it first, which needs memory if their addresses bring
 * routes. Return: 0, -ENODEV, or -EOPNOTSUPP for the loopback.
 */
FIB_API int fib_router_remove_link(struct fib_router *router, uint32_t ifindex);

/**
 * Add an address and its local, broadcast and connected routes. A mirror updates one that it has
 * with other settings. Return: 0, -EEXIST, -ENODEV, or -EACCES on a link without IPv6.
 */
FIB_API int fib_router_add_address(struct fib_router *router, const struct fib_ifaddr *address);

/**
 * Add an address, or give the one that has its identity its metric, user word and flags. As in
 * Linux, an IPv4 address keeps what it had of FIB_IFADDR_NO_PREFIX_ROUTE.
 */
FIB_API int fib_router_replace_address(struct fib_router *router, const struct fib_ifaddr *address);

/**
 * Remove an address and its routes. IPv4 routes that prefer it as source go too, as do all IPv4
 * routes of a link that has lost its last IPv4 address. Promoting a secondary address needs memory.
 * Return: 0, -EADDRNOTAVAIL or -ENODEV.
 */
FIB_API int fib_router_remove_address(struct fib_router *router, const struct fib_ifaddr *address);

/* Next-hop objects. Lookups follow a change in a time that does not depend on their routes. */

/** Return: 0, -EEXIST, -ENODEV, -ENETDOWN, or a gateway's error as for a route. */
FIB_API int fib_router_add_nexthop(struct fib_router *router, const struct fib_nexthop *nexthop);

/**
 * Add an object, or change the one that has its id. A group stays a group, and the reverse. Except
 * in a mirror, it keeps its number of buckets too.
 */
FIB_API int fib_router_replace_nexthop(struct fib_router *router,
				       const struct fib_nexthop *nexthop);

/** Remove an object, its routes, and the groups that it leaves empty. Return: 0 or -ENOENT. */
FIB_API int fib_router_remove_nexthop(struct fib_router *router, uint32_t id);

/**
 * Give @n buckets of a resilient group, from @first on, to the members whose ids are in @members.
 * Return: 0, -ENOENT, or -EINVAL for a bucket or a member that the group lacks.
 */
FIB_API int fib_router_set_buckets(struct fib_router *router, uint32_t id, uint32_t first,
				   const uint32_t *members, size_t n);

/* Routes. */

/** The verbs of `ip route`. IPv6 routes with gateways that share an identity join into one. */
enum fib_verb {
	FIB_VERB_ADD,	  /* -EEXIST if a route has the identity */
	FIB_VERB_APPEND,  /* last of its identity; -EEXIST for an exact duplicate */
	FIB_VERB_PREPEND, /* IPv4: first of its identity; IPv6: as append */
	FIB_VERB_REPLACE, /* in place of the first of its identity, or as add */
	FIB_VERB_CHANGE,  /* as replace, but -ENOENT if there is none */
	/*
	 * The first route of the prefix that agrees with every field that is not zero, or -ESRCH.
	 * Naming gateways takes only those paths out of an IPv6 route, which must have each. If
	 * others remain, that is a change, which can give -ENOMEM.
	 */
	FIB_VERB_DELETE,
};

/**
 * Add, change or delete a route.
 * Return: 0, the verb's errors, -ENODEV, -ENETDOWN, or for a gateway that is not on a link
 * -ENETUNREACH (IPv4) or -EHOSTUNREACH (IPv6).
 */
FIB_API int fib_router_route(struct fib_router *router, enum fib_verb verb,
			     const struct fib_rt *route);

/**
 * Delete @old, if it is there, and replace with @route, so that no lookup falls between the two.
 * Both have the same table, destination and source.
 */
FIB_API int fib_router_swap_route(struct fib_router *router, const struct fib_rt *old,
				  const struct fib_rt *route);

struct fib_rt_change {
	struct fib_rt route;
	enum fib_verb verb;
	int result; /* out: what fib_router_route() would return */
};

/**
 * Make @n changes in order, each succeeding or failing by itself. It takes one turn at the router.
 * Return: how many failed, or -EINVAL.
 */
FIB_API ssize_t fib_router_apply(struct fib_router *router, struct fib_rt_change *changes,
				 size_t n);

/**
 * The fast way to fill a mirror's empty tables, in any number of calls. It is as fib_router_apply()
 * for verbs up to FIB_VERB_REPLACE, but holds new routes back from lookups and listings until
 * fib_router_end_load() or any other change. A table's routes should come together, and a prefix's
 * must: if a prefix comes again after others, its route may count as a replacement.
 * Return: how many failed, or -EINVAL, also if @router is no mirror.
 */
FIB_API ssize_t fib_router_load(struct fib_router *router, struct fib_rt_change *changes, size_t n);

/** Return: 0, or why some routes that were held back could not be added after all. */
FIB_API int fib_router_end_load(struct fib_router *router);

/**
 * Delete the routes whose @expires is not after @now. The clock and its unit are the caller's.
 * Return: when the next route expires, or 0 if none does.
 */
FIB_API uint64_t fib_router_expire(struct fib_router *router, uint64_t now);

/* Rules. They run by ascending priority, then oldest first. */

/** Return: 0, or -EEXIST for an exact duplicate. */
FIB_API int fib_router_add_policy(struct fib_router *router, const struct fib_policy *policy);

/** Remove the first rule that agrees with every field that is given. Return: 0 or -ENOENT. */
FIB_API int fib_router_remove_policy(struct fib_router *router, const struct fib_policy *policy);

/*
 * Resynchronising: mark, add again all that should stay, and sweep. Stale things stay in use until
 * the sweep. Adding one again makes it fresh and is no -EEXIST; routes and rules end in the order
 * in which they were added again.
 */

enum fib_kinds {
	FIB_KIND_LINKS = 1,
	FIB_KIND_ADDRESSES = 2,
	FIB_KIND_NEXTHOPS = 4,
	FIB_KIND_ROUTES = 8, /* of any protocol but the kernel's */
	FIB_KIND_POLICIES = 16,
	FIB_KIND_KERNEL_ROUTES = 32, /* of protocol 2, but not those that addresses brought */
	FIB_KIND_ALL = 63,
};

FIB_API void fib_router_mark_stale(struct fib_router *router, unsigned int kinds);

/**
 * Remove what is still stale among @kinds. In a mirror that sweeps routes in the same call, a stale
 * address takes no route along. Return: how many things were stale.
 */
FIB_API size_t fib_router_sweep(struct fib_router *router, unsigned int kinds);

/*
 * Path MTU exceptions, for a host's own traffic. They live in a bounded table that lookups neither
 * read nor write. @now is in seconds, on any clock of the caller's that does not go back.
 */

/**
 * Note a report that the path of @flow carries at most @mtu bytes. It holds for 600 seconds.
 * Return: 0, also for a report that is ignored; -ENOMEM; or the flow's error.
 */
FIB_API int fib_router_learn_mtu(struct fib_router *router, const struct fib_flow *flow,
				 uint32_t mtu, uint64_t now);

/** As fib_router_lookup(), with @out->mtu lowered to that of an exception. It takes no lock. */
FIB_API int fib_router_lookup_mtu(const struct fib_router *router, const struct fib_flow *flow,
				  uint64_t now, struct fib_decision *out);

/** Drop every exception. */
FIB_API void fib_router_forget_mtus(struct fib_router *router);

/*
 * Reading back. These calls hold up writers, though never lookups. A callback may read the router
 * but not change it, and its argument lasts until it returns. A nonzero result ends the listing and
 * becomes its result. A @family, @table, @ifindex or @id of 0 lists all.
 */

typedef int fib_link_fn(void *ctx, const struct fib_link *link);
typedef int fib_ifaddr_fn(void *ctx, const struct fib_ifaddr *address);
typedef int fib_nexthop_fn(void *ctx, const struct fib_nexthop *nexthop);
typedef int fib_rt_fn(void *ctx, const struct fib_rt *route);
typedef int fib_policy_fn(void *ctx, const struct fib_policy *policy);
typedef int fib_name_fn(void *ctx, const char *name);
typedef int fib_step_fn(void *ctx, const struct fib_step *step);

/** Fill @link, found by its index or, if that is 0, by its name. Return: 0 or -ENODEV. */
FIB_API int fib_router_get_link(const struct fib_router *router, struct fib_link *link);

/** Return: 0 or -ENODEV. */
FIB_API int fib_router_get_link_config(const struct fib_router *router, uint32_t ifindex,
				       struct fib_link_config *config);

/** The alternative names of one link. It can give -ENODEV. */
FIB_API int fib_router_each_altname(const struct fib_router *router, uint32_t ifindex,
				    fib_name_fn *visit, void *ctx);

/** A link that has @address, in the VRF whose index is @vrf or for 0 in none; 0 if there is none.
 */
FIB_API uint32_t fib_router_find_address(const struct fib_router *router, uint32_t vrf,
					 const struct fib_prefix *address);

/** By ascending index or id. These two can give -ENOMEM. */
FIB_API int fib_router_each_link(const struct fib_router *router, fib_link_fn *visit, void *ctx);
FIB_API int fib_router_each_nexthop(const struct fib_router *router, uint32_t id,
				    fib_nexthop_fn *visit, void *ctx);

/** By link, then oldest first; a promotion makes its subnet new. It can give -ENOMEM. */
FIB_API int fib_router_each_address(const struct fib_router *router, uint32_t ifindex,
				    fib_ifaddr_fn *visit, void *ctx);

/**
 * By family, table, and prefix as fib_list() orders them; within a prefix, in Linux's order. It can
 * give -ENOMEM.
 */
FIB_API int fib_router_each_route(const struct fib_router *router, int family, uint32_t table,
				  fib_rt_fn *visit, void *ctx);

/** The routes that have the table, destination and source of @key, in the same order. */
FIB_API int fib_router_each_route_of(const struct fib_router *router, const struct fib_rt *key,
				     fib_rt_fn *visit, void *ctx);

/** In the order in which they run, IPv4 first. */
FIB_API int fib_router_each_policy(const struct fib_router *router, int family,
				   fib_policy_fn *visit, void *ctx);

/**
 * Visit the route that decides @flow, as `ip route get fibmatch` prints it.
 * Return: the flow's error, -ENOMEM, or what @visit returned.
 */
FIB_API int fib_router_match(const struct fib_router *router, const struct fib_flow *flow,
			     fib_rt_fn *visit, void *ctx);

/**
 * Visit the steps of the lookup of @flow: each rule up to the one that decides, and after a rule
 * that looks a table up, the table and then its routes that cover the destination, the
 * longest first.
 * Return: what @visit returned, -ENOMEM, or else the flow's error.
 */
FIB_API int fib_router_explain(const struct fib_router *router, const struct fib_flow *flow,
			       fib_step_fn *visit, void *ctx);

struct fib_router_stats {
	size_t size; /* in: sizeof(struct fib_router_stats), so that fields can be appended */
	uint64_t links, addresses, nexthops, tables, routes, policies, exceptions;
	uint64_t bytes; /* taken from the allocator, by the tables too */
	uint64_t flags; /* those that the router was made with */
	/* Routes and rules that fail with -EOPNOTSUPP, and objects and inline paths that do. */
	uint64_t unsupported;
};

/** Fill as much as @stats->size has room for, and zero any more. Return: 0 or -EINVAL. */
FIB_API int fib_router_read_stats(const struct fib_router *router, struct fib_router_stats *stats);

/** The statistics' @unsupported alone, in constant time. */
FIB_API size_t fib_router_count_unsupported(const struct fib_router *router);

/** As fib_reclaim() and fib_barrier(), for the router and all its tables. */
FIB_API size_t fib_router_reclaim(struct fib_router *router);
FIB_API int fib_router_barrier(struct fib_router *router);

#ifdef __cplusplus
}
#endif

#endif
