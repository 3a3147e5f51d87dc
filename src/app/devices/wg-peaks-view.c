/* Peak rates. Measuring runs one `bench` child per peak, each verified as any benchmark is. */
#include "app/devices/wg-peaks-view.h"

#include <math.h>

#include "app/devices/wg-meters.h"
#include "app/wg-widgets.h"
#include "machine/wg-backend-info.h"
#include "machine/wg-property-table.h"
#include "results/wg-measurement.h"

#define SECONDS_PER_POINT "1"

/* The benchmark that measures each peak. A back end's row says which of its variants to run. */
static const struct
{
  WgPeak peak;
  const char *title;
  const char *workload;
  const char *dtype;
} steps[] = {
  { WG_PEAK_FP32, N_ ("FP32"), "matmul", "float32" },
  { WG_PEAK_FP64, N_ ("FP64"), "matmul", "float64" },
  { WG_PEAK_BANDWIDTH, N_ ("Bandwidth"), "copy", "float32" },
  { WG_PEAK_TENSOR_FP16, N_ ("FP16 tensor"), "matmul", "float16" },
  { WG_PEAK_TENSOR_BF16, N_ ("BF16 tensor"), "matmul", "bfloat16" },
  { WG_PEAK_TENSOR_TF32, N_ ("TF32 tensor"), "matmul", "float32" },
  { WG_PEAK_TENSOR_FP64, N_ ("FP64 tensor"), "matmul", "float64" },
};

#define N_STEPS ((int) G_N_ELEMENTS (steps))

/* The first steps have a tile on every device. */
#define N_COMMON_STEPS 3

#define NO_STEP (-1)

/* The sides of the square matrices that are measured. */
#define BANDWIDTH_SIDE 8192
#define GPU_SIDE 4096
#define SMALL_DEVICE_SIDE 1024
#define MIN_SIDE 64

typedef struct
{
  GtkLabel *value; /* NULL if the device has no such tile */
  GtkLabel *caption;
  GtkWidget *meter;
  WgMeasuredRate *measured; /* the machine's */
  char *failure;
} Tile;

struct _WgPeaksView
{
  GtkBox parent_instance;
  WgMachine *machine;
  WgHost *host; /* NULL where nothing can be measured */
  WgDeviceInfo *device;
  GtkFlowBox *tile_box;
  GtkButton *button;
  GtkLabel *hint;
  GtkWidget *spinner;
  Tile tiles[N_STEPS];
  WgChild *child;
  int step; /* the one that is running, or NO_STEP */
};

G_DEFINE_FINAL_TYPE (WgPeaksView, wg_peaks_view, GTK_TYPE_BOX)

/* No property gives a CPU's peak, so the benchmark measures that too. */
static double
get_peak (WgPeaksView *self, int step)
{
  return wg_device_info_is_cpu (self->device) ? self->tiles[step].measured->peak
                                              : self->device->peaks[steps[step].peak];
}

static char *
describe_outcome (WgPeaksView *self, int step)
{
  const Tile *tile = &self->tiles[step];
  g_autofree char *rate = wg_peak_format (steps[step].peak, tile->measured->rate);

  if (step == self->step)
    return g_strdup (_ ("Measuring…"));
  if (rate == NULL && tile->failure != NULL)
    return g_strdup (tile->failure);
  if (rate == NULL)
    return g_strdup (self->host != NULL ? _ ("Not measured yet") : "");
  if (isnan (get_peak (self, step)))
    return g_strdup (tile->measured->disturbed ? _ ("Measured while throttled or shared")
                                               : _ ("Measured; the peak is unknown"));
  return g_strdup_printf (tile->measured->disturbed ? _ ("%.0f%% reached: %s, throttled or shared")
                                                    : _ ("%.0f%% reached: %s"),
                          100 * tile->measured->rate / get_peak (self, step), rate);
}

/* The unit is set small, so that every tile fits on one line. */
static void
show_rate (GtkLabel *label, const char *text)
{
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  PangoAttribute *small = pango_attr_scale_new (0.65);

  small->start_index = strcspn (text, " ");
  pango_attr_list_insert (attributes, small);
  gtk_label_set_text (label, text);
  gtk_label_set_attributes (label, attributes);
}

static void
update_tile (WgPeaksView *self, int step)
{
  const Tile *tile = &self->tiles[step];
  double peak = get_peak (self, step);
  double rate = tile->measured->rate;
  g_autofree char *value = wg_peak_format (steps[step].peak, isnan (peak) ? rate : peak);
  const char *no_value = wg_device_info_is_cpu (self->device) ? "—" : _ ("Unknown");
  g_autofree char *outcome = describe_outcome (self, step);
  WgMeterPart reached = { .share = rate / peak, .color = WG_METER_ACCENT };

  show_rate (tile->value, value ?: no_value);
  wg_widgets_set_text (tile->caption, outcome);
  gtk_widget_set_visible (GTK_WIDGET (tile->caption), *outcome != '\0');
  gtk_widget_set_visible (tile->meter, *outcome != '\0');
  gtk_widget_set_tooltip_text (GTK_WIDGET (tile->caption), tile->failure);
  wg_meter_set (tile->meter, &reached, 1, outcome);
}

static void
update (WgPeaksView *self)
{
  gboolean is_measuring = self->step != NO_STEP;

  for (int i = 0; i < N_STEPS; i++)
    if (self->tiles[i].value != NULL)
      update_tile (self, i);
  gtk_button_set_label (self->button, is_measuring ? _ ("_Stop") : _ ("_Measure"));
  gtk_widget_set_visible (self->spinner, is_measuring);
}

static void
set_failure (Tile *tile, const char *failure)
{
  g_free (tile->failure);
  tile->failure = g_strdup (failure);
}

static void
on_measurement (WgChild *child, const WgMeasurement *point, WgPeaksView *self)
{
  Tile *tile = &self->tiles[self->step];
  double peak;

  if (point->status != WG_STATUS_OK)
    {
      set_failure (tile, point->reason);
      return;
    }
  peak =
      1e9 * (steps[self->step].peak == WG_PEAK_BANDWIDTH ? point->peak_gbps : point->peak_gflops);
  if (wg_measurement_get_rate (point) > fmax (tile->measured->rate, 0))
    *tile->measured = (WgMeasuredRate){
      .rate = wg_measurement_get_rate (point),
      .peak = wg_device_info_is_cpu (self->device) && peak > 0 ? peak : NAN,
      .disturbed = wg_measurement_is_disturbed (point),
    };
}

/* The matrices should keep the device busy and exceed its caches. But three of them, in float64,
 * may take no more than an eighth of its memory. */
static int
choose_side (const WgDeviceInfo *device, WgPeak peak)
{
  int side = GPU_SIDE;

  if (peak == WG_PEAK_BANDWIDTH)
    side = BANDWIDTH_SIDE;
  else if (wg_device_info_is_cpu (device) || wg_device_info_get (device, "integrated", 0))
    side = SMALL_DEVICE_SIDE;

  while (side > MIN_SIDE && 3.0 * sizeof (double) * side * side > (double) device->memory_bytes / 8)
    side /= 2;
  return side;
}

static void
stop (WgPeaksView *self)
{
  if (self->child != NULL)
    wg_child_cancel (self->child);
  g_clear_object (&self->child);
  self->step = NO_STEP;
}

static void run_from (WgPeaksView *self, int step);

static void
on_finished (WgChild *child, const GError *error, WgPeaksView *self)
{
  if (error != NULL)
    set_failure (&self->tiles[self->step], error->message);
  run_from (self, self->step + 1);
}

static void
start_child (WgPeaksView *self, int step)
{
  g_autofree char *side = g_strdup_printf ("%d", choose_side (self->device, steps[step].peak));
  const WgBackendInfo *backend = wg_backend_info_find (self->device->backend);
  const char *variants = backend != NULL ? backend->peak_variants[steps[step].peak] : NULL;
  const char *const arguments[] = {
    "bench",
    steps[step].workload,
    "--json",
    "--device",
    self->device->id,
    "--dtype",
    steps[step].dtype,
    "--sizes",
    side,
    "--max-time",
    SECONDS_PER_POINT,
    variants != NULL ? "--variant" : NULL, /* without variants, the list ends here */
    variants,
    NULL,
  };

  self->step = step;
  self->tiles[step].measured->rate = NAN;
  set_failure (&self->tiles[step], NULL);
  self->child = wg_child_new_command (wg_host_get_route (self->host), arguments);
  g_signal_connect (self->child, "measurement", G_CALLBACK (on_measurement), self);
  g_signal_connect (self->child, "finished", G_CALLBACK (on_finished), self);
}

/* Starts the first step from @step on that has a tile. If there is none, measuring ends. */
static void
run_from (WgPeaksView *self, int step)
{
  stop (self);
  while (step < N_STEPS && self->tiles[step].value == NULL)
    step++;
  if (step < N_STEPS)
    start_child (self, step);
  update (self);
}

void
wg_peaks_view_toggle (WgPeaksView *self)
{
  if (self->host == NULL)
    return;
  if (self->step == NO_STEP)
    {
      run_from (self, 0);
      return;
    }
  stop (self);
  update (self);
}

static void
add_tile (WgPeaksView *self, int step)
{
  GtkBox *box = wg_widgets_new_box (GTK_ORIENTATION_VERTICAL, 2, "card device-tile");
  Tile *tile = &self->tiles[step];

  wg_widgets_add_line (box, _ (steps[step].title), "caption-heading dim-label");
  tile->value = wg_widgets_add_line (box, "", "title-3 numeric");
  tile->meter = wg_meter_new (4);
  g_object_set (tile->meter, "margin-top", 4, "margin-bottom", 4, NULL);
  gtk_box_append (box, tile->meter);
  tile->caption = wg_widgets_add_paragraph (box, "", "caption dim-label numeric");
  g_object_set (tile->caption, "max-width-chars", 10, "lines", 3, "ellipsize", PANGO_ELLIPSIZE_END,
                NULL);
  gtk_label_set_ellipsize (tile->value, PANGO_ELLIPSIZE_NONE);
  gtk_flow_box_append (self->tile_box, GTK_WIDGET (box));
  gtk_widget_set_focusable (gtk_widget_get_parent (GTK_WIDGET (box)), FALSE);
}

static gboolean
has_content (WgMachine *machine, WgDeviceInfo *device)
{
  if (!wg_device_info_is_cpu (device))
    return device->usable || device->cores > 0;
  for (int i = 0; i < WG_N_PEAKS; i++)
    if (!isnan (device->measured[i].rate))
      return TRUE;
  return wg_machine_get_host (machine) != NULL;
}

WgPeaksView *
wg_peaks_view_new (WgMachine *machine, WgDeviceInfo *device)
{
  WgPeaksView *self;
  guint n_tiles = 0;

  if (!has_content (machine, device))
    return NULL;
  self = g_object_new (WG_TYPE_PEAKS_VIEW, NULL);
  self->machine = g_object_ref (machine);
  self->host = device->usable ? wg_machine_get_host (machine) : NULL;
  self->device = wg_device_info_ref (device);
  for (int i = 0; i < N_STEPS; i++)
    {
      self->tiles[i].measured = &wg_machine_get_measured (machine, device)[steps[i].peak];
      if (i < N_COMMON_STEPS || !isnan (get_peak (self, i)))
        {
          add_tile (self, i);
          n_tiles++;
        }
    }
  gtk_flow_box_set_max_children_per_line (self->tile_box, n_tiles);
  gtk_widget_set_visible (GTK_WIDGET (self->button), self->host != NULL);
  if (wg_device_info_is_cpu (device))
    gtk_label_set_text (self->hint,
                        self->host ? _ ("How fast is this processor? Measuring takes a few seconds")
                                   : "");
  update (self);
  return self;
}

static void
wg_peaks_view_dispose (GObject *object)
{
  WgPeaksView *self = WG_PEAKS_VIEW (object);

  stop (self);
  g_clear_object (&self->machine);
  g_clear_pointer (&self->device, wg_device_info_unref);
  for (int i = 0; i < N_STEPS; i++)
    set_failure (&self->tiles[i], NULL);
  G_OBJECT_CLASS (wg_peaks_view_parent_class)->dispose (object);
}

static void
wg_peaks_view_class_init (WgPeaksViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = wg_peaks_view_dispose;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/warpglass/Warpglass/ui/wg-peaks-view.ui");
  gtk_widget_class_bind_template_child (widget_class, WgPeaksView, tile_box);
  gtk_widget_class_bind_template_child (widget_class, WgPeaksView, button);
  gtk_widget_class_bind_template_child (widget_class, WgPeaksView, hint);
  gtk_widget_class_bind_template_child (widget_class, WgPeaksView, spinner);
}

static void
wg_peaks_view_init (WgPeaksView *self)
{
  self->step = NO_STEP;
  gtk_widget_init_template (GTK_WIDGET (self));
}
