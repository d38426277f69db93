/* SPDX-License-Identifier: MIT */
/* A snapshot's rules. */
#ifndef TOOLS_SNAPSHOT_RULES_H
#define TOOLS_SNAPSHOT_RULES_H

#include "fibctl/snapshot/writer.h"

void write_rules(struct writer *w);

#endif
