/* SPDX-License-Identifier: MIT */
/* From route sources to workloads. Every source ends in add_source(). */
#include "harness/inputs.h"

#include "common/progress.h"
#include "kernel/routes.h"
#include "routefile/routefile.h"

#include <stdlib.h>
#include <string.h>

static const int families[] = {AF_INET, AF_INET6};

static void keep(struct inputs *inputs, const struct options *options, struct workload *workload)
{
	workload_add_local_routes(workload);
	if (options->nexthops)
		workload_draw_nexthops(workload, options->nexthops);
	workload_shuffle(workload);
	inputs->at = cli_need(reallocarray(inputs->at, inputs->count + 1, sizeof(*inputs->at)));
	inputs->at[inputs->count++] = *workload;
}

static size_t add_family(struct inputs *inputs, const struct options *options, const char *name,
			 int family, const struct fib_route *routes, size_t count)
{
	struct workload workload = workload_new(family, count, "%s", name);
	struct prefix_set seen = prefix_set_new(count);
	size_t skipped = 0;

	for (const struct fib_route *route = routes; route < routes + count; route++) {
		if (route->dst.family != family)
			continue;
		skipped += route->src.len ||
			   !workload_offer(&workload, &seen, &route->dst, route->nexthop);
		if (route->nexthop >= workload.nexthops)
			workload.nexthops = route->nexthop + 1;
	}
	prefix_set_free(&seen);
	if (skipped)
		cli_warn("%s: leaving out %zu routes that have a source or repeat a destination",
			 workload.name, skipped);
	if (!workload.count) {
		workload_free(&workload);
		return 0;
	}
	if (!options->nexthops && workload.nexthops < 2)
		cli_die("%s has no labels, so --nexthops file does not apply", name);
	keep(inputs, options, &workload);
	return 1;
}

/* @routes may be of both families. Their next hops are small numbers, one for each label. */
static void add_source(struct inputs *inputs, const struct options *options, const char *name,
		       const struct fib_route *routes, size_t count)
{
	size_t added = 0;

	for (size_t i = 0; i < 2; i++)
		if (wants_family(options, families[i]))
			added += add_family(inputs, options, name, families[i], routes, count);
	if (!added)
		cli_warn("%s has no routes to time", name);
}

static struct routefile read_file(const char *path, bool keep_changes)
{
	struct routefile_opts opts = {
		.keep_changes = keep_changes,
		.warn = cli_warn,
		.progress = progress_show,
	};
	char error[ROUTEFILE_ERROR_SIZE];
	struct routefile file;

	if (routefile_read(&file, path, &opts, error))
		cli_die("%s", error);
	return file;
}

static void add_file(struct inputs *inputs, const struct options *options, const char *path)
{
	struct routefile file = read_file(path, false);

	add_source(inputs, options, basename(path), file.routes, file.route_count);
	routefile_free(&file);
}

static void add_kernel(struct inputs *inputs, const struct options *options)
{
	struct routefile file;

	kernel_routes_load(&file, NULL, false);
	add_source(inputs, options, "kernel", file.routes, file.route_count);
	routefile_free(&file);
}

static void add_views(struct inputs *inputs, const struct options *options)
{
	for (size_t i = 0; i < 2; i++) {
		if (!wants_family(options, families[i]))
			continue;

		size_t count = options->view_routes ? options->view_routes : view_size(families[i]);
		struct workload view = view_invent(families[i], count);

		keep(inputs, options, &view);
	}
}

/* The files follow one another in one stream. A table that it does not touch gets a made-up one. */
static void add_changes(struct inputs *inputs, const struct options *options)
{
	struct fib_change *events = NULL;
	size_t count = 0;

	for (size_t i = 0; i < options->updates.count; i++) {
		struct routefile file = read_file(options->updates.at[i], true);

		if (!file.change_count)
			cli_die("%s has no updates", options->updates.at[i]);
		events = cli_need(reallocarray(events, count + file.change_count, sizeof(*events)));
		memcpy(events + count, file.changes, file.change_count * sizeof(*events));
		count += file.change_count;
		routefile_free(&file);
	}
	for (struct workload *input = inputs->at; input < inputs->at + inputs->count; input++) {
		if (count)
			changes_adopt(input, events, count);
		if (!input->change_count)
			changes_invent(input, input->count / 5 + 300);
	}
	free(events);
}

void inputs_read(struct inputs *inputs, const struct options *options, struct report *report)
{
	char nexthops[32] = "the files' labels";

	for (size_t i = 0; i < options->routes.count; i++)
		add_file(inputs, options, options->routes.at[i]);
	if (options->kernel)
		add_kernel(inputs, options);
	if (!has_real_routes(options))
		add_views(inputs, options);
	if (!inputs->count)
		cli_die("there is nothing to time");
	add_changes(inputs, options);
	if (options->nexthops)
		snprintf(nexthops, sizeof(nexthops), "%u", options->nexthops);
	report_fact(report, "routes", "%s, plus a default and local routes; next hops from %s",
		    has_real_routes(options) ? "as given" : "synthetic (--routes takes real ones)",
		    nexthops);
}

void inputs_free(struct inputs *inputs)
{
	for (size_t i = 0; i < inputs->count; i++)
		workload_free(&inputs->at[i]);
	free(inputs->at);
}
