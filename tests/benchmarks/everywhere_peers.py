"""Each job as a peer's user would do it, from file to file. As a script: JOB FOLDER SUFFIX"""

import json
import pickle
import sys

import pandas as pd

from tests.benchmarks.everywhere_tables import WORDS, Case

GROUPS_TIMED = 10
"""pyod is given only so many groups, and its time is scaled up."""


def read(path):
    return pd.read_excel(path, engine="calamine") if path.suffix == ".xlsx" else pd.read_csv(path)


def write(table, path):
    if path.suffix == ".xlsx":
        table.to_excel(path, index=False, engine="xlsxwriter")
    else:
        table.to_csv(path, index=False)


def declared(case):
    return json.loads(case.rules.read_text(encoding="utf-8"))["columns"]


def pandera_check(case):
    import pandera.pandas as pa

    checks = {
        "min": pa.Check.ge,
        "max": pa.Check.le,
        "values": pa.Check.isin,
        "pattern": pa.Check.str_matches,
    }
    columns = {
        name: pa.Column(
            float if keys.pop("type") == "number" else str,
            [checks[key](value) for key, value in keys.items()],
            nullable=True,
            coerce=True,
        )
        for name, keys in declared(case).items()
    }
    table, cases = read(case.data), pd.DataFrame(columns=["index"])
    try:
        pa.DataFrameSchema(columns).validate(table, lazy=True)
    except pa.errors.SchemaErrors as errors:
        cases = errors.failure_cases
    bad = table.index.isin(cases["index"])
    for name, rows in ("passed", table[~bad]), ("rejected", table[bad]), ("cases", cases):
        write(rows, case.table_out.with_stem(name))


def pandera_infer(case):
    import pandera.pandas as pa

    pa.infer_schema(read(case.data)).to_json(case.folder / "inferred.json")


def _inputs(table):
    """Numbers without blanks, and codes for the text columns that have few values."""
    numbers = table.select_dtypes("number")
    labels = [name for name in table.select_dtypes("str") if table[name].nunique() <= len(WORDS)]
    codes = table[labels].apply(lambda column: column.factorize()[0])
    return pd.concat([numbers.fillna(numbers.mean()), codes], axis=1).copy()


def _matrices(case):
    """Scaled, by group."""
    table = read(case.data)
    numbers = _inputs(table)
    scaled = ((numbers - numbers.mean()) / numbers.std()).fillna(0).to_numpy()
    groups = table.groupby("lot").indices.values() if "lot" in table else [slice(None)]
    return [scaled[rows] for rows in list(groups)[:GROUPS_TIMED]]


def pyod_fit(case):
    from pyod.models.iforest import IForest
    from pyod.models.lof import LOF

    fitted = [(LOF().fit(rows), IForest().fit(rows)) for rows in _matrices(case)]
    (case.folder / "pyod.pickle").write_bytes(pickle.dumps(fitted))


def pyod_score(case):
    fitted = pickle.loads((case.folder / "pyod.pickle").read_bytes())
    for models, rows in zip(fitted, _matrices(case), strict=True):
        for model in models:
            model.predict(rows)


def smote(case):
    from imblearn.over_sampling import SMOTE

    table = read(case.data)
    inputs = _inputs(table).drop(columns="result")
    balanced = SMOTE(random_state=0).fit_resample(inputs, table["result"])
    write(pd.concat(balanced, axis=1), case.table_out)


if __name__ == "__main__":
    job, folder, suffix = sys.argv[1:]
    globals()[job](Case(folder, suffix))
