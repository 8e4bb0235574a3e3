from math import exp, log1p

beta, margin = 0.1, 2.0  # the margin is the value inside the formula's square brackets
chosen, ref_chosen, rejected, ref_rejected = None, None, None, None  # or give these four log-probabilities

given = [value is not None for value in (chosen, ref_chosen, rejected, ref_rejected)]
if any(given) and not all(given):
    raise SystemExit("Give all four log-probabilities (chosen, ref_chosen, rejected, ref_rejected), or the margin.")
if all(given):
    margin = (chosen - ref_chosen) - (rejected - ref_rejected)
    print(f"margin = ({chosen:g} − {ref_chosen:g}) − ({rejected:g} − {ref_rejected:g}) = {margin:g}")

print("The margin is the value inside the square brackets.")
for label, value in (("margin", margin), ("the opposite margin,", 0 - margin)):
    z = beta * value
    loss = max(0, -z) + log1p(exp(-abs(z)))  # −log σ(z), in a form that cannot overflow
    print(f"{label} {value:g}: loss = −log σ({beta:g}·{value:g}) = −log {exp(-loss):.4f} = {loss:.3f}")
