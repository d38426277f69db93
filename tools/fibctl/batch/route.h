/* SPDX-License-Identifier: MIT */
/* The parts of `ip route`. */
#ifndef TOOLS_BATCH_ROUTE_H
#define TOOLS_BATCH_ROUTE_H

#include "fibctl/batch/names.h"

/* ip leaves out the fields that a listing was filtered by. */
enum route_field {
	FIELD_VIA = 1,
	FIELD_DEV = 2,
	FIELD_TABLE = 4,
	FIELD_PROTOCOL = 8,
	FIELD_SCOPE = 16,
	FIELD_METRIC = 32,
	FIELD_SOURCE = 64,
	FIELD_REALMS = 128,
};

/* @iif, unless 0, is the input interface that was asked about. */
void print_route(const struct script *s, const struct fib_rt *route, unsigned int omitted,
		 uint32_t iif);
void print_gateway(const struct script *s, uint8_t family, const struct fib_prefix *gateway);
const char *preference_name(enum fib_preference preference);

/* Whether ip prints the path of a route on its own line, and selects by it. */
bool shows_one_path(const struct script *s, const struct fib_rt *route);

/* A route is a blackhole for as long as its next-hop object is one. */
enum fib_type shown_type(const struct script *s, const struct fib_rt *route);

int route_show(struct script *s);
int route_flush(struct script *s);
int route_get(struct script *s);

#endif
