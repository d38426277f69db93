/* SPDX-License-Identifier: MIT */
/*
 * JSON. Providers' address lists share no schema, so the whole document is searched: an object is
 * read as a row whose keys are its header, and an array of prefixes as a list.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "routefile/extent.h"
#include "routefile/json_route.h"

/* jansson holds a document whole, in some twelve times its size. */
#define MAX_JSON_SIZE ((size_t)256 << 20)
#define JSON_BLANKS   " \t\r\n"
#define NUMBER_SIZE   32

/* An object's strings and numbers. One serves all objects, as it is done with before they nest. */
struct row {
	struct layout layout;
	struct span names[MAX_COLUMNS];
	struct field cells[MAX_COLUMNS];
	char numbers[MAX_COLUMNS][NUMBER_SIZE];
	int count;
};

struct walk {
	struct text *text;
	struct row row;
	bool any_prefix;
	bool in_route; /* where a bare address is a gateway or the like */
};

static int walk_value(struct walk *walk, json_t *value, const char *key, const char *label);

static struct span string_of(const json_t *value)
{
	return span_trim((struct span){json_string_value(value), json_string_length(value)});
}

static bool is_prefix(struct span text)
{
	struct fib_prefix prefix;

	return span_has(text, '/') &&
	       fib_parse_prefix(&prefix, text.at, text.length, FIB_PARSE_MASK_HOST_BITS, NULL) == 0;
}

static bool is_range(struct span text)
{
	const char *dash = memchr(text.at, '-', text.length);
	struct fib_prefix first;

	return dash &&
	       span_address(span_trim((struct span){text.at, (size_t)(dash - text.at)}), &first);
}

static bool is_destination(struct span text)
{
	return span_resembles_address(text) || span_among(text, "default");
}

static int hold_listed(struct walk *walk, struct span prefix, const char *label)
{
	const int error = extent_hold_written(walk->text, FIB_OP_ADD, prefix);

	walk->any_prefix = true;
	return error || !label ? error : text_append(walk->text, span_trim(span_of(label)));
}

static void fill_row(struct row *row, json_t *object, const struct routefile_opts *opts)
{
	const char *key;
	json_t *value;

	row->count = 0;
	json_object_foreach(object, key, value)
	{
		if (row->count == MAX_COLUMNS - 1)
			break;

		char *number = row->numbers[row->count];
		if (json_is_number(value))
			snprintf(number, NUMBER_SIZE, "%.17g", json_number_value(value));
		else if (!json_is_string(value) || !string_of(value).length)
			continue;
		row->names[row->count] = span_of(key);
		row->cells[row->count++] = (struct field){
			.text = json_is_string(value) ? string_of(value) : span_of(number)};
	}
	header_assign(&row->layout, opts, row->names, row->count);
}

static const char *filled_string(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text && *text ? text : NULL;
}

/* The label for all that @object holds, or NULL. @number has room for one that is a number. */
static const char *find_label(struct walk *walk, const json_t *object, const char *inherited,
			      char number[NUMBER_SIZE])
{
	const struct row *row = &walk->row;
	const int own = row->layout.position[COLUMN_LABEL];
	const bool is_chosen = walk->text->reader->opts.column != NULL;

	if (own >= 0 && (is_chosen ? row->layout.label_is_chosen : !row->layout.doubtful[own])) {
		const char *text = filled_string(object, row->names[own].at);

		walk->text->reader->column_found |= is_chosen;
		return text ? text : memcpy(number, row->numbers[own], NUMBER_SIZE);
	}
	if (is_chosen)
		return inherited;
	if (filled_string(object, "service"))
		return filled_string(object, "service");
	return inherited ? inherited : filled_string(object, "region");
}

static int hold_row(struct walk *walk, const char *label)
{
	struct row *row = &walk->row;
	int *position = row->layout.position;
	const int best = position[COLUMN_PREFIX];
	const bool has_address = best >= 0 && is_destination(row->cells[best].text);
	const bool has_prefix = has_address && (!walk->in_route || position[COLUMN_EXTENT] >= 0 ||
						span_has(row->cells[best].text, '/'));
	int error = 0;

	if (label || walk->text->reader->opts.column) {
		position[COLUMN_LABEL] = row->count;
		row->cells[row->count] =
			(struct field){.text = span_trim(span_of(label ? label : ""))};
	}
	for (int i = 0; i < row->count && !error; i++) {
		const struct span text = row->cells[i].text;

		/* One object may have a prefix of each family. */
		if ((i == best && has_prefix) ||
		    (is_prefix(text) && header_names_prefix(row->names[i]))) {
			position[COLUMN_PREFIX] = i;
			walk->any_prefix = walk->in_route = true;
			error = columns_hold_row(walk->text, &row->layout, row->cells);
		} else if (!has_prefix && (is_prefix(text) || (i == best && has_address))) {
			walk->text->reader->skipped[SKIPPED_JSON_ADDRESS]++;
		}
	}
	return error;
}

static int walk_object(struct walk *walk, json_t *object, const char *key, const char *label)
{
	char number[NUMBER_SIZE];
	const char *member_key;
	json_t *member;

	if (json_route_recognise(object, key)) {
		walk->any_prefix = true;
		return json_route_read(walk->text, object);
	}
	fill_row(&walk->row, object, &walk->text->reader->opts);
	label = find_label(walk, object, label, number);

	const bool was_in_route = walk->in_route;
	int error = hold_row(walk, label);
	json_object_foreach(object, member_key, member)
	{
		if (error)
			break;
		if (json_is_string(member) && is_prefix(span_of(member_key)))
			error = hold_listed(walk, span_of(member_key), json_string_value(member));
		else
			error = walk_value(walk, member, member_key, label);
	}
	walk->in_route = was_in_route;
	return error;
}

/* Whether @key says only that its array holds addresses, and not whose. */
static bool names_a_list(const char *key)
{
	return !*key || strcasestr(key, "prefix") || strcasestr(key, "cidr") ||
	       strcasestr(key, "address") || strcasestr(key, "range") ||
	       span_among(span_of(key), "ips ipv4 ipv6 networks subnets routes") ||
	       header_names_prefix(span_of(key));
}

static int walk_array(struct walk *walk, json_t *array, const char *key, const char *label)
{
	size_t addresses = 0, prefixes = 0;
	int error = 0;

	for (size_t i = 0; i < json_array_size(array); i++) {
		const json_t *item = json_array_get(array, i);

		addresses += json_is_string(item) && span_resembles_address(string_of(item));
		prefixes += json_is_string(item) &&
			    (is_prefix(string_of(item)) || is_range(string_of(item)));
	}

	/* Bare addresses under another key are more likely gateways, name servers or a range's
	 * ends. */
	const bool is_named = addresses && names_a_list(key);
	const bool is_list = prefixes || (is_named && !walk->in_route && !strcasestr(key, "range"));
	if (!is_list)
		walk->text->reader->skipped[SKIPPED_JSON_ADDRESS] += addresses;
	for (size_t i = 0; i < json_array_size(array) && !error; i++) {
		json_t *item = json_array_get(array, i);

		if (!is_list)
			error = walk_value(walk, item, json_is_array(item) ? "row" : key, label);
		else if (json_is_string(item))
			error = hold_listed(walk, string_of(item), label || is_named ? label : key);
		else
			error = reader_fail(walk->text->reader,
					    "a JSON array mixes prefixes with other values");
	}
	return error;
}

static int walk_value(struct walk *walk, json_t *value, const char *key, const char *label)
{
	if (json_is_object(value))
		return walk_object(walk, value, key, label);
	return json_is_array(value) ? walk_array(walk, value, key, label) : 0;
}

/* Take @size bytes and the blanks after them, counting their lines. */
static void advance(struct input *in, size_t size)
{
	const char *at = input_window(in).at;

	size += strspn(at + size, JSON_BLANKS);
	for (size_t i = 0; i < size; i++)
		in->line += at[i] == '\n' && (i || !in->after_cr);
	in->after_cr = false;
	in->start += size;
}

/* Documents may follow one another, as those of "ip -4" and "ip -6" do. */
static int read_documents(struct walk *walk)
{
	struct reader *r = walk->text->reader;
	struct input *in = &r->input;
	bool any_content = false;
	int error = 0;

	advance(in, (size_t)(span_trim(input_window(in)).at - input_window(in).at));
	while (!error && in->start < in->end) {
		json_error_t why;
		/* Some versions of ip repeat "dst" for a tunnel, which would hide the route's own.
		 */
		json_t *document =
			json_loadb(input_window(in).at, input_window(in).length,
				   JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &why);

		r->place = in->line + (document || why.line < 1 ? 1 : (uint64_t)why.line);
		if (!document)
			return reader_fail(r, "bad JSON: %s", why.text);
		any_content |= json_array_size(document) || json_object_size(document);
		error = walk_value(walk, document, "", NULL);
		json_decref(document);
		advance(in, (size_t)why.position);
	}
	if (!error && any_content && !walk->any_prefix)
		return reader_fail(r, "the JSON holds no array of prefixes, and none under a key "
				      "such as prefix, cidr or dst");
	return error;
}

bool text_starts_json(struct span start)
{
	/* The line feed is what may be left of the last line's CRLF. */
	const char *at = start.at + (*start.at == '\n');

	at += span_starts(start, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
	at += strspn(at, " \t");
	if (*at != '[' && *at != '{')
		return false;
	/* "[routes]" is a title. */
	at += 1 + strspn(at + 1, JSON_BLANKS);
	return !*at || strchr("\"[]{}", *at);
}

int text_read_json(struct text *t)
{
	struct reader *r = t->reader;
	int error = input_need(&r->input, MAX_JSON_SIZE + 1);

	r->place = 0;
	if (error) {
		reader_fail(r, "%s", r->input.error);
		return error;
	}
	if (input_window(&r->input).length > MAX_JSON_SIZE)
		return reader_fail(r, "the JSON is larger than 256 MiB");

	struct walk *walk = calloc(1, sizeof(*walk));
	if (!walk)
		return reader_fail(r, "%s", strerror(ENOMEM));
	walk->text = t;
	t->is_json = true;
	error = read_documents(walk);
	free(walk);
	return error;
}
