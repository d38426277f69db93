/* SPDX-License-Identifier: MIT */
/* The settings under net.ipv4.conf and net.ipv6.conf that bear on routing. */
#ifndef TOOLS_BATCH_CONF_H
#define TOOLS_BATCH_CONF_H

#include <stdbool.h>
#include <stdint.h>

enum conf_id {
	CONF_FORWARDING4,
	CONF_IGNORE_LINKDOWN4,
	CONF_RP_FILTER,
	CONF_SRC_VALID_MARK,
	CONF_ACCEPT_LOCAL,
	CONF_ROUTE_LOCALNET,
	CONF_PROMOTE_SECONDARIES,
	CONF_SEND_REDIRECTS,
	CONF_BC_FORWARDING,
	CONF_FORWARDING6,
	CONF_IGNORE_LINKDOWN6,
	CONF_DISABLE_IPV6,
	CONF_KEEP_ADDRESSES,
	CONF_USE_TEMPADDR,
	CONF_OIF_ADDRESSES_ONLY,
	CONF_COUNT
};

/* What the value for "all" does. */
enum conf_all {
	ALL_IS_COPIED, /* writing it writes "default" and every link's */
	ALL_IF_LARGER,
	ALL_IF_SMALLER,
	ALL_UNLESS_ZERO,
	ALL_IS_IGNORED,
};

struct conf_setting {
	const char *name;
	uint8_t version; /* of IP */
	enum conf_all all;
	uint32_t link_flag; /* which a value above 0 sets */
};

extern const struct conf_setting conf_settings[CONF_COUNT];

/* Those of one link, of "all" or of "default". */
struct conf {
	int8_t of[CONF_COUNT];
};

/* The value that counts for a link. */
int conf_value(const struct conf *link, const struct conf *all, enum conf_id id);

/* What those values mean to a router, as enum fib_link_flags. */
uint32_t conf_link_flags(const struct conf *link, const struct conf *all);

#endif
