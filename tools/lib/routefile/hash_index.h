/* SPDX-License-Identifier: MIT */
/* A hash index over an array that the caller keeps: open addressing, no removal. */
#ifndef TOOLS_ROUTEFILE_HASH_INDEX_H
#define TOOLS_ROUTEFILE_HASH_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hash_slot {
	uint32_t hash;
	uint32_t item; /* the caller's, or 0 if the slot is free */
};

struct hash_index {
	struct hash_slot *slots;
	size_t size, used;
};

/* @seed should be unpredictable, so that no file can be made to collide. */
uint32_t hash_bytes(uint64_t seed, const void *data, size_t size);

/* Make sure that a free slot can be filled. Return: false if memory is short. */
bool hash_reserve(struct hash_index *index);

/* The next slot after @slot, or the first if that is NULL, which is free or has @hash. */
static inline struct hash_slot *hash_probe(const struct hash_index *index, uint32_t hash,
					   const struct hash_slot *slot)
{
	for (size_t i = slot ? (size_t)(slot - index->slots) + 1 : hash;; i++) {
		struct hash_slot *next = &index->slots[i & (index->size - 1)];

		if (!next->item || next->hash == hash)
			return next;
	}
}

static inline void hash_prefetch(const struct hash_index *index, uint32_t hash)
{
	__builtin_prefetch(&index->slots[hash & (index->size - 1)]);
}

static inline void hash_fill(struct hash_index *index, struct hash_slot *slot, uint32_t hash,
			     uint32_t item)
{
	*slot = (struct hash_slot){hash, item};
	index->used++;
}

#endif
