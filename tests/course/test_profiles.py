import re

import pytest

from ecm_lite.course import profiles
from ecm_lite.course.toys import look_around
from ecm_lite.meta_features import meta_feature_table


@pytest.mark.parametrize("k", [2, 5, 10])
@pytest.mark.parametrize("query", [0, 2.5, 7, 8.3])
def test_each_sum_adds_up_as_printed_and_is_the_meta_feature(query, k, given_to_profiles):
    near = look_around(*given_to_profiles("05")(3, 1.5), query, k)[0]
    text = f"{profiles.agreement_sums(near)}\n{profiles.history_sums(near)}"
    lines = re.findall(r"^M\d = (.*) = (.*)$", text, re.M)
    for (terms, total), exact in zip(lines, meta_feature_table(near).iloc[0, 1:], strict=True):
        typed = terms.replace("×", "*").replace("²", "**2").replace("−", "-").strip("|")
        assert abs(eval(typed)) == pytest.approx(float(total), abs=0.00501)
        assert float(total) == pytest.approx(exact, abs=0.02, rel=0.01)


def test_the_curves_stay_on_their_panel(given_to_profiles):
    fit = given_to_profiles("05")
    for depth in (1, 20):
        near = look_around(*fit(depth, 2), profiles.GRID, 2)[0]
        m4, m5, m6 = meta_feature_table(near).iloc[:, 3:].max()
        assert (
            max(m4, m5**0.5, m6**0.5) < profiles.explore_history(fit).figure.axes[1].get_ylim()[1]
        )
