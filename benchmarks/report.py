"""Print the tables of docs/results.md and benchmarks/README.md from the stored results."""

import pandas as pd
from scipy import stats

from ecm_lite.evaluation.grid import RESULTS
from ecm_lite.evaluation.peers import PEERS
from ecm_lite.evaluation.summaries import load_results, paired_difference, side_by_side

RIVALS = ["gaussian_process", "catboost", "tree_gap", "error_trees", "both_trees"]


def stored(name: str) -> pd.DataFrame:
    """Read a benchmark's table."""
    return pd.read_csv(RESULTS.with_name(f"{name}.csv"))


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
    table = stored(name).assign(whole="all")
    means = pd.concat([table.groupby(by).mean(numeric_only=True) for by in ["whole", *parts]])
    return markdown(means.assign(ratio=means["recommended"] / means[reference]).rename_axis(None))


def named_set_tables() -> dict[str, str]:
    """Compare `recommended` with its rivals, and its risk with the error, on the named sets."""
    rows = stored("twenty_sets")
    methods, leads = ["recommended", *RIVALS], {}
    by_set = rows.groupby(["part", "task", "dataset"])[methods].mean()
    for (part, task), skills in by_set.groupby(["part", "task"]):
        means = skills.mean()
        best = means[RIVALS].idxmax()
        lead = skills["recommended"] - skills[best]
        name, interval = "Power Plant, whole", ""
        if part != "whole":
            name = f"{part}, {task} ({len(skills)} sets)"
            bounds = stats.ttest_1samp(lead, 0).confidence_interval()
            interval = " ({:+.2f}, {:+.2f})".format(*bounds)
        leads[name] = {
            **means.map("{:.2f}".format),
            "ratio": f"{means['recommended'] / means[best]:.2f}",
            "lead": f"{lead.mean():+.2f}{interval}",
        }

    ordinary = rows.query("part == 'test' and task != 'shifted'")
    sets = ordinary.groupby(["task", "dataset"]).mean(numeric_only=True)
    tenths = pd.DataFrame({i: sets[f"risk_{i}"] / sets[f"error_{i}"] for i in range(1, 11)})
    each = {
        "recommended": sets["recommended"],
        "its best rival": sets[RIVALS].max(axis=1),
        "risk / error": sets["recommended_risk"] / sets["error"],
        "lowest in a tenth": tenths.min(axis=1),
        "highest in a tenth": tenths.max(axis=1),
    }
    return {
        "named sets": markdown(pd.DataFrame(leads).T, "{}"),
        "each test set": markdown(flat(pd.DataFrame(each))),
    }


def promise_shares() -> pd.DataFrame:
    """On each set's random splits: the share Trusted, and how many of those keep the promise."""
    named = stored("twenty_sets").query("part == 'test' and task != 'shifted'")
    grid, shares = load_results().query("task == 'standard'"), {}
    for method in ("ecm", "recommended"):
        rows = grid[grid["method"] == method].assign(trusted=lambda t: t.n_test * t.share_trusted)
        rows["within"] = rows["trusted"] * rows["trusted_within"]
        more = named.assign(trusted=named[f"{method}_trusted"], within=named[f"{method}_within"])
        both = pd.concat([rows, more])
        sums = both.groupby("dataset", sort=False)[["n_test", "trusted", "within"]].sum()
        shares[f"{method}: Trusted"] = sums["trusted"] / sums["n_test"]
        shares[f"{method}: of those, within"] = sums["within"] / sums["trusted"]
    return pd.DataFrame(shares)


def seed_tables() -> dict[str, str]:
    """Count the seeds on which the proof of concept holds, and say how much a seed changes."""
    counts = {}
    for (regressor, guard), seeds in stored("proof_of_concept").groupby(["regressor", "guard"]):
        counts[f"{regressor}, guard {'on' if guard else 'off'}"] = {
            "Seeds with most of the gap warned": (seeds["gap"] > 0.5).sum(),
            "Mean share of the gap warned": f"{seeds['gap'].mean():.0%}",
            "Seeds with most of the data warned": (seeds["data"] > 0.5).sum(),
            "Mean share of the data warned": f"{seeds['data'].mean():.0%}",
        }
    changes = stored("stability").pivot(index="dataset", columns="method").T.swaplevel()
    return {
        "proof of concept": markdown(pd.DataFrame(counts).T, "{}"),
        "stability": markdown(flat(changes.sort_index()), "{:.0%}").replace("nan%", "none"),
    }


def tuning_tables() -> dict[str, str]:
    """Tabulate what the guard stops, the ablation, and the peers' settings."""
    guard = stored("guard").groupby("kind", sort=False).agg(["mean", "max"]) * 100
    shares = guard.xs("mean", axis=1, level=1).map("{:.1f}%".format)
    shares += guard.xs("max", axis=1, level=1).map(" ({:.1f}%)".format)
    shares = shares.replace("nan% (nan%)", "").set_axis(
        ["Strange, through", "Ordinary, stopped"], axis=1
    )
    tried = stored("peer_settings")
    tried[["rival", "setting"]] = tried["method"].str.split(expand=True)
    tried["text"] = tried["setting"] + tried["skill"].map(": {:.3f}".format)
    settings = tried.groupby("rival", sort=False)["text"].agg(", ".join).to_frame("setting: skill")
    settings["used"] = [str(PEERS[peer].__defaults__[0]) for peer in settings.index]  # type: ignore[index]
    return {
        "guard": markdown(shares, "{}"),
        "ablation": markdown(stored("tuning").set_index("method"), "{:.3f}"),
        "peer settings": markdown(settings, "{}"),
    }


def untidy_tables() -> dict[str, str]:
    """Tabulate the error that a review finds, and what the forward cuts change."""
    review = stored("review").groupby(["part", "table"]).mean()
    review = review.drop(columns=["seed", "rows", "stopped", "cured"])
    demand = stored("demand").pivot(index="run", columns="cuts").rename_axis(None)
    both = {
        name: demand[name, "usual"].map(form.format)
        + demand[name, "forward"].map(f" → {form}".format)
        for name, form in {
            "error / risk": "{:.2f}",
            "Trusted": "{:.0%}",
            "within": "{:.0%}",
        }.items()
    }
    return {
        "review": markdown(flat(review), "{:.1%}"),
        "demand": markdown(pd.DataFrame(both), "{}"),
    }


def verdict_table() -> str:
    """Give some paired leads on the 24 sets of `verdict.py`."""
    rows = load_results("verdict")
    parts = {"all": rows, **dict(list(rows.groupby("task")))}
    pairs = [("ecm", "baseline"), ("talk", "baseline"), ("meta_random", "baseline")]
    pairs += [("meta_projection", "meta_random"), ("recommended", "ecm")]
    pairs += [("recommended", "gaussian_process")]
    return leads_table(parts, pairs)


def leads_table(parts: dict[str, pd.DataFrame], pairs: list[tuple[str, str]]) -> str:
    """Give each pair's lead and its interval, in a column for each part of the results."""
    form = "{:+.2f} ({:+.2f}, {:+.2f})"
    leads = {
        name: {f"{a} − {b}": form.format(*paired_difference(rows, a, b)) for a, b in pairs}
        for name, rows in parts.items()
    }
    return markdown(pd.DataFrame(leads), "{}")


def tables() -> dict[str, str]:
    """Make each table, by name."""
    ceiling = small_benchmark("ceiling", "ceiling", ["dataset", "task"])
    small = {"ceiling": ceiling, "promise": markdown(promise_shares(), "{:.0%}")}
    small["verdict"] = verdict_table()
    return (
        grid_tables()
        | named_set_tables()
        | seed_tables()
        | tuning_tables()
        | small
        | untidy_tables()
    )


def grid_tables() -> dict[str, str]:
    """Make the tables of the grid."""
    results = load_results()
    skill = side_by_side(results, "skill")
    order = skill.mean().sort_values(ascending=False).index
    means = [
        skill.mean().rename("all"),
        *(skill.groupby(by).mean().T for by in ("regressor", "task")),
    ]
    seconds = stored("times").set_index("method")["seconds"]
    best_peer = skill[list(PEERS)].mean().idxmax()

    pairs = [
        ("recommended", best_peer),
        ("ecm", best_peer),
        ("ecm", "baseline"),
        ("talk", "baseline"),
        ("meta_random", "baseline"),
        ("features_projection", "baseline"),
        ("meta_projection", "meta_random"),
        ("ecm", "meta_projection"),
        ("ecm", "ecm_euclidean"),
        ("ecm", "ecm_svm"),
    ]
    subsets = {"all": results, **dict(list(results.groupby("regressor")))}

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
        "leads": leads_table(subsets, pairs),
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
