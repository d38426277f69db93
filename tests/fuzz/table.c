/* SPDX-License-Identifier: MIT */
/* The input is a table's options and then a sequence of calls, each checked against the model. */
#include "fuzz/fuzz.h"
#include "table/draw.h"

/* These keep a run short, and the matches of one address within what the model can hold. */
enum { MOST_CALLS = 200, MOST_ROUTES = 1000 };

struct input {
	const uint8_t *data;
	size_t left;
};

/* Zero after the end. */
static uint8_t take(struct input *in)
{
	if (!in->left)
		return 0;
	in->left--;
	return *in->data++;
}

static uint32_t take_number(struct input *in)
{
	uint32_t value = 0;
	for (int bytes = take(in) % 5; bytes > 0; bytes--)
		value = value << 8 | take(in);
	return value;
}

/* @base with a few bits flipped, at another length. */
static struct fib_prefix take_prefix(struct input *in, struct fib_prefix base, int family)
{
	unsigned int width = family_width(family);
	base.family = (uint8_t)family;
	for (int flips = take(in) % 4; flips > 0; flips--)
		prefix_flip_bit(&base, take(in) % width);
	return prefix_cut(&base, (base.len + take(in)) % (width + 1));
}

static struct fib_route take_route(struct input *in, const struct rig *rig)
{
	struct fib_route r = {.dst = rig->everything};
	uint8_t fields = take(in);
	if (fields & 1 && rig->model.count)
		r = rig->model.entries[take_number(in) % rig->model.count]->route;
	if (fields & 2)
		r.dst = take_prefix(in, r.dst, rig->opts.family);
	if (fields & 4 && rig->opts.family == AF_INET6)
		r.src = take_prefix(in, r.src, AF_INET6);
	if (fields & 8)
		r.metric = take_number(in);
	r.nexthop = take_number(in) % FIB_MISS;
	return r;
}

static struct style take_style(struct input *in)
{
	uint8_t byte = take(in);
	return (struct style){(enum layout)(byte % LAYOUTS),
			      (enum values)(byte / LAYOUTS % VALUE_KINDS), byte >= 192};
}

static void load_listed(struct input *in, struct rig *rig)
{
	struct fib_route routes[8];
	size_t n = take(in) % ARRAY_SIZE(routes);
	for (size_t i = 0; i < n; i++)
		routes[i] = take_route(in, rig);
	rig_add_bulk(rig, routes, n);
}

static void load_random(struct input *in, struct rig *rig)
{
	size_t n = take(in);
	struct fib_route *routes = draw_new_routes(rig, take_style(in), n);
	rig_add_bulk(rig, routes, n);
	free(routes);
}

static void apply_random(struct input *in, struct rig *rig)
{
	struct fib_change changes[64];
	struct style style = take_style(in);
	size_t size = take(in), n = take(in) % ARRAY_SIZE(changes);
	for (size_t i = 0; i < n; i++)
		changes[i] = draw_change(rig, style, size);
	rig_apply_many(rig, changes, n);
}

static void query(struct input *in, struct rig *rig)
{
	struct fib_route r = take_route(in, rig);
	uint8_t byte = take(in);
	struct fib_cursor cursor = {.scope = (enum fib_scope)(byte % 3), .prefix = r.dst};
	cursor.started = byte >= 128;
	cursor.last = take_route(in, rig);
	check_around(rig, &r);
	check_match(rig, &r.dst, &r.src);
	check_list(rig, cursor);
}

static void set_memory(struct input *in, struct rig *rig)
{
	uint8_t byte = take(in);
	if (byte < 64)
		test_allocator_fail_once(&rig->allocator, byte % 8);
	else if (byte < 128)
		test_allocator_fail_from(&rig->allocator, byte % 8);
	else
		test_allocator_heal(&rig->allocator);
}

static void remove_many(struct input *in, struct rig *rig)
{
	uint8_t byte = take(in);
	if (byte < 128)
		rig_mark_stale(rig);
	else if (byte < 224)
		rig_sweep(rig);
	else
		rig_flush(rig);
}

static void change_one(struct input *in, struct rig *rig)
{
	struct fib_route r = take_route(in, rig);
	rig_apply(rig, (enum fib_op)(take(in) % 3), &r);
}

static void (*const calls[])(struct input *in, struct rig *rig) = {
	change_one,  change_one,  change_one,	change_one, change_one, change_one,
	load_listed, load_random, apply_random, query,	    set_memory, remove_many,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input in = {data, size};
	uint8_t options = take(&in);
	struct fib_opts opts = {
		.engine = (enum fib_engine)(options & 3),
		.family = options & 4 ? AF_INET6 : AF_INET,
		.sources = options & 8 ? FIB_SOURCES_LINUX : FIB_SOURCES_RFC9079,
		.simd = options & 16 ? FIB_SIMD_PORTABLE : FIB_SIMD_AUTO,
		.release = options & 32 ? rig_release : NULL,
		.max_routes = options >= 224 ? take(&in) : 0,
	};
	/* Outside a test, cmocka prints a failed assertion only when it is to abort. */
	setenv("CMOCKA_TEST_ABORT", "1", 0);
	struct rig *rig = rig_create(&opts, take(&in));
	for (int i = 0; in.left && i < MOST_CALLS && rig->model.count < MOST_ROUTES; i++)
		calls[take(&in) % ARRAY_SIZE(calls)](&in, rig);
	test_allocator_heal(&rig->allocator);
	check_all(rig);
	rig_destroy(rig);
	return 0;
}
