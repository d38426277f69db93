/* SPDX-License-Identifier: MIT */
/* Threads that are pinned to a core each and start their work together. */
#ifndef BENCH_TEAM_H
#define BENCH_TEAM_H

#define MAX_THREADS 1024

struct team;

typedef void team_fn(struct team *team, unsigned int member, void *ctx);

/* The cores that this process may use. */
unsigned int team_cores(void);

/* Run @work on @size threads and wait for them. Cores are shared only when there are too few. */
void team_run(unsigned int size, team_fn *work, void *ctx);

/* Return once every member has called it. For use once in a run. */
void team_line_up(struct team *team);

#endif
