/* The launch calculator. */
#include "app/devices/wg-launch-calculator.h"

#include "app/devices/wg-meters.h"
#include "app/wg-widgets.h"
#include "machine/wg-occupancy.h"

/* The chart has a column for each whole number of warps, up to 1,024 threads. */
#define WARP_SIZE 32
#define N_COLUMNS 32
#define CHART_HEIGHT 56

struct _WgLaunchCalculator
{
  GtkBox parent_instance;
  WgDeviceInfo *device;
  GtkSpinButton *threads;
  GtkSpinButton *registers;
  GtkSpinButton *shared;
  GtkLabel *verdict;
  GtkLabel *residents;
  GtkLabel *explanation;
  GtkLabel *advice;
  AdwBin *chart_bin;
};

G_DEFINE_FINAL_TYPE (WgLaunchCalculator, wg_launch_calculator, GTK_TYPE_BOX)

static void
update_chart (WgLaunchCalculator *self, WgKernelResources launch)
{
  int chosen = (launch.threads_per_block - 1) / WARP_SIZE;
  int best = 0;
  g_autofree char *advice = NULL;
  float heights[N_COLUMNS];

  for (int i = 0; i < N_COLUMNS; i++)
    {
      WgOccupancy occupancy;

      launch.threads_per_block = (i + 1) * WARP_SIZE;
      heights[i] = 0;
      if (wg_occupancy_compute (self->device, &launch, &occupancy, NULL))
        heights[i] = (float) occupancy.fraction;
      if (heights[i] > heights[best])
        best = i;
    }
  if (heights[best] > 0)
    advice = g_strdup_printf (_ ("By block size: best is %.0f%%, first at %d"),
                              100.0 * heights[best], (best + 1) * WARP_SIZE);
  else
    advice = g_strdup (_ ("No block size fits"));
  gtk_label_set_text (self->advice, advice);
  wg_column_meter_set (adw_bin_get_child (self->chart_bin), heights, N_COLUMNS, chosen, advice);
}

static void
show_occupancy (WgLaunchCalculator *self, const WgOccupancy *occupancy)
{
  g_autofree char *verdict = g_strdup_printf (_ ("%.0f%% occupancy"), 100 * occupancy->fraction);
  g_autofree char *explanation = wg_occupancy_explain (occupancy);
  g_autofree char *residents = g_strdup_printf (
      ngettext ("%d block and %d of %d warps per multiprocessor",
                "%d blocks and %d of %d warps per multiprocessor", occupancy->blocks),
      occupancy->blocks, occupancy->warps, occupancy->max_warps);

  gtk_widget_remove_css_class (GTK_WIDGET (self->verdict), "error");
  gtk_label_set_text (self->verdict, verdict);
  gtk_label_set_text (self->residents, residents);
  gtk_label_set_text (self->explanation, explanation);
}

static void
update (WgLaunchCalculator *self)
{
  const WgKernelResources launch = {
    .threads_per_block = gtk_spin_button_get_value_as_int (self->threads),
    .registers = gtk_spin_button_get_value_as_int (self->registers),
    .shared_bytes = gtk_spin_button_get_value_as_int (self->shared),
  };
  g_autoptr (GError) error = NULL;
  WgOccupancy occupancy;

  if (wg_occupancy_compute (self->device, &launch, &occupancy, &error))
    show_occupancy (self, &occupancy);
  else
    {
      gtk_widget_add_css_class (GTK_WIDGET (self->verdict), "error");
      gtk_label_set_text (self->verdict, _ ("Cannot launch"));
      gtk_label_set_text (self->residents, "");
      gtk_label_set_text (self->explanation, error->message);
      gtk_widget_set_visible (GTK_WIDGET (self), error->code != WG_ERROR_UNSUPPORTED);
    }
  update_chart (self, launch);
}

GtkWidget *
wg_launch_calculator_new (WgDeviceInfo *device)
{
  WgLaunchCalculator *self = g_object_new (WG_TYPE_LAUNCH_CALCULATOR, NULL);
  GtkSpinButton *fields[] = { self->threads, self->registers, self->shared };

  self->device = wg_device_info_ref (device);
  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    {
      /* Scrolling the page past a field must not change it. */
      wg_widgets_set_phase (fields[i], GTK_TYPE_EVENT_CONTROLLER_SCROLL, GTK_PHASE_NONE);
      g_signal_connect_object (fields[i], "value-changed", G_CALLBACK (update), self,
                               G_CONNECT_SWAPPED);
    }
  update (self);
  return GTK_WIDGET (self);
}

static void
wg_launch_calculator_finalize (GObject *object)
{
  g_clear_pointer (&WG_LAUNCH_CALCULATOR (object)->device, wg_device_info_unref);
  G_OBJECT_CLASS (wg_launch_calculator_parent_class)->finalize (object);
}

static void
wg_launch_calculator_class_init (WgLaunchCalculatorClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = wg_launch_calculator_finalize;
  gtk_widget_class_set_template_from_resource (
      widget_class, "/org/warpglass/Warpglass/ui/wg-launch-calculator.ui");
  gtk_widget_class_bind_template_child (widget_class, WgLaunchCalculator, threads);
  gtk_widget_class_bind_template_child (widget_class, WgLaunchCalculator, registers);
  gtk_widget_class_bind_template_child (widget_class, WgLaunchCalculator, shared);
  gtk_widget_class_bind_template_child (widget_class, WgLaunchCalculator, verdict);
  gtk_widget_class_bind_template_child (widget_class, WgLaunchCalculator, residents);
  gtk_widget_class_bind_template_child (widget_class, WgLaunchCalculator, explanation);
  gtk_widget_class_bind_template_child (widget_class, WgLaunchCalculator, advice);
  gtk_widget_class_bind_template_child (widget_class, WgLaunchCalculator, chart_bin);
}

static void
wg_launch_calculator_init (WgLaunchCalculator *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  adw_bin_set_child (self->chart_bin, wg_column_meter_new (CHART_HEIGHT));
}
