/* The table of torch's operations. A row gives all the forms of an op, and names its binding:
 *
 *   WG_DEFINE_BINDING (narrow, input, dim, start, length)
 *   {
 *     return wg_narrow (s, args->input.tensor, args->dim.integer, args->start.integer,
 *                       args->length.integer);
 *   }
 *
 *   { "narrow", "Tensor input, int dim, int start, int length", .run = narrow, .forms = WG_BOTH }
 *
 * A binding only unpacks its arguments, and leaves the arithmetic to ops/.
 *
 * Neighbouring rows with the same names are overloads, tried in order. A signature is written as in
 * Python. Each type fills in one field of the argument:
 *
 *   Tensor     .tensor                          Operand    .tensor: a tensor or a number
 *   Number     .tensor: a number                Tensors    .tensors and .count
 *   int, bool  .integer                         ints       .integers and .count; one int will do
 *   float      .real                            str        .text
 *   dtype      .dtype                           device     .device
 *   Generator  .generator                       object     .value
 *
 * A type with `?` also takes None, and `shape` is `ints` that must be a sequence. `ints...` and
 * `Tensors...` also take the remaining arguments one by one. */
#pragma once

#include "ops/wg-copy.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-record.h"
#include "ops/wg-reduce.h"
#include "ops/wg-view.h"
#include "script/torch/wg-torch.h"
#include "script/wg-containers.h"
#include "script/wg-module.h"

typedef enum
{
  /* Where the op is found. */
  WG_IN_TORCH = 1 << 0,
  WG_IN_FUNCTIONAL = 1 << 1,
  WG_IN_LINALG = 1 << 2,
  WG_IN_SPECIAL = 1 << 3,
  WG_IN_INIT = 1 << 4,
  WG_IN_SPARSE = 1 << 5,
  WG_IN_AUTOGRAD = 1 << 6,
  WG_IN_TESTING = 1 << 7,
  WG_IN_NN = 1 << 8,
  WG_IN_CUDA = 1 << 9,
  WG_IN_RANDOM = 1 << 10,
  WG_METHOD = 1 << 11,
  WG_IN_PLACE = 1 << 12, /* a method with an underscore, which stores the result in its receiver */

  /* What is special about it. */
  WG_TAKES_OUT = 1 << 13,
  WG_TAKES_INPLACE = 1 << 14,   /* its last parameter is inplace= */
  WG_WRITES_DIRECTLY = 1 << 15, /* in place, the binding writes to call->out by itself */
  WG_TAKES_SPARSE = 1 << 16,
  WG_TAKES_OUT_PAIR = 1 << 17, /* out=(values, indices) */
  WG_POINTWISE = 1 << 18,      /* it takes several steps, but its result has the strides of one */

  WG_BOTH = WG_IN_TORCH | WG_METHOD,
  WG_BOTH_OUT = WG_BOTH | WG_TAKES_OUT,
  WG_EVERY_FORM = WG_BOTH_OUT | WG_IN_PLACE,
} WgForms;

#define WG_MAX_ARGUMENTS 12

/* Every field is zero for an argument that is None, or left out with that default. */
typedef struct
{
  WgValue value; /* borrowed; WG_NO_VALUE unless the script gave something but None */
  union
  {
    WgTensor *tensor;
    int64_t integer;
    double real;
    const char *text;
    WgDtype dtype;
    WgDevice *device;
    WgGenerator *generator;
  };
  int count;
  union
  {
    int64_t *integers;
    WgTensor **tensors;
  };
} WgArg;

#define wg_given(arg) ((arg).value.type != NULL)

typedef struct
{
  const char *name;
  int data; /* the row's */
  int n_args;
  WgTensor *out; /* a binding may ignore it: the result is then copied there */
  WgValue value; /* a result that is no tensor */
} WgOpCall;

typedef struct
{
  WgTensor *(*call) (WgScope *s, const WgArg *list, WgOpCall *call);
  const char *argument_names; /* separated by ", " */
} WgBindingFunction;

/* Starts the binding @name, whose body gets `s`, `call` and `args`. The other words become the
 * fields of `args`. They are the signature's first parameters, in order; test-op-table checks that.
 * Rows may share a binding and spell a parameter differently, if one spells all as it does. */
#define WG_DEFINE_BINDING(name, ...)                                                               \
  typedef struct                                                                                   \
  {                                                                                                \
    WgArg first_[0], ##__VA_ARGS__;                                                                \
  } name##_arguments;                                                                              \
  static WgTensor *name##_body (WgScope *s, const name##_arguments *args, WgOpCall *call);         \
  static WgTensor *name##_call (WgScope *s, const WgArg *list, WgOpCall *call)                     \
  {                                                                                                \
    return name##_body (s, (const name##_arguments *) list, call);                                 \
  }                                                                                                \
  static const WgBindingFunction name[] = { { name##_call, WG_AS_TEXT (__VA_ARGS__) } };           \
  static WgTensor *name##_body (WgScope *s, const name##_arguments *args, WgOpCall *call)
#define WG_AS_TEXT(...) #__VA_ARGS__

typedef struct
{
  const char *names; /* separated by spaces */
  const char *signature;
  const WgBindingFunction *run;
  int data; /* where rows share a binding: the op, type or dimension that this one stands for */
  WgForms forms;
  const char *grad_fn; /* what PyTorch calls the result's history, for an op of several steps */
} WgBinding;

/* Each ends with NULL names. */
extern const WgBinding wg_create_bindings[];
extern const WgBinding wg_random_bindings[];
extern const WgBinding wg_pointwise_bindings[];
extern const WgBinding wg_clamp_bindings[];
extern const WgBinding wg_reduce_bindings[];
extern const WgBinding wg_sort_bindings[];
extern const WgBinding wg_shape_bindings[];
extern const WgBinding wg_split_bindings[];
extern const WgBinding wg_join_bindings[];
extern const WgBinding wg_index_bindings[];
extern const WgBinding wg_linalg_bindings[];
extern const WgBinding wg_activation_bindings[];
extern const WgBinding wg_layer_bindings[];
extern const WgBinding wg_loss_bindings[];
extern const WgBinding wg_convert_bindings[];
extern const WgBinding wg_autograd_bindings[];
extern const WgBinding wg_sparse_bindings[];
extern const WgBinding wg_setting_bindings[];

/* All of the above; ends with NULL. */
extern const WgBinding *const wg_binding_tables[];

/* Adds every entry to its modules, and to wg_tensor_methods. */
void wg_bindings_install (WgModule *torch);
extern const WgFunction *wg_tensor_methods[];
extern const WgNativeProperty wg_tensor_properties[];

/* The ref and unref of a type whose values point to a WgTensor. */
void wg_tensor_value_ref (void *pointer);
void wg_tensor_value_unref (void *pointer);

/* A binding whose result is not one tensor ends with `return wg_give (...)`. That takes over
 * @value, and returns NULL. The second makes a tuple of that @type. */
WgTensor *wg_give (WgOpCall *call, WgValue value);
WgTensor *wg_give_tensors (WgScope *s, WgOpCall *call, const WgType *type, WgTensor *const *tensors,
                           int count);

/* Fails with a Python exception of that @kind. Returns NULL. */
void *wg_scope_raise (WgScope *s, WgRaise kind, const char *format, ...) G_GNUC_PRINTF (3, 4);

/* The position of @arg's text in the NULL-terminated @choices; -1 after a failure. */
int wg_choose (WgScope *s, const WgArg *arg, WgRaise kind, const char *const *choices);

/* PyTorch raises RuntimeError for a choice that its C++ checks, and ValueError for one that its
 * Python does, as in torch.nn. */
#define wg_choose_from(s, arg, ...)                                                                \
  wg_choose ((s), (arg), WG_RAISE_RUNTIME, (const char *const[]){ __VA_ARGS__, NULL })
#define wg_choose_value_from(s, arg, ...)                                                          \
  wg_choose ((s), (arg), WG_RAISE_VALUE, (const char *const[]){ __VA_ARGS__, NULL })

/* The dimensions of @x that an `ints` or `int` argument names; all of them if it is None. */
WgDims wg_arg_dims (WgScope *s, const WgArg *arg, const WgTensor *x);

/* @x as a `dtype` argument says, if it was given. */
WgTensor *wg_arg_cast (WgScope *s, const WgArg *dtype, WgTensor *x);

/* The positions of @x's true elements, as a tuple with a vector for each dimension. */
WgValue wg_nonzero_as_tuple (WgScope *s, WgTensor *x);

/* The tuple of @x's slices along @dim. */
WgValue wg_unbind (WgScope *s, WgTensor *x, int64_t dim);

/* What calling torch.Tensor, or a class such as torch.LongTensor, does. */
WgValue wg_construct_tensor (const WgCall *call, WgDtype dtype, GError **error);

/* The type of classes such as torch.LongTensor, whose values hold a WgDtype; and such a class's
 * name. */
extern const WgType wg_legacy_type;
const char *wg_dtype_legacy_name (WgDtype dtype);

/* Each adds a reference to what it is given. A storage is counted in elements of @dtype. */
WgValue wg_value_grad_fn (WgNode *node);
WgValue wg_value_storage (const WgTensor *x, WgDtype dtype);

/* torch.Generator, and a named constant such as torch.strided, whose value points to its name. */
extern const WgType wg_generator_type;
extern const WgType wg_constant_type;
WgValue wg_default_generator_new (void);
WgGenerator *wg_value_get_generator (WgValue value); /* NULL for the default one */
WgValue wg_value_constant (const char *name);
gboolean wg_value_is_constant (WgValue value, const char *name);

void wg_torch_fill_types (WgModule *torch);
void wg_torch_fill_grad_modes (WgModule *torch);
