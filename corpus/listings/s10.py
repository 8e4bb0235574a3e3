# ruff: noqa: F821
d_model, num_heads, batch, tokens = 64, 2, 1, 5
if d_model % num_heads:
    raise SystemExit(f"d_model ({d_model}) must divide evenly by num_heads ({num_heads}).")

# The book's listing goes here.

layer = TinyAttention(d_model, num_heads)
x = torch.randn(batch, tokens, d_model)
print(f"d_k = {d_model} // {num_heads} = {layer.d_k}")
print("shape:", tuple(x.shape), "->", tuple(layer(x).shape))
print(f"parameters: 4·({d_model}·{d_model} + {d_model}) = {sum(p.numel() for p in layer.parameters()):,}")
