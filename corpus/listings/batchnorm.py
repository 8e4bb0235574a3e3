# ruff: noqa: F401, F821
import numpy as np

gamma, beta = 1.0, 0.0
# The book's listing goes here.

print("x =", x.tolist())
print("mean =", x.mean(0).round(4).tolist())
print("var =", x.var(0).round(4).tolist())
print("xn = (x − mean) / √(var + 1e-5) =", xn.round(2).tolist())
print(f"y = {gamma:g}·xn + {beta:g} =", (gamma * xn + beta).round(2).tolist())
