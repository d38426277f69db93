/* SPDX-License-Identifier: MIT */
/* Comparing and classifying the routes of one prefix. */
#include "router/route/order.h"

#include "base/hash.h"
#include "router/route/attrs.h"

int fib__lookup_order(const struct route_attrs *a, const struct route_attrs *b)
{
	if (a->tos != b->tos)
		return b->tos - a->tos;
	if (a->metric != b->metric)
		return a->metric < b->metric ? -1 : 1;
	if (a->preference != b->preference)
		return b->preference - a->preference;
	return (a->age > b->age) - (a->age < b->age);
}

struct ranked_route fib__listed_first(struct ranked_route a, struct ranked_route b)
{
	if (!a.attrs || !b.attrs)
		return a.attrs ? a : b;
	if (a.attrs->metric != b.attrs->metric)
		return a.attrs->metric < b.attrs->metric ? a : b;
	if (a.attrs->age != b.attrs->age)
		return a.attrs->age < b.attrs->age ? a : b;
	return a.rank < b.rank ? a : b;
}

enum route_group fib__class_of(const struct route_attrs *attrs)
{
	if (attrs->stale)
		return GROUP_STALE;
	return fib__attrs_can_join(attrs) ? GROUP_JOINABLE : GROUP_PLAIN;
}

uint32_t fib__gateway_hash(const struct fib_prefix *gateway, uint32_t ifindex)
{
	return hash_finish(
		hash_bytes(hash_word(0, ifindex), &gateway->addr, address_size(gateway->family)));
}

void fib__filter_by_path(struct route_filter *filter, const struct fib_path *path)
{
	if (path->gateway.family) {
		filter->group = path->ifindex ? GROUP_ADJACENCY : GROUP_GATEWAY;
		filter->value = fib__gateway_hash(&path->gateway, path->ifindex);
	} else {
		filter->group = path->ifindex ? GROUP_LINK : GROUP_ALL;
		filter->value = path->ifindex;
	}
}
