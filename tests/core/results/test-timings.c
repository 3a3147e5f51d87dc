/* Users' own timings: tables, and the JSON of Google Benchmark and nvbench. All are made up. */
#include <math.h>

#include "client/wg-file-kind.h"
#include "results/timings/wg-timings.h"
#include "support/wg-test.h"

static WgResults *
parse (const char *text)
{
  g_autoptr (GError) error = NULL;
  WgResults *run = wg_results_parse (text, strlen (text), &error);

  if (run == NULL)
    g_error ("%s\n%s", error->message, text);
  return run;
}

/* "[workload] variant size: milliseconds ×samples", or the status in place of a time. */
static void
append_point (GString *text, const WgMeasurement *point)
{
  g_autofree char *size = wg_measurement_format_size (point);

  if (*point->workload != '\0')
    g_string_append_printf (text, "[%s] ", point->workload);
  g_string_append_printf (text, "%s %s: ", point->variant, size);
  if (point->status != WG_STATUS_OK)
    g_string_append (text, wg_status_get_name (point->status));
  else
    g_string_append_printf (text, "%.6g", point->seconds * 1e3);
  if (point->samples != NULL && point->samples->len > 1)
    g_string_append_printf (text, " ×%u", point->samples->len);
}

static void
assert_points (const WgResults *run, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < run->measurements->len; i++)
    {
      g_string_append (text, i > 0 ? "; " : "");
      append_point (text, wg_results_get (run, i));
      g_assert_false (wg_results_get (run, i)->verified);
    }
  g_assert_cmpstr (text->str, ==, expected);
}

static void
assert_read (const char *text, const char *expected)
{
  g_autoptr (WgResults) run = parse (text);

  assert_points (run, expected);
}

static void
assert_refused (const char *text, const char *cause)
{
  g_autoptr (GError) error = NULL;

  if (wg_results_parse (text, strlen (text), &error) != NULL)
    g_error ("This was not refused:\n%s", text);
  wg_assert_contains (error->message, cause);
}

static void
test_layouts (void)
{
  static const char *const forms[] = {
    "mine,1024,0.003\n",
    "\xef\xbb\xbfMy kernel\r\n\r\nTime (ms);Kernel;N\r\n3,0;mine;1.024\r\n;;\r\n",
    "variant,size,seconds\nmine,1024.000,0.003\n",
    "variant size time_us\n  mine  1024  3000\n",
    "Kernel  Size  Time (ms)\n------  ----  ---------\nmine  2^10  3\n",
    "variant,size,seconds\n\"mine\",\"1,024\",3e-3\nvariant,size,seconds\nTotal,1024,9\n",
    "# kernel size ms\nmine 1024 3\n# done\n",
    "| kernel | size | ms |\n|:--|--:|--:|\n| mine | 1024x1024 | 3 |\n",
    ",kernel,size,ms\n7,mine,1024,3\n",
    "Kernel time in ms by size\nkernel,size,us\nmine,1024,3000\n",
    "kernel,size,time\nmine,1024,3 ms\n",
    "kernel size time\nmine 1024 3000 µs\n",
    "kernel,size,time,unit\nmine,1024,3,ms\n",
    "kernel,size,time\n,,ms\nmine,1024,3\n",
    "kernel,size,Time (\xb5s)\nmine,1024,3000\n",
    "kernel,size,min_ms,mean_ms,median_ms,std_ms,max_ms\nmine,1024,1,2,3,4,5\n",
    "kernel,size,iters,total_ms,avg_ms\nmine,1024,100,300,3\n",
    "kernel,size,num_iterations,total_ms,avg_ms\nmine,1024,100,300,3\n",
    "kernel,size,time_s,us_per_call\nmine,1024,300,3000\n",
    "kernel,size,runs,avg_elapsed_ms\nmine,1024,100,3\n",
    "kernel,size,time_s,time_ms,diff_ms\nmine,1024,0.003,3,-1\n",
    "speed:\n  kernel    size   ms\n0   mine  1024.0  3.0\n",
    "kernel,size,GFLOPS,tokens_s,ns/element,ms\nmine,1024,7,8,9,3\n",
  };

  for (size_t i = 0; i < G_N_ELEMENTS (forms); i++)
    {
      g_autoptr (WgResults) run = parse (forms[i]);

      assert_points (run, "mine 1024: 3");
      wg_timings_assume_workload (run, "matmul");
      g_assert_cmpfloat_with_epsilon (wg_results_get (run, 0)->gflops,
                                      2.0 * 1024 * 1024 * 1024 / 0.003 / 1e9, 1e-6);
    }
}

static void
test_time_names (void)
{
  static const char *const milliseconds[] = { "ms",        "time_ms", "Time [mS]", "timeMs",
                                              "TIMEMS",    "ms/iter", "msec",      "Latency (ms)",
                                              "kernel_ms", "p50_ms",  "Zeit (ms)", "耗时（ms）" };
  static const char *const not_times[] = { "S",
                                           "s",
                                           "time",
                                           "Time (min)",
                                           "tokens_s",
                                           "items/ms",
                                           "ms/token",
                                           "std_ms",
                                           "timeout_ms",
                                           "foo",
                                           "t (1e-3 s)",
                                           "avg_tokens_s",
                                           "gpu_imgs_sec",
                                           "time (ms x1000)",
                                           "log_ms",
                                           "time_100_iters_ms" };

  for (size_t i = 0; i < G_N_ELEMENTS (milliseconds); i++)
    {
      g_autofree char *text = g_strdup_printf ("kernel,dim,%s\na,8,9\n", milliseconds[i]);

      assert_read (text, "a 8: 9");
    }
  for (size_t i = 0; i < G_N_ELEMENTS (not_times); i++)
    {
      g_autofree char *text = g_strdup_printf ("kernel,dim,%s\na,8,9\n", not_times[i]);

      assert_refused (text, "unit");
    }
  assert_read ("kernel,n,Time (s)\na,8,9\n", "a 8: 9000");
  assert_read ("kernel,n,S,ms\na,8,128,9\na,8,256,7\n", "a S=128 8: 9; a S=256 8: 7");
}

static void
test_nothing_by_position (void)
{
  assert_refused ("kernel,width,ms\na,8,9\n", "line 1: No column gives the size");
  assert_refused ("was,wie,viel\na,8,9\n", "header");
  assert_refused ("# was wie viel\na 8 9\n", "header");
  assert_refused ("kernel,n,ms\na,8,1,5\n", "line 2: The row has 4 fields");
  assert_refused ("kernel tile n ms\na 8 9\n", "line 2: The row has 3 fields");
  assert_refused ("kernel,n,iters,total_ms\na,8,100,9\n", "many calls");
  assert_refused ("kernel,n,num_runs,total_time_ms\na,8,100,9\n", "many calls");
  assert_refused ("kernel,n,calls,sum_ms\na,8,100,9\n", "many calls");
  assert_refused ("kernel,n,iters,elapsed_s\na,8,100,9\n", "many calls");
  assert_refused ("kernel,n,time_ms,latency_ms\na,8,1,2\n", "Both “time_ms” and “latency_ms”");
  assert_refused ("kernel n ms\n0 a 8 1\n7 a 9 2\n", "line 3: The row has 4 fields");
  assert_refused ("kernel,n,ms\n", "no rows");
  assert_refused ("variant,size,seconds\nmine,8,1\nmine,16,-1\n", "line 3");
  assert_read ("kernel,n,ms\na,8,1\nus,kernel,n\n2000,a,16\n", "a 8: 1; a 16: 2");
}

static void
test_rows_stay_apart (void)
{
  assert_read ("impl,size,ms\na,8,1\nb,8,2\n", "a 8: 1; b 8: 2");
  assert_read ("variant,M,N,K,ms\na,2,8,4,1\na,4,8,2,2\na,8,8,8,3\n",
               "a 2×8×4: 1; a 4×8×2: 2; a 8: 3");
  assert_read ("kernel,n,heat,tile,ms\na,8,61,16,1\na,8,62,32,2\na,9,63,16,3\n",
               "a tile=16 8: 1; a tile=32 8: 2; a tile=16 9: 3");
  assert_read ("kernel,n,heat,ms\na,8,61,1\na,9,62,2\n", "a 8: 1; a 9: 2");
  assert_read ("kernel,n,block size,ms\na,8,16x8,1\na,8,16x4,2\n",
               "a block size=16x8 8: 1; a block size=16x4 8: 2");
  assert_read ("kernel,impl,n,ms\ngemm,a,8,1\ngemm,b,9,2\n", "gemm a 8: 1; gemm b 9: 2");
  assert_read ("kernel,n,run,ms\na,8,old,1\na,8,new,2\n", "a run=old 8: 1; a run=new 8: 2");
  assert_read ("kernel,n,ms\n\xc6\xd3,8,1\n\xb7\xd6,8,2\n", "<C6><D3> 8: 1; <B7><D6> 8: 2");
  assert_read ("n,cpu_ms,gpu_us\n8,1,2\n", "cpu 8: 1; gpu 8: 0.002");
  assert_read ("n,old_ms,best_ms\n8,2,1\n", "old 8: 2; best_ms 8: 1");
  assert_read ("naive\nn,ms\n8,5\n\ntiled\nn,ms\n8,2\n", "naive 8: 5; tiled 8: 2");
  assert_read ("n,ms\n# tile 16\n8,5\n# tile 32\n8,2\n", "tile 16 8: 5; tile 32 8: 2");
  assert_read ("kernel,n,ms\na,8,5\n# again\na,8,3\n", "a 8: 4 ×2");
  assert_refused ("kernel,n,ms\na,8,1\n,9,2\nb,8,3\n,9,4\n", "line 3: The row has nothing under");
}

static void
test_repetitions (void)
{
  assert_read ("variant,size,seconds\nmine,8,0.002\nmine,8,0.004\nmine,8,0.003\n", "mine 8: 3 ×3");
  assert_read ("kernel,n,trial,ms,GB/s,max_error\na,8,0,1,5,0.1\na,8,1,3,6,0.2\n", "a 8: 2 ×2");
  assert_read ("kernel,n,seed,ms\na,8,1.0,1\na,8,2.0,3\n", "a 8: 2 ×2");
  assert_read ("kernel,n,Run 1 (ms),Run 2 (ms),mean_ms\na,8,1,3,2\n", "a 8: 2 ×2");
  assert_read ("kernel,n,ms\na,8,1\na,8,nan\na,9,\n", "a 8: 1; a 9: skipped");
}

static void
test_statuses (void)
{
  assert_read ("kernel,n,ms,status\na,1,1,FAIL\na,2,1,PASS\na,3,0,OOM\na,4,1,\n",
               "a 1: wrong; a 2: 1; a 3: failed; a 4: 1");
  assert_read ("kernel,n,ms,correct\na,1,1,False\na,2,1,1\n", "a 1: wrong; a 2: 1");
  assert_read ("kernel,n,ms,validation\na,1,1,mismatch\na,2,1,fine\n", "a 1: wrong; a 2: 1");
  assert_read ("kernel,n,ms,status\na,8,1,ok\na,8,1,fail\na,8,1,ok\n", "a 8: wrong");
  assert_read ("kernel,n,ms\na,8,timeout\n", "a 8: failed");
  assert_refused ("kernel,n,ms,status\na,8,1,maybe\n", "“maybe” under “status”");
  assert_refused ("kernel,n,ms,status\na,8,1,0\n", "not a status");
}

static void
test_failures_under_other_names (void)
{
  static const char *const cases[][4] = {
    { "status", "PASS (exact)", "FAIL (mismatch)", "wrong" },
    { "Test Status", "✓ ok", "NOT OK", "wrong" },
    { "check", "True", "False", "wrong" },
    { "allclose", "1", "0", "wrong" },
    { "is_valid", "yes", "no", "wrong" },
    { "test_passed", "True", "False", "wrong" },
    { "outputs match", "y", "n", "wrong" },
    { "result", "0", "FAIL: off by 3", "wrong" },
    { "notes", "False", "FAILED!", "failed" },
    { "error", "1e-7", "CUDA error: illegal address", "failed" },
    { "error", "None", "True", "failed" },
    { "exit_code", "0", "139", "failed" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text = g_strdup_printf ("kernel,n,ms,%s\na,1,1,%s\na,2,1,%s\n", cases[i][0],
                                               cases[i][1], cases[i][2]);
      g_autofree char *expected = g_strconcat ("a 1: 1; a 2: ", cases[i][3], NULL);

      assert_read (text, expected);
    }
}

static void
test_rates (void)
{
  const char *path = wg_test_write ("rates.csv", "kernel,dim,GFLOPS\na,1000,500\n", -1);
  g_autoptr (GPtrArray) runs =
      wg_results_load_many_of ((const char *[]){ path, NULL }, "matmul", NULL);

  assert_points (runs->pdata[0], "[matmul] a 1000: 4");
  g_assert_cmpfloat_with_epsilon (wg_results_get (runs->pdata[0], 0)->gflops, 500, 1e-9);
  assert_refused ("kernel,dim,GFLOPS\na,1000,500\n", "--workload");
  assert_read ("M,N,K,cuBLAS (TFLOP/s),Mine (TFLOPS)\n1000,1000,1000,2,1\n",
               "[matmul] cublas 1000: 1; [matmul] mine 1000: 2");
  assert_read ("workload,kernel,dtype,n,GB/s\ncopy,a,half,1000,4\n", "[copy] a 1000: 1");
  assert_read ("workload,kernel,bytes,GiB/s\ntransfer,a,1G,8\n", "[transfer] a 1 GiB: 125");
  assert_read ("workload,kernel,precision,n,GB/s\ncopy,a,fp16,1000,4\n", "[copy] a 1000: 1");
  assert_read ("kernel,type,n,ms\na,row,8,1\na,column,8,2\n",
               "a type=row 8: 1; a type=column 8: 2");
  assert_refused ("workload,kernel,bytes,Gb/s\ntransfer,a,1G,8\n", "bits or bytes");
  assert_refused ("kernel,batch,M,N,K,TFLOPS\na,8,64,64,64,1\n", "work behind it");
}

/* No rate may follow from a size that is not the side of a square. */
static void
test_amounts (void)
{
  assert_read ("kernel,elements,ms\na,4096,1\n", "[Times only] a 4096: 1");
  assert_read ("workload,kernel,elements,ms\nadd,a,4096,1\n", "[add (times only)] a 4096: 1");
  assert_read ("kernel,M,N,ms\na,8,8,1\na,4,8,2\n", "a 8: 1; [Times only] a M=4 8: 2");
  assert_read ("kernel,batch,n,ms\na,1,8,1\na,4,8,2\na,6,8,3\n",
               "a batch=1 8: 1; [Times only] a batch=4 8: 2; [Times only] a batch=6 8: 3");
  assert_read ("{\"benchmarks\": [{\"name\": \"a/batch:4/n:8\", \"real_time\": 1e6}]}",
               "[Times only] a batch=4 8: 1");
}

static void
test_decimal_marks (void)
{
  assert_read ("variant,size,ms\nmine,512.000,1.500\n", "mine 512: 1.5");
  assert_read ("variant;size;ms\nmine;512,000;1,5\nmine;16.000;2\n",
               "mine 512: 1.5; mine 16000: 2");
  assert_read ("variant\tsize\tms\na\t8\t1,250\na\t9\t2,5\n", "a 8: 1.25; a 9: 2.5");
  assert_read ("variant;size;ms\na;8;1.250\na;9;2,5\n", "a 8: 1250; a 9: 2.5");
  assert_refused ("variant\tsize\tms\nmine\t8\t1,250\n", "line 2: In “1,250”");
}

static void
assert_same_members (const WgMeasurement *point, const WgMeasurement *again)
{
  g_autoptr (GString) expected = g_string_new (NULL);
  g_autoptr (GString) got = g_string_new (NULL);

  wg_measurement_append_csv (point, "", expected);
  wg_measurement_append_csv (again, "", got);
  g_assert_cmpstr (got->str, ==, expected->str);
}

static void
test_own_export (void)
{
  g_autoptr (WgResults) run =
      wg_results_load (wg_test_source_path ("data/results/version-1.jsonl"), NULL);
  const char *path = wg_test_scratch_path ("points.csv");
  guint count = run->measurements->len;

  wg_measurement_set_text (&wg_results_get (run, 1)->variant, "=1+1");
  g_assert_true (wg_results_save ((WgResults *[]){ run, run }, 2, path, NULL));

  g_autoptr (WgResults) again = wg_results_load (path, NULL);

  g_assert_cmpuint (again->measurements->len, ==, 2 * count);
  for (guint i = 0; i < count; i++)
    {
      /* A seed of 0 is written only for a verified point. */
      wg_results_get (again, i)->verified = wg_results_get (run, i)->verified;
      assert_same_members (wg_results_get (run, i), wg_results_get (again, i));
      g_assert_true (g_str_has_suffix (wg_results_get (again, count + i)->variant, " #2"));
    }
  assert_read ("variant,size,shape,status,seconds,seconds_low,seconds_high,later_seconds,host\n"
               "a,8,,ok,0.002,0.001,0.003,7,box\n",
               "a 8: 2");
}

static WgResults *
load_sample (const char *name)
{
  g_autofree char *relative = g_strconcat ("data/results/", name, NULL);
  g_autoptr (GError) error = NULL;
  WgResults *run = wg_results_load (wg_test_source_path (relative), &error);

  g_assert_no_error (error);
  g_assert_cmpint (wg_file_kind_detect (wg_test_source_path (relative)), ==, WG_FILE_KIND_RESULTS);
  return run;
}

static void
test_google_benchmark (void)
{
  g_autoptr (WgResults) run = load_sample ("google-benchmark.json");

  assert_points (run, "BM_add 64: 3e-05 ×2; BM_gemm 16×32×64: 0.5; [Times only] BM_gemm 32 16: 2; "
                      "BM_oom 8: failed; [Times only] BM_plain 1: 7; BM_summary 128: 4");
  g_assert_cmpint (wg_results_get (run, 2)->threads, ==, 2);
  g_assert_cmpstr (wg_results_get (run, 3)->reason, ==, "out of memory: NaN");
  g_assert_cmpfloat_with_epsilon (wg_results_get (run, 5)->seconds_high, 0.00427, 1e-6);
  assert_refused ("{\"benchmarks\": [{\"name\": \"a\", \"stats\": {}}]}", "a: This has neither");
  assert_refused ("{\"benchmarks\": []}", "no benchmark");
  assert_refused ("{\n\"benchmarks\": [{\"name\"", "Not valid JSON");
}

static void
test_nvbench (void)
{
  g_autoptr (WgResults) run = load_sample ("nvbench.json");

  assert_points (run,
                 "[Times only] copy T=F32 1048576: 0.02; [Times only] copy T=F64 1048576: skipped; "
                 "gemm 64×128×256: 1.5; [Times only] host 1: 3");
  g_assert_cmpstr (wg_results_get (run, 0)->device, ==, "cuda:0");
  g_assert_cmpfloat_with_epsilon (wg_results_get (run, 0)->seconds_high, 2.0675e-5, 1e-9);
  g_assert_cmpstr (wg_results_get (run, 1)->reason, ==, "Too large.");
  g_assert_cmpfloat (wg_results_get (run, 2)->seconds_high, ==, 0.0016);
  g_assert_cmpstr (wg_results_get (run, 3)->device, ==, "cpu");
  assert_refused ("{\"benchmarks\": [{\"name\": \"a\", \"states\": {}}]}", "newer nvbench");
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/timings/layouts", test_layouts);
  g_test_add_func ("/timings/time-names", test_time_names);
  g_test_add_func ("/timings/nothing-by-position", test_nothing_by_position);
  g_test_add_func ("/timings/rows-stay-apart", test_rows_stay_apart);
  g_test_add_func ("/timings/repetitions", test_repetitions);
  g_test_add_func ("/timings/statuses", test_statuses);
  g_test_add_func ("/timings/failures-under-other-names", test_failures_under_other_names);
  g_test_add_func ("/timings/rates", test_rates);
  g_test_add_func ("/timings/amounts", test_amounts);
  g_test_add_func ("/timings/decimal-marks", test_decimal_marks);
  g_test_add_func ("/timings/own-export", test_own_export);
  g_test_add_func ("/timings/google-benchmark", test_google_benchmark);
  g_test_add_func ("/timings/nvbench", test_nvbench);
  return g_test_run ();
}
