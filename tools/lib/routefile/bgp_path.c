/* SPDX-License-Identifier: MIT */
/* Finding the next hop or the origin AS among path attributes. */
#include "routefile/bgp_path.h"

#include <inttypes.h>
#include <stdio.h>

#include <libfib/text.h>

#define EXTENDED_LENGTH 0x10

enum attribute { AS_PATH = 2, NEXT_HOP = 3, MP_REACH_NLRI = 14, AS4_PATH = 17 };
enum segment { AS_SET = 1, AS_SEQUENCE = 2 };

/* Those that matter here. One that is absent has a NULL @at. */
struct attributes {
	struct bytes as_path, as4_path, next_hop, mp_reach;
};

static bool split_attributes(struct bytes all, struct attributes *found)
{
	while (all.length) {
		const uint32_t flags = take_number(&all, 1);
		const uint32_t type = take_number(&all, 1);
		const uint32_t size =
			flags & EXTENDED_LENGTH ? take_number(&all, 2) : take_number(&all, 1);
		const struct bytes value = take_bytes(&all, size);

		if (type == AS_PATH)
			found->as_path = value;
		else if (type == NEXT_HOP)
			found->next_hop = value;
		else if (type == MP_REACH_NLRI)
			found->mp_reach = value;
		else if (type == AS4_PATH)
			found->as4_path = value;
	}
	return !all.overrun;
}

static const char *find_next_hop(const struct attributes *found, bool ipv6, struct bgp_label *label)
{
	struct bytes hop = found->next_hop, reach = found->mp_reach;

	if (reach.length && (ipv6 || !hop.at)) {
		/* RFC 6396 keeps only the length and next hop; some writers keep AFI and SAFI. */
		if (reach.at[0] == 0 && reach.length > 1)
			take_bytes(&reach, 3);
		hop = take_bytes(&reach, take_number(&reach, 1));
		if (reach.overrun)
			return "the next hop is longer than its MP_REACH_NLRI attribute";
		/* A global address, then a link-local one (RFC 2545). */
		if (hop.length == 32)
			hop.length = 16;
	}
	if (hop.length == 0)
		return NULL;
	if (hop.length != 4 && hop.length != 16)
		return "the next hop is neither an IPv4 nor an IPv6 address";
	*label = (struct bgp_label){.kind = BGP_LABEL_ADDRESS, .value = hop};
	return NULL;
}

/* Return: the path's length as RFC 6793 counts it, or -1. Confederation segments do not count. */
static int walk_path(struct bytes path, size_t as_size, struct bgp_label *origin)
{
	int hops = 0;

	while (path.length) {
		const uint32_t type = take_number(&path, 1);
		const uint32_t count = take_number(&path, 1);
		struct bytes numbers = take_bytes(&path, count * as_size);

		if (numbers.length && type == AS_SET) {
			*origin = (struct bgp_label){BGP_LABEL_AS_SET, numbers, as_size};
			hops++;
		} else if (numbers.length && type == AS_SEQUENCE) {
			take_bytes(&numbers, numbers.length - as_size);
			*origin = (struct bgp_label){BGP_LABEL_AS, numbers, as_size};
			hops += (int)count;
		}
	}
	return path.overrun ? -1 : hops;
}

static const char *find_origin(const struct attributes *found, size_t as_size,
			       struct bgp_label *label)
{
	struct bgp_label wide;
	const int hops = walk_path(found->as_path, as_size, label);

	if (hops < 0)
		return "a segment is longer than its AS_PATH attribute";
	if (as_size == 2) {
		const int wide_hops = walk_path(found->as4_path, 4, &wide);
		if (wide_hops > 0 && wide_hops <= hops)
			*label = wide;
	}
	return NULL;
}

const char *bgp_find_label(const struct bgp_path *path, enum routefile_label wanted,
			   struct bgp_label *label)
{
	struct attributes found = {0};

	*label = (struct bgp_label){.kind = BGP_LABEL_NONE};
	if (!split_attributes(path->attributes, &found))
		return "an attribute is longer than its entry";
	return wanted == ROUTEFILE_ORIGIN_AS ? find_origin(&found, path->as_size, label)
					     : find_next_hop(&found, path->ipv6, label);
}

bool bgp_same_label(const struct bgp_label *a, const struct bgp_label *b)
{
	return a->kind == b->kind && a->value.length == b->value.length &&
	       (!a->value.length || memcmp(a->value.at, b->value.at, a->value.length) == 0);
}

size_t bgp_format_label(char text[BGP_LABEL_SIZE], const struct bgp_label *label)
{
	struct bytes value = label->value;
	const bool set = label->kind == BGP_LABEL_AS_SET;
	char *at = text;

	if (label->kind == BGP_LABEL_ADDRESS) {
		const struct fib_prefix address = take_address(&value, value.length == 16);
		return (size_t)fib_format_address(text, &address);
	}
	while (value.length) {
		if (set) {
			*at = at == text ? '{' : ',';
			at++;
		}
		at += sprintf(at, "%" PRIu32, take_number(&value, label->as_size));
	}
	if (set)
		*at++ = '}';
	return (size_t)(at - text);
}
