/* SPDX-License-Identifier: MIT */
/* Prefixes, labels and routes, as text and as JSON. */
#ifndef TOOLS_CTL_RENDER_H
#define TOOLS_CTL_RENDER_H

#include <jansson.h>

#include <libfib/text.h>

struct prefix_text {
	char text[FIB_TEXT_SIZE];
};

struct key_text {
	char text[FIB_TEXT_SIZE + sizeof("from  metric 4294967295")];
};

struct prefix_text render_prefix(const struct fib_prefix *prefix);

/* "from SOURCE metric N", without the parts that @route lacks. */
struct key_text render_key(const struct fib_route *route);

/* @text as a JSON string. If it is not UTF-8, each byte above ASCII becomes U+FFFD. */
json_t *render_json_text(const char *text);

/* Give @value to @object, or die if either is NULL for want of memory. Return: @value. */
json_t *render_set(json_t *object, const char *key, json_t *value);

/* Add prefix, from, metric and label to @object, and return it. A NULL @route makes all null. */
json_t *render_json_route(json_t *object, const struct fib_route *route, const char *label);

/* Print @value, which may be NULL for want of memory, and a newline; then free it. */
void render_print_json(json_t *value, size_t flags);

#endif
