# ruff: noqa: F401, F821
import numpy as np

# The book's listing goes here.

for step in sorted({*range(0, epochs, max(1, epochs // 5)), epochs - 1}):
    print(f"epoch {step}: loss {losses[step]:.4g}")
print(f"w = {w:.3g}, b = {b:.3g}    # the true values are w = 3, b = 4")
