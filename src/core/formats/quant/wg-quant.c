/* Reads quantised blocks as float32, and works out the error that quantising can have caused. */
#include <math.h>

#include "base/wg-checked.h"
#include "formats/quant/wg-blocks.h"
#include "formats/source/wg-decoded.h"

#define LARGEST_BLOCK 256

const WgQuant *
wg_quant_find_ggml (uint32_t type)
{
  static const WgQuant *const tables[] = { wg_quants_plain, wg_quants_k, wg_quants_iq,
                                           wg_quants_nibbles };

  for (size_t i = 0; i < G_N_ELEMENTS (tables); i++)
    for (const WgQuant *quant = tables[i]; quant->name != NULL; quant++)
      if (quant->ggml_type == type)
        return quant;
  return NULL;
}

WgQuant
wg_quant_with_importance_matrix (const WgQuant *quant)
{
  WgQuant widened = *quant;
  float factor = MAX (quant->error.weighted, 1);

  widened.error.of_group *= factor;
  /* The weighted quantisers stretch a group's range to zero, which widens its steps. */
  widened.error.of_group += quant->error.of_spread;
  widened.error.of_spread *= factor;
  widened.error.of_block *= factor;
  return widened;
}

typedef struct
{
  WgQuant quant;
  WgStore *store; /* kept alive as the source's parent */
  int64_t offset;
  gboolean big_endian;
} Blocks;

/* Replaces each value of a block with the largest error that quantising can have caused there. A
 * value that is not finite counts as zero, so that it does not widen its neighbours' bounds. */
WG_SIMD_CLONES static void
bound_block (const WgQuant *quant, float *values)
{
  const WgQuantError *share = &quant->error;
  float block_largest = 0;

#pragma omp simd reduction(max : block_largest)
  for (int i = 0; i < quant->elements; i++)
    {
      values[i] = fabsf (values[i]) < INFINITY ? values[i] : 0;
      block_largest = MAX (block_largest, fabsf (values[i]));
    }
  for (float *group = values; group < values + quant->elements; group += share->group)
    {
      float low = group[0];
      float high = group[0];

#pragma omp simd reduction(min : low) reduction(max : high)
      for (int i = 0; i < share->group; i++)
        {
          low = MIN (low, group[i]);
          high = MAX (high, group[i]);
        }

      float shared = share->least + share->of_block * block_largest
                     + share->of_group * MAX (high, -low) + share->of_spread * high
                     - share->of_spread * low;
      for (int i = 0; i < share->group; i++)
        group[i] = shared + share->of_own * fabsf (group[i]);
    }
}

static gboolean
read_blocks (const Blocks *self, int64_t first, int64_t count, gboolean as_bounds, float *values,
             GError **error)
{
  const WgQuant *quant = &self->quant;
  int64_t skip = first % quant->elements;
  int64_t n_blocks = wg_div_up (skip + count, quant->elements);
  g_autofree guint8 *blocks = g_malloc (n_blocks * quant->bytes);
  float edge[LARGEST_BLOCK]; /* for a block that the range covers only in part */

  if (!wg_store_read (self->store, self->offset + first / quant->elements * quant->bytes,
                      n_blocks * quant->bytes, blocks, error))
    return FALSE;
  for (const guint8 *block = blocks; count > 0; block += quant->bytes)
    {
      int64_t taken = MIN (count, quant->elements - skip);
      float *decoded = taken == quant->elements ? values : edge;

      quant->decode (block, self->big_endian, decoded);
      if (as_bounds)
        bound_block (quant, decoded);
      if (decoded == edge)
        memcpy (values, edge + skip, taken * sizeof *values);
      values += taken;
      count -= taken;
      skip = 0;
    }
  return TRUE;
}

static gboolean
read_values (void *blocks, int64_t first, int64_t count, void *values, GError **error)
{
  return read_blocks (blocks, first, count, FALSE, values, error);
}

static gboolean
read_bounds (void *blocks, int64_t first, int64_t count, void *values, GError **error)
{
  return read_blocks (blocks, first, count, TRUE, values, error);
}

WgSource *
wg_quant_new_source (const WgQuant *quant, WgStore *store, int64_t offset, gboolean big_endian,
                     int ndim, const int64_t *shape, GError **error)
{
  WgElementDecoder decoder = {
    .decode = read_values, .destroy = g_free, .bound = read_bounds, .explained_l2 = quant->error.l2
  };
  Blocks blocks = { .quant = *quant, .store = store, .offset = offset, .big_endian = big_endian };
  g_autoptr (WgSource) source = wg_decoded_new (&decoder, g_memdup2 (&blocks, sizeof blocks), store,
                                                WG_ELEMENT_FLOAT32, ndim, shape, error);

  if (source == NULL)
    return NULL;
  if (source->count % quant->elements != 0)
    return wg_fail_null (error, WG_ERROR_FORMAT,
                         _ ("Its shape is not a whole number of %s blocks."), quant->name);
  source->dtype = quant->name;
  return g_steal_pointer (&source);
}
