tokens = 100

without = tokens * (tokens + 1) // 2
series = f"1+2+…+{tokens}" if tokens > 3 else "+".join(map(str, range(1, tokens + 1)))
print(f"without the cache: {series} = {tokens}·{tokens + 1}/2 = {without:,} token positions")
print(f"with the cache: {tokens:,} token positions")
