/* SPDX-License-Identifier: MIT */
/* The label of a BGP route, from its path attributes (RFC 4271, section 4.3). */
#ifndef TOOLS_ROUTEFILE_BGP_PATH_H
#define TOOLS_ROUTEFILE_BGP_PATH_H

#include "routefile/bytes.h"
#include "routefile/routefile.h"

/* An AS set holds 255 numbers of ten digits at most. */
#define BGP_LABEL_SIZE (255 * 11 + 2)

/* A label that can be compared without being printed. It points into the attributes. */
struct bgp_label {
	enum { BGP_LABEL_NONE, BGP_LABEL_ADDRESS, BGP_LABEL_AS, BGP_LABEL_AS_SET } kind;
	struct bytes value; /* an address, or AS numbers of @as_size bytes */
	size_t as_size;
};

struct bgp_path {
	struct bytes attributes;
	size_t as_size; /* in AS_PATH: 2 or 4 */
	bool ipv6;	/* the route's family */
};

/* Return: NULL, or what is wrong with the attributes. */
const char *bgp_find_label(const struct bgp_path *path, enum routefile_label wanted,
			   struct bgp_label *label);

bool bgp_same_label(const struct bgp_label *a, const struct bgp_label *b);

/* Return: the text's length. */
size_t bgp_format_label(char text[BGP_LABEL_SIZE], const struct bgp_label *label);

#endif
