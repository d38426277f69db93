/* SPDX-License-Identifier: MIT */
/* A route's metrics, such as mtu and advmss, and realms, in ip's words. */
#ifndef TOOLS_BATCH_METRICS_H
#define TOOLS_BATCH_METRICS_H

#include <linux/rtnetlink.h>

#include "fibctl/batch/script.h"

/* Those that a command has named so far, by RTAX_*. */
struct metrics {
	uint32_t of[RTAX_MAX + 1];
	char congestion_control[FIB_NAME_SIZE];
};

/* Read the next words if they give a metric. */
bool accept_metric(struct script *s, struct metrics *metrics);

/* What this gives @route lasts until the next command. */
void set_metrics(struct script *s, struct fib_rt *route, const struct metrics *metrics);

/* Those of @route, but with @mtu. */
void print_metrics(const struct script *s, const struct fib_rt *route, uint32_t mtu);

/* "TO" or "FROM/TO". */
uint32_t take_realms(struct script *s);
void print_realms(const struct script *s, uint32_t realms);

#endif
