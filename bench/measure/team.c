/* SPDX-License-Identifier: MIT */
/* Pinned threads. */
#include "measure/team.h"

#include "common/cli.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct team {
	team_fn *work;
	void *ctx;
	atomic_uint absent;
};

struct member {
	struct team *team;
	unsigned int index;
	pthread_t thread;
};

static cpu_set_t allowed_cores(void)
{
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		cli_die("cannot list the cores: %s", strerror(errno));
	return allowed;
}

unsigned int team_cores(void)
{
	cpu_set_t allowed = allowed_cores();

	return (unsigned int)CPU_COUNT(&allowed);
}

static void pin(unsigned int index)
{
	cpu_set_t cores = allowed_cores();
	unsigned int skip = index % (unsigned int)CPU_COUNT(&cores);
	size_t core = 0;

	while (!CPU_ISSET(core, &cores) || skip--)
		core++;
	CPU_ZERO(&cores);
	CPU_SET(core, &cores);
	if (sched_setaffinity(0, sizeof(cores), &cores))
		cli_die("cannot pin a thread to core %zu: %s", core, strerror(errno));
}

static void *member_main(void *arg)
{
	struct member *member = arg;

	pin(member->index);
	member->team->work(member->team, member->index, member->team->ctx);
	return NULL;
}

void team_run(unsigned int size, team_fn *work, void *ctx)
{
	struct member *members = cli_need(calloc(size, sizeof(*members)));
	struct team team = {work, ctx, size};

	for (unsigned int i = 0; i < size; i++) {
		members[i] = (struct member){.team = &team, .index = i};

		int error = pthread_create(&members[i].thread, NULL, member_main, &members[i]);

		if (error)
			cli_die("cannot start thread %u of %u: %s", i + 1, size, strerror(error));
	}
	for (unsigned int i = 0; i < size; i++)
		pthread_join(members[i].thread, NULL);
	free(members);
}

/* Waking from a sleep would spread the starts over a good part of a short round. */
void team_line_up(struct team *team)
{
	atomic_fetch_sub(&team->absent, 1);
	while (atomic_load(&team->absent))
		sched_yield();
}
