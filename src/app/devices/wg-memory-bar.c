/* A device's memory, by who holds it. */
#include "app/devices/wg-memory-bar.h"

#include <math.h>

#include "app/devices/wg-meters.h"
#include "app/wg-widgets.h"
#include "base/wg-format.h"

enum
{
  PART_TENSORS,
  PART_CACHE,
  PART_OTHERS,
  PART_FREE,
  N_PARTS,
};

static const struct
{
  const char *format;
  const char *explanation;
  int color;
} parts[N_PARTS] = {
  { N_ ("Warpglass tensors %s"), N_ ("The tensors of the console."), WG_METER_ACCENT },
  { N_ ("Cache %s"),
    N_ ("Freed blocks that Warpglass keeps for reuse. torch.cuda.empty_cache() gives a GPU's back."),
    1 },
  { N_ ("Others %s"),
    N_ ("Other programs, running benchmarks, and what the system or the driver sets aside."),
    WG_METER_GREY },
  { N_ ("Free %s"), N_ ("What could be allocated now."), WG_METER_GREY },
};

struct _WgMemoryBar
{
  GtkBox parent_instance;
  WgMachine *machine;
  WgDeviceInfo *device;
  GtkWidget *meter;
  GtkLabel *labels[N_PARTS];
};

G_DEFINE_FINAL_TYPE (WgMemoryBar, wg_memory_bar, GTK_TYPE_BOX)

/* Fills @bytes, with NaN where a sensor is missing, and gives the total. */
static double
divide (WgMemoryBar *self, double *bytes)
{
  const WgReadings *readings = wg_machine_get_readings (self->machine, self->device);
  const double *values = readings ? readings->sample.values : NULL;
  double total = values && values[WG_SENSOR_MEMORY_TOTAL] > 0 ? values[WG_SENSOR_MEMORY_TOTAL]
                                                              : (double) self->device->memory_bytes;
  double taken =
      values ? values[WG_SENSOR_MEMORY_USED] + fmax (values[WG_SENSOR_MEMORY_RESERVED], 0) : NAN;
  double others;

  bytes[PART_TENSORS] = readings ? (double) readings->tensor_bytes : 0;
  bytes[PART_CACHE] = readings ? (double) readings->cache_bytes : 0;
  /* The system does not count pages that were never touched, so ours may exceed its figure. */
  others = taken - bytes[PART_TENSORS] - bytes[PART_CACHE];
  bytes[PART_OTHERS] = others < 0 ? 0 : others;
  bytes[PART_FREE] = taken > total ? 0 : total - taken;
  return total;
}

static void
update (WgMemoryBar *self)
{
  g_autoptr (GString) description = g_string_new (_ ("Memory"));
  WgMeterPart shares[N_PARTS];
  double bytes[N_PARTS];
  double total = divide (self, bytes);

  for (int i = 0; i < N_PARTS; i++)
    {
      g_autofree char *amount = isnan (bytes[i]) ? g_strdup ("—") : wg_format_bytes (bytes[i]);
      g_autofree char *text = g_strdup_printf (_ (parts[i].format), amount);

      shares[i] = (WgMeterPart){ total > 0 ? bytes[i] / total : 0, parts[i].color };
      wg_widgets_set_text (self->labels[i], text);
      g_string_append_printf (description, ", %s", text);
    }
  wg_meter_set (self->meter, shares, PART_FREE, description->str);
}

static void
add_key (WgMemoryBar *self, GtkBox *legend, int part)
{
  GtkBox *key = wg_widgets_new_box (GTK_ORIENTATION_HORIZONTAL, 6, "");
  GtkWidget *swatch = wg_meter_new (10);

  g_object_set (swatch, "content-width", 10, "valign", GTK_ALIGN_CENTER, NULL);
  wg_meter_set (swatch, &(WgMeterPart){ part != PART_FREE, parts[part].color }, 1,
                _ ("Colour key"));
  gtk_box_append (key, swatch);
  self->labels[part] = wg_widgets_add_line (key, "", "caption numeric");
  gtk_widget_set_tooltip_text (GTK_WIDGET (key), _ (parts[part].explanation));
  gtk_widget_set_visible (GTK_WIDGET (key),
                          part >= PART_OTHERS || wg_machine_get_host (self->machine) != NULL);
  gtk_box_append (legend, GTK_WIDGET (key));
}

GtkWidget *
wg_memory_bar_new (WgMachine *machine, WgDeviceInfo *device)
{
  WgMemoryBar *self = g_object_new (WG_TYPE_MEMORY_BAR, "orientation", GTK_ORIENTATION_VERTICAL,
                                    "spacing", 8, NULL);
  GtkBox *legend = wg_widgets_new_box (GTK_ORIENTATION_HORIZONTAL, 18, "");

  self->machine = g_object_ref (machine);
  self->device = wg_device_info_ref (device);
  self->meter = wg_meter_new (12);
  gtk_box_append (GTK_BOX (self), self->meter);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (legend));
  wg_widgets_add_line (legend, _ ("Memory"), "caption-heading");
  for (int i = 0; i < N_PARTS; i++)
    add_key (self, legend, i);
  g_signal_connect_object (machine, "sampled", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self);
  return GTK_WIDGET (self);
}

static void
wg_memory_bar_finalize (GObject *object)
{
  g_clear_object (&WG_MEMORY_BAR (object)->machine);
  g_clear_pointer (&WG_MEMORY_BAR (object)->device, wg_device_info_unref);
  G_OBJECT_CLASS (wg_memory_bar_parent_class)->finalize (object);
}

static void
wg_memory_bar_class_init (WgMemoryBarClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wg_memory_bar_finalize;
}

static void
wg_memory_bar_init (WgMemoryBar *self)
{
}
