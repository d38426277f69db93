/* SPDX-License-Identifier: MIT */
/* A snapshot's links and their settings. */
#ifndef TOOLS_SNAPSHOT_LINKS_H
#define TOOLS_SNAPSHOT_LINKS_H

#include "fibctl/snapshot/writer.h"

struct links {
	struct noted_link *at; /* by ascending index */
	size_t count;
};

/* A link that has dead paths is left up and with carrier, so that their routes can be added. */
void write_links(struct writer *w, struct links *links);

/* Put those as the kernel has them, and free @links. */
void finish_links(struct writer *w, struct links *links);

#endif
