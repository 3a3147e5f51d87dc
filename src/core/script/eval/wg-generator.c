/* Generator expressions. A list or dict comprehension is one that is run to its end at once. */
#include "script/eval/wg-evaluator.h"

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

WgValue
wg_evaluate_iterator (WgFrame *frame, WgAst *node, GError **error)
{
  g_auto (WgValue) iterable = wg_evaluate (frame, node->clause.iterable, error);

  if (iterable.type == NULL)
    return WG_NO_VALUE;
  return wg_value_iterate (iterable, error);
}

/* 1 if every condition is true, else 0; -1 on failure. */
static int
test_conditions (WgFrame *frame, const WgAstList *conditions, GError **error)
{
  int truth = 1;

  for (int i = 0; truth > 0 && i < conditions->length; i++)
    truth = wg_evaluate_truth (frame, conditions->nodes[i], error);
  return truth;
}

/* Binds the variables to their next values. Gives None, or WG_DECLINED at the end.
 *
 * The clauses are nested loops, but a generator must stop after each element. So the loops' state
 * is kept in @self, not on the C stack. */
static WgValue
advance (Generator *self, WgFrame *frame, GError **error)
{
  const WgAstList *clauses = &self->node->comprehension.clauses;

  while (self->level >= 0)
    {
      WgAst *node = clauses->nodes[self->level];
      WgValue item = wg_value_next (self->slots[self->level], error);

      if (item.type == &wg_declined_type)
        {
          wg_value_clear (&self->slots[self->level]);
          self->level--;
          continue;
        }
      if (!wg_assign (frame, node->clause.target, item, error))
        return WG_NO_VALUE;

      int wanted = test_conditions (frame, &node->clause.conditions, error);
      if (wanted < 0)
        return WG_NO_VALUE;
      if (!wanted)
        continue;
      if (self->level == clauses->length - 1)
        return WG_NONE;

      self->level++;
      self->slots[self->level] = wg_evaluate_iterator (frame, clauses->nodes[self->level], error);
      if (self->slots[self->level].type == NULL)
        return WG_NO_VALUE;
    }
  return WG_DECLINED;
}

/* Gives the next element, or WG_DECLINED at the end. With @dict, stores the next entry there and
 * gives None. */
static WgValue
step (Generator *self, WgValue dict, GError **error)
{
  WgAst *element = self->node->comprehension.element;
  WgFrame frame = { .interpreter = wg_runtime_get_interpreter (),
                    .program = self->program,
                    .slots = self->slots };

  if (self->running)
    return wg_raise (error, WG_RAISE_VALUE, _ ("the generator is already running"));
  self->running = TRUE;

  WgValue result = advance (self, &frame, error);
  if (result.type == &wg_none_type && dict.type)
    result = wg_value_done (wg_evaluate_entry (&frame, element, dict, error));
  else if (result.type == &wg_none_type)
    result = wg_evaluate (&frame, element, error);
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

static const WgType generator_type = { .name = "generator",
                                       WG_OBJECT_SLOTS,
                                       .next = generator_next,
                                       .visit = generator_visit,
                                       .finalize = generator_finalize };

static WgValue
collect_dict (Generator *self, GError **error)
{
  g_auto (WgValue) dict = wg_dict_new ();
  WgValue state;

  do
    state = step (self, dict, error);
  while (state.type == &wg_none_type);
  return state.type ? wg_value_steal (&dict) : WG_NO_VALUE;
}

WgValue
wg_evaluate_comprehension (WgFrame *frame, WgAst *node, GError **error)
{
  const WgLocals *locals = &node->comprehension.locals;
  Generator *self =
      wg_object_new (&generator_type, sizeof *self + locals->n_slots * sizeof (WgValue));
  g_auto (WgValue) generator = wg_value_object (self);

  self->program = wg_program_ref (frame->program);
  self->node = node;
  self->n_slots = locals->n_slots;

  /* As in Python, the first iterable is evaluated at once, in the enclosing frame. */
  self->slots[0] = wg_evaluate_iterator (frame, node->comprehension.clauses.nodes[0], error);
  if (self->slots[0].type == NULL)
    return WG_NO_VALUE;
  for (int i = 0; i < locals->n_captures; i++)
    self->slots[locals->captures[i].inner_slot] =
        wg_frame_capture (frame, locals->captures[i].outer_slot);

  switch (node->comprehension.kind)
    {
    case WG_COMPREHENSION_LIST:
      return wg_sequence_collect (&wg_list_type, generator, error);
    case WG_COMPREHENSION_DICT:
      return collect_dict (self, error);
    default:
      return wg_value_steal (&generator);
    }
}
