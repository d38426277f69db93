/* SPDX-License-Identifier: MIT */
/*
 * Each stage runs over the whole batch before the next starts, so that the cache misses of one
 * address overlap with those of the others: lookups, then routes, then labels, then text.
 */
#include "fibctl/answers.h"

#include <stdlib.h>

#include "common/cli.h"
#include "fibctl/explain.h"
#include "fibctl/output.h"
#include "fibctl/render.h"
#include "kernel/rules.h"

struct answer {
	const struct fib_route *route; /* NULL for a miss */
	const char *label;
};

static void look_up(const struct answers *answers, uint32_t found[BATCH])
{
	struct fib_table *const *tables = answers->tables->of;
	struct in_addr ipv4[BATCH];
	struct in6_addr ipv6[BATCH];
	uint32_t results[FAMILIES][BATCH] = {0};
	size_t counts[FAMILIES] = {0}, taken[FAMILIES] = {0};

	for (size_t i = 0; i < answers->count; i++) {
		const struct query *query = &answers->queries[i];

		if (query->dst.family == AF_INET)
			ipv4[counts[IPV4]++] = query->dst.addr.v4;
		else if (query->dst.family == AF_INET6 && !query->src.len)
			ipv6[counts[IPV6]++] = query->dst.addr.v6;
	}
	if (counts[IPV4])
		fib_lookup4_batch(tables[IPV4], ipv4, results[IPV4], counts[IPV4]);
	if (counts[IPV6])
		fib_lookup6_batch(tables[IPV6], ipv6, results[IPV6], counts[IPV6]);
	for (size_t i = 0; i < answers->count; i++) {
		const struct query *query = &answers->queries[i];
		const int index = family_index(query->dst.family);

		if (!query->dst.family)
			found[i] = FIB_MISS;
		else if (index == IPV6 && query->src.len)
			found[i] = fib_lookup6_from(tables[IPV6], &query->dst.addr.v6,
						    &query->src.addr.v6);
		else
			found[i] = results[index][taken[index]++];
	}
}

static void resolve(struct answers *answers, struct answer out[BATCH])
{
	const struct routefile *file = &answers->tables->file;
	const size_t count = answers->count;
	uint32_t found[BATCH];

	look_up(answers, found);
	for (size_t i = 0; i < count; i++) {
		out[i] = (struct answer){.label = ""};
		if (found[i] == FIB_MISS)
			continue;
		out[i].route = &file->routes[found[i]];
		__builtin_prefetch(&out[i].route->dst);
		__builtin_prefetch(&out[i].route->nexthop);
		answers->any_found = true;
	}
	for (size_t i = 0; i < count && file->label_count > 1; i++) {
		if (out[i].route)
			out[i].label = routefile_label(file, out[i].route->nexthop);
		__builtin_prefetch(out[i].label);
	}
}

static void print_text(const struct answers *answers, const struct query *query,
		       const struct answer *answer)
{
	output_span(query->text);
	output_char('\t');
	if (answer->route)
		output_prefix(&answer->route->dst);
	else
		output_char('-');
	output_char('\t');
	if (answers->several_a_row || !*answer->label)
		output_cell(answer->label);
	else
		output_span(span_of(answer->label));
	if (!query->row_goes_on)
		output_char('\n');
}

static void print_json(const struct answers *answers, const struct query *query,
		       const struct answer *answer)
{
	char source[FIB_TEXT_SIZE];
	const bool has_source = query->src.len && fib_format_address(source, &query->src) > 0;
	char *address = cli_need(strndup(query->text.at, query->text.length));
	json_t *object = json_pack("{s:o,s:s?}", "address", render_json_text(address), "source",
				   has_source ? source : NULL);

	free(address);
	render_json_route(object, answer->route, answer->label);
	if (answers->explain)
		render_set(object, "path",
			   query->dst.family ? explain_json(answers->tables, query) : json_null());
	render_print_json(object, 0);
}

void answers_flush(struct answers *answers)
{
	struct answer found[BATCH];
	const size_t count = answers->count;

	resolve(answers, found);
	answers->count = 0;
	for (size_t i = 0; i < count; i++) {
		const struct query *query = &answers->queries[i];

		if (answers->rule_warnings && query->dst.family &&
		    kernel_warn_if_diverted(answers->tables->kernel, &query->dst, &query->src,
					    found[i].route) &&
		    --answers->rule_warnings == 0)
			cli_warn("further addresses that the rules divert are not named");
		if (answers->json) {
			print_json(answers, query, &found[i]);
			continue;
		}
		print_text(answers, query, &found[i]);
		if (answers->explain && query->dst.family) {
			output_flush();
			explain_print(answers->tables, query);
		}
	}
}
