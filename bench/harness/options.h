/* SPDX-License-Identifier: MIT */
/* The command line. A set has a bit for each member of its enum. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include "harness/race.h"

#include <stdio.h>

#define MAX_FILES      64
#define FEW_NEXTHOPS   6
#define USUAL_NEXTHOPS 1000

enum format { FORMAT_DEFAULT, FORMAT_SUMMARY, FORMAT_TABLE, FORMAT_CSV, FORMAT_JSON };

enum peer { PEER_DPDK, PEER_LINUX };

struct paths {
	const char *at[MAX_FILES];
	size_t count;
};

struct options {
	char **words; /* what is not an option: experiments, or a command and its files */
	size_t word_count;
	bool help;

	struct paths routes, updates;
	bool kernel;	       /* its routes are a source too */
	unsigned int families; /* bit 0 is IPv4, bit 1 is IPv6 */
	uint32_t nexthops;     /* 0 for a file's own labels */
	size_t view_routes;    /* of the synthetic view; 0 for the Internet's size */
	size_t max_routes;     /* of the tables that experiments make up */
	const char *shape;     /* only the tables whose names contain it */

	unsigned int engines, peers, calls, traffic;
	enum fib_simd simd;
	size_t batch;
	unsigned int threads; /* 0 if not given */
	struct pace pace;
	bool batch_given, rounds_given, quick;
	bool glance; /* neither an experiment nor a table was named, so the run keeps to a minute */

	enum format format;
	bool targets; /* tables show them */
	const char *plot;
};

/* Die on a mistake. */
void options_parse(struct options *options, int argc, char **argv);
void options_describe(FILE *out);

static inline bool in_set(unsigned int set, unsigned int member)
{
	return set >> member & 1;
}

static inline bool has_real_routes(const struct options *options)
{
	return options->routes.count || options->kernel;
}

static inline bool wants_family(const struct options *options, int family)
{
	return in_set(options->families, family == AF_INET6);
}

#endif
