/* SPDX-License-Identifier: MIT */
/* fibctl dot: the route store as a Graphviz graph. */
#include <inttypes.h>
#include <string.h>

#include <libfib/inspect.h>

#include "common/cli.h"
#include "fibctl/commands.h"
#include "fibctl/render.h"
#include "fibctl/tables.h"

#define LABEL_CHARACTERS 60
#define ROUTES_SHOWN	 16
#define READABLE	 2000 /* vertices; Graphviz takes minutes over many more */

static const char help[] =
	"Usage: fibctl dot [OPTION]... FILE\n"
	"Draw the LPC-trie, or with --engine radix the radix tree, in Graphviz's language.\n"
	"Edges carry their slot number. Source subtrees hang from dashed edges.\n"
	"\nExamples:\n"
	"  fibctl dot --inside 192.0.2.0/24 routes.txt | dot -Tsvg >trie.svg\n"
	"  ip -6 route | fibctl dot --engine radix - | dot -Tpng >tree.png\n"
	"\nOptions:\n"
	"  --inside PREFIX     draw only the part of the tree inside PREFIX\n";

static const struct option options[] = {
	{"inside", required_argument, NULL, 'i'},
	{0},
};

struct drawing {
	const struct tables *tables;
	struct fib_prefix inside; /* without a family, all is drawn */
	size_t drawn;
	/* The vertices above the current one. Ids may be addresses, so names are counted instead.
	 */
	struct ancestor {
		uint64_t id;
		size_t name; /* 0 if it was not drawn */
	} ancestors[2 * (FIB_MAX_DEPTH + 2)];
	size_t depth;
};

static bool is_wanted(const struct drawing *drawing, const struct fib_prefix *prefix)
{
	const uint8_t *ours = drawing->inside.addr.v6.s6_addr, *theirs = prefix->addr.v6.s6_addr;
	const unsigned int len = drawing->inside.len;

	return prefix->len >= len && memcmp(ours, theirs, len / 8) == 0 &&
	       (len % 8 == 0 || (ours[len / 8] ^ theirs[len / 8]) >> (8 - len % 8) == 0);
}

/* Graphviz gives meaning to backslashes and HTML entities, and refuses text that is not UTF-8. */
static void print_escaped(const char *label)
{
	json_t *valid = render_json_text(label);
	size_t characters = 0;

	for (const char *at = json_string_value(valid); *at; at++) {
		const unsigned char byte = (unsigned char)*at;

		if ((byte & 0xc0) != 0x80 && ++characters > LABEL_CHARACTERS) {
			fputs("...", stdout);
			break;
		}
		if (byte == '&')
			fputs("&amp;", stdout);
		else if (byte == '"' || byte == '\\')
			printf("\\%c", byte);
		else
			putchar(byte < ' ' ? ' ' : byte);
	}
	json_decref(valid);
}

static void print_routes(const struct drawing *drawing, const struct fib_vertex *vertex)
{
	for (size_t i = 0; i < vertex->route_count && i < ROUTES_SHOWN; i++) {
		const struct fib_route *route = &vertex->routes[i];
		const char *label = tables_label(drawing->tables, route);

		if (vertex->in_sources)
			printf("%sfrom %s", i ? "\\n" : "", render_prefix(&route->src).text);
		else
			printf("%s%s", i ? "\\n" : "", render_prefix(&route->dst).text);
		if (route->metric)
			printf(" metric %" PRIu32, route->metric);
		if (*label)
			fputs("\\n", stdout);
		print_escaped(label);
	}
	if (vertex->route_count > ROUTES_SHOWN)
		printf("\\nand %zu more", vertex->route_count - ROUTES_SHOWN);
}

static void print_vertex(const struct drawing *drawing, const struct fib_vertex *vertex,
			 size_t name)
{
	printf("\t\tn%zu [label=\"", name);
	if (vertex->route_count) {
		print_routes(drawing, vertex);
		printf("\", fillcolor=\"%s\"];\n", vertex->in_sources ? "#fde8c8" : "#d8ecd4");
		return;
	}
	printf("%s%s", vertex->in_sources ? "from " : "", render_prefix(&vertex->prefix).text);
	if (vertex->kind == FIB_VERTEX_LPC_NODE)
		printf("\\n%" PRIu32 " of %" PRIu64 " slots", vertex->children,
		       (uint64_t)1 << vertex->bits);
	printf("\", style=\"filled,rounded\", fillcolor=\"%s\"];\n",
	       vertex->in_sources ? "#fff8ec" : "#eef1f6");
}

static int draw_vertex(void *ctx, const struct fib_vertex *vertex)
{
	struct drawing *drawing = ctx;

	while (drawing->depth && drawing->ancestors[drawing->depth - 1].id != vertex->parent)
		drawing->depth--;

	const size_t parent = drawing->depth ? drawing->ancestors[drawing->depth - 1].name : 0;
	const bool wanted = parent || (!vertex->in_sources && is_wanted(drawing, &vertex->prefix));
	const size_t name = wanted ? ++drawing->drawn : 0;

	drawing->ancestors[drawing->depth++] = (struct ancestor){vertex->id, name};
	if (wanted)
		print_vertex(drawing, vertex, name);
	if (parent && vertex->in_sources && vertex->depth == 0)
		printf("\t\tn%zu -> n%zu [style=dashed, label=\" sources\"];\n", parent, name);
	else if (parent)
		printf("\t\tn%zu -> n%zu [label=\" %" PRIu32 "\"];\n", parent, name, vertex->slot);
	return 0;
}

static void draw_family(struct drawing *drawing, int index, enum fib_engine engine)
{
	printf("\tsubgraph cluster_%s {\n\t\tlabel=\"%s %s\";\n", family_name(index),
	       family_name(index), engine == FIB_ENGINE_RADIX ? "radix tree" : "LPC-trie");
	drawing->depth = 0;

	const int error = fib_visit(drawing->tables->of[index], draw_vertex, drawing);
	if (error)
		cli_die("cannot walk the table: %s", strerror(-error));
	puts("\t}");
}

int dot_main(int argc, char **argv)
{
	struct source source = {.engine = FIB_ENGINE_LPC, .reading.keep_changes = true};
	struct tables tables;
	struct drawing drawing = {0};

	while (source_getopt(&source, argc, argv, options, help) != -1)
		drawing.inside = source_prefix_option("--inside", optarg);
	source_no_more_operands(argc, argv);
	if (drawing.inside.family)
		source.family = drawing.inside.family;
	tables_load(&tables, &source, VALUES_ARE_LABELS, NULL);
	drawing.tables = &tables;
	puts("digraph fib {\n"
	     "\tgraph [fontname=Helvetica, ordering=out, pencolor=transparent, ranksep=0.35];\n"
	     "\tnode [fontname=Helvetica, fontsize=11, shape=box, style=filled];\n"
	     "\tedge [fontname=Helvetica, fontsize=10, arrowsize=0.6];");
	for (int index = 0; index < FAMILIES; index++) {
		if (tables.count[index])
			draw_family(&drawing, index, source.engine);
	}
	puts("}");
	if (drawing.drawn > READABLE && !source.quiet)
		cli_warn("%zu nodes are too many for Graphviz; --inside PREFIX draws a part",
			 drawing.drawn);
	tables_free(&tables);
	return drawing.drawn ? CLI_OK : CLI_NOTHING_FOUND;
}
