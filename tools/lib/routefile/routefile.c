/* SPDX-License-Identifier: MIT */
/* Opening a route file, choosing its parser, and the closing report. */
#include "routefile/routefile.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "routefile/reader.h"
#include "routefile/store.h"

static const char *const skipped_names[SKIPPED_KINDS] = {
	[SKIPPED_MRT_RECORD] = "MRT records that hold no unicast RIB",
	[SKIPPED_MRT_UPDATE] = "MRT update records, which bgpdump -m can convert",
	[SKIPPED_STATE_CHANGE] = "BGP state changes",
	[SKIPPED_OTHER_TABLE] = "routes of other tables (fibctl --table picks one)",
	[SKIPPED_TOS] = "routes for one type of service",
	[SKIPPED_COMMENTED_ROW] = "rows that start as comments do (quote a label that starts so)",
	[SKIPPED_DEAD] = "dead routes",
	[SKIPPED_OUTRANKED] = "routes that lose to a preferred one",
	[SKIPPED_BGP_DEFAULT] = "default routes, which give no address an origin",
	[SKIPPED_AS_NUMBERS] = "delegations of AS numbers",
	[SKIPPED_JSON_ADDRESS] = "addresses under JSON keys that name no prefix",
};

static int report(struct reader *r)
{
	r->binary = false;
	r->place = 0;
	if (r->opts.column && !r->column_found)
		return reader_fail(r, "no header names a column '%.80s'", r->opts.column);

	const int error = peers_finish(r);
	if (error)
		return error;
	for (int kind = 0; kind < SKIPPED_KINDS; kind++) {
		if (r->skipped[kind])
			reader_warn(r, "skipped %s: %" PRIu64, skipped_names[kind],
				    r->skipped[kind]);
	}
	if (r->conflicts)
		reader_warn(r,
			    "duplicate routes with differing labels (the first is kept): %" PRIu64,
			    r->conflicts);
	if (r->file->route_count == 0)
		reader_warn(r, "no routes");
	return 0;
}

static int parse(struct reader *r)
{
	int error = peers_start(r);

	if (error)
		return error;
	error = input_need(&r->input, MRT_HEADER_SIZE);
	if (error)
		return reader_input_failed(r, error);

	const struct span start = input_window(&r->input);
	if (span_starts(start, "PK\3\4"))
		return reader_fail(
			r, "this is a zip archive or a workbook; unpack it, or save as CSV");
	error = mrt_recognise(start) ? mrt_read(r) : text_read(r);
	return error ? error : report(r);
}

static struct reader start(struct routefile *file, const char *name,
			   const struct routefile_opts *opts, char *error)
{
	*file = (struct routefile){0};
	*error = '\0';
	return (struct reader){
		.file = file,
		.name = name,
		.opts = opts ? *opts : (struct routefile_opts){0},
		.error = error,
	};
}

/* @opened is the result of opening @r->input. */
static int run(struct reader *r, int opened)
{
	const int error = opened ? reader_input_failed(r, opened) : parse(r);

	input_close(&r->input);
	if (error)
		routefile_free(r->file);
	else
		store_finish(r->file);
	return error;
}

static int refuse(struct reader *r, int code)
{
	reader_fail(r, "%s", strerror(code));
	return -code;
}

static int read_descriptor(struct reader *r, int fd)
{
	struct stat status;

	if (fstat(fd, &status) < 0)
		return refuse(r, errno);
	if (S_ISDIR(status.st_mode))
		return refuse(r, EISDIR);
	r->size = S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
	return run(r, input_open_compressed(&r->input, fd));
}

int routefile_read(struct routefile *file, const char *path, const struct routefile_opts *opts,
		   char error[ROUTEFILE_ERROR_SIZE])
{
	const bool standard = strcmp(path, "-") == 0;
	struct reader r = start(file, standard ? "(standard input)" : path, opts, error);

	if (standard)
		return read_descriptor(&r, STDIN_FILENO);

	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return refuse(&r, errno);
	const int result = read_descriptor(&r, fd);
	close(fd);
	return result;
}

int routefile_parse(struct routefile *file, const char *name, const void *data, size_t size,
		    const struct routefile_opts *opts, char error[ROUTEFILE_ERROR_SIZE])
{
	struct reader r = start(file, name, opts, error);

	r.size = size;
	return run(&r, input_open_memory(&r.input, data, size));
}
