/* SPDX-License-Identifier: MIT */
/*
 * Reading the words of a command. The first complaint sticks: after it no words remain and values
 * read as zero, so that a parser checks only once, at its end.
 */
#ifndef TOOLS_BATCH_WORDS_H
#define TOOLS_BATCH_WORDS_H

#include <errno.h>

#include "fibctl/batch/script.h"

/* Return: -EINVAL. */
CLI_PRINTF(2) int complain(struct script *s, const char *format, ...);

/* Complain that the next word is not supported in @command, or is missing. Return: -EINVAL. */
int refuse_word(struct script *s, const char *command);

static inline bool has_complaint(const struct script *s)
{
	return s->complaint[0] != '\0';
}

static inline bool more_words(const struct script *s)
{
	return !has_complaint(s) && s->next_word < s->word_count;
}

/* The next word, which stays unread; "" at the end. */
const char *peek_word(const struct script *s);

/*
 * Read the next word if it is one of the space-separated @keywords, in any letter case. In
 * "d/elete", the letters after the slash may be cut short.
 */
bool accept_word(struct script *s, const char *keywords);

/* Whether the next word starts like an address or a prefix, and so is not a keyword. */
bool at_prefix(const struct script *s);

/* The values below follow a keyword, which their complaints name. */

const char *take_word(struct script *s);

/* Decimal, or hexadecimal after 0x. */
uint32_t take_number(struct script *s, uint32_t min, uint32_t max);
uint32_t parse_number(struct script *s, const char *text, size_t length, uint32_t min,
		      uint32_t max);

/* "N" or "N-M". */
struct fib_range take_range(struct script *s, uint32_t max);

/*
 * These keep host bits, and give the command its family or complain of another. A prefix that is
 * "default", "all" or "any" has family 0.
 */
struct fib_prefix take_prefix(struct script *s);
struct fib_prefix take_address(struct script *s);

/* An address, after "inet" or "inet6" if it is not of the command's family. */
struct fib_prefix take_gateway(struct script *s);

void take_name(struct script *s, char name[FIB_NAME_SIZE]);

/* The index of a link by its name. If there is none, 0, and @error gets -ENODEV. */
uint32_t take_device(struct script *s, int *error);

/* The table of the VRF that is named. If there is none, 0, and @error is set. */
uint32_t take_vrf_table(struct script *s, int *error);

/* Zeroed bytes that last until the next command, and follow the last ones; NULL after a complaint.
 */
char *take_room(struct script *s, size_t size);

#endif
