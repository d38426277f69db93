/* SPDX-License-Identifier: MIT */
/* Made-up prefixes, and an open-addressed set. */
#include "workload/prefix.h"

#include "common/cli.h"

#include <stdlib.h>

struct prefix_slot {
	struct point address;
	uint32_t nexthop;
	uint8_t len;
	bool used, present;
};

struct fib_prefix prefix_from_top(int family, uint64_t top, unsigned int len)
{
	return point_prefix(point_first((struct point){top, 0}, len), len, family);
}

struct fib_prefix prefix_of_internet(int family)
{
	return prefix_from_top(family, (uint64_t)1 << 61, family == AF_INET ? 0 : 3);
}

struct fib_prefix prefix_shortened(const struct fib_prefix *prefix, unsigned int len)
{
	return prefix_around(prefix, len < prefix->len ? len : prefix->len);
}

struct fib_prefix prefix_inside(const struct fib_prefix *outer, unsigned int len,
				struct random *random)
{
	const struct point host_bits = point_last((struct point){0}, outer->len);
	struct point address = point_first(point_of(outer), outer->len);

	address.high |= random_bits(random) & host_bits.high;
	address.low |= random_bits(random) & host_bits.low;
	return point_prefix(point_first(address, len), len, outer->family);
}

struct prefix_set prefix_set_new(size_t capacity)
{
	size_t slots = 2;

	while (slots <= capacity + capacity / 2)
		slots *= 2;
	return (struct prefix_set){cli_need(calloc(slots, sizeof(struct prefix_slot))), slots - 1};
}

void prefix_set_free(struct prefix_set *set)
{
	free(set->slots);
}

uint64_t prefix_hash(const struct fib_prefix *prefix)
{
	const struct point address = point_of(prefix);

	return scramble(address.high ^ scramble(address.low + prefix->len));
}

/* The slot of @prefix, or the unused one where it belongs. */
static struct prefix_slot *find(const struct prefix_set *set, const struct fib_prefix *prefix)
{
	const struct point address = point_of(prefix);
	uint64_t hash = prefix_hash(prefix);

	for (;; hash++) {
		struct prefix_slot *slot = &set->slots[hash & set->mask];

		if (!slot->used ||
		    (slot->len == prefix->len && point_equal(slot->address, address)))
			return slot;
	}
}

uint32_t *prefix_set_find(const struct prefix_set *set, const struct fib_prefix *prefix)
{
	struct prefix_slot *slot = find(set, prefix);

	return slot->present ? &slot->nexthop : NULL;
}

bool prefix_set_add(struct prefix_set *set, const struct fib_prefix *prefix, uint32_t nexthop)
{
	struct prefix_slot *slot = find(set, prefix);

	if (slot->present)
		return false;
	*slot = (struct prefix_slot){point_of(prefix), nexthop, prefix->len, true, true};
	return true;
}

bool prefix_set_remove(struct prefix_set *set, const struct fib_prefix *prefix)
{
	struct prefix_slot *slot = find(set, prefix);
	bool changed = slot->present;

	slot->present = false;
	return changed;
}
