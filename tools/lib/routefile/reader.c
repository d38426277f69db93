/* SPDX-License-Identifier: MIT */
/* Messages that name their place, and the way from a parser to the store. */
#include "routefile/reader.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "routefile/store.h"

#define NAMED_CONFLICTS 5

__attribute__((format(printf, 3, 0))) static void
describe(const struct reader *r, char text[ROUTEFILE_ERROR_SIZE], const char *format, va_list args)
{
	int used = snprintf(text, ROUTEFILE_ERROR_SIZE, "%.400s:", r->name);

	if (r->binary)
		used += sprintf(text + used, " offset %" PRIu64 ":", r->place);
	else if (r->place)
		used += sprintf(text + used, "%" PRIu64 ":", r->place);
	text[used++] = ' ';
	vsnprintf(text + used, ROUTEFILE_ERROR_SIZE - (size_t)used, format, args);
}

int reader_fail(struct reader *r, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	describe(r, r->error, format, args);
	va_end(args);
	return -EINVAL;
}

void reader_warn(struct reader *r, const char *format, ...)
{
	char text[ROUTEFILE_ERROR_SIZE];
	va_list args;

	if (!r->opts.warn)
		return;
	va_start(args, format);
	describe(r, text, format, args);
	va_end(args);
	r->opts.warn("%s", text);
}

int reader_cut_off(struct reader *r, const char *cause)
{
	if (!r->opts.allow_truncated)
		return reader_fail(r, "%s (fibctl --allow-truncated keeps what comes before)",
				   cause);
	reader_warn(r, "%s; keeping what comes before", cause);
	return 0;
}

int reader_input_failed(struct reader *r, int error)
{
	if (r->input.cut_off)
		return reader_cut_off(r, r->input.error);
	reader_fail(r, "%s", r->input.error);
	return error;
}

void reader_tick(struct reader *r)
{
	char task[64];

	if (++r->ticks % 4096 || !r->opts.progress)
		return;
	snprintf(task, sizeof(task),
		 r->size ? "reading %.40s" : "bytes read from %.40s:", basename(r->name));
	r->opts.progress(task, input_position(&r->input), r->size);
}

int reader_prefix(struct reader *r, struct span text, struct fib_prefix *prefix)
{
	const unsigned int flags = r->opts.mask_host_bits ? FIB_PARSE_MASK_HOST_BITS : 0;
	char masked[FIB_TEXT_SIZE];
	const char *cause;

	if (fib_parse_prefix(prefix, text.at, text.length, flags, &cause) == 0)
		return 0;

	const char *slash = memchr(text.at, '/', text.length);
	if (slash) {
		const struct span length = span_from(text, (size_t)(slash - text.at) + 1);

		text.length -= length.length - span_without_zero_fraction(length).length;
		if (fib_parse_prefix(prefix, text.at, text.length, flags, &cause) == 0)
			return 0;
	}
	if (fib_parse_prefix(prefix, text.at, text.length, FIB_PARSE_MASK_HOST_BITS, NULL) == 0) {
		fib_format_prefix(masked, prefix);
		return reader_fail(r, "'%.*s': %s; write %s (or use fibctl --mask-host-bits)",
				   SPAN_ARGS(text), cause, masked);
	}

	if (span_has(text, '\033'))
		cause = "it holds colour codes; ip -color=never leaves them out";
	return reader_fail(r, "'%.*s': %s", SPAN_ARGS(text), cause);
}

static void note_repeat(struct reader *r, const struct fib_route *route, struct span label)
{
	const struct span kept = span_of(routefile_label(r->file, route->nexthop));
	char prefix[FIB_TEXT_SIZE];

	if (kept.length == label.length && memcmp(kept.at, label.at, label.length) == 0)
		return;
	/* BGP peers differ as a matter of course, so their total is enough. */
	if (++r->conflicts > NAMED_CONFLICTS || r->peer_count)
		return;
	fib_format_prefix(prefix, &route->dst);
	reader_warn(r, "%s is given again with the label '%.*s'; keeping the first, '%.*s'", prefix,
		    SPAN_ARGS(label), SPAN_ARGS(kept));
}

/* The router preference in a label of ip's words: -1, 0 or 1. */
static int preference_of(struct span label)
{
	while (label.length) {
		if (!span_among(span_word(&label, NULL), "pref"))
			continue;

		const struct span value = span_word(&label, NULL);
		return span_among(value, "high") - span_among(value, "low");
	}
	return 0;
}

/* @route has the key and the label number of one that is there. Return: as store_apply(). */
static int settle_repeat(struct reader *r, struct fib_route *route, struct span label)
{
	const int gain =
		route->dst.family != AF_INET6 || r->peer_count
			? 0
			: preference_of(label) -
				  preference_of(span_of(routefile_label(r->file, route->nexthop)));

	if (gain)
		r->skipped[SKIPPED_OUTRANKED]++;
	else
		note_repeat(r, route, label);
	return gain > 0 ? store_apply(r->file, FIB_OP_REPLACE, route, label, r->opts.keep_changes)
			: 0;
}

bool reader_admit_bgp(struct reader *r, const struct fib_prefix *prefix)
{
	const bool admitted = prefix->len || r->opts.label != ROUTEFILE_ORIGIN_AS;

	r->skipped[SKIPPED_BGP_DEFAULT] += !admitted;
	return admitted;
}

int reader_apply(struct reader *r, enum fib_op op, struct fib_route *route, struct span label)
{
	if (r->opts.allow_repeats && op == FIB_OP_ADD && !label.length && !r->opts.keep_changes &&
	    store_append(r->file, route))
		return 0;

	int error = store_apply(r->file, op, route, label, r->opts.keep_changes);

	if (error == -EEXIST)
		error = settle_repeat(r, route, label);
	if (error == -ENOSPC)
		reader_fail(r, "more than %d routes, labels or updates", STORE_MAX_ROUTES);
	else if (error)
		reader_fail(r, "%s", strerror(-error));
	return error;
}
