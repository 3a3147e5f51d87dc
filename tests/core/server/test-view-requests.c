/* The server's requests about files, views and comparisons. */
#include <math.h>
#include <unistd.h>

#include "client/wg-host.h"
#include "support/wg-test-loop.h"
#include "support/wg-test-matrix.h"
#include "support/wg-test.h"
#include "view/wg-grid.h"

#define WHOLE                                                                                      \
  "'source': {'file': 1, 'entry': 0}, 'view': {'start': [0, 0], 'count': [300, 400], 'step': [1, 1], 'axes': [0, 1, -1]}"
#define CORNER                                                                                     \
  "'source': {'file': 1, 'entry': 0}, 'view': {'start': [0, 1], 'count': [2, 3], 'step': [1, 1], 'axes': [0, 1, -1]}"

typedef struct
{
  WgConnection *connection;
  WgTestMatrix matrix;
  WgTestAnswer answer;
  json_t *progress; /* the bodies before the last answer */
  GByteArray *payloads;
} Fixture;

static json_t *
parse (const char *quoted)
{
  g_autofree char *text = g_strdelimit (g_strdup (quoted), "'", '"');
  json_t *json = json_loads (text, JSON_DECODE_ANY, NULL);

  g_assert_nonnull (json);
  return json;
}

static void
keep (const WgMessage *reply, const GError *error, void *user_data)
{
  Fixture *fixture = user_data;

  if (reply == NULL || reply->kind != WG_MESSAGE_PROGRESS)
    wg_test_keep_answer (reply, error, &fixture->answer);
  else if (reply->payload != NULL)
    g_byte_array_append (fixture->payloads, g_bytes_get_data (reply->payload, NULL),
                         g_bytes_get_size (reply->payload));
  else if (json_object_size (reply->body) > 1 || json_object_get (reply->body, "fraction") == NULL)
    json_array_append (fixture->progress, reply->body);
}

/* Gives the result's body, or NULL after an error. */
static json_t *
send_json (Fixture *fixture, const char *name, json_t *body)
{
  wg_test_answer_clear (&fixture->answer);
  fixture->answer = (WgTestAnswer){ FALSE };
  json_array_clear (fixture->progress);
  wg_connection_request (fixture->connection, name, body, NULL, keep, fixture);
  wg_test_wait (fixture->answer.done);
  return fixture->answer.result != NULL ? fixture->answer.result->body : NULL;
}

static json_t *
ask (Fixture *fixture, const char *name, const char *quoted)
{
  return send_json (fixture, name, parse (quoted));
}

static void
assert_member (const json_t *object, const char *key, const char *quoted)
{
  g_autoptr (json_t) expected = parse (quoted);

  if (!json_equal (json_object_get (object, key), expected))
    g_error ("%s is not %s in %s", key, quoted,
             object != NULL ? wg_json_to_line (object) : "a failure");
}

static void
save_and_open (Fixture *fixture, const char *name, int number)
{
  g_assert_nonnull (
      send_json (fixture, "file-open",
                 json_pack ("{si so}", "file", number, "path",
                            wg_json_path (wg_test_matrix_save (&fixture->matrix, name)))));
}

static void
set_up (Fixture *fixture, const void *data)
{
  g_autoptr (WgRoute) here = wg_route_new (NULL, NULL, NULL);

  *fixture = (Fixture){ wg_connection_new (here), wg_test_matrix_new ("300x400"),
                        .progress = json_array (), .payloads = g_byte_array_new () };
  fixture->matrix.values[123 * 400 + 45] = NAN;
  save_and_open (fixture, "matrix.npy", 1);
}

static void
tear_down (Fixture *fixture, const void *data)
{
  g_object_unref (fixture->connection);
  wg_test_matrix_clear (&fixture->matrix);
  wg_test_answer_clear (&fixture->answer);
  json_decref (fixture->progress);
  g_byte_array_unref (fixture->payloads);
}

static json_t *
first_sent (Fixture *fixture, const char *key)
{
  return json_array_get (json_object_get (json_array_get (fixture->progress, 0), key), 0);
}

static void
test_listing_and_scan (Fixture *fixture, const void *data)
{
  assert_member (first_sent (fixture, "tensors"), "shape", "[300, 400]");
  ask (fixture, "file-scan", "{'file': 1}");
  assert_member (first_sent (fixture, "stats"), "first_nonfinite", "[123, 45]");
  ask (fixture, "file-close", "{'file': 1}");
  ask (fixture, "file-scan", "{'file': 1}");
  g_assert_error (fixture->answer.error, WG_ERROR, WG_ERROR_NOT_FOUND);
}

static void
test_looking (Fixture *fixture, const void *data)
{
  json_t *body =
      ask (fixture, "view-grid", "{" WHOLE ", 'area': [0, 0, 400, 300], 'columns': 4, 'rows': 3}");
  g_autoptr (WgGrid) grid = wg_grid_decode (body, fixture->answer.result->payload, NULL);

  g_assert_cmpuint (wg_grid_get_flags (grid), ==, WG_CELL_FINITE | WG_CELL_NAN);
  g_assert_cmpfloat (grid->min, ==, -500);
  body = ask (fixture, "view-probe",
              "{" WHOLE ", 'area': [0, 100, 100, 100], 'read': [{'file': 1, 'entry': 0}]}");
  assert_member (body, "index", "[123, 45]");
  assert_member (json_array_get (json_object_get (body, "values"), 0), "text", "'nan'");
  assert_member (ask (fixture, "view-find", "{" WHOLE ", 'what': 'previous', 'from': 7}"),
                 "position", "49245");
  assert_member (ask (fixture, "view-find", "{" WHOLE ", 'what': 'max'}"), "position", "999");
  assert_member (json_object_get (ask (fixture, "view-summary", "{" CORNER "}"), "stats"), "mean",
                 "-298.0");
  assert_member (ask (fixture, "view-text", "{" CORNER "}"), "text",
                 "'-499.0\\t-498.0\\t-497.0\\n-99.0\\t-98.0\\t-97.0'");
  ask (fixture, "view-text", "{" WHOLE "}");
  g_assert_error (fixture->answer.error, WG_ERROR, WG_ERROR_LIMIT);
}

static void
test_slice_is_sent (Fixture *fixture, const void *data)
{
  static const char csv[] = "-499.0,-498.0,-497.0\n-99.0,-98.0,-97.0\n";

  g_assert_nonnull (ask (fixture, "view-save", "{" CORNER ", 'name': '.csv'}"));
  g_assert_cmpmem (fixture->payloads->data, fixture->payloads->len, csv, strlen (csv));
}

static void
test_rewritten (Fixture *fixture, const void *data)
{
  FILE *file = fopen (wg_test_scratch_path ("matrix.npy"), "r+");

  assert_member (ask (fixture, "file-check", "{'file': 1}"), "changed", "false");
  g_assert_cmpint (ftruncate (fileno (file), 1000), ==, 0);
  fclose (file);
  assert_member (ask (fixture, "file-check", "{'file': 1}"), "changed", "true");
  ask (fixture, "view-grid", "{" CORNER ", 'area': [0, 0, 3, 2], 'columns': 3, 'rows': 2}");
  g_assert_error (fixture->answer.error, WG_ERROR, WG_ERROR_CHANGED);
}

static void
test_comparing (Fixture *fixture, const void *data)
{
  json_t *body;

  fixture->matrix.values[5] += 3;
  save_and_open (fixture, "other.npy", 2);
  ask (fixture, "compare-files", "{'a': 2, 'b': 1, 'equal_nan': true}");
  assert_member (json_object_get (first_sent (fixture, "pairs"), "diff"), "mismatches", "1");
  assert_member (json_object_get (first_sent (fixture, "pairs"), "b"), "source",
                 "{'file': 1, 'entry': 0}");
  ask (fixture, "compare-sources",
       "{'a': {'file': 2, 'entry': 0}, 'b': {'file': 1, 'entry': 0}, 'atol': 4}");
  assert_member (json_object_get (first_sent (fixture, "pairs"), "diff"), "worst_index",
                 "[123, 45]");
  body = ask (
      fixture, "view-probe",
      "{" WHOLE
      ", 'area': [5, 0, 1, 1], 'read': [{'error': 'signed', 'of': {'file': 1, 'entry': 0}, 'against': {'file': 2, 'entry': 0}}]}");
  assert_member (json_array_get (json_object_get (body, "values"), 0), "text", "'-3.0'");
}

static void
test_malformed (Fixture *fixture, const void *data)
{
  static const char *const views[] = {
    "{'start': [0], 'count': [1], 'step': [1], 'axes': [-1, 0, -1]}",
    "{'start': [299, 0], 'count': [2, 1], 'step': [1, 1], 'axes': [0, 1, -1]}",
    "{'start': [0, 0], 'count': [2, 2], 'step': [0, 1], 'axes': [0, 1, -1]}",
    "{'start': [0, 0], 'count': [2, 2], 'step': [9223372036854775807, -1], 'axes': [0, 1, -1]}",
    "{'start': [0, 0], 'count': [-2, 2], 'step': [1, 1], 'axes': [0, 1, -1]}",
    "{'start': [0, 0], 'count': [2, 2], 'step': [1, 1], 'axes': [1, 1, 7]}",
    "null",
  };

  for (size_t i = 0; i < G_N_ELEMENTS (views); i++)
    {
      g_autofree char *body = g_strdup_printf (
          "{'source': {'file': 1, 'entry': 0}, 'area': [0, 0, 1, 1], 'view': %s}", views[i]);

      g_assert_null (ask (fixture, "view-grid", body));
      g_assert_cmpint (fixture->answer.error->code, !=, WG_ERROR_CONNECTION);
    }
  g_assert_null (ask (fixture, "view-probe", "{" WHOLE ", 'area': [900, 900, 5, 5]}"));
  g_assert_null (ask (fixture, "view-describe", "{'source': {'file': 1, 'entry': 1}}"));
  assert_member (ask (fixture, "view-describe", "{'source': {'file': 1, 'entry': 0}}"), "dtype",
                 "'float32'");
}

/* Several lanes share the overviews and the table of files. */
static void
test_many_at_once (Fixture *fixture, const void *data)
{
  WgTestAnswer answers[24] = { 0 };

  for (size_t i = 0; i < G_N_ELEMENTS (answers); i++)
    wg_connection_request (
        fixture->connection,
        (const char *[]){ "view-grid", "view-summary", "view-grid", "file-close" }[i % 4],
        parse ("{" WHOLE ", 'file': 9, 'area': [0, 0, 400, 300], 'columns': 40, 'rows': 30}"), NULL,
        wg_test_keep_answer, &answers[i]);
  for (size_t i = 0; i < G_N_ELEMENTS (answers); i++)
    {
      wg_test_wait (answers[i].done);
      g_assert_no_error (answers[i].error);
      wg_test_answer_clear (&answers[i]);
    }
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add ("/view-requests/listing-and-scan", Fixture, NULL, set_up, test_listing_and_scan,
              tear_down);
  g_test_add ("/view-requests/looking", Fixture, NULL, set_up, test_looking, tear_down);
  g_test_add ("/view-requests/slice-is-sent", Fixture, NULL, set_up, test_slice_is_sent, tear_down);
  g_test_add ("/view-requests/rewritten", Fixture, NULL, set_up, test_rewritten, tear_down);
  g_test_add ("/view-requests/comparing", Fixture, NULL, set_up, test_comparing, tear_down);
  g_test_add ("/view-requests/malformed", Fixture, NULL, set_up, test_malformed, tear_down);
  g_test_add ("/view-requests/many-at-once", Fixture, NULL, set_up, test_many_at_once, tear_down);
  return g_test_run ();
}
