/* usage: read-files THREADS BLOCK_BYTES FILE...
 *
 * Reads the files and does nothing with them: the limit for any program that reads them. Each
 * thread takes the next stretch of a file, and copies it a block at a time into a buffer of its
 * own. */
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define STRETCH_BYTES (4 << 20)
#define PAGE_BYTES 4096

typedef struct
{
  const char *path;
  off_t size;
  _Atomic off_t next;
} File;

static File *files;
static int n_files;
static long block_bytes;

static void
fail (const char *what)
{
  perror (what);
  exit (EXIT_FAILURE);
}

static void
read_stretches (File *file, char *buffer)
{
  /* Threads that share a descriptor contend for its reference count. */
  int descriptor = open (file->path, O_RDONLY);

  if (descriptor < 0)
    fail (file->path);
  for (;;)
    {
      off_t start = atomic_fetch_add (&file->next, STRETCH_BYTES);

      if (start >= file->size)
        break;
      for (off_t at = start; at < start + STRETCH_BYTES && at < file->size; at += block_bytes)
        if (pread (descriptor, buffer, block_bytes, at) <= 0)
          fail (file->path);
    }
  close (descriptor);
}

static void *
read_all (void *unused)
{
  char *buffer = aligned_alloc (PAGE_BYTES, block_bytes);

  if (buffer == NULL)
    fail ("aligned_alloc");
  for (int i = 0; i < n_files; i++)
    read_stretches (&files[i], buffer);
  free (buffer);
  return NULL;
}

int
main (int argc, char **argv)
{
  int n_threads = argc > 3 ? atoi (argv[1]) : 0;

  block_bytes = argc > 3 ? atol (argv[2]) : 0;
  if (n_threads < 1 || block_bytes < PAGE_BYTES || STRETCH_BYTES % block_bytes != 0)
    {
      fputs ("usage: read-files THREADS BLOCK_BYTES FILE...\n", stderr);
      return EXIT_FAILURE;
    }

  n_files = argc - 3;
  files = calloc (n_files, sizeof *files);
  pthread_t *threads = calloc (n_threads, sizeof *threads);

  if (files == NULL || threads == NULL)
    fail ("calloc");
  for (int i = 0; i < n_files; i++)
    {
      struct stat status;

      files[i].path = argv[3 + i];
      if (stat (files[i].path, &status) != 0)
        fail (files[i].path);
      files[i].size = status.st_size;
    }

  for (int i = 1; i < n_threads; i++)
    if (pthread_create (&threads[i], NULL, read_all, NULL) != 0)
      fail ("pthread_create");
  read_all (NULL);
  for (int i = 1; i < n_threads; i++)
    pthread_join (threads[i], NULL);
  free (threads);
  return EXIT_SUCCESS;
}
