/* SPDX-License-Identifier: MIT */
/* The set of attributes, by content and by value. */
#include "router/route/attrs.h"

#include "base/hash.h"
#include "router/lookup/multipath.h"
#include "router/nexthop/nexthop.h"
#include "router/registry/addresses.h"
#include "router/registry/numbering.h"
#include "router/route/prefix_bag.h"

_Static_assert(sizeof(struct route_attrs) <= 192, "more would take the next size of object");

static size_t attrs_size(const struct route_attrs *attrs)
{
	return sizeof(*attrs) +
	       (attrs->extras ? sizeof(*attrs->extras) + attrs->extras->metrics_size : 0);
}

static void release_attrs(struct deferred *deferred)
{
	struct route_attrs *attrs = CONTAINER_OF(deferred, struct route_attrs, release);
	struct fib_router *router = attrs->router;
	fib__number_give_back(&router->values, attrs->value);
	free_object(router, attrs, attrs_size(attrs));
}

struct route_attrs *fib__attrs_next(const struct fib_router *router, size_t *position)
{
	struct route_attrs *attrs;
	while ((attrs = fib__number_next(&router->values, position)) && !attrs->refs)
		continue;
	return attrs;
}

/* Bursts go from the value of a plain route with no MTU straight to its next hop's choices. */
static void lead_to_choices(struct fib_router *router, const struct route_attrs *attrs)
{
	static const struct choices *const by_attrs = &fib__by_attrs.choices;
	PUBLISH(number_slot(router->values.slots, attrs->value)->choices,
		attrs_are_plain(attrs) && !attrs->mtu ? &attrs->nexthop->choices : &by_attrs);
}

void fib__attrs_note_peer(struct fib_router *router, struct route_attrs *attrs)
{
	PUBLISH(attrs->has_peer, true);
	lead_to_choices(router, attrs);
}

static bool extras_agree(const struct route_extras *a, const struct route_extras *b)
{
	return a->expires == b->expires &&
	       bytes_equal(a->metrics, a->metrics_size, b->metrics, b->metrics_size);
}

bool fib__attrs_agree(const struct route_attrs *a, const struct route_attrs *b)
{
	return a->nexthop == b->nexthop && a->table == b->table && a->family == b->family &&
	       a->type == b->type && a->tos == b->tos && a->scope == b->scope &&
	       a->protocol == b->protocol && a->metric == b->metric && a->mtu == b->mtu &&
	       a->mtu_is_unlocked == b->mtu_is_unlocked &&
	       extras_agree(extras_of(a), extras_of(b)) && a->preference == b->preference &&
	       a->source_family == b->source_family &&
	       (!a->source_family ||
		memcmp(&a->source.v6, &b->source.v6, sizeof(a->source.v6)) == 0);
}

static bool is_like(const struct set_node *node, const void *wanted)
{
	const struct route_attrs *attrs = CONTAINER_OF(node, const struct route_attrs, node);
	const struct route_attrs *model = wanted;
	return fib__attrs_agree(attrs, model) && attrs->span == model->span &&
	       attrs->age == model->age && attrs->of_address == model->of_address &&
	       attrs->has_src == model->has_src && attrs->stale == model->stale;
}

uint32_t fib__attrs_hash(const struct fib_router *router, const struct route_attrs *attrs)
{
	const uint32_t small = (uint32_t)attrs->type << 24 | (uint32_t)attrs->tos << 16 |
			       (uint32_t)attrs->protocol << 8 | attrs->scope;
	uint64_t hash = hash_word(router->seed, (uintptr_t)attrs->nexthop);
	hash = hash_word(hash, (uint64_t)attrs->table << 32 | attrs->metric);
	hash = hash_word(hash, (uint64_t)attrs->mtu << 32 | small);
	if (attrs->source_family)
		hash = hash_bytes(hash, &attrs->source, sizeof(attrs->source));
	if (attrs->extras)
		hash = hash_bytes(hash_word(hash, attrs->extras->expires), attrs->extras->metrics,
				  attrs->extras->metrics_size & ~3U);
	return hash_finish(hash);
}

bool fib__attrs_can_join(const struct route_attrs *attrs)
{
	const struct nexthop *nexthop = attrs->nexthop;
	if (attrs->family != AF_INET6 || !nexthop || nexthop->id || attrs->protocol == PROTOCOL_RA)
		return false;
	const struct fib_path *first = fib__nexthop_first(nexthop);
	return first && first->gateway.family;
}

/* See fib__attrs_with_source(). An object can move, so its link does not count. */
static uint64_t place_of_source(const struct route_attrs *attrs)
{
	if (attrs->family == AF_INET)
		return (uint64_t)attrs->table << 32;
	if (!attrs->nexthop)
		return (uint64_t)FIB_RT_MAIN << 32 | FIB_LOOPBACK;
	const struct adjacency *first = fib__first_adjacency(attrs->nexthop->paths, 0, 0);
	const struct link *link = first ? first->link : NULL;
	return (uint64_t)vrf_table_or(link ? link->vrf : NULL, FIB_RT_MAIN) << 32 |
	       (link && !attrs->nexthop->id ? link->node.key : 0);
}

struct route_attrs *fib__attrs_with_source(const struct fib_router *router,
					   const struct fib_prefix *source, uint32_t domain,
					   uint32_t ifindex)
{
	const uint64_t first = (uint64_t)domain << 32 | ifindex;
	const uint64_t last = !domain ? UINT64_MAX : first | (ifindex ? 0 : UINT32_MAX);
	struct treap_node *node =
		fib__treap_within(&router->by_source[source->family == AF_INET6],
				  address_key(source, first), address_key(source, last));
	return node ? CONTAINER_OF(node, struct route_attrs, by_source) : NULL;
}

struct route_attrs *fib__attrs_first_to_expire(const struct fib_router *router)
{
	struct treap_node *node = fib__treap_from(&router->by_expiry, (struct treap_key){0});
	return node ? (struct route_attrs *)CONTAINER_OF(node, struct route_extras, by_expiry) - 1
		    : NULL;
}

void fib__attrs_forget_source(struct fib_router *router, struct route_attrs *attrs)
{
	fib__treap_remove(&router->by_source[attrs->family == AF_INET6], &attrs->by_source);
	PUBLISH(attrs->source_family, 0);
}

static void count_in_nexthop(const struct route_attrs *attrs, bool in)
{
	const uint32_t step = in ? 1 : UINT32_MAX;
	if (attrs->family == AF_INET6)
		attrs->nexthop->ipv6_users += step;
	else if (attrs->scope == FIB_RT_HOST)
		attrs->nexthop->host_users += step;
}

/* List new attributes with all that they cannot outlive. */
static void add_dependencies(struct fib_router *router, struct route_attrs *attrs)
{
	CDS_INIT_LIST_HEAD(&attrs->in_users);
	if (attrs->nexthop) {
		attrs->nexthop->refs++;
		cds_list_add_tail(&attrs->in_users, &attrs->nexthop->users);
		count_in_nexthop(attrs, true);
	} else if (attrs->family == AF_INET6 && is_reject(attrs->type)) {
		cds_list_add_tail(&attrs->in_users, &router->ipv6_rejects);
	}
	if (extras_of(attrs)->expires)
		fib__treap_insert(&router->by_expiry, &attrs->extras->by_expiry,
				  (struct treap_key){.high = attrs->extras->expires});
	if (attrs->source_family) {
		const struct fib_prefix source = address_from(attrs->family, &attrs->source);
		fib__treap_insert(&router->by_source[attrs->family == AF_INET6], &attrs->by_source,
				  address_key(&source, place_of_source(attrs)));
	}
}

static struct route_extras *copy_extras(void *room, const struct route_extras *model)
{
	struct route_extras *extras = room;
	*extras = *model;
	extras->metrics = model->metrics_size
				  ? memcpy(extras + 1, model->metrics, model->metrics_size)
				  : NULL;
	return extras;
}

int fib__attrs_get(struct fib_router *router, const struct route_attrs *model,
		   struct route_attrs **out)
{
	const uint32_t key =
		hash_finish(hash_word(fib__attrs_hash(router, model), (uint64_t)model->age << 32));
	struct set_node *node = fib__set_find(&router->attrs, key, is_like, model);
	if (node) {
		*out = CONTAINER_OF(node, struct route_attrs, node);
		(*out)->refs++;
		return 0;
	}
	if (fib__set_reserve(&router->attrs, &router->heap) ||
	    fib__number_reserve(router, &router->values, INT32_MAX))
		return -ENOMEM;
	struct route_attrs *attrs = new_object(router, attrs_size(model));
	if (!attrs)
		return -ENOMEM;
	*attrs = *model;
	if (model->extras)
		attrs->extras = copy_extras(attrs + 1, model->extras);
	attrs->node.key = key;
	attrs->refs = 1;
	attrs->prefixes = (struct prefix_bag){0};
	attrs->router = router;
	attrs->value = fib__number_take(&router->values, attrs);
	add_dependencies(router, attrs);
	fib__set_insert(&router->attrs, &attrs->node);
	lead_to_choices(router, attrs);
	*out = attrs;
	return 0;
}

void fib__attrs_put(struct fib_router *router, struct route_attrs *attrs)
{
	if (--attrs->refs)
		return;
	fib__set_remove(&router->attrs, &attrs->node);
	cds_list_del(&attrs->in_users);
	if (extras_of(attrs)->expires)
		fib__treap_remove(&router->by_expiry, &attrs->extras->by_expiry);
	if (attrs->source_family)
		fib__treap_remove(&router->by_source[attrs->family == AF_INET6], &attrs->by_source);
	if (attrs->nexthop)
		count_in_nexthop(attrs, false);
	fib__nexthop_put(router, attrs->nexthop);
	fib__bag_free(router, attrs);
	fib__defer(&router->heap, &attrs->release, release_attrs);
}

void fib__attrs_destroy(struct fib_router *router)
{
	size_t position = 0;
	for (struct route_attrs *attrs; (attrs = fib__attrs_next(router, &position));) {
		attrs->refs = 1;
		fib__attrs_put(router, attrs);
	}
	fib__set_destroy(&router->attrs, &router->heap);
	fib__numbering_destroy(router, &router->values);
}
