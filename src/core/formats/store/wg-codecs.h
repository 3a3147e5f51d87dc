/* The libraries that unpack compressed streams, behind one interface. */
#pragma once

#include <glib.h>

/* A step takes what it has used off the front of both buffers. */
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

/* The first also unpacks gzip, and the third both xz and the older LZMA. */
extern const WgCodec wg_codec_zlib;
extern const WgCodec wg_codec_bzip2;
extern const WgCodec wg_codec_lzma;
extern const WgCodec wg_codec_lz4;
extern const WgCodec wg_codec_zstd;
