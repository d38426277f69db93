/* SPDX-License-Identifier: MIT */
/* A snapshot's links and their settings. */
#ifndef TOOLS_SNAPSHOT_LINKS_H
#define TOOLS_SNAPSHOT_LINKS_H

#include "fibctl/snapshot/writer.h"
#include "kernel/host.h"

struct links {
	struct noted_link *at; /* by ascending index */
	size_t count;
	struct kernel_links details;
};

/* A link that has dead paths is left up, with carrier and IPv6, so that their routes can be added.
 */
void write_links(struct writer *w, struct links *links);

/* Put those as the kernel has them, and free @links. */
void finish_links(struct writer *w, struct links *links);

#endif
