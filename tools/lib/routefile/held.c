/* SPDX-License-Identifier: MIT */
/* Putting together the route of a text line, and handing it on once it is whole. */
#include "routefile/store.h"
#include "routefile/text.h"

static struct span without_zone(struct span word)
{
	const char *zone = memchr(word.at, '%', word.length);

	return zone ? (struct span){word.at, (size_t)(zone - word.at)} : word;
}

/* ip prints "default" for both families, so the rest of the line has to tell. */
static uint8_t family_of_default(const struct text *t)
{
	struct span rest = {t->label, t->held.label_length};
	uint8_t family = t->held.route.src.family;
	bool in_tunnel = false, has_scope = false;

	while (rest.length && !family) {
		const struct span word = span_word(&rest, NULL);
		struct fib_prefix address;

		in_tunnel =
			span_among(word, "encap") || (in_tunnel && !span_among(word, "via dev"));
		has_scope |= span_among(word, "scope");
		/* The family of a gateway is named only if it is not the route's. */
		if (span_among(word, "inet6"))
			family = AF_INET;
		else if (span_among(word, "pref"))
			family = AF_INET6;
		else if (!in_tunnel && span_address(without_zone(word), &address))
			family = address.family;
	}
	if (family)
		return family;
	/* ip gives every IPv6 route a metric. */
	return t->old_ipv6 && !has_scope && (t->held.route.metric || !t->held.from_ip) ? AF_INET6
										       : AF_INET;
}

static int apply_range(struct text *t, struct span label)
{
	struct fib_route *route = &t->held.route;
	struct range range = {point_of(&route->dst), t->last};
	int error = 0;

	for (bool more = true; more && !error;) {
		const struct point first = range.first;
		unsigned int len;

		more = range_take(&range, &len);
		route->dst = point_prefix(first, len, route->dst.family);
		error = reader_apply(t->reader, t->held.op, route, label);
	}
	return error;
}

static int apply(struct text *t)
{
	struct held_route *held = &t->held;
	struct reader *r = t->reader;
	struct routefile *file = r->file;
	const struct span label = {t->label, held->label_length};

	if (held->dead_paths && held->dead_paths >= held->paths) {
		r->skipped[SKIPPED_DEAD]++;
		return 0;
	}
	if (held->is_range)
		return apply_range(t, label);
	if (held->set_aside)
		r->file = &t->aside;

	const int error = reader_apply(r, held->op, &held->route, label);
	r->file = file;
	return error;
}

int text_release(struct text *t)
{
	struct held_route *held = &t->held;
	struct fib_route *route = &held->route;
	struct reader *r = t->reader;
	const uint64_t place = r->place;

	if (!held->line)
		return 0;
	r->place = held->line;
	held->line = 0;
	if (held->is_default)
		route->dst.family = family_of_default(t);
	if (route->src.len && (route->dst.family != AF_INET6 || route->src.family != AF_INET6))
		return reader_fail(r, "only an IPv6 route can have a source, which must be IPv6");
	t->old_ipv6 = route->dst.family == AF_INET6 &&
		      !(held->from_ip && memmem(t->label, held->label_length, "pref ", 5));

	const int error = apply(t);
	r->place = place;
	return error;
}

int text_finish(struct text *t)
{
	struct reader *r = t->reader;
	int error = text_release(t);

	r->place = 0;
	if (error || t->table_named || !t->aside.route_count) {
		r->skipped[SKIPPED_OTHER_TABLE] += t->aside.route_count;
		return error;
	}
	reader_warn(r, "no route names its table, so all are taken to be of table %.80s",
		    r->opts.table);
	for (size_t i = 0; i < t->aside.route_count && !error; i++) {
		struct fib_route *route = &t->aside.routes[i];

		error = reader_apply(r, FIB_OP_ADD, route,
				     span_of(routefile_label(&t->aside, route->nexthop)));
	}
	return error;
}

int text_hold(struct text *t, enum fib_op op, const struct fib_prefix *prefix)
{
	store_expect(t->reader->file, &(struct fib_route){.dst = *prefix});

	const int error = text_release(t);

	t->held = (struct held_route){.line = t->reader->place, .op = op, .route.dst = *prefix};
	return error;
}

int text_hold_written(struct text *t, enum fib_op op, struct span prefix)
{
	struct fib_prefix dst = {0};
	const bool is_default = prefix.length == strlen("default") && span_among(prefix, "default");
	int error = is_default ? 0 : reader_prefix(t->reader, prefix, &dst);

	if (!error)
		error = text_hold(t, op, &dst);
	t->held.is_default = is_default;
	return error;
}

int text_append(struct text *t, struct span text)
{
	if (text.length > sizeof(t->label) - t->held.label_length)
		return reader_fail(t->reader, "the route's label is longer than 256 KiB");
	if (t->is_json && (span_has(text, '\n') || span_has(text, '\r')))
		return reader_fail(t->reader, "a label cannot span lines");
	memcpy(t->label + t->held.label_length, text.at, text.length);
	t->held.label_length += text.length;
	return 0;
}

int text_append_field(struct text *t, struct field field)
{
	struct span text = field.text;

	for (const char *quote; field.quoted && (quote = memchr(text.at, '"', text.length));) {
		const size_t length = (size_t)(quote - text.at) + 1;
		const int error = text_append(t, (struct span){text.at, length});

		if (error)
			return error;
		text = span_from(text, length + 1);
	}
	return text_append(t, text);
}

int text_append_address(struct text *t, struct span text)
{
	struct fib_prefix address;
	char usual[FIB_TEXT_SIZE];

	if (span_has(text, ':') && fib_parse_address(&address, text.at, text.length, NULL) == 0)
		text = (struct span){usual, (size_t)fib_format_address(usual, &address)};
	return text_append(t, text);
}

int text_set_source(struct text *t, struct span text)
{
	return span_among(text, "all") ? 0 : reader_prefix(t->reader, text, &t->held.route.src);
}

int text_set_metric(struct text *t, struct span text)
{
	if (span_whole_number(text, &t->held.route.metric))
		return 0;
	return reader_fail(t->reader, "the metric '%.*s' is not a number from 0 to 4294967295",
			   SPAN_ARGS(text));
}
