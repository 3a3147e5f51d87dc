/* What to run. The child checks the options, so the window and the command line agree. */
#include "app/bench/wg-bench-form.h"

#include "base/wg-format.h"
#include "base/wg-text.h"
#include "machine/wg-backend-info.h"
#include "protocol/wg-bench-messages.h"
#include "results/wg-chart.h"

#define MOST_VARIANTS 64

/* A row with a check button: a host's device, or a back end's variant. */
typedef struct
{
  GtkWidget *row;
  GtkCheckButton *check;
  WgHost *host;
  char *key;     /* tells it from the other rows */
  char *name;    /* a device's id or a variant's name */
  char *backend; /* of the device or the variant */
  gboolean is_gpu;
  char *idea;
} Choice;

/* A variant that some host has. */
typedef struct
{
  char *workload;
  char *backend;
  char *name;
  char *idea;
} KnownVariant;

struct _WgBenchForm
{
  AdwBin parent_instance;
  GtkDropDown *target;
  GtkLabel *summary;
  GtkListBox *devices;
  AdwExpanderRow *variants;
  AdwExpanderRow *options;
  AdwComboRow *dtype;
  GtkSwitch *cold;

  WgWorkspace *workspace;
  GPtrArray *targets; /* their names, as in the drop-down */
  GPtrArray *device_choices;
  GPtrArray *variant_choices;
  GHashTable *flipped;  /* keys of the devices that are off and the variants that are on */
  GHashTable *children; /* each host that was asked for its variants, to the child that answers */
  GHashTable *kernels;  /* variants' keys to a line on what their kernels needed */
  GPtrArray *known;     /* of KnownVariant, in the order listed */
};

G_DEFINE_FINAL_TYPE (WgBenchForm, wg_bench_form, ADW_TYPE_BIN)

/* Each is also the id of its entry in the template. */
static const char *const text_options[] = { "sizes",    "block-size", "threads",
                                            "max-time", "seed",       "range" };

static void
free_choice (void *data)
{
  Choice *choice = data;

  g_clear_object (&choice->host);
  g_free (choice->name);
  g_free (choice->key);
  g_free (choice->backend);
  g_free (choice->idea);
  g_free (choice);
}

static void
free_known_variant (void *data)
{
  KnownVariant *variant = data;

  g_free (variant->workload);
  g_free (variant->backend);
  g_free (variant->name);
  g_free (variant->idea);
  g_free (variant);
}

static char *
make_variant_key (const char *workload, const char *backend, const char *name)
{
  return g_strjoin ("/", workload, backend, name, NULL);
}

static const char *
get_target (WgBenchForm *self)
{
  return self->targets
      ->pdata[MIN (gtk_drop_down_get_selected (self->target), self->targets->len - 1)];
}

static GtkEditable *
get_entry (WgBenchForm *self, const char *option)
{
  return GTK_EDITABLE (
      gtk_widget_get_template_child (GTK_WIDGET (self), WG_TYPE_BENCH_FORM, option));
}

/* Show how many options are set, since they stay set when the preset changes. */
static void
summarise_options (WgBenchForm *self)
{
  guint count = (adw_combo_row_get_selected (self->dtype) > 0) + gtk_switch_get_active (self->cold);

  for (size_t i = 0; i < G_N_ELEMENTS (text_options); i++)
    count += *gtk_editable_get_text (get_entry (self, text_options[i])) != '\0';

  g_autofree char *changed = g_strdup_printf (ngettext ("%u changed", "%u changed", count), count);

  adw_expander_row_set_subtitle (self->options,
                                 count > 0 ? changed : _ ("Empty ones take their default"));
}

static void
on_entry_activated (GtkWidget *entry)
{
  gtk_widget_activate_action (entry, "bench.run", NULL);
}

static void
watch_options (WgBenchForm *self)
{
  for (size_t i = 0; i < G_N_ELEMENTS (text_options); i++)
    {
      GtkEditable *entry = get_entry (self, text_options[i]);

      g_signal_connect_swapped (entry, "changed", G_CALLBACK (summarise_options), self);
      g_signal_connect (entry, "entry-activated", G_CALLBACK (on_entry_activated), NULL);
    }
  g_signal_connect_swapped (self->dtype, "notify::selected", G_CALLBACK (summarise_options), self);
  g_signal_connect_swapped (self->cold, "notify::active", G_CALLBACK (summarise_options), self);
}

/* Gives the chosen workload, or the main one of the chosen preset. */
static const WgWorkload *
get_workload (WgBenchForm *self)
{
  const WgPreset *preset = wg_preset_find (get_target (self));

  if (preset != NULL)
    return wg_preset_get_main_workload (preset);
  return wg_workload_find (get_target (self));
}

static gboolean
suits_target (WgBenchForm *self, const char *backend)
{
  const WgPreset *preset = wg_preset_find (get_target (self));

  if (preset == NULL || !preset->is_for_cpu)
    return TRUE;
  return wg_backend_info_find (backend) == WG_CPU_BACKEND_INFO;
}

static void
dim_unsuited_devices (WgBenchForm *self)
{
  for (guint i = 0; i < self->device_choices->len; i++)
    {
      const Choice *choice = self->device_choices->pdata[i];

      gtk_widget_set_sensitive (choice->row, suits_target (self, choice->backend));
    }
}

static void
summarise_variants (WgBenchForm *self)
{
  guint count = 0;

  for (guint i = 0; i < self->variant_choices->len; i++)
    count += gtk_check_button_get_active (((Choice *) self->variant_choices->pdata[i])->check);

  g_autofree char *chosen = g_strdup_printf (ngettext ("%u chosen", "%u chosen", count), count);

  adw_expander_row_set_subtitle (self->variants, count > 0 ? chosen : _ ("The usual ones"));
}

static void
on_toggled (GtkCheckButton *check, WgBenchForm *self)
{
  const Choice *choice = g_object_get_data (G_OBJECT (check), "choice");

  if (!g_hash_table_remove (self->flipped, choice->key))
    g_hash_table_add (self->flipped, g_strdup (choice->key));
  summarise_variants (self);
}

/* Takes @key. */
static Choice *
add_choice (WgBenchForm *self, GPtrArray *choices, char *key, const char *title,
            const char *subtitle)
{
  Choice *choice = g_new0 (Choice, 1);
  gboolean active = g_hash_table_contains (self->flipped, key) != (choices == self->device_choices);
  g_autofree char *escaped = g_markup_escape_text (subtitle, -1);
  g_autofree char *heading = g_markup_escape_text (title, -1);

  choice->key = key;
  choice->check =
      g_object_new (GTK_TYPE_CHECK_BUTTON, "active", active, "valign", GTK_ALIGN_CENTER, NULL);
  choice->row = g_object_new (ADW_TYPE_ACTION_ROW, "title", heading, "subtitle", escaped,
                              "title-lines", 1, "activatable-widget", choice->check, NULL);
  adw_action_row_add_prefix (ADW_ACTION_ROW (choice->row), GTK_WIDGET (choice->check));
  gtk_accessible_update_property (GTK_ACCESSIBLE (choice->check), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  title, -1);
  g_object_set_data (G_OBJECT (choice->check), "choice", choice);
  g_signal_connect (choice->check, "toggled", G_CALLBACK (on_toggled), self);
  g_ptr_array_add (choices, choice);
  return choice;
}

static void
show_kernels (WgBenchForm *self)
{
  for (guint i = 0; i < self->variant_choices->len; i++)
    {
      const Choice *choice = self->variant_choices->pdata[i];
      const char *needs = g_hash_table_lookup (self->kernels, choice->key);
      g_autofree char *markup =
          g_markup_printf_escaped (needs != NULL ? "%s\n<b>%s</b>" : "%s", choice->idea, needs);

      adw_action_row_set_subtitle (ADW_ACTION_ROW (choice->row), markup);
    }
}

static void
fill_variants (WgBenchForm *self)
{
  const WgWorkload *workload = get_workload (self);

  for (guint i = 0; i < self->variant_choices->len; i++)
    adw_expander_row_remove (self->variants, ((Choice *) self->variant_choices->pdata[i])->row);
  g_ptr_array_set_size (self->variant_choices, 0);
  for (guint i = 0; i < self->known->len; i++)
    {
      const KnownVariant *variant = self->known->pdata[i];

      if (wg_workload_find (variant->workload) != workload
          || !suits_target (self, variant->backend))
        continue;

      char *key = make_variant_key (variant->workload, variant->backend, variant->name);
      g_autofree char *title =
          g_strjoin (" ", wg_backend_get_title (variant->backend), variant->name, NULL);
      Choice *choice = add_choice (self, self->variant_choices, key, title, "");

      choice->name = g_strdup (variant->name);
      choice->backend = g_strdup (variant->backend);
      choice->idea = g_strdup (_ (variant->idea));
      adw_expander_row_add_row (self->variants, choice->row);
    }
  gtk_widget_set_visible (GTK_WIDGET (self->variants), self->variant_choices->len > 0);
  summarise_variants (self);
  show_kernels (self);
}

static void
on_target_changed (WgBenchForm *self)
{
  const WgPreset *preset = wg_preset_find (get_target (self));
  const char *summary = preset != NULL ? preset->summary : get_workload (self)->kind->summary;

  gtk_label_set_text (self->summary, _ (summary));
  dim_unsuited_devices (self);
  fill_variants (self);
}

static gboolean
is_same_variant (const void *left, const void *right)
{
  const KnownVariant *a = left;
  const KnownVariant *b = right;

  return g_str_equal (a->workload, b->workload) && g_str_equal (a->backend, b->backend)
         && g_str_equal (a->name, b->name);
}

static void
learn_variant (WgBenchForm *self, const WgListedVariant *listed)
{
  if (listed->idea == NULL || *listed->idea == '\0' || self->known->len >= 4 * MOST_VARIANTS)
    return;

  KnownVariant *variant = g_new (KnownVariant, 1);

  *variant = (KnownVariant){ .workload = wg_text_printable (listed->workload),
                             .backend = wg_text_printable (listed->backend),
                             .name = wg_text_printable (listed->variant),
                             .idea = wg_text_printable (listed->idea) };
  if (g_ptr_array_find_with_equal_func (self->known, variant, is_same_variant, NULL))
    free_known_variant (variant);
  else
    g_ptr_array_add (self->known, variant);
}

static void
on_variants_listed (WgChild *child, const WgVariantList *list, WgBenchForm *self)
{
  for (size_t i = 0; i < MIN (list->variants.count, MOST_VARIANTS); i++)
    learn_variant (self, &list->variants.items[i]);
  fill_variants (self);
}

static gboolean
knows_backend (WgBenchForm *self, const char *backend)
{
  for (guint i = 0; i < self->known->len; i++)
    if (g_str_equal (((KnownVariant *) self->known->pdata[i])->backend, backend))
      return TRUE;
  return FALSE;
}

static gboolean
has_gpu_of_unknown_backend (WgBenchForm *self, const WgListing *listing)
{
  for (guint i = 0; i < listing->devices->len; i++)
    {
      const WgDeviceInfo *device = wg_listing_get (listing, i);

      if (device->kind == WG_DEVICE_KIND_GPU && device->usable
          && !knows_backend (self, device->backend))
        return TRUE;
    }
  return FALSE;
}

/* A host is asked only if it has something new to tell: under srun, each child is a job. */
static void
ask_for_variants (WgBenchForm *self, WgHost *host)
{
  gboolean has_news = wg_host_get_name (host) == NULL
                      || has_gpu_of_unknown_backend (self, wg_host_get_listing (host));

  if (!has_news || g_hash_table_contains (self->children, host))
    return;

  WgChild *child = wg_child_new_command (wg_host_get_route (host),
                                         (const char *[]){ "bench", "--list", "--json", NULL });

  g_signal_connect (child, "variants", G_CALLBACK (on_variants_listed), self);
  g_hash_table_insert (self->children, g_object_ref (host), child);
}

static void
add_devices (WgBenchForm *self, WgHost *host)
{
  const WgListing *listing = wg_host_get_listing (host);
  const char *name = wg_host_get_name (host);

  for (guint i = 0; i < listing->devices->len; i++)
    {
      const WgDeviceInfo *device = wg_listing_get (listing, i);

      if (!device->usable)
        continue;

      g_autofree char *where =
          name != NULL ? g_strdup_printf (_ ("%s on %s"), device->id, name) : g_strdup (device->id);
      Choice *choice = add_choice (self, self->device_choices,
                                   g_strconcat (name != NULL ? name : "", "\n", device->id, NULL),
                                   device->name, where);

      choice->host = g_object_ref (host);
      choice->name = g_strdup (device->id);
      choice->backend = g_strdup (device->backend);
      choice->is_gpu = device->kind == WG_DEVICE_KIND_GPU;
      gtk_list_box_append (self->devices, choice->row);
    }
}

static gboolean
is_disconnected (void *host, void *child, void *workspace)
{
  return wg_workspace_find_host (workspace, wg_host_get_name (host)) != host;
}

static void
on_hosts_changed (WgBenchForm *self)
{
  g_hash_table_foreach_remove (self->children, is_disconnected, self->workspace);
  for (guint i = 0; i < self->device_choices->len; i++)
    gtk_list_box_remove (self->devices, ((Choice *) self->device_choices->pdata[i])->row);
  g_ptr_array_set_size (self->device_choices, 0);
  for (guint i = 0; i < wg_workspace_count_hosts (self->workspace); i++)
    {
      WgHost *host = wg_workspace_get_host (self->workspace, i);

      if (wg_host_get_listing (host) == NULL)
        continue;
      add_devices (self, host);
      ask_for_variants (self, host);
    }
  dim_unsuited_devices (self);
  gtk_widget_set_visible (GTK_WIDGET (self->devices), self->device_choices->len > 0);
}

void
wg_bench_form_set_workspace (WgBenchForm *self, WgWorkspace *workspace)
{
  self->workspace = g_object_ref (workspace);
  g_signal_connect_swapped (workspace, "hosts-changed", G_CALLBACK (on_hosts_changed), self);
  on_hosts_changed (self);
}

void
wg_bench_form_set_target (WgBenchForm *self, const char *name)
{
  guint position;

  if (g_ptr_array_find_with_equal_func (self->targets, name, g_str_equal, &position))
    gtk_drop_down_set_selected (self->target, position);
}

static void
add_option (GStrvBuilder *builder, const char *name, const char *value)
{
  g_autofree char *trimmed = g_strstrip (g_strdup (value));
  g_autofree char *option = g_strconcat ("--", name, "=", trimmed, NULL);

  if (*trimmed != '\0')
    g_strv_builder_add (builder, option);
}

/* Lists the ticked variants of these @backends, each with its back end, since two may have variants
 * of the same name. Gives FALSE if variants were ticked, but none of these back ends. */
static gboolean
list_variants (WgBenchForm *self, GHashTable *backends, GString *list)
{
  gboolean any_ticked = FALSE;

  for (guint i = 0; i < self->variant_choices->len; i++)
    {
      const Choice *choice = self->variant_choices->pdata[i];

      if (!gtk_check_button_get_active (choice->check))
        continue;
      any_ticked = TRUE;
      if (g_hash_table_contains (backends, choice->backend))
        g_string_append_printf (list, "%s:%s,", choice->backend, choice->name);
    }
  return !any_ticked || list->len > 0;
}

char **
wg_bench_form_build_options (WgBenchForm *self, WgHost *host)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autoptr (GString) devices = g_string_new (NULL);
  g_autoptr (GString) variants = g_string_new (NULL);
  g_autoptr (GHashTable) backends = g_hash_table_new (g_str_hash, g_str_equal);
  gboolean has_gpu = FALSE;
  gboolean is_local = wg_host_get_name (host) == NULL;

  for (guint i = 0; i < self->device_choices->len; i++)
    {
      const Choice *choice = self->device_choices->pdata[i];

      if (choice->host == host && gtk_check_button_get_active (choice->check)
          && suits_target (self, choice->backend))
        {
          g_string_append_printf (devices, "%s,", choice->name);
          g_hash_table_add (backends, choice->backend);
          has_gpu |= choice->is_gpu;
        }
    }
  /* Before this machine has been listed, a run takes all of its devices. */
  if ((devices->len == 0 && !(is_local && wg_host_get_listing (host) == NULL))
      || !list_variants (self, backends, variants))
    return NULL;
  /* A lone host is asked even without a GPU, so that its refusal says why. */
  if (get_workload (self)->kind->crosses_bus && !has_gpu
      && wg_workspace_count_hosts (self->workspace) > 1)
    return NULL;
  g_strv_builder_add (builder, get_target (self));
  add_option (builder, "device", devices->str);
  add_option (builder, "variant", variants->str);
  add_option (builder, "dtype",
              gtk_string_object_get_string (adw_combo_row_get_selected_item (self->dtype)));
  add_option (builder, "cache", gtk_switch_get_active (self->cold) ? "cold" : "warm");
  for (size_t i = 0; i < G_N_ELEMENTS (text_options); i++)
    add_option (builder, text_options[i],
                gtk_editable_get_text (get_entry (self, text_options[i])));
  return g_strv_builder_end (builder);
}

static char *
describe_kernel (const WgMeasurement *point)
{
  g_autofree char *shared = wg_format_bytes ((double) point->shared_bytes);
  g_autofree char *occupancy = point->occupancy >= 0
                                   ? wg_quantity_format (WG_QUANTITY_SHARE, point->occupancy)
                                   : g_strdup ("?");

  return g_strdup_printf (_ ("%lld registers · %s shared · %s occupancy"),
                          (long long) point->registers, shared, occupancy);
}

void
wg_bench_form_show_kernels (WgBenchForm *self, GPtrArray *runs)
{
  g_hash_table_remove_all (self->kernels);
  for (guint i = runs->len; i-- > 0 && g_hash_table_size (self->kernels) == 0;)
    for (guint j = 0; j < ((WgResults *) runs->pdata[i])->measurements->len; j++)
      {
        const WgMeasurement *point = wg_results_get (runs->pdata[i], j);

        if (point->registers > 0)
          g_hash_table_insert (self->kernels,
                               make_variant_key (point->workload, point->backend, point->variant),
                               describe_kernel (point));
      }
  show_kernels (self);
}

static void
stop_child (void *child)
{
  wg_child_cancel (child);
  g_object_unref (child);
}

static void
wg_bench_form_dispose (GObject *object)
{
  WgBenchForm *self = WG_BENCH_FORM (object);

  if (self->workspace != NULL)
    g_signal_handlers_disconnect_by_data (self->workspace, self);
  g_clear_object (&self->workspace);
  g_hash_table_remove_all (self->children);
  G_OBJECT_CLASS (wg_bench_form_parent_class)->dispose (object);
}

static void
wg_bench_form_finalize (GObject *object)
{
  WgBenchForm *self = WG_BENCH_FORM (object);

  g_ptr_array_unref (self->targets);
  g_ptr_array_unref (self->device_choices);
  g_ptr_array_unref (self->variant_choices);
  g_hash_table_unref (self->flipped);
  g_hash_table_unref (self->kernels);
  g_hash_table_unref (self->children);
  g_ptr_array_unref (self->known);

  G_OBJECT_CLASS (wg_bench_form_parent_class)->finalize (object);
}

static void
wg_bench_form_class_init (WgBenchFormClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = wg_bench_form_dispose;
  G_OBJECT_CLASS (klass)->finalize = wg_bench_form_finalize;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/warpglass/Warpglass/ui/wg-bench-form.ui");
  gtk_widget_class_bind_template_child (widget_class, WgBenchForm, target);
  gtk_widget_class_bind_template_child (widget_class, WgBenchForm, summary);
  gtk_widget_class_bind_template_child (widget_class, WgBenchForm, devices);
  gtk_widget_class_bind_template_child (widget_class, WgBenchForm, variants);
  gtk_widget_class_bind_template_child (widget_class, WgBenchForm, options);
  gtk_widget_class_bind_template_child (widget_class, WgBenchForm, dtype);
  gtk_widget_class_bind_template_child (widget_class, WgBenchForm, cold);
  for (size_t i = 0; i < G_N_ELEMENTS (text_options); i++)
    gtk_widget_class_bind_template_child_full (widget_class, text_options[i], FALSE, 0);
}

static void
wg_bench_form_init (WgBenchForm *self)
{
  g_autoptr (GtkStringList) titles = gtk_string_list_new (NULL);

  self->targets = g_ptr_array_new ();
  self->device_choices = g_ptr_array_new_with_free_func (free_choice);
  self->variant_choices = g_ptr_array_new_with_free_func (free_choice);
  self->flipped = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->children = g_hash_table_new_full (NULL, NULL, g_object_unref, stop_child);
  self->kernels = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->known = g_ptr_array_new_with_free_func (free_known_variant);
  gtk_widget_init_template (GTK_WIDGET (self));
  for (const WgPreset *preset = wg_presets; preset->name != NULL; preset++)
    {
      g_ptr_array_add (self->targets, (char *) preset->name);
      gtk_string_list_append (titles, _ (preset->title));
    }
  for (const WgWorkload *workload = wg_workloads; workload->name != NULL; workload++)
    {
      g_ptr_array_add (self->targets, (char *) workload->name);
      gtk_string_list_append (titles, _ (workload->title));
    }
  gtk_drop_down_set_model (self->target, G_LIST_MODEL (titles));
  g_signal_connect_swapped (self->target, "notify::selected", G_CALLBACK (on_target_changed), self);
  on_target_changed (self);
  watch_options (self);
}
