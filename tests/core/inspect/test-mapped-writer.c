/* A file that is rewritten through a memory map while it is being extracted. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/write/wg-write.h"
#include "support/wg-test-files.h"

#define SIZE 300001

typedef struct
{
  guint8 *map;

  /* The bytes to change, once half of the file has been read. */
  int from;
  int count;
} Writer;

static gboolean
rewrite (double fraction, void *user_data)
{
  const Writer *writer = user_data;

  if (fraction > 0.5)
    memset (writer->map + writer->from, 2, writer->count);
  return TRUE;
}

static void
test_extract (void)
{
  static const int changes[][2] = { { 0, SIZE }, { 7, 1 }, { 0, 0 } };
  g_autofree guint8 *zeros = g_malloc0 (SIZE);
  const char *path = wg_test_write ("dump.bin", zeros, SIZE);
  const char *output = wg_test_scratch_path ("out.npy");
  int fd = open (path, O_RDWR | O_CLOEXEC);
  guint8 *map = mmap (NULL, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

  g_assert_true (map != MAP_FAILED);
  for (size_t i = 0; i < G_N_ELEMENTS (changes); i++)
    {
      Writer writer = { .map = map, .from = changes[i][0], .count = changes[i][1] };
      g_autoptr (GError) error = NULL;

      /* Writing to a page that is dirty already leaves the file's time as it is. */
      memset (map, 1, SIZE);

      g_autoptr (WgFile) file = wg_file_open (path, &(WgFileOptions){ .raw = "uint8" }, NULL);
      gboolean saved =
          wg_write_source (wg_file_get_entry (file, 0)->source, output,
                           &(WgProgress){ .report = rewrite, .user_data = &writer }, &error);

      g_assert_cmpint (saved, ==, writer.count == 0);
      g_assert_cmpint (g_file_test (output, G_FILE_TEST_EXISTS), ==, saved);
      if (!saved)
        g_assert_error (error, WG_ERROR, WG_ERROR_CHANGED);
    }
  munmap (map, SIZE);
  close (fd);
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/mapped-writer/extract", test_extract);
  return g_test_run ();
}
