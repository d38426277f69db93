/* SPDX-License-Identifier: MIT */
/* The primitives of walk.h in plain C: vectors of one lane. */
#include <endian.h>
#include <string.h>

#include "flat/view.h"

#define BIND  fib__flat_bind_portable
#define LANES 1

typedef uint32_t lanes;

struct keys {
	uint64_t key;
};

ALWAYS_INLINE void keys_load4(struct keys *keys, const void *address)
{
	uint32_t word;

	memcpy(&word, address, sizeof(word));
	keys->key = be32toh(word);
}

ALWAYS_INLINE void keys_load6(struct keys *keys, const void *address)
{
	uint64_t word;

	memcpy(&word, address, sizeof(word));
	keys->key = be64toh(word);
}

ALWAYS_INLINE lanes keys_shift6(const struct keys *keys, lanes counts)
{
	return (uint32_t)(keys->key >> counts);
}

#define keys_shift4 keys_shift6

ALWAYS_INLINE lanes lanes_gather(const void *area, const lanes *slots, unsigned int width)
{
	return load_slot(area, *slots, width);
}

ALWAYS_INLINE uint32_t lanes_equal(lanes values, uint32_t value)
{
	return values == value;
}

ALWAYS_INLINE lanes lanes_substitute(lanes values, uint32_t from, uint32_t to)
{
	return values == from ? to : values;
}

#include "flat/walk.h"
