/* A device's memory, by who holds it. */
#include "app/devices/wg-memory-bar.h"

#include <math.h>

#include "app/devices/wg-meters.h"
#include "app/wg-widgets.h"
#include "base/wg-format.h"

#define BAR_HEIGHT 12
#define SWATCH_SIZE 10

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
  [PART_TENSORS] = { .format = N_ ("Warpglass tensors %s"),
                     .explanation = N_ ("The tensors of the console."),
                     .color = WG_METER_ACCENT },
  [PART_CACHE] = { .format = N_ ("Cache %s"),
                   .explanation = N_ (
                       "Freed blocks that Warpglass keeps for reuse. torch.cuda.empty_cache() gives a GPU's back."),
                   .color = 1 },
  [PART_OTHERS] = { .format = N_ ("Others %s"),
                    .explanation = N_ (
                        "Other programs, running benchmarks, and what the system or the driver sets aside."),
                    .color = WG_METER_GREY },
  [PART_FREE] = { .format = N_ ("Free %s"),
                  .explanation = N_ ("What could be allocated now."),
                  .color = WG_METER_GREY },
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

/* Fills @bytes for each part, with NaN where a sensor is missing, and gives the total. */
static double
measure_parts (WgMemoryBar *self, double *bytes)
{
  const WgReadings *readings = wg_machine_get_readings (self->machine, self->device);
  double total = (double) self->device->memory_bytes;
  double taken = NAN;

  bytes[PART_TENSORS] = 0;
  bytes[PART_CACHE] = 0;
  if (readings != NULL)
    {
      const double *values = readings->sample.values;

      if (values[WG_SENSOR_MEMORY_TOTAL] > 0)
        total = values[WG_SENSOR_MEMORY_TOTAL];
      taken = values[WG_SENSOR_MEMORY_USED] + fmax (values[WG_SENSOR_MEMORY_RESERVED], 0);
      bytes[PART_TENSORS] = (double) readings->tensor_bytes;
      bytes[PART_CACHE] = (double) readings->cache_bytes;
    }

  /* The system does not count pages that were never touched, so ours may exceed its figure. */
  double others = taken - bytes[PART_TENSORS] - bytes[PART_CACHE];

  /* These are comparisons and not fmax(), which would turn a NaN into 0. */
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
  double total = measure_parts (self, bytes);

  for (int i = 0; i < N_PARTS; i++)
    {
      g_autofree char *amount = isnan (bytes[i]) ? g_strdup ("—") : wg_format_bytes (bytes[i]);
      g_autofree char *text = g_strdup_printf (_ (parts[i].format), amount);

      shares[i] =
          (WgMeterPart){ .share = total > 0 ? bytes[i] / total : 0, .color = parts[i].color };
      wg_widgets_set_text (self->labels[i], text);
      g_string_append_printf (description, ", %s", text);
    }
  /* The free part is not drawn: it is what the others leave of the track. */
  wg_meter_set (self->meter, shares, PART_FREE, description->str);
}

static void
add_legend_item (WgMemoryBar *self, GtkBox *legend, int part)
{
  GtkBox *item = wg_widgets_new_box (GTK_ORIENTATION_HORIZONTAL, 6, "");
  GtkWidget *swatch = wg_meter_new (SWATCH_SIZE);

  g_object_set (swatch, "content-width", SWATCH_SIZE, "valign", GTK_ALIGN_CENTER, NULL);
  wg_meter_set (swatch,
                &(WgMeterPart){ .share = part == PART_FREE ? 0 : 1, .color = parts[part].color }, 1,
                _ ("Colour key"));
  gtk_box_append (item, swatch);
  self->labels[part] = wg_widgets_add_line (item, "", "caption numeric");
  gtk_widget_set_tooltip_text (GTK_WIDGET (item), _ (parts[part].explanation));
  gtk_widget_set_visible (GTK_WIDGET (item),
                          part >= PART_OTHERS || wg_machine_get_host (self->machine) != NULL);
  gtk_box_append (legend, GTK_WIDGET (item));
}

GtkWidget *
wg_memory_bar_new (WgMachine *machine, WgDeviceInfo *device)
{
  WgMemoryBar *self = g_object_new (WG_TYPE_MEMORY_BAR, "orientation", GTK_ORIENTATION_VERTICAL,
                                    "spacing", 8, NULL);
  GtkBox *legend = wg_widgets_new_box (GTK_ORIENTATION_HORIZONTAL, 18, "");

  self->machine = g_object_ref (machine);
  self->device = wg_device_info_ref (device);
  self->meter = wg_meter_new (BAR_HEIGHT);
  gtk_box_append (GTK_BOX (self), self->meter);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (legend));
  wg_widgets_add_line (legend, _ ("Memory"), "caption-heading");
  for (int i = 0; i < N_PARTS; i++)
    add_legend_item (self, legend, i);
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
