/* SPDX-License-Identifier: MIT */
/* Finding addresses in the lines of a log or a flow file. */
#ifndef TOOLS_CTL_FIELDS_H
#define TOOLS_CTL_FIELDS_H

#include <libfib/fib.h>

#include "routefile/span.h"

/* In place of a separator: any run of blanks, as in awk. */
#define ANY_BLANKS '\0'

/* Field @number of @line, from 1, or an empty span. A quoted field may hold the @separator. */
struct span fields_find(struct span line, uint32_t number, char separator);

/*
 * Parse an address as logs write it: perhaps quoted, in brackets, or with a port. An IPv4-mapped
 * address gives the IPv4 one. Return: whether @field is one.
 */
bool fields_parse_address(struct fib_prefix *address, struct span field);

#endif
