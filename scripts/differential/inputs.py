"""Random tensors and arguments, as source text that both Python and the console run."""

import math
import random
from dataclasses import dataclass, field

FLOATS = ["float32"] * 5 + ["float64"] * 2 + ["float16", "bfloat16"]
INTEGERS = ["int64"] * 3 + ["int32", "int16", "int8", "uint8", "bool"]
SIZES = [0] + [1] * 3 + [2] * 5 + [3] * 5 + [4] * 2 + [5]

# The most elements of a tensor without ties. A view with gaps stores twice as many, which still fit int8.
MAX_DISTINCT = 60

# Few and exact in every type, so that ties and the edges of functions are common.
ORDINARY = ["0.", "0.", "1.", "1.", "-1.", "2.", "-2.", "3.", "-3.", ".5", "-.5", ".25", "1.5", "2.5", "6."]
SPECIAL = ["nan", "nan", "inf", "-inf", "-0."]
EXTREME = ["1e-30", "-1e30", "3e38", "6e4", "-200.", "90.", "1e-4", "16777217."]
PROBABILITIES = ["0.", "1.", ".5", ".25", ".75", ".125"]
INTEGER_EXTREMES = {
    "int64": [2**62, -(2**63) + 1, 2**53 + 1],
    "int32": [2**31 - 1, -(2**31) + 1, 2**24 + 1],
    "int16": [32767, -32768, 2049],
    "int8": [127, -128, 100],
    "uint8": [255, 128, 200],
}


@dataclass
class Traits:
    """What an operation needs of its inputs."""

    floats: bool = False  # PyTorch has it only for floating types
    finite: bool = False  # PyTorch leaves its answer open for NaN and infinities
    distinct: bool = False  # PyTorch leaves its answer open for ties
    extreme: bool = False  # no sum cancels in it, so huge and tiny values are compared digit by digit
    any_strides: bool = False  # PyTorch's depend on the library that it calls


@dataclass
class Inputs:
    """Writes the lines that make a case's tensors."""

    rng: random.Random
    traits: Traits
    lines: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    leaves: list[str] = field(default_factory=list)
    has_gaps: bool = False

    def __post_init__(self) -> None:
        self.dtype = self.any_dtype()
        self.with_special = not self.traits.finite and self.chance(0.4)
        self.with_extreme = self.traits.extreme and self.chance(0.15)
        self.with_grad = self.chance(0.5)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def any_dtype(self) -> str:
        float_share = 0.97 if self.traits.floats else 0.65
        dtype = self.rng.choice(FLOATS if self.chance(float_share) else INTEGERS)
        return "int8" if dtype == "bool" and self.traits.distinct else dtype

    def any_shape(self, min_rank: int) -> list[int]:
        rank = max(min_rank, self.rng.choice([0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4]))
        shape = [self.rng.choice(SIZES) for _ in range(rank)]
        # Both sides switch to vector code for longer rows.
        if 1 <= rank <= 2 and self.chance(0.1):
            shape[-1] = self.rng.choice([17, 40])
        if self.traits.distinct and math.prod(shape) > MAX_DISTINCT:
            return self.any_shape(min_rank)
        return shape

    def element(self, dtype: str) -> str:
        if dtype == "bool":
            return self.rng.choice(["True", "False"])
        if dtype in INTEGERS:
            if self.with_extreme and self.chance(0.3):
                return str(self.rng.choice(INTEGER_EXTREMES[dtype]))
            return str(self.rng.randint(0 if dtype == "uint8" else -3, 5))
        if self.with_special and self.chance(0.25):
            return self.rng.choice(SPECIAL)
        if self.with_extreme and self.chance(0.3):
            return self.rng.choice(EXTREME)
        return self.rng.choice(ORDINARY)

    def elements(self, dtype: str, count: int) -> list[str]:
        if not self.traits.distinct:
            return [self.element(dtype) for _ in range(count)]
        values = [str(value) for value in self.rng.sample(range(max(count, 9)), count)]
        if self.with_special and dtype in FLOATS and count > 0:
            values[self.rng.randrange(count)] = self.rng.choice(["nan", "inf", "-inf"])
        return values

    def declare(self, source: str, dtype: str) -> str:
        name = f"t{len(self.names)}"
        self.names.append(name)
        if not (self.with_grad and dtype in FLOATS and self.chance(0.85)):
            self.lines.append(f"{name} = {source}")
            return name

        # Half of them have a history, since a leaf cannot be changed in place.
        leaf = f"{name}_leaf"
        self.leaves.append(leaf)
        self.lines.append(f"{leaf} = {source}.detach().requires_grad_()")
        self.lines.append(f"{name} = {leaf}" + self.rng.choice(["", ".clone()", ".clone()", ".clone()[...]"]))
        return name

    def exactly(self, values: list[str], shape: list[int], dtype: str) -> str:
        return self.declare(f"make([{', '.join(values)}], {shape}, torch.{dtype})", dtype)

    def tensor(self, shape: list[int], dtype: str) -> str:
        """Often a view: transposed, with gaps, at an offset or expanded."""
        stored = list(shape)
        view = ""
        kind = self.rng.choice(["plain"] * 6 + ["transposed"] * 2 + ["gaps", "offset", "expanded"])
        if kind == "transposed" and len(shape) >= 2:
            first, second = self.rng.sample(range(len(shape)), 2)
            stored[first], stored[second] = shape[second], shape[first]
            view = f".transpose({first}, {second})"
            # The whole has no gaps, but each of its rows has.
            self.has_gaps = True
        elif kind == "gaps" and shape:
            stored[-1] *= 2
            view = "[..., ::2]"
            self.has_gaps = True
        elif kind == "offset" and shape:
            stored[0] += 1
            view = "[1:]"
        elif kind == "expanded" and shape and not self.traits.distinct:
            stored[self.rng.randrange(len(shape))] = 1
            view = f".expand({shape})"
        values = ", ".join(self.elements(dtype, math.prod(stored)))
        return self.declare(f"make([{values}], {stored}, torch.{dtype}){view}", dtype)

    def probabilities(self, shape: list[int]) -> str:
        dtype = self.dtype if self.dtype in FLOATS else "float32"
        return self.exactly(self.rng.choices(PROBABILITIES, k=math.prod(shape)), shape, dtype)

    def positions(self, shape: list[int], size: int) -> str:
        values = [str(self.rng.randrange(max(size, 1))) for _ in range(math.prod(shape))]
        return self.exactly(values, shape, "int64")

    def number(self) -> str:
        if self.chance(0.06):
            return self.rng.choice(["True", "False"])
        if self.with_extreme and self.chance(0.3):
            return self.rng.choice(["300", "-129", "70000", "2 ** 40"])
        return self.element("int32" if self.chance(0.5) else "float64")
