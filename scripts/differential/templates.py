"""Fills in the templates of calls.py.

<a|b> is one of a and b. {name} and {name:detail} are what the method of that name in Filler gives.
The first tensor of a template is "x" below, and most other fields are chosen to fit it. In a shape,
each letter is a size that is drawn once for the case, and a digit is itself. A capital is not 0.
An einsum's arrow is written →, since > would end a choice.
"""

import math
import re

from .inputs import FLOATS, INTEGERS, SIZES, Inputs

CHOICE = re.compile(r"<([^<>]*\|[^<>]*)>")
FIELD = re.compile(r"\{(\w+)(?::(\w*))?\}")


class Filler:
    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs
        self.rng = inputs.rng
        self.sizes: dict[str, int] = {}
        self.first = ""
        self.shape: list[int] = []
        self.axis = 0

    def fill(self, template: str) -> str:
        while CHOICE.search(template):
            template = CHOICE.sub(lambda match: self.rng.choice(match[1].split("|")), template)
        return FIELD.sub(self.fill_field, template).replace("→", "->")

    def fill_field(self, match: re.Match[str]) -> str:
        details = [] if match[2] is None else [match[2]]
        return str(getattr(self, match[1])(*details))

    def note_first(self, name: str, shape: list[int]) -> str:
        if not self.first:
            self.first = name
            self.shape = shape
            self.axis = self.any_dim()
        return name

    def size(self, letter: str) -> int:
        if letter.isdigit():
            return int(letter)
        return self.sizes.setdefault(letter, self.rng.choice(SIZES[1:] if letter.isupper() else SIZES))

    def shape_of(self, letters: str) -> list[int]:
        return [self.size(letter) for letter in letters]

    def broadcast_shape(self) -> list[int]:
        if self.inputs.chance(0.6):
            return self.shape
        shape = [1 if self.inputs.chance(0.3) else size for size in self.shape]
        return [2, *shape] if self.inputs.chance(0.15) else shape[self.rng.randint(0, len(shape)) :]

    def x(self, min_rank: str = "0") -> str:
        shape = self.inputs.any_shape(int(min_rank))
        return self.note_first(self.inputs.tensor(shape, self.inputs.dtype), shape)

    def t(self, letters: str) -> str:
        """A tensor of that shape, and of the case's type."""
        shape = self.shape_of(letters)
        return self.note_first(self.inputs.tensor(shape, self.inputs.dtype), shape)

    def again(self) -> str:
        """x itself, or a view of it."""
        views = ["", "", "[...]", ".detach()"]
        # With gaps, PyTorch neither refuses to write over what it reads nor says what happens.
        if self.inputs.has_gaps:
            return self.first
        if self.shape and self.shape[0] > 0:
            views += ["[0]", "[:1]"]
        if len(self.shape) == 2 and self.shape[0] == self.shape[1]:
            views.append(".T")
        return self.first + self.rng.choice(views)

    def alike(self) -> str:
        """Of x's type, and broadcasts with it."""
        return self.inputs.tensor(self.broadcast_shape(), self.inputs.dtype)

    def y(self) -> str:
        """Of any type, and broadcasts with x."""
        if self.inputs.chance(0.1):
            return self.first
        if self.inputs.chance(0.5):
            return self.alike()
        return self.inputs.tensor(self.broadcast_shape(), self.inputs.any_dtype())

    def kindred(self) -> str:
        """Floating if x is, and broadcasts with it. Some of PyTorch's gradients wrap around in uint8."""
        dtypes = FLOATS if self.inputs.dtype in FLOATS else INTEGERS
        return self.inputs.tensor(self.broadcast_shape(), self.rng.choice(dtypes))

    def same(self) -> str:
        return self.inputs.tensor(self.shape, self.inputs.dtype)

    def mask(self, letters: str | None = None) -> str:
        shape = self.broadcast_shape() if letters is None else self.shape_of(letters)
        return self.inputs.tensor(shape, "bool")

    def full_mask(self) -> str:
        return self.inputs.tensor(self.shape, "bool")

    def p(self, letters: str) -> str:
        shape = self.shape_of(letters)
        return self.note_first(self.inputs.probabilities(shape), shape)

    def solvable(self, letters: str) -> str:
        """Square matrices that are far from singular."""
        shape = self.shape_of(letters)
        side = shape[-1]
        values = [
            "9." if i // side % side == i % side else self.rng.choice(["0.", "1.", "-1.", ".5"])
            for i in range(math.prod(shape))
        ]
        dtype = self.rng.choice(["float32", "float64"])
        self.inputs.dtype = dtype
        return self.note_first(self.inputs.exactly(values, shape, dtype), shape)

    def labels(self, letters: str) -> str:
        """Positions below the first size, in a shape of the others."""
        bound, *shape = self.shape_of(letters)
        return self.inputs.positions(shape, bound)

    def length(self) -> int:
        """Of x along {dim}."""
        return self.shape[self.axis] if self.shape else 1

    def index(self) -> str:
        """Positions along {dim}, in x's shape."""
        return self.inputs.positions(self.shape, self.length())

    def rows(self) -> str:
        """A vector of as many positions along {dim} as there are."""
        return self.inputs.positions([self.length()], self.length())

    def permutation(self) -> str:
        order = self.rng.sample(range(self.length()), self.length())
        return self.inputs.exactly([str(position) for position in order], [self.length()], "int64")

    def dim(self) -> int:
        return self.axis

    def any_dim(self) -> int:
        rank = max(len(self.shape), 1)
        return self.rng.randrange(-rank, rank)

    def dims(self) -> tuple[int, ...]:
        rank = len(self.shape)
        return tuple(self.rng.sample(range(rank), self.rng.randint(0, rank)))

    def some_dims(self) -> tuple[int, ...]:
        return self.dims() or (self.axis,)

    def order(self) -> list[int]:
        return self.rng.sample(range(len(self.shape)), len(self.shape))

    def count(self) -> int:
        """From 0 to {length}."""
        return self.rng.randint(0, self.length())

    def new_shape(self) -> list[int]:
        return self.inputs.any_shape(0)

    def own_shape(self) -> list[int]:
        return self.shape

    def reshaped(self) -> list[int]:
        shape = self.rng.sample(self.shape, len(self.shape))
        shape.insert(self.rng.randint(0, len(shape)), 1)
        if len(shape) > 1 and self.inputs.chance(0.5):
            shape[:2] = [-1]
        return shape

    def key(self) -> str:
        """What goes between brackets."""
        parts = [self.key_part(size) for size in self.shape[: self.rng.randint(0, len(self.shape))]]
        if self.inputs.chance(0.3) or not parts:
            parts.insert(self.rng.randint(0, len(parts)), self.rng.choice(["None", "None", "...", "True"]))
        return ", ".join(parts)

    def key_part(self, size: int) -> str:
        kind = self.rng.choice(["slice", "slice", "integer", "list", "tensor", "mask"])
        if kind == "slice" or size == 0:
            return self.fill("<||0|1|-1|-2|7>:<||0|1|-1|3|9><||:2|:3>")
        if kind == "integer":
            return str(self.rng.randrange(-size, size))
        if kind == "mask":
            return self.inputs.tensor([size], "bool")
        # No position is repeated, since PyTorch leaves open which assignment to it wins.
        picks = self.rng.sample(range(size), min(size, 2))
        return str(picks) if kind == "list" else f"torch.tensor({picks})" + self.fill("<||[:, None]|[0]>")

    def number(self) -> str:
        return self.inputs.number()

    def real(self) -> str:
        return self.rng.choice(["0", "1", "-1", "2", "5", "0.5", "2.5", "-1.5", "0.3", "7"])

    def small(self) -> int:
        return self.rng.randint(-3, 3)

    def flag(self) -> bool:
        return self.inputs.chance(0.5)

    def dtype(self) -> str:
        return "torch." + self.rng.choice(FLOATS + INTEGERS)

    def float_dtype(self) -> str:
        return "torch." + self.rng.choice(FLOATS)
