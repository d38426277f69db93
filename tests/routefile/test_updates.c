/* SPDX-License-Identifier: MIT */
/* Random routes, announcements and withdrawals, against an array of labels. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

#define KEYS   3000
#define EVENTS 50000
#define ABSENT 0

/* Key n is 10.x.y.0/24 for x.y = n, and its label is a number from 1. */
static size_t key_of(const struct fib_route *route)
{
	return ntohl(route->dst.addr.v4.s_addr) >> 8 & 0xffff;
}

static long label_of(const struct routefile *file, const struct fib_route *route)
{
	return strtol(routefile_label(file, route->nexthop), NULL, 10);
}

static void write_events(FILE *to, long model[KEYS])
{
	unsigned short seed[3] = {(unsigned short)env_number("FIB_TEST_SEED", 0), 7, 7};

	for (int i = 0; i < EVENTS; i++) {
		const long key = nrand48(seed) % KEYS, label = 1 + nrand48(seed) % 500;
		const char op = "AW "[nrand48(seed) % 3];

		/* CRLF, so that some line's end straddles two reads. */
		fprintf(to, "%c 10.%ld.%ld.0/24 %ld\r\n", op, key / 256, key % 256, label);
		if (op != ' ' || model[key] == ABSENT)
			model[key] = op == 'W' ? ABSENT : label;
	}
}

static void routes_and_changes_both_end_as_the_model_does(void **state)
{
	static long model[KEYS], listed[KEYS], replayed[KEYS];
	char *text, error[ROUTEFILE_ERROR_SIZE];
	size_t size;
	struct routefile file;
	FILE *to = open_memstream(&text, &size);

	(void)state;
	write_events(to, model);
	fflush(to);
	assert_int_equal(routefile_parse(&file, "f", text, size,
					 &(struct routefile_opts){.keep_changes = true}, error),
			 0);
	for (size_t i = 0; i < file.route_count; i++) {
		assert_int_equal(listed[key_of(&file.routes[i])], ABSENT);
		listed[key_of(&file.routes[i])] = label_of(&file, &file.routes[i]);
	}
	for (size_t i = 0; i < file.change_count; i++) {
		const struct fib_change *change = &file.changes[i];

		replayed[key_of(&change->route)] =
			change->op == FIB_OP_REMOVE ? ABSENT : label_of(&file, &change->route);
	}
	assert_memory_equal(listed, model, sizeof(model));
	assert_memory_equal(replayed, model, sizeof(model));
	assert_true(file.label_count <= 501);
	routefile_free(&file);

	fputs("bad\r\n", to);
	fclose(to);
	assert_contains(outcome(text, size, DEFAULTS), "error: f:50001: ");
	free(text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(routes_and_changes_both_end_as_the_model_does),
	};

	return RUN_TESTS(tests);
}
