/* SPDX-License-Identifier: MIT */
/* A window over a stream of bytes, from which lines or records are taken in place. */
#ifndef TOOLS_ROUTEFILE_INPUT_H
#define TOOLS_ROUTEFILE_INPUT_H

#include <iconv.h>

#include "routefile/decompress.h"

/* Above the longest line that bgpdump can print for a 64 KiB BGP message. */
#define INPUT_MAX_LINE ((size_t)256 * 1024)

struct input {
	char *buffer; /* unread from @start to @end, then a NUL */
	size_t start, end, capacity;
	uint64_t line;	   /* the number of the last line taken, or of the line at fault */
	bool ended;	   /* nothing more will enter the window */
	bool after_cr;	   /* a line feed that comes next belongs to the last line */
	const char *error; /* why a call failed */
	bool cut_off;	   /* and whether that was a compressed stream which ended early */

	int fd;
	struct decompressor *decompressor; /* NULL to read @fd as it is */
	char *utf16;			   /* if the text is UTF-16: bytes not yet converted */
	size_t utf16_length;
	iconv_t converter;
};

/* These return 0 or a negative errno. Call input_close() either way; it leaves @fd open. */
int input_open_compressed(struct input *in, int fd);
int input_open_memory(struct input *in, const void *data, size_t size);
/* It never reads ahead, so it suits a dialogue over a pipe. */
int input_open_plain(struct input *in, int fd);
void input_close(struct input *in);

/* Have @size bytes in the window, or all that remain. Return: 0 or a negative errno. */
int input_need(struct input *in, size_t size);

static inline struct span input_window(const struct input *in)
{
	return (struct span){in->buffer + in->start, in->end - in->start};
}

/* Bytes read so far, before decompression. */
uint64_t input_position(const struct input *in);

/*
 * Take a line, which ends in LF, CRLF, CR or the end of the input, and is valid until the next
 * read. Return: 1, 0 if the window holds no whole line, or a negative errno.
 */
int input_buffered_line(struct input *in, struct span *line);

/* As input_buffered_line(), reading as needed, so that 0 is the end. */
int input_line(struct input *in, struct span *line);

#endif
