/* The console's requests, against a real server. */
#include "support/wg-test-loop.h"
#include "support/wg-test.h"

static WgRoute *here;

typedef struct
{
  WgTestAnswer answer;
  GString *printed;
} Run;

static void
run_clear (Run *self)
{
  wg_test_answer_clear (&self->answer);
  g_string_free (self->printed, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Run, run_clear)

static void
keep_reply (const WgMessage *reply, const GError *error, void *user_data)
{
  Run *self = user_data;

  if (reply && reply->kind == WG_MESSAGE_PROGRESS)
    g_string_append (self->printed, wg_json_get_text (reply->body, "text", ""));
  else
    wg_test_keep_answer (reply, error, &self->answer);
}

static void
start (Run *self, WgConnection *connection, const char *device, const char *source,
       GCancellable *cancellable)
{
  *self = (Run){ .printed = g_string_new (NULL) };
  wg_connection_request (
      connection, "console-run",
      json_pack ("{s:s, s:s, s:b}", "source", source, "device", device, "use_by_default", TRUE),
      cancellable, keep_reply, self);
}

static Run
run (WgConnection *connection, const char *device, const char *source)
{
  Run self;

  start (&self, connection, device, source, NULL);
  wg_test_wait (self.answer.done);
  g_assert_no_error (self.answer.error);
  return self;
}

static json_t *
get (const Run *self, const char *member)
{
  return json_object_get (self->answer.result->body, member);
}

static int64_t
get_fact (const Run *self, int variable, const char *fact)
{
  return wg_json_get_int (json_array_get (get (self, "variables"), variable), fact, -1);
}

static void
test_variables (void)
{
  g_autoptr (WgConnection) connection = wg_connection_new (here);
  g_auto (Run) first = run (connection, "cpu", "a = torch.ones(2, 2); b = a[0]; c = a.clone()");
  g_auto (Run) second = run (connection, "cpu", "b += 1\nprint(b)\nb @ c @ c @ torch.ones(3)");
  g_auto (WgTestAnswer) copy =
      wg_test_ask (connection, "console-receive",
                   json_pack ("{s:{s:s}, s:s}", "source", "key", "variable:a", "variable", "a"));
  g_auto (Run) third = run (connection, "cpu", "del a; a_2.sum()");

  g_assert_no_error (copy.error);
  g_auto (WgTestAnswer) gone = wg_test_ask (connection, "console-receive",
                                            json_pack ("{s:{s:s}}", "source", "key", "variable:a"));

  g_assert_cmpint (get_fact (&first, 0, "storage"), ==, get_fact (&first, 1, "storage"));
  g_assert_cmpint (get_fact (&first, 0, "storage"), !=, get_fact (&first, 2, "storage"));
  g_assert_cmpint (get_fact (&first, 0, "version"), !=, get_fact (&second, 0, "version"));
  g_assert_cmpint (get_fact (&first, 2, "version"), ==, get_fact (&second, 2, "version"));
  g_assert_cmpstr (second.printed->str, ==, "tensor([2., 2.])\n");
  g_assert_cmpint (wg_json_get_int (get (&second, "error"), "line", 0), ==, 3);
  g_assert_cmpstr (third.printed->str, ==, "tensor(6.)\n");
  g_assert_error (gone.error, WG_ERROR, WG_ERROR_NOT_FOUND);
}

static void
test_stop (void)
{
  g_autoptr (WgConnection) connection = wg_connection_new (here);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_auto (Run) endless = { 0 };

  start (&endless, connection, "cpu", "x = torch.ones(1)\nwhile True: print('again')", cancellable);
  wg_test_wait (endless.printed->len > 0);

  g_auto (WgTestAnswer) beside = wg_test_ask (connection, "memory", NULL);
  g_assert_no_error (beside.error);
  g_assert_false (endless.answer.done);
  wg_connection_interrupt (connection, cancellable);
  wg_test_wait (endless.answer.done);
  g_assert_true (wg_json_get_bool (get (&endless, "error"), "stopped", FALSE));
  g_assert_cmpuint (json_array_size (get (&endless, "variables")), ==, 1);
}

static void
test_gpu_memory_is_freed (void)
{
  if (!wg_test_simulate_gpus ("A100,T4"))
    return;

  g_autoptr (WgConnection) connection = wg_connection_new (here);
  g_auto (Run) made =
      run (connection, "cuda:1", "x = torch.ones(999); x.device, torch.cuda.current_device()");
  g_auto (Run) freed = run (connection, "cuda:1", "del x; torch.cuda.memory_allocated()");

  g_assert_cmpstr (made.printed->str, ==, "(device(type='cuda', index=1), 1)\n");
  g_assert_cmpstr (freed.printed->str, ==, "0\n");
}

static void
test_sticky_error (void)
{
  if (!wg_test_simulate_gpus ("A100"))
    return;
  g_setenv ("WG_SIM_FAIL", "cudaLaunchKernel:2:700", TRUE);

  g_autoptr (WgConnection) connection = wg_connection_new (here);
  g_auto (Run) failed =
      run (connection, "cuda:0",
           "kept = torch.ones(1, device='cpu'); x = torch.ones(4); held = {1: [x]}; x + x");
  g_auto (Run) after = run (connection, "cuda:0", "kept + torch.ones(1)");
  g_autofree char *lost = wg_json_to_line (get (&failed, "lost"));

  g_unsetenv ("WG_SIM_FAIL");
  g_assert_cmpuint (json_array_size (get (&failed, "lost")), ==, 2);
  wg_assert_contains (lost, "held");
  g_assert_cmpstr (after.printed->str, ==, "tensor([2.])\n");
  g_assert_null (get (&after, "error"));
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  here = wg_route_new (NULL, NULL, NULL);
  g_test_add_func ("/console/variables", test_variables);
  g_test_add_func ("/console/stop", test_stop);
  g_test_add_func ("/console/gpu-memory-is-freed", test_gpu_memory_is_freed);
  g_test_add_func ("/console/sticky-error", test_sticky_error);
  return g_test_run ();
}
