/* The console's requests, against a real server. */
#include "protocol/wg-console-messages.h"
#include "protocol/wg-memory-messages.h"
#include "support/wg-test-loop.h"
#include "support/wg-test.h"

static WgRoute *here;

static WgConsoleRunRequest
make_request (const char *device, const char *script)
{
  return (WgConsoleRunRequest){
    .device = { .id = device, .use_by_default = TRUE },
    .script = script,
  };
}

static WgTestAnswer
run (WgConnection *connection, const char *device, const char *script)
{
  WgConsoleRunRequest request = make_request (device, script);
  WgTestAnswer answer = wg_test_ask (connection, &wg_console_run_request, &request);

  g_assert_no_error (answer.error);
  return answer;
}

static const WgConsoleRunReply *
get_reply (const WgTestAnswer *answer)
{
  return answer->reply;
}

static const WgConsoleVariable *
get_variable (const WgTestAnswer *answer, size_t position)
{
  g_assert_cmpuint (position, <, get_reply (answer)->state.variables.count);
  return &get_reply (answer)->state.variables.items[position];
}

static int64_t
get_version (const WgTestAnswer *answer, size_t position)
{
  return get_variable (answer, position)->tensor.id.version;
}

static void
assert_printed (const WgTestAnswer *answer, const char *expected)
{
  g_autoptr (GString) printed = g_string_new (NULL);

  for (guint i = 0; i < answer->parts->len; i++)
    {
      const WgConsoleRunPart *part = g_ptr_array_index (answer->parts, i);

      g_string_append (printed, part->text);
    }
  g_assert_cmpstr (printed->str, ==, expected);
}

static void
test_variables (void)
{
  g_autoptr (WgConnection) connection = wg_connection_new (here);
  g_auto (WgTestAnswer) first =
      run (connection, "cpu", "a = torch.ones(2, 2); b = a[0]; c = a.clone()");
  g_auto (WgTestAnswer) second =
      run (connection, "cpu", "b += 1\nprint(b)\nb @ c @ c @ torch.ones(3)");

  g_assert_cmpint (get_variable (&first, 0)->device_kind, ==, WG_DEVICE_KIND_CPU);
  g_assert_cmpint (get_variable (&first, 0)->storage, ==, get_variable (&first, 1)->storage);
  g_assert_cmpint (get_variable (&first, 0)->storage, !=, get_variable (&first, 2)->storage);
  g_assert_cmpint (get_version (&first, 0), !=, get_version (&second, 0));
  g_assert_cmpint (get_version (&first, 2), ==, get_version (&second, 2));
  assert_printed (&second, "tensor([2., 2.])\n");
  g_assert_cmpint (get_reply (&second)->failure->line, ==, 3);
}

static void
test_receive (void)
{
  g_autoptr (WgConnection) connection = wg_connection_new (here);
  g_auto (WgTestAnswer) made = run (connection, "cpu", "a = torch.ones(2, 3)");
  WgConsoleReceiveRequest request = {
    .device = { .id = "cpu" },
    .tensor = get_variable (&made, 0)->tensor.id,
    .name = "a",
  };
  g_auto (WgTestAnswer) copied = wg_test_ask (connection, &wg_console_receive_request, &request);
  g_auto (WgTestAnswer) summed = run (connection, "cpu", "del a; a_2.sum()");
  g_auto (WgTestAnswer) gone = wg_test_ask (connection, &wg_console_receive_request, &request);

  g_assert_no_error (copied.error);
  assert_printed (&summed, "tensor(6.)\n");
  g_assert_error (gone.error, WG_ERROR, WG_ERROR_NOT_FOUND);
}

static void
test_stop (void)
{
  g_autoptr (WgConnection) connection = wg_connection_new (here);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  WgConsoleRunRequest request =
      make_request ("cpu", "x = torch.ones(1)\nwhile True: print('again')");
  g_auto (WgTestAnswer) endless = { 0 };

  wg_test_send (&endless, connection, &wg_console_run_request, &request, cancellable);
  wg_test_wait (endless.parts->len > 0);

  g_auto (WgTestAnswer) beside = wg_test_ask (connection, &wg_memory_request, NULL);

  g_assert_no_error (beside.error);
  g_assert_false (endless.done);
  wg_connection_interrupt (connection, cancellable);
  wg_test_wait (endless.done);
  g_assert_true (get_reply (&endless)->failure->stopped);
  g_assert_cmpuint (get_reply (&endless)->state.variables.count, ==, 1);
}

static void
test_gpu_memory_is_freed (void)
{
  if (!wg_test_simulate_gpus ("A100,T4"))
    return;

  g_autoptr (WgConnection) connection = wg_connection_new (here);
  g_auto (WgTestAnswer) made =
      run (connection, "cuda:1", "x = torch.ones(999); x.device, torch.cuda.current_device()");
  g_auto (WgTestAnswer) freed = run (connection, "cuda:1", "del x; torch.cuda.memory_allocated()");

  assert_printed (&made, "(device(type='cuda', index=1), 1)\n");
  g_assert_cmpint (get_variable (&made, 0)->device_kind, ==, WG_DEVICE_KIND_GPU);
  assert_printed (&freed, "0\n");
}

static void
test_sticky_error (void)
{
  if (!wg_test_simulate_gpus ("A100"))
    return;
  g_setenv ("WG_SIM_FAIL", "cudaLaunchKernel:2:700", TRUE);

  g_autoptr (WgConnection) connection = wg_connection_new (here);
  g_auto (WgTestAnswer) failed =
      run (connection, "cuda:0",
           "kept = torch.ones(1, device='cpu'); x = torch.ones(4); held = {1: [x]}; x + x");
  g_auto (WgTestAnswer) after = run (connection, "cuda:0", "kept + torch.ones(1)");
  WgTexts lost = get_reply (&failed)->lost_variables;

  g_unsetenv ("WG_SIM_FAIL");
  g_assert_true (get_reply (&failed)->device_lost);
  g_assert_cmpuint (lost.count, ==, 2);
  g_assert_true (g_str_equal (lost.items[0], "held") || g_str_equal (lost.items[1], "held"));
  assert_printed (&after, "tensor([2.])\n");
  g_assert_null (get_reply (&after)->failure);
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  here = wg_route_new (NULL, NULL, NULL);
  g_test_add_func ("/console/variables", test_variables);
  g_test_add_func ("/console/receive", test_receive);
  g_test_add_func ("/console/stop", test_stop);
  g_test_add_func ("/console/gpu-memory-is-freed", test_gpu_memory_is_freed);
  g_test_add_func ("/console/sticky-error", test_sticky_error);
  return g_test_run ();
}
