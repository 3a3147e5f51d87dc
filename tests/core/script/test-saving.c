/* torch.save and np.savez: what comes back, and what a failure leaves. */
#include <signal.h>
#include <sys/resource.h>

#include "script/wg-interpreter.h"
#include "support/wg-test.h"

static void
keep_output (const char *text, size_t length, gboolean is_notice, void *printed)
{
  g_string_append_len (printed, text, length);
}

/* Runs @script with `path` set. Gives what it printed, and then its error. */
static char *
run (const char *path, const char *script)
{
  GString *printed = g_string_new (NULL);
  g_autoptr (WgInterpreter) interpreter = wg_interpreter_new (keep_output, printed);
  g_autofree char *source = g_strdup_printf ("import numpy as np\npath = '%s'\n%s", path, script);
  g_autoptr (WgScriptError) failure = wg_interpreter_run (interpreter, source, -1, WG_RUN_SCRIPT);

  if (failure != NULL)
    g_string_append_printf (printed, "%s: %s", failure->kind, failure->message);
  return g_string_free (printed, FALSE);
}

static void
assert_prints (const char *name, const char *script, const char *expected)
{
  g_autofree char *printed = run (wg_test_scratch_path (name), script);

  wg_assert_same_text (printed, expected);
}

static void
test_values (void)
{
  assert_prints (
      "values.pt",
      "types = [torch.bool, torch.uint8, torch.int8, torch.int16, torch.int32,\n"
      "         torch.int64, torch.half, torch.bfloat16, torch.float, torch.double]\n"
      "saved = {'all': [torch.arange(-2, 3).to(t) for t in types], 7: torch.tensor(2.),\n"
      "         'plain': (None, True, -5, 2 ** 40, -2 ** 62, 1.5, 'é\\n', (), [], {}),\n"
      "         'empty': torch.zeros(0, 3), 'w': torch.nn.Parameter(torch.ones(2)),\n"
      "         'leaf': torch.ones(1, requires_grad=True), (1, 'a'): torch.eye(2).to_sparse(),\n"
      "         torch.Size([2]): 1, ((1, 2), (torch.device('cpu'), torch.half)): 2,\n"
      "         'facts': [torch.Size([2, 3]), torch.half, torch.device('cuda:1')]}\n"
      "torch.save(saved, path)\n"
      "print(str(torch.load(path)) == str(saved))\n",
      "True\n");
}

static void
test_views (void)
{
  assert_prints ("views.pt",
                 "x = torch.arange(12).reshape(3, 4)\n"
                 "torch.save([x.T[1:], x, x[0].expand(2, 4)], path)\n"
                 "part, whole, wide = torch.load(path)\n"
                 "whole += 100\n"
                 "print(part.stride(), part.storage_offset(), wide.stride(), part[0].tolist())\n",
                 "(1, 4) 1 (0, 1) [101, 105, 109]\n");
}

static void
test_sparse (void)
{
  assert_prints (
      "sparse.pt",
      "make = torch.sparse_coo_tensor\n"
      "saved = [make([[2, 1, 1, 0]], [1., 2., 3., 0.], (4,)), torch.eye(2).to_sparse(1),\n"
      "         make([[5], [7]], [1.], (100000, 100000)), torch.zeros(0, 2).to_sparse(),\n"
      "         make([[1, 0]], [1, 2]).coalesce()]\n"
      "torch.save(saved, path)\n"
      "print([str(a) == str(b) and a.is_coalesced() == b.is_coalesced()\n"
      "       for a, b in zip(torch.load(path), saved)])\n",
      "[True, True, True, True, True]\n");
}

static void
test_shared_objects (void)
{
  assert_prints ("shared.pt",
                 "w, log = torch.ones(1, requires_grad=True), [1]\n"
                 "saved = {'embed': w, 'head': w, 'logs': (log, log, [1])}\n"
                 "saved['all'] = saved\n"
                 "torch.save(saved, path)\n"
                 "d = torch.load(path)\n"
                 "(d['embed'] + d['head']).backward()\n"
                 "d['logs'][0].append(2)\n"
                 "print(d['embed'].grad, d['logs'], d['all'] is d)\n",
                 "tensor([2.]) ([1, 2], [1, 2], [1]) True\n");
}

/* The keys differ only after a NUL, which the notation's strings cannot hold. */
static void
test_altered_text (void)
{
  static const char pickle[] = "\x80\x02}(X\x03\0\0\0a\0bK\x01X\x03\0\0\0a\0cK\x02u.";
  const char *path = wg_test_scratch_path ("nul.pkl");

  g_assert_true (g_file_set_contents (path, pickle, sizeof pickle - 1, NULL));

  g_autofree char *printed = run (path, "print(torch.load(path))");
  wg_assert_same_text (printed, "{<not loaded: str>: 1, <not loaded: str>: 2}\n");
}

static void
test_archives_in_cycles (void)
{
  struct rlimit before;

  g_assert_no_errno (getrlimit (RLIMIT_NOFILE, &before));
  g_assert_no_errno (
      setrlimit (RLIMIT_NOFILE, &(struct rlimit){ .rlim_cur = 256, .rlim_max = before.rlim_max }));
  assert_prints ("cycles.npz",
                 "np.savez(path, a=[1])\n"
                 "for i in range(600):\n"
                 "  cycle = [np.load(path)]\n"
                 "  cycle.append(cycle)\n"
                 "print(cycle[0]['a'])\n",
                 "[1]\n");
  g_assert_no_errno (setrlimit (RLIMIT_NOFILE, &before));
}

static void
test_from_gpu (void)
{
  if (wg_test_simulate_gpus ("A100"))
    assert_prints ("gpu.pt",
                   "torch.save(torch.arange(3, device='cuda')[1:], path)\n"
                   "print(torch.load(path, map_location='cpu'))\n",
                   "tensor([1, 2])\n");
}

static void
test_arrays (void)
{
  assert_prints ("arrays",
                 "x = np.arange(600000).reshape(3, -1)\n"
                 "np.savez(path, x.T, 3, é=[1.5], none=np.zeros((0, 2)))\n"
                 "z = np.load(path + '.npz')\n"
                 "print(z.files, np.array_equal(z['arr_0'], x.T), z['arr_1'], z['none'].shape)\n",
                 "['é', 'none', 'arr_0', 'arr_1'] True 3 (0, 2)\n");
}

static void
test_saved_dict (void)
{
  g_autofree char *printed = run (wg_test_source_path ("data/script/dict.npy"),
                                  "z = np.load(path)\nprint(z.files, z['w'], z['lr'])");

  wg_assert_same_text (printed, "['w', 'lr'] [1. 1. 1.] 0.1\n");
}

static void
test_replacing_the_source (void)
{
  assert_prints ("replaced.npz",
                 "np.savez(path, a=[1, 2])\n"
                 "archive = np.load(path)\n"
                 "np.savez(path, a=[3])\n"
                 "print(archive['a'], np.load(path)['a'])\n"
                 "torch.save(torch.ones(2), path)\n"
                 "x = torch.load(path)\n"
                 "torch.save(x * 2, path)\n"
                 "print(x, torch.load(path))\n",
                 "[1 2] [3]\ntensor([1., 1.]) tensor([2., 2.])\n");
}

static void
test_refusals (void)
{
  static const struct
  {
    const char *script;
    const char *error_class;
    const char *words;
  } refusals[] = {
    { "torch.save([torch.ones(1), np.ones(1)], path)", "NotSupported", "numpy.ndarray" },
    { "torch.save({'f': lambda: 1}, path)", "NotSupported", "function" },
    { "x = torch.ones(2); torch.save([x, x.view(torch.int32)], path)", "RuntimeError",
      "float32 and as int32" },
    { "a = []\nfor i in range(10 ** 6): a = [a]\ntorch.save(a, path)", "RecursionError", "depth" },
    { "torch.save(1, path + '/below')", "OSError", "Cannot write" },
    { "np.savez(path, 1, arr_0=2)", "ValueError", "arr_0" },
    { "np.savez(path, a=[1], b=None)", "NotSupported", "NoneType" },
    { "np.savez(1)", "TypeError", "file name" },
  };
  const char *path = wg_test_write ("kept.npz", "old", -1);

  for (size_t i = 0; i < G_N_ELEMENTS (refusals); i++)
    {
      g_autofree char *printed = run (path, refusals[i].script);
      g_autofree char *error_class = g_strndup (printed, strcspn (printed, ":"));
      g_autofree char *contents = NULL;

      g_assert_cmpstr (error_class, ==, refusals[i].error_class);
      wg_assert_contains (printed, refusals[i].words);
      g_assert_true (g_file_get_contents (path, &contents, NULL, NULL));
      g_assert_cmpstr (contents, ==, "old");
    }
}

static void
test_full_disk (void)
{
  const char *path = wg_test_write ("full.pt", "old", -1);
  g_autofree char *contents = NULL;
  struct rlimit before;

  signal (SIGXFSZ, SIG_IGN);
  getrlimit (RLIMIT_FSIZE, &before);
  setrlimit (RLIMIT_FSIZE, &(struct rlimit){ .rlim_cur = 100000, .rlim_max = before.rlim_max });
  g_autofree char *printed = run (path, "torch.save(torch.ones(100000), path)");
  setrlimit (RLIMIT_FSIZE, &before);

  wg_assert_contains (printed, "OSError: Cannot write");
  g_assert_true (g_file_get_contents (path, &contents, NULL, NULL));
  g_assert_cmpstr (contents, ==, "old");
}

/* PyTorch maps the file with mmap=True, and its kernels expect aligned elements. */
static void
test_alignment (void)
{
  const char *path = wg_test_scratch_path ("aligned.pt");
  g_autofree char *printed =
      run (path, "torch.save([torch.full([9], ord(c), dtype=torch.uint8) for c in 'xyz'], path)");
  g_autofree char *contents = NULL;
  gsize length;

  g_assert_cmpstr (printed, ==, "");
  g_assert_true (g_file_get_contents (path, &contents, &length, NULL));
  for (const char *letter = "xyz"; *letter; letter++)
    {
      g_autofree char *elements = g_strnfill (9, *letter);
      const char *found = memmem (contents, length, elements, 9);

      g_assert_nonnull (found);
      g_assert_cmpint ((found - contents) % 64, ==, 0);
    }
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/saving/from-gpu", test_from_gpu);
  g_test_add_func ("/saving/values", test_values);
  g_test_add_func ("/saving/views", test_views);
  g_test_add_func ("/saving/sparse", test_sparse);
  g_test_add_func ("/saving/shared-objects", test_shared_objects);
  g_test_add_func ("/saving/altered-text", test_altered_text);
  g_test_add_func ("/saving/archives-in-cycles", test_archives_in_cycles);
  g_test_add_func ("/saving/saved-dict", test_saved_dict);
  g_test_add_func ("/saving/arrays", test_arrays);
  g_test_add_func ("/saving/replacing-the-source", test_replacing_the_source);
  g_test_add_func ("/saving/refusals", test_refusals);
  g_test_add_func ("/saving/full-disk", test_full_disk);
  g_test_add_func ("/saving/alignment", test_alignment);
  return g_test_run ();
}
