"""The arguments with which each documented operation is called; templates.py has the syntax."""

from dataclasses import dataclass, field

from .inputs import Traits


@dataclass
class Call:
    """With @is_expression, @template is a whole expression. Statements may precede it, after "; "."""

    names: str
    template: str
    traits: Traits = field(default_factory=Traits)
    is_expression: bool = False


def expression(names: str, template: str, traits: Traits | None = None) -> Call:
    return Call(names, template, traits or Traits(), is_expression=True)


FLOAT = Traits(floats=True)
EXTREME = Traits(extreme=True)
FINITE = Traits(finite=True)
DISTINCT = Traits(distinct=True)
FINITE_FLOAT = Traits(floats=True, finite=True)
ANY_STRIDES = Traits(any_strides=True)

# PyTorch picks among kernels, which lay results out and multiply infinities by zero in their own ways.
FUSED = Traits(floats=True, finite=True, any_strides=True)

OPERAND = "<{y}|{y}|{number}>"
KEEP = "<|, keepdim={flag}>"
ALONG = "<|, {dim}" + KEEP + ">"
OVER = "<|, {dim}" + KEEP + "|, {dims}" + KEEP + ">"
AS_FLOAT = "<|||, dtype={float_dtype}>"
AS_ANY = "<|, dtype={dtype}>"
ORDER = "<0|1|2|2|3|0.5|-1|inf|-inf>"
REDUCTION = "<|, reduction='sum'|, reduction='none'>"
FACTORS = "<|, beta=<0|2|-1|0.5>><|, alpha=<2|-1|0.5>>"
OPERATOR = "<+|-|*|/|//|%|**|&|^>"

CREATION = [
    Call("arange", "<{real}|{real}, {real}|{real}, {real}, {real}>" + AS_ANY),
    Call("linspace", "{real}, {real}, <0|1|2|3|4|7>" + AS_ANY),
    Call("logspace", "<0|1|-1|2>, <0|1|2>, <0|1|2|3|5><|, 2|, 0.5>" + AS_FLOAT),
    Call(
        "tensor as_tensor asarray",
        "<{x}|{number}|[{number}, {number}]|[]|[[{number}], [{number}]]>" + AS_FLOAT,
    ),
    Call("zeros ones", "{new_shape}" + AS_ANY),
    Call("full", "{new_shape}, {number}" + AS_ANY, EXTREME),
    Call("zeros_like ones_like", "{x}" + AS_ANY),
    Call("full_like", "{x}, {number}" + AS_ANY, EXTREME),
    Call("new_zeros new_ones", "{x}, {new_shape}" + AS_ANY),
    Call("new_full", "{x}, {new_shape}, {number}" + AS_ANY),
    Call("new_tensor", "{x}, [{number}, {number}]", FINITE),
    Call("eye", "{size:n}<|, {size:m}>" + AS_ANY),
    Call("tril_indices triu_indices", "{size:n}, {size:m}, {small}"),
    expression(
        "empty empty_like new_empty",
        "<torch.empty({new_shape})|torch.empty_like({x})|{x}.new_empty(2)>.zero_()",
    ),
    expression("from_numpy numpy", "y = torch.from_numpy({x}.detach().numpy()); y.fill_(1).clone()"),
    Call("constant_", "{x}, {number}"),
    Call("ones_ zeros_", "{x}"),
]

FACTS = [
    Call("clone is_complex is_floating_point numel contiguous cpu dim element_size get_device", "{x}"),
    Call("is_contiguous is_signed item ndimension nelement size storage_offset stride tolist zero_", "{x}"),
    Call("bfloat16 bool double float half type is_tensor", "{x}", EXTREME),
    Call("byte char short int long", "{x}", FINITE),
    Call("to", "{x}, <{dtype}|{y}><|, copy=True>", FINITE),
    Call("type type_as copy_", "{x}, {y}", FINITE),
    Call("copy_", "{x}, <{alike}|{again}>"),
    Call("fill_", "{x}, <{number}|{t:}>", EXTREME),
    Call("can_cast promote_types", "{dtype}, {dtype}"),
    Call("result_type", "{x}, " + OPERAND),
    expression("attributes", "{x}.<shape|ndim|T|mT|data|is_leaf|real|itemsize|nbytes|_base|_version>"),
]

POINTWISE = [
    Call(
        "abs absolute acos acosh arccos arccosh arcsin arcsinh arctan arctanh asin asinh atan atanh"
        " bitwise_not ceil cos cosh deg2rad erfc exp exp2 expit expm1 fix floor frac"
        " isfinite isinf isnan isneginf isposinf"
        " log log10 log1p log2 logical_not neg negative rad2deg reciprocal round rsqrt sgn sigmoid"
        " sign signbit sin sinh sqrt square tan tanh trunc",
        "{x}",
        EXTREME,
    ),
    # In halves, PyTorch's is 0 for a tiny value.
    Call("erf", "{x}"),
    Call("erf", "{x}.double()", EXTREME),
    Call("round", "{x}, decimals=<0|1|-1|2>", FLOAT),
    # Adding 0 turns -0 into 0. At -0, the sign of PyTorch's gradient depends on the row's length.
    Call("logit", "{x}.add(0)"),
    Call("logit", "{x}, <0.25|1e-6|0.75>", FINITE),
    Call("nan_to_num", "{x}<|, 1.5|, 2., 3.|, neginf=-7.>"),
    Call("add sub subtract rsub", "{x}, " + OPERAND + "<||, alpha=<{real}|True>>"),
    Call("add mul", "{x}, {again}"),
    Call(
        "mul multiply true_divide copysign eq ne not_equal lt less le less_equal gt greater ge greater_equal"
        " bitwise_and bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift",
        "{x}, " + OPERAND,
        EXTREME,
    ),
    Call("floor_divide fmod remainder pow float_power xlogy", "{x}, " + OPERAND),
    Call("div divide", "{x}, " + OPERAND + "<|, rounding_mode='trunc'|, rounding_mode='floor'>"),
    Call("maximum minimum max min fmax fmin logical_and logical_or logical_xor equal", "{x}, {y}", EXTREME),
    Call("hypot logaddexp", "{x}, {y}"),
    Call("atan2 arctan2", "{x}, {kindred}"),
    # PyTorch has no gradient for the values at zero, and in place it gives 0 instead of an error.
    Call("heaviside", "{x}, {alike}.detach()"),
    Call("addcmul addcdiv", "{x}, {kindred}, {kindred}<|, value={number}>"),
    Call("lerp", "{x}, {alike}, <{alike}|{number}>"),
    Call("isclose allclose", "{x}, {alike}<|, 0.5|, 0, 1|, 0, 0><|, equal_nan=True>"),
    Call("assert_close", "{x}, <{again}|{same}><|, rtol=9, atol=9><|, equal_nan=True>"),
    Call("clamp clip", "{x}, <{number}|{y}|max={number}|max={y}|{number}, {number}|{y}, {y}>"),
    Call("clamp_min clamp_max", "{x}, " + OPERAND),
    Call("masked_fill", "{x}, {mask}, <{number}|{t:}>"),
    expression(
        "where",
        "x = {x}; <x.where({mask}, {y})|torch.where({mask}, <x|{number}>, " + OPERAND + ")|torch.where(x)>",
    ),
    expression("operators", "{x} " + OPERATOR + " " + OPERAND),
    expression("operators", "x = {x}; ({number}) <" + OPERATOR + "|==|!=> x"),
    # PyTorch's gradient of 0 ** False is NaN, though that of 0 ** 0 is 0.
    expression("operators", "x = {x}; x <+|-|*|/|//|%|&|^>= " + OPERAND + "; x"),
    expression("operators", "x = {x}; x **= <{y}|{real}>; x"),
    expression("operators", "<-|+|~|abs|bool|float|len|list>({x})"),
    expression("operators", "x = {x}; " + OPERAND + " in x"),
]

REDUCTIONS = [
    Call("all any amax amin", "{x}" + OVER, EXTREME),
    Call("sum mean nansum nanmean", "{x}" + OVER + AS_FLOAT),
    Call("sum", "{x}" + OVER + AS_ANY, FINITE),
    # A long product in halves may overflow on the way, in one order and not in another.
    Call("prod", "<{t:}|{t:n}|{t:32}|{t:212}|{t:02}>" + ALONG + AS_FLOAT),
    Call("prod", "{x}" + ALONG + ", dtype=torch.float64"),
    Call("count_nonzero", "{x}<|, {dim}|, {dims}>"),
    Call("cumsum cumprod", "{x}, {dim}" + AS_FLOAT),
    Call("softmax log_softmax softmin", "{x}, {dim}" + AS_FLOAT, FLOAT),
    Call("logsumexp", "{x}, <{dim}|{dims}>" + KEEP),
    # With dim=(), PyTorch's gradient is infinite by mistake.
    Call("std var", "{x:1}<|, {some_dims}" + KEEP + "><|, correction=<0|0.5>>", FLOAT),
    Call("std var", "{x}.detach(), correction=2", FLOAT),
    # Whether the mean of an infinity is NaN depends on where in the row it is.
    Call("std_mean var_mean", "{x:1}<|, {some_dims}" + KEEP + "><|, correction=0>", FINITE_FLOAT),
    Call("diff", "{x:1}, <0|1|1|2>, {dim}"),
    Call("norm vector_norm", "{x}<|, " + ORDER + OVER + ">", FLOAT),
    Call("norm", "{t:nm}, <'fro'|1|-1|inf|-inf><|, (1, 0)>" + KEEP, FLOAT),
    Call("dist pairwise_distance", "{x}, {alike}<|, " + ORDER + ">", FLOAT),
]

ORDERING = [
    Call("max min argmax argmin", "{x}" + ALONG, EXTREME),
    # Along an expanded dimension, PyTorch's median reads other rows by mistake.
    Call("median", "{x}.clone()" + ALONG, EXTREME),
    Call("aminmax", "{x}<|, dim={dim}>" + KEEP),
    Call("sort argsort", "{x}, dim={dim}, descending={flag}, stable=True", EXTREME),
    Call("sort argsort", "{x}<|, {dim}|, {dim}, True>", DISTINCT),
    Call("topk", "{x}, {count}, {dim}, {flag}", DISTINCT),
    Call("kthvalue", "{x}, {count}, {dim}" + KEEP, DISTINCT),
    expression("topk kthvalue", "{x}.detach().<topk|kthvalue>({count}, {dim}).values"),
    Call("mode", "{t:nm}" + ALONG, FINITE),
    Call("cummax cummin", "{x}, {dim}"),
    Call(
        "quantile",
        "{x}, <0|0.25|0.5|0.3|1|{p:q}>" + ALONG,
        Traits(floats=True, distinct=True, any_strides=True),
    ),
    Call("unique_consecutive", "{x}, return_inverse={flag}, return_counts={flag}"),
    # NaNs sort as ties, so their order is open.
    Call("unique", "{x}, return_counts={flag}"),
    Call("unique", "{x}, return_inverse=True", FINITE),
    Call(
        "unique unique_consecutive", "{x:1}, return_inverse={flag}, return_counts={flag}, dim={dim}", FINITE
    ),
    Call("bincount", "{labels:5n}<|, {t:n}><|, minlength={size:m}>"),
    Call("histc", "{x}, <1|2|4><|, -2, 2|, 0, 4|, 1, 1>", FLOAT),
    Call("searchsorted", "<{t:n}.sort()[0], <{t:ab}|{number}>|{t:an}.sort()[0], {t:ab}>, right={flag}"),
    Call("bucketize", "{x}, {t:n}.sort()[0], right={flag}, out_int32={flag}"),
    Call("isin", "{x}, <{t:n}|{y}|{number}>, invert={flag}"),
]

PRODUCTS = [
    Call("matmul", "<{t:k}|{t:mk}|{t:bmk}|{t:a1mk}>, <{t:k}|{t:kn}|{t:bkn}>"),
    expression("operators", "<{t:k}|{t:mk}|{t:bmk}> @ <{t:k}|{t:kn}|{t:bkn}>"),
    Call("mm", "{t:mk}, {t:kn}", ANY_STRIDES),
    Call("mv", "{t:mk}, {t:k}"),
    Call("bmm", "{t:bmk}, {t:bkn}"),
    Call("dot vdot", "{t:k}, {t:k}"),
    Call("addmm", "<{t:mn}|{t:n}|{t:}>, {t:mk}, {t:kn}" + FACTORS),
    # With alpha=0, some BLAS routines skip the product and its NaNs.
    Call("addmm", "{t:mn}, {t:mk}, {t:kn}, alpha=0", FINITE),
    # With no columns, PyTorch forgets to broadcast.
    Call("addmv", "<{t:m}, {t:mk}, {t:k}|{t:}, {t:MK}, {t:K}>" + FACTORS),
    Call("baddbmm", "<{t:bmn}|{t:n}>, {t:bmk}, {t:bkn}" + FACTORS),
    Call("outer ger", "{t:m}, {t:n}"),
    Call("inner", "<{t:}|{t:k}|{t:mk}>, <{t:}|{t:k}|{t:nk}>"),
    Call("kron", "<{t:}|{t:a}|{t:ab}>, <{t:m}|{t:mn}>"),
    Call(
        "tensordot", "<{t:mab}, {t:abn}|{t:ma}, {t:an}, 1|{t:a}, {t:b}, 0|{t:amb}, {t:ba}, ([0, 2], [1, 0])>"
    ),
    Call("einsum", "<'i,i'|'i,i→'|'i,i→i'|'i,j'|'i,j→'>, {t:i}, {t:i}", ANY_STRIDES),
    Call("einsum", "<'ij,jk'|'ij,jk→ki'|'ij,jk→i'|'ij,jk→ijk'>, {t:ij}, <{t:jk}|{t:1k}>", ANY_STRIDES),
    Call("einsum", "<'ii'|'ii→i'|'ij→'|'ji'|'ij→j'|'...j→...'>, {t:ii}", ANY_STRIDES),
    Call("einsum", "<'...ij,...jk'|'bij,bjk→bik'>, {t:bij}, {t:bjk}", ANY_STRIDES),
    Call("einsum", "'i,ij,j', {t:i}, {t:ij}, {t:j}", ANY_STRIDES),
    Call("cross", "<{t:3}, {t:3}|{t:n3}, {t:n3}|{t:3n}, {t:31}, dim=0>"),
    Call("trace", "{t:mn}"),
    Call("det inverse inv", "<{solvable:nn}|{solvable:bnn}>"),
    Call("solve", "<{solvable:nn}|{solvable:bnn}>, <{t:n}|{t:nk}>", FUSED),
    Call("matrix_power", "<<{t:nn}|{t:bnn}>, <0|1|2|3|4>|{solvable:nn}, <-1|-2>>"),
    # Its kernel for the CPU loses some NaNs.
    Call("cdist", "<{t:mk}|{t:bmk}>, {t:nk}<|, <0|1|3|0.5|inf>>", FINITE_FLOAT),
    Call("cov", "<{t:n}|{t:mn}><|, correction=0>"),
    Call("corrcoef", "<{t:n}|{t:mn}>", DISTINCT),
]

VIEWS = [
    Call(
        "conj ravel t t_ atleast_1d atleast_2d atleast_3d detach detach_ requires_grad_ Parameter Variable",
        "{x}",
    ),
    Call("view reshape", "{x}, {reshaped}"),
    Call("view", "{x}, <torch.int32|torch.uint8|torch.int16>", FINITE),
    Call("view_as reshape_as expand_as broadcast_tensors", "{x}, {y}"),
    Call("expand broadcast_to", "{x}, <[]|[2]|[0]|[1, 3]> + {own_shape}"),
    Call("expand", "{t:n1}, <-1|{size:n}>, {size:m}"),
    Call("sum_to_size", "{t:nm}, <[]|[1]|[{size:m}]|[{size:n}, 1]|{own_shape}>"),
    expression("resize_", "x = {t:4}.clone(); view = x[1:]; x.resize_({new_shape}).fill_(7); x, view"),
    Call("as_strided", "{t:34}.contiguous(), <[2, 2]|[3, 1]|[0, 2]>, <[1, 1]|[0, 2]|[3, 1]><|, 1>"),
    Call("broadcast_shapes", "{new_shape}, <[]|[1]|[2, 1]>"),
    Call("chunk split tensor_split", "{x:1}, <1|2|3>, {dim}"),
    Call("tensor_split", "{x:1}, [{small}, {small}], {dim}"),
    Call("hsplit vsplit", "{x:1}, <1|2|[1]|[1, 3]>"),
    Call("diagonal", "{x:2}, {small}<|, {any_dim}, {any_dim}>"),
    Call("flatten", "{x}<|, {dim}|, {any_dim}, {any_dim}>"),
    Call("moveaxis movedim swapaxes swapdims transpose transpose_", "{x}, {any_dim}, {any_dim}"),
    Call("permute", "{x}, {order}"),
    Call("narrow", "{x:1}, {dim}, <0|1|-1>, {count}"),
    Call("select", "{x:1}, {dim}, <0|1|-1>"),
    Call("squeeze squeeze_", "{x}<|, {dim}|, {dims}>"),
    Call("unsqueeze unsqueeze_ unbind", "{x}, {dim}"),
    Call("unflatten", "{x:1}, {dim}, <(1, -1)|({length}, 1)|(2, -1)>"),
    Call("unfold", "{x}, {dim}, {count}, <1|2|3>"),
    Call("meshgrid", "{t:n}<|, {t:m}|, {t:}, {t:k}>, indexing=<'ij'|'xy'>"),
]

JOINS = [
    Call("cat concat concatenate stack", "[{x}<|, {same}|, {y}|, {again}, {same}|, {t:0}>], {dim}"),
    Call("column_stack dstack hstack row_stack vstack", "[{x}<|, {same}|, {y}>]"),
    Call("block_diag", "{t:nm}<|, {t:k}|, {t:}, {y}>"),
    Call("diag diagflat diag_embed", "<{t:n}|{t:nm}><|, {small}>"),
    Call("flip", "{x}, {dims}"),
    Call("fliplr flipud", "{x:1}"),
    Call("repeat_interleave", "{x}, <0|1|2|{rows}><|, {dim}>"),
    Call("repeat tile", "<{t:}|{t:n}|{t:nm}>, <[2]|[1, 1]|[2, 0]|[1, 2, 1]>"),
    Call("roll", "{x}, <{small}|{small}, {dim}|[1, {small}], [0, -1]>"),
    Call("rot90", "{x:2}, {small}<|, [1, 0]|, [0, -1]>"),
    Call("tril triu", "{x:2}<|, {small}>"),
    Call("fill_diagonal_", "{t:nm}, {number}"),
    Call("pad", "{x:1}, <[1, 2]|[0, 0]|[-1, 1]|[1, 0, 0, 2]|[0, -1]><|, value={real}>"),
    Call(
        "pad", "<{t:cn}, <[1, 1]|[0, 2]|[-1, 1]>|{t:bcnm}, [1, 0, 0, 1]>, <'reflect'|'replicate'|'circular'>"
    ),
]

POSITIONS = [
    Call("argwhere nonzero", "{x}"),
    Call("nonzero", "{x}, as_tuple=True"),
    Call("gather", "{x}, {dim}, {index}"),
    Call("take", "{x}, {index}"),
    Call("take_along_dim", "{x}, {index}<|, {dim}>"),
    Call("index_select", "{x}, {dim}, {rows}"),
    Call("index_add", "{x}, {dim}, {rows}, {same}<|, alpha=<2|-1|0.5>>"),
    Call("index_copy", "{x}, {dim}, {permutation}, {same}"),
    Call("index_fill", "{x}, {dim}, {rows}, <{number}|{t:}>"),
    Call("index_put", "{t:nm}, <[{labels:nk}], <{t:km}|{t:}>, True|[{mask:n}], <{t:m}|{t:}>, {flag}>"),
    Call("scatter", "{x}, {dim}, <{index}, {number}|{same}.argsort(dim={dim}, stable=True), {same}>"),
    Call("scatter_add", "{x}, {dim}, {index}, {same}"),
    # Many terms meet in one place, where a sum in halves would stop growing.
    expression(
        "gather scatter_add",
        "x = {p:1}; at = torch.zeros(<300|2500>).long(); "
        "<x.gather(0, at).sum()|x.scatter_add(0, at, x.expand(len(at)))>",
    ),
    Call("masked_select", "{x}, {mask}"),
    Call("masked_scatter", "{x}, {mask}, {same}"),
    Call("embedding", "{labels:nab}, {t:nm}<|, 0|, -1>"),
    Call("one_hot", "{labels:nab}<|, {size:n}>"),
    expression("indices", "{x}[{key}]"),
    expression("indices", "{x:1}[{key}]"),
    expression("indices", "{x}[{full_mask}]"),
    expression(
        "indices", "x = {x}; x[<{key}|{key}|{full_mask}>] <=|=|+=|*=> <{number}|{t:}|{t:1}>; x", FINITE
    ),
    expression("indices", "x = {x}; key = lambda t: t[{key}]; key(x).<add_|mul_|copy_>(key({same})); x"),
]

LAYERS = [
    Call("relu logsigmoid mish silu softsign", "{x}", FLOAT),
    # In float64, PyTorch's slope is still a float32's 1 / 6.
    Call("hardsigmoid", "{x}.<detach|float>()", FLOAT),
    Call("relu silu leaky_relu", "{x}, inplace=True", FLOAT),
    Call("leaky_relu", "{x}<|, 0.5|, 2.|, -1.>", FLOAT),
    # At a NaN, their gradient in PyTorch depends on the strides.
    Call("celu elu hardswish hardtanh relu6 selu", "{x}.detach()", FLOAT),
    Call("celu elu hardswish hardtanh relu6 selu", "{x}<|, inplace=True>", FINITE_FLOAT),
    Call("celu elu", "{x}, <0.5|2.|-1.>", FINITE_FLOAT),
    Call("gelu", "{x}<|, approximate='tanh'>", FLOAT),
    Call("glu", "{x:1}, {dim}", FLOAT),
    Call("hardtanh", "{x}, <-2., 0.5|0, 0>", FINITE),
    Call("softplus", "{x}<|, 2.|, 1., 1.>", FLOAT),
    Call("dropout", "{x}, <0.|1.|0.5, False>", FLOAT),
    Call("linear", "<{t:k}|{t:mk}|{t:bmk}>, {t:nk}<|, {t:n}>", FLOAT),
    Call(
        "layer_norm", "{t:bnm}, <[{size:m}]<|, {t:m}|, {t:m}, {t:m}>|[{size:n}, {size:m}]>, eps=0.125", FLOAT
    ),
    Call("rms_norm", "{t:nm}, [{size:m}]<|, {t:m}><|, eps=0.125>", FLOAT),
    # PyTorch's gradient reads a weight or a mean with gaps as if it had none.
    Call(
        "batch_norm",
        "<{t:nc}|{t:ncm}>, {t:c}.detach().contiguous(), {p:c}.detach()<|, {t:c}.clone(), {t:c}>, eps=0.125",
        FUSED,
    ),
    # In halves, PyTorch rounds the batch's mean before it subtracts it.
    Call(
        "batch_norm",
        "<{t:nc}|{t:ncm}>.float(), {t:c}.detach().float().contiguous(), {p:c}.detach().float()"
        "<|, {t:c}.float().clone(), {t:c}.float()>, training=True, eps=0.125",
        FUSED,
    ),
    Call("normalize", "{x:1}, <1|2|2|3|inf>, {dim}<|, 0.5>", FLOAT),
    Call("cosine_similarity", "{x:1}, {alike}, {dim}<|, 0.5>", FLOAT),
    Call(
        "scaled_dot_product_attention",
        "{t:bnk}, {t:bmk}, {t:bmv}<|, {mask:nm}|, {t:nm}|, is_causal=True><|, scale=0.5>",
        FUSED,
    ),
    Call("conv1d", "<{t:bc5}|{t:c5}>, {t:ock}, <None|{t:o}>, <1|2>, <0|1|2>, <1|1|2>", FUSED),
    Call(
        "conv2d",
        "<{t:bc43}, {t:oc22}|{t:b433}, {t:2221}, groups=2>, stride=<1|2|(1, 2)>, padding=<0|1>",
        FUSED,
    ),
    Call(
        "max_pool1d avg_pool1d",
        "<{t:bc5}|{t:c4}>, <1|2|3><|, 1|, 2, 1>",
        Traits(floats=True, any_strides=True),
    ),
    Call(
        "max_pool2d avg_pool2d",
        "<{t:bc43}|{t:c34}>, <2|(1, 2)|3><|, 1|, 2, 1>",
        Traits(floats=True, any_strides=True),
    ),
]

LOSSES = [
    Call("mse_loss l1_loss huber_loss smooth_l1_loss", "{x}, {same}" + REDUCTION, FLOAT),
    Call("huber_loss", "{x}, {same}, delta=<0.5|2.>", FLOAT),
    Call("smooth_l1_loss", "{x}, {same}, beta=<0.|0.5|2.>", FLOAT),
    # In halves, the 1e-12 that keeps PyTorch from dividing by zero is itself zero.
    Call(
        "binary_cross_entropy", "{p:nm}.float(), {p:nm}.float()<|, {p:m}.detach().float()>" + REDUCTION, FLOAT
    ),
    Call(
        "binary_cross_entropy_with_logits",
        "{t:nm}, {p:nm}<|, {p:m}.detach()><|, pos_weight={p:m}.detach()>" + REDUCTION,
        FLOAT,
    ),
    Call("kl_div", "{t:nm}, {p:nm}, log_target={flag}<" + REDUCTION + "|, reduction='batchmean'>", FLOAT),
    Call(
        "nll_loss cross_entropy",
        "<{t:nc}, {labels:cn}|{t:c}, {labels:c}|{t:ncm}, {labels:cnm}><|, {p:c}.detach()><|, ignore_index=0>"
        + REDUCTION,
        FLOAT,
    ),
    Call(
        "cross_entropy",
        "{t:nc}, <{labels:cn}|{p:nc}><|, {p:c}.detach()><|, label_smoothing=0.25>" + REDUCTION,
        FLOAT,
    ),
]

VIEW = (
    "<[...]|[None]|.transpose(0, -1)|.flatten()|.unsqueeze(-1)[..., 0]|[None][:, 1:]|[None][..., ::2]"
    "|.detach()|.squeeze()|.contiguous()|[None].diagonal()|.unfold(-1, 1, 2)|[None].unbind()[0]|.float()>"
)
CHANGE = ".<mul_(2)|add_({t:})|mul_({t:})|zero_()|relu_()|clamp_(0, 2)|neg_()|copy_({t:})|cumsum_(0)|abs_()>"

# Steps that are exact for these values, so that a later comparison or floor sees the same on both sides.
STEP = (
    "<.abs()|.neg()|.floor()|.sign()|.relu()|.add({t:})|.mul({number})|.maximum({t:})|.clamp(max={number})"
    "|.eq({number})|.amax(-1)|.sum(0)|.cumsum(-1)|.sort(stable=True)[0]|.max(0)[0]|.nan_to_num(1, 2, 3)"
    "|.flip(0)|.double()|" + VIEW + ">"
)

SEQUENCES = [
    expression("aliases", f"x = {{x:1}}; a = x{VIEW}; b = a{VIEW}; <x|a|b>{CHANGE}; (x, a, b, a * 2)"),
    expression("aliases", f"x = {{x:1}}; a = x{VIEW}; y = <a * a|a + 1|a.relu()>; <x|a|y>{CHANGE}; (a, y)"),
    expression("aliases", f"x = {{x:1}}; a = x{VIEW}; a{CHANGE}; x{CHANGE}; a{VIEW}{CHANGE}; (x, a)"),
    expression("chains", "{x}" + STEP * 2),
    expression("chains", "{x}" + STEP * 3),
] * 6

SPARSE_MATRIX = (
    "s = <{t:nm}.to_sparse()|torch.sparse_coo_tensor({labels:22k}.clone(), {t:k}.clone(), (2, 2))>; "
)

AUTOGRAD_AND_SPARSE = [
    expression(
        "grad",
        "x = <{t:5}|{t:N2}|{t:3N2}>; "
        "y = x.<sin()|square()|sigmoid()|exp().cumsum(0)|softmax(0)|prod()|cumprod(0)|var()|norm()>.sum(); "
        "torch.autograd.grad(y, x, create_graph=True)",
        Traits(floats=True, finite=True, any_strides=True),
    ),
    expression(
        "backward retain_grad",
        "x = {x} * 2; x.retain_grad(); (x * x).backward({same}.detach()); x.grad",
        ANY_STRIDES,
    ),
    expression(
        "sparse_coo_tensor to_sparse to_sparse_coo to_dense",
        SPARSE_MATRIX + "<s|s.t()|(s * 2)|(s + s)|(-s)|s.abs()>.to_dense()",
    ),
    expression(
        "coalesce dense_dim indices _indices is_coalesced _nnz sparse_dim values _values",
        SPARSE_MATRIX
        + "s.detach().<coalesce().<indices|values|_nnz>|_indices|_values"
        + "|is_coalesced|dense_dim|sparse_dim>()",
        ANY_STRIDES,
    ),
    expression(
        "to_sparse",
        "s = {t:nm}.detach().to_sparse(); u = s.<t()|transpose(0, 0)|clone()|detach()|mul(2)>; "
        "s.<_values|_indices>().zero_(); u._indices(), u._values()",
        ANY_STRIDES,
    ),
    expression("spmm", "<torch.spmm|torch.mm|torch.sparse.mm>({t:mk}.to_sparse(), {t:kn})", FUSED),
]

CALLS = [
    *CREATION,
    *FACTS,
    *POINTWISE,
    *REDUCTIONS,
    *ORDERING,
    *PRODUCTS,
    *VIEWS,
    *JOINS,
    *POSITIONS,
    *LAYERS,
    *LOSSES,
    *SEQUENCES,
    *AUTOGRAD_AND_SPARSE,
]

# Their results are random, depend on the machine, or are settings that would outlast a case.
NOT_COMPARED = """
    bernoulli multinomial initial_seed manual_seed manual_seed_all normal rand rand_like randint randint_like
    randn randn_like randperm exponential_ normal_ random_ uniform_ kaiming_normal_ kaiming_uniform_
    xavier_normal_ xavier_uniform_ cuda data_ptr pin_memory record_stream storage untyped_storage
    is_grad_enabled get_default_dtype set_default_dtype set_printoptions
""".split()
