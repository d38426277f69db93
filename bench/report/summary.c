/* SPDX-License-Identifier: MIT */
/* Picking a summary's figures from a report, by the names that saved runs have too. */
#include "report/summary.h"

#include <libfib/text.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MEAN ", geometric mean"

/* Two runs on an idle machine differ by about this much. */
#define LEVEL_WITHIN 0.05

static const struct {
	const char *experiment, *title;
} parts[PARTS] = {
	[PART_LOOKUPS] = {"lookups", "Time per lookup"},
	[PART_LOAD] = {"load", "Bulk load"},
	[PART_UPDATES] = {"updates", "Time per single change"},
	[PART_MEMORY] = {"memory", "Memory"},
};

/* The label of a lookup goes on with its traffic. A lookup that is not here keeps its label. */
static const struct topic {
	const char *label, *name;
	bool is_headline;
} topics[] = {
	{"reader", "inline lookup", true},
	{"reader and rte_lpm", "  beside rte_lpm", false},
	{"batch of 16", "batch of 16", true},
	{"batch of 64", "batch of 64", true},
	{"single", "_rcu lookup", false},
	{"self-locking", "plain lookup", true},
	{"latency", "dependent lookup", false},
	{"whole table, shuffled", "bulk load", true},
	{"growing from empty, mean", "add from empty", true},
	{"updates, mean", "update", true},
	{"updates, slowest", "slowest update", false},
	{"accounted", "memory", true},
};

static const struct topic *find_topic(const char *label, size_t length)
{
	for (size_t i = 0; i < sizeof(topics) / sizeof(*topics); i++)
		if (strlen(topics[i].label) == length && !strncmp(topics[i].label, label, length))
			return &topics[i];
	return NULL;
}

/* The factor is that of the two figures shown. The ratios of the rounds say how sure it is. */
static struct comparison compare(const struct sheet *sheet, const struct row *ours)
{
	struct comparison result = {.ours = ours, .theirs = sheet_find(sheet, ours, "dpdk")};
	char series[CELL_SIZE];

	if (!result.theirs)
		return result;
	snprintf(series, sizeof(series), "dpdk/%s", ours->series);

	const struct row *ratio = sheet_find(sheet, ours, series);
	const double us = ours->figure.value, them = result.theirs->figure.value;
	const double spread = ratio ? ratio->figure.mad / ratio->figure.value : 0;

	result.factor = fmax(us, them) / fmin(us, them);
	if (fmin(us, them) <= 0 || (ratio && row_is_noise(ratio)))
		result.verdict = VERDICT_NOISE;
	else if (result.factor <= 1 + fmax(spread, LEVEL_WITHIN))
		result.verdict = VERDICT_LEVEL;
	else
		result.verdict = us < them ? VERDICT_WIN : VERDICT_LOSS;
	return result;
}

static bool has_means(const struct sheet *sheet)
{
	for (size_t i = 0; i < sheet->row_count; i++)
		if (strstr(sheet->rows[i].label, MEAN))
			return true;
	return false;
}

static void count_case(struct digest *digest, const struct comparison *comparison)
{
	digest->cases++;
	if (comparison->verdict != VERDICT_LOSS)
		return;
	digest->losses++;
	if (comparison->factor > digest->worst.factor)
		digest->worst = *comparison;
}

static void add_line(struct digest *digest, struct comparison line, enum part part)
{
	const char *label = line.ours->label;
	const size_t length = part == PART_LOOKUPS ? strcspn(label, ",") : strlen(label);
	const char *traffic = strcmp(label + length, MEAN) ? label + length : "";
	const struct topic *topic = find_topic(label, length);

	if (topic)
		snprintf(line.name, sizeof(line.name), "%s%s", topic->name, traffic);
	else if (part == PART_LOOKUPS)
		snprintf(line.name, sizeof(line.name), "%.*s%s", (int)length, label, traffic);
	else
		return;
	line.is_headline = topic && topic->is_headline;
	digest->lines = cli_need(reallocarray(digest->lines, digest->line_count + 1, sizeof(line)));
	digest->lines[digest->line_count++] = line;
}

/* The first series of a sheet is the engine that is compared with DPDK. */
static void add_sheet(struct digest *digest, const struct sheet *sheet, enum part part)
{
	const bool only_means = has_means(sheet);

	digest->sheets[part] = sheet;
	for (const struct row *row = sheet->rows; row < sheet->rows + sheet->row_count; row++) {
		if (strcmp(row->series, sheet->rows->series) != 0)
			continue;

		const struct comparison comparison = compare(sheet, row);
		const bool is_mean = strstr(row->label, MEAN);

		if (comparison.theirs && row->unit == UNIT_NS && !is_mean)
			count_case(digest, &comparison);
		if (is_mean || !only_means)
			add_line(digest, comparison, part);
	}
}

/* Two files may have the same name and size, so a digest that has @part is passed over. */
static struct digest *digest_for(struct summary *summary, const char *input, enum part part)
{
	struct digest *digest;

	for (size_t i = 0; i < summary->count; i++) {
		digest = &summary->digests[i];
		if (!digest->sheets[part] && !strcmp(digest->input, input))
			return digest;
	}
	summary->digests =
		cli_need(reallocarray(summary->digests, summary->count + 1, sizeof(*digest)));
	digest = &summary->digests[summary->count++];
	*digest = (struct digest){input, .family = strncmp(input, "IPv6", 4) ? "IPv4" : "IPv6"};
	return digest;
}

/* Return: PARTS if @sheet is none. The sheets of a comparison of two runs have no engine. */
static enum part part_of(const struct sheet *sheet)
{
	enum fib_engine engine;
	enum part part = 0;

	if (!sheet->row_count || fib_parse_engine(&engine, sheet->rows->series))
		return PARTS;
	while (part < PARTS && (strcmp(sheet->experiment, parts[part].experiment) != 0 ||
				strcmp(sheet->title, parts[part].title) != 0))
		part++;
	return part;
}

static const char *find_note(const struct sheet *sheet, const char *start)
{
	for (size_t i = 0; i < sheet->note_count; i++)
		if (!strncmp(sheet->notes[i], start, strlen(start)))
			return sheet->notes[i];
	return NULL;
}

static const char *find_fact(const struct report *report, const char *name)
{
	for (size_t i = 0; i < report->fact_count; i++)
		if (!strcmp(report->facts[i].name, name))
			return report->facts[i].text;
	return "unknown";
}

static void set_title(struct summary *summary, const struct report *report,
		      const struct sheet *sheet)
{
	const char *note = find_note(sheet, "dpdk: ");
	const char *peer = note ? note + strlen("dpdk: ") : "";

	snprintf(summary->title, sizeof(summary->title), "libfib (%s)%s%.*s, on %s",
		 sheet->rows->series, note ? " beside " : "", (int)strcspn(peer, ","), peer,
		 find_fact(report, "machine"));
}

struct summary summary_of(const struct report *report)
{
	struct summary summary = {.is_quick = strstr(find_fact(report, "figures"), "quick")};

	for (const struct sheet *sheet = report->sheets; sheet; sheet = sheet->next) {
		const enum part part = part_of(sheet);

		if (part == PARTS)
			continue;
		if (!summary.count)
			set_title(&summary, report, sheet);
		if (!summary.without_dpdk)
			summary.without_dpdk = find_note(sheet, "dpdk is left out");
		summary.has_means |= has_means(sheet);
		add_sheet(digest_for(&summary, sheet->input, part), sheet, part);
	}
	return summary;
}

void summary_free(struct summary *summary)
{
	for (size_t i = 0; i < summary->count; i++)
		free(summary->digests[i].lines);
	free(summary->digests);
}

const struct comparison *digest_find(const struct digest *digest, const char *name)
{
	for (size_t i = 0; i < digest->line_count; i++)
		if (!strcmp(digest->lines[i].name, name))
			return &digest->lines[i];
	return NULL;
}

void format_verdict(char text[CELL_SIZE], const struct comparison *comparison)
{
	static const char *const words[][2] = {
		[VERDICT_NONE] = {"", ""},
		[VERDICT_NOISE] = {"noise", "noise"},
		[VERDICT_LEVEL] = {"level", "level"},
		[VERDICT_WIN] = {"faster", "smaller"},
		[VERDICT_LOSS] = {"slower", "larger"},
	};
	const char *word = words[comparison->verdict][comparison->ours->unit == UNIT_BYTES];

	if (comparison->verdict == VERDICT_WIN || comparison->verdict == VERDICT_LOSS)
		snprintf(text, CELL_SIZE, "%.*fx %s", comparison->factor < 9.95, comparison->factor,
			 word);
	else
		snprintf(text, CELL_SIZE, "%s", word);
}
