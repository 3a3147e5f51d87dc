/* usage: bench-pan FILE [SECONDS]
 *
 * Pans and zooms over FILE's tensor in the real window while the server scans it again and again,
 * and prints, as a last line of JSON, how long the UI thread stayed away from its main loop at a
 * stretch, and how much of that it computed or waited for a core. With a file of several tensors it
 * scrolls and searches their table instead. */
#include <math.h>
#include <stdio.h>

#include "app/support/wg-app-test.h"
#include "app/tensors/browser/wg-health-table.h"
#include "app/tensors/browser/wg-row-view.h"
#include "app/tensors/viewer/wg-canvas.h"
#include "base/wg-system.h"
#include "protocol/wg-file-messages.h"

#define DEFAULT_SECONDS 10
#define SECONDS_PER_DIVE 2.5
#define SECONDS_PER_KEY 0.4
#define RADIANS_PER_SECOND 3
#define PIXELS_PER_FRAME 12
#define MAX_PIXELS_PER_ELEMENT 64

/* A stretch is the time between two polls of the main loop. */
static struct
{
  /* For each stretch, in milliseconds: its length, the CPU time, and the time without a core. */
  GArray *wall;
  GArray *cpu;
  GArray *queued;

  /* The three clocks at the start of the present stretch, in seconds. */
  double wall_since;
  double cpu_since;
  double queued_since;

  double started;
  int frames;
  int scans;
} run;

static double
thread_seconds (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return (double) now.tv_sec + (double) now.tv_nsec / 1e9;
}

/* How long the thread has been ready to run with no core to run on. */
static double
queued_seconds (void)
{
  g_autofree char *text = NULL;

  if (!g_file_get_contents ("/proc/thread-self/schedstat", &text, NULL, NULL))
    return 0;

  /* The file's second number is that time, in nanoseconds. */
  const char *second = strchr (text, ' ');

  return second != NULL ? g_ascii_strtod (second, NULL) / 1e9 : 0;
}

static int
timed_poll (GPollFD *descriptors, guint count, int timeout)
{
  double wall = 1e3 * (wg_system_seconds () - run.wall_since);
  double cpu = 1e3 * (thread_seconds () - run.cpu_since);
  double queued = 1e3 * (queued_seconds () - run.queued_since);
  int result;

  if (run.wall_since > 0)
    {
      g_array_append_val (run.wall, wall);
      g_array_append_val (run.cpu, cpu);
      g_array_append_val (run.queued, queued);
    }
  result = g_poll (descriptors, count, timeout);
  run.queued_since = queued_seconds ();
  run.wall_since = wg_system_seconds ();
  run.cpu_since = thread_seconds ();
  return result;
}

static void
scan_again (WgNothing *reply, const GError *error, void *user_data)
{
  const WgTensorRef *tensor = user_data;
  WgFileRequest request = { .file = tensor->id.file };

  if (error != NULL)
    return;
  run.scans++;
  wg_connection_request (wg_tensor_ref_get_connection (tensor), wg_file_scan_request, &request,
                         NULL, NULL, scan_again, user_data);
}

/* Dives from the whole tensor down to its numbers and back, circling all the while. */
static gboolean
move (GtkWidget *canvas, GdkFrameClock *clock, void *user_data)
{
  WgViewState *view_state = wg_canvas_get_view_state (WG_CANVAS (canvas));
  WgProjection projection = wg_canvas_get_projection (WG_CANVAS (canvas));
  double time = wg_system_seconds () - run.started;
  double depth = (1 - cos (2 * G_PI * time / SECONDS_PER_DIVE)) / 2;
  double heading = RADIANS_PER_SECOND * time;
  WgViewport viewport = wg_projection_pan (&projection, PIXELS_PER_FRAME * cos (heading),
                                           PIXELS_PER_FRAME * sin (heading));

  viewport.zoom = pow (MAX_PIXELS_PER_ELEMENT / projection.fit_scale, depth);
  wg_view_state_set_viewport (view_state, viewport);
  run.frames++;
  return G_SOURCE_CONTINUE;
}

/* Scrolls for a while, and then types a search and deletes it again. */
static gboolean
browse (GtkWidget *table, GdkFrameClock *clock, void *search)
{
  static const char *const typed[] = { "", "", "", "", "1", "12", "123", "12", "1", "" };
  GtkAdjustment *scroll =
      gtk_scrollable_get_vadjustment (wg_app_test_find_type (table, WG_TYPE_ROW_VIEW));
  size_t step =
      (size_t) ((wg_system_seconds () - run.started) / SECONDS_PER_KEY) % G_N_ELEMENTS (typed);
  const char *text = typed[step];

  if (!g_str_equal (text, gtk_editable_get_text (search)))
    gtk_editable_set_text (search, text);
  if (step > 0 && step < 3)
    gtk_adjustment_set_value (scroll, gtk_adjustment_get_value (scroll) + 40);
  run.frames++;
  return G_SOURCE_CONTINUE;
}

static int
compare_doubles (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static double
quantile (GArray *values, double share)
{
  g_array_sort (values, compare_doubles);
  return round (100 * g_array_index (values, double, (guint) (share * (values->len - 1)))) / 100;
}

static void
start_moving (WgWindow *window)
{
  WgCanvas *canvas;

  wg_test_wait (wg_app_test_find_type (window, WG_TYPE_CANVAS) != NULL
                || wg_app_test_find_text (window, "NaN or infinity") != NULL);
  canvas = wg_app_test_find_type (window, WG_TYPE_CANVAS);
  if (canvas == NULL)
    {
      wg_test_wait (wg_app_test_find_text (window, "Scanning") == NULL);
      wg_app_test_settle (1000);
      gtk_widget_add_tick_callback (wg_app_test_find_type (window, WG_TYPE_HEALTH_TABLE), browse,
                                    wg_app_test_find_type (window, GTK_TYPE_SEARCH_ENTRY), NULL);
      return;
    }
  wg_test_wait (wg_canvas_is_settled (canvas));
  wg_app_test_settle (300);
  scan_again (NULL, NULL, wg_grid_cache_get_tensor (wg_canvas_get_cache (canvas)));
  gtk_widget_add_tick_callback (GTK_WIDGET (canvas), move, NULL, NULL);
}

int
main (int argc, char **argv)
{
  g_autofree char *path = argc > 1 ? g_canonicalize_filename (argv[1], NULL) : NULL;
  g_autofree char *line = NULL;
  double seconds = argc > 2 ? g_ascii_strtod (argv[2], NULL) : DEFAULT_SECONDS;
  g_autoptr (json_t) result = NULL;
  WgWindow *window;

  if (path == NULL || !(seconds > 0))
    {
      g_printerr ("usage: bench-pan FILE [SECONDS]\n");
      return 2;
    }
  wg_app_test_init (&argc, &argv);
  window = wg_app_test_open_window ();
  gtk_widget_activate_action (GTK_WIDGET (window), "win.open-path", "^ay", path);
  start_moving (window);

  run.wall = g_array_new (FALSE, FALSE, sizeof (double));
  run.cpu = g_array_new (FALSE, FALSE, sizeof (double));
  run.queued = g_array_new (FALSE, FALSE, sizeof (double));
  run.started = wg_system_seconds ();
  g_main_context_set_poll_func (NULL, timed_poll);
  while (wg_system_seconds () - run.started < seconds)
    g_main_context_iteration (NULL, TRUE);
  g_main_context_set_poll_func (NULL, NULL);

  result =
      json_pack ("{sf sf sf sf sf sf si}", "longest_busy_ms", quantile (run.wall, 1), "p99_busy_ms",
                 quantile (run.wall, 0.99), "longest_cpu_ms", quantile (run.cpu, 1), "p99_cpu_ms",
                 quantile (run.cpu, 0.99), "longest_queued_ms", quantile (run.queued, 1),
                 "frames_per_second", round (run.frames / seconds), "scans", run.scans);
  line = wg_json_to_line (result);
  puts (line);
  wg_app_test_close_window (window);
  return 0;
}
