/* SPDX-License-Identifier: MIT */
/* Files in the layouts that operators have: each gives its routes, or is refused by name. */
#include <stdio.h>
#include <string.h>

#include "harness.h"

struct sample {
	const char *name;
	const char *routes; /* or, if it does not end a line, a part of the error */
	struct routefile_opts opts;
};

static const struct sample samples[] = {
	{"bgp-default-origin.txt", "203.0.113.0/24=64497\n", {.label = ROUTEFILE_ORIGIN_AS}},
	{"bird-text.txt", "BIRD's console listing; have it write an MRT dump", {0}},
	{"bsd-default6.txt", "::/0=fe80::1%em0\n2001:db8::/64=link#1\n", {0}},
	{"cef-ecmp.txt", "f:3: '198.51.100.1' is indented", {0}},
	{"cloud.json", "192.0.2.0/24=ALPHA\n", {0}},
	{"frr-text.txt", "from FRR, use show ip route json", {0}},
	{"frr.json", "192.0.2.0/24\n", {0}},
	{"ip-route-dead.txt", "0.0.0.0/0 metric 100=via 192.0.2.1 dev e0\n", {0}},
	{"ip.json", "0.0.0.0/0=via 192.0.2.1 dev e0\n", {0}},
	{"ip6-route-pref.txt", "2001:db8:f::/48 metric 1024=dev e1 pref high\n", {0}},
	{"prefixes-on-one-line.txt", "several prefixes", {0}},
	{"range-csv-header.txt", "192.0.2.0/24=alpha\n", {0}},
	{"range-tsv.txt",
	 "192.0.2.0/24=64496\tZZ\tALPHA\n198.51.100.0/25=64497\tZZ\tBETA\n"
	 "198.51.100.128/26=64497\tZZ\tBETA\n2001:db8::/112=64498\tZZ\tGAMMA\n",
	 {0}},
	{"rir-delegated.txt", "198.18.0.0/23=ZZ\n198.18.2.0/24=ZZ\n", {0}},
	{"route-n.txt", "0.0.0.0/0 metric 100=via 192.0.2.1 dev e0\n192.0.2.0/24=dev e0\n", {0}},
	{"start-count.txt", "a count, --extent count", {0}},
	{"start-count.txt",
	 "198.51.100.0/24\n198.51.104.0/22\n",
	 {.extent = ROUTEFILE_EXTENT_COUNT}},
	{"table-listing.txt", "0.0.0.0/0=via 198.51.100.1 dev e1\n", {.table = "100"}},
	{"unknown-length-column.txt", "'/24' may give its extent", {0}},
	{"unknown-length-column.txt", "192.0.2.0/24=office\n", {.extent = ROUTEFILE_EXTENT_LENGTH}},
	{"wildcard-mask.txt", "a wildcard mask, --extent wildcard", {0}},
	{"wildcard-mask.txt", "192.0.2.0/24\n10.0.0.0/8\n", {.extent = ROUTEFILE_EXTENT_WILDCARD}},
};

static void check(const struct sample *sample, const char *before, const char *line_end)
{
	char text[2048], *at = stpcpy(text, before);
	FILE *file = fopen(sample->name, "r");

	assert_non_null(file);
	for (int c; (c = getc(file)) != EOF;)
		at = stpcpy(at, c == '\n' ? line_end : (char[]){(char)c, '\0'});
	fclose(file);

	const char *result = outcome(text, (size_t)(at - text), sample->opts);
	if (strchr(sample->routes, '\n')) {
		assert_string_equal(result, sample->routes);
		return;
	}
	assert_contains(result, "error: f:");
	if (!strchr(before, '\n'))
		assert_contains(result, sample->routes);
}

static void gives_its_result(void **state)
{
	check(*state, "", "\n");
	check(*state, "\xef\xbb\xbf", "\r\n");
	check(*state, "Exported in May\r\n\r\n", "\r\n\r\n");
}

int main(void)
{
	struct CMUnitTest tests[ARRAY_SIZE(samples)];

	for (size_t i = 0; i < ARRAY_SIZE(samples); i++) {
		tests[i] = (struct CMUnitTest){
			.name = samples[i].name,
			.test_func = gives_its_result,
			.initial_state = (void *)&samples[i],
		};
	}
	return RUN_TESTS(tests);
}
