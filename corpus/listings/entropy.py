from math import log2

p = [0.5, 0.5]
if len(p) == 1 and 0 < p[0] < 1:
    p = [p[0], 1 - p[0]]
if min(p) < 0 or sum(p) == 0:
    raise SystemExit("Entropy needs counts or shares that are not negative and not all zero.")
if max(p) < 1 and abs(sum(p) - 1) > 0.02:
    raise SystemExit(f"Those shares add up to {sum(p):g}, not 1.")

shares = [count / sum(p) for count in p]
terms = [share * log2(1 / share) for share in shares if share]  # a class that never occurs adds nothing

print("shares:", ", ".join(f"{count:g}/{sum(p):g} = {count / sum(p):.4g}" for count in p))
print("H =", " ".join(f"− {share:.4g}·log₂({share:.4g})" for share in shares if share))
print("  =", " + ".join(f"{term:.4f}" for term in terms))
print(f"  = {sum(terms):.3f}")
