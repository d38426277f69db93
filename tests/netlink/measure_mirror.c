/* SPDX-License-Identifier: MIT */
/*
 * Usage: measure_mirror TABLE [UPDATES]. In a namespace of its own, it loads the kernel with TABLE
 * and times a new mirror against `ip route show`. It then replays UPDATES at full speed while a
 * mirror with a small receive buffer follows, and fails unless that ends equal to the kernel.
 *
 * Usage: measure_mirror --links N. The same timing for N links, which all bring routes to fe80::/64
 * and ff00::/8, against ip's listing of their addresses and routes. It also reports the longest
 * call of fib_mirror_process() while they are added, flapped and removed, and the share of a core
 * that the mirror's timer takes in between.
 */
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <time.h>

#include "fixture.h"
#include "routefile/routefile.h"

#define ROUNDS	     5
#define SMALL_BUFFER 65536
#define QUIET_MS     1500
#define SETTLE_MS    120000 /* Linux acts on 100 changes of carrier a second, over all namespaces */
#define RECHECKS     3

struct replay {
	struct routefile file;
	atomic_bool done;
};

/* Each announcement gets another gateway, so that none is a no-op. */
static struct routefile read_changes(const char *path)
{
	const struct routefile_opts opts = {.keep_changes = true};
	char error[ROUTEFILE_ERROR_SIZE] = "it has no routes";
	struct rng rng = rng_seeded(1);
	struct routefile file;
	if (routefile_read(&file, path, &opts, error) || !file.change_count) {
		fprintf(stderr, "cannot use %s: %s\n", path, error);
		exit(EXIT_FAILURE);
	}
	for (size_t i = 0; i < file.change_count; i++)
		file.changes[i].route.nexthop = (uint32_t)rng_next(&rng);
	return file;
}

static int compare_times(const void *a, const void *b)
{
	return (*(const int64_t *)a > *(const int64_t *)b) -
	       (*(const int64_t *)a < *(const int64_t *)b);
}

static double median(int64_t times[ROUNDS])
{
	qsort(times, ROUNDS, sizeof(times[0]), compare_times);
	const int64_t middle = times[ROUNDS / 2];
	return (double)middle;
}

static void time_loading(const char *listing)
{
	int64_t mirror_ms[ROUNDS], ip_ms[ROUNDS];
	struct fib_router_stats stats = {.size = sizeof(stats)};
	for (int round = 0; round < ROUNDS; round++) {
		struct fib_mirror *mirror;
		int64_t start = now_ms();
		free(output_of(listing));
		ip_ms[round] = now_ms() - start;
		start = now_ms();
		assert_int_equal(fib_mirror_open(&mirror, NULL), 0);
		mirror_ms[round] = now_ms() - start;
		assert_int_equal(fib_router_read_stats(fib_mirror_router(mirror), &stats), 0);
		fib_mirror_close(mirror);
	}
	printf("%llu routes: mirror %.0f ms, ip %.0f ms, ratio %.2f (medians of %d)\n",
	       (unsigned long long)stats.routes, median(mirror_ms), median(ip_ms),
	       median(mirror_ms) / median(ip_ms), ROUNDS);
}

static double ms_on(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

struct script {
	const char *lines;
	atomic_bool done;
};

static void *run_script(void *argument)
{
	struct script *script = argument;
	ip("%s", script->lines);
	script->done = true;
	return NULL;
}

/* A call may wait for the kernel's lock while ip holds it, so its processor time is given too. */
static void follow_script(struct fixture *f, const char *name, const char *lines)
{
	struct script script = {.lines = lines};
	struct pollfd watched = {.fd = fib_mirror_fd(f->mirror), .events = POLLIN};
	struct fib_mirror_stats last = stats_of(f);
	const uint64_t dumps = last.dumps;
	double longest = 0, busiest = 0;
	pthread_t thread;
	assert_int_equal(pthread_create(&thread, NULL, run_script, &script), 0);
	for (int64_t heard = now_ms(), ended = heard;;) {
		if (poll(&watched, 1, 10) > 0) {
			const double start = ms_on(CLOCK_MONOTONIC),
				     used = ms_on(CLOCK_THREAD_CPUTIME_ID);
			assert_int_equal(fib_mirror_process(f->mirror), 0);
			busiest = fmax(busiest, ms_on(CLOCK_THREAD_CPUTIME_ID) - used);
			longest = fmax(longest, ms_on(CLOCK_MONOTONIC) - start);
		}
		if (!script.done || stats_of(f).messages != last.messages)
			heard = now_ms();
		last = stats_of(f);
		ended = script.done ? ended : heard;
		if (!last.synced || now_ms() - heard < QUIET_MS)
			continue;
		const bool is_last = now_ms() - ended > SETTLE_MS;
		if (equals_kernel(f, is_last))
			break;
		assert_false(is_last);
		heard = now_ms();
	}
	pthread_join(thread, NULL);
	printf("links %s: longest call %.1f ms, most processor time in a call %.1f ms, %llu "
	       "dumps\n",
	       name, longest, busiest, (unsigned long long)(last.dumps - dumps));
}

/* Whole periods, each from the start of a recheck to that of the next. */
static void time_rechecks(struct fixture *f)
{
	const uint64_t first = stats_of(f).rechecks + 1;
	while (stats_of(f).rechecks < first)
		turn(f, -1);
	const double start = ms_on(CLOCK_MONOTONIC), used = ms_on(CLOCK_THREAD_CPUTIME_ID);
	while (stats_of(f).rechecks < first + RECHECKS)
		turn(f, -1);
	const double elapsed = ms_on(CLOCK_MONOTONIC) - start;
	printf("timer: every %.0f ms, %.2f%% of a core\n", elapsed / RECHECKS,
	       100 * (ms_on(CLOCK_THREAD_CPUTIME_ID) - used) / elapsed);
	sync_mirror(f);
}

static void measure_links(unsigned long count)
{
	char *lines;
	size_t size;
	FILE *out = open_memstream(&lines, &size);
	struct fixture f = {.opts.size = sizeof(f.opts)};
	assert_true(set_sysctl("ipv6/conf/default/addr_gen_mode", 0));
	for (unsigned long n = 0; n < count / 2; n++)
		fprintf(out,
			"link add a%lu up group 7 type veth peer name b%lu\nlink set b%lu up\n", n,
			n, n);
	fclose(out);
	follow_script(open_mirror(&f), "added", lines);
	free(lines);
	time_loading("ip addr show > /dev/null && ip route show table all > /dev/null");
	time_rechecks(&f);
	follow_script(&f, "flapped", "link set group 7 down\nlink set group 7 up");
	follow_script(&f, "removed", "link del group 7");
	fib_mirror_close(f.mirror);
}

static void *run_replay(void *argument)
{
	struct replay *replay = argument;
	network_apply(replay->file.changes, replay->file.change_count);
	replay->done = true;
	return NULL;
}

/* Only the descriptor drives the mirror, so any repair is its own doing. */
static bool follow_replay(const char *path)
{
	struct replay replay = {.file = read_changes(path)};
	struct fixture f = {.opts = {.size = sizeof(f.opts), .receive_buffer = SMALL_BUFFER}};
	pthread_t thread;
	open_mirror(&f);
	const int64_t start = now_ms();
	assert_int_equal(pthread_create(&thread, NULL, run_replay, &replay), 0);
	while (!replay.done)
		turn(&f, 10);
	const int64_t end = now_ms();
	pthread_join(thread, NULL);
	while (turn(&f, 0) || !stats_of(&f).synced)
		turn(&f, stats_of(&f).synced ? 0 : 10);
	const int64_t lag = now_ms() - end;
	const struct fib_mirror_stats stats = stats_of(&f);
	const bool is_equal = equals_kernel(&f, true);
	printf("%zu updates in %lld ms: %llu overruns, %llu dumps; %s the kernel %lld ms later\n",
	       replay.file.change_count, (long long)(end - start),
	       (unsigned long long)stats.overruns, (unsigned long long)stats.dumps - 1,
	       is_equal ? "equal to" : "DIFFERS from", (long long)lag);
	fib_mirror_close(f.mirror);
	routefile_free(&replay.file);
	return is_equal;
}

int main(int argc, char **argv)
{
	if (argc < 2 || argc > 3) {
		fputs("usage: measure_mirror TABLE [UPDATES] | --links N\n", stderr);
		return EXIT_FAILURE;
	}
	network_require();
	network_enter();
	if (argc == 3 && strcmp(argv[1], "--links") == 0) {
		measure_links(strtoul(argv[2], NULL, 10));
		return EXIT_SUCCESS;
	}
	struct routefile table = read_changes(argv[1]);
	network_apply(table.changes, table.change_count);
	time_loading(table.changes[0].route.dst.family == AF_INET ? "ip route show > /dev/null"
								  : "ip -6 route show > /dev/null");
	routefile_free(&table);
	return argc == 2 || follow_replay(argv[2]) ? EXIT_SUCCESS : EXIT_FAILURE;
}
