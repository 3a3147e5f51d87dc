/* The `blas` product, which leaves the work to OpenBLAS. That is opened on first use, because
 * merely loading it starts a thread per core. */
#include <dlfcn.h>
#include <pthread.h>

#include "cpu/wg-families.h"
#include "cpu/wg-parallel.h"

/* The values that cblas.h gives these. */
enum
{
  ROW_MAJOR = 101,
  NOT_TRANSPOSED = 111,
  TRANSPOSED = 112
};

#define GEMM_FUNCTION(name, T)                                                                     \
  void (*name) (int order, int transpose_a, int transpose_b, int m, int n, int k, T alpha,         \
                const T *a, int lda, const T *b, int ldb, T beta, T *c, int ldc)

static struct
{
  GEMM_FUNCTION (sgemm, float);
  GEMM_FUNCTION (dgemm, double);
  void (*set_threads) (int threads);
  const char *(*get_config) (void);
  const char *(*get_core_name) (void);
  int (*stop_threads) (void); /* NULL in a build without threads */
  char *problem;              /* why the library could not be loaded, or NULL */
} blas;

/* Held while OpenBLAS is in use, so that its threads are not stopped under it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* One matrix, as BLAS can take it. */
typedef struct
{
  const void *data;
  int transpose;
  int leading; /* elements from one row, or column, to the next */
  void *copy;  /* a dense copy, if BLAS cannot take the matrix as it is */
} Operand;

/* Keeps the first failure in blas.problem. */
static void *
find_symbol (void *library, const char *name)
{
  void *symbol = dlsym (library, name);

  if (symbol == NULL && blas.problem == NULL)
    blas.problem = g_strdup (dlerror ());
  return symbol;
}

static void
open_library (void)
{
  const char *override = g_getenv ("WARPGLASS_BLAS_LIBRARY");
  void *library = dlopen (override != NULL ? override : "libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);

  if (library == NULL)
    {
      blas.problem = g_strdup (dlerror ());
      return;
    }
  blas.sgemm = find_symbol (library, "cblas_sgemm");
  blas.dgemm = find_symbol (library, "cblas_dgemm");
  blas.set_threads = find_symbol (library, "openblas_set_num_threads");
  blas.get_config = find_symbol (library, "openblas_get_config");
  blas.get_core_name = find_symbol (library, "openblas_get_corename");
  if (blas.problem != NULL)
    return;

  pthread_mutex_lock (&lock);
  blas.stop_threads = dlsym (library, "blas_thread_shutdown_");
  pthread_mutex_unlock (&lock);
}

static gboolean
ensure_library (GError **error)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, open_library);
  if (blas.problem != NULL)
    return wg_fail (error, WG_ERROR_UNSUPPORTED, _ ("OpenBLAS could not be loaded: %s"),
                    blas.problem);
  return TRUE;
}

gboolean
wg_cpu_blas_describe (char *text, size_t capacity, GError **error)
{
  g_auto (GStrv) words = NULL;

  if (!ensure_library (error))
    return FALSE;
  words = g_strsplit (blas.get_config (), " ", 3);
  g_snprintf (text, capacity, "OpenBLAS %s %s", g_strv_length (words) > 1 ? words[1] : "",
              blas.get_core_name ());
  return TRUE;
}

static gboolean
is_row_major (int64_t row_stride, int64_t column_stride, int64_t columns, int size)
{
  return column_stride == size && row_stride >= columns * size && row_stride / size <= INT_MAX;
}

static gboolean
prepare_operand (Operand *operand, const WgMatrix *matrix, int64_t batch, int64_t rows,
                 int64_t columns, int size, GError **error)
{
  WgPanel from = wg_panel_of (matrix, batch, 0, 0);
  WgPanel to = { .data = NULL, .row_stride = columns * size, .column_stride = size };

  if (is_row_major (from.row_stride, from.column_stride, columns, size))
    *operand = (Operand){ .data = from.data,
                          .transpose = NOT_TRANSPOSED,
                          .leading = (int) (from.row_stride / size) };
  else if (is_row_major (from.column_stride, from.row_stride, rows, size))
    *operand = (Operand){ .data = from.data,
                          .transpose = TRANSPOSED,
                          .leading = (int) (from.column_stride / size) };
  else
    {
      to.data = wg_cpu_allocate (0, rows * columns * size, error);
      if (to.data == NULL)
        return FALSE;
      wg_kernels_get ()->move (&to, &from, size, rows, columns);
      *operand = (Operand){
        .data = to.data, .transpose = NOT_TRANSPOSED, .leading = (int) columns, .copy = to.data
      };
    }
  return TRUE;
}

static gboolean
multiply (const WgGemmPlan *plan, int64_t batch, GError **error)
{
  int m = (int) plan->m;
  int n = (int) plan->n;
  int k = (int) plan->k;
  int size = wg_dtype_size (plan->dtype);
  void *c = (char *) plan->c.data + batch * m * n * size;
  Operand a = { 0 };
  Operand b = { 0 };
  gboolean ready = prepare_operand (&a, &plan->a, batch, m, k, size, error)
                   && prepare_operand (&b, &plan->b, batch, k, n, size, error);

  if (ready && plan->dtype == WG_DTYPE_FLOAT32)
    blas.sgemm (ROW_MAJOR, a.transpose, b.transpose, m, n, k, 1, a.data, a.leading, b.data,
                b.leading, 0, c, n);
  else if (ready)
    blas.dgemm (ROW_MAJOR, a.transpose, b.transpose, m, n, k, 1, a.data, a.leading, b.data,
                b.leading, 0, c, n);
  wg_cpu_free (0, a.copy, plan->m * k * size);
  wg_cpu_free (0, b.copy, plan->k * n * size);
  return ready;
}

gboolean
wg_cpu_gemm_blas (const WgGemmPlan *plan, GError **error)
{
  if (!ensure_library (error))
    return FALSE;
  if (MAX (MAX (plan->m, plan->n), plan->k) > INT_MAX)
    return wg_fail (error, WG_ERROR_REFUSED, _ ("OpenBLAS takes sides of at most %d."), INT_MAX);

  gboolean done = TRUE;

  pthread_mutex_lock (&lock);
  blas.set_threads (wg_parallel_get_threads ());
  for (int64_t batch = 0; batch < plan->batch && done; batch++)
    done = multiply (plan, batch, error);
  pthread_mutex_unlock (&lock);
  return done;
}

/* OpenBLAS's idle threads spin for a tenth of a second, and it has no call that puts them to sleep.
 * This is the function that it calls itself before a fork. Its next product starts them again. */
void
wg_cpu_blas_stop_threads (void)
{
  pthread_mutex_lock (&lock);
  if (blas.stop_threads != NULL)
    blas.stop_threads ();
  pthread_mutex_unlock (&lock);
}
