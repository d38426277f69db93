/* SPDX-License-Identifier: MIT */
/* fibbench: times libfib's engines beside DPDK and the running kernel. See docs/benchmarks.md. */
#include "common/progress.h"
#include "experiments/experiments.h"
#include "harness/inputs.h"
#include "measure/clock.h"
#include "measure/machine.h"
#include "report/formats.h"
#include "report/summary.h"

#include <strings.h>

struct experiment {
	const char *name, *summary;
	input_fn *on_input;
	family_fn *on_family;
	finish_fn *finish;
};

/* The first few run by default. */
#define DEFAULT_EXPERIMENTS 4
#define DEFAULT_SET	    ((1U << DEFAULT_EXPERIMENTS) - 1)
#define SUMMARY_NEEDS	    "--summary needs one of lookups, load, updates and memory"

static const struct experiment experiments[] = {
	{"lookups", "each call on each kind of traffic, beside DPDK", .on_input = run_lookups},
	{"load", "bulk load of a shuffled table", .on_input = run_load},
	{"updates", "single adds, changes and removals, /0 to /8 too", .on_input = run_updates},
	{"memory", "accounted, resident and in Linux; small tables", .on_input = run_memory,
	 .on_family = run_small_tables},
	{"bursts", "the reader and short batches, with 6 and 1,000 next hops",
	 .on_input = run_bursts},
	{"hosts", "traffic to host routes, alone and beside the table", .on_input = run_hosts},
	{"sources", "IPv6 lookups with a source, beside 100 source routes",
	 .on_input = run_sources},
	{"vrfs", "bursts across 64 small tables, against bursts in one", .on_input = run_vrfs},
	{"aged", "lookups after single adds and updates, against a bulk load",
	 .on_input = run_aged},
	{"shapes", "memory of tables unlike the Internet's", .on_input = run_distinct_values,
	 .on_family = run_shapes},
	{"scaling", "load time and memory at ten times the routes", .on_family = run_scaling},
	{"growth", "peaks of memory and long changes, also at ten times the size",
	 .on_input = run_growth},
	{"linux", "single lookups beside the running kernel's", .on_input = run_linux},
	{"sweep", "batch sizes, next hops, table sizes and shapes, beside DPDK", run_sweep_of_view,
	 run_sweep_of_shapes, sum_up_sweep},
	{"calls", "every call of the table API, on a tiny table and a huge one",
	 .on_input = run_calls},
	{"size", "time, depth and memory from 100 to 2 million routes (Bernat)",
	 .on_input = run_size_of_view, .on_family = run_size_of_shapes},
	{"threads", "1 to N readers, under RCU and behind a lock (Kubeček)",
	 .on_input = run_threads_on_view, .on_family = run_threads},
	{"churn", "a reader beside a writer; many small tables updated at once",
	 .on_input = run_churn, .on_family = run_many_tables},
	{"router", "what the router adds to a lookup; replacing a next hop", .on_input = run_router,
	 .on_family = run_nexthops},
	{"forward", "the forwarding call, beside DPDK and Linux, and under rules and VRFs",
	 .on_input = run_forward},
	{"rules", "default rules, the shortcut off, and 10 to 1,000 rules", .on_input = run_rules},
	{"reach", "changes to a router that holds many links, routes or addresses",
	 .on_input = run_reach_of_view, .on_family = run_reach},
	{"addresses", "20 to 10,000 local addresses, against 256 buckets (Brouer)",
	 .on_family = run_addresses},
};

#define EXPERIMENTS (sizeof(experiments) / sizeof(*experiments))

static void print_help(void)
{
	puts("Usage: fibbench [OPTION]... [EXPERIMENT]...\n"
	     "       fibbench [OPTION]... show RUN.json\n"
	     "       fibbench [OPTION]... compare OLD.json NEW.json\n"
	     "\n"
	     "Experiments (* by default):");
	for (size_t i = 0; i < EXPERIMENTS; i++)
		printf("%c %-17s %s\n", i < DEFAULT_EXPERIMENTS ? '*' : ' ', experiments[i].name,
		       experiments[i].summary);
	printf("  %-17s %s\n", "all", "every one of them");
	options_describe(stdout);
}

/* A bit for each experiment that is named. */
static unsigned int chosen_experiments(const struct options *options)
{
	unsigned int chosen = 0;

	for (size_t i = 0; i < options->word_count; i++) {
		const char *word = options->words[i];
		unsigned int named = strcasecmp(word, "all") ? 0 : ~0U;

		for (unsigned int e = 0; e < EXPERIMENTS; e++)
			named |= strcasecmp(word, experiments[e].name) ? 0 : 1U << e;
		if (!named)
			cli_die("'%s' is no experiment (--help lists them); "
				"each route file needs a --routes of its own",
				word);
		chosen |= named;
	}
	if (chosen && !(chosen & DEFAULT_SET) && options->format == FORMAT_SUMMARY)
		cli_die(SUMMARY_NEEDS);
	return chosen ? chosen : DEFAULT_SET;
}

static void run_experiment(struct bench *bench, const struct experiment *experiment,
			   const struct inputs *inputs)
{
	bench->experiment = experiment->name;
	/* Nothing else is printed until the end. */
	if (bench->options.format == FORMAT_SUMMARY)
		cli_warn("measuring %s", experiment->name);
	for (size_t i = 0; experiment->on_input && i < inputs->count; i++)
		experiment->on_input(bench, &inputs->at[i]);
	if (experiment->on_family && wants_family(&bench->options, AF_INET))
		experiment->on_family(bench, AF_INET);
	if (experiment->on_family && wants_family(&bench->options, AF_INET6))
		experiment->on_family(bench, AF_INET6);
	if (experiment->finish)
		experiment->finish(bench);
}

static void run_experiments(struct bench *bench)
{
	const struct options *options = &bench->options;
	unsigned int chosen = chosen_experiments(options);
	struct inputs inputs = {0};

	clock_calibrate();
	machine_describe(&bench->report);
	report_fact(&bench->report, "figures", "%s",
		    options->quick ? "of a quick check, so the times mean little"
				   : "medians of alternating rounds ± median absolute deviation");
	for (unsigned int e = 0; e < EXPERIMENTS; e++)
		if (in_set(chosen, e) && experiments[e].on_input && !inputs.count)
			inputs_read(&inputs, options, &bench->report);
	for (unsigned int e = 0; e < EXPERIMENTS; e++)
		if (in_set(chosen, e))
			run_experiment(bench, &experiments[e], &inputs);
	inputs_free(&inputs);
	if (!bench->report.sheets)
		cli_die("no table's name holds '%s'", options->shape);
}

/* Whether the command line is @name and its @files, which it must have. */
static bool is_command(const struct options *options, const char *name, size_t files)
{
	if (!options->word_count || strcasecmp(options->words[0], name) != 0)
		return false;
	if (options->word_count != files + 1)
		cli_die("%s takes %s saved by --json", name, files == 1 ? "one run" : "two runs");
	return true;
}

static void write_summary(const struct report *report)
{
	struct summary summary = summary_of(report);

	if (!summary.count)
		cli_die(SUMMARY_NEEDS);
	screen_write(stdout, &summary);
	summary_free(&summary);
}

static void write_report(struct bench *bench)
{
	progress_clear();
	if (bench->options.format == FORMAT_JSON) {
		json_write(stdout, &bench->report);
	} else if (bench->options.format == FORMAT_CSV) {
		csv_write(stdout, &bench->report);
	} else if (bench->options.format == FORMAT_SUMMARY) {
		write_summary(&bench->report);
	} else {
		bench_show(bench);
		if (bench->options.targets)
			table_write_targets_met(stdout, &bench->report);
	}
	fflush(stdout);
	if (bench->options.plot)
		page_write(bench->options.plot, &bench->report, bench->options.targets);
}

int main(int argc, char **argv)
{
	static struct bench bench;
	const struct options *options = &bench.options;

	cli_start();
	options_parse(&bench.options, argc, argv);
	if (options->help) {
		print_help();
		return cli_finish(CLI_OK);
	}
	if (options->plot)
		page_prepare(options->plot);
	if (is_command(options, "show", 1))
		json_read(&bench.report, options->words[1]);
	else if (is_command(options, "compare", 2))
		report_compare(&bench.report, options->words[1], options->words[2]);
	else
		run_experiments(&bench);
	write_report(&bench);
	report_free(&bench.report);
	return cli_finish(CLI_OK);
}
