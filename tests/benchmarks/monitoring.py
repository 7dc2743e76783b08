"""SVDD and its variants, density peaks, and `fit` with `monitor`."""

import subprocess
import sys
import time

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score, roc_auc_score
from sklearn.preprocessing import StandardScaler
from sklearn.svm import OneClassSVM

import tundish
from tests.benchmarks import processes
from tests.benchmarks.harness import SHARED, TUNDISH, Figure, process, race, seconds
from tundish.contracts.detector import Features
from tundish.detection.fitting import fit_model
from tundish.detection.spec import Detection
from tundish.plugins.detectors.spheres.columns import standardised
from tundish.plugins.detectors.spheres.svdd import Svdd
from tundish.plugins.numerics.density_peaks import CUTOFF, density_peaks

VARIANTS = {
    "svdd": "svdd",
    "dpc_svdd": "dpc_svdd",
    "dpc_svdd (kept)": {"dpc_svdd": {"components": "kept"}},
    "dm_svdd": "dm_svdd",
    "dm_svdd (euclidean)": {"dm_svdd": {"map": "euclidean"}},
    "dm_svdd (pca)": {"dm_svdd": {"map": "pca"}},
}


def table(rows):
    return rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(rows).add_prefix("x")


def fitted(rows, choice):
    return fit_model(table(rows), Detection(detectors=[choice]), for_new_rows=True)


def scores(model, rows):
    return model.judge(table(rows), trained=False).scores.score.fillna(0).to_numpy()


def one_class_svm(training):
    """Scores from scikit-learn as it is commonly used: standardised columns, ν = 0.01."""
    numbers = table(training).select_dtypes("number")
    scaler = StandardScaler().fit(numbers)
    model = OneClassSVM(nu=0.01).fit(scaler.transform(numbers))
    return lambda rows: -model.decision_function(scaler.transform(table(rows)[numbers.columns]))


def two_clouds(rows, columns):
    random = np.random.default_rng(0)
    return random.normal(size=(rows, columns)) + 5 * (random.random((rows, 1)) < 0.3)


def measure_tennessee_eastman(scratch):
    training = processes.plant_run(SHARED)
    runs = [processes.plant_run(SHARED, 0)]
    runs += [processes.plant_run(SHARED, k)[processes.FAULT_STARTS :] for k in processes.FAULTS]
    peer = one_class_svm(training)
    theirs = " / ".join(f"{np.mean(peer(run) > 0):.1%}" for run in runs)
    for name, choice in VARIANTS.items():
        model = fitted(training, choice)
        yield Figure(
            f"Tennessee Eastman, {name}: alarms on the normal run / faults 1 / 4 / 5 / 11",
            " / ".join(f"{np.mean(scores(model, run) > 1):.1%}" for run in runs),
            f"OneClassSVM {theirs}",
            "≤ 2.5% / ≥ 98% / 98% / 98% / 70%" if name in ("svdd", "dpc_svdd") else "",
        )


def clustering(rows, choice="dpc_svdd"):
    return fitted(rows, choice).groups[""].trained["dpc_svdd"].state["labels"]


def measure_clustering(scratch):
    for name in processes.SHAPES:
        points, truth = processes.shape(SHARED, name)
        clusters = int(truth.max()) + 1
        told = clustering(points, {"dpc_svdd": {"clusters": clusters}})
        index = adjusted_rand_score(truth, told)
        yield Figure(
            f"Density peaks on {name}: adjusted Rand index given {clusters}; clusters found alone",
            f"{index:.3f}; {clustering(points).max() + 1}",
            target="≥ 0.95; right on 3 of the 4",
        )
    for modes in (1, 2, 3):
        found = [clustering(processes.mixture(seed, modes)).max() + 1 for seed in range(100)]
        right = f"{found.count(modes)}%"
        yield Figure(f"Modes counted right, 100 simulated mixtures of {modes}", right, "", "≥ 90%")


def labelled_tables():
    """Each as the rows, and which of them are faults."""
    data = SHARED / "data"
    shots = pd.read_csv(data / "die_casting" / "test_v0.csv", dtype={"mold_code": "str"})
    # The trial-shot signal gives the label away, and the rest only say when a shot was made.
    apart = ["Unnamed: 0", "date", "time", "hour", "weekday", "count", "tryshot_signal"]
    yield "die casting", shots.drop(columns=[*apart, "passorfail"]), shots.passorfail == 1
    lenses = pd.read_csv(data / "lenses" / "data.csv", sep=";")
    yield "lenses, other classes against the target", lenses.iloc[:, :-1], lenses.quality != 3
    for path in sorted((data / "adbench").glob("*.npz")):
        arrays = np.load(path, allow_pickle=False)
        yield f"ADBench {path.stem.split('_')[1]}", table(arrays["X"]), arrays["y"] == 1


def compare(what, splits, target=""):
    """Each variant's mean AUC over (training rows, test rows, which of those are faults)."""

    def mean_auc(scorer):
        return np.mean([roc_auc_score(truth, scorer(past, rows)) for past, rows, truth in splits])

    ours = [
        mean_auc(lambda past, rows, choice=choice: scores(fitted(past, choice), rows))
        for choice in VARIANTS.values()
    ]
    peer = mean_auc(lambda past, rows: one_class_svm(past)(rows))
    shown = " / ".join(f"{auc:.3f}" for auc in ours)
    return Figure(f"AUC, {what}", shown, f"OneClassSVM {peer:.3f}", target)


def measure_variants(scratch):
    yield Figure("The AUCs below are, in order, of", " / ".join(VARIANTS))
    for columns in (2, 6):
        splits = [processes.two_modes(seed, columns) for seed in range(10)]
        yield compare(
            f"simulated faults between two modes, {columns} columns", splits, "dpc_svdd ≥ 0.99"
        )
    for name, rows, faulty in labelled_tables():
        faulty = np.asarray(faulty)
        halves = [np.random.default_rng(seed).random(len(rows)) < 0.5 for seed in range(2)]
        taught = [half & ~faulty for half in halves]
        splits = [(rows[some], rows[~some], faulty[~some]) for some in taught]
        yield compare(f"{name}, trained on half the normal rows", splits)


def features(numbers):
    return Features(numbers, np.empty((len(numbers), 0), np.int32), (), (), ())


def measure_svdd_speed(scratch):
    Svdd().fit(features(two_clouds(100, 3)), 0)
    for columns, nu in ((10, 0.01), (10, 0.05), (50, 0.05), (2, 0.05)):
        rows, detector = features(two_clouds(20_000, columns)), Svdd(nu=nu)
        state = detector.fit(rows, 0)
        [description] = state["descriptions"]
        points = detector.place(description["space"], standardised(state["scale"], rows))
        peer = OneClassSVM(nu=nu, gamma=0.5 / description["sphere"]["sigma"] ** 2)
        yield race(
            f"svdd fit, calibration and score, 20,000 × {columns}, ν = {nu}",
            seconds(lambda d=detector, x=rows: d.score(d.fit(x, 0), x), repeats=5),
            "OneClassSVM",
            seconds(lambda p=peer, x=points: p.fit(x).decision_function(x), repeats=2),
            "8×",
        )


def dense_density_peaks(rows, clusters):
    """The textbook way, from the matrix of all distances (1.6 GB in single precision)."""
    distances = np.vstack([cdist(some, rows).astype("f4") for some in np.array_split(rows, 40)])
    cutoff = np.quantile(distances[::20], CUTOFF)
    density = np.array([np.exp(-np.square(row / cutoff)).sum() for row in distances])
    order = np.argsort(-density)
    parents, separation = np.zeros(len(rows), dtype=int), np.full(len(rows), np.inf)
    for rank, row in enumerate(order[1:], start=1):
        parents[row] = order[distances[row, order[:rank]].argmin()]
        separation[row] = distances[row, parents[row]]
    labels = np.full(len(rows), -1)
    labels[np.argsort(-density * separation)[:clusters]] = range(clusters)
    for row in order[labels[order] < 0]:
        labels[row] = labels[parents[row]]
    return labels


def measure_density_peaks_speed(scratch):
    rows = two_clouds(20_000, 4)
    ours = seconds(lambda: density_peaks(rows))
    peer = seconds(lambda: dense_density_peaks(rows, 2), repeats=1)
    yield race("Density peaks, 20,000 × 4", ours, "dense NumPy", peer, "15×")
    np.save(scratch / "rows.npy", two_clouds(100_000, 4))
    script = (
        "import sys, numpy; from tundish.plugins.numerics.density_peaks import density_peaks;"
        "assert len(density_peaks(numpy.load(sys.argv[1])).centres) == 2"
    )
    wall, peak = process(sys.executable, "-c", script, scratch / "rows.npy", repeats=1)
    what = "Density peaks, 100,000 × 4, whole process"
    yield Figure(what, f"{wall:.2g} s, {peak:.0f} MB", target="< 300 MB")


def measure_commands(scratch):
    model = scratch / "model.tundish"
    for rows in (20_000, 200_000):
        data = scratch / f"{rows}.csv"
        table(two_clouds(rows, 10)).to_csv(data, index=False, float_format="%.4f")
        for name in ("svdd", "dpc_svdd", "dm_svdd"):
            fit = process(*TUNDISH, "fit", data, "--detector", name, "--out", model, repeats=1)
            watch = process(
                *TUNDISH, "monitor", data, "--model", model, "--out", scratch / "out", repeats=1
            )
            shown = "; ".join(f"{wall:.2g} s, {peak:.0f} MB" for wall, peak in (fit, watch))
            yield Figure(f"`fit`; `monitor --out` with {name}, {rows:,} × 10", shown)


def measure_stream(scratch):
    rows = table(two_clouds(500, 10))
    tundish.fit(rows, detector="dpc_svdd", out=scratch / "model.tundish")
    command = [*TUNDISH, "monitor", "-", "--model", scratch / "model.tundish"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, text=True, bufsize=1) as monitor:
        print(",".join(rows), file=monitor.stdin)
        delays = []
        for _ in range(50):
            start = time.perf_counter()
            print("40" + ",0" * 9, file=monitor.stdin)
            monitor.stdout.readline()
            delays.append(time.perf_counter() - start)
        monitor.communicate()
    yield Figure("From a line on standard input to its alarm", f"{1000 * np.median(delays):.0f} ms")
