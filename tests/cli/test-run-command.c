/* warpglass-cli run: files, exit statuses, the prompt, and jobs of three ranks. */
#include <dlfcn.h>
#include <poll.h>
#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/wg-test.h"

static void
test_statuses (void)
{
  const char *path = wg_test_write ("script.py", "print(1)\n2\nprint(x)\n", -1);
  g_autoptr (WgTestRun) failed = wg_test_cli (NULL, "run", path);
  g_autoptr (WgTestRun) missing = wg_test_cli (NULL, "run", wg_test_scratch_path ("none.py"));
  g_autoptr (WgTestRun) no_gpu = wg_test_cli ("", "run", "-", "--device", "cuda");
  g_autoptr (WgTestRun) exited = wg_test_cli ("import sys\nsys.exit(7)", "run");

  g_assert_cmpint (failed->status, ==, 1);
  g_assert_cmpstr (failed->out, ==, "1\n");
  wg_assert_contains (
      failed->err,
      "script.py:3:7: NameError: name 'x' is not defined\n    print(x)\n          ^\n");
  g_assert_cmpint (missing->status, ==, 2);
  wg_assert_contains (missing->err, "none.py");
  g_assert_cmpint (no_gpu->status, ==, 2);
  g_assert_cmpint (exited->status, ==, 7);
  g_assert_cmpstr (exited->err, ==, "");
}

static void
test_examples (void)
{
  const char *folder = wg_test_source_path ("../data/examples");
  g_autoptr (GDir) examples = g_dir_open (folder, 0, NULL);
  const char *name;
  int n_run = 0;

  while ((name = g_dir_read_name (examples)))
    {
      if (!g_str_has_suffix (name, ".py"))
        continue;

      g_autofree char *path = g_build_filename (folder, name, NULL);
      g_autoptr (WgTestRun) run = wg_test_cli (NULL, "run", path);

      /* The examples check their own results, and print True or False. */
      if (run->status != 0 || *run->out == '\0' || strstr (run->out, "False"))
        g_error ("%s: exit status %d\n%s%s", name, run->status, run->out, run->err);
      n_run++;
    }
  g_assert_cmpint (n_run, >, 0);
}

static void
test_files (void)
{
  g_autofree char *script = g_strdup_printf (
      "import numpy as np\n"
      "corpus, saved = '%s/', '%s'\n"
      "ramp = torch.arange(24).reshape(2, 3, 4)\n"
      "c = torch.load(corpus + 'npz/nested.pt', map_location='cpu')\n"
      "print(c['epoch'], c['state']['w'].dtype, c['list'][1][0], torch.equal(c['list'][1][1], ramp), type(c['meta']).__name__)\n"
      "print([t.dtype for t in torch.load(corpus + 'safetensors/float8.safetensors').values()][0])\n"
      "np.save(saved, ramp.numpy().T)\n"
      "print(np.array_equal(np.load(saved + '.npy').T, ramp))\n"
      "with np.load(corpus + 'npz/packed.npz') as archive:\n"
      "    print(archive.files == list(archive), archive[archive.files[0]].shape)\n"
      "    print(len(archive), list(archive.keys()), [(k, v.shape) for k, v in archive.items()])\n",
      wg_test_source_path ("fuzz/corpus"), wg_test_scratch_path ("saved"));
  g_autoptr (WgTestRun) run = wg_test_cli (script, "run", "-");

  wg_assert_same_text (run->out,
                       "7 torch.bfloat16 None True NotLoaded\ntorch.float32\nTrue\nTrue (2, 3, 4)\n"
                       "2 ['a', 'large'] [('a', (2, 3, 4)), ('large', (2000, 2, 3, 4))]\n");
  wg_assert_contains (run->err, "float32");
}

static void
test_checkpoint_views (void)
{
  g_autofree char *script = g_strdup_printf (
      "c = torch.load('%s')\n"
      "print(c['channels_last'].stride(), c['window'].stride(), c['window'].storage_offset())\n"
      "print(c['window'].data_ptr() - c['expanded'].data_ptr(), c['window'].requires_grad)\n"
      "weight = torch.load('%s')['model']['0']['weight']\n"
      "print(str(weight).splitlines()[0], weight.requires_grad)\n",
      wg_test_source_path ("data/samples/views.pt"),
      wg_test_source_path ("fuzz/corpus/npz/nested.pt"));
  g_autoptr (WgTestRun) run = wg_test_cli (script, "run", "-");

  wg_assert_same_text (run->out,
                       "(60, 1, 15, 3) (9, 3) 11\n44 False\nParameter containing: True\n");
}

/* Types @keys, and reads until the terminal shows @expected. */
static void
converse (int terminal, const char *keys, const char *expected)
{
  g_autoptr (GString) shown = g_string_new (NULL);
  struct pollfd waiting = { .fd = terminal, .events = POLLIN };
  char byte;

  g_assert_cmpint (write (terminal, keys, strlen (keys)), ==, strlen (keys));
  while (!strstr (shown->str, expected) && poll (&waiting, 1, 60000) > 0
         && read (terminal, &byte, 1) > 0)
    g_string_append_c (shown, byte);
  wg_assert_contains (shown->str, expected);
}

static void
test_prompt (void)
{
  const char *cli = wg_test_build_path ("src/cli/warpglass-cli");
  int terminal;
  int status;

  g_setenv ("TERM", "dumb", TRUE);

  pid_t child = forkpty (&terminal, NULL, NULL, NULL);
  if (child == 0)
    _exit (execl (cli, cli, "run", NULL));
  converse (terminal, "", ">>> ");
  converse (terminal, "total = 0\n", "\n>>> ");
  converse (terminal, "for i in range(5):\n", "... ");
  converse (terminal, "  total += i\n", "... ");
  converse (terminal, "\n", ">>> ");
  converse (terminal, "total / 0\n", "^\r\n>>> ");
  converse (terminal, "print(total * 99); sum(0 for _ in range(10 ** 18))\n", "990");
  converse (terminal, "\003", "KeyboardInterrupt");
  converse (terminal, "", ">>> ");
  converse (terminal, "torch.ones(1) * 7\n", "tensor([7.])\r\n>>> ");
  converse (terminal, "exit(3)\n", "\n");
  waitpid (child, &status, 0);
  close (terminal);
  g_assert_cmpint (WEXITSTATUS (status), ==, 3);

  /* Without libedit there is no history. */
  g_autofree char *history = NULL;
  if (dlopen ("libedit.so.2", RTLD_LAZY) != NULL)
    {
      g_file_get_contents (wg_test_scratch_path ("xdg-state/warpglass/prompt-history"), &history,
                           NULL, NULL);
      wg_assert_contains (history, "exit(3)");
    }
}

/* NULL, with the test skipped, without MPI. */
static WgTestRun *
run_ranks (const char *body, const char *device)
{
  g_autofree char *mpirun = g_find_program_in_path ("mpirun");
  g_autofree char *script = g_strconcat (
      "import torch.distributed as dist\ndist.init_process_group('mpi')\nrank = dist.get_rank()\n",
      body, NULL);

  if (mpirun == NULL
      || !g_file_test (wg_test_build_path ("src/mpi/libwarpglass-mpi.so"), G_FILE_TEST_EXISTS))
    {
      g_test_skip ("MPI is not installed");
      return NULL;
    }

  /* Open MPI keeps memory until the process ends. */
  g_autofree char *asan = g_strdup_printf (
      "ASAN_OPTIONS=%s:detect_leaks=0", g_getenv ("ASAN_OPTIONS") ? g_getenv ("ASAN_OPTIONS") : "");

  const char *cli = wg_test_build_path ("src/cli/warpglass-cli");
  const char *path = wg_test_write ("job.py", script, -1);

  /* clang-format off */
  const char *const command[] = {
    mpirun, "--allow-run-as-root", "--oversubscribe", "--timeout", "200", "-n", "3",

    /* Use only shared memory and the loopback interface, which work in a container too. */
    "--mca", "pml", "ob1",
    "--mca", "btl", "self,vader",
    "--mca", "btl_vader_single_copy_mechanism", "none",
    "--mca", "oob_tcp_if_include", "lo",

    /* mpirun 4.1 can crash as it relays the ranks' notices of MPI_Abort(), so have none. */
    "--mca", "orte_execute_quiet", "1",

    "env", asan, cli, "run", path, "--device", device, NULL
  };
  /* clang-format on */
  return wg_test_run (NULL, command);
}

static void
test_collectives (const void *device)
{
  if (!wg_test_simulate_gpus (g_str_equal (device, "cuda") ? "A100,T4,V100" : NULL))
    return;

  g_autoptr (WgTestRun) run = run_ranks (
      "part = torch.arange(6.).chunk(dist.get_world_size())[rank]\n"
      "total = part.half(); dist.all_reduce(total)\n"
      "grid = torch.zeros(2, 2, dtype=torch.int32); grid[:, 0] = rank\n"
      "dist.all_reduce(grid[:, 0], op=dist.ReduceOp.MAX)\n"
      "parts = [torch.empty(2) for _ in range(3)]; dist.all_gather(parts, part)\n"
      "dist.broadcast(part, src=1); dist.barrier()\n"
      "assert part.device.index in (None, rank)\n"
      "print(rank, total.tolist(), grid.tolist(), torch.cat(parts).long().tolist(), part.tolist())\n"
      "dist.destroy_process_group(); assert not dist.is_initialized()\n",
      device);
  for (int rank = 0; run && rank < 3; rank++)
    {
      g_autofree char *line =
          g_strdup_printf ("%d [6.0, 9.0] [[2, 0], [2, 0]] [0, 1, 2, 3, 4, 5] [2.0, 3.0]", rank);

      g_assert_cmpint (run->status, ==, 0);
      wg_assert_contains (run->out, line);
    }
  wg_test_simulate_gpus (NULL);
}

static void
test_faults_end_the_job (void)
{
  static const struct
  {
    const char *script;
    const char *words;
  } faults[] = {
    { "1 / (rank - 1)\ndist.barrier()", "ZeroDivisionError" },
    { "dist.all_reduce(torch.ones(rank + 1))", "another rank" },
    { "if rank: dist.barrier()", "has finished" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (faults); i++)
    {
      g_autoptr (WgTestRun) run = run_ranks (faults[i].script, "cpu");

      if (run == NULL)
        return;
      g_assert_cmpint (run->status, ==, 1);
      wg_assert_contains (run->err, faults[i].words);
    }
}

static void
test_job_of_one (void)
{
  g_autoptr (WgTestRun) run = wg_test_cli (
      "d = torch.distributed; d.init_process_group(); x = torch.ones(1); d.all_reduce(x)\nprint(d.get_world_size(), x)",
      "run", "-");

  wg_assert_same_text (run->out, "1 tensor([1.])\n");
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/run/statuses", test_statuses);
  g_test_add_func ("/run/examples", test_examples);
  g_test_add_func ("/run/files", test_files);
  g_test_add_func ("/run/checkpoint-views", test_checkpoint_views);
  g_test_add_func ("/run/prompt", test_prompt);
  g_test_add_data_func ("/run/job/collectives", "cpu", test_collectives);
  g_test_add_data_func ("/run/job/collectives-on-gpus", "cuda", test_collectives);
  g_test_add_func ("/run/job/faults-end-it", test_faults_end_the_job);
  g_test_add_func ("/run/job/of-one", test_job_of_one);
  return g_test_run ();
}
