/* SPDX-License-Identifier: MIT */
/* Bytes from a descriptor or from memory, as lines or records. */
#include "routefile/input.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define CHUNK ((size_t)64 * 1024)
/* The most that one read adds to the window: two bytes of UTF-16 become three at most. */
#define ROOM (2 * CHUNK)

static int fail(struct input *in, int code, const char *error)
{
	in->error = error ? error : strerror(code);
	return -code;
}

int input_open_plain(struct input *in, int fd)
{
	*in = (struct input){.fd = fd, .capacity = 2 * ROOM, .buffer = calloc(1, 2 * ROOM + 1)};
	return in->buffer ? 0 : fail(in, ENOMEM, NULL);
}

static int open_decompressor(struct input *in, int fd, struct span memory)
{
	if (input_open_plain(in, fd) < 0)
		return -ENOMEM;
	in->decompressor = decompressor_open(fd, memory);
	return in->decompressor ? 0 : fail(in, ENOMEM, NULL);
}

int input_open_compressed(struct input *in, int fd)
{
	return open_decompressor(in, fd, (struct span){0});
}

int input_open_memory(struct input *in, const void *data, size_t size)
{
	return open_decompressor(in, -1, (struct span){data, size});
}

void input_close(struct input *in)
{
	if (in->utf16)
		iconv_close(in->converter);
	decompressor_close(in->decompressor);
	free(in->utf16);
	free(in->buffer);
}

uint64_t input_position(const struct input *in)
{
	return decompressor_position(in->decompressor);
}

/* Return: the bytes copied to @to, 0 at the end, or a negative errno. */
static ssize_t pull(struct input *in, char *to, size_t size)
{
	if (!in->decompressor) {
		const ssize_t got = read(in->fd, to, size);
		return got < 0 ? fail(in, errno, NULL) : got;
	}

	const ssize_t got = decompressor_read(in->decompressor, to, (unsigned int)size, &in->error);
	in->cut_off = got == -ENODATA;
	return got;
}

/* Move what can be converted from @in->utf16 to the window. */
static int convert(struct input *in)
{
	char *from = in->utf16, *to = in->buffer + in->end;
	size_t room = in->capacity - in->end;

	/* EINVAL is a character that the next read completes. */
	if (iconv(in->converter, &from, &in->utf16_length, &to, &room) == (size_t)-1 &&
	    (errno != EINVAL || in->ended))
		return fail(in, EILSEQ, "the UTF-16 text is damaged");
	memmove(in->utf16, from, in->utf16_length);
	in->end = (size_t)(to - in->buffer);
	*to = '\0';
	return 0;
}

/* PowerShell and Excel's "Unicode text" write UTF-16, and start it with a byte-order mark. */
static int honour_utf16_mark(struct input *in)
{
	const struct span window = input_window(in);
	const bool little = span_starts(window, "\xff\xfe");

	if (!little && !span_starts(window, "\xfe\xff"))
		return 0;
	in->converter = iconv_open("UTF-8", little ? "UTF-16LE" : "UTF-16BE");
	if ((intptr_t)in->converter == -1)
		return fail(in, errno, "this C library cannot read UTF-16");
	in->utf16 = malloc(window.length + CHUNK);
	if (!in->utf16) {
		iconv_close(in->converter);
		return fail(in, ENOMEM, NULL);
	}
	memcpy(in->utf16, window.at, window.length);
	in->utf16_length = window.length;
	in->start = in->end = 0;
	return convert(in);
}

static int make_room(struct input *in)
{
	if (in->start) {
		memmove(in->buffer, in->buffer + in->start, in->end - in->start + 1);
		in->end -= in->start;
		in->start = 0;
	}
	if (in->capacity - in->end >= ROOM)
		return 0;

	char *larger = realloc(in->buffer, 2 * in->capacity + 1);
	if (!larger)
		return fail(in, ENOMEM, NULL);
	in->buffer = larger;
	in->capacity *= 2;
	return 0;
}

static int fill(struct input *in)
{
	const bool first = in->line == 0 && in->start == 0 && in->end < 2 && !in->utf16;

	if (make_room(in) < 0)
		return -ENOMEM;

	const ssize_t got =
		pull(in, in->utf16 ? in->utf16 + in->utf16_length : in->buffer + in->end,
		     CHUNK - in->utf16_length);
	if (got < 0)
		return (int)got;
	in->ended = got == 0;
	if (in->utf16) {
		in->utf16_length += (size_t)got;
		return convert(in);
	}
	in->end += (size_t)got;
	in->buffer[in->end] = '\0';
	return first ? honour_utf16_mark(in) : 0;
}

int input_need(struct input *in, size_t size)
{
	while (in->end - in->start < size && !in->ended) {
		const int error = fill(in);
		if (error)
			return error;
	}
	return 0;
}

int input_buffered_line(struct input *in, struct span *line)
{
	if (in->after_cr && in->start < in->end) {
		in->start += in->buffer[in->start] == '\n';
		in->after_cr = false;
	}

	const struct span window = input_window(in);
	const size_t length = strcspn(window.at, "\r\n");
	const bool whole = length < window.length;

	if (length <= INPUT_MAX_LINE && !whole && !(in->ended && length))
		return 0;
	in->line++;
	if (length > INPUT_MAX_LINE)
		return fail(in, EMSGSIZE, "the line is longer than 256 KiB");
	if (whole && window.at[length] == '\0')
		return fail(in, EILSEQ, "a NUL byte: this is neither text nor an MRT dump");
	*line = (struct span){window.at, length};
	in->after_cr = window.at[length] == '\r';
	in->start += length + whole;
	return 1;
}

int input_line(struct input *in, struct span *line)
{
	for (;;) {
		int result = input_buffered_line(in, line);

		if (result || in->ended)
			return result;
		result = fill(in);
		if (result) {
			in->line++;
			return result;
		}
	}
}
