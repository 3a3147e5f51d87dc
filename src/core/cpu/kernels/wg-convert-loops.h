/* Converts rectangles of any dtype to T and back. Part of wg-typed-loops.h. */

/* clang-format off */
#define FOR_EACH_DTYPE(X)                                                                          \
  X (BOOL) X (UINT8) X (INT8) X (INT16) X (INT32) X (INT64)                                        \
  X (FLOAT16) X (BFLOAT16) X (FLOAT32) X (FLOAT64)
/* clang-format on */

/* Of the three compute types, only float32 has four bytes. */
#define IS_FLOAT32 (SIZE == 4)

WG_INLINE void
TYPED (load_row) (T *restrict to, const char *restrict from, int64_t stride, WgDtype dtype,
                  int64_t n)
{
#ifdef HAS_X86_VECTORS
  if (IS_FLOAT32 && dtype == WG_DTYPE_FLOAT16 && stride == 2)
    for (; n >= 8; n -= 8)
      {
        widen_eight_halves (to, from);
        to += 8;
        from += 8 * 2;
      }
#endif
  if (stride == wg_dtype_size (dtype))
    for (int64_t i = 0; i < n; i++)
      to[i] = TYPED (wg_load) (from + i * wg_dtype_size (dtype), dtype);
  else
    for (int64_t i = 0; i < n; i++, from += stride)
      to[i] = TYPED (wg_load) (from, dtype);
}

#if IS_FLOATING
/* Stores floats as integers by way of int32, which all processors can convert to in vectors. Gives
 * false if a value does not fit int32. The caller must then store the row again. */
WG_INLINE bool
TYPED (try_by_way_of_int32) (char *restrict to, WgDtype dtype, const T *restrict from, int64_t n)
{
  int misfits = 0;

  PRAGMA (GCC unroll 2)
  for (int64_t i = 0; i < n; i++)
    {
      int fits = F (abs) (from[i]) < (T) 0x1p31;

      misfits |= !fits;
      wg_store_i64 (to + i * wg_dtype_size (dtype), dtype, (int32_t) (fits ? from[i] : 0));
    }
  return misfits == 0;
}
#endif

WG_INLINE void
TYPED (store_row) (char *restrict to, int64_t stride, WgDtype dtype, const T *restrict from,
                   int64_t n)
{
#ifdef HAS_X86_VECTORS
  if (IS_FLOAT32 && dtype == WG_DTYPE_FLOAT16 && stride == 2)
    for (; n >= 8; n -= 8)
      {
        narrow_eight_floats (to, from);
        to += 8 * 2;
        from += 8;
      }
#endif
#if IS_FLOATING
  if (dtype != WG_DTYPE_BOOL && !wg_dtype_is_float (dtype) && stride == wg_dtype_size (dtype)
      && TYPED (try_by_way_of_int32) (to, dtype, from, n))
    return;
#endif
  if (stride == wg_dtype_size (dtype))
    for (int64_t i = 0; i < n; i++)
      TYPED (wg_store) (to + i * wg_dtype_size (dtype), dtype, from[i]);
  else
    for (int64_t i = 0; i < n; i++, to += stride)
      TYPED (wg_store) (to, dtype, from[i]);
}

static void
TYPED (load) (void *to, int64_t pitch, const WgPanel *from, WgDtype dtype, int64_t rows,
              int64_t columns)
{
  if (dtype == DTYPE)
    {
      move (&(WgPanel){ .data = to, .row_stride = pitch, .column_stride = SIZE }, from, SIZE, rows,
            columns);
      return;
    }

  for (int64_t row = 0; row < rows; row++)
    switch (dtype)
      {
#define LOAD_ROW(name)                                                                             \
  case WG_DTYPE_##name:                                                                            \
    TYPED (load_row)                                                                               \
    ((T *) ((char *) to + row * pitch), from->data + row * from->row_stride, from->column_stride,  \
     WG_DTYPE_##name, columns);                                                                    \
    break;
        FOR_EACH_DTYPE (LOAD_ROW)
#undef LOAD_ROW
      }
}

static void
TYPED (store) (const WgPanel *to, WgDtype dtype, const void *from, int64_t rows, int64_t columns)
{
  if (dtype == DTYPE)
    {
      move (
          to,
          &(WgPanel){ .data = (char *) from, .row_stride = columns * SIZE, .column_stride = SIZE },
          SIZE, rows, columns);
      return;
    }

  for (int64_t row = 0; row < rows; row++)
    switch (dtype)
      {
#define STORE_ROW(name)                                                                            \
  case WG_DTYPE_##name:                                                                            \
    TYPED (store_row)                                                                              \
    (to->data + row * to->row_stride, to->column_stride, WG_DTYPE_##name,                          \
     (const T *) from + row * columns, columns);                                                   \
    break;
        FOR_EACH_DTYPE (STORE_ROW)
#undef STORE_ROW
      }
}

#undef FOR_EACH_DTYPE
#undef IS_FLOAT32
