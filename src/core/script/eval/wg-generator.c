/* Generator expressions. A list or dict comprehension is one that is run to its end at once. */
#include "script/eval/wg-machine.h"

typedef struct
{
  WgObject object;
  WgProgram *program;
  WgAst *node;
  int level; /* the innermost clause that has an iterator; -1 at the end */
  gboolean running;
  int n_slots;
  WgValue slots[]; /* an iterator per clause, then the variables */
} Generator;

static WgValue
start_clause (WgFrame *frame, WgAst *clause, GError **error)
{
  g_auto (WgValue) iterable = wg_evaluate (frame, clause->b, error);

  return iterable.type ? wg_value_iterate (iterable, error) : WG_NO_VALUE;
}

/* Binds the variables to their next values. Gives 1, or 0 at the end, or -1 on failure. */
static int
advance (Generator *self, WgFrame *frame, GError **error)
{
  while (self->level >= 0)
    {
      WgAst *clause = self->node->items[self->level];
      WgValue item = wg_value_next (self->slots[self->level], error);
      int wanted = 1;

      if (item.type == &wg_declined_type)
        {
          wg_value_clear (&self->slots[self->level--]);
          continue;
        }
      if (!wg_assign (frame, clause->a, item, error))
        return -1;
      for (int i = 0; wanted > 0 && i < clause->n_items; i++)
        wanted = wg_evaluate_truth (frame, clause->items[i], error);
      if (wanted == 0)
        continue;
      if (wanted < 0 || self->level + 1 == self->node->n_items)
        return wanted;
      self->level++;
      if ((self->slots[self->level] = start_clause (frame, self->node->items[self->level], error))
              .type
          == NULL)
        return -1;
    }
  return 0;
}

/* With @dict, stores the next entry there and gives None. */
static WgValue
step (Generator *self, WgValue dict, GError **error)
{
  WgFrame frame = { .interpreter = wg_machine_get (),
                    .program = self->program,
                    .slots = self->slots };
  WgValue result = WG_NO_VALUE;

  if (self->running)
    return wg_raise (error, WG_RAISE_VALUE, _ ("the generator is already running"));
  self->running = TRUE;

  int state = advance (self, &frame, error);
  if (state == 0)
    result = WG_DECLINED;
  else if (state > 0)
    result = dict.type ? wg_value_done (wg_evaluate_entry (&frame, self->node->a, dict, error))
                       : wg_evaluate (&frame, self->node->a, error);
  self->running = FALSE;
  if (result.type == NULL)
    {
      self->level = -1;
      wg_frame_unwind (&frame, NULL);
    }
  return result;
}

static WgValue
generator_next (WgValue self, GError **error)
{
  return step (self.pointer, WG_NO_VALUE, error);
}

static void
generator_visit (void *object, WgVisit visit, void *user_data)
{
  Generator *self = object;

  for (int i = 0; i < self->n_slots; i++)
    visit (self->slots[i], user_data);
}

static void
generator_finalize (void *object)
{
  wg_program_unref (((Generator *) object)->program);
}

static const WgType generator_type = { "generator", WG_OBJECT_SLOTS, .next = generator_next,
                                       .visit = generator_visit, .finalize = generator_finalize };

static WgValue
collect_dict (Generator *self, GError **error)
{
  g_auto (WgValue) dict = wg_dict_new ();
  WgValue state;

  while ((state = step (self, dict, error)).type == &wg_none_type)
    ;
  return state.type ? wg_value_steal (&dict) : WG_NO_VALUE;
}

WgValue
wg_evaluate_comprehension (WgFrame *frame, WgAst *node, GError **error)
{
  const WgLocals *scope = &node->scope;
  Generator *self =
      wg_object_new (&generator_type, sizeof *self + scope->n_slots * sizeof (WgValue));
  g_auto (WgValue) generator = wg_value_object (self);

  self->program = wg_program_ref (frame->program);
  self->node = node;
  self->n_slots = scope->n_slots;
  if ((self->slots[0] = start_clause (frame, node->items[0], error)).type == NULL)
    return WG_NO_VALUE;
  for (int i = 0; i < scope->n_captures; i++)
    self->slots[scope->captures[i].inner_slot] =
        wg_frame_capture (frame, scope->captures[i].outer_slot);
  if (node->op == WG_AST_LIST)
    return wg_sequence_collect (&wg_list_type, generator, error);
  return node->op == WG_AST_DICT ? collect_dict (self, error) : wg_value_steal (&generator);
}
