/* The libraries that unpack compressed streams, behind one interface. */
#pragma once

#include <glib.h>

/* Each step moves both buffers past the bytes that it has read and written. */
typedef struct
{
  const guint8 *input;
  size_t n_input;
  guint8 *output;
  size_t n_output;
} WgCodecBuffers;

typedef enum
{
  WG_CODEC_GOING,
  WG_CODEC_ENDED,
  WG_CODEC_DAMAGED,
} WgCodecStatus;

typedef struct
{
  void *(*start) (void); /* NULL without memory */
  WgCodecStatus (*step) (void *state, WgCodecBuffers *buffers);
  void (*finish) (void *state);
} WgCodec;

extern const WgCodec wg_codec_zlib; /* also gzip */
extern const WgCodec wg_codec_bzip2;
extern const WgCodec wg_codec_lzma; /* also xz */
extern const WgCodec wg_codec_lz4;
extern const WgCodec wg_codec_zstd;
