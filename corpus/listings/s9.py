import numpy as np

cat, dog = [1, 0, 1], [0, 1, 1]
if len(cat) != len(dog):
    raise SystemExit("The two vectors, cat and dog, must have the same length.")

Q = K = V = np.array([cat, dog])
scores = Q @ K.T / np.sqrt(len(cat))
attn = np.exp(scores - scores.max(axis=1, keepdims=True))
attn /= attn.sum(axis=1, keepdims=True)

print(f"cat = {cat}, dog = {dog}, d_k = {len(cat)}")
print("Q @ K.T =", (Q @ K.T).round(4).tolist())
print("scores = Q @ K.T / sqrt(d_k) =", scores.round(2).tolist())
print("attn = softmax(scores) =", attn.round(2).tolist())
print("output = attn @ V =", (attn @ V).round(2).tolist())
print(f"Cat attends {attn[0, 0]:.0%} to itself, {attn[0, 1]:.0%} to dog.")
