"""What lesson 15 says, on the lesson's own functions and on other divisions of the digits."""

import json
from pathlib import Path

import numpy as np
import pytest

LESSON = Path(__file__).parents[2] / "notebooks/15_when_a_classifier_says_90.ipynb"
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=range(3))
def lesson(request):
    names = {}
    for cell in json.loads(LESSON.read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code" and "exercise" not in cell["metadata"]:
            lines = [line for line in cell["source"] if not line.startswith("lesson15.")]
            exec("".join(lines).replace("default_rng(0)", f"default_rng({request.param})"), names)
    return names


def wrong_among_kept(is_right, score, share):
    return 1 - is_right[np.argsort(-score, kind="stable")[: int(share * len(score))]].mean()


def sets(lesson, confidence, degrees=0):
    test = lesson["test"]
    found = lesson["sets_of"](lesson["turned"](lesson["images"][test], degrees), confidence)
    return found[np.arange(len(test)), lesson["digits"][test]].mean(), found.sum(axis=1)


def test_the_forest_is_too_modest_and_naive_bayes_too_sure(lesson):
    stated, is_right = lesson["both"]["forest"]
    assert is_right[abs(stated - 0.5) < 0.05].mean() > 0.8
    stated, is_right = lesson["both"]["naive Bayes"]
    assert np.median(stated) > 0.99
    assert is_right.mean() < 0.9


def test_recalibration_makes_the_probability_true(lesson):
    accuracy = lesson["is_right"].mean()
    assert (
        abs(lesson["repaired"].mean() - accuracy) < 0.03 < abs(lesson["stated"].mean() - accuracy)
    )


def test_abstaining_removes_most_wrong_answers(lesson):
    is_right, scores = lesson["is_right"], lesson["scores"].values()
    for score in scores:
        assert wrong_among_kept(is_right, score, 0.8) < (1 - is_right.mean()) / 4
    by_probability, by_neighbours = (wrong_among_kept(is_right, each, 0.9) for each in scores)
    assert by_neighbours < by_probability


def test_the_coverage_follows_the_confidence_until_the_images_turn(lesson):
    for confidence in (0.8, 0.9, 0.99):
        assert sets(lesson, confidence)[0] == pytest.approx(confidence, abs=0.05)
    assert sets(lesson, 0.8)[1].mean() < 1 < sets(lesson, 0.99)[1].mean()
    coverage, sizes = sets(lesson, 0.9, degrees=20)
    assert coverage < 0.6
    assert np.mean(sizes == 0) > 0.2


def test_a_small_shift_spares_recalibration_and_abstaining_and_a_large_one_does_not(lesson):
    is_right, repaired, score = lesson["answers_at"](20)
    assert repaired.mean() == pytest.approx(is_right.mean(), abs=0.15)
    kept = [wrong_among_kept(is_right, each, 0.5) for each in (score, repaired)]
    assert kept[0] < kept[1] < 1 - is_right.mean()
    is_right, repaired, score = lesson["answers_at"](40)
    assert repaired.mean() > is_right.mean() + 0.2
    assert min(wrong_among_kept(is_right, each, 0.5) for each in (score, repaired)) > 0.5
