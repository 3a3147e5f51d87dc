/* The sliding windows of convolutions and pools. */
#include "ops/nn/wg-window.h"

#include "ops/wg-join.h"
#include "ops/wg-view.h"

void *
wg_refuse_window (WgScope *s)
{
  return wg_scope_fail (
      s, WG_ERROR_SHAPE,
      _ ("A kernel size, stride, padding or dilation is out of range, or has too many numbers."));
}

static gboolean
is_in_range (int64_t number, int64_t least)
{
  return number >= least && number <= G_MAXINT32;
}

gboolean
wg_check_window (WgScope *s, const WgWindow *window)
{
  for (int i = 0; i < window->ndim; i++)
    if (!is_in_range (window->size[i], 1) || !is_in_range (window->stride[i], 1)
        || !is_in_range (window->padding[i], 0) || !is_in_range (window->dilation[i], 1))
      wg_refuse_window (s);
  return !s->error;
}

WgTensor *
wg_slide_window (WgScope *s, WgTensor *x, const WgWindow *window, WgTensor *fill)
{
  int64_t last = window->padding[window->ndim - 1];
  int64_t widths[] = { last, last, window->padding[0], window->padding[0] };

  x = wg_pad (s, x, widths, 2 * window->ndim, WG_PAD_CONSTANT, fill);

  /* Each new dimension waits at the front, so that the last ones stay the height and the width. */
  for (int i = 0; i < window->ndim; i++)
    {
      int64_t span = (window->size[i] - 1) * window->dilation[i] + 1;

      x = wg_unfold (s, x, i - window->ndim, span, window->stride[i]);
      x = wg_slice (s, x, -1, 0, G_MAXINT64, window->dilation[i]);
      x = wg_movedim (s, x, -1, 0);
    }
  for (int i = window->ndim - 1; i >= 0; i--)
    x = wg_movedim (s, x, i, -1);
  return x;
}
