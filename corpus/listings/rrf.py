lists = [["a", "b", "c"], ["c", "a", "d"]]
k = 60

if not all(isinstance(ranking, list) and len(set(ranking)) == len(ranking) for ranking in lists):
    raise SystemExit("Give ranked lists with no repeats inside one, such as [[a, b, c], [c, a, d]].")

ranks = {}
for ranking in lists:
    for rank, item in enumerate(ranking, start=1):
        ranks.setdefault(item, []).append(rank)
scores = {item: sum(1 / (k + rank) for rank in places) for item, places in ranks.items()}
fused = sorted(scores, key=scores.get, reverse=True)

for item in fused:
    print(f"{item}:", " + ".join(f"1/({k} + {rank})" for rank in ranks[item]), f"= {scores[item]:.5f}")
print(f"result: [{', '.join(map(str, fused))}]")
if len(set(scores.values())) < len(scores):
    print("Items with equal scores keep the order in which they first appear.")
