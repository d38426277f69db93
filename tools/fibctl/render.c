/* SPDX-License-Identifier: MIT */
/* Prefixes, labels and routes, as text and as JSON. */
#include "fibctl/render.h"

#include <inttypes.h>
#include <string.h>

#include "common/cli.h"

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

struct prefix_text render_prefix(const struct fib_prefix *prefix)
{
	struct prefix_text result = {""};

	fib_format_prefix(result.text, prefix);
	return result;
}

struct key_text render_key(const struct fib_route *route)
{
	struct key_text result = {""};
	char *at = result.text;

	if (route->src.len)
		at = stpcpy(stpcpy(at, "from "), render_prefix(&route->src).text);
	if (route->metric)
		sprintf(at, "%smetric %" PRIu32, route->src.len ? " " : "", route->metric);
	return result;
}

json_t *render_json_text(const char *text)
{
	json_t *string = json_string(text);

	if (string)
		return string;

	char *mended = cli_need(calloc(strlen(text) + 1, strlen(REPLACEMENT_CHARACTER)));
	for (char *at = mended; *text; text++) {
		if ((unsigned char)*text < 0x80)
			*at++ = *text;
		else
			at = stpcpy(at, REPLACEMENT_CHARACTER);
	}
	string = json_string(mended);
	free(mended);
	return cli_need(string);
}

json_t *render_set(json_t *object, const char *key, json_t *value)
{
	if (json_object_set_new(object, key, value) < 0)
		cli_die("out of memory");
	return value;
}

json_t *render_json_route(json_t *object, const struct fib_route *route, const char *label)
{
	const bool has_source = route && route->src.len;

	render_set(object, "prefix",
		   route ? json_string(render_prefix(&route->dst).text) : json_null());
	render_set(object, "from",
		   has_source ? json_string(render_prefix(&route->src).text) : json_null());
	render_set(object, "metric", route ? json_integer(route->metric) : json_null());
	render_set(object, "label", route && *label ? render_json_text(label) : json_null());
	return object;
}

void render_print_json(json_t *value, size_t flags)
{
	char *text = cli_need(json_dumps(cli_need(value), flags));

	puts(text);
	free(text);
	json_decref(value);
}
