"""A simulated production log in which three known causes make about 3% of the parts fail."""

import numpy as np
import pandas as pd


def parts(rows, seed=0, numbers=16, categories=4):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {f"x{i}": random.normal(100 + 10 * i, 10, rows).round(1) for i in range(numbers)}
        | {f"c{i}": random.choice(list("ABCDE"), rows) for i in range(categories)}
    )
    causes = (table.x0 < 77) | ((table.x1 > 126) & (table.c0 == "B")) | (table.x3 - table.x2 < -24)
    failed = random.random(rows) < np.where(causes, 0.95, 0.002)
    return table.assign(result=np.where(failed, "fail", "ok"))
