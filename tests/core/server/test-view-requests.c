/* The server's requests about files, views and comparisons. */
#include <math.h>
#include <unistd.h>

#include "protocol/wg-compare-messages.h"
#include "protocol/wg-file-messages.h"
#include "protocol/wg-view-messages.h"
#include "support/wg-test-loop.h"
#include "support/wg-test-matrix.h"
#include "support/wg-test.h"

#define ROWS 300
#define COLUMNS 400
#define NAN_POSITION (123 * COLUMNS + 45)

/* The numbers under which the files are opened. */
enum
{
  MATRIX = 1,
  OTHER = 2,
  NEVER_OPENED = 9,
};

typedef struct
{
  WgConnection *connection;
  WgTestMatrix matrix;
  WgTestAnswer answer; /* to the last request */
} Fixture;

static const WgArea whole_area = { .width = COLUMNS, .height = ROWS };

static WgTensorId
first_tensor_of (int file)
{
  return (WgTensorId){ .kind = WG_TENSOR_ID_ENTRY, .file = file, .entry = 0 };
}

static WgViewTarget
whole (void)
{
  WgViewTarget target = { .tensor = first_tensor_of (MATRIX) };

  wg_view_init (&target.view, (int64_t[]){ ROWS, COLUMNS }, 2);
  return target;
}

/* The matrix's [0:2, 1:4]. */
static WgViewTarget
corner (void)
{
  WgViewTarget target = whole ();

  target.view.start[1] = 1;
  target.view.count[0] = 2;
  target.view.count[1] = 3;
  return target;
}

static void
send_request (Fixture *fixture, const WgRequestType *type, const void *body)
{
  wg_test_answer_clear (&fixture->answer);
  fixture->answer = wg_test_ask (fixture->connection, type, body);
}

/* Gives the reply, which lasts until the next request. */
static const void *
ask (Fixture *fixture, const WgRequestType *type, const void *body)
{
  send_request (fixture, type, body);
  g_assert_no_error (fixture->answer.error);
  return fixture->answer.reply;
}

static void
assert_fails (Fixture *fixture, const WgRequestType *type, const void *body, WgErrorCode code)
{
  send_request (fixture, type, body);
  g_assert_error (fixture->answer.error, WG_ERROR, (int) code);
}

static const void *
get_first_part (Fixture *fixture)
{
  g_assert_cmpuint (fixture->answer.parts->len, >, 0);
  return g_ptr_array_index (fixture->answer.parts, 0);
}

static void
save_and_open (Fixture *fixture, const char *name, int number)
{
  WgFileOpenRequest request = {
    .file = number,
    .path = wg_test_matrix_save (&fixture->matrix, name),
  };

  ask (fixture, &wg_file_open_request, &request);
}

static void
set_up (Fixture *fixture, const void *data)
{
  g_autoptr (WgRoute) here = wg_route_new (NULL, NULL, NULL);

  *fixture = (Fixture){
    .connection = wg_connection_new (here),
    .matrix = wg_test_matrix_new ("300x400"),
  };
  fixture->matrix.values[NAN_POSITION] = NAN;
  save_and_open (fixture, "matrix.npy", MATRIX);
}

static void
tear_down (Fixture *fixture, const void *data)
{
  g_object_unref (fixture->connection);
  wg_test_matrix_clear (&fixture->matrix);
  wg_test_answer_clear (&fixture->answer);
}

static void
assert_pair (WgIntegers integers, int64_t first, int64_t second)
{
  g_assert_cmpuint (integers.count, ==, 2);
  g_assert_cmpint (integers.items[0], ==, first);
  g_assert_cmpint (integers.items[1], ==, second);
}

static void
test_listing_and_scan (Fixture *fixture, const void *data)
{
  WgFileRequest request = { .file = MATRIX };
  const WgFileOpenPart *listing = get_first_part (fixture);

  assert_pair (listing->entries.items[0].shape, ROWS, COLUMNS);
  ask (fixture, &wg_file_scan_request, &request);

  const WgFileScanPart *scan = get_first_part (fixture);

  g_assert_cmpint (scan->entries.items[0].stats.first_nonfinite, ==, NAN_POSITION);
  ask (fixture, &wg_file_close_request, &request);
  assert_fails (fixture, &wg_file_scan_request, &request, WG_ERROR_NOT_FOUND);
}

static void
test_grid (Fixture *fixture, const void *data)
{
  WgViewGridRequest request = { .target = whole (), .area = whole_area, .columns = 4, .rows = 3 };
  const WgViewGridReply *reply = ask (fixture, &wg_view_grid_request, &request);

  g_assert_cmpuint (wg_grid_get_flags (reply->grid), ==, WG_CELL_FINITE | WG_CELL_NAN);
  g_assert_cmpfloat (reply->grid->min, ==, -500);
}

static void
test_probe (Fixture *fixture, const void *data)
{
  WgTensorId matrix = first_tensor_of (MATRIX);
  WgViewProbeRequest request = {
    .target = whole (),
    .area = { .y = 100, .width = 100, .height = 100 },
    .read = { .items = &matrix, .count = 1 },
  };
  const WgViewProbeReply *reply = ask (fixture, &wg_view_probe_request, &request);

  assert_pair (reply->index, 123, 45);
  g_assert_cmpstr (reply->values.items[0].text, ==, "nan");

  request.area.x = 900;
  assert_fails (fixture, &wg_view_probe_request, &request, WG_ERROR_NOT_FOUND);
}

static int64_t
find (Fixture *fixture, WgFindGoal goal, int64_t from)
{
  WgViewFindRequest request = { .target = whole (), .goal = goal, .from = from };
  const WgViewFindReply *reply = ask (fixture, &wg_view_find_request, &request);

  return reply->position;
}

static void
test_find (Fixture *fixture, const void *data)
{
  g_assert_cmpint (find (fixture, WG_FIND_PREVIOUS_NONFINITE, 7), ==, NAN_POSITION);
  g_assert_cmpint (find (fixture, WG_FIND_MAX, -1), ==, 999);
}

static void
test_summary (Fixture *fixture, const void *data)
{
  WgViewSummaryRequest request = { .target = corner () };
  const WgViewSummaryReply *reply = ask (fixture, &wg_view_summary_request, &request);

  g_assert_cmpfloat (reply->stats.mean, ==, -298);
  g_assert_null (reply->histogram);

  request.wants_histogram = TRUE;
  reply = ask (fixture, &wg_view_summary_request, &request);
  g_assert_cmpfloat (reply->histogram->low, ==, -499);

  const WgStats *sent_ahead = get_first_part (fixture);

  g_assert_cmpfloat (sent_ahead->mean, ==, -298);
}

static void
test_text (Fixture *fixture, const void *data)
{
  WgViewTarget small = corner ();
  WgViewTarget large = whole ();
  const WgViewTextReply *reply = ask (fixture, &wg_view_text_request, &small);

  g_assert_cmpstr (reply->text, ==, "-499.0\t-498.0\t-497.0\n-99.0\t-98.0\t-97.0");
  assert_fails (fixture, &wg_view_text_request, &large, WG_ERROR_LIMIT);
}

static void
append_bytes (WgViewDownloadPart *part, double fraction, void *text)
{
  if (part != NULL)
    g_string_append_len (text, part->bytes.data, (gssize) part->bytes.size);
}

static void
test_download (Fixture *fixture, const void *data)
{
  WgViewDownloadRequest request = { .target = corner (), .as_csv = TRUE };
  g_autoptr (GString) text = g_string_new (NULL);

  wg_connection_request (fixture->connection, wg_view_download_request, &request, NULL,
                         append_bytes, NULL, text);
  wg_test_wait (wg_connection_count_pending (fixture->connection) == 0);
  g_assert_cmpstr (text->str, ==, "-499.0,-498.0,-497.0\n-99.0,-98.0,-97.0\n");
}

static void
test_rewritten (Fixture *fixture, const void *data)
{
  WgFileCheckRequest check = { .file = MATRIX, .path = wg_test_scratch_path ("matrix.npy") };
  WgViewGridRequest grid = {
    .target = corner (),
    .area = { .width = 3, .height = 2 },
    .columns = 3,
    .rows = 2,
  };
  const WgFileCheckReply *reply = ask (fixture, &wg_file_check_request, &check);

  g_assert_false (reply->changed);
  g_assert_cmpint (truncate (check.path, 1000), ==, 0);
  reply = ask (fixture, &wg_file_check_request, &check);
  g_assert_true (reply->changed);
  assert_fails (fixture, &wg_view_grid_request, &grid, WG_ERROR_CHANGED);
}

/* The other file differs from the matrix by 3 in element 5. */
static void
open_other (Fixture *fixture)
{
  fixture->matrix.values[5] += 3;
  save_and_open (fixture, "other.npy", OTHER);
}

static const WgComparedPair *
get_first_pair (Fixture *fixture)
{
  const WgComparePart *part = get_first_part (fixture);

  return &part->pairs.items[0];
}

static void
test_comparing (Fixture *fixture, const void *data)
{
  WgCompareFilesRequest files = {
    .file = OTHER,
    .reference = MATRIX,
    .tolerance = { .rtol = NAN, .atol = NAN, .equal_nan = TRUE },
  };
  WgCompareTensorsRequest tensors = {
    .tensor = first_tensor_of (OTHER),
    .reference = first_tensor_of (MATRIX),
    .tolerance = { .rtol = NAN, .atol = 4 },
  };

  open_other (fixture);
  ask (fixture, &wg_compare_files_request, &files);
  g_assert_cmpint (get_first_pair (fixture)->diff->mismatches, ==, 1);
  g_assert_true (wg_tensor_id_equal (&get_first_pair (fixture)->reference->id, &tensors.reference));
  ask (fixture, &wg_compare_tensors_request, &tensors);
  g_assert_cmpint (get_first_pair (fixture)->diff->worst_at, ==, NAN_POSITION);
}

static void
test_error_tensor (Fixture *fixture, const void *data)
{
  WgTensorId matrix = first_tensor_of (MATRIX);
  WgTensorId other = first_tensor_of (OTHER);
  WgTensorId difference = {
    .kind = WG_TENSOR_ID_ERROR,
    .error_view = WG_ERROR_VIEW_SIGNED,
    .tolerance = WG_TOLERANCE_DEFAULT,
    .of = &matrix,
    .against = &other,
  };
  WgViewProbeRequest request = {
    .target = whole (),
    .area = { .x = 5, .width = 1, .height = 1 },
    .read = { .items = &difference, .count = 1 },
  };

  open_other (fixture);

  const WgViewProbeReply *reply = ask (fixture, &wg_view_probe_request, &request);

  g_assert_cmpstr (reply->values.items[0].text, ==, "-3.0");
}

static void
test_bad_views (Fixture *fixture, const void *data)
{
  static const struct
  {
    WgView view;
    WgErrorCode code;
  } cases[] = {
    { { .ndim = 1, .count = { 1 }, .step = { 1 } }, WG_ERROR_CHANGED },
    { { .ndim = 2, .start = { ROWS - 1 }, .count = { 2, 1 }, .step = { 1, 1 } }, WG_ERROR_CHANGED },
    { { .ndim = 2, .count = { 2, 2 }, .step = { G_MAXINT64, -1 } }, WG_ERROR_CHANGED },
    { { .ndim = 2, .count = { -2, 2 }, .step = { 1, 1 } }, WG_ERROR_LIMIT },
    { { .ndim = 2, .count = { 2, 2 }, .step = { 0, 1 } }, WG_ERROR_FORMAT },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      WgViewGridRequest request = { .target = whole (), .area = { .width = 1, .height = 1 } };

      request.target.view = cases[i].view;
      wg_view_arrange (&request.target.view);
      assert_fails (fixture, &wg_view_grid_request, &request, cases[i].code);
    }
}

static void
test_describe (Fixture *fixture, const void *data)
{
  WgViewDescribeRequest request = { .tensor = first_tensor_of (MATRIX) };
  const WgViewDescribeReply *reply = ask (fixture, &wg_view_describe_request, &request);

  g_assert_cmpstr (reply->tensor.dtype, ==, "float32");
  request.tensor.entry = 1;
  assert_fails (fixture, &wg_view_describe_request, &request, WG_ERROR_NOT_FOUND);
}

/* Several lanes share the overviews and the table of files. */
static void
test_many_at_once (Fixture *fixture, const void *data)
{
  WgViewGridRequest grid = { .target = whole (), .area = whole_area, .columns = 40, .rows = 30 };
  WgViewSummaryRequest summary = { .target = whole () };
  WgFileRequest unknown_file = { .file = NEVER_OPENED };
  const struct
  {
    const WgRequestType *type;
    const void *body;
  } requests[] = {
    { &wg_view_grid_request, &grid },
    { &wg_view_summary_request, &summary },
    { &wg_view_grid_request, &grid },
    { &wg_file_close_request, &unknown_file },
  };
  WgTestAnswer answers[24];

  for (size_t i = 0; i < G_N_ELEMENTS (answers); i++)
    {
      size_t turn = i % G_N_ELEMENTS (requests);

      wg_test_send (&answers[i], fixture->connection, requests[turn].type, requests[turn].body,
                    NULL);
    }
  for (size_t i = 0; i < G_N_ELEMENTS (answers); i++)
    {
      wg_test_wait (answers[i].done);
      g_assert_no_error (answers[i].error);
      wg_test_answer_clear (&answers[i]);
    }
}

static void
add_test (const char *path, void (*test) (Fixture *, const void *))
{
  g_test_add (path, Fixture, NULL, set_up, test, tear_down);
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  add_test ("/view-requests/listing-and-scan", test_listing_and_scan);
  add_test ("/view-requests/grid", test_grid);
  add_test ("/view-requests/probe", test_probe);
  add_test ("/view-requests/find", test_find);
  add_test ("/view-requests/summary", test_summary);
  add_test ("/view-requests/text", test_text);
  add_test ("/view-requests/download", test_download);
  add_test ("/view-requests/rewritten", test_rewritten);
  add_test ("/view-requests/comparing", test_comparing);
  add_test ("/view-requests/error-tensor", test_error_tensor);
  add_test ("/view-requests/bad-views", test_bad_views);
  add_test ("/view-requests/describe", test_describe);
  add_test ("/view-requests/many-at-once", test_many_at_once);
  return g_test_run ();
}
