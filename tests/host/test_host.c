/* SPDX-License-Identifier: MIT */
/*
 * libfib inside a host that forks, takes signals, runs liburcu itself or has a reader that stalls.
 * Much of this concerns the first table of a process, so each test has a process of its own.
 */
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <urcu/urcu-bp.h>
#include <urcu/urcu-memb.h>
#include <urcu/urcu-qsbr.h>

#include <libfib/kernel_memory.h>

#include "table/draw.h"

/* A hang ends in SIGALRM. */
#define PATIENCE_SECONDS 120

#define MIB ((size_t)1 << 20)

/* Of several flavours' headers in one file, only the first declares its flavour. */
extern const struct rcu_flavor_struct urcu_memb_flavor, urcu_qsbr_flavor;

static const struct style mixed = {LAYOUT_MIXED, VALUES_SHORT, true};

static struct rig *rig_on(const struct rcu_flavor_struct *flavor)
{
	struct fib_opts opts = {.family = AF_INET6, .rcu_flavor = flavor, .release = rig_release};
	return rig_create(&opts, 1);
}

static pid_t fork_patiently(void)
{
	pid_t child = fork();
	assert_true(child >= 0);
	alarm(PATIENCE_SECONDS);
	return child;
}

static bool succeeds(pid_t child)
{
	int status = -1;
	return waitpid(child, &status, 0) == child && status == 0;
}

/* Without a barrier, so libfib's thread has to be running. */
static void wait_for_releases(struct rig *rig)
{
	while (fib_reclaim(rig->table))
		usleep(1000);
	assert_int_equal(rig->released_digest, rig->model.dropped_digest);
}

static void update_and_reclaim(struct rig *rig)
{
	rig_churn(rig, mixed, 100, 300);
	wait_for_releases(rig);
	rig_churn(rig, mixed, 100, 300);
	assert_int_equal(fib_barrier(rig->table), 0);
	check_all(rig);
}

/* Each of @generations of children goes on with the table, and destroys it. */
static void fork_like_a_daemon(struct rig *rig, int generations)
{
	rig_churn(rig, mixed, 100, 50);
	pid_t child = fork_patiently();
	if (child == 0) {
		if (generations > 1)
			fork_like_a_daemon(rig, generations - 1);
		update_and_reclaim(rig);
		rig_destroy(rig);
		_exit(EXIT_SUCCESS);
	}
	assert_true(succeeds(child));
	update_and_reclaim(rig);
}

struct reader {
	const struct fib_table *table;
	pthread_t thread;
	atomic_bool has_started, must_stop;
	bool stalls;
};

/* It is nearly always inside a section, which a child of a fork must not wait for. */
static void *read_until_stopped(void *arg)
{
	struct reader *reader = arg;
	while (!reader->must_stop) {
		fib_read_lock(reader->table);
		reader->has_started = true;
		do
			usleep(1000);
		while (reader->stalls && !reader->must_stop);
		fib_read_unlock(reader->table);
	}
	return NULL;
}

static void start_reader(struct reader *reader, const struct rig *rig, bool stalls)
{
	*reader = (struct reader){.table = rig->table, .stalls = stalls};
	assert_int_equal(pthread_create(&reader->thread, NULL, read_until_stopped, reader), 0);
	while (!reader->has_started)
		usleep(1000);
}

static void stop_reader(struct reader *reader)
{
	reader->must_stop = true;
	pthread_join(reader->thread, NULL);
}

static void children_of_two_forks_update_and_destroy(void **state)
{
	(void)state;
	struct rig *rig = rig_on(NULL);
	struct reader reader;
	start_reader(&reader, rig, false);
	for (int i = 0; i < 3; i++)
		fork_like_a_daemon(rig, 2);
	stop_reader(&reader);
	rig_destroy(rig);
}

static void host_before_fork(void)
{
	urcu_bp_call_rcu_before_fork();
	urcu_bp_before_fork();
}

static void host_after_fork_in_parent(void)
{
	urcu_bp_after_fork_parent();
	urcu_bp_call_rcu_after_fork_parent();
}

static void host_after_fork_in_child(void)
{
	urcu_bp_after_fork_child();
	urcu_bp_call_rcu_after_fork_child();
}

/* A second set of handlers would hang the fork, so a scratch table must not bring one either. */
static void host_on_bp_forks_with_its_own_handlers(void **state)
{
	(void)state;
	struct fib_kernel_memory memory;
	pthread_atfork(host_before_fork, host_after_fork_in_parent, host_after_fork_in_child);
	struct rig *rig = rig_on(&urcu_bp_flavor);
	assert_int_equal(fib_read_kernel_memory(rig->table, FIB_KERNEL_7_3, &memory), 0);
	fork_like_a_daemon(rig, 2);
	rig_destroy(rig);
}

/* Any thread that left SIGTERM unblocked would take it, and end the process. */
static void assert_host_gets_sigterm(void)
{
	struct signalfd_siginfo info;
	sigset_t term;
	sigemptyset(&term);
	sigaddset(&term, SIGTERM);
	pthread_sigmask(SIG_BLOCK, &term, NULL);
	int fd = signalfd(-1, &term, 0);
	assert_true(fd >= 0);
	kill(getpid(), SIGTERM);
	usleep(20000);
	assert_int_equal(read(fd, &info, sizeof(info)), sizeof(info));
	close(fd);
	pthread_sigmask(SIG_UNBLOCK, &term, NULL);
}

static void no_background_thread_takes_a_signal(void **state)
{
	(void)state;
	sigset_t mask;
	struct rig *rig = rig_on(NULL);
	pthread_sigmask(SIG_BLOCK, NULL, &mask);
	assert_false(sigismember(&mask, SIGTERM));
	update_and_reclaim(rig);
	assert_host_gets_sigterm();
	pid_t child = fork_patiently();
	if (child == 0) {
		update_and_reclaim(rig);
		assert_host_gets_sigterm();
		_exit(EXIT_SUCCESS);
	}
	assert_true(succeeds(child));
	rig_destroy(rig);
}

static void qsbr_host_holds_next_hops_until_it_goes_offline(void **state)
{
	(void)state;
	urcu_qsbr_register_thread();
	struct rig *rig = rig_on(&urcu_qsbr_flavor);
	rig_churn(rig, mixed, 100, 1000);
	usleep(50000);
	assert_true(fib_reclaim(rig->table) > 0);
	assert_int_equal(rig->releases, 0);

	/* As a host does before it sleeps in epoll. */
	while (fib_reclaim(rig->table)) {
		urcu_qsbr_thread_offline();
		usleep(1000);
		urcu_qsbr_thread_online();
	}
	assert_true(rig->releases > 0);
	rig_churn(rig, mixed, 100, 1000);
	assert_int_equal(fib_barrier(rig->table), 0);
	assert_int_equal(rig->released_digest, rig->model.dropped_digest);
	rig_destroy(rig);
	urcu_qsbr_unregister_thread();
}

static void hosts_read_lock_protects_only_tables_of_its_flavour(void **state)
{
	(void)state;
	urcu_memb_register_thread();
	struct rig *own = rig_on(&urcu_memb_flavor), *other = rig_on(NULL);
	urcu_memb_read_lock();
	rig_churn(own, mixed, 100, 500);
	update_and_reclaim(other);
	assert_true(fib_reclaim(own->table) > 0);
	assert_int_equal(own->releases, 0);
	urcu_memb_read_unlock();
	wait_for_releases(own);
	rig_destroy(own);
	rig_destroy(other);
	urcu_memb_unregister_thread();
}

/* Each round retires a table's worth of memory. Return: the error that ended the rounds. */
static int load_and_sweep(struct rig *rig, const struct fib_route *routes, size_t n)
{
	int error;
	while ((error = fib_add_bulk(rig->table, routes + 1, n - 1, NULL)) == 0) {
		fib_mark_stale(rig->table);
		error = fib_replace(rig->table, routes);
		if (error)
			break;
		fib_sweep(rig->table);
		assert_true(fib_reclaim(rig->table) < 2048 * MIB);
	}
	return error;
}

static void stalled_reader_stops_adds_but_not_removals(void **state)
{
	(void)state;
	struct rig *rig = rig_create(&(struct fib_opts){.family = AF_INET6}, 1);
	struct fib_route *routes =
		draw_new_routes(rig, (struct style){.layout = LAYOUT_VIEW}, 5000);
	struct reader reader;
	start_reader(&reader, rig, true);
	assert_int_equal(load_and_sweep(rig, routes, 5000), -EAGAIN);
	assert_true(fib_reclaim(rig->table) >= 256 * MIB);
	assert_int_equal(fib_remove(rig->table, routes), 0);
	fib_flush(rig->table);
	assert_int_equal(fib_add(rig->table, routes), -EAGAIN);
	assert_int_equal(fib_replace(rig->table, routes), -EAGAIN);
	check_all(rig);
	stop_reader(&reader);

	/* Trying again is all that it takes. */
	while (fib_add(rig->table, routes) == -EAGAIN)
		usleep(1000);
	assert_int_equal(fib_remove(rig->table, routes), 0);
	assert_true(rig_settled_bytes(rig) < MIB);
	free(routes);
	rig_destroy(rig);
}

/* A grace period is then under way, and cannot end. */
static struct rig *rig_with_stalled_reader(struct reader *reader,
					   const struct rcu_flavor_struct *flavor)
{
	struct rig *rig = rig_on(flavor);
	start_reader(reader, rig, true);
	rig_churn(rig, mixed, 100, 300);
	usleep(50000);
	assert_true(fib_reclaim(rig->table) > 0);
	return rig;
}

/* Its own section counts too. A hang in an exit handler may block SIGALRM, so the parent kills. */
static void exit_does_not_wait_for_readers(void **state)
{
	(void)state;
	const struct rcu_flavor_struct *flavors[] = {NULL, &urcu_bp_flavor};
	for (size_t i = 0; i < 2; i++) {
		pid_t child = fork_patiently();
		if (child == 0) {
			static struct reader reader;
			static struct rig *rig;
			rig = rig_with_stalled_reader(&reader, flavors[i]);
			fib_read_lock(rig->table);
			exit(EXIT_SUCCESS);
		}
		int status = -1;
		for (int ms = 0; ms < PATIENCE_SECONDS * 500 && !waitpid(child, &status, WNOHANG);
		     ms++)
			usleep(1000);
		if (status == -1)
			kill(child, SIGKILL);
		assert_int_equal(status, 0);
	}
}

static size_t thread_count(void)
{
	glob_t tasks;
	assert_int_equal(glob("/proc/self/task/*", 0, NULL, &tasks), 0);
	const size_t count = tasks.gl_pathc;
	globfree(&tasks);
	return count;
}

static void child_has_one_thread_until_it_frees_something(void **state)
{
	(void)state;
	struct rig *rig = rig_on(NULL);
	rig_churn(rig, mixed, 100, 300);
	pid_t child = fork_patiently();
	if (child == 0) {
		check_around(rig, &(struct fib_route){.dst = rig->everything});
		assert_int_equal(thread_count(), 1);
		wait_for_releases(rig);
		update_and_reclaim(rig);
		assert_int_equal(thread_count(), 2);
		_exit(EXIT_SUCCESS);
	}
	assert_true(succeeds(child));
	rig_destroy(rig);
}

static void fork_does_not_wait_for_a_reader_while_nothing_is_to_be_freed(void **state)
{
	(void)state;
	struct rig *rig = rig_on(NULL);
	struct reader reader;
	rig_churn(rig, mixed, 100, 300);
	wait_for_releases(rig);
	usleep(50000);
	start_reader(&reader, rig, true);
	pid_t child = fork_patiently();
	if (child == 0) {
		update_and_reclaim(rig);
		_exit(EXIT_SUCCESS);
	}
	assert_true(succeeds(child));
	stop_reader(&reader);
	rig_destroy(rig);
}

/* libfib's thread is waiting for this one, which must not wait for it in turn. */
static void online_qsbr_host_can_fork(void **state)
{
	(void)state;
	urcu_qsbr_register_thread();
	struct rig *rig = rig_on(&urcu_qsbr_flavor);
	rig_churn(rig, mixed, 100, 300);
	usleep(50000);
	pid_t child = fork_patiently();
	if (child == 0)
		_exit(EXIT_SUCCESS);
	assert_true(succeeds(child));
	rig_destroy(rig);
	urcu_qsbr_unregister_thread();
}

static void memb_hosts_children_go_on_with_the_table(void **state)
{
	(void)state;
	urcu_memb_register_thread();
	struct rig *rig = rig_on(&urcu_memb_flavor);
	for (int i = 0; i < 3; i++)
		fork_like_a_daemon(rig, 2);
	rig_destroy(rig);
	urcu_memb_unregister_thread();
}

static void creation_fails_cleanly_while_no_thread_can_start(void **state)
{
	(void)state;
	struct fib_opts opts = {.size = sizeof(opts), .family = AF_INET};
	struct fib_table *t;
	pthread_attr_t usual, impossible;
	pthread_getattr_default_np(&usual);
	pthread_attr_init(&impossible);
	pthread_attr_setstacksize(&impossible, SIZE_MAX - 16 * MIB + 1);
	assert_int_equal(pthread_setattr_default_np(&impossible), 0);
	assert_int_equal(fib_create(&t, &opts), -EAGAIN);
	assert_int_equal(pthread_setattr_default_np(&usual), 0);
	struct rig *rig = rig_on(NULL);
	update_and_reclaim(rig);
	rig_destroy(rig);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(children_of_two_forks_update_and_destroy),
		cmocka_unit_test(host_on_bp_forks_with_its_own_handlers),
		cmocka_unit_test(no_background_thread_takes_a_signal),
		cmocka_unit_test(qsbr_host_holds_next_hops_until_it_goes_offline),
		cmocka_unit_test(hosts_read_lock_protects_only_tables_of_its_flavour),
		cmocka_unit_test(stalled_reader_stops_adds_but_not_removals),
		cmocka_unit_test(exit_does_not_wait_for_readers),
		cmocka_unit_test(child_has_one_thread_until_it_frees_something),
		cmocka_unit_test(fork_does_not_wait_for_a_reader_while_nothing_is_to_be_freed),
		cmocka_unit_test(online_qsbr_host_can_fork),
		cmocka_unit_test(memb_hosts_children_go_on_with_the_table),
		cmocka_unit_test(creation_fails_cleanly_while_no_thread_can_start),
	};
	int failed = 0;
	/* Otherwise a child whose assertion fails would go on as its parent. */
	setenv("CMOCKA_TEST_ABORT", "1", 1);
	tap_plan(ARRAY_SIZE(tests));
	for (size_t i = 0; i < ARRAY_SIZE(tests); i++) {
		pid_t child = fork_patiently();
		if (child == 0)
			return tap_run(&tests[i]) ? EXIT_SUCCESS : EXIT_FAILURE;
		alarm(0);
		failed += !succeeds(child);
	}
	return failed;
}
