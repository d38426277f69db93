/* SPDX-License-Identifier: MIT */
/* A snapshot's next-hop objects and routes. */
#ifndef TOOLS_SNAPSHOT_ROUTES_H
#define TOOLS_SNAPSHOT_ROUTES_H

#include "fibctl/snapshot/writer.h"

void write_routes(struct writer *w);

/* Once the links are as in the kernel: see to dead paths, and to routes that the model alone has.
 */
void finish_routes(struct writer *w);

#endif
