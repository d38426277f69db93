/* SPDX-License-Identifier: MIT */
/* A program outside the checkout. It succeeds if a route that it adds is found. */
#include <arpa/inet.h>

#include <libfib/fib.h>

int main(void)
{
	const struct fib_opts opts = {.size = sizeof(opts), .family = AF_INET};
	struct fib_route route = {.dst = {.len = 24, .family = AF_INET}, .nexthop = 7};
	struct fib_table *table;

	inet_pton(AF_INET, "192.0.2.0", &route.dst.addr);
	if (fib_create(&table, &opts) != 0)
		return 1;

	const bool works =
		fib_add(table, &route) == 0 && fib_lookup4(table, route.dst.addr.v4) == 7;
	fib_destroy(table);
	return !works;
}
