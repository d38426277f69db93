/* SPDX-License-Identifier: MIT */
/* A snapshot's addresses. */
#ifndef TOOLS_SNAPSHOT_ADDRESSES_H
#define TOOLS_SNAPSHOT_ADDRESSES_H

#include "fibctl/snapshot/writer.h"

/* A link that goes down loses its IPv6 addresses, so those of down links wait until @is_final. */
void write_addresses(struct writer *w, bool is_final);

#endif
