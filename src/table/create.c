/* SPDX-License-Identifier: MIT */
/* Making and destroying tables. */
#include <errno.h>

#include "base/options.h"
#include "table/table.h"

/* Check the options, and fill in their defaults. */
static int read_opts(struct fib_opts *opts, const struct fib_opts *given)
{
	if (!given || given->size < offsetof(struct fib_opts, simd))
		return -EINVAL;
	const int err = options_read(opts, sizeof(*opts), given);
	if (err)
		return err;

	if ((opts->family != AF_INET && opts->family != AF_INET6) ||
	    (unsigned int)opts->engine > FIB_ENGINE_RADIX ||
	    (unsigned int)opts->simd > FIB_SIMD_AVX512 ||
	    (unsigned int)opts->sources > FIB_SOURCES_LINUX || !options_allocator(opts->allocator))
		return -EINVAL;
	if (opts->engine == FIB_ENGINE_DEFAULT)
		opts->engine = FIB_ENGINE_FLAT;
	if (!opts->max_routes || opts->max_routes > FIB_MAX_ROUTES)
		opts->max_routes = FIB_MAX_ROUTES;
	return fib__view_choose_simd(&opts->simd);
}

int fib_create(struct fib_table **out, const struct fib_opts *given)
{
	struct fib_opts opts;
	struct heap heap;
	int err = out ? read_opts(&opts, given) : -EINVAL;

	if (!err)
		err = fib__heap_init(&heap, opts.allocator, opts.rcu_flavor);
	if (err)
		return err;

	struct fib_table *t = fib__block_take(&heap.allocator, sizeof(*t), CACHE_LINE);
	if (!t)
		return -ENOMEM;
	*t = (struct fib_table){
		.views = {&fib__table_store_view4, &fib__table_store_view6},
		.flavor = opts.rcu_flavor,
		.has_quick_lookups = !opts.rcu_flavor && fib__default_section_is_fenceless(),
		.family = opts.family,
		.engine = opts.engine,
		.sources = opts.sources,
		.tree = {.heap = &t->heap, .bounds_resizes = opts.engine == FIB_ENGINE_FLAT},
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.max_routes = opts.max_routes,
		.release = opts.release,
		.release_ctx = opts.release_ctx,
		.flat = {.heap = &t->heap,
			 .store = t,
			 .absent = opts.family == AF_INET ? &fib__table_store_view4
							  : &fib__table_store_view6,
			 .published = &t->views[opts.family == AF_INET6],
			 .simd = opts.simd},
		.heap = heap,
	};
	BY_FAMILY(t, init)(t);
	fib__heap_tend(&t->heap, &t->lock);
	*out = t;
	return 0;
}

void fib_destroy(struct fib_table *t)
{
	if (!t)
		return;

	const struct fib_allocator allocator = t->heap.allocator;
	fib__heap_stop_tending(&t->heap);
	BY_FAMILY(t, flush)(t);
	/* Inside a read section it cannot wait; the header rules that out. */
	if (t->release)
		(void)fib__grace_wait(t->flavor);
	fib__heap_destroy(&t->heap);
	pthread_mutex_destroy(&t->lock);
	fib__block_give(&allocator, t, sizeof(*t), CACHE_LINE);
}
