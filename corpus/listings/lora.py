d, r = 4096, 8

full, lora = d * d, 2 * d * r
print(f"one {d}×{d} layer: full = {full:,} weights")
print(f"LoRA r={r}: A is {r}×{d} and B is {d}×{r}")
print(f"2·{d}·{r} = {lora:,} ({lora / full:.2%})")
