/* SPDX-License-Identifier: MIT */
/* A sample of each text format gives its known routes, however it is saved. */
#include <archive.h>
#include <archive_entry.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

#define SIZE 16384

struct sample {
	const char *name;
	char separator;		/* in the file, if others may replace it */
	const char *separators; /* those others */
	const char *routes;
};

static const struct sample samples[] = {
	{"prefixes.txt", 0, "",
	 "192.0.2.0/24\n198.51.100.0/25\n2001:db8::/32\n2001:db8:abcd::/48\n"},
	{"labels.txt", 0, "",
	 "192.0.2.0/24=office\n198.51.100.0/25=Zürich lab\n2001:db8::/32=upstream\n"
	 "2001:db8:abcd::/48=customer #7\n"},
	{"header.csv", ',', "\t;|",
	 "192.0.2.0/24=office\n198.51.100.0/25=Acme, Inc.\n2001:db8::/32=upstream\n"
	 "2001:db8:abcd::/48=the \"blue\" site\n"},
	{"columns.csv", ',', "\t;|",
	 "192.0.2.0/24 metric 10=203.0.113.1\n192.0.2.0/24 metric 20=203.0.113.2\n"
	 "2001:db8:abcd::/48=fe80::1\n"},
	{"pyasn.dat", '\t', " ,;|",
	 "192.0.2.0/24=64496\n198.51.100.0/25=64497\n2001:db8:abcd::/48=65551\n"},
	{"caida.pfx2as", '\t', " ,;|",
	 "192.0.2.0/24=64496\n198.51.100.0/25=64497_64498\n203.0.113.0/24=64499,64500\n"
	 "2001:db8:abcd::/48=65551\n"},
	{"updates.txt", ' ', "\t,;|", "198.51.100.0/25\n2001:db8:abcd::/48\n"},
	{"bgpdump.txt", '|', "\t;",
	 "198.51.100.0/25=203.0.113.9\n2001:db8:abcd::/48=2001:db8::a\n203.0.113.0/"
	 "24=203.0.113.1\n"},
	{"ip-route.txt", ' ', "\t,;|",
	 "0.0.0.0/0 metric 100=via 192.0.2.1 dev eth0\n"
	 "0.0.0.0/0 metric 200=dev eth1 scope link\n"
	 "192.0.2.0/24=dev eth0 proto kernel scope link src 192.0.2.2\n"
	 "198.51.100.0/24=blackhole\n"
	 "198.51.100.7/32=via inet6 fe80::1 dev eth0\n"
	 "203.0.113.0/24=nexthop via 192.0.2.3 dev eth0 weight 2 nexthop via 192.0.2.4 dev eth0 "
	 "weight 1\n"
	 "::/0 from 2001:db8:e::/48 metric 1024=dev eth1 pref medium\n"
	 "2001:db8::/64 metric 256=dev eth0 proto kernel pref medium\n"
	 "2001:db8:a::/48 from 2001:db8:f::/48 metric 1024=via 2001:db8::a dev eth0 pref medium\n"
	 "2001:db8:a::/48 metric 1024=unreachable dev lo pref medium\n"
	 "::/0 metric 1024=pref medium nexthop via 2001:db8::b dev eth0 weight 1 nexthop via "
	 "2001:db8::c dev eth0 weight 1\n"},
};

static char clean[SIZE], changed[SIZE];

static int load_sample(void **state)
{
	const struct sample *sample = *state;
	FILE *file = fopen(sample->name, "r");

	assert_non_null(file);
	clean[fread(clean, 1, SIZE - 1, file)] = '\0';
	return fclose(file);
}

/* @before, then the sample with each @from outside quotes replaced by @to. */
static const char *rewrite(const char *before, const char *from, const char *to)
{
	char *out = stpcpy(changed, before);
	bool quoted = false;

	for (const char *at = clean; *at;) {
		quoted ^= *at == '"';
		if (!quoted && strncmp(at, from, strlen(from)) == 0) {
			out = stpcpy(out, to);
			at += strlen(from);
		} else {
			*out++ = *at++;
		}
	}
	*out = '\0';
	return changed;
}

static void check_layouts(const struct sample *sample)
{
	assert_routes(clean, sample->routes);
	assert_routes(rewrite("", "\n", "\r\n"), sample->routes);
	assert_routes(rewrite("", "\n", "\r"), sample->routes);
	assert_routes(rewrite("\xef\xbb\xbf", "\n", "\n"), sample->routes);
	assert_routes(rewrite("\n \n", "\n", " \n\n\t\n,,\n"), sample->routes);
	assert_routes(rewrite("# 10.0.0.0/8\n", "\n", "\n  # a, b\n// c\n; d\n"), sample->routes);
	assert_routes(rewrite("", "db8", "DB8"), sample->routes);
	assert_string_equal(outcome(clean, strlen(clean) - 1, DEFAULTS), sample->routes);
	for (const char *other = sample->separators; *other; other++)
		assert_routes(rewrite("", (char[]){sample->separator, 0}, (char[]){*other, 0}),
			      sample->routes);
}

static void check_titles(const struct sample *sample)
{
	static const char *const titles[] = {
		"Route table export\n\n",
		"Network routes, May 2026\n",
		"2026-05-11 12:30:00 routes of rtr1.example.net\n------\n",
		"Default routes, exported 11/05/2026\n",
		"A list of IPv4/IPv6 prefixes,,\n",
		"Local routes as seen from 192.0.2.1\n",
		"sep=;\n",
		"Router 192.0.2.1 routes\n",
		"v1.2 export\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(titles); i++) {
		const char *text = rewrite(titles[i], "\n", "\n");

		assert_string_equal(outcome(text, strlen(text), DEFAULTS), sample->routes);
		assert_contains(warnings(), "f:1: skipped as a title");
	}
}

static void check_utf16(const struct sample *sample, const char *encoding)
{
	static char wide[2 * SIZE];
	char *from = changed, *to = wide;
	size_t length = strlen(rewrite("\xef\xbb\xbf", "\n", "\r\n")), room = sizeof(wide);
	iconv_t converter = iconv_open(encoding, "UTF-8");

	assert_int_equal(iconv(converter, &from, &length, &to, &room), 0);
	iconv_close(converter);
	assert_string_equal(outcome(wide, (size_t)(to - wide), DEFAULTS), sample->routes);
	assert_contains(outcome(wide, (size_t)(to - wide) - 1, DEFAULTS), "UTF-16 text is damaged");
}

/* @changed holds @size compressed bytes. Join two copies, and damage the second's first bytes. */
static void check_two_members(const struct sample *sample, size_t size)
{
	char *second = memcpy(changed + size, changed, size);

	assert_string_equal(outcome(changed, 2 * size, DEFAULTS), sample->routes);
	for (size_t i = 0; i < 3; i++) {
		const char byte = second[i];

		second[i] = 0;
		assert_contains(outcome(changed, 2 * size, DEFAULTS), "error: f:");
		second[i] = byte;
		assert_contains(outcome(changed, size + i + 1, DEFAULTS), "error: f:");
	}
}

/* No flipped bit gives other routes, and the options excuse none in gzip's CRC. */
static void check_damage(const struct sample *sample, size_t size, int filter)
{
	for (size_t i = 3; i < size && filter != ARCHIVE_FILTER_ZSTD; i++) {
		changed[i] ^= 4;

		const char *result = outcome(changed, size, DEFAULTS);
		if (strncmp(result, "error: ", strlen("error: ")) != 0)
			assert_string_equal(result, sample->routes);
		if (filter == ARCHIVE_FILTER_GZIP && i >= size - 8)
			assert_contains(outcome(changed, size,
						(struct routefile_opts){.allow_truncated = true}),
					"gzip data is damaged");
		changed[i] ^= 4;
	}
}

static void check_compressed(const struct sample *sample, int filter)
{
	struct archive *writer = archive_write_new();
	struct archive_entry *entry = archive_entry_new();
	size_t size;

	archive_write_set_format_raw(writer);
	archive_write_set_bytes_in_last_block(writer, 1);
	assert_int_equal(archive_write_add_filter(writer, filter), ARCHIVE_OK);
	archive_write_set_filter_option(writer, NULL, "compression-level", "1");
	archive_write_open_memory(writer, changed, SIZE, &size);
	archive_entry_set_filetype(entry, AE_IFREG);
	archive_write_header(writer, entry);
	archive_write_data(writer, clean, strlen(clean));
	archive_entry_free(entry);
	assert_int_equal(archive_write_free(writer), ARCHIVE_OK);

	assert_string_equal(outcome(changed, size, DEFAULTS), sample->routes);
	for (size_t cut = 1; cut < size; cut++)
		assert_contains(outcome(changed, cut, DEFAULTS), "error: f:");
	assert_contains(outcome(changed, size - 12, DEFAULTS), "cut off");
	check_damage(sample, size, filter);
	check_two_members(sample, size);
}

static void gives_its_routes_however_it_is_saved(void **state)
{
	const struct sample *sample = *state;

	check_layouts(sample);
	check_titles(sample);
	check_utf16(sample, "UTF-16LE");
	check_utf16(sample, "UTF-16BE");
	check_compressed(sample, ARCHIVE_FILTER_GZIP);
	check_compressed(sample, ARCHIVE_FILTER_BZIP2);
	check_compressed(sample, ARCHIVE_FILTER_XZ);
	check_compressed(sample, ARCHIVE_FILTER_ZSTD);
}

int main(void)
{
	struct CMUnitTest tests[ARRAY_SIZE(samples)];

	for (size_t i = 0; i < ARRAY_SIZE(samples); i++) {
		tests[i] = (struct CMUnitTest){
			.name = samples[i].name,
			.test_func = gives_its_routes_however_it_is_saved,
			.setup_func = load_sample,
			.initial_state = (void *)&samples[i],
		};
	}
	return RUN_TESTS(tests);
}
