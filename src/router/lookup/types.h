/* SPDX-License-Identifier: MIT */
/*
 * The objects that lookups pass through.
 *
 *   rules -> table -> value -> attributes -> next hop -> path -> adjacency -> link
 *
 * A route is an entry of a table. Its value numbers its attributes, which are all of it but the
 * prefix. Routes that agree share them, so values stay small and the index narrow. Attributes share
 * next hops in turn, so that a change to one reaches all its routes at once.
 *
 * The writer also needs the way back, to find the routes that go with a link or a next hop:
 *
 *   link -> adjacencies -> next hop -> attributes -> prefixes
 */
#ifndef FIB_ROUTER_LOOKUP_TYPES_H
#define FIB_ROUTER_LOOKUP_TYPES_H

#include "router/txn.h"

/* Beside enum fib_path_flags. */
enum private_path_flags {
	PATH_DOWN = 1 << 16,		 /* dead by more than loss of carrier */
	PATH_HAS_ROUTE_MTU = 1 << 17,	 /* its MTU is that of the IPv6 route that it joined as */
	PATH_IGNORES_DORMANCY = 1 << 18, /* it was added while its link was dormant */
	/* Those that tell one path from another, rather than give its state. */
	PATH_PUBLIC_OPTIONS = FIB_PATH_ONLINK | FIB_PATH_OWN_GATEWAY | FIB_PATH_MTU_UNLOCKED,
	PATH_OPTIONS = PATH_PUBLIC_OPTIONS | PATH_HAS_ROUTE_MTU | PATH_IGNORES_DORMANCY,
	PATH_PUBLIC = PATH_PUBLIC_OPTIONS | FIB_PATH_DEAD | FIB_PATH_LINKDOWN,
};

/* The paths of IPv4 multipath routes follow the link's addresses, so they are listed apart. */
enum adjacency_list { ADJACENCIES_PLAIN, ADJACENCIES_MULTIPATH, ADJACENCY_LISTS };

/* Rules hold names, which outlast the links that bear them. */
struct link_name {
	struct set_node node;
	uint32_t id; /* not 0 */
	uint32_t refs;
	uint32_t rule_refs; /* shared */
	struct link *link;  /* shared */
	char text[FIB_NAME_SIZE];
	struct cds_list_head rules[2]; /* those that have it for their "iif", in order */
};

struct altnames {
	size_t count;
	struct link_name *at[];
};

struct link {
	struct set_node node; /* the index */
	uint32_t flags;	      /* shared */
	struct link *vrf;     /* shared: the VRF that it is, or is a member of */
	const struct link_rules
		*rules[2];		/* shared; NULL for those of its VRF, or the usual ones */
	struct router_table *tables[2]; /* of a VRF */
	struct link_name *name;		/* shared */
	struct altnames *altnames;	/* shared; NULL for none */
	uint32_t group;			/* shared */
	uint32_t mtu, mtu6, address_count;
	struct cds_list_head members; /* of a VRF; in a member, its place among them */
	struct cds_list_head adjacencies[ADJACENCY_LISTS];
	struct cds_list_head addresses; /* oldest first */
	struct treap by_address[2], by_subnet, brought_routes[2];
	bool has_ipv4;	     /* shared: it has an address */
	bool has_down_paths; /* an IPv4 address may have some to revive */
	bool stale;
};

/* The kinds of flow that can get different MTUs from one path. */
enum mtu_use { MTU_IPV4, MTU_IPV6, MTU_IPV6_FORWARDED, MTU_USES };

/* A gateway on a link. The next hop that made it owns it, and groups borrow it. */
struct adjacency {
	/* Prefilled. A lookup adds the route's type, table and source, and the MTU. */
	struct fib_decision decision;
	uint32_t mtu[MTU_USES]; /* shared */
	uint32_t state;		/* shared */
	in_addr_t own_address;	/* shared: in an IPv4 multipath route, what this host sends from */
	uint32_t serial;	/* what path MTU exceptions know it by */
	struct fib_path spec;
	struct link *link;
	struct nexthop *owner;
	struct cds_list_head on_link;
	struct cds_list_head paths;
	struct fib_router *router;
	struct deferred release;
	bool has_exceptions, has_mtus;
	bool is_released; /* the release hook is due for it */
	bool is_attached; /* its user word is the attach hook's */
	bool is_leaving;  /* its link is changing VRF, so new routes are to take no notice of it */
	uint64_t encap_data[];
};

struct nexthop_path {
	struct adjacency *adjacency; /* shared; NULL once taken out */
	uint32_t bound; /* shared: it owns the 31-bit hashes below this that no earlier path owns */
	uint32_t weight;
	struct nexthop *nexthop;
	struct cds_list_head in_adjacency;
};

struct path_set {
	uint32_t count;
	uint32_t bucket_count; /* not 0: a struct bucket_table follows the paths */
	struct nexthop_path at[];
};

struct bucket_table {
	uint32_t idle_timer, unbalanced_timer;
	uint16_t owners[]; /* shared: positions among the paths */
};

/* What a burst's lookup gives on the way to an adjacency's index or a type. */
enum private_result {
	RESULT_MISS = 1 << 30,
	RESULT_BY_ATTRS,   /* the route or its path is no plain one */
	RESULT_UNRESOLVED, /* only full resolution can tell */
};

#define NO_LINK UINT32_MAX

/* Equal ranges of the hash. The result for each follows in memory. */
struct choices {
	uint32_t links[4]; /* shared: of the first paths, dead ones too, or NO_LINK */
	uint32_t count;
};

struct single_choice {
	struct choices choices;
	uint32_t result; /* shared */
};

extern const struct single_choice fib__by_attrs;

/* An object, a group, or the inline paths of routes, which are shared by content. */
struct nexthop {
	const struct choices *choices; /* shared */
	struct single_choice single;
	struct choices *owned_choices; /* @choices, if they are an object of their own */
	struct adjacency *only;	       /* shared: the one live adjacency, if there is exactly one */
	struct path_set *paths;	       /* shared */
	struct set_node node;
	uint32_t id; /* 0 for inline paths */
	size_t refs;
	struct cds_list_head users; /* the attributes that have it */
	struct cds_list_head in_orphans;
	uint32_t ipv6_users, host_users; /* those that restrict a replacement */
	enum fib_nexthop_kind kind;
	uint8_t family, protocol;
	uint16_t position; /* among the paths of the group whose buckets were last set */
	bool to_host;	   /* of local routes, which the state of the link does not concern */
	bool is_shared;	   /* in the router's set of inline next hops */
	bool is_orphan;	   /* its routes are to be removed */
	bool stale;
};

/* What lookups need to know of a route's prefix without reading the route store. */
enum span { SPAN_OTHER, SPAN_DEFAULT, SPAN_HOST, SPAN_SCOPED };

/* See route/prefix_bag.h. */
struct prefix_bag {
	uint8_t *slots;
	uint32_t capacity, count;
	uint8_t key_size;
};

/* What few routes have. It follows its attributes in memory, and the metrics follow it. */
struct route_extras {
	uint64_t expires;
	const void *metrics;
	uint16_t metrics_size;
	struct treap_node by_expiry;
};

struct route_attrs {
	struct nexthop *nexthop; /* NULL if the route needs none */
	uint32_t table;
	uint32_t mtu; /* shared */
	uint8_t type, tos, span;
	uint8_t source_family; /* shared: 0 once the address has gone */
	bool has_peer; /* shared: an IPv6 route of it has been followed by one of equal metric */
	uint8_t family, scope, protocol;
	union fib_address source;
	bool mtu_is_unlocked;
	int32_t error;
	uint32_t metric;
	uint32_t age; /* orders the IPv6 routes of one metric */
	int8_t preference;
	bool has_src;	 /* the route has a source prefix */
	bool of_address; /* an address brought it */
	bool stale;
	uint32_t value;
	struct set_node node;
	size_t refs;
	struct prefix_bag prefixes;    /* of its routes */
	struct cds_list_head in_users; /* of its next hop, or in the router's IPv6 rejects */
	struct treap_node by_source;
	struct route_extras *extras; /* NULL for none */
	struct fib_router *router;
	struct deferred release;
};

/* Number n is at place n + 1, so that FIB_MISS is at 0. */
struct number_slots {
	size_t capacity;
	struct number_slot {
		void *object; /* shared; NULL if it is free */
		union {
			/* Shared. Of a route's attributes: those of its next hop, if it is plain.
			 */
			const struct choices *const *choices;
			size_t next_free;
		};
	} at[];
};

/* What each change writes is a cache line from what lookups read, here and in the next object. */
struct router_table {
	struct fib_table *routes; /* shared; NULL until the first route */
	size_t source_routes;	  /* shared */
	struct set_node node;	  /* the id */
	uint8_t family;
	char gap[CACHE_LINE - sizeof(size_t)];
	uint32_t version; /* shared: advances after each change to its routes */
	size_t refs;	  /* routes, rules, and calls under way */
	struct watched_store watched;
	struct cds_list_head in_router;
	struct fib_router *router;
	struct deferred release;
	size_t bytes_at_close;
};

/* An MTU of 0 is unknown. */
ALWAYS_INLINE uint32_t lower_mtu(uint32_t a, uint32_t b)
{
	return a && b ? MIN(a, b) : a | b;
}

ALWAYS_INLINE bool is_reject(unsigned int type)
{
	return type >= FIB_TYPE_BLACKHOLE && type <= FIB_TYPE_THROW;
}

/* Whether any live path of such a route is the answer for any flow that has no output link. */
ALWAYS_INLINE bool attrs_are_plain(const struct route_attrs *attrs)
{
	return attrs->type == FIB_TYPE_UNICAST && !attrs->tos && !FOLLOW(attrs->has_peer) &&
	       attrs->table != FIB_RT_LOCAL;
}

ALWAYS_INLINE struct link *link_find(const struct fib_router *router, uint32_t ifindex)
{
	struct set_node *node = fib__set_find(&router->links, ifindex, NULL, NULL);
	return node ? CONTAINER_OF(node, struct link, node) : NULL;
}

static inline struct router_table *table_find(const struct fib_router *router, int family,
					      uint32_t id)
{
	struct set_node *node = fib__set_find(&router->tables[family == AF_INET6], id, NULL, NULL);
	return node ? CONTAINER_OF(node, struct router_table, node) : NULL;
}

static inline struct nexthop *object_find(const struct fib_router *router, uint32_t id)
{
	struct set_node *node = fib__set_find(&router->objects, id, NULL, NULL);
	return node ? CONTAINER_OF(node, struct nexthop, node) : NULL;
}

ALWAYS_INLINE bool link_is_vrf(const struct link *link)
{
	return link->tables[0] != NULL;
}

/* The table of @vrf, or @otherwise if that is NULL. */
static inline uint32_t vrf_table_or(const struct link *vrf, uint32_t otherwise)
{
	return vrf ? vrf->tables[0]->node.key : otherwise;
}

ALWAYS_INLINE struct bucket_table *buckets_of(const struct path_set *paths)
{
	return (struct bucket_table *)&paths->at[paths->count];
}

ALWAYS_INLINE struct number_slot *number_slot(const struct number_slots *slots, uint32_t number)
{
	return (struct number_slot *)slots->at + 1 + (int32_t)number;
}

/* Read the slots after the number, so that they are new enough to hold it. */
ALWAYS_INLINE void *numbered(const struct number_slots *slots, uint32_t number)
{
	return FOLLOW(number_slot(slots, number)->object);
}

ALWAYS_INLINE struct route_attrs *attrs_at(const struct fib_router *router, uint32_t value)
{
	return numbered(FOLLOW(router->values.slots), value);
}

ALWAYS_INLINE bool is_adjacency(uint32_t result)
{
	return result - FIB_FIRST_ADJACENCY < RESULT_MISS - FIB_FIRST_ADJACENCY;
}

ALWAYS_INLINE const struct adjacency *adjacency_at(const struct fib_router *router, uint32_t index)
{
	return numbered(FOLLOW(router->adjacencies.slots), index - FIB_FIRST_ADJACENCY);
}

#endif
