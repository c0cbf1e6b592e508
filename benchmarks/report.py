"""Print the tables of docs/results.md from the stored grid."""

import pandas as pd

from ecm_lite.evaluation.grid import RESULTS
from ecm_lite.evaluation.peers import PEERS
from ecm_lite.evaluation.summaries import load_results, paired_difference, side_by_side


def markdown(table: pd.DataFrame, form: str = "{:.2f}") -> str:
    """Write a table, with its index as the first column."""
    rows = [[table.index.name or "", *table.columns], ["---"] * (table.shape[1] + 1)]
    rows += [[name, *map(form.format, row)] for name, row in table.iterrows()]
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in rows)


def share_where(holds: pd.Series, *needed: pd.Series) -> pd.Series:
    """Give, for each task and for all, how often a claim holds where its levels are not empty."""
    holds = holds[pd.concat(needed, axis=1).notna().all(axis=1)]
    parts = {**dict(list(holds.groupby("task"))), "all": holds}
    return pd.Series({name: f"{part.mean():.0%} of {len(part)}" for name, part in parts.items()})


def small_benchmark(name: str, reference: str, parts: list[str]) -> str:
    """Give the mean skills of a stored benchmark, and `recommended` as a ratio to one of them."""
    table = pd.read_csv(RESULTS.with_name(f"{name}.csv")).assign(whole="all")
    means = pd.concat([table.groupby(by).mean(numeric_only=True) for by in ["whole", *parts]])
    return markdown(means.assign(ratio=means["recommended"] / means[reference]).rename_axis(None))


def tables() -> dict[str, str]:
    """Make each table, by name."""
    results = load_results()
    skill = side_by_side(results, "skill")
    order = skill.mean().sort_values(ascending=False).index
    means = [
        skill.mean().rename("all"),
        *(skill.groupby(by).mean().T for by in ("regressor", "task")),
    ]
    seconds = pd.read_csv(RESULTS.with_name("times.csv"), index_col="method")["seconds"]
    best_peer = skill[list(PEERS)].mean().idxmax()

    pairs = [
        ("recommended", best_peer),
        ("ecm", best_peer),
        ("ecm", "baseline"),
        ("slides", "baseline"),
        ("meta_random", "baseline"),
        ("features_projection", "baseline"),
        ("meta_projection", "meta_random"),
        ("ecm", "meta_projection"),
        ("ecm", "ecm_euclidean"),
        ("ecm", "ecm_svm"),
    ]
    subsets = {"all": results, **dict(list(results.groupby("regressor")))}
    leads = {
        name: {
            f"{a} − {b}": "{:+.2f} ({:+.2f}, {:+.2f})".format(*paired_difference(rows, a, b))
            for a, b in pairs
        }
        for name, rows in subsets.items()
    }

    low, middle, high, warned = (
        side_by_side(results, f"mse_{key}")
        for key in ("trusted", "cautioned", "not_trusted", "warned")
    )
    t, c, n, w = low["ecm"], middle["ecm"], high["ecm"], warned["ecm"]
    both = [t, w, low["baseline"], warned["baseline"]]
    at_80 = side_by_side(results, "mse_at_80")
    claims = {
        "Warned MSE above Trusted": share_where(w > t, t, w),
        "All three levels in order": share_where((t < c) & (c < n), t, c, n),
        "Trusted MSE below the baseline's": share_where(t < low["baseline"], *both),
        "Warned MSE above the baseline's": share_where(w > warned["baseline"], *both),
        "Both of those": share_where((t < low["baseline"]) & (w > warned["baseline"]), *both),
        "Lower MSE than the baseline at 80% coverage": share_where(
            at_80["ecm"] < at_80["baseline"], at_80["ecm"]
        ),
    }

    main = ["recommended", "ecm", "baseline"]
    levelled = results[results["method"].isin(main)].groupby(["method", "task"])
    shares = levelled[
        ["share_trusted", "share_cautioned", "share_not_trusted", "caught", "caught_at_80"]
    ]
    shown = [*main, best_peer]
    components = skill[shown].query("component > 0").groupby(["task", "component"]).mean()
    folds = skill[shown].groupby(["dataset", "regressor", "task"]).std().groupby("dataset").mean()
    by_dataset = skill[shown].groupby("dataset").mean()
    return {
        "skill": markdown(pd.concat([*means, seconds], axis=1).loc[order]),
        "ratio": f"{skill['recommended'].mean() / skill[best_peer].mean():.2f} times",
        "unseen": small_benchmark("unseen", "gaussian_process", ["dataset", "regressor", "task"]),
        "ceiling": small_benchmark("ceiling", "ceiling", ["dataset", "task"]),
        "leads": markdown(pd.DataFrame(leads), "{}"),
        "claims": markdown(pd.DataFrame(claims).T, "{}"),
        "shares": markdown(shares.mean().pipe(flat), "{:.0%}"),
        "components": markdown(flat(components)),
        "datasets": markdown(by_dataset.map("{:.2f}".format) + folds.map(" ± {:.2f}".format), "{}"),
    }


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """Join a two-part index into one label."""
    return table.set_axis([f"{first}, {second}" for first, second in table.index])


if __name__ == "__main__":
    print(*tables().values(), sep="\n\n")
