/* SPDX-License-Identifier: MIT */
/* Each route is written as the line that ip would print, so that one parser gives both meaning. */
#include "routefile/json_route.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* ip's JSON keys in the order of its text, each with the word that the text has for it. */
static const struct {
	const char *key, *word;
} ip_keys[] = {
	{"from", "from"},
	{"nhid", "nhid"},
	{"tos", "tos"},
	{"gateway", "via"},
	{"via", "via"},
	{"family", ""},
	{"host", ""},
	{"dev", "dev"},
	{"table", "table"},
	{"protocol", "proto"},
	{"scope", "scope"},
	{"prefsrc", "src"},
	{"metric", "metric"},
	{"weight", "weight"},
	{"flags", ""},
	{"expires", "expires"},
	{"metrics", ""},
	{"pref", "pref"},
	{"nexthops", "nexthop"},
};

#define IP_KEY_COUNT (sizeof(ip_keys) / sizeof(ip_keys[0]))

static const char *string_at(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static bool is_set(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

static const char *ip_word(const char *key)
{
	for (size_t i = 0; i < IP_KEY_COUNT; i++) {
		if (strcmp(key, ip_keys[i].key) == 0)
			return ip_keys[i].word;
	}
	return key;
}

static void write_ip_value(FILE *to, const char *key, json_t *value);

/* A tunnel's keys are among the route's, and only their order tells them apart. */
static void write_ip_members(FILE *to, json_t *object)
{
	const char *key;
	json_t *member;

	for (size_t i = 0; i < IP_KEY_COUNT && !json_object_get(object, "encap"); i++) {
		member = json_object_get(object, ip_keys[i].key);
		if (member) {
			write_ip_value(to, ip_keys[i].key, member);
			json_object_del(object, ip_keys[i].key);
		}
	}
	json_object_foreach(object, key, member)
	{
		write_ip_value(to, key, member);
	}
}

static void write_ip_value(FILE *to, const char *key, json_t *value)
{
	for (size_t i = 0; i < json_array_size(value); i++)
		write_ip_value(to, key, json_array_get(value, i));
	if (json_is_array(value) || json_is_null(value))
		return;
	fprintf(to, " %s", ip_word(key));
	if (json_is_string(value))
		fprintf(to, " %s", json_string_value(value));
	else if (json_is_number(value))
		fprintf(to, " %.15g%s", json_number_value(value),
			strcmp(key, "expires") == 0 ? "sec" : "");
	else if (json_is_object(value))
		write_ip_members(to, value);
}

static void write_ip_route(FILE *to, json_t *route)
{
	const char *type = string_at(route, "type");

	fprintf(to, "%s %s", type ? type : "", string_at(route, "dst"));
	json_object_del(route, "type");
	json_object_del(route, "dst");
	write_ip_members(to, route);
}

/* FRR lists a recursive next hop, and then those that it resolves to. */
static bool forwards(const json_t *path)
{
	return !is_set(path, "recursive") && !is_set(path, "duplicate") &&
	       (is_set(path, "active") || !json_object_get(path, "flags"));
}

static void write_frr_path(FILE *to, const json_t *path, bool ipv6_route, bool one_of_several)
{
	const char *gateway = string_at(path, "ip"), *device = string_at(path, "interfaceName");

	if (one_of_several)
		fputs(" nexthop", to);
	if (is_set(path, "adminProhibited"))
		fputs(" prohibit", to);
	else if (is_set(path, "blackhole"))
		fputs(" blackhole", to);
	else if (is_set(path, "unreachable"))
		fputs(" unreachable", to);
	if (gateway)
		fprintf(to, " via %s%s", !ipv6_route && strchr(gateway, ':') ? "inet6 " : "",
			gateway);
	if (device)
		fprintf(to, " dev %s", device);
	if (one_of_several && json_object_get(path, "weight"))
		write_ip_value(to, "weight", json_object_get(path, "weight"));
}

static void write_frr_route(FILE *to, json_t *route)
{
	const char *prefix = string_at(route, "prefix"), *vrf = string_at(route, "vrfName");
	const json_t *paths = json_object_get(route, "nexthops");
	json_t *table = json_object_get(route, "table");
	size_t count = 0;

	fputs(prefix, to);
	/* A VRF that is a network namespace has a table main of its own. */
	if (vrf && strcmp(vrf, "default") != 0 && (!table || json_integer_value(table) == 254))
		table = json_object_get(route, "vrfName");
	if (table)
		write_ip_value(to, "table", table);
	for (size_t i = 0; i < json_array_size(paths); i++)
		count += forwards(json_array_get(paths, i));
	for (size_t i = 0; i < json_array_size(paths); i++) {
		const json_t *path = json_array_get(paths, i);

		if (forwards(path))
			write_frr_path(to, path, strchr(prefix, ':'), count > 1);
	}
}

static bool is_ip_route(const json_t *object)
{
	return string_at(object, "dst") && json_is_array(json_object_get(object, "flags"));
}

bool json_route_recognise(const json_t *object, const char *key)
{
	const char *prefix = string_at(object, "prefix");

	return is_ip_route(object) ||
	       (prefix && string_at(object, "protocol") && strcmp(prefix, key) == 0);
}

int json_route_read(struct text *t, json_t *object)
{
	const bool from_ip = is_ip_route(object);
	char *text = NULL;
	size_t length;

	/* FRR lists every protocol's candidate, and marks the one that won. */
	if (!from_ip && json_object_get(object, "distance") && !is_set(object, "selected")) {
		t->reader->skipped[SKIPPED_OUTRANKED]++;
		return 0;
	}

	FILE *to = open_memstream(&text, &length);
	if (to)
		(from_ip ? write_ip_route : write_frr_route)(to, object);

	int error;
	if (!to || fclose(to) != 0) {
		error = reader_fail(t->reader, "%s", strerror(ENOMEM));
	} else {
		const struct line line = line_cut(span_trim((struct span){text, length}));

		error = iproute_read(t, &line);
	}
	free(text);
	return error;
}
