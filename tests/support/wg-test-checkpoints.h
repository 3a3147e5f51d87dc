/* Small checkpoints, written as scratch files. Each function gives the path. */
#pragma once

#include <stdint.h>

#include "support/wg-test.h"

static inline const char *
wg_test_write_safetensors (const char *name, const char *header, const void *data, size_t size)
{
  guint64 length = GUINT64_TO_LE (strlen (header));
  g_autoptr (GString) file = g_string_new_len ((const char *) &length, sizeof length);

  g_string_append (file, header);
  g_string_append_len (file, data, (gssize) size);
  return wg_test_write (name, file->str, (gssize) file->len);
}

/* The pickle of {"w": np.array([1, 2], "u1")}, with more @items: keys and values in turn. */
static inline const char *
wg_test_write_pickle (const char *name, const char *items)
{
  static const char start[] =
      "\x80\x03(Vw\ncnumpy._core.multiarray\n_reconstruct\ncnumpy\nndarray\n"
      "I0\n\x85"
      "C\x01"
      "b\x87R(I1\nI2\n\x85"
      "cnumpy\ndtype\nVu1\n\x89\x88\x87R"
      "(I3\nV|\nNNNI-1\nI-1\nI0\ntb\x89"
      "C\x02\x01\x02tb";
  g_autofree char *file = g_strconcat (start, items, "d.", NULL);

  return wg_test_write (name, file, -1);
}
