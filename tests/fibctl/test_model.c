/* SPDX-License-Identifier: MIT */
/*
 * Usage: test_model FIBCTL. diff and aggregate against a model that keeps a label for each of the
 * 256 cells of one prefix. Node 1 is that prefix, and node n has the halves 2n and 2n + 1.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/prefix.h"
#include "support/test.h"

#define CELLS	 256U
#define NODES	 (2 * CELLS)
#define ROUNDS	 120
#define TOO_MANY 100000U

enum label { NO_ROUTE, NO_LABEL, LABELS = 6 };

static const char *const names[LABELS] = {"-", "-", "a", "b", "c", "d"};

/* Both ends of each address space, and the middle of an IPv6 address. */
static const char *const roots[] = {
	"0.0.0.0/0",
	"0.0.0.0/24",
	"255.255.255.0/24",
	"10.16.0.0/12",
	"::/0",
	"::/120",
	"2001:db8:0:10::/60",
	"ffff:ffff:ffff:ffff:ffff:ffff:ffff:ff00/120",
};

/* A route's label at each node, or NO_ROUTE. */
struct table {
	enum label at[NODES];
};

static const char *fibctl;
static char old_path[] = "/tmp/fibctl-old-XXXXXX", new_path[] = "/tmp/fibctl-new-XXXXXX";
static struct fib_prefix root;

static struct prefix_text node_text(unsigned int node)
{
	const unsigned int depth = 31 - (unsigned int)__builtin_clz(node);
	struct fib_prefix prefix = root;

	for (unsigned int bit = 0; bit < depth; bit++) {
		if (node >> (depth - 1 - bit) & 1)
			prefix_flip_bit(&prefix, root.len + bit);
	}
	prefix.len = (uint8_t)(root.len + depth);
	return prefix_text(&prefix);
}

static enum label look_up(const struct table *table, unsigned int node)
{
	while (node > 1 && table->at[node] == NO_ROUTE)
		node /= 2;
	return table->at[node];
}

static void change(struct rng *rng, struct table *table, unsigned int count, unsigned int labels)
{
	while (count--) {
		const unsigned int lowest = rng_one_in(rng, 20) ? 1 : 16;

		table->at[rng_between(rng, lowest, NODES - 1) >> rng_below(rng, lowest / 4 + 1)] =
			(enum label)rng_below(rng, labels);
	}
}

/* In any order, with some routes doubled by one that loses on its metric. */
static void save(struct rng *rng, const struct table *table, const char *path)
{
	FILE *file = fopen(path, "w");
	unsigned int order[NODES - 1];

	assert_non_null(file);
	for (unsigned int i = 0; i < NODES - 1; i++)
		order[i] = i + 1;
	rng_shuffle(rng, order, NODES - 1, sizeof(*order));
	for (unsigned int i = 0; i < NODES - 1; i++) {
		const enum label label = table->at[order[i]];

		if (label != NO_ROUTE && rng_one_in(rng, 8))
			fprintf(file, "%s\tloser\tmetric 7\n", node_text(order[i]).text);
		if (label != NO_ROUTE)
			fprintf(file, "%s\t%s\n", node_text(order[i]).text,
				label == NO_LABEL ? "" : names[label]);
	}
	assert_int_equal(fclose(file), 0);
}

/* Return: what it printed, until the next call. */
static const char *run(const char *command, const char *second_path, int status)
{
	static char output[NODES * 64];
	FILE *file = tmpfile();
	int result;

	assert_non_null(file);

	const pid_t child = fork();
	if (child == 0) {
		dup2(fileno(file), STDOUT_FILENO);
		execl(fibctl, fibctl, command, "-q", old_path, second_path, NULL);
		_exit(127);
	}
	assert_int_equal(waitpid(child, &result, 0), child);
	assert_int_equal(result, W_EXITCODE(status, 0));
	assert_int_equal(fseek(file, 0, SEEK_SET), 0);
	output[fread(output, 1, sizeof(output) - 1, file)] = '\0';
	fclose(file);
	return output;
}

/* Return: old * LABELS + new if that is the same for every cell under @node, or -1. */
static int common_change(const struct table *old, const struct table *new, unsigned int node)
{
	if (node >= CELLS)
		return (int)(look_up(old, node) * LABELS + look_up(new, node));

	const int lower = common_change(old, new, 2 * node);
	return lower == common_change(old, new, 2 * node + 1) ? lower : -1;
}

static char *write_diff(char *at, const struct table *old, const struct table *new,
			unsigned int node)
{
	const int both = common_change(old, new, node);

	if (both < 0)
		return write_diff(write_diff(at, old, new, 2 * node), old, new, 2 * node + 1);
	if (both / LABELS == both % LABELS)
		return at;
	return at + sprintf(at, "%s\t%s\t%s\n", node_text(node).text, names[both / LABELS],
			    names[both % LABELS]);
}

/* Try every label at every node, under every label that the node might inherit. */
static unsigned int fewest_routes(const struct table *table)
{
	unsigned int cost[NODES][LABELS];

	for (unsigned int node = NODES - 1; node; node--) {
		unsigned int with_route = TOO_MANY;

		for (enum label label = NO_ROUTE; label < LABELS; label++) {
			if (node >= CELLS)
				cost[node][label] = look_up(table, node) == label ? 0 : TOO_MANY;
			else
				cost[node][label] =
					cost[2 * node][label] + cost[2 * node + 1][label];
			if (label != NO_ROUTE && cost[node][label] + 1 < with_route)
				with_route = cost[node][label] + 1;
		}
		for (enum label label = NO_ROUTE; label < LABELS; label++) {
			if (with_route < cost[node][label])
				cost[node][label] = with_route;
		}
	}
	return cost[1][NO_ROUTE];
}

/* Take dump's rows for the routes under @node off @text. Return: their number. */
static unsigned int read_dump(const char **text, struct table *table, unsigned int node)
{
	if (node >= NODES)
		return 0;

	const struct prefix_text prefix = node_text(node);
	for (enum label label = NO_LABEL; label < LABELS; label++) {
		char row[80];
		const int length = label == NO_LABEL
					   ? sprintf(row, "%s\n", prefix.text)
					   : sprintf(row, "%s\t%s\n", prefix.text, names[label]);

		if (strncmp(*text, row, (size_t)length) == 0) {
			table->at[node] = label;
			*text += length;
			break;
		}
	}

	const unsigned int lower = read_dump(text, table, 2 * node);
	return (table->at[node] != NO_ROUTE) + lower + read_dump(text, table, 2 * node + 1);
}

static struct table start_round(struct rng *rng, unsigned int round)
{
	struct table table = {0};

	root = prefix_of(roots[round % ARRAY_SIZE(roots)]);
	change(rng, &table, rng_below(rng, rng_one_in(rng, 2) ? 30 : 600),
	       rng_between(rng, 2, LABELS));
	save(rng, &table, old_path);
	return table;
}

static void diff_lists_the_fewest_prefixes_that_changed(void **state)
{
	static char expected[NODES * 64];
	struct rng rng = rng_seeded(1);

	(void)state;
	for (unsigned int round = 0; round < ROUNDS; round++) {
		const struct table old = start_round(&rng, round);
		struct table new = old;

		change(&rng, &new, rng_below(&rng, rng_one_in(&rng, 2) ? 3 : 100), LABELS);
		save(&rng, &new, new_path);
		*write_diff(expected, &old, &new, 1) = '\0';
		assert_string_equal(run("diff", new_path, *expected != '\0'), expected);
	}
}

static void aggregate_routes_the_same_with_the_fewest_routes(void **state)
{
	struct rng rng = rng_seeded(2);

	(void)state;
	for (unsigned int round = 0; round < ROUNDS; round++) {
		const struct table table = start_round(&rng, round);
		const unsigned int fewest = fewest_routes(&table);
		const char *text = run("aggregate", NULL, fewest == 0);
		struct table small = {0};

		assert_int_equal(read_dump(&text, &small, 1), fewest);
		assert_string_equal(text, "");
		for (unsigned int cell = CELLS; cell < NODES; cell++)
			assert_int_equal(look_up(&small, cell), look_up(&table, cell));
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(diff_lists_the_fewest_prefixes_that_changed),
		cmocka_unit_test(aggregate_routes_the_same_with_the_fewest_routes),
	};

	if (argc != 2 || close(mkstemp(old_path)) < 0 || close(mkstemp(new_path)) < 0)
		return EXIT_FAILURE;
	fibctl = argv[1];

	const int failed = RUN_TESTS(tests);
	unlink(old_path);
	unlink(new_path);
	return failed;
}
