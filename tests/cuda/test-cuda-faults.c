/* Fails each CUDA call in turn, under a job that uses every slot. Each time there must be a clear
 * error or a right answer, nothing left allocated, and a next job that works. */
#include "support/wg-test-cuda.h"
#include "support/wg-test.h"

#define COUNT 32768 /* enough for a sum to be split among blocks */
#define BYTES (COUNT * (int64_t) sizeof (float))

/* CUDA's error codes. An illegal address is sticky: every later call fails too. */
#define OUT_OF_MEMORY 2
#define ILLEGAL_ADDRESS 700
#define UNKNOWN_ERROR 999

typedef struct
{
  WgStream *stream;
  WgEvent *start;
  WgEvent *end;
  float *pinned;
  float *x;
  float *y;
  float *on_peer;
} Job;

static WgTestCuda cuda;

static gboolean
acquire (Job *job, GError **error)
{
  const WgStreamTable *streams = cuda.backend->streams;

  job->stream = streams->stream_new (0, error);
  if (job->stream == NULL)
    return FALSE;
  job->start = streams->event_new (0, error);
  if (job->start == NULL)
    return FALSE;
  job->end = streams->event_new (0, error);
  if (job->end == NULL)
    return FALSE;
  job->pinned = streams->pinned_allocate (0, BYTES, error);
  if (job->pinned == NULL)
    return FALSE;
  job->x = cuda.backend->allocate (0, BYTES, error);
  if (job->x == NULL)
    return FALSE;
  job->y = cuda.backend->allocate (0, BYTES, error);
  if (job->y == NULL)
    return FALSE;
  job->on_peer = cuda.backend->allocate (1, BYTES, error);
  return job->on_peer != NULL;
}

static void
release (Job *job)
{
  const WgStreamTable *streams = cuda.backend->streams;

  streams->stream_free (0, job->stream);
  streams->event_free (0, job->start);
  streams->event_free (0, job->end);
  streams->pinned_free (0, job->pinned);
  wg_test_cuda_free (&cuda, 1, job->on_peer);
  wg_test_cuda_free (&cuda, 0, job->x);
  wg_test_cuda_free (&cuda, 0, job->y);
}

/* Uses each kernel slot in turn:
 *
 *   generate   x = 1, 1, 1...
 *   map        y = x + x
 *   reduce     x[0] = the sum of y
 *   scan       y = the running sum of x
 *   gather     x[1] = y[7]
 *   scatter    y[7] += x[1]
 *   gemm       x[2] to x[5] = y's odd elements times ones, which cuBLAS can only take as a copy */
static gboolean
compute (const Job *job, GError **error)
{
  const WgBackend *backend = cuda.backend;
  const WgOperand x = { .data = job->x, .dtype = WG_DTYPE_FLOAT32, .strides = { 4 } };
  const WgOperand y = { .data = job->y, .dtype = WG_DTYPE_FLOAT32, .strides = { 4 } };
  WgGeneratePlan ones = { .op = WG_GENERATE_SEQUENCE,
                          .dtype = WG_DTYPE_FLOAT32,
                          .data = job->x,
                          .count = COUNT,
                          .first = { .f = 1 } };
  WgGeneratePlan offset = { .op = WG_GENERATE_SEQUENCE,
                            .dtype = WG_DTYPE_INT64,
                            .data = job->x + 16,
                            .count = 1,
                            .first = { .i = 7 * 4 } };
  WgMapPlan add = { .op = WG_MAP_ADD,
                    .compute = WG_COMPUTE_F32,
                    .ndim = 1,
                    .n_inputs = 2,
                    .shape = { COUNT },
                    .out = y,
                    .inputs = { x, x } };
  WgReducePlan sum = { .op = WG_REDUCE_SUM,
                       .compute = WG_COMPUTE_F32,
                       .ndim = 1,
                       .n_kept = 0,
                       .shape = { COUNT },
                       .divisor = 1,
                       .out = x,
                       .input = y };
  WgScanPlan running = {
    .op = WG_SCAN_SUM, .compute = WG_COMPUTE_F32, .ndim = 1, .shape = { 8 }, .out = y, .input = x
  };
  WgIndexPlan index = { .ndim = 1,
                        .shape = { 1 },
                        .accumulate = true,
                        .values = { .data = job->x + 1, .dtype = WG_DTYPE_FLOAT32 },
                        .target = y,
                        .offsets = { .data = job->x + 16, .dtype = WG_DTYPE_INT64 } };
  WgGemmPlan product = { .dtype = WG_DTYPE_FLOAT32,
                         .batch = 1,
                         .m = 2,
                         .n = 2,
                         .k = 2,
                         .a = { .data = job->y + 1, .row_stride = 16, .column_stride = 8 },
                         .b = { .data = job->x + 8, .row_stride = 8, .column_stride = 4 },
                         .c = { .data = job->x + 2, .row_stride = 8, .column_stride = 4 },
                         .variant = "cublas" };

  return backend->generate (0, &ones, job->stream, error)
         && backend->map (0, &add, job->stream, error)
         && backend->reduce (0, &sum, job->stream, error)
         && backend->scan (0, &running, job->stream, error)
         && backend->generate (0, &offset, job->stream, error)
         && backend->gather (0, &index, job->stream, error)
         && backend->scatter (0, &index, job->stream, error)
         && backend->gemm (0, &product, job->stream, error);
}

static gboolean
time_and_fetch (const Job *job, float *results, GError **error)
{
  const WgBackend *backend = cuda.backend;
  const WgStreamTable *streams = backend->streams;
  WgCopyPlan to_pinned = {
    .kind = WG_COPY_TO_HOST, .to = job->pinned, .from = job->x, .from_device = 0, .bytes = BYTES
  };
  WgCopyPlan to_peer = {
    .kind = WG_COPY_ON_DEVICE, .to = job->on_peer, .from = job->x, .from_device = 0, .bytes = BYTES
  };
  int64_t free_bytes;
  int64_t total_bytes;
  gboolean done;
  double seconds;

  return streams->event_record (0, job->start, job->stream, error) && compute (job, error)
         && backend->copy (0, &to_pinned, job->stream, error)
         && streams->event_record (0, job->end, job->stream, error)
         && streams->event_query (0, job->end, &done, error)
         && streams->stream_wait (1, NULL, job->end, error)
         && backend->copy (1, &to_peer, NULL, error)
         && wg_test_cuda_download (&cuda, 1, results, job->on_peer, 6 * sizeof (float), error)
         && streams->event_synchronize (0, job->end, error)
         && streams->event_elapsed (0, job->start, job->end, &seconds, error)
         && streams->stream_synchronize (0, job->stream, error)
         && backend->memory_info (0, &free_bytes, &total_bytes, error);
}

static gboolean
run_job (GError **error)
{
  /* y is 2 * COUNT + 0, 1, 2... and then y[7] doubles. The product adds y[1] and y[3], and y[5]
   * and y[7]. */
  const float expected[] = { 2 * COUNT,     2 * COUNT + 7,  4 * COUNT + 4,
                             4 * COUNT + 4, 6 * COUNT + 19, 6 * COUNT + 19 };
  static float results[G_N_ELEMENTS (expected)]; /* a failed wait leaves its copy queued */
  WgVariantFacts facts;
  WgIdentity identity;
  Job job = { NULL };
  gboolean ran = cuda.backend->identify (0, &identity, error)
                 && cuda.backend->variant_facts (0, "shared", WG_DTYPE_FLOAT32, &facts, error)
                 && cuda.backend->variant_facts (0, "cublas", WG_DTYPE_FLOAT32, &facts, error)
                 && acquire (&job, error) && time_and_fetch (&job, results, error);

  if (ran)
    {
      g_assert_cmpmem (results, sizeof results, expected, sizeof expected);
      g_assert_cmpmem (job.pinned, sizeof expected, expected, sizeof expected);
    }
  release (&job);
  return ran;
}

static void
assert_nothing_alive (void)
{
  WgSimCounts counts;

  cuda.control->count (&counts);
  g_assert_cmpint (counts.allocations, ==, 0);
  g_assert_cmpint (counts.streams, ==, 0);
  g_assert_cmpint (counts.events, ==, 0);
}

/* Gives FALSE once the job has fewer than @call calls. */
static gboolean
fail_one_call (int call, int status)
{
  g_autofree char *fault = g_strdup_printf ("*:%d:%d", call, status);
  g_autoptr (GError) error = NULL;
  gboolean ran;
  gboolean struck;

  cuda.control->fail (fault);
  ran = run_job (&error);
  struck = cuda.control->fail (NULL);
  g_assert_true (ran == (error == NULL));
  assert_nothing_alive ();

  if (status == ILLEGAL_ADDRESS && struck)
    {
      if (ran) /* it struck while the job was being released */
        g_assert_false (run_job (&error));
      g_assert_error (error, WG_ERROR, WG_ERROR_DEVICE_LOST);
      wg_assert_contains (error->message, "lost until the process restarts");
      cuda.control->recover ();
    }
  else if (!ran)
    {
      g_assert_cmpint (error->code, !=, WG_ERROR_DEVICE_LOST);
      g_assert_true (
          g_regex_match_simple ("CUDA error \\d+ in cuda|cuBLAS|memory", error->message, 0, 0));
    }
  g_assert_true (run_job (NULL));
  return struck;
}

static void
test_each_call (gconstpointer status)
{
  int call = 1;

  if (!wg_test_cuda_open (&cuda, WG_TEST_CUDA_DOUBLE))
    return;
  while (fail_one_call (call, GPOINTER_TO_INT (status)))
    call++;
  g_assert_cmpint (call, >, 80);
}

/* The calls that a process makes only once are failed from a first job, before any other. */
static void
test_first_calls (void)
{
  static const char *const faults[] = {
    "cudaGetDeviceProperties:2:999",
    "cudaDeviceGetAttribute:1:999",
    "cublasCreate:1:1",
    "cublasCreate:1:3",
    "cublasSetMathMode:1:7",
  };

  if (!wg_test_cuda_open (&cuda, WG_TEST_CUDA_DOUBLE))
    return;
  for (size_t i = 0; i < G_N_ELEMENTS (faults); i++)
    {
      cuda.control->fail (faults[i]);
      g_assert_false (run_job (NULL));
      g_assert_true (cuda.control->fail (NULL));
      assert_nothing_alive ();
    }
  cuda.control->fail ("cudaDeviceEnablePeerAccess:1:711");
  g_assert_true (run_job (NULL));
  g_assert_true (cuda.control->fail (NULL));
}

/* Fails each call under a script. It must end with its answer or with a message. */
static void
test_each_call_of_script (void)
{
  const char *script = "x = torch.ones(8, 8, device='cuda', requires_grad=True)\n"
                       "side = torch.cuda.Stream()\n"
                       "side.wait_stream(torch.cuda.current_stream())\n"
                       "with torch.cuda.stream(side):\n"
                       "    y = (x @ x).softmax(1)\n"
                       "torch.cuda.current_stream().wait_stream(side)\n"
                       "y[[0, 2]].sum().backward()\n"
                       "print(y.to('cuda:1').sum().item())\n";
  gboolean struck = TRUE;
  int call;

  if (!wg_test_simulate_gpus ("A100,A100"))
    return;

  /* A script cannot survive a sticky error. So if it does, it has made fewer calls, and we are
   * done. */
  for (call = 1; struck; call++)
    {
      int status = call % 2 == 0 ? ILLEGAL_ADDRESS : UNKNOWN_ERROR;
      g_autofree char *fault = g_strdup_printf ("*:%d:%d", call, status);
      g_autoptr (WgTestRun) run = NULL;

      g_setenv ("WG_SIM_FAIL", fault, TRUE);
      run = wg_test_cli (script, "run", "-");
      g_assert_null (strstr (run->err, "Sanitizer"));
      g_assert_cmpstr (run->out, ==, run->status == 0 ? "8.0\n" : "");
      if (run->status != 0)
        {
          g_assert_cmpint (run->status, ==, 1);
          g_assert_true (g_regex_match_simple ("CUDA|cuBLAS|GPU", run->err, 0, 0));
        }
      struck = run->status != 0 || status != ILLEGAL_ADDRESS;
    }
  g_unsetenv ("WG_SIM_FAIL");
  g_assert_cmpint (call, >, 100);
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  wg_test_simulate_gpus ("A100,A100");
  g_test_add_func ("/cuda/faults/first-calls", test_first_calls);
  g_test_add_data_func ("/cuda/faults/each-call/unknown", GINT_TO_POINTER (UNKNOWN_ERROR),
                        test_each_call);
  g_test_add_data_func ("/cuda/faults/each-call/memory", GINT_TO_POINTER (OUT_OF_MEMORY),
                        test_each_call);
  g_test_add_data_func ("/cuda/faults/each-call/sticky", GINT_TO_POINTER (ILLEGAL_ADDRESS),
                        test_each_call);
  g_test_add_func ("/cuda/faults/each-call/script", test_each_call_of_script);
  return g_test_run ();
}
