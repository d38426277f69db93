/* SPDX-License-Identifier: MIT */
/* Settings that cannot affect routing. They are accepted, and neither kept nor shown. */
#ifndef TOOLS_BATCH_INERT_H
#define TOOLS_BATCH_INERT_H

#include "fibctl/batch/words.h"

enum inert_place {
	INERT_LINK,
	INERT_LINK_TYPE, /* after "type KIND" */
	INERT_PORT,	 /* after "type bridge_slave" or "type bond_slave" */
	INERT_TUNTAP,
	INERT_ADDRESS,
	INERT_NEIGHBOUR,
	INERT_ROUTE,
	INERT_CONF,   /* after net.ipv4.conf.LINK. or net.ipv6.conf.LINK. */
	INERT_SYSCTL, /* whole names */
};

/* Read the next setting, with its value, if it is one of these. */
bool accept_inert(struct script *s, enum inert_place place);

bool is_inert(const char *name, enum inert_place place);

#endif
