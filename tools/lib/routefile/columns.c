/* SPDX-License-Identifier: MIT */
/* The rows of a table whose header names its columns. */
#include "routefile/extent.h"

/* Split an aligned row, whose cells may hold single spaces. Return: whether it fits the header. */
static bool split_at_gaps(const struct layout *layout, struct span line, struct field *cells)
{
	int count = 0;

	if (layout->separator != ' ' || span_has(line, '"'))
		return false;
	for (line = span_trim(line); line.length && count < layout->count; count++) {
		const char *gap = memmem(line.at, line.length, "  ", 2);
		const size_t length = gap ? (size_t)(gap - line.at) : line.length;

		cells[count] = (struct field){.text = {line.at, length}};
		line = span_trim(span_from(line, length));
	}
	return !line.length && count == layout->count;
}

bool columns_hold_prefix(const struct layout *layout, struct span line)
{
	struct field cells[MAX_COLUMNS];
	struct span prefix = {line.at, 0};

	if (split_at_gaps(layout, line, cells)) {
		prefix = cells[layout->position[COLUMN_PREFIX]].text;
	} else {
		for (int i = 0; i <= layout->position[COLUMN_PREFIX]; i++)
			prefix = span_field(&line, layout->separator).text;
	}
	return span_resembles_address(prefix) || span_among(prefix, "default");
}

/* Between blanks an empty cell leaves no trace, so only the last one can be told to be missing. */
static int fewest_cells(const struct layout *layout)
{
	return layout->separator == ' ' && layout->unknown ? layout->count - 1 : 0;
}

/* Words between blanks, some of them unknown, may be a title: "IP route table". */
static bool first_row_fits(const struct layout *layout, const struct line *line)
{
	struct field cells[MAX_COLUMNS];
	struct span rest = line->all;
	int words = 0;

	if (layout->separator != ' ' || !layout->unknown)
		return true;
	if (layout->position[COLUMN_PREFIX] > 0 && layout->doubtful[0] &&
	    layout->position[COLUMN_EXTENT] != 0 && span_resembles_address(line->head))
		return false;
	if (split_at_gaps(layout, rest, cells))
		return true;
	while (span_field(&rest, ' ').text.length)
		words++;
	if (words > layout->count)
		return layout->position[COLUMN_LABEL] == layout->count - 1;
	return words == layout->count || (words == fewest_cells(layout) && words > 2);
}

bool columns_adopt(struct text *t, const struct line *line)
{
	struct layout *layout = &t->layout;
	const int *position = layout->position;

	if (!layout->line || (layout->starts_with_action && span_among(line->head, "A W")))
		return false;
	if (!columns_hold_prefix(layout, line->all) || !first_row_fits(layout, line))
		return false;
	t->reader->column_found = layout->label_is_chosen;
	/* A prefix and a label read the same without a header, however the rows are aligned. */
	if (position[COLUMN_PREFIX] == 0 && !layout->needs_extent &&
	    (layout->count == 1 || (position[COLUMN_LABEL] == layout->count - 1 &&
				    !layout->unused && position[COLUMN_EXTENT] < 0 &&
				    position[COLUMN_METRIC] < 0 && position[COLUMN_FROM] < 0)))
		return false;
	if (layout->unused && !t->reader->opts.column && position[COLUMN_DEVICE] < 0)
		reader_warn(
			t->reader,
			"labels come from %s%s (fibctl --column picks another); unused columns: %d",
			*layout->label_name ? "the column " : "no column", layout->label_name,
			layout->unused);
	layout->in_use = true;
	return true;
}

static int split_row(struct text *t, struct span line, struct field *cells)
{
	const struct layout *layout = &t->layout;
	const char separator = layout->separator;
	int count = 0;

	while (line.length && line.at[line.length - 1] == separator)
		line.length--;
	for (; count < layout->count && line.length; count++) {
		const struct span from_here = line;
		struct field field = span_field(&line, separator);

		if (field.malformed && line.length == 0 && !span_has(span_from(field.text, 1), '"'))
			return reader_fail(t->reader,
					   "a quote is not closed; a field cannot span lines");
		/* A label in the last column may hold the separator. */
		if (count == layout->count - 1 && count == layout->position[COLUMN_LABEL] &&
		    line.length) {
			field = (struct field){.text = span_trim(from_here)};
			line.length = 0;
		}
		cells[count] = field;
	}
	if (line.length || count < fewest_cells(layout))
		return reader_fail(t->reader, "the row has %s columns than the header's %d",
				   line.length ? "more" : "fewer", layout->count);
	while (count < layout->count)
		cells[count++] = (struct field){.text = span_of("")};
	return 0;
}

static struct field cell_of(const struct layout *layout, const struct field *cells,
			    enum column column)
{
	return layout->position[column] < 0 ? (struct field){.text = span_of("")}
					    : cells[layout->position[column]];
}

/* No column is known to give the extent of @address, so it is a host unless some other could. */
static int hold_host(struct text *t, const struct layout *layout, const struct field *cells,
		     struct span address)
{
	const int own = layout->position[COLUMN_PREFIX];
	struct fib_prefix parsed;

	if (layout->extent == ROUTEFILE_EXTENT_HOST || !span_address(address, &parsed))
		return extent_hold_written(t, FIB_OP_ADD, address);
	for (int i = 0; i < layout->count; i++) {
		const struct span text = cells[i].text;

		/* Numbers before the address are mostly those of the rows. */
		if (i != own && layout->doubtful[i] &&
		    (i > own ? extent_resembles(text) : extent_suits(address, text)))
			return extent_refuse(t, address, text);
	}
	if (layout->needs_extent || layout->extent)
		return reader_fail(t->reader,
				   "no column says where the range from '%.*s' ends; name one "
				   "end, length or count, or use fibctl --extent host",
				   SPAN_ARGS(address));
	return text_hold_written(t, FIB_OP_ADD, address);
}

/* "route -n" writes 0.0.0.0 or * for no gateway, - for a route that rejects, and * for no device.
 */
static int append_path(struct text *t, struct span gateway, struct span device)
{
	const bool on_link = span_among(gateway, "0.0.0.0 *");
	const struct span words[] = {span_of("via "), gateway, span_of(" "), span_of("dev "),
				     device};
	int error = 0;

	if (span_among(device, "- *"))
		return text_append(t,
				   span_of(span_among(gateway, "-") ? "unreachable" : "blackhole"));
	for (size_t i = on_link ? 3 : 0; !error && i < sizeof(words) / sizeof(words[0]); i++)
		error = text_append(t, words[i]);
	return error;
}

int columns_hold_row(struct text *t, const struct layout *layout, const struct field *cells)
{
	const struct span prefix = span_trim(cell_of(layout, cells, COLUMN_PREFIX).text);
	const struct span from = cell_of(layout, cells, COLUMN_FROM).text;
	const struct span metric = cell_of(layout, cells, COLUMN_METRIC).text;
	const struct field label = cell_of(layout, cells, COLUMN_LABEL);
	int error;

	if (span_has(prefix, '/')) {
		t->slash_seen = true;
		error = text_hold_written(t, FIB_OP_ADD, prefix);
	} else if (layout->position[COLUMN_EXTENT] >= 0) {
		error = extent_hold(t, FIB_OP_ADD, prefix, layout->extent,
				    span_trim(cell_of(layout, cells, COLUMN_EXTENT).text));
	} else {
		error = hold_host(t, layout, cells, prefix);
	}
	if (!error && from.length)
		error = text_set_source(t, from);
	if (!error && metric.length)
		error = text_set_metric(t, metric);
	if (error || layout->position[COLUMN_DEVICE] < 0)
		return error ? error : text_append_field(t, label);
	return append_path(t, label.text, cell_of(layout, cells, COLUMN_DEVICE).text);
}

int columns_read(struct text *t, struct span line)
{
	struct field *cells = t->cells;
	const int error = split_at_gaps(&t->layout, line, cells) ? 0 : split_row(t, line, cells);

	if (error)
		return error;

	/* Files that were joined repeat their header. */
	const struct span prefix = cell_of(&t->layout, cells, COLUMN_PREFIX).text;
	if (prefix.length && !is_digit(*prefix.at) && header_names_prefix(prefix))
		return 0;
	return columns_hold_row(t, &t->layout, cells);
}
