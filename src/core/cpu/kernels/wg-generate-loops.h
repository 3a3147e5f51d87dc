/* The numbers of wg-philox.h, a block at a time. Part of wg-kernel-set.h. */
#pragma once

#define BLOCK_PAIRS 256

/* Loops run over whole groups of pairs, which fill whole vectors. */
#define GROUP_PAIRS 32

typedef union
{
  double f[2 * BLOCK_PAIRS];
  int64_t i[2 * BLOCK_PAIRS];
} Numbers;

/* What wg_philox_bits() gives for each pair, in two arrays, as vectors want them. */
typedef struct
{
  uint64_t even[BLOCK_PAIRS];
  uint64_t odd[BLOCK_PAIRS];
} Bits;

WG_INLINE WgPhiloxBlock
block_at (const Bits *bits, int i)
{
  return (WgPhiloxBlock){ .w0 = (uint32_t) bits->even[i],
                          .w1 = (uint32_t) (bits->even[i] >> 32),
                          .w2 = (uint32_t) bits->odd[i],
                          .w3 = (uint32_t) (bits->odd[i] >> 32) };
}

/* Positions wrap at 2^64, so the numbers of their pairs wrap at 2^63. */
#define PAIR_MASK (UINT64_MAX >> 1)

#ifdef multiply_lower_words

typedef uint64_t Words __attribute__ ((vector_size (WG_VECTOR_BYTES), aligned (8), may_alias));

#define WORD_LANES (WG_VECTOR_BYTES / 8)
#define INTERLEAVED 2

/* wg_philox_pair() written in vectors, since the compiler does not vectorise it well. Each 32-bit
 * word is the lower half of a 64-bit lane. The upper half holds leftovers, which nothing reads. */
static void
fill_bits (Bits *restrict bits, uint64_t seed, WgGenerateOp op, uint64_t first_pair, int pairs)
{
  const Words zero = { 0 };
  const Words multiplier0 = zero + WG_PHILOX_MULTIPLIER_0;
  const Words multiplier1 = zero + WG_PHILOX_MULTIPLIER_1;
  Words keys[WG_PHILOX_ROUNDS][2];
  Words lane_numbers = { 0 };

  for (int lane = 0; lane < WORD_LANES; lane++)
    lane_numbers[lane] = lane;
  for (uint64_t round = 0; round < WG_PHILOX_ROUNDS; round++)
    {
      keys[round][0] = zero + seed + round * WG_PHILOX_KEY_STEP_0;
      keys[round][1] = zero + (seed >> 32) + round * WG_PHILOX_KEY_STEP_1;
    }

  for (int first = 0; first < pairs; first += INTERLEAVED * WORD_LANES)
    {
      Words w0[INTERLEAVED];
      Words w1[INTERLEAVED];
      Words w2[INTERLEAVED];
      Words w3[INTERLEAVED];

      UNROLLED
      for (int i = 0; i < INTERLEAVED; i++)
        {
          w0[i] = (lane_numbers + (first_pair + first + i * WORD_LANES)) & PAIR_MASK;
          w1[i] = w0[i] >> 32;
          w2[i] = zero + (uint64_t) op;
          w3[i] = zero;
        }
      UNROLLED
      for (int round = 0; round < WG_PHILOX_ROUNDS; round++)
        {
          UNROLLED
          for (int i = 0; i < INTERLEAVED; i++)
            {
              Words low;
              Words high;

              multiply_lower_words (low, w0[i], multiplier0);
              multiply_lower_words (high, w2[i], multiplier1);
              w0[i] = high >> 32 ^ (w1[i] ^ keys[round][0]);
              w1[i] = high;
              w2[i] = low >> 32 ^ (w3[i] ^ keys[round][1]);
              w3[i] = low;
            }
        }
      UNROLLED
      for (int i = 0; i < INTERLEAVED; i++)
        {
          *(Words *) &bits->even[first + i * WORD_LANES] = w1[i] << 32 | (w0[i] & UINT32_MAX);
          *(Words *) &bits->odd[first + i * WORD_LANES] = w3[i] << 32 | (w2[i] & UINT32_MAX);
        }
    }
}

#else

static void
fill_bits (Bits *restrict bits, uint64_t seed, WgGenerateOp op, uint64_t first_pair, int pairs)
{
  for (int i = 0; i < pairs; i++)
    {
      WgPhiloxBlock block = wg_philox_pair (seed, op, (first_pair + i) & PAIR_MASK);

      bits->even[i] = wg_philox_bits (block, false);
      bits->odd[i] = wg_philox_bits (block, true);
    }
}

#endif

WG_INLINE void
fill_uniform_of (Numbers *restrict numbers, const Bits *bits, const WgGeneratePlan *plan,
                 WgDtype dtype, int pairs)
{
  double low = plan->first.f;
  double high = plan->second.f;

  for (int i = 0; i < pairs; i++)
    {
      numbers->f[2 * i] = wg_generate_uniform (bits->even[i], low, high, dtype);
      numbers->f[2 * i + 1] = wg_generate_uniform (bits->odd[i], low, high, dtype);
    }
}

static void
fill_uniform (Numbers *numbers, const Bits *bits, const WgGeneratePlan *plan, int pairs)
{
  if (plan->dtype == WG_DTYPE_FLOAT32)
    fill_uniform_of (numbers, bits, plan, WG_DTYPE_FLOAT32, pairs);
  else if (plan->dtype == WG_DTYPE_FLOAT64)
    fill_uniform_of (numbers, bits, plan, WG_DTYPE_FLOAT64, pairs);
  else
    fill_uniform_of (numbers, bits, plan, plan->dtype, pairs);
}

static void
fill_normal (Numbers *restrict numbers, const Bits *bits, const WgGeneratePlan *plan, int pairs)
{
  double mean = plan->first.f;
  double deviation = plan->second.f;
  double radii[BLOCK_PAIRS];

  for (int i = 0; i < pairs; i++)
    radii[i] = sqrt (-2 * wg_log_f64 (wg_generate_normal_level (block_at (bits, i))));
  for (int i = 0; i < pairs; i++)
    {
      double angle = wg_generate_normal_angle (block_at (bits, i));

      numbers->f[2 * i] = wg_generate_affine (mean, deviation, radii[i] * moderate_cos (angle));
      numbers->f[2 * i + 1] = wg_generate_affine (mean, deviation, radii[i] * moderate_sin (angle));
    }
}

static void
fill_random (Numbers *numbers, const WgGeneratePlan *plan, uint64_t first_pair, int pairs)
{
  Bits bits;

  fill_bits (&bits, plan->seed, plan->op, first_pair, pairs);
  if (plan->op == WG_GENERATE_UNIFORM)
    fill_uniform (numbers, &bits, plan, pairs);
  else if (plan->op == WG_GENERATE_NORMAL)
    fill_normal (numbers, &bits, plan, pairs);
  else
    for (int i = 0; i < 2 * pairs; i++)
      numbers->i[i] = wg_generate_integer (i % 2 ? bits.odd[i / 2] : bits.even[i / 2],
                                           plan->first.i, plan->second.i);
}

static void
fill_sequence (Numbers *restrict numbers, const WgGeneratePlan *plan, int64_t first, int n)
{
  if (wg_dtype_is_float (plan->dtype))
    for (int i = 0; i < n; i++)
      numbers->f[i] = wg_generate_affine (plan->first.f, plan->second.f, (double) first + i);
  else
    for (int i = 0; i < n; i++)
      numbers->i[i] = wg_add_i64 (plan->first.i, wg_mul_i64 (plan->second.i, first + i));
}

static void
generate (const WgGeneratePlan *plan, int64_t first, int64_t count)
{
  int size = wg_dtype_size (plan->dtype);
  int64_t end = first + count;
  bool is_random = plan->op != WG_GENERATE_SEQUENCE;
  bool makes_integers =
      is_random ? plan->op == WG_GENERATE_INTEGER : !wg_dtype_is_float (plan->dtype);
  Numbers numbers;

  while (first < end)
    {
      uint64_t position = is_random ? plan->position + (uint64_t) first : 0;
      int skipped = (int) (position % 2); /* if the block starts in the middle of a pair */
      int n = (int) LESSER (2 * BLOCK_PAIRS - skipped, end - first);
      WgPanel to = { .data = (char *) plan->data + first * size,
                     .row_stride = 0,
                     .column_stride = size };

      if (is_random)
        fill_random (&numbers, plan, position / 2,
                     (skipped + n + 2 * GROUP_PAIRS - 1) / (2 * GROUP_PAIRS) * GROUP_PAIRS);
      else
        fill_sequence (&numbers, plan, first, n);

      if (makes_integers)
        store_i64 (&to, plan->dtype, numbers.i + skipped, 1, n);
      else
        store_f64 (&to, plan->dtype, numbers.f + skipped, 1, n);
      first += n;
    }
}
