/* Adapts each library's streaming decoder. */
#include "formats/store/wg-codecs.h"

#define ZLIB_CONST
#include <bzlib.h>
#include <lz4frame.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include "formats/wg-limits.h"

static void
advance (WgCodecBuffers *buffers, size_t used, size_t made)
{
  buffers->input += used;
  buffers->n_input -= used;
  buffers->output += made;
  buffers->n_output -= made;
}

static WgCodecStatus
get_status (gboolean has_ended, gboolean is_going)
{
  if (has_ended)
    return WG_CODEC_ENDED;
  return is_going ? WG_CODEC_GOING : WG_CODEC_DAMAGED;
}

static void *
start_zlib (void)
{
  const int either_header = 32; /* zlib's own, or gzip's */
  g_autofree z_stream *stream = g_new0 (z_stream, 1);

  if (inflateInit2 (stream, MAX_WBITS + either_header) != Z_OK)
    return NULL;
  return g_steal_pointer (&stream);
}

static WgCodecStatus
step_zlib (void *state, WgCodecBuffers *buffers)
{
  z_stream *stream = state;

  stream->next_in = buffers->input;
  stream->avail_in = buffers->n_input;
  stream->next_out = buffers->output;
  stream->avail_out = buffers->n_output;

  int result = inflate (stream, Z_NO_FLUSH);
  advance (buffers, buffers->n_input - stream->avail_in, buffers->n_output - stream->avail_out);
  return get_status (result == Z_STREAM_END, result == Z_OK || result == Z_BUF_ERROR);
}

static void
finish_zlib (void *state)
{
  inflateEnd (state);
  g_free (state);
}

static void *
start_bzip2 (void)
{
  g_autofree bz_stream *stream = g_new0 (bz_stream, 1);

  if (BZ2_bzDecompressInit (stream, 0, 0) != BZ_OK)
    return NULL;
  return g_steal_pointer (&stream);
}

static WgCodecStatus
step_bzip2 (void *state, WgCodecBuffers *buffers)
{
  bz_stream *stream = state;

  stream->next_in = (char *) buffers->input;
  stream->avail_in = buffers->n_input;
  stream->next_out = (char *) buffers->output;
  stream->avail_out = buffers->n_output;

  int result = BZ2_bzDecompress (stream);
  advance (buffers, buffers->n_input - stream->avail_in, buffers->n_output - stream->avail_out);
  return get_status (result == BZ_STREAM_END, result == BZ_OK);
}

static void
finish_bzip2 (void *state)
{
  BZ2_bzDecompressEnd (state);
  g_free (state);
}

static void *
start_lzma (void)
{
  g_autofree lzma_stream *stream = g_new0 (lzma_stream, 1);

  if (lzma_auto_decoder (stream, WG_MAX_CODEC_MEMORY, 0) != LZMA_OK)
    return NULL;
  return g_steal_pointer (&stream);
}

static WgCodecStatus
step_lzma (void *state, WgCodecBuffers *buffers)
{
  lzma_stream *stream = state;

  stream->next_in = buffers->input;
  stream->avail_in = buffers->n_input;
  stream->next_out = buffers->output;
  stream->avail_out = buffers->n_output;

  lzma_ret result = lzma_code (stream, LZMA_RUN);
  advance (buffers, buffers->n_input - stream->avail_in, buffers->n_output - stream->avail_out);
  return get_status (result == LZMA_STREAM_END, result == LZMA_OK || result == LZMA_BUF_ERROR);
}

static void
finish_lzma (void *state)
{
  lzma_end (state);
  g_free (state);
}

static void *
start_lz4 (void)
{
  LZ4F_dctx *context = NULL;

  if (LZ4F_isError (LZ4F_createDecompressionContext (&context, LZ4F_VERSION)))
    return NULL;
  return context;
}

static WgCodecStatus
step_lz4 (void *state, WgCodecBuffers *buffers)
{
  size_t used = buffers->n_input;
  size_t made = buffers->n_output;
  size_t result = LZ4F_decompress (state, buffers->output, &made, buffers->input, &used, NULL);

  advance (buffers, used, made);
  return get_status (result == 0, !LZ4F_isError (result));
}

static void
finish_lz4 (void *state)
{
  LZ4F_freeDecompressionContext (state);
}

/* The library's default limit on its window equals WG_MAX_CODEC_MEMORY, so none is set. */
static void *
start_zstd (void)
{
  return ZSTD_createDStream ();
}

static WgCodecStatus
step_zstd (void *state, WgCodecBuffers *buffers)
{
  ZSTD_inBuffer input = { .src = buffers->input, .size = buffers->n_input };
  ZSTD_outBuffer output = { .dst = buffers->output, .size = buffers->n_output };
  size_t result = ZSTD_decompressStream (state, &output, &input);

  advance (buffers, input.pos, output.pos);
  return get_status (result == 0, !ZSTD_isError (result));
}

static void
finish_zstd (void *state)
{
  ZSTD_freeDStream (state);
}

const WgCodec wg_codec_zlib = { .start = start_zlib, .step = step_zlib, .finish = finish_zlib };
const WgCodec wg_codec_bzip2 = { .start = start_bzip2, .step = step_bzip2, .finish = finish_bzip2 };
const WgCodec wg_codec_lzma = { .start = start_lzma, .step = step_lzma, .finish = finish_lzma };
const WgCodec wg_codec_lz4 = { .start = start_lz4, .step = step_lz4, .finish = finish_lz4 };
const WgCodec wg_codec_zstd = { .start = start_zstd, .step = step_zstd, .finish = finish_zstd };
