from collections import Counter
from itertools import pairwise

corpus = {"low": 5, "lower": 2, "newest": 6, "widest": 3}
merges = 5


def merged(tokens, pair):
    result = []
    for token in tokens:
        if result and (result[-1], token) == pair:
            result[-1] += token
        else:
            result.append(token)
    return result


words = {word: [*word, "</w>"] for word in corpus}
print("corpus:", "  ".join(f"{word}×{count}" for word, count in corpus.items()))
for number in range(1, merges + 1):
    counts = Counter()
    for word, tokens in words.items():
        for pair in pairwise(tokens):
            counts[pair] += corpus[word]
    if not counts:
        print("Every word is now one token.")
        break
    (left, right), count = counts.most_common(1)[0]
    tie = ", the first of a tie" if list(counts.values()).count(count) > 1 else ""
    print(f"merge {number}: ({left}, {right}) → {left}{right}    # count {count}{tie}")
    words = {word: merged(tokens, (left, right)) for word, tokens in words.items()}
print("result:", " | ".join(" ".join(tokens) for tokens in words.values()))
