/* SPDX-License-Identifier: MIT */
/* `sysctl NAME=VALUE`, for the settings that change which routes exist or are used. */
#include <string.h>

#include "fibctl/batch/link.h"

static const struct setting {
	const char *start, *end; /* around the device's name */
	uint32_t flag;
} settings[] = {
	{"net.ipv4.conf.", ".forwarding", CONF_FORWARDING4},
	{"net.ipv6.conf.", ".forwarding", FIB_LINK_FORWARDING6},
	{"net.ipv4.conf.", ".ignore_routes_with_linkdown", FIB_LINK_IGNORE_LINKDOWN4},
	{"net.ipv6.conf.", ".ignore_routes_with_linkdown", FIB_LINK_IGNORE_LINKDOWN6},
};

static void set_flag(uint32_t *conf, uint32_t flag, bool on)
{
	*conf = on ? *conf | flag : *conf & ~flag;
}

static int set_for_all(struct script *s, uint32_t flag, bool on)
{
	const bool is_copied = flag != FIB_LINK_IGNORE_LINKDOWN4;
	int error = 0;

	set_flag(&s->conf_all, flag, on);
	if (is_copied)
		set_flag(&s->conf_default, flag, on);
	for (uint32_t i = 1; i < s->device_count && !error; i++) {
		if (is_copied)
			set_flag(&s->devices[i].conf, flag, on);
		error = refresh_link(s, i);
	}
	return error;
}

static int set_for(struct script *s, struct fib_link link, uint32_t flag, bool on)
{
	if (strcmp(link.name, "all") == 0)
		return set_for_all(s, flag, on);
	if (strcmp(link.name, "default") == 0) {
		set_flag(&s->conf_default, flag, on);
		return 0;
	}
	if (fib_router_get_link(s->router, &link))
		return -ENOENT;
	set_flag(&s->devices[link.ifindex].conf, flag, on);
	return refresh_link(s, link.ifindex);
}

int sysctl_command(struct script *s)
{
	accept_word(s, "-w");

	const char *name = take_word(s);
	const size_t length = strcspn(name, "=");
	if (!name[length] || more_words(s))
		return complain(s, "'sysctl' takes one NAME=VALUE");

	const char *value = name + length + 1;
	const bool on = parse_number(s, value, strlen(value), 0, 1);
	if (has_complaint(s))
		return -EINVAL;
	if (strncmp(name, "net.ipv4.ip_forward=", length + 1) == 0)
		return set_for_all(s, CONF_FORWARDING4, on);
	for (size_t i = 0; i < sizeof(settings) / sizeof(settings[0]); i++) {
		const size_t start = strlen(settings[i].start), end = strlen(settings[i].end);
		struct fib_link link = {0};

		if (length <= start + end || length - start - end >= FIB_NAME_SIZE ||
		    memcmp(name, settings[i].start, start) != 0 ||
		    memcmp(name + length - end, settings[i].end, end) != 0)
			continue;
		memcpy(link.name, name + start, length - start - end);
		return set_for(s, link, settings[i].flag, on);
	}
	return complain(s, "'%.*s' is not supported in 'sysctl'", (int)(length < 99 ? length : 99),
			name);
}
