lists = [["a", "b", "c"], ["c", "a", "d"]]
k = 60
ranks = ()  # or give one item's rank in each list

if ranks:
    if min(ranks) < 1:
        raise SystemExit("Ranks count from 1.")
    print("score =", " + ".join(f"1/({k} + {rank})" for rank in ranks), f"= {sum(1 / (k + r) for r in ranks):.5f}")
    raise SystemExit

if not all(isinstance(ranking, list) and len(set(ranking)) == len(ranking) for ranking in lists):
    raise SystemExit("Give ranked lists with no repeats inside one, such as [[a, b, c], [c, a, d]].")

places = {}
for ranking in lists:
    for rank, item in enumerate(ranking, start=1):
        places.setdefault(item, []).append(rank)
scores = {item: sum(1 / (k + rank) for rank in places[item]) for item in places}
fused = sorted(scores, key=scores.get, reverse=True)

for item in fused:
    print(f"{item}:", " + ".join(f"1/({k} + {rank})" for rank in places[item]), f"= {scores[item]:.5f}")
print(f"result: [{', '.join(map(str, fused))}]")
if len(set(scores.values())) < len(scores):
    print("Items with equal scores keep the order in which they first appear.")
