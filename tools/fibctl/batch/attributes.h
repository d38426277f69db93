/* SPDX-License-Identifier: MIT */
/* Netlink attributes, the form in which a router carries encapsulations and metrics. */
#ifndef TOOLS_BATCH_ATTRIBUTES_H
#define TOOLS_BATCH_ATTRIBUTES_H

#include "fibctl/batch/words.h"
#include "routefile/span.h"

/*
 * Add an attribute to @list, which starts empty and lasts until the next command. Finish one list
 * before starting another.
 */
void attribute_put(struct script *s, struct span *list, uint16_t type, const void *value,
		   size_t size);

/* Take the next attribute off @list. Return: false at its end, or if the rest is malformed. */
bool attribute_next(struct span *list, uint16_t *type, struct span *value);

/* The value of the first attribute of @type. It is at NULL if there is none. */
struct span attribute_find(struct span list, uint16_t type);

/* A value of four bytes in host order; 0 for any other. */
uint32_t attribute_u32(struct span value);

#endif
