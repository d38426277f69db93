/* SPDX-License-Identifier: MIT */
/* A host that loads libfib as a plug-in, and unloads it while frees are queued and threads live. */
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include "support/prefix.h"
#include "support/test.h"

#define CALL(library, name) ((__typeof__(&(name)))dlsym(library, #name))

static const char *path;

struct plugin {
	void *library;
	struct fib_table *table;
	struct fib_route route;
	uint32_t answer;
	pthread_barrier_t step;
};

static void *look_up_and_outlive_the_library(void *arg)
{
	struct plugin *p = arg;
	p->answer = CALL(p->library, fib_lookup4)(p->table, p->route.dst.addr.v4);
	pthread_barrier_wait(&p->step);
	pthread_barrier_wait(&p->step);
	return NULL;
}

static void library_can_be_closed_straight_after_use(void **state)
{
	(void)state;
	for (uint32_t round = 0; round < 20; round++) {
		struct fib_opts opts = {.size = sizeof(opts), .family = AF_INET};
		struct plugin p = {.route = {.dst = prefix_of("192.0.2.0/24"), .nexthop = round}};
		pthread_t thread;
		p.library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
		if (!p.library)
			fail_msg("%s", dlerror());
		assert_int_equal(CALL(p.library, fib_create)(&p.table, &opts), 0);
		assert_int_equal(CALL(p.library, fib_add)(p.table, &p.route), 0);
		pthread_barrier_init(&p.step, NULL, 2);
		assert_int_equal(pthread_create(&thread, NULL, look_up_and_outlive_the_library, &p),
				 0);
		pthread_barrier_wait(&p.step);

		assert_int_equal(CALL(p.library, fib_remove)(p.table, &p.route), 0);
		CALL(p.library, fib_destroy)(p.table);
		assert_int_equal(dlclose(p.library), 0);

		/* Time for libfib's thread to wake. */
		usleep(round % 4 ? 0 : 30000);
		pthread_barrier_wait(&p.step);
		pthread_join(thread, NULL);
		pthread_barrier_destroy(&p.step);
		assert_int_equal(p.answer, round);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(library_can_be_closed_straight_after_use),
	};
	path = argv[argc - 1];
	return RUN_TESTS(tests);
}
