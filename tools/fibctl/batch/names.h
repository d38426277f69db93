/* SPDX-License-Identifier: MIT */
/* ip's names for numbers, addresses and links: reading them, and printing them. */
#ifndef TOOLS_BATCH_NAMES_H
#define TOOLS_BATCH_NAMES_H

#include <libfib/text.h>

#include "common/range.h"
#include "fibctl/batch/words.h"

enum { PROTOCOL_KERNEL = 2, PROTOCOL_BOOT = 3 };

enum { SCOPE_SITE = 200 };

struct named {
	const char *name; /* NULL ends a list */
	uint32_t value;
};

extern const struct named type_names[], table_names[], protocol_names[], scope_names[], tos_names[],
	ip_protocol_names[], group_names[], realm_names[];

/* Read the next word if it is among @names. */
bool accept_named(struct script *s, const struct named *names, uint32_t *value);

/* A name, or a number up to @max. */
uint32_t take_named(struct script *s, const struct named *names, uint32_t max);

/* A name, or a number that is hexadecimal with or without 0x. */
uint8_t take_tos(struct script *s);

/* For printing, as name_of(...).text. */
struct word {
	char text[FIB_TEXT_SIZE];
};

struct word name_of(const struct named *names, uint32_t value);
struct word tos_word(uint8_t tos);
struct word address_word(const struct fib_prefix *address);

/* A host prefix has no length, and one of length 0 is @whole. Host bits are kept. */
struct word prefix_word(const struct fib_prefix *prefix, const char *whole);

/* In a command, a name is in quotes if a script would read it otherwise. It is "" for no link. */
struct word link_word(const struct script *s, const char *name);
struct word device_word(const struct script *s, uint32_t ifindex);

#endif
