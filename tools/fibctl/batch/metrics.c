/* SPDX-License-Identifier: MIT */
/* Metrics and realms: between ip's words and what a route carries. */
#include "fibctl/batch/metrics.h"

#include <stdlib.h>

#include "fibctl/batch/attributes.h"
#include "fibctl/batch/names.h"

#define MAX_MTU (UINT16_MAX - 15)

/* clang-format off */
static const struct metric {
	const char *name;
	uint32_t max;
	uint32_t per_ms; /* of a time */
} metric_kinds[RTAX_MAX + 1] = {
	[RTAX_MTU] = {"mtu", MAX_MTU, 0},
	[RTAX_WINDOW] = {"window", UINT32_MAX, 0},
	[RTAX_RTT] = {"rtt", UINT32_MAX, 8},
	[RTAX_RTTVAR] = {"rttvar", UINT32_MAX, 4},
	[RTAX_SSTHRESH] = {"ssthresh", UINT32_MAX, 0},
	[RTAX_CWND] = {"cwnd", UINT32_MAX, 0},
	[RTAX_ADVMSS] = {"advmss", UINT16_MAX - 40, 0},
	[RTAX_REORDERING] = {"reordering", UINT32_MAX, 0},
	[RTAX_HOPLIMIT] = {"hoplimit", UINT8_MAX, 0},
	[RTAX_INITCWND] = {"initcwnd", UINT32_MAX, 0},
	[RTAX_FEATURES] = {"features", UINT32_MAX, 0},
	[RTAX_RTO_MIN] = {"rto_min", UINT32_MAX, 1},
	[RTAX_INITRWND] = {"initrwnd", UINT32_MAX, 0},
	[RTAX_QUICKACK] = {"quickack", 1, 0},
	[RTAX_CC_ALGO] = {"congctl", 0, 0},
	[RTAX_FASTOPEN_NO_COOKIE] = {"fastopen_no_cookie", 1, 0},
};
/* clang-format on */

/* "1.5s", "200ms", or a number in the kernel's own unit. */
static uint32_t take_time(struct script *s, const struct metric *kind)
{
	char *unit;
	const double number = strtod(peek_word(s), &unit);
	const bool in_seconds = span_among(span_of(unit), "s sec secs");
	const double value = number * (in_seconds ? 1000 : 1) * kind->per_ms + 0.5;

	if (!is_digit(*peek_word(s)) || value > kind->max ||
	    !(in_seconds || span_among(span_of(unit), "ms msec msecs")))
		return take_number(s, 0, kind->max);
	take_word(s);
	return (uint32_t)value;
}

bool accept_metric(struct script *s, struct metrics *metrics)
{
	unsigned int id = RTAX_MTU;

	while (id <= RTAX_MAX && !(metric_kinds[id].name && accept_word(s, metric_kinds[id].name)))
		id++;
	if (id > RTAX_MAX)
		return false;
	if (accept_word(s, "lock") || id == RTAX_RTO_MIN)
		metrics->of[RTAX_LOCK] |= 1U << id;
	if (id == RTAX_CC_ALGO)
		take_name(s, metrics->congestion_control);
	else if (id == RTAX_FEATURES && accept_word(s, "ecn"))
		metrics->of[id] = RTAX_FEATURE_ECN;
	else if (metric_kinds[id].per_ms)
		metrics->of[id] = take_time(s, &metric_kinds[id]);
	else
		metrics->of[id] = take_number(s, 0, metric_kinds[id].max);
	return true;
}

void set_metrics(struct script *s, struct fib_rt *route, const struct metrics *metrics)
{
	const char *name = metrics->congestion_control;
	struct span list = {0};

	route->mtu = metrics->of[RTAX_MTU];
	if (route->mtu && !(metrics->of[RTAX_LOCK] & 1U << RTAX_MTU))
		route->flags |= FIB_RT_MTU_UNLOCKED;
	for (unsigned int id = RTAX_LOCK; id <= RTAX_MAX; id++) {
		/* The route itself says whether its MTU is locked. */
		const uint32_t value = metrics->of[id] & ~(id == RTAX_LOCK ? 1U << RTAX_MTU : 0);

		if (id == RTAX_CC_ALGO && *name)
			attribute_put(s, &list, (uint16_t)id, name, strlen(name) + 1);
		else if (id != RTAX_MTU && value)
			attribute_put(s, &list, (uint16_t)id, &value, sizeof(value));
	}
	route->metrics = list.at;
	route->metrics_size = (uint16_t)list.length;
}

static void print_value(const struct script *s, unsigned int id, uint32_t value)
{
	const uint32_t per_ms = metric_kinds[id].per_ms;

	if (id == RTAX_FEATURES && value == RTAX_FEATURE_ECN)
		fputs("ecn ", s->out);
	else if (!per_ms || s->prints_commands)
		fprintf(s->out, "%u ", value);
	else if (value / per_ms >= 1000)
		fprintf(s->out, "%gs ", (value - value % per_ms) / (1000.0 * per_ms));
	else
		fprintf(s->out, "%ums ", value / per_ms);
}

void print_metrics(const struct script *s, const struct fib_rt *route, uint32_t mtu)
{
	const struct span list = {route->metrics, route->metrics_size};
	const uint32_t locks = attribute_u32(attribute_find(list, RTAX_LOCK));

	if (mtu)
		fprintf(s->out, "mtu %s%u ", route->flags & FIB_RT_MTU_UNLOCKED ? "" : "lock ",
			mtu);
	for (unsigned int id = RTAX_MTU + 1; id <= RTAX_MAX; id++) {
		const struct span value = attribute_find(list, (uint16_t)id);
		const bool is_locked = locks >> id & 1;

		if (!metric_kinds[id].name || !(value.at || (is_locked && id != RTAX_CC_ALGO)))
			continue;
		fprintf(s->out, "%s %s", metric_kinds[id].name, is_locked ? "lock " : "");
		if (id == RTAX_CC_ALGO)
			fprintf(s->out, "%.*s ", (int)value.length, value.at);
		else
			print_value(s, id, attribute_u32(value));
	}
}

uint32_t take_realms(struct script *s)
{
	const char *word = take_word(s), *slash = strchr(word, '/');
	const char *to = slash ? slash + 1 : word;
	const uint32_t from =
		slash ? parse_number(s, word, (size_t)(slash - word), 0, UINT16_MAX) : 0;

	return from << 16 |
	       (strcmp(to, realm_names->name) ? parse_number(s, to, strlen(to), 0, UINT16_MAX) : 0);
}

void print_realms(const struct script *s, uint32_t realms)
{
	if (realms >> 16)
		fprintf(s->out, "realms %u/%s ", realms >> 16,
			name_of(realm_names, realms & UINT16_MAX).text);
	else if (realms)
		fprintf(s->out, "realm %u ", realms);
}
