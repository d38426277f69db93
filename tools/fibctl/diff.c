/* SPDX-License-Identifier: MIT */
/* fibctl diff: the addresses that two tables route differently. */
#include <stdio.h>
#include <stdlib.h>

#include "common/cli.h"
#include "fibctl/commands.h"
#include "fibctl/output.h"
#include "fibctl/render.h"
#include "fibctl/runs.h"

/* As diff(1)'s. */
enum { SAME, DIFFERENT };

static const char help[] =
	"Usage: fibctl diff [OPTION]... OLD NEW\n"
	"Print prefix<TAB>old label<TAB>new label for the addresses that are routed\n"
	"differently, with - for no route or no label. --kernel stands in place of NEW.\n"
	"The exit status is 0 if there are none, and 1 if there are some.\n"
	"\nExamples:\n"
	"  fibctl diff --label origin-as monday.mrt.gz tuesday.mrt.gz\n"
	"  ip route | fibctl diff before.txt -\n"
	"\nOptions:\n"
	"  --from ADDRESS      the packets' source, for source-specific IPv6 routes\n"
	"  --json              print one JSON object a line; no route is null, no label \"\"\n";

static const struct option options[] = {
	{"from", required_argument, NULL, OPTION_FROM},
	{"json", no_argument, NULL, 'j'},
	{0},
};

struct diff {
	struct routefile labels;
	bool json;
};

static json_t *json_label(const struct diff *diff, uint32_t label)
{
	return label == NO_ROUTE ? json_null()
				 : render_json_text(routefile_label(&diff->labels, label));
}

static void print_label(const struct diff *diff, uint32_t label)
{
	output_char('\t');
	output_cell(label == NO_ROUTE ? "" : routefile_label(&diff->labels, label));
}

static void print_change(const struct diff *diff, const struct fib_prefix *prefix, uint32_t old,
			 uint32_t new)
{
	if (diff->json) {
		render_print_json(json_pack("{s:s,s:o,s:o}", "prefix", render_prefix(prefix).text,
					    "old", json_label(diff, old), "new",
					    json_label(diff, new)),
				  0);
		return;
	}
	output_prefix(prefix);
	print_label(diff, old);
	print_label(diff, new);
	output_char('\n');
}

/* Each step ends a run on one side at least, so no two steps can share a line of output. */
static bool compare(const struct diff *diff, const struct runs *olds, const struct runs *news,
		    int family)
{
	const struct run *old = olds->of, *new = news->of;
	struct range range = {0};
	bool differs = false;

	while (old < olds->of + olds->count) {
		range.last = point_below(old->last, new->last) ? old->last : new->last;
		for (bool more = old->label != new->label; more; differs = true) {
			const struct point first = range.first;
			unsigned int len;

			more = range_take(&range, &len);

			const struct fib_prefix prefix = point_prefix(first, len, family);
			print_change(diff, &prefix, old->label, new->label);
		}
		range.first = point_after(range.last);
		old += point_equal(old->last, range.last);
		new += point_equal(new->last, range.last);
	}
	return differs;
}

int diff_main(int argc, char **argv)
{
	struct source new = {0};
	struct diff diff = {0};
	struct runs olds[FAMILIES], news[FAMILIES];
	bool differs = false;

	while (source_getopt(&new, argc, argv, options, help) != -1)
		diff.json = true;
	if (optind == argc)
		cli_die("diff compares two route files, or one with --kernel");

	struct source old = new;
	if (new.is_kernel) {
		old.is_kernel = false;
		old.path = argv[optind++];
	} else {
		new.path = argv[optind++];
		if (strcmp(old.path, "-") == 0 && strcmp(new.path, "-") == 0)
			cli_die("standard input cannot hold both files");
	}
	source_no_more_operands(argc, argv);
	runs_load(olds, &old, &diff.labels);
	runs_load(news, &new, &diff.labels);
	for (int index = 0; index < FAMILIES; index++) {
		differs |= compare(&diff, &olds[index], &news[index], family_at(index));
		free(olds[index].of);
		free(news[index].of);
	}
	output_flush();
	routefile_free(&diff.labels);
	return differs ? DIFFERENT : SAME;
}
