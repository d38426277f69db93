/* SPDX-License-Identifier: MIT */
/* `sysctl NAME=VALUE`, for the settings that change which routes exist or are used. */
#include <string.h>

#include "fibctl/batch/device.h"
#include "fibctl/batch/inert.h"
#include "routefile/span.h"

#define MIN_MTU6 1280

/* A link follows a new IPv4 default until it has a value or an address of its own. */
static bool takes_default(const struct device *device, enum conf_id id)
{
	return conf_settings[id].version == 4 && id != CONF_FORWARDING4 &&
	       !(device->own_conf >> id & 1);
}

static int set_for_many(struct script *s, bool is_all, enum conf_id id, int8_t value)
{
	/* Linux passes on IPv4 forwarding only when the value is new. */
	const bool is_copied = is_all && conf_settings[id].all == ALL_IS_COPIED &&
			       (id != CONF_FORWARDING4 || value != s->conf_all.of[id]);
	int error = 0;

	if (is_all)
		s->conf_all.of[id] = value;
	if (is_copied || !is_all)
		s->conf_default.of[id] = value;
	for (size_t i = 0; i < s->device_count && !error; i++) {
		struct link_state state = link_state(s, s->devices[i].ifindex);

		if (is_copied || (!is_all && takes_default(&state.device, id)))
			state.device.conf.of[id] = value;
		if (state.device.kind)
			error = link_change(s, &state);
	}
	return error;
}

/* From -1 to 2: no setting here knows others. */
static int8_t parse_level(struct script *s, const char *name, const char *value)
{
	if (!span_among(span_of(value), "-1 0 1 2"))
		complain(s, "'%.99s' takes a number from -1 to 2, not '%.64s'", name, value);
	return (int8_t)(*value == '-' ? -1 : *value - '0');
}

static int set_mtu6(struct script *s, uint32_t ifindex, const char *value)
{
	struct link_state state = link_state(s, ifindex);

	state.config.mtu6 = parse_number(s, value, strlen(value), 0, INT32_MAX);
	if (has_complaint(s) || state.config.mtu6 < MIN_MTU6 ||
	    (ifindex && state.config.mtu6 > state.link.mtu))
		return -EINVAL;
	return ifindex ? link_change(s, &state) : 0;
}

static int refuse_name(struct script *s, const char *name)
{
	return complain(s, "'%.99s' is not supported in 'sysctl'", name);
}

/* @name is "net.ipvN.conf.", then from @rest on "LINK.SETTING". */
static int set_conf(struct script *s, const char *name, const char *rest, const char *value)
{
	const int version = name[strlen("net.ipv")] - '0';
	const char *dot = strrchr(rest, '.');
	struct fib_link link = {0};
	enum conf_id id = 0;

	if (!dot || dot - rest >= FIB_NAME_SIZE)
		return refuse_name(s, name);
	memcpy(link.name, rest, (size_t)(dot - rest));
	for (char *slash; (slash = strchr(link.name, '/'));)
		*slash = '.';
	while (id < CONF_COUNT && (conf_settings[id].version != version ||
				   strcmp(conf_settings[id].name, dot + 1) != 0))
		id++;

	const bool is_mtu = version == 6 && strcmp(dot + 1, "mtu") == 0;
	const bool is_all = strcmp(link.name, "all") == 0;
	if (id == CONF_COUNT && !is_mtu && !is_inert(dot + 1, INERT_CONF))
		return refuse_name(s, name);
	if (!is_all && strcmp(link.name, "default") != 0 && fib_router_get_link(s->router, &link))
		return -ENOENT;
	if (id == CONF_COUNT)
		return is_mtu ? set_mtu6(s, link.ifindex, value) : 0;

	const int8_t level = parse_level(s, name, value);
	if (has_complaint(s))
		return -EINVAL;
	if (!link.ifindex)
		return set_for_many(s, is_all, id, level);

	struct link_state state = link_state(s, link.ifindex);
	state.device.conf.of[id] = level;
	state.device.own_conf |= 1U << id;
	return link_change(s, &state);
}

static int set_strict_vrfs(struct script *s, bool on)
{
	for (size_t i = 0; on && i < s->device_count; i++) {
		const uint32_t ifindex = s->devices[i].ifindex;
		const uint32_t table = s->devices[i].vrf_table;

		if (table && vrf_owning(s, table) != ifindex)
			return -EBUSY;
	}
	s->has_strict_vrfs = on;
	return 0;
}

static int set(struct script *s, char *name, const char *value)
{
	/* As in sysctl, slashes may part the name; a dot inside a link's name is then a dot. */
	for (char *at = span_starts(span_of(name), "net/") ? name : NULL; at && *at; at++)
		if (*at == '/' || *at == '.')
			*at = *at == '/' ? '.' : '/';
	if (span_starts(span_of(name), "net.ipv4.conf.") ||
	    span_starts(span_of(name), "net.ipv6.conf."))
		return set_conf(s, name, name + strlen("net.ipv4.conf."), value);

	const bool is_forwarding = strcmp(name, "net.ipv4.ip_forward") == 0;
	if (!is_forwarding && strcmp(name, "net.vrf.strict_mode") != 0)
		return is_inert(name, INERT_SYSCTL) ? 0 : refuse_name(s, name);

	const int8_t level = parse_level(s, name, value);
	if (has_complaint(s))
		return -EINVAL;
	return is_forwarding ? set_for_many(s, true, CONF_FORWARDING4, level)
			     : set_strict_vrfs(s, level);
}

int sysctl_command(struct script *s)
{
	while (accept_word(s, "-w -q -qw -wq"))
		continue;

	char *name = more_words(s) ? s->words[s->next_word++] : NULL;
	char *equals = name ? strrchr(name, '=') : NULL;
	if (!equals || more_words(s))
		return complain(s, "'sysctl' takes one NAME=VALUE");
	*equals = '\0';
	return set(s, name, equals + 1);
}
