/* SPDX-License-Identifier: MIT */
/* Encapsulations: between ip's words and the attributes that a path carries. */
#include "fibctl/batch/encap.h"

#include <ctype.h>
#include <inttypes.h>
#include <linux/lwtunnel.h>
#include <linux/mpls.h>
#include <linux/mpls_iptunnel.h>
#include <linux/seg6_iptunnel.h>
#include <linux/seg6_local.h>

#include "fibctl/batch/attributes.h"
#include "fibctl/batch/names.h"

#define MAX_FIELDS   8
#define MAX_LABELS   30	 /* Linux pushes no more */
#define MAX_SEGMENTS 127 /* a routing header holds no more */
#define SEGMENT_SIZE sizeof(struct in6_addr)
#define HEADER_SIZE  sizeof(struct ipv6_sr_hdr)
#define SRH_TYPE     4 /* RFC 8754 */

enum format {
	BYTE,
	TOS, /* which ip reads as hexadecimal, and lists as decimal */
	ID,  /* 64 bits, big-endian */
	ADDRESS4,
	ADDRESS6,
	TUNNEL_FLAGS,
	TABLE,
	DEVICE,
	ACTION,
	LABELS,
	HEADER,		 /* a segment routing header */
	MODE_AND_HEADER, /* the same, after a mode of 32 bits */
};

struct encap_field {
	const char *keyword; /* "" if the value stands alone */
	uint16_t type;
	enum format format;
};

/* clang-format off */
static const struct kind {
	const char *name;
	uint16_t type;
	bool has_all_fields; /* Linux lists even those that were not given */
	struct encap_field fields[MAX_FIELDS];
} kinds[] = {
	{"mpls", LWTUNNEL_ENCAP_MPLS, false,
	 {{"", MPLS_IPTUNNEL_DST, LABELS}, {"ttl", MPLS_IPTUNNEL_TTL, BYTE}}},
	{"ip", LWTUNNEL_ENCAP_IP, true,
	 {{"id", LWTUNNEL_IP_ID, ID}, {"src", LWTUNNEL_IP_SRC, ADDRESS4},
	  {"dst", LWTUNNEL_IP_DST, ADDRESS4}, {"ttl", LWTUNNEL_IP_TTL, BYTE},
	  {"tos", LWTUNNEL_IP_TOS, TOS}, {"", LWTUNNEL_IP_FLAGS, TUNNEL_FLAGS}}},
	{"ip6", LWTUNNEL_ENCAP_IP6, true,
	 {{"id", LWTUNNEL_IP6_ID, ID}, {"src", LWTUNNEL_IP6_SRC, ADDRESS6},
	  {"dst", LWTUNNEL_IP6_DST, ADDRESS6}, {"hoplimit", LWTUNNEL_IP6_HOPLIMIT, BYTE},
	  {"tc", LWTUNNEL_IP6_TC, TOS}, {"", LWTUNNEL_IP6_FLAGS, TUNNEL_FLAGS}}},
	{"seg6", LWTUNNEL_ENCAP_SEG6, false, {{"mode", SEG6_IPTUNNEL_SRH, MODE_AND_HEADER}}},
	{"seg6local", LWTUNNEL_ENCAP_SEG6_LOCAL, false,
	 {{"action", SEG6_LOCAL_ACTION, ACTION}, {"srh", SEG6_LOCAL_SRH, HEADER},
	  {"table", SEG6_LOCAL_TABLE, TABLE}, {"vrftable", SEG6_LOCAL_VRFTABLE, TABLE},
	  {"nh4", SEG6_LOCAL_NH4, ADDRESS4}, {"nh6", SEG6_LOCAL_NH6, ADDRESS6},
	  {"oif", SEG6_LOCAL_OIF, DEVICE}}},
	{0},
};

/* The values are those of rtnetlink, some of which older headers lack. */
static const struct named mode_names[] = {
	{"inline", 0}, {"encap", 1}, {"l2encap", 2}, {"encap.red", 3}, {"l2encap.red", 4}, {0},
};

static const struct named action_names[] = {
	{"End", 1}, {"End.X", 2}, {"End.T", 3}, {"End.DX2", 4}, {"End.DX6", 5}, {"End.DX4", 6},
	{"End.DT6", 7}, {"End.DT4", 8}, {"End.B6", 9}, {"End.B6.Encaps", 10}, {"End.DT46", 16}, {0},
};

static const struct named flag_names[] = {{"key", 4}, {"csum", 1}, {"seq", 8}, {0}};

static const uint8_t fixed_sizes[MODE_AND_HEADER + 1] = {
	[BYTE] = 1, [TOS] = 1, [ID] = 8, [ADDRESS4] = 4, [ADDRESS6] = 16, [TUNNEL_FLAGS] = 2,
	[TABLE] = 4, [DEVICE] = 4, [ACTION] = 4,
};
/* clang-format on */

struct value {
	size_t size; /* 0: not given */
	uint8_t at[sizeof(uint32_t) + HEADER_SIZE + MAX_SEGMENTS * SEGMENT_SIZE];
};

static void append(struct value *value, const void *bytes, size_t size)
{
	memcpy(value->at + value->size, bytes, size);
	value->size += size;
}

static void append_u32(struct value *value, uint32_t number)
{
	append(value, &number, sizeof(number));
}

static void append_address(struct script *s, struct value *value, struct span text, int family)
{
	struct fib_prefix address = {0};

	if (!span_address(text, &address) || address.family != family)
		complain(s, "'%.*s' is not an IPv%d address", SPAN_ARGS(text),
			 family == AF_INET ? 4 : 6);
	append(value, &address.addr, family_bits(family) / 8);
}

/* "100/200". */
static void take_labels(struct script *s, struct value *value, int *error)
{
	for (const char *at = take_word(s);; at++) {
		const size_t length = strcspn(at, "/");
		const uint32_t label =
			parse_number(s, at, length, 0, MPLS_LS_LABEL_MASK >> MPLS_LS_LABEL_SHIFT);

		at += length;
		if (label == MPLS_LABEL_IMPLNULL || value->size == MAX_LABELS * sizeof(label)) {
			*error = -EINVAL;
			value->size = 0;
		}
		append_u32(value, htonl(label << MPLS_LS_LABEL_SHIFT | (*at ? 0 : MPLS_LS_S_MASK)));
		if (!*at)
			return;
	}
}

/* "segs A,B". The header has the last segment first, and if @is_inline the packet's own before it.
 */
static void take_header(struct script *s, struct value *value, bool is_inline)
{
	if (!accept_word(s, "segs"))
		refuse_word(s, "encap");

	struct span list = span_of(take_word(s));
	size_t count = 1 + (size_t)is_inline;

	for (size_t i = 0; i < list.length; i++)
		count += list.at[i] == ',';
	if (count > MAX_SEGMENTS) {
		complain(s, "a routing header has at most %d segments", MAX_SEGMENTS);
		return;
	}

	const uint8_t last = (uint8_t)(count - 1);
	const struct ipv6_sr_hdr header = {.hdrlen = (uint8_t)(2 * count),
					   .type = SRH_TYPE,
					   .segments_left = last,
					   .first_segment = last};

	append(value, &header, sizeof(header));
	if (is_inline)
		append(value, &in6addr_any, SEGMENT_SIZE);
	for (const char *comma; (comma = memrchr(list.at, ',', list.length));) {
		append_address(s, value, span_from(list, (size_t)(comma + 1 - list.at)), AF_INET6);
		list.length = (size_t)(comma - list.at);
	}
	append_address(s, value, list, AF_INET6);
}

static uint32_t take_one_of(struct script *s, const struct named *names)
{
	uint32_t number = 0;

	if (!accept_named(s, names, &number))
		refuse_word(s, "encap");
	return number;
}

static void take_value(struct script *s, enum format format, struct value *value, int *error)
{
	uint32_t number = 0;

	switch (format) {
	case BYTE:
		append(value, &(uint8_t){(uint8_t)take_number(s, 0, UINT8_MAX)}, 1);
		break;
	case TOS:
		append(value, &(uint8_t){take_tos(s)}, 1);
		break;
	case ID:
		append_u32(value, 0);
		append_u32(value, htonl(take_number(s, 0, UINT32_MAX)));
		break;
	case ADDRESS4:
	case ADDRESS6:
		append_address(s, value, span_of(take_word(s)),
			       format == ADDRESS4 ? AF_INET : AF_INET6);
		break;
	case TUNNEL_FLAGS:
		for (; accept_named(s, flag_names, &number); value->size = fixed_sizes[format])
			value->at[1] |= (uint8_t)number;
		break;
	case TABLE:
		append_u32(value, take_named(s, table_names, UINT32_MAX));
		break;
	case DEVICE:
		append_u32(value, take_device(s, error));
		break;
	case ACTION:
		append_u32(value, take_one_of(s, action_names));
		break;
	case LABELS:
		take_labels(s, value, error);
		break;
	case HEADER:
		take_header(s, value, false);
		break;
	case MODE_AND_HEADER:
		number = take_one_of(s, mode_names);
		append_u32(value, number);
		take_header(s, value, number == SEG6_IPTUN_MODE_INLINE);
		break;
	}
}

/* Fields come in any order, and each once: a second "tos" or "table" is the route's. */
static struct span take_fields(struct script *s, const struct kind *kind, int *error)
{
	struct value values[MAX_FIELDS] = {0};
	struct span list = {0};

	for (size_t before = 0; before != s->next_word && !has_complaint(s);) {
		before = s->next_word;
		for (size_t i = 0; kind->fields[i].keyword; i++) {
			const struct encap_field *field = &kind->fields[i];

			if ((!values[i].size || field->format == TUNNEL_FLAGS) &&
			    (!*field->keyword || accept_word(s, field->keyword)))
				take_value(s, field->format, &values[i], error);
		}
	}
	if (!kind->has_all_fields && !values[0].size)
		complain(s, "'encap %s' needs '%s'", kind->name, kind->fields[0].keyword);
	for (size_t i = 0; kind->fields[i].keyword; i++) {
		if (kind->has_all_fields)
			values[i].size = fixed_sizes[kind->fields[i].format];
		if (values[i].size)
			attribute_put(s, &list, kind->fields[i].type, values[i].at, values[i].size);
	}
	return list;
}

static struct span take_hex(struct script *s)
{
	const char *hex = take_word(s);
	const size_t size = strlen(hex) / 2;
	char *bytes = take_room(s, size);

	if (hex[2 * size] || hex[strspn(hex, "0123456789abcdefABCDEF")])
		complain(s, "'bytes' takes pairs of hexadecimal digits, not '%.64s'", hex);
	for (size_t i = 0; i < size && !has_complaint(s); i++)
		bytes[i] = (char)parse_number(s, (char[]){'0', 'x', hex[2 * i], hex[2 * i + 1]}, 4,
					      0, UINT8_MAX);
	return (struct span){bytes, size};
}

void take_encap(struct script *s, struct fib_path *path, int *error)
{
	const struct kind *kind = kinds;
	struct span bytes = {0};
	uint16_t type = 0;

	while (kind->name && !accept_word(s, kind->name))
		kind++;
	if (kind->name) {
		type = kind->type;
		bytes = take_fields(s, kind, error);
	} else if (accept_word(s, "type")) {
		type = (uint16_t)take_number(s, 1, UINT16_MAX);
		if (accept_word(s, "bytes"))
			bytes = take_hex(s);
	} else {
		refuse_word(s, "encap");
	}
	if (bytes.length > UINT16_MAX)
		complain(s, "an encapsulation has at most %d bytes", UINT16_MAX);
	path->encap = (struct fib_encap){bytes.at, (uint16_t)bytes.length, type};
}

static bool is_named(const struct named *names, uint32_t number)
{
	return !isdigit((unsigned char)name_of(names, number).text[0]);
}

/* Whether take_header() could have made @value. */
static bool is_plain_header(struct span value, bool is_inline)
{
	const size_t count = value.length / SEGMENT_SIZE;
	struct ipv6_sr_hdr header;

	if (count <= is_inline || value.length != HEADER_SIZE + count * SEGMENT_SIZE)
		return false;
	memcpy(&header, value.at, sizeof(header));
	return header.hdrlen == 2 * count && header.segments_left == count - 1 && !header.flags;
}

static bool has_words(const struct script *s, enum format format, struct span value)
{
	const uint32_t first = attribute_u32((struct span){value.at, value.length < 4 ? 0 : 4});

	if (fixed_sizes[format] && value.length != fixed_sizes[format])
		return false;
	switch (format) {
	case ID:
		return !first;
	case DEVICE:
		return device_word(s, first).text[0];
	case ACTION:
		return is_named(action_names, first);
	case LABELS:
		return value.length && value.length % sizeof(first) == 0;
	case HEADER:
		return is_plain_header(value, false);
	case MODE_AND_HEADER:
		return value.length > sizeof(first) && is_named(mode_names, first) &&
		       is_plain_header(span_from(value, sizeof(first)),
				       first == SEG6_IPTUN_MODE_INLINE);
	default:
		return true;
	}
}

/* Whether ip's words can say all that @list holds. */
static bool has_words_for_all(const struct script *s, const struct kind *kind, struct span list)
{
	struct span value;

	if (!attribute_find(list, kind->fields[0].type).at)
		return false;
	for (uint16_t type; attribute_next(&list, &type, &value);) {
		const struct encap_field *field = kind->fields;

		/* An empty attribute only aligns the next. */
		if (!value.length && kind->has_all_fields && type == LWTUNNEL_IP_PAD)
			continue;
		while (field->keyword && field->type != type)
			field++;
		if (!field->keyword || !has_words(s, field->format, value))
			return false;
	}
	return !list.length;
}

static struct word address_at(const char *at, int family)
{
	struct fib_prefix address = {.family = (uint8_t)family};

	memcpy(&address.addr, at, family_bits(family) / 8);
	return address_word(&address);
}

/* ip lists segments in another form than it reads. */
static void print_header(const struct script *s, struct span value, bool is_inline)
{
	const size_t count = value.length / SEGMENT_SIZE;
	const size_t last = s->prints_commands && is_inline;

	if (s->prints_commands)
		fputs("segs ", s->out);
	else
		fprintf(s->out, "segs %zu [ ", count);
	for (size_t i = count; i-- > last;)
		fprintf(s->out, "%s%c",
			address_at(value.at + HEADER_SIZE + i * SEGMENT_SIZE, AF_INET6).text,
			s->prints_commands && i > last ? ',' : ' ');
	if (!s->prints_commands)
		fputs("] ", s->out);
}

static uint32_t word_at(struct span value, size_t offset)
{
	return attribute_u32((struct span){value.at + offset, sizeof(uint32_t)});
}

static void print_value(const struct script *s, enum format format, struct span value)
{
	switch (format) {
	case BYTE:
	case TOS:
		fprintf(s->out, format == TOS && s->prints_commands ? "%#x " : "%u ",
			(uint8_t)*value.at);
		break;
	case ID:
		fprintf(s->out, "%" PRIu32 " ", ntohl(word_at(value, 4)));
		break;
	case ADDRESS4:
	case ADDRESS6:
		fprintf(s->out, "%s ",
			address_at(value.at, format == ADDRESS4 ? AF_INET : AF_INET6).text);
		break;
	case TUNNEL_FLAGS:
		for (const struct named *flag = flag_names; flag->name; flag++)
			if ((uint8_t)value.at[1] & flag->value)
				fprintf(s->out, "%s ", flag->name);
		break;
	case TABLE:
	case ACTION:
		fprintf(s->out, "%s ",
			name_of(format == TABLE ? table_names : action_names, word_at(value, 0))
				.text);
		break;
	case DEVICE:
		fprintf(s->out, "%s ", device_word(s, word_at(value, 0)).text);
		break;
	case LABELS:
		for (size_t i = 0; i < value.length; i += sizeof(uint32_t))
			fprintf(s->out, "%c%" PRIu32, i ? '/' : ' ',
				ntohl(word_at(value, i)) >> MPLS_LS_LABEL_SHIFT);
		fputc(' ', s->out);
		break;
	case HEADER:
		print_header(s, value, false);
		break;
	case MODE_AND_HEADER:
		fprintf(s->out, "%s ", name_of(mode_names, word_at(value, 0)).text);
		print_header(s, span_from(value, sizeof(uint32_t)),
			     word_at(value, 0) == SEG6_IPTUN_MODE_INLINE);
		break;
	}
}

void print_encap(const struct script *s, const struct fib_path *path)
{
	const struct span list = {path->encap.data, path->encap.size};
	const uint16_t type = path->encap.type;
	const struct kind *kind = kinds;

	if (!type)
		return;
	while (kind->name && kind->type != type)
		kind++;
	if (!kind->name || !has_words_for_all(s, kind, list)) {
		fprintf(s->out, " encap type %u%s", type, list.length ? " bytes " : "");
		for (size_t i = 0; i < list.length; i++)
			fprintf(s->out, "%02x", (uint8_t)list.at[i]);
		fputc(' ', s->out);
		return;
	}
	fprintf(s->out, " encap %s ", kind->name);
	for (const struct encap_field *field = kind->fields; field->keyword; field++) {
		const struct span value = attribute_find(list, field->type);

		if (value.at && *field->keyword)
			fprintf(s->out, "%s ", field->keyword);
		if (value.at)
			print_value(s, field->format, value);
	}
}
