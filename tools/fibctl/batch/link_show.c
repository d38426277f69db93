/* SPDX-License-Identifier: MIT */
/* Links as ip lists them. */
#include "fibctl/batch/link_show.h"

#include "fibctl/batch/device.h"

static int print_altname(void *out, const char *name)
{
	fprintf(out, "    altname %s\n", name);
	return 0;
}

/* ip's first line, less the queues and the hardware, which a router does not have. */
static void print_link(const struct script *s, const struct link_state *state)
{
	const struct device *device = &state->device;
	const uint32_t parent = device->kind->class == DEVICE_VXLAN ? 0 : device->parent;
	const uint32_t lower = device->peer ? device->peer : parent;
	const bool up = state->link.flags & FIB_LINK_UP;
	const bool lower_down = lower && !(link_state(s, lower).link.flags & FIB_LINK_UP);

	fprintf(s->out, "%u: %s%s%s: <%s%s%s%s%s> mtu %u", device->ifindex, state->link.name,
		lower ? "@" : "", device_word(s, lower).text,
		up && !device->has_carrier ? "NO-CARRIER," : "", device->kind->flags,
		up ? ",UP" : "", up && device->has_carrier ? ",LOWER_UP" : "",
		lower_down ? ",M-DOWN" : "", state->link.mtu);
	if (link_master(state))
		fprintf(s->out, " master %s", device_word(s, link_master(state)).text);
	fputc('\n', s->out);
	fib_router_each_altname(s->router, device->ifindex, print_altname, s->out);
}

struct link_filter {
	uint32_t ifindex, master;
	const struct device_kind *kind;
	bool up;
};

static void read_filter(struct script *s, struct link_filter *filter, int *error)
{
	if (accept_word(s, "up")) {
		filter->up = true;
	} else if (accept_word(s, "master vrf")) {
		filter->master = take_device(s, error);
	} else if (accept_word(s, "type")) {
		filter->kind = device_kind_named(peek_word(s));
		if (!filter->kind)
			refuse_word(s, "show type");
		take_word(s);
	} else if (filter->ifindex || *error) {
		refuse_word(s, "show");
	} else {
		accept_word(s, "dev");
		filter->ifindex = take_device(s, error);
	}
}

int show_links(struct script *s, int (*more)(struct script *s, uint32_t ifindex))
{
	struct link_filter filter = {0};
	int error = 0;

	while (more_words(s))
		read_filter(s, &filter, &error);
	for (size_t i = 0; i < s->device_count && !error && !has_complaint(s); i++) {
		const struct device *device = &s->devices[i];

		if (!device->kind || (filter.ifindex && filter.ifindex != device->ifindex) ||
		    (filter.kind && filter.kind != device->kind))
			continue;

		const struct link_state state = link_state(s, device->ifindex);
		if ((filter.up && !(state.link.flags & FIB_LINK_UP)) ||
		    (filter.master && filter.master != link_master(&state)))
			continue;
		print_link(s, &state);
		error = more ? more(s, device->ifindex) : 0;
	}
	return error;
}
