/* SPDX-License-Identifier: MIT */
/*
 * A reader beside a writer. The reader looks up routed addresses in batches, and reads the clock
 * around each. DPDK is left out, since its rte_fib6 does not protect readers from a writer.
 */
#include "experiments/experiments.h"

#include "common/progress.h"
#include "harness/judge.h"
#include "harness/replay.h"
#include "measure/clock.h"
#include "measure/team.h"

#include <libfib/inspect.h>
#include <math.h>
#include <stdatomic.h>

/* The paced writer makes 100,000 changes a second: a burst each millisecond. */
enum { BURST_CHANGES = 100, BURST_NS = 1000000, PACED_CHANGES = 10000 };

/* Latencies are counted in buckets that are 4% wide, up to 2^32 ns. */
enum { BUCKETS_PER_OCTAVE = 16, BUCKETS = 32 * BUCKETS_PER_OCTAVE };

enum writer { IDLE, PACED, FLAT_OUT, SHORT_PREFIXES, WRITERS };

enum measure {
	LOOKUP_RATE,
	MEDIAN_BATCH,
	RARE_BATCH,
	RARER_BATCH,
	SLOWEST_BATCH,
	UPDATE_RATE,
	SLOWEST_UPDATE,
	RETIRED,
	MEASURES,
};

struct trial {
	struct heat heat;
	struct contender *engine;
	enum writer writer;
	const struct fib_change *changes;
	size_t count;
	double warm_ns;
	struct samples *results; /* one for each measure */
	_Alignas(128) atomic_bool done;
};

static double latency_at(const uint64_t *buckets, uint64_t batches, double share)
{
	size_t bucket = 0;

	for (uint64_t seen = *buckets; (double)seen < share * (double)batches;)
		seen += buckets[++bucket];
	return exp2(((double)bucket + 0.5) / BUCKETS_PER_OCTAVE);
}

static double time_batch(const struct trial *trial, struct burst *burst)
{
	burst->first += burst->count;
	if (burst->first + burst->count > burst->traffic->count)
		burst->first = 0;

	uint64_t start = clock_ticks();

	trial->engine->ops->lookup(trial->engine, burst);
	return clock_since_ns(start);
}

static void read_table(struct team *team, struct trial *trial)
{
	uint64_t answers[MAX_BATCH], buckets[BUCKETS] = {0}, batches = 0;
	struct burst burst = burst_of(&trial->heat, answers);
	double total_ns = 0, slowest_ns = 0;

	for (uint64_t start = clock_ticks(); clock_since_ns(start) < trial->warm_ns;)
		time_batch(trial, &burst);
	team_line_up(team);
	do {
		double ns = time_batch(trial, &burst);

		buckets[(size_t)fmin(BUCKETS - 1, log2(fmax(1, ns)) * BUCKETS_PER_OCTAVE)]++;
		batches++;
		total_ns += ns;
		slowest_ns = fmax(slowest_ns, ns);
	} while (!atomic_load_explicit(&trial->done, memory_order_relaxed));
	samples_add(&trial->results[LOOKUP_RATE], 1e9 * (double)(batches * burst.count) / total_ns);
	samples_add(&trial->results[MEDIAN_BATCH], latency_at(buckets, batches, 0.5));
	samples_add(&trial->results[RARE_BATCH], latency_at(buckets, batches, 0.99));
	samples_add(&trial->results[RARER_BATCH], latency_at(buckets, batches, 0.999));
	samples_add(&trial->results[SLOWEST_BATCH], slowest_ns);
}

static void sleep_until(uint64_t ns)
{
	struct timespec when = {(time_t)(ns / 1000000000), (long)(ns % 1000000000)};

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &when, NULL);
}

struct writing {
	uint64_t start_ns;
	size_t made;
	double slowest_ns, retired;
};

static void write_changes(const struct trial *trial, struct writing *writing)
{
	for (size_t first = 0; first < trial->count; first += BURST_CHANGES) {
		size_t left = trial->count - first;
		struct change_times times = {0};
		struct fib_memory memory;

		replay(trial->engine, trial->changes + first,
		       left < BURST_CHANGES ? left : BURST_CHANGES, &times);
		must(fib_read_memory(trial->engine->table, &memory), "fib_read_memory");
		writing->made += times.count;
		writing->slowest_ns = fmax(writing->slowest_ns, times.slowest_ns);
		writing->retired = fmax(writing->retired, (double)memory.retired);
		if (trial->writer == PACED)
			sleep_until(writing->start_ns +
				    (uint64_t)writing->made * (BURST_NS / BURST_CHANGES));
	}
}

static void write_table(struct team *team, struct trial *trial)
{
	team_line_up(team);

	struct writing writing = {.start_ns = clock_monotonic_ns()};
	uint64_t end_ns = writing.start_ns + (uint64_t)(4 * trial->warm_ns);

	if (trial->writer == IDLE) {
		sleep_until(end_ns);
		return;
	}
	/* The short prefixes end as they began, so they can be repeated. */
	do
		write_changes(trial, &writing);
	while (trial->writer == SHORT_PREFIXES && clock_monotonic_ns() < end_ns);
	samples_add(&trial->results[UPDATE_RATE],
		    1e9 * (double)writing.made / (double)(clock_monotonic_ns() - writing.start_ns));
	samples_add(&trial->results[SLOWEST_UPDATE], writing.slowest_ns);
	samples_add(&trial->results[RETIRED], writing.retired);
}

static void run_member(struct team *team, unsigned int member, void *ctx)
{
	struct trial *trial = ctx;

	if (member) {
		read_table(team, trial);
		return;
	}
	write_table(team, trial);
	atomic_store(&trial->done, true);
}

struct churn {
	const struct options *options;
	struct lineup lineup;
	struct traffic traffic;
	struct samples results[MAX_CONTENDERS][WRITERS][MEASURES];
};

static void run_trial(struct churn *churn, size_t engine, enum writer writer,
		      const struct fib_change *changes, size_t count)
{
	struct contender *table = &churn->lineup.at[engine];
	size_t batch = churn->options->batch;
	struct trial trial = {
		.heat = {table, &churn->traffic, CALL_BATCH, batch, .group = batch},
		.engine = table,
		.writer = writer,
		.changes = changes,
		.count = count,
		.warm_ns = churn->options->pace.slice_ns,
		.results = churn->results[engine][writer],
	};

	team_run(2, run_member, &trial);
	must(fib_barrier(table->table), "fib_barrier");
}

static void run_rounds(struct churn *churn, const struct workload *input)
{
	size_t rounds = churn->options->pace.rounds, share = input->change_count / rounds / 2;
	size_t paced = share < PACED_CHANGES ? share : PACED_CHANGES;
	size_t flat_out = share < 4 * PACED_CHANGES ? share : 4 * PACED_CHANGES;
	struct workload made = *input;

	made.change_count = 0;
	for (size_t round = 0; round < rounds; round++) {
		const struct fib_change *next = input->changes + made.change_count;

		progress_show(input->name, round, rounds);
		for (size_t engine = 0; engine < churn->lineup.count; engine++) {
			run_trial(churn, engine, IDLE, NULL, 0);
			run_trial(churn, engine, PACED, next, paced);
			run_trial(churn, engine, FLAT_OUT, next + paced, flat_out);
		}
		made.change_count += paced + flat_out;
	}

	struct workload updated = workload_updated(&made);

	changes_invent_short(&updated, 1);
	for (size_t turn = 0; turn < rounds * churn->lineup.count; turn++)
		run_trial(churn, turn % churn->lineup.count, SHORT_PREFIXES, updated.changes,
			  updated.change_count);
	workload_free(&updated);
}

static void put_results(struct sheet *sheet, const struct churn *churn, enum writer writer)
{
	static const char *const writers[WRITERS] = {"no writer", "100,000 changes a second",
						     "writer flat out", "changing /0 to /8"};
	static const struct {
		const char *name;
		enum unit unit;
	} measures[MEASURES] = {
		{"lookups", UNIT_RATE},	     {"batch, median", UNIT_NS},
		{"batch, 99%", UNIT_NS},     {"batch, 99.9%", UNIT_NS},
		{"batch, slowest", UNIT_NS}, {"updates", UNIT_RATE},
		{"slowest update", UNIT_NS}, {"awaiting a grace period", UNIT_BYTES},
	};

	for (size_t i = 0; i < churn->lineup.count; i++) {
		const struct contender *engine = &churn->lineup.at[i];
		const struct samples *results = churn->results[i][writer];

		for (enum measure measure = 0; measure < MEASURES; measure++) {
			sheet_label(sheet, "%s: %s", writers[writer], measures[measure].name);
			sheet_put(sheet, engine->name, measures[measure].unit,
				  samples_median(&results[measure]), NO_TARGET);
		}
		if (writer == IDLE)
			continue;
		sheet_label(sheet, "%s: share of quiet speed", writers[writer]);
		sheet_put(
			sheet, engine->name, UNIT_RATIO,
			median_ratio(&results[LOOKUP_RATE], &churn->results[i][IDLE][LOOKUP_RATE]),
			target_if(writer == PACED, at_least(0.85)));
	}
}

void run_churn(struct bench *bench, const struct workload *input)
{
	struct sheet *sheet = bench_sheet_on(bench, "A reader beside a writer", input);
	static struct churn churn;

	churn = (struct churn){.options = &bench->options};
	churn.traffic = bench_traffic(bench, input, TRAFFIC_ROUTED);
	lineup_open(&churn.lineup, bench, sheet, input, WITH_ENGINES);
	lineup_load(&churn.lineup, input);
	run_rounds(&churn, input);
	lineup_check(&churn.lineup, input);
	for (enum writer writer = 0; writer < WRITERS; writer++)
		put_results(sheet, &churn, writer);
	sheet_note(sheet, "batches of %zu routed addresses; %s updates", bench->options.batch,
		   input->recorded_changes ? "recorded" : "synthetic");
	if (team_cores() < 2)
		sheet_note(sheet, "the threads outnumber the cores, and wait for one");
	lineup_close(&churn.lineup);
	traffic_free(&churn.traffic);
}
