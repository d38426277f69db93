/* SPDX-License-Identifier: MIT */
/* How far a bare address extends: by a length, a mask, a last address or a count. */
#ifndef TOOLS_ROUTEFILE_EXTENT_H
#define TOOLS_ROUTEFILE_EXTENT_H

#include "routefile/text.h"

/* As text_hold(), for the bare @address and the @word that gives its @extent. */
int extent_hold(struct text *t, enum fib_op op, struct span address, enum routefile_extent extent,
		struct span word);

/* As text_hold_written(), which also takes "first-last". */
int extent_hold_written(struct text *t, enum fib_op op, struct span text);

/* Whether @word is a length or a netmask that makes a prefix of @address. */
bool extent_is_length(struct span address, struct span word, unsigned int parse_flags);

/* Whether @word is written as some extent is, be it a valid one or not. */
bool extent_resembles(struct span word);

/* Whether @word is an extent that would suit @address: a stricter test, for free text. */
bool extent_suits(struct span address, struct span word);

/* Fail, naming the ways in which @word after @address can be read. */
int extent_refuse(struct text *t, struct span address, struct span word);

#endif
