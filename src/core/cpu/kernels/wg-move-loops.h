/* Copies that do not look at the elements: fills, strided copies and transposes. */
#pragma once

#include <stdlib.h>

#include "cpu/kernels/wg-vector.h"
#include "cpu/wg-kernels.h"

typedef uint32_t Four __attribute__ ((vector_size (16), aligned (4), may_alias));

WG_INLINE void
transpose_four_by_four (char *to, int64_t to_stride, const char *from, int64_t from_stride)
{
  Four a = *(const Four *) from;
  Four b = *(const Four *) (from + from_stride);
  Four c = *(const Four *) (from + 2 * from_stride);
  Four d = *(const Four *) (from + 3 * from_stride);
  Four ab_low = __builtin_shufflevector (a, b, 0, 4, 1, 5);
  Four ab_high = __builtin_shufflevector (a, b, 2, 6, 3, 7);
  Four cd_low = __builtin_shufflevector (c, d, 0, 4, 1, 5);
  Four cd_high = __builtin_shufflevector (c, d, 2, 6, 3, 7);

  *(Four *) to = __builtin_shufflevector (ab_low, cd_low, 0, 1, 4, 5);
  *(Four *) (to + to_stride) = __builtin_shufflevector (ab_low, cd_low, 2, 3, 6, 7);
  *(Four *) (to + 2 * to_stride) = __builtin_shufflevector (ab_high, cd_high, 0, 1, 4, 5);
  *(Four *) (to + 3 * to_stride) = __builtin_shufflevector (ab_high, cd_high, 2, 3, 6, 7);
}

/* Transposes elements of 4 bytes. @to is dense along its rows and @from down its columns. The inner
 * loop follows the side whose lines lie further apart, since the other is a buffer in the cache. */
static void
transpose_words (WgPanel to, WgPanel from, int64_t rows, int64_t columns)
{
  int64_t to_stride = to.row_stride;
  int64_t from_stride = from.column_stride;

  if (from_stride >= to_stride)
    for (int64_t column = 0; column < columns; column += 4)
      for (int64_t row = 0; row < rows; row += 4)
        transpose_four_by_four (to.data + row * to_stride + column * 4, to_stride,
                                from.data + column * from_stride + row * 4, from_stride);
  else
    for (int64_t row = 0; row < rows; row += 4)
      for (int64_t column = 0; column < columns; column += 4)
        transpose_four_by_four (to.data + row * to_stride + column * 4, to_stride,
                                from.data + column * from_stride + row * 4, from_stride);
}

WG_INLINE WgPanel
flip (WgPanel panel)
{
  return (WgPanel){ .data = panel.data,
                    .row_stride = panel.column_stride,
                    .column_stride = panel.row_stride };
}

/* The C library's `rep movsb` is ten times slower than this on some processors, when the two
 * addresses are nearly a whole number of pages apart. @to is @from, or does not overlap it. */
WG_INLINE void
copy_bytes (char *to, const char *from, int64_t bytes)
{
  int64_t last = bytes - WG_VECTOR_BYTES;

  if (last < 0)
    {
      memmove (to, from, bytes);
      return;
    }
  PRAGMA (GCC unroll 4)
  for (int64_t done = 0; done < last; done += WG_VECTOR_BYTES)
    *(Bytes *) (to + done) = *(const Bytes *) (from + done);
  *(Bytes *) (to + last) = *(const Bytes *) (from + last);
}

/* What a loop writes for each time that it prefetches its output. */
#define STEP_BYTES (2 * WG_CACHE_LINE)

static void
copy (void *to, const void *from, int64_t bytes)
{
  int64_t done = 0;

  for (; bytes - done >= STEP_BYTES + WG_VECTOR_BYTES; done += STEP_BYTES)
    write_stretch ((char *) to + done, (const char *) from + done, STEP_BYTES, false);
  copy_bytes ((char *) to + done, (const char *) from + done, bytes - done);
}

static void
clear (void *to, int64_t bytes)
{
  static const char zeros[STEP_BYTES];
  int64_t done = 0;

  for (; bytes - done >= STEP_BYTES; done += STEP_BYTES)
    write_stretch ((char *) to + done, zeros, STEP_BYTES, false);
  memset ((char *) to + done, 0, bytes - done);
}

/* @from is the last element in memory. */
WG_INLINE void
copy_reversed (char *restrict to, const char *restrict from, int size, int64_t count)
{
  int step = STEP_BYTES / size;
  int64_t done = 0;

  for (; count - done >= step; done += step)
    {
      /* The next row usually follows this one, and the processor cannot foresee the jump to it. */
      prefetch_bytes (from + done * size, STEP_BYTES);
      prefetch_bytes (to + done * size + STORES_AHEAD, STEP_BYTES);
      PRAGMA (GCC unroll 4)
      for (int i = 0; i < step; i++)
        memcpy (to + (done + i) * size, from - (done + i) * size, size);
    }
  for (; done < count; done++)
    memcpy (to + done * size, from - done * size, size);
}

WG_INLINE void
move_rows (WgPanel to, WgPanel from, int size, int64_t rows, int64_t columns)
{
  for (int64_t row = 0; row < rows; row++)
    {
      char *out = to.data + row * to.row_stride;
      const char *in = from.data + row * from.row_stride;
      uint64_t same;

      if (to.column_stride == size && from.column_stride == size
          && columns * size > 2 * STORES_AHEAD)
        copy (out, in, columns * size);
      else if (to.column_stride == size && from.column_stride == size && columns > 4)
        copy_bytes (out, in, columns * size);
      else if (to.column_stride == size && from.column_stride == -size)
        copy_reversed (out, in, size, columns);
      else if (to.column_stride == size && from.column_stride == 0)
        {
          memcpy (&same, in, size);
          for (int64_t i = 0; i < columns; i++)
            memcpy (out + i * size, &same, size);
        }
      else
        for (int64_t i = 0; i < columns; i++)
          memmove (out + i * to.column_stride, in + i * from.column_stride, size);
    }
}

/* Whether the inner loop should run down the columns. It should if the rows are very short, or if
 * the side with the @wider column stride is denser that way. */
WG_INLINE bool
is_better_flipped (const WgPanel *wider, int64_t rows, int64_t columns)
{
  return rows >= 8
         && (columns <= 4
             || (wider->row_stride != 0
                 && llabs (wider->row_stride) < llabs (wider->column_stride)));
}

static void
move_elements (WgPanel to, WgPanel from, int size, int64_t rows, int64_t columns)
{
  const WgPanel *wider = llabs (from.column_stride) > to.column_stride ? &from : &to;
  bool flips = is_better_flipped (wider, rows, columns);
  WgPanel out = flips ? flip (to) : to;
  WgPanel in = flips ? flip (from) : from;
  int64_t lines = flips ? columns : rows;
  int64_t length = flips ? rows : columns;

  if (size == 4)
    move_rows (out, in, 4, lines, length);
  else if (size == 8)
    move_rows (out, in, 8, lines, length);
  else if (size == 2)
    move_rows (out, in, 2, lines, length);
  else
    move_rows (out, in, 1, lines, length);
}

static void
move_transposed_words (WgPanel to, WgPanel from, int64_t rows, int64_t columns)
{
  int64_t whole_rows = rows & ~3;
  int64_t whole_columns = columns & ~3;

  transpose_words (to, from, whole_rows, whole_columns);
  if (whole_columns < columns)
    move_elements (wg_panel_at (&to, 0, whole_columns), wg_panel_at (&from, 0, whole_columns), 4,
                   whole_rows, columns - whole_columns);
  if (whole_rows < rows)
    move_elements (wg_panel_at (&to, whole_rows, 0), wg_panel_at (&from, whole_rows, 0), 4,
                   rows - whole_rows, columns);
}

static void
move (const WgPanel *to, const WgPanel *from, int size, int64_t rows, int64_t columns)
{
  bool has_blocks = size == 4 && rows >= 4 && columns >= 4;

  if (has_blocks && to->column_stride == 4 && from->row_stride == 4)
    move_transposed_words (*to, *from, rows, columns);
  else if (has_blocks && to->row_stride == 4 && from->column_stride == 4)
    move_transposed_words (flip (*to), flip (*from), columns, rows);
  else
    move_elements (*to, *from, size, rows, columns);
}

/* Only whole cache lines go past the caches: a partial one would have to be read after all. */
static void
stream (void *to, const void *from, int64_t bytes)
{
  int64_t done = LESSER ((int64_t) (-(uintptr_t) to % WG_CACHE_LINE), bytes);
  int64_t end = done + (bytes - done) / WG_CACHE_LINE * WG_CACHE_LINE;

  if (done > 0)
    memcpy (to, from, done);
  for (; done < end; done += WG_VECTOR_BYTES)
    store_past_caches ((char *) to + done, (const char *) from + done);
  if (done < bytes)
    memcpy ((char *) to + done, (const char *) from + done, bytes - done);
}

static void
stream_fence (void)
{
  fence_stores ();
}
