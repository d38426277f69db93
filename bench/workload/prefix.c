/* SPDX-License-Identifier: MIT */
/* Prefix arithmetic on two 64-bit halves, and an open-addressed set. */
#include "workload/prefix.h"

#include "common/cli.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

/* An address from its first bit on, whatever the family. */
struct halves {
	uint64_t top, bottom;
};

struct prefix_slot {
	struct halves address;
	uint32_t nexthop;
	uint8_t len;
	bool used, present;
};

static struct halves mask_of(unsigned int len)
{
	return (struct halves){
		len >= 64 ? UINT64_MAX : ~(UINT64_MAX >> len),
		len > 64 ? UINT64_MAX << (128 - len) : 0,
	};
}

static struct halves halves_of(const struct fib_prefix *prefix)
{
	struct halves wire, mask = mask_of(prefix->len);

	memcpy(&wire, &prefix->addr, sizeof(wire));
	return (struct halves){be64toh(wire.top) & mask.top, be64toh(wire.bottom) & mask.bottom};
}

static struct fib_prefix prefix_of(int family, struct halves address, unsigned int len)
{
	struct fib_prefix prefix = {.len = (uint8_t)len, .family = (uint8_t)family};
	struct halves mask = mask_of(len);
	struct halves wire = {htobe64(address.top & mask.top),
			      htobe64(address.bottom & mask.bottom)};

	memcpy(&prefix.addr, &wire, sizeof(wire));
	return prefix;
}

struct fib_prefix prefix_from_top(int family, uint64_t top, unsigned int len)
{
	return prefix_of(family, (struct halves){top, 0}, len);
}

struct fib_prefix prefix_of_internet(int family)
{
	return prefix_from_top(family, (uint64_t)1 << 61, family == AF_INET ? 0 : 3);
}

struct fib_prefix prefix_shortened(const struct fib_prefix *prefix, unsigned int len)
{
	return prefix_of(prefix->family, halves_of(prefix), len < prefix->len ? len : prefix->len);
}

struct fib_prefix prefix_inside(const struct fib_prefix *outer, unsigned int len,
				struct random *random)
{
	struct halves address = halves_of(outer), fixed = mask_of(outer->len);

	address.top |= random_bits(random) & ~fixed.top;
	address.bottom |= random_bits(random) & ~fixed.bottom;
	return prefix_of(outer->family, address, len);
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

/* The slot of @prefix, or the unused one where it belongs. */
uint64_t prefix_hash(const struct fib_prefix *prefix)
{
	struct halves address = halves_of(prefix);

	return scramble(address.top ^ scramble(address.bottom + prefix->len));
}

static struct prefix_slot *find(const struct prefix_set *set, const struct fib_prefix *prefix)
{
	struct halves address = halves_of(prefix);
	uint64_t hash = prefix_hash(prefix);

	for (;; hash++) {
		struct prefix_slot *slot = &set->slots[hash & set->mask];

		if (!slot->used || (slot->len == prefix->len && slot->address.top == address.top &&
				    slot->address.bottom == address.bottom))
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
	*slot = (struct prefix_slot){halves_of(prefix), nexthop, prefix->len, true, true};
	return true;
}

bool prefix_set_remove(struct prefix_set *set, const struct fib_prefix *prefix)
{
	struct prefix_slot *slot = find(set, prefix);
	bool changed = slot->present;

	slot->present = false;
	return changed;
}
