"""Random formulas, and what they mean on a run that ends in a loop.

A formula is a tuple: ("atom", text), (operator, *operands), or for a bound ("F<=", ticks, operand).
A tick is the set of the atoms' texts that hold in it.
"""

PERIOD_MS = 10
UNARY = ("!", "X", "F", "G")
BINARY = ("&&", "||", "->", "U", "R")
BOUNDED = ("F<=", "G<=")


def random_formula(random, atoms, size):
    """`size` is the number of operators."""
    if size == 0:
        return ("atom", random.choice(atoms) if random.random() < 0.97 else "true")
    operator = random.choice(UNARY * 2 + BINARY * 2 + BOUNDED)
    if operator in BINARY:
        left = random.randrange(size)
        sizes = (left, size - 1 - left)
        return (operator, *(random_formula(random, atoms, each) for each in sizes))
    operand = random_formula(random, atoms, size - 1)
    if operator in UNARY:
        return (operator, operand)
    # Spin's translator gets a copy of the operand for each tick.
    return (operator, random.randrange(4 if size <= 2 else 2), operand)


def random_property(random, atoms):
    """Most formulas are false at once, so half of these have the shapes that people write."""

    def part(most):
        return random_formula(random, atoms, random.randint(0, most))

    shape = random.randrange(6)
    if shape == 0:
        return ("G", ("->", part(1), part(3)))
    if shape == 1:
        return ("G", ("!", ("&&", part(1), part(1))))
    if shape == 2:
        return ("->", ("G", ("F", part(0))), ("G", ("F", part(1))))
    return part(5)


def spell(formula, quantifier=lambda: ""):
    """In CTL, `quantifier` gives each temporal operator its A or E."""
    operator, *rest = formula
    if operator == "atom":
        return rest[0]
    if operator in BOUNDED:
        bound = f"[<={rest[0] * PERIOD_MS}ms]"
        return f"{quantifier()}{operator[0]}{bound}({spell(rest[1], quantifier)})"
    operands = [spell(operand, quantifier) for operand in rest]
    prefix = quantifier() if operator.isalpha() else ""
    if operator in UNARY:
        return f"{prefix}{operator}({operands[0]})"
    inner = f"({operands[0]}) {operator} ({operands[1]})"
    return f"{prefix}[{inner}]" if prefix else inner


def holds(formula, ticks, loop):
    """At the first of `ticks`, of which those from index `loop` on repeat for ever."""

    def later(at, steps):
        """The indices of so many ticks, from this one on."""
        for _ in range(steps):
            yield at
            at = at + 1 if at + 1 < len(ticks) else loop

    def until(left, right, at):
        decider = next((i for i in later(at, len(ticks)) if right[i] or not left[i]), None)
        return decider is not None and right[decider]

    def values(part):
        operator, *rest = part
        if operator == "atom":
            return [rest[0] == "true" or rest[0] in tick for tick in ticks]
        window = rest.pop(0) + 1 if operator in BOUNDED else len(ticks)
        a, b = values(rest[0]), values(rest[-1])
        meaning = {
            "!": lambda at: not a[at],
            "&&": lambda at: a[at] and b[at],
            "||": lambda at: a[at] or b[at],
            "->": lambda at: not a[at] or b[at],
            "X": lambda at: a[list(later(at, 2))[1]],
            "F": lambda at: any(a[i] for i in later(at, window)),
            "G": lambda at: all(a[i] for i in later(at, window)),
            "U": lambda at: until(a, b, at),
            "R": lambda at: not until([not x for x in a], [not x for x in b], at),
        }[operator.removesuffix("<=")]
        return [meaning(at) for at in range(len(ticks))]

    return values(formula)[0]
