"""Makes a case: a short script that calls one operation, and reports all that can be seen of it."""

import pathlib
import random
import re
from dataclasses import dataclass

from .calls import CALLS, NOT_COMPARED, Call
from .inputs import Inputs
from .templates import Filler

# Both sides run this first. It keeps to what the console has.
PRELUDE = """
import torch
inf, nan = float('inf'), float('nan')

def make(values, shape, dtype):
    return torch.tensor(values, dtype=dtype).reshape(shape).clone()

def tensors_in(value):
    if isinstance(value, (tuple, list)):
        return [tensor for item in value for tensor in tensors_in(item)]
    return [value] if isinstance(value, torch.Tensor) else []

def shares_memory(a, b):
    return a.numel() * b.numel() > 0 and a.untyped_storage().data_ptr() == b.untyped_storage().data_ptr()

def describe(value, inputs, with_strides=True):
    if isinstance(value, (tuple, list)):
        return [describe(item, inputs, with_strides) for item in value]
    if not isinstance(value, torch.Tensor):
        return value if value is None or isinstance(value, (bool, int, float)) else str(value)
    strides = [step for step, size in zip(value.stride(), value.shape) if size > 1 and value.numel() > 0]
    return {'dtype': str(value.dtype), 'shape': list(value.shape), 'values': value.reshape(-1).tolist(),
            'requires_grad': value.requires_grad, 'strides': strides if with_strides else None,
            'shares': [shares_memory(value, other) for other in inputs]}

def gradients(result, leaves):
    outputs = [output for output in tensors_in(result) if output.requires_grad]
    if not outputs or not leaves:
        return None
    seeds = [((torch.arange(y.numel()) + 1) % 4 * 1.5 - .5).reshape(y.shape).to(y.dtype) for y in outputs]
    try:
        found = torch.autograd.grad(outputs, leaves, seeds, retain_graph=True, allow_unused=True)
    except RuntimeError:
        return 'refused'
    found = [torch.zeros_like(leaf) if grad is None else grad for grad, leaf in zip(found, leaves)]
    return [{'dtype': str(grad.dtype), 'values': grad.reshape(-1).tolist()} for grad in found]

def report(result, inputs, leaves, change=None, with_strides=True):
    seen = {'result': describe(result, inputs, with_strides), 'inputs': describe(inputs, [], with_strides)}
    seen['gradients'] = gradients(result, leaves)
    if change:
        change()
        seen['after_change'] = gradients(result, leaves)
    return seen

def attempt(case):
    try:
        print(case())
    except Exception as error:
        print([str(error)[:200]])
"""


@dataclass
class Case:
    name: str
    lines: list[str]
    may_cancel: bool

    def source(self) -> str:
        body = "".join(f"    {line}\n" for line in self.lines)
        return f"def case():\n{body}attempt(case)\n"


def read_spellings(page: pathlib.Path) -> dict[str, list[str]]:
    """From each operation that the page lists to the ways to call it: torch.add, .add and .add_."""
    prefixes = {"Function": ["torch."], "Method": ["."], "Function and method": ["torch.", "."]}
    spellings: dict[str, list[str]] = {}
    # Each item of the page's lists is "- **Owner**: `name`, `other(_)`", and may go on over more lines.
    items = re.findall(r"^- \*\*(.+?)\*\*:(.*(?:\n  .*)*)", page.read_text(encoding="utf-8"), re.M)
    for owner, names in items:
        for name, in_place in re.findall(r"`(\w+)(\(_\))?`", names):
            ways = spellings.setdefault(name, [])
            ways += [prefix + name for prefix in prefixes.get(owner, [owner + "."])]
            if in_place:
                ways.append(f".{name}_")
    return spellings


def find_uncovered(spellings: dict[str, list[str]]) -> list[str]:
    covered = {name for call in CALLS for name in call.names.split()}
    return sorted(set(spellings) - covered - set(NOT_COMPARED))


def spell_call(spelling: str, arguments: str, inputs: Inputs) -> str:
    if spelling.startswith("."):
        receiver = re.match(r"[^,]*", arguments)
        assert receiver
        return f"{receiver[0]}{spelling}({arguments[receiver.end() + 2 :]})"
    if not inputs.leaves and inputs.chance(0.1):
        arguments += f", out={inputs.exactly([], [0], inputs.dtype)}"
    return f"{spelling}({arguments})"


def make_case(rng: random.Random, name: str, call: Call, spellings: dict[str, list[str]]) -> Case:
    inputs = Inputs(rng, call.traits)
    text = Filler(inputs).fill(call.template)
    if not call.is_expression:
        text = spell_call(rng.choice(spellings[name]), text, inputs)
    *statements, result = text.split("; ")

    # A change before the backward pass must be refused, or else leave the same gradients.
    arguments = [result, f"[{', '.join(inputs.names)}]", f"[{', '.join(inputs.leaves)}]"]
    if inputs.leaves and inputs.chance(0.1):
        arguments.append(f"lambda: {rng.choice(inputs.names)}.detach().zero_()")
    if call.traits.any_strides:
        arguments.append("with_strides=False")
    lines = [*inputs.lines, *statements, f"return report({', '.join(arguments)})"]
    return Case(name, lines, may_cancel=not call.traits.extreme)


def make_cases(seed: int, count: int, spellings: dict[str, list[str]], only: list[str]) -> list[Case]:
    """The operations take turns, so that each gets its share."""
    turns = [(name, call) for call in CALLS for name in call.names.split() if not only or name in only]
    rng = random.Random(seed)
    return [make_case(rng, *turns[i % len(turns)], spellings) for i in range(count)]
