/* Reports where and why a script failed. */
#include "base/wg-text.h"
#include "script/eval/wg-evaluator.h"
#include "script/syntax/wg-script-text.h"
#include "script/types/wg-exception.h"

#define MAX_TRACE_LINES 8

/* How much of a long line is shown on each side of the fault, in characters. */
#define EXCERPT_REACH 100

void
wg_script_error_free (WgScriptError *self)
{
  g_free (self->message);
  g_free (self->source_line);
  g_free (self->trace);
  g_free (self);
}

WgScriptError *
wg_script_error_new (const GError *error, const char *source, int offset)
{
  WgScriptError *self = g_new0 (WgScriptError, 1);
  WgRaise kind = wg_exception_classify (error);

  self->kind = wg_value_type_name ((WgValue){ .type = &wg_exception_types[kind] });
  self->message = g_utf8_make_valid (error->message, -1);
  self->source_line = wg_script_text_dup_line (source, offset);
  self->cancelled = kind == WG_RAISE_INTERRUPT;
  self->device_lost = kind == WG_RAISE_DEVICE_LOST;
  self->exited = kind == WG_RAISE_EXIT;
  wg_script_text_locate (source, offset, &self->line, &self->column);
  return self;
}

/* Lists the places outermost first, as Python does. A long trace loses its middle. */
static char *
describe_trace (const GArray *trace)
{
  g_autoptr (GString) text = g_string_new (NULL);
  int n_lines = 0;

  for (guint i = trace->len; i-- > 0;)
    {
      const WgPlace *place = &g_array_index (trace, WgPlace, i);
      int line;
      int column;

      n_lines++;
      if (n_lines >= MAX_TRACE_LINES && i > 0)
        {
          if (n_lines == MAX_TRACE_LINES)
            g_string_append (text, "…\n");
          continue;
        }

      g_autofree char *code =
          g_strstrip (wg_script_text_dup_line (place->program->source, place->offset));
      wg_script_text_locate (place->program->source, place->offset, &line, &column);
      if (place->function)
        g_string_append_printf (text, _ ("in %s, line %d: %s"), place->function, line, code);
      else
        g_string_append_printf (text, _ ("line %d: %s"), line, code);
      g_string_append_c (text, '\n');
    }
  return g_string_free (g_steal_pointer (&text), FALSE);
}

WgScriptError *
wg_runtime_report_error (WgInterpreter *self, const WgProgram *program, const GError *error)
{
  const WgPlace *innermost = NULL;
  gboolean in_function = FALSE;

  for (guint i = self->trace->len; i-- > 0;)
    {
      const WgPlace *place = &g_array_index (self->trace, WgPlace, i);

      in_function |= place->function != NULL;
      if (place->program == program)
        innermost = place;
    }

  WgScriptError *report =
      wg_script_error_new (error, program->source, innermost ? innermost->offset : 0);
  /* At the top level, a trace would only repeat the line that the report shows. */
  if (in_function)
    report->trace = describe_trace (self->trace);
  report->exit_status = self->exit_status;
  g_array_set_size (self->trace, 0);
  return report;
}

static void
append_lines (GString *text, const char *margin, char **lines)
{
  for (int i = 0; lines[i]; i++)
    {
      /* A text that ends in a newline splits into an empty last piece. */
      if (*lines[i] == '\0' && lines[i + 1] == NULL)
        break;

      g_autofree char *line = wg_text_printable (lines[i]);
      g_string_append_printf (text, "%s%s\n", margin, line);
    }
}

/* How many cells of a terminal the text fills. */
static int
count_cells (const char *text)
{
  int cells = 0;

  for (const char *at = text; *at; at = g_utf8_next_char (at))
    {
      gunichar character = g_utf8_get_char (at);

      if (!g_unichar_iszerowidth (character))
        cells++;
      if (g_unichar_iswide (character))
        cells++;
    }
  return cells;
}

/* Appends the line without its indentation, and a caret under the fault. */
static void
append_excerpt (GString *text, const WgScriptError *self)
{
  g_autofree char *line = g_strdelimit (g_strdup (self->source_line), "\t", ' ');
  long length = g_utf8_strlen (line, -1);
  long indentation = strspn (line, " ");
  long fault = MIN (self->column - 1, length);
  long start = CLAMP (indentation, fault - EXCERPT_REACH, fault);
  g_autofree char *before = g_utf8_substring (line, start, fault);
  g_autofree char *after = g_utf8_substring (line, fault, MIN (fault + EXCERPT_REACH, length));
  g_autofree char *left = wg_text_printable (before);
  g_autofree char *right = wg_text_printable (after);

  if (length > 0)
    g_string_append_printf (text, "    %s%s\n    %*s^\n", left, right, count_cells (left), "");
}

char *
wg_script_error_describe (const WgScriptError *self, const char *script_name)
{
  GString *text = g_string_new (NULL);
  g_auto (GStrv) trace = g_strsplit (self->trace ? self->trace : "", "\n", -1);
  g_auto (GStrv) message = g_strsplit (self->message, "\n", -1);
  g_autofree char *name = wg_text_printable (script_name);

  g_string_append_printf (text, "%s:%d:%d: %s%s", name, self->line, self->column, self->kind,
                          *message ? ": " : "\n");
  append_lines (text, "", message);
  append_excerpt (text, self);
  append_lines (text, "  ", trace);
  return g_string_free (text, FALSE);
}
