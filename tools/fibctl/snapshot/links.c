/* SPDX-License-Identifier: MIT */
/* Links keep their indexes, so the model can print the kernel's routes. */
#include "fibctl/snapshot/links.h"

#include <stdlib.h>
#include <string.h>

#include "fibctl/batch/device.h"
#include "fibctl/batch/names.h"

/* A change passes along at most this many links that are stacked on each other. */
#define MAX_ROUNDS 16

struct noted_link {
	struct fib_link link;
	struct fib_link_config config;
	struct kernel_link details;
	bool is_made, must_run;
};

static int by_index(const void *ifindex, const void *noted)
{
	const uint32_t a = *(const uint32_t *)ifindex;
	const uint32_t b = ((const struct noted_link *)noted)->link.ifindex;

	return (a > b) - (a < b);
}

static struct noted_link *find(const struct links *links, uint32_t ifindex)
{
	return bsearch(&ifindex, links->at, links->count, sizeof(*links->at), by_index);
}

static int note_link(void *ctx, const struct fib_link *link)
{
	struct links *links = ctx;

	links->at = cli_grow(links->at, links->count, sizeof(*links->at));
	links->at[links->count++] =
		(struct noted_link){.link = *link, .is_made = link->ifindex == FIB_LOOPBACK};
	return 0;
}

static int note_dead_paths(void *links, const struct fib_rt *route)
{
	for (size_t i = 0; i < route->path_count; i++) {
		struct noted_link *noted = route->paths[i].flags & FIB_PATH_DEAD
						   ? find(links, route->paths[i].ifindex)
						   : NULL;

		for (; noted && !noted->must_run; noted = find(links, noted->details.lower))
			noted->must_run = true;
	}
	return 0;
}

static void read_links(const struct fib_router *kernel, struct links *links)
{
	*links = (struct links){.details = kernel_links_read()};
	check_listing(fib_router_each_link(kernel, note_link, links));
	for (size_t i = 0; i < links->count; i++)
		fib_router_get_link_config(kernel, links->at[i].link.ifindex, &links->at[i].config);
	for (size_t i = 0; i < links->details.count; i++) {
		struct noted_link *noted = find(links, links->details.at[i].ifindex);

		if (noted)
			noted->details = links->details.at[i];
	}
	check_listing(fib_router_each_route(kernel, 0, 0, note_dead_paths, links));
}

static void say_identity(struct writer *w, const struct noted_link *noted)
{
	say(w, "name %s index %u ", link_word(w->model, noted->link.name).text,
	    noted->link.ifindex);
}

/* Hardware, and a link whose other end or parent is out of sight, has a carrier of its own. */
static void make_stand_in(struct writer *w, const struct noted_link *noted)
{
	say(w, "link add ");
	say_identity(w, noted);
	say(w, "type dummy");
	if (*noted->details.kind)
		say(w, " # %s", noted->details.kind);
	require(w);
}

static void make_link(struct writer *w, const struct links *links, struct noted_link *noted)
{
	const struct device_kind *kind = device_kind_named(noted->details.kind);
	struct noted_link *lower = find(links, noted->details.lower);

	if (noted->is_made)
		return;
	noted->is_made = true;
	if (!kind || (kind->class == DEVICE_VETH && (!lower || lower->is_made))) {
		make_stand_in(w, noted);
		return;
	}

	const bool has_parent = lower && kind->class >= DEVICE_VXLAN;
	if (has_parent)
		make_link(w, links, lower);
	say(w, "link add ");
	if (has_parent && kind->class != DEVICE_VXLAN)
		say(w, "link %s ", link_word(w->model, lower->link.name).text);
	say_identity(w, noted);
	say(w, "type %s ", kind->name);
	if (has_parent && kind->class == DEVICE_VXLAN)
		say(w, "dev %s", link_word(w->model, lower->link.name).text);
	if (kind->class == DEVICE_VRF)
		say(w, "table %u", noted->config.vrf_table);
	if (kind->class == DEVICE_VETH) {
		say(w, "peer ");
		say_identity(w, lower);
	}
	if (attempt(w) != 0)
		make_stand_in(w, noted);
	else if (kind->class == DEVICE_VETH)
		lower->is_made = true;
}

static void say_link_set(struct writer *w, uint32_t ifindex)
{
	say(w, "link set dev %s", device_word(w->model, ifindex).text);
}

/* A master that batch does not model, such as Open vSwitch, has no bearing on routes. */
static void write_master(struct writer *w, const struct noted_link *noted)
{
	const uint32_t master = noted->config.vrf ? noted->config.vrf : noted->details.master;

	if (!master)
		return;
	say_link_set(w, noted->link.ifindex);
	say(w, " master %s", device_word(w->model, master).text);
	if (noted->config.vrf)
		require(w);
	else
		attempt(w);
}

/* Say what the model's link lacks. Return: whether there is anything. */
static bool say_changes(struct writer *w, const struct noted_link *noted, bool is_final)
{
	const struct link_state now = link_state(w->model, noted->link.ifindex);
	const uint32_t raised = noted->must_run && !is_final ? FIB_LINK_UP | FIB_LINK_CARRIER : 0;
	const uint32_t flags = (noted->link.flags | raised) & ~(is_final ? 0U : FIB_LINK_DORMANT);
	const uint32_t differing = flags ^ now.link.flags;
	const bool is_up = flags & now.link.flags & FIB_LINK_UP;

	say_link_set(w, noted->link.ifindex);

	const long start = ftell(w->model->out);
	if (strcmp(now.link.name, noted->link.name) != 0)
		say(w, " name %s", link_word(w->model, noted->link.name).text);
	if (now.link.mtu != noted->link.mtu && noted->link.mtu)
		say(w, " mtu %u", noted->link.mtu);
	if (now.config.group != noted->config.group)
		say(w, " group %u", noted->config.group);
	if (differing & FIB_LINK_UP)
		say(w, flags & FIB_LINK_UP ? " up" : " down");
	/* Carrier waits for a later round, as it may follow from another link. */
	if (is_up && (differing & FIB_LINK_CARRIER))
		say(w, " carrier %s", flags & FIB_LINK_CARRIER ? "on" : "off");
	else if (is_up && (differing & FIB_LINK_DORMANT))
		say(w, " state %s", flags & FIB_LINK_DORMANT ? "dormant" : "up");
	if (is_final && now.device.starts_dormant != noted->details.starts_dormant)
		say(w, " mode dormant");
	if (ftell(w->model->out) == start)
		free(take_text(w));
	return ftell(w->model->out) != 0;
}

/* One link's change can undo or allow another's, so go round until none is left. */
static void converge(struct writer *w, const struct links *links, bool is_final)
{
	bool has_changed = true;

	for (int round = 0; has_changed && round < MAX_ROUNDS; round++) {
		has_changed = false;
		for (size_t i = 0; i < links->count; i++)
			has_changed |= say_changes(w, &links->at[i], is_final) && attempt(w) == 0;
	}
	for (size_t i = 0; is_final && i < links->count; i++)
		if (say_changes(w, &links->at[i], true))
			report_omission(w, "other links do not allow it");
}

/* @owner is a link's name, "all" or "default". */
static int read_setting(unsigned int version, const char *owner, const char *name, int fallback)
{
	char path[96];

	snprintf(path, sizeof(path), "net/ipv%u/conf/%s/%s", version, owner, name);
	return kernel_setting(path, fallback);
}

static void write_setting(struct writer *w, unsigned int version, const char *owner,
			  const char *name, int value)
{
	const char *quote = strcmp(link_word(w->model, owner).text, owner) != 0 ? "\"" : "";
	char dotless[FIB_NAME_SIZE];

	snprintf(dotless, sizeof(dotless), "%s", owner);
	for (char *dot; (dot = strchr(dotless, '.'));)
		*dot = '/';
	say(w, "sysctl %snet.ipv%u.conf.%s.%s=%d%s", quote, version, dotless, name, value, quote);
	require(w);
}

static void write_conf(struct writer *w, const char *owner, struct conf in_model, bool needs_ipv6)
{
	for (enum conf_id id = 0; id < CONF_COUNT; id++) {
		const struct conf_setting *setting = &conf_settings[id];
		const int least = setting->all == ALL_UNLESS_ZERO ? -1 : 0;
		int value = read_setting(setting->version, owner, setting->name, in_model.of[id]);

		/* Values beyond these mean no more than they do. */
		value = value < least ? least : (value > 2 ? 2 : value);
		if (id == CONF_DISABLE_IPV6 && needs_ipv6)
			value = 0;
		if (value != in_model.of[id])
			write_setting(w, setting->version, owner, setting->name, value);
	}
}

static void write_details(struct writer *w, const struct noted_link *noted)
{
	const struct link_state now = link_state(w->model, noted->link.ifindex);

	for (size_t i = 0; i < noted->details.altname_count; i++) {
		say(w, "link property add dev %s altname %s",
		    link_word(w->model, now.link.name).text,
		    link_word(w->model, noted->details.altnames[i]).text);
		require(w);
	}
	write_conf(w, now.link.name, now.device.conf, noted->must_run);
	if (noted->config.mtu6 && noted->config.mtu6 < now.link.mtu)
		write_setting(w, 6, now.link.name, "mtu", (int)noted->config.mtu6);
}

void write_links(struct writer *w, struct links *links)
{
	read_links(w->kernel, links);
	write_conf(w, "all", w->model->conf_all, false);
	write_conf(w, "default", w->model->conf_default, false);
	for (size_t i = 0; i < links->count; i++)
		make_link(w, links, &links->at[i]);
	if (kernel_setting("net/vrf/strict_mode", 0)) {
		say(w, "sysctl net.vrf.strict_mode=1");
		require(w);
	}
	for (size_t i = 0; i < links->count; i++)
		write_master(w, &links->at[i]);
	converge(w, links, false);
	for (size_t i = 0; i < links->count; i++)
		write_details(w, &links->at[i]);
}

void finish_links(struct writer *w, struct links *links)
{
	for (size_t i = 0; i < links->count; i++)
		if (links->at[i].must_run)
			write_conf(w, links->at[i].link.name,
				   link_state(w->model, links->at[i].link.ifindex).device.conf,
				   false);
	converge(w, links, true);
	kernel_links_free(&links->details);
	free(links->at);
}
