/* SPDX-License-Identifier: MIT */
/*
 * A registry's delegation file, in the RIR statistics exchange format. The label is the country.
 *
 *   version|registry|serial|records|...
 *   registry|*|type|*|records|summary
 *   registry|country|type|start|count, or for IPv6 a length|date|status|...
 */
#include "routefile/extent.h"

#define REGISTRIES "afrinic apnic arin iana lacnic nro ripencc"

bool delegated_recognise(const struct line *line)
{
	struct span rest = line->rest;

	if (is_digit(*line->head.at))
		return line->head.length <= strlen("2.3") && !span_has(line->head, '/') &&
		       !span_has(line->head, ':') && span_among(span_word(&rest, NULL), REGISTRIES);
	if (!span_among(line->head, REGISTRIES))
		return false;

	/* Between blanks, an empty country leaves no trace. */
	const struct span second = span_word(&rest, NULL);
	return span_among(second, "ipv4 ipv6 asn") ||
	       span_among(span_word(&rest, NULL), "ipv4 ipv6 asn");
}

int delegated_read(struct text *t, const struct line *line)
{
	struct span rest = line->rest, country = span_word(&rest, NULL), type = country;

	if (is_digit(*line->head.at) || span_among(country, "*"))
		return 0;
	if (span_among(type, "ipv4 ipv6 asn"))
		country.length = 0;
	else
		type = span_word(&rest, NULL);
	if (span_among(type, "asn")) {
		t->reader->skipped[SKIPPED_AS_NUMBERS]++;
		return 0;
	}

	const struct span start = span_word(&rest, NULL), extent = span_word(&rest, NULL);
	/* A line that stops in its count may have lost the end of that. */
	if (!rest.length)
		return reader_fail(t->reader, "the delegation ends before its date and status");
	if (span_has(start, ':') != span_among(type, "ipv6") || !span_resembles_address(start))
		return reader_fail(t->reader, "'%.*s' is not an %.*s address", SPAN_ARGS(start),
				   SPAN_ARGS(type));

	const int error = extent_hold(t, FIB_OP_ADD, start,
				      span_among(type, "ipv6") ? ROUTEFILE_EXTENT_LENGTH
							       : ROUTEFILE_EXTENT_COUNT,
				      extent);
	return error ? error : text_append(t, country);
}
