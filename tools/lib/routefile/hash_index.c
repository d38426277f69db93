/* SPDX-License-Identifier: MIT */
/* Hashing, and the growth of a hash index. */
#include "routefile/hash_index.h"

#include <stdlib.h>
#include <string.h>

static uint64_t mix(uint64_t x)
{
	x *= 0x9e3779b97f4a7c15;
	x ^= x >> 32;
	x *= 0xd6e8feb86659fd93;
	return x ^ (x >> 32);
}

uint32_t hash_bytes(uint64_t seed, const void *data, size_t size)
{
	const unsigned char *at = data;
	uint64_t hash = seed + size, word;

	for (; size >= sizeof(word); at += sizeof(word), size -= sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		hash = mix(hash ^ word);
	}
	for (word = 0; size; size--)
		word = word << 8 | *at++;
	return (uint32_t)mix(hash ^ word);
}

bool hash_reserve(struct hash_index *index)
{
	if (2 * index->used < index->size)
		return true;

	const size_t size = index->size ? 2 * index->size : 256;
	struct hash_slot *slots = calloc(size, sizeof(*slots));
	if (!slots)
		return false;
	for (size_t old = 0; old < index->size; old++) {
		if (!index->slots[old].item)
			continue;
		size_t i = index->slots[old].hash & (size - 1);
		while (slots[i].item)
			i = (i + 1) & (size - 1);
		slots[i] = index->slots[old];
	}
	free(index->slots);
	index->slots = slots;
	index->size = size;
	return true;
}
