/* SPDX-License-Identifier: MIT */
/* The routes of "ip -json route" and of FRR's "show ip route json". */
#ifndef TOOLS_ROUTEFILE_JSON_ROUTE_H
#define TOOLS_ROUTEFILE_JSON_ROUTE_H

#include <jansson.h>

#include "routefile/text.h"

/* Whether @object, found under @key, is such a route. */
bool json_route_recognise(const json_t *object, const char *key);

int json_route_read(struct text *t, json_t *object);

#endif
