/* SPDX-License-Identifier: MIT */
/* Tab-separated rows for standard output. */
#include "fibctl/output.h"

#include <stdio.h>

#include "fibctl/render.h"

static char buffer[128 * 1024];
static size_t used;

void output_flush(void)
{
	fwrite_unlocked(buffer, 1, used, stdout);
	used = 0;
}

static char *reserve(size_t size)
{
	if (size > sizeof(buffer) - used)
		output_flush();
	return buffer + used;
}

void output_char(char c)
{
	*reserve(1) = c;
	used++;
}

void output_span(struct span text)
{
	char *at = reserve(text.length);

	if (text.length > sizeof(buffer)) {
		fwrite_unlocked(text.at, 1, text.length, stdout);
		return;
	}
	memcpy(at, text.at, text.length);
	used += text.length;
}

void output_prefix(const struct fib_prefix *prefix)
{
	const int length = fib_format_prefix(reserve(FIB_TEXT_SIZE), prefix);

	used += (size_t)length;
}

void output_cell(const char *label)
{
	for (const char *at = *label ? label : "-"; *at; at++)
		output_char((char)(*at == '\t' ? ' ' : *at));
}

void output_route(const struct fib_route *route, const char *label)
{
	const bool has_key = route->src.len || route->metric;

	output_prefix(&route->dst);
	if (has_key || *label) {
		output_char('\t');
		output_span(span_of(*label ? label : "-"));
	}
	if (has_key) {
		output_char('\t');
		output_span(span_of(render_key(route).text));
	}
	output_char('\n');
}
