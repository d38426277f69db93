/* SPDX-License-Identifier: MIT */
/*
 * gzip goes to zlib and bzip2 to libbz2, because libarchive checks no gzip CRC, and in both formats
 * takes a damaged header of a later member for the end of the file. The rest goes to libarchive.
 */
#include "routefile/decompress.h"

#define ZLIB_CONST
#include <archive.h>
#include <bzlib.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#define BLOCK_SIZE ((size_t)64 * 1024)
#define MAGIC_SIZE 3
#define GZIP_ONLY  (16 + MAX_WBITS)
#define CUT_OFF	   "the compressed data is cut off"

enum codec { CODEC_UNKNOWN, CODEC_GZIP, CODEC_BZIP2, CODEC_ARCHIVE };

struct decompressor {
	int fd;
	struct span memory;
	struct span unread; /* of @block */
	uint64_t position;
	const char *cause;

	enum codec codec;
	bool in_member;
	z_stream gzip;
	bz_stream bzip2;
	struct archive *archive;
	bool is_empty;
	struct span inflated; /* by @archive, and not yet passed on */

	char block[BLOCK_SIZE];
};

static int fail(struct decompressor *d, int code, const char *cause)
{
	d->cause = cause ? cause : strerror(code);
	return -code;
}

static size_t take(struct span *from, char *to, size_t size)
{
	if (size > from->length)
		size = from->length;
	if (size) {
		memcpy(to, from->at, size);
		*from = span_from(*from, size);
	}
	return size;
}

/* Add to @d->unread, which is empty or starts the block. Return: the bytes, or a negative errno. */
static ssize_t refill(struct decompressor *d)
{
	char *to = d->block + d->unread.length;
	const size_t room = BLOCK_SIZE - d->unread.length;
	const ssize_t got = d->fd < 0 ? (ssize_t)take(&d->memory, to, room) : read(d->fd, to, room);

	if (got < 0)
		return fail(d, errno, NULL);
	d->unread = (struct span){d->block, d->unread.length + (size_t)got};
	d->position += (uint64_t)got;
	return got;
}

static void end_member(struct decompressor *d)
{
	if (d->in_member && d->codec == CODEC_GZIP)
		inflateEnd(&d->gzip);
	else if (d->in_member)
		BZ2_bzDecompressEnd(&d->bzip2);
	d->in_member = false;
}

/* These two decode what they can of @d->unread. Return: the bytes written, or a negative errno. */
static ssize_t step_gzip(struct decompressor *d, char *to, unsigned int size)
{
	z_stream *z = &d->gzip;

	if (!d->in_member && inflateInit2(z, GZIP_ONLY) != Z_OK)
		return fail(d, ENOMEM, NULL);
	d->in_member = true;
	z->next_in = (const Bytef *)d->unread.at;
	z->avail_in = (uInt)d->unread.length;
	z->next_out = (Bytef *)to;
	z->avail_out = size;

	const int status = inflate(z, Z_NO_FLUSH);
	d->unread = (struct span){(const char *)z->next_in, z->avail_in};
	if (status == Z_STREAM_END)
		end_member(d);
	else if (status == Z_MEM_ERROR)
		return fail(d, ENOMEM, NULL);
	else if (status != Z_OK && status != Z_BUF_ERROR)
		return fail(d, EIO, "the gzip data is damaged");
	return (ssize_t)(size - z->avail_out);
}

static ssize_t step_bzip2(struct decompressor *d, char *to, unsigned int size)
{
	bz_stream *bz = &d->bzip2;

	if (!d->in_member && BZ2_bzDecompressInit(bz, 0, 0) != BZ_OK)
		return fail(d, ENOMEM, NULL);
	d->in_member = true;
	bz->next_in = d->block + (d->unread.at - d->block);
	bz->avail_in = (unsigned int)d->unread.length;
	bz->next_out = to;
	bz->avail_out = size;

	const int status = BZ2_bzDecompress(bz);
	d->unread = (struct span){bz->next_in, bz->avail_in};
	if (status == BZ_STREAM_END)
		end_member(d);
	else if (status == BZ_MEM_ERROR)
		return fail(d, ENOMEM, NULL);
	else if (status != BZ_OK)
		return fail(d, EIO, "the bzip2 data is damaged");
	return (ssize_t)(size - bz->avail_out);
}

static ssize_t read_members(struct decompressor *d, char *to, unsigned int size)
{
	for (;;) {
		const ssize_t more = d->unread.length ? 1 : refill(d);

		if (more < 0 || (!more && !d->in_member))
			return more;
		/* Tapes and tar pad a file with zeros. */
		if (!d->in_member && *d->unread.at == '\0') {
			d->unread = span_from(d->unread, 1);
			continue;
		}

		const ssize_t got =
			d->codec == CODEC_GZIP ? step_gzip(d, to, size) : step_bzip2(d, to, size);
		if (got)
			return got;
		if (!more && d->in_member)
			return fail(d, ENODATA, CUT_OFF);
	}
}

static la_ssize_t feed_archive(struct archive *archive, void *ctx, const void **data)
{
	struct decompressor *d = ctx;
	const ssize_t got = d->unread.length ? (ssize_t)d->unread.length : refill(d);

	if (got < 0) {
		archive_set_error(archive, (int)-got, "%s", d->cause);
		return ARCHIVE_FATAL;
	}
	*data = d->block;
	d->unread.length = 0;
	return got;
}

static int fail_in_archive(struct decompressor *d)
{
	const char *error = archive_error_string(d->archive);

	/* libarchive has no code for this; liblzma's is passed on as "no progress". */
	if (error && (strcasestr(error, "truncated") || strcasestr(error, "no progress")))
		return fail(d, ENODATA, CUT_OFF);
	return fail(d, EIO, error ? error : "the compressed data is damaged or cut off");
}

static int open_archive(struct decompressor *d)
{
	struct archive_entry *entry;

	d->archive = archive_read_new();
	if (!d->archive)
		return fail(d, ENOMEM, NULL);
	archive_read_support_filter_xz(d->archive);
	archive_read_support_filter_zstd(d->archive);
	archive_read_support_format_raw(d->archive);
	archive_read_support_format_empty(d->archive);

	int status = archive_read_open(d->archive, d, NULL, feed_archive, NULL);
	if (status == ARCHIVE_OK)
		status = archive_read_next_header(d->archive, &entry);
	/* A stream that fails in its first block passes for empty, with the error left behind. */
	d->is_empty = status == ARCHIVE_EOF && !archive_error_string(d->archive);
	return status == ARCHIVE_OK || d->is_empty ? 0 : fail_in_archive(d);
}

static ssize_t read_archive(struct decompressor *d, char *to, unsigned int size)
{
	while (!d->inflated.length && !d->is_empty) {
		const void *data;
		size_t length;
		la_int64_t offset;
		const int status = archive_read_data_block(d->archive, &data, &length, &offset);

		if (status != ARCHIVE_OK)
			return status == ARCHIVE_EOF ? 0 : fail_in_archive(d);
		d->inflated = (struct span){data, length};
	}
	return (ssize_t)take(&d->inflated, to, size);
}

static int choose_codec(struct decompressor *d)
{
	for (ssize_t got = 1; got && d->unread.length < MAGIC_SIZE;) {
		got = refill(d);
		if (got < 0)
			return (int)got;
	}
	if (span_starts(d->unread, "\x1f\x8b"))
		d->codec = CODEC_GZIP;
	else if (span_starts(d->unread, "BZh"))
		d->codec = CODEC_BZIP2;
	else
		d->codec = CODEC_ARCHIVE;
	return d->codec == CODEC_ARCHIVE ? open_archive(d) : 0;
}

struct decompressor *decompressor_open(int fd, struct span memory)
{
	struct decompressor *d = calloc(1, sizeof(*d));

	if (d) {
		d->fd = fd;
		d->memory = memory;
	}
	return d;
}

void decompressor_close(struct decompressor *d)
{
	if (!d)
		return;
	end_member(d);
	archive_read_free(d->archive);
	free(d);
}

ssize_t decompressor_read(struct decompressor *d, char *to, unsigned int size, const char **cause)
{
	ssize_t result = d->codec == CODEC_UNKNOWN ? choose_codec(d) : 0;

	if (result == 0)
		result = d->archive ? read_archive(d, to, size) : read_members(d, to, size);
	*cause = d->cause;
	return result;
}

uint64_t decompressor_position(const struct decompressor *d)
{
	return d->position;
}
