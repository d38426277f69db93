/* SPDX-License-Identifier: MIT */
/* Bytes as an FPM stream, sent over two connections, the second time in small pieces. */
#include "fuzz/mirror_target.h"
#include "netlink/fpm/stream.h"

/* Return: the frames that were seen. */
static uint64_t send_stream(struct fpm_stream *stream, const uint8_t *data, size_t size,
			    size_t piece)
{
	const uint64_t before = stream->target->stats.fpm_frames;
	fib__fpm_restart(stream);
	for (size_t at = 0; at < size; at += piece) {
		const size_t count = piece < size - at ? piece : size - at;
		memcpy(stream->bytes + stream->size, data + at, count);
		stream->size += count;
		if (fib__fpm_consume(stream))
			break;
	}
	return stream->target->stats.fpm_frames - before;
}

/* NOLINTNEXTLINE(readability-identifier-naming): the name is libFuzzer's. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct target target;
	static struct fpm_stream stream;
	stream.target = &target;
	target_start(&target, size);
	const uint64_t frames = send_stream(&stream, data, size, FPM_MAX_FRAME);
	if (send_stream(&stream, data, size, 1 + size % 7) != frames)
		abort();
	fib_router_sweep(target.router, FPM_KINDS);
	target_finish(&target);
	return 0;
}
